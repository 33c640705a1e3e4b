#include "runner/journal/take.h"

#include "base/utf8.h"

enum { SHOWN_BEFORE = 40, SHOWN_BYTES = 160, LEVELS_AROUND = 4 };

/* Bytes stand under one of three keys, by what they are. */
typedef struct keys {
    const char *value;
    const char *lines;
    const char *hex;
} keys;

static const keys body_keys = {"body", "bodyLines", "bodyHex"};
static const keys header_keys = {"headers", "headerLines", "headerHex"};
static const keys error_keys = {"stderr", "stderrLines", "stderrHex"};
static const keys detail_keys = {"details", "detailLines", "detailHex"};

/* ---- Writing ---- */

static bool fits(const json *value, int levels)
{
    JSON_EACH (child, value)
        if (levels <= 1 || !fits(child, levels - 1))
            return false;
    return true;
}

/* With `loosely`, the white space of JSON need not be kept. */
static bool write_as_value(buf *out, const char *key, str bytes, bool loosely)
{
    json_doc doc = {0};
    const json *value = json_read(&doc, bytes, JSON_STRICT);
    bool suits = value && (loosely || (value->len == bytes.len && !(value->flags & JSON_SPACED))) &&
                 fits(value, JSON_MAX_DEPTH - LEVELS_AROUND - 1);
    if (suits) {
        json_write_key(out, key);
        json_write(out, value);
    }
    json_doc_free(&doc);
    return suits;
}

static void write_lines(buf *out, str text)
{
    buf_putc(out, '[');
    for (const char *end; (end = str_find(text, STR("\n")));) {
        json_write_string(out, str_between(text.ptr, end));
        buf_putc(out, ',');
        text = str_between(end + 1, str_end(text));
    }
    json_write_string(out, text);
    buf_putc(out, ']');
}

static void write_hex(buf *out, str bytes)
{
    static const char digits[] = "0123456789abcdef";
    buf_putc(out, '"');
    for (size_t i = 0; i < bytes.len; i++) {
        buf_putc(out, digits[(unsigned char)bytes.ptr[i] >> 4]);
        buf_putc(out, digits[bytes.ptr[i] & 15]);
    }
    buf_putc(out, '"');
}

static void put_bytes(buf *out, const keys *names, str bytes, bool loosely)
{
    if (!bytes.len || write_as_value(out, names->value, bytes, loosely))
        return;
    bool is_text = utf8_is_valid(bytes);
    json_write_key(out, is_text ? names->lines : names->hex);
    (is_text ? write_lines : write_hex)(out, bytes);
}

void take_write_place(buf *out, const deed *d)
{
    if (d->row) {
        buf_add_uint(out, d->row);
        buf_putc(out, '/');
    }
    buf_add(out, buf_str(&d->path));
}

void take_write_request(buf *out, const deed *d)
{
    static const keys environment_keys = {"env", "envLines", "envHex"};
    buf_putc(out, '{');
    json_put_string(out, deed_kind_name(d->kind), buf_str(&d->target));
    put_bytes(out, d->kind == TENON_OPERATION_PROCESS ? &environment_keys : &header_keys,
              buf_str(&d->settings), true);
    put_bytes(out, &body_keys, buf_str(&d->body), true);
    buf_putc(out, '}');
}

static void put_headers(buf *out, str headers)
{
    buf blanked = {0};
    mask_members(&blanked, headers);
    put_bytes(out, &header_keys, buf_str(&blanked), true);
    out->failed |= blanked.failed;
    buf_free(&blanked);
}

void take_write_reply(buf *out, const deed *d, const deed_result *r)
{
    buf_putc(out, '{');
    if (r->status)
        json_put_uint(out, "status", (uint64_t)r->status);
    if (r->code.len) {
        json_put_string(out, "error", buf_str(&r->code));
        json_put_bool(out, "retryable", r->retryable);
        json_put_string(out, "message", buf_str(&r->message));
        put_bytes(out, &detail_keys, buf_str(&r->details), true);
    }
    if (d->kind == TENON_OPERATION_PROCESS)
        put_bytes(out, &error_keys, buf_str(&r->meta), false);
    else
        put_headers(out, buf_str(&r->meta));
    put_bytes(out, &body_keys, buf_str(&r->data),
              d->kind == TENON_OPERATION_MODEL && r->status == 200);
    buf_putc(out, '}');
}

