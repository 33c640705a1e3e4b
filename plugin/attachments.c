#include "attachments.h"

#include "base/error.h"

/* The kinds that providers take. Each is known by how its base64 starts, or by its name's end. */
static const struct {
    const char *media_type, *base64_start, *endings[2];
} kinds[] = {
    {"image/png", "iVBORw0KGg", {".png"}},   {"image/jpeg", "/9j/", {".jpg", ".jpeg"}},
    {"image/gif", "R0lGOD", {".gif"}},       {"image/webp", "UklGR", {".webp"}},
    {"application/pdf", "JVBERi", {".pdf"}},
};

static bool url_ends_in(str url, const char *ending)
{
    size_t len = strcspn(url.len ? url.ptr : "", "?#");
    return ending && len >= strlen(ending) &&
           str_eq_nocase((str){url.ptr + len - strlen(ending), strlen(ending)}, str_of(ending));
}

static tenon_status settle_media_type(attachment *a, tenon_error *err)
{
    for (size_t i = 0; !a->media_type.len && i < COUNT(kinds); i++)
        if (str_starts(a->base64, str_of(kinds[i].base64_start)) ||
            url_ends_in(a->url, kinds[i].endings[0]) || url_ends_in(a->url, kinds[i].endings[1]))
            a->media_type = str_of(kinds[i].media_type);
    if (a->media_type.len)
        return TENON_OK;
    return error_set(err, TENON_INVALID,
                     "is not known to be a PNG, JPEG, GIF, WebP or PDF; give its mediaType");
}

/* Takes the bytes out of a data URL, and the line breaks out of base64. */
static tenon_status take_data(attachment *a, arena *memory, str data, tenon_error *err)
{
    const char *mark = str_starts(data, STR("data:")) ? str_find(data, STR(";base64,")) : NULL;
    if (mark) {
        if (!a->media_type.len)
            a->media_type = str_between(data.ptr + strlen("data:"), mark);
        data = str_between(mark + strlen(";base64,"), str_end(data));
    }
    char *clean = arena_alloc(memory, data.len, 1);
    if (!clean)
        return error_no_memory(err);
    a->base64 = (str){clean, 0};
    for (size_t i = 0; i < data.len; i++) {
        char c = data.ptr[i];
        if (is_letter(c) || is_digit(c) || c == '+' || c == '/' || c == '=')
            clean[a->base64.len++] = c;
        else if (!is_space(c))
            return error_set(err, TENON_INVALID, "has data that is not base64");
    }
    return a->base64.len ? TENON_OK : error_set(err, TENON_INVALID, "has no data");
}

static tenon_status read_one(attachment *a, arena *memory, const json *item, tenon_error *err)
{
    str path = json_string_copy(json_get(item, "path"), memory);
    str url = json_string_copy(json_get(item, "url"), memory);
    str data = json_string_copy(json_get(item, "data"), memory);
    a->media_type = json_string_copy(json_get(item, "mediaType"), memory);
    a->name = path.len ? path : json_string_copy(json_get(item, "name"), memory);
    if (memory->failed)
        return error_no_memory(err);
    if ((path.len > 0) + (url.len > 0) + (data.len > 0) != 1)
        return error_set(err, TENON_INVALID, "needs exactly one of path, url and data");
    if (path.len)
        return TENON_OK;
    tenon_status status = TENON_OK;
    if (data.len || str_starts(url, STR("data:")))
        status = take_data(a, memory, data.len ? data : url, err);
    else if (str_starts(url, STR("https://")) || str_starts(url, STR("http://")))
        a->url = url;
    else
        status =
            error_set(err, TENON_INVALID, "has a url that is not http(s); a file goes in path");
    return status == TENON_OK ? settle_media_type(a, err) : status;
}

tenon_status attachments_read(attachment **out, size_t *count, arena *memory, const json *list,
                              tenon_error *err)
{
    *count = json_count(list);
    if (!*count)
        return TENON_OK;
    attachment *next = *out = arena_alloc(memory, *count, sizeof *next);
    if (!next)
        return error_no_memory(err);
    JSON_EACH (item, list) {
        tenon_status status = read_one(next++, memory, item, err);
        if (status != TENON_OK)
            return json_error_at(status, list, item, err);
    }
    return TENON_OK;
}

tenon_status attachment_fill(attachment *a, arena *memory, str bytes, tenon_error *err)
{
    if (!bytes.len)
        return error_set(err, TENON_INVALID, "is empty");
    buf encoded = {0};
    buf_add_base64(&encoded, bytes);
    a->base64 = arena_copy(memory, buf_str(&encoded));
    buf_free(&encoded);
    if (!a->base64.len)
        return error_no_memory(err);
    tenon_status status = settle_media_type(a, err);
    /* A provider has no need to know the folders. */
    const char *slash = memrchr(a->name.ptr, '/', a->name.len);
    if (status == TENON_OK && slash)
        a->name = str_between(slash + 1, str_end(a->name));
    return status;
}

void attachments_write(buf *out, const attachment *list, size_t count)
{
    buf_putc(out, '[');
    for (const attachment *a = list; a < list + count; a++) {
        if (attachment_waits(a))
            continue;
        json_write_comma(out);
        buf_putc(out, '{');
        json_put_string(out, "mediaType", a->media_type);
        json_put_string(out, a->url.len ? "url" : "data", a->url.len ? a->url : a->base64);
        if (a->name.len)
            json_put_string(out, "name", a->name);
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
}
