#include "stock.h"

#include "base/utf8.h"

#include <errno.h>
#include <iconv.h>
#include <math.h>
#include <stdlib.h>

static void out_of_memory(const tenon_api *host, tenon_run *run)
{
    tenon_failure failure = {sizeof failure, .code = "internal", .message = STR("out of memory")};
    host->finish(run, &failure);
}

void *stock_start(void **state, size_t size, const tenon_api *host, tenon_run *run)
{
    stock *s = *state = calloc(1, size);
    if (s)
        *s = (stock){.host = host, .run = run};
    else
        out_of_memory(host, run);
    return s;
}

void stock_destroy(void *state)
{
    arena_free(&((stock *)state)->memory);
    free(state);
}

tenon_status stock_need(void **prepared, const tenon_api *host, tenon_node *node,
                        const char *extension, const char *what, tenon_error *err)
{
    *prepared = (void *)host->extension(node, extension);
    return *prepared ? TENON_OK
                     : error_set(err, TENON_INVALID, "this host does not let nodes %s", what);
}

const json *stock_input(stock *s, str input)
{
    const json *value = NULL;
    if (input.len && json_load(&value, &s->memory, input, NULL))
        s->memory.failed = true; /* the host has checked that it is JSON */
    return value;
}

str stock_string(stock *s, str input, const char *fallback)
{
    return input.len ? json_string_copy(stock_input(s, input), &s->memory) : str_of(fallback);
}

str stock_keep(stock *s, buf *text)
{
    s->memory.failed |= text->failed;
    str kept = arena_copy(&s->memory, buf_str(text));
    buf_free(text);
    return kept;
}

void stock_limit_time(stock *s, str input)
{
    double seconds;
    if (json_to_double(&seconds, stock_input(s, input)))
        s->host->limit(s->run, (uint64_t)fmax(1, round(seconds * 1000)), 0);
}

str stock_as_text(stock *s, const json *value)
{
    return json_is(value, JSON_STRING) ? json_string_copy(value, &s->memory) : json_text(value);
}

void stock_note_secrets(stock *s, const json *object)
{
    JSON_EACH (member, object)
        secrets_consider(&s->sent, json_inner(json_key(member)), stock_as_text(s, member),
                         &s->memory);
}

str stock_blank(stock *s, str said)
{
    if (!s->sent.first)
        return said;
    buf text = {0};
    buf_add(&text, said);
    secrets_blank(&s->sent, &text, SECRET_IN_FAILURE);
    /* A replay has other keys, so their lengths must leave no trace. */
    size_t kept = 0;
    for (size_t i = 0, run = 0; i < text.len; i++) {
        run = text.ptr[i] == '*' ? run + 1 : 0;
        if (run <= SECRET_IN_FAILURE)
            text.ptr[kept++] = text.ptr[i];
    }
    text.len = kept;
    return stock_keep(s, &text);
}

str stock_quote(stock *s, str text)
{
    text = str_trim((str){text.ptr, utf8_valid_prefix(text)});
    buf line = {0};
    buf_puts(&line, text.len ? ": " : "");
    for (size_t i = 0; i < text.len; i++)
        buf_putc(&line, (unsigned char)text.ptr[i] < ' ' ? ' ' : text.ptr[i]);
    return stock_keep(s, &line);
}

static tenon_status convert(buf *out, str bytes, const char *charset, tenon_error *err)
{
    iconv_t converter = iconv_open("UTF-8", charset);
    if ((intptr_t)converter == -1)
        return error_set(err, TENON_INVALID, "is in the unknown encoding \"%s\"", charset);
    char *from = (char *)bytes.ptr;
    size_t left = bytes.len;
    while (left && buf_reserve(out, left + 16)) {
        char *to = out->ptr + out->len;
        size_t room = out->capacity - out->len - 1;
        bool stuck = iconv(converter, &from, &left, &to, &room) == (size_t)-1 && errno != E2BIG;
        out->len = (size_t)(to - out->ptr);
        if (stuck)
            break;
    }
    iconv_close(converter);
    if (out->failed)
        return error_no_memory(err);
    return left ? error_set(err, TENON_INVALID, "is not valid %s at byte %zu", charset,
                            bytes.len - left)
                : TENON_OK;
}

static tenon_status write_utf8(buf *out, str text, bool as_json, tenon_error *err)
{
    size_t valid = utf8_valid_prefix(text);
    if (valid < text.len)
        return error_set(err, TENON_INVALID, "is not UTF-8 text (at byte %zu)", valid);
    if (!as_json) {
        json_write_string(out, text);
        return TENON_OK;
    }
    json_doc doc = {0};
    const json *value = json_read(&doc, text, JSON_STRICT);
    tenon_error why;
    tenon_status status = value ? TENON_OK : json_error(&doc, text, &why);
    if (value)
        json_write(out, value);
    json_doc_free(&doc);
    return status ? error_set(err, status, "cannot be read as JSON: %s", why.message) : TENON_OK;
}

tenon_status stock_decode(buf *out, str bytes, str format, const char *charset, tenon_error *err)
{
    if (str_is(format, "base64")) {
        buf_putc(out, '"');
        buf_add_base64(out, bytes);
        buf_putc(out, '"');
        return TENON_OK;
    }
    if (str_starts(bytes, STR("\xFF\xFE")) || str_starts(bytes, STR("\xFE\xFF")))
        charset = "UTF-16";
    bool as_json = str_is(format, "json");
    if (!charset || str_starts(bytes, STR(UTF8_BOM)))
        return write_utf8(out, utf8_skip_bom(bytes), as_json, err);
    buf text = {0};
    tenon_status status = convert(&text, bytes, charset, err);
    if (!status)
        status = write_utf8(out, buf_str(&text), as_json, err);
    buf_free(&text);
    return status;
}

void stock_output(stock *s, size_t port, buf *value)
{
    s->memory.failed |= value->failed;
    if (!value->failed)
        s->host->output(s->run, port, buf_str(value));
    buf_free(value);
}

bool stock_ready(stock *s)
{
    if (s->memory.failed)
        out_of_memory(s->host, s->run);
    return !s->memory.failed;
}

void stock_succeed(stock *s)
{
    if (stock_ready(s))
        s->host->finish(s->run, NULL);
}

void stock_fail(stock *s, const char *code, bool retryable, str details, const char *format, ...)
{
    buf message = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&message, format, args);
    va_end(args);
    tenon_failure failure = {sizeof failure, retryable, code, stock_keep(s, &message), details};
    if (stock_ready(s))
        s->host->finish(s->run, &failure);
}

void stock_queued(stock *s, tenon_status status)
{
    if (status == TENON_NO_MEMORY)
        out_of_memory(s->host, s->run);
}

bool stock_has_result(stock *s, const tenon_event *event)
{
    if (event->kind == TENON_EVENT_DONE && event->failure)
        s->host->finish(s->run, event->failure);
    return !event->failure;
}
