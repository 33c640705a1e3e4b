#include "base/utf8.h"
#include "json/scan.h"

/* Writes the character at `*at`, where scan_plain stopped, in up to 6 bytes, and moves past it. */
static inline char *escape_character(char *out, const char **at, const char *end)
{
    static const char letters[128] = {['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
                                      ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't'};
    unsigned char byte = (unsigned char)**at;
    if (byte >= 0x80) {
        size_t width = utf8_width(*at, end);
        if (!width) {
            ++*at;
            return out + utf8_encode(out, 0xFFFD);
        }
        while (width--)
            *out++ = *(*at)++;
        return out;
    }
    ++*at;
    *out++ = '\\';
    if (letters[byte]) {
        *out++ = letters[byte];
        return out;
    }
    out = mempcpy(out, byte < 16 ? "u000" : "u001", 4);
    *out++ = "0123456789abcdef"[byte & 15];
    return out;
}

/* Writes up to and including the next character that may need an escape. `out` has room for all the
 * rest as it is, and for one character to grow. */
static inline char *escape_some(char *out, const char **at, const char *end)
{
    const char *stop = *at;
#ifdef __SSE2__
    for (; end - stop >= 16; stop += 16, out += 16) {
        unsigned mask = mask_of_special(stop);
        memcpy(out, stop, 16);
        if (mask) {
            *at = stop + __builtin_ctz(mask);
            return escape_character(out + __builtin_ctz(mask), at, end);
        }
    }
#endif
    *at = scan_plain(stop, end);
    out = mempcpy(out, stop, (size_t)(*at - stop));
    return *at < end ? escape_character(out, at, end) : out;
}

void json_write_escaped(buf *out, str text)
{
    const char *at = text.ptr, *end = str_end(text);
    while (at < end && buf_reserve(out, (size_t)(end - at) + 6))
        out->len = (size_t)(escape_some(out->ptr + out->len, &at, end) - out->ptr);
}

void json_write_string(buf *out, str text)
{
    buf_putc(out, '"');
    json_write_escaped(out, text);
    buf_putc(out, '"');
}

enum { ONE_LINE = -1 };

static void break_line(buf *out, int depth)
{
    if (depth != ONE_LINE)
        buf_putc(out, '\n');
    for (int i = 0; i < depth; i++)
        buf_add(out, STR("  "));
}

static void write_value(buf *out, const json *value, int depth)
{
    if (value->type < JSON_ARRAY || (depth == ONE_LINE && !(value->flags & JSON_SPACED))) {
        buf_add(out, json_text(value));
        return;
    }
    int inner = depth == ONE_LINE ? ONE_LINE : depth + 1;
    buf_putc(out, value->text[0]);
    JSON_EACH (child, value) {
        break_line(out, inner);
        if (value->type == JSON_OBJECT) {
            buf_add(out, json_text(json_key(child)));
            buf_add(out, depth == ONE_LINE ? STR(":") : STR(": "));
        }
        write_value(out, child, inner);
        if (child->last)
            break_line(out, depth);
        else
            buf_putc(out, ',');
    }
    buf_putc(out, value->text[value->len - 1]);
}

void json_write(buf *out, const json *value)
{
    if (value)
        write_value(out, value, ONE_LINE);
    else
        buf_puts(out, "null");
}

void json_write_pretty(buf *out, const json *value)
{
    if (value)
        write_value(out, value, 0);
    else
        json_write(out, value);
}

void json_put_string(buf *out, const char *key, str text)
{
    json_write_key(out, key);
    json_write_string(out, text);
}

void json_put_uint(buf *out, const char *key, uint64_t number)
{
    json_write_key(out, key);
    buf_add_uint(out, number);
}

void json_put_bool(buf *out, const char *key, bool value)
{
    json_put_raw(out, key, value ? STR("true") : STR("false"));
}

void json_put_raw(buf *out, const char *key, str value)
{
    if (!value.len)
        return;
    json_write_key(out, key);
    buf_add(out, value);
}

void json_put_member(buf *out, const json *member)
{
    json_write_comma(out);
    buf_add(out, json_text(json_key(member)));
    buf_putc(out, ':');
    json_write(out, member);
}

void json_write_usage(buf *out, const tenon_usage *usage)
{
    buf_putc(out, '{');
    json_put_uint(out, "promptTokens", usage->prompt_tokens);
    json_put_uint(out, "completionTokens", usage->completion_tokens);
    json_put_uint(out, "totalTokens", usage->prompt_tokens + usage->completion_tokens);
    json_put_uint(out, "cachedTokens", usage->cached_tokens);
    json_put_uint(out, "reasoningTokens", usage->reasoning_tokens);
    json_put_uint(out, "calls", usage->calls);
    if (usage->priced) {
        json_write_key(out, "cost");
        json_write_double(out, usage->cost);
    }
    buf_putc(out, '}');
}
