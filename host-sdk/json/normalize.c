#include "json/normalize.h"

#include "json/scan.h"

typedef struct normalizer {
    buf *out;
    buf *pointer;
    void (*on_fix)(const char *kind, str pointer, void *user);
    void *user;
} normalizer;

static void note(const normalizer *n, bool fixed, const char *kind)
{
    if (fixed)
        n->on_fix(kind, buf_str(n->pointer), n->user);
}

static size_t quote_width(const json *string)
{
    if (string->text[0] == OPENING_CURLY_QUOTE[0])
        return strlen(OPENING_CURLY_QUOTE);
    return string->text[0] == '"' || string->text[0] == '\'';
}

static void write_string(buf *out, const json *string)
{
    const char *end = string->text + string->len - quote_width(string);
    buf_putc(out, '"');
    for (const char *at = string->text + quote_width(string); at < end; at++) {
        if (*at == '\\') {
            if (*++at != '\'')
                buf_putc(out, '\\');
            buf_putc(out, *at);
        } else if (*at == '"' || is_space(*at)) {
            json_write_escaped(out, (str){at, 1});
        } else {
            buf_putc(out, *at);
        }
    }
    buf_putc(out, '"');
}

static void note_string(const normalizer *n, const json *string)
{
    note(n, string->text[0] != '"', "quotes");
    note(n, string->flags & JSON_RAW_CONTROL, "line_break");
}

/* Writes a member's key, unless it is a repeat, and steps the pointer to the member. */
static void write_key(const normalizer *n, const json *key)
{
    size_t before = n->out->len;
    json_write_comma(n->out);
    size_t start = n->out->len;
    write_string(n->out, key);
    if (n->out->failed)
        return;
    json written = {.text = n->out->ptr + start,
                    .len = (unsigned)(n->out->len - start),
                    .type = JSON_STRING,
                    .flags = key->flags & JSON_ESCAPED || key->text[0] != '"' ? JSON_ESCAPED : 0};
    buf scratch = {0};
    json_pointer_add(n->pointer, json_string(&written, &scratch));
    n->pointer->failed |= scratch.failed;
    buf_free(&scratch);
    buf_putc(n->out, ':');
    if (key->flags & JSON_REPEATED)
        n->out->len = before;
    note(n, key->flags & JSON_REPEATED, "repeated");
    note_string(n, key);
}

static void write_value(const normalizer *n, const json *value);

static void write_container(const normalizer *n, const json *container)
{
    size_t depth = n->pointer->len, index = 0;
    note(n, container->flags & JSON_COMMENTED, "comment");
    note(n, container->flags & JSON_TRAILING_COMMA, "trailing_comma");
    buf_putc(n->out, container->text[0]);
    JSON_EACH (child, container) {
        if (container->type == JSON_OBJECT) {
            write_key(n, json_key(child));
        } else {
            json_write_comma(n->out);
            json_pointer_step(n->pointer, container, child, index++);
        }
        if (container->type == JSON_ARRAY || !(json_key(child)->flags & JSON_REPEATED))
            write_value(n, child);
        n->pointer->len = depth;
    }
    buf_putc(n->out, container->text[container->len - 1]);
}

static void write_value(const normalizer *n, const json *value)
{
    if (value->type >= JSON_ARRAY) {
        write_container(n, value);
    } else if (value->type == JSON_STRING) {
        write_string(n->out, value);
        note_string(n, value);
    } else if (value->type == JSON_NUMBER) {
        buf_add(n->out, json_text(value));
    } else {
        buf_puts(n->out, value->type == JSON_NULL ? "null"
                         : json_is_true(value)    ? "true"
                                                  : "false");
        note(n, to_lower(value->text[0]) != value->text[0], "python_literal");
    }
}

void json_normalize(buf *out, const json *value, buf *pointer,
                    void (*on_fix)(const char *kind, str pointer, void *user), void *user)
{
    write_value(&(normalizer){out, pointer, on_fix, user}, value);
    out->failed |= pointer->failed;
}