/* ---- Reading ---- */

static bool read_hex(buf *out, str digits)
{
    for (size_t i = 0; i + 1 < digits.len; i += 2) {
        int high = hex_value(digits.ptr[i]), low = hex_value(digits.ptr[i + 1]);
        if (high < 0 || low < 0)
            return false;
        buf_putc(out, (char)(high << 4 | low));
    }
    return digits.len % 2 == 0;
}

static bool get_bytes(buf *out, const json *object, const keys *names)
{
    const json *value = json_get(object, names->value), *lines = json_get(object, names->lines);
    if (value)
        json_write(out, value);
    JSON_EACH (line, lines) {
        if (!json_is(line, JSON_STRING))
            return false;
        json_decode(out, line);
        buf_puts(out, line->last ? "" : "\n");
    }
    return (!lines || json_is(lines, JSON_ARRAY)) &&
           read_hex(out, json_inner(json_get(object, names->hex)));
}

bool take_read_reply(deed_result *out, const json *reply)
{
    out->status = (int32_t)json_to_count(json_get(reply, "status"));
    out->retryable = json_is_true(json_get(reply, "retryable"));
    json_decode(&out->code, json_get(reply, "error"));
    json_decode(&out->message, json_get(reply, "message"));
    return json_is(reply, JSON_OBJECT) && get_bytes(&out->data, reply, &body_keys) &&
           get_bytes(&out->meta, reply, &header_keys) &&
           get_bytes(&out->meta, reply, &error_keys) &&
           get_bytes(&out->details, reply, &detail_keys);
}

/* ---- Comparing ---- */

typedef struct pair {
    const json *recorded; /* either may be absent */
    const json *asked;
} pair;

/* Moves on to the first children that differ, and appends the step to them. */
static bool descend(pair *p, buf *pointer)
{
    if (json_is(p->recorded, JSON_ARRAY) && json_is(p->asked, JSON_ARRAY)) {
        pair items = {json_first(p->recorded), json_first(p->asked)};
        size_t index = 0;
        for (; items.recorded && items.asked && json_equal(items.recorded, items.asked); index++)
            items =
                (pair){json_next(p->recorded, items.recorded), json_next(p->asked, items.asked)};
        buf_printf(pointer, "/%zu", index);
        *p = items;
        return true;
    }
    if (!json_is(p->recorded, JSON_OBJECT) || !json_is(p->asked, JSON_OBJECT))
        return false;
    buf name = {0};
    const json *sides[] = {p->asked, p->recorded};
    bool found = false;
    for (size_t i = 0; i < COUNT(sides); i++) {
        JSON_EACH (member, found ? NULL : sides[i]) {
            str key = json_string(json_key(member), &name);
            pair members = {json_member(p->recorded, key), json_member(p->asked, key)};
            found =
                !members.recorded || !members.asked || !json_equal(members.recorded, members.asked);
            if (found) {
                json_pointer_add(pointer, key);
                *p = members;
                break;
            }
        }
    }
    buf_free(&name);
    return found;
}

static void write_excerpt(buf *out, str text, size_t from)
{
    text = str_after(text, from);
    buf_puts(out, !text.len ? "nothing" : from ? "..." : "");
    buf_add(out, utf8_cut(text, SHOWN_BYTES));
    buf_puts(out, text.len > SHOWN_BYTES ? "..." : "");
}

void take_write_difference(buf *out, const json *recorded, const json *asked)
{
    pair p = {recorded, asked};
    buf_puts(out, "at ");
    while (descend(&p, out))
        continue;
    buf before = {0}, now = {0};
    if (p.recorded)
        json_write(&before, p.recorded);
    if (p.asked)
        json_write(&now, p.asked);
    size_t same = 0;
    while (same < before.len && same < now.len && before.ptr[same] == now.ptr[same])
        same++;
    size_t from = utf8_cut(buf_str(&now), same > SHOWN_BEFORE ? same - SHOWN_BEFORE : 0).len;
    buf_puts(out, " the recording has ");
    write_excerpt(out, buf_str(&before), from);
    buf_puts(out, " and this run has ");
    write_excerpt(out, buf_str(&now), from);
    buf_free(&before);
    buf_free(&now);
}
