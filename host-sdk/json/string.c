/* The text of JSON strings. */
#include "base/utf8.h"
#include "json/scan.h"

/* Decodes the escape at `*at` into up to 4 bytes, and moves past it. */
static inline size_t decode_escape(char *out, const char **at, const char *end)
{
    static const char meanings[128] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                       ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    unsigned char letter = (unsigned char)(*at)[1];
    if (letter != 'u') {
        *out = meanings[letter];
        *at += 2;
        return 1;
    }
    size_t width;
    uint32_t code_point = scan_code_point(*at, end, &width);
    *at += width;
    return utf8_encode(out, code_point);
}

/* `out` has room for all of `escaped`, which never grows in decoding. Returns its new end. */
static char *decode_into(char *out, str escaped)
{
    const char *at = escaped.ptr, *end = str_end(escaped);
#ifdef __SSE2__
    /* An answer inside a reply has an escape every few bytes: too many for memchr and memcpy. Each
     * run between escapes is copied as 16 bytes, whatever its length. */
    while (end - at >= 48) {
        const char *block = at;
        for (unsigned mask = mask_of_byte(block, '\\'); mask; mask &= mask - 1) {
            const char *escape = block + __builtin_ctz(mask);
            if (escape < at)
                continue;
            memcpy(out, at, 16);
            out += escape - at;
            at = escape;
            out += decode_escape(out, &at, end);
        }
        if (at < block + 16) {
            memcpy(out, at, 16);
            out += block + 16 - at;
            at = block + 16;
        }
    }
#endif
    while (at < end) {
        if (*at == '\\')
            out += decode_escape(out, &at, end);
        else
            *out++ = *at++;
    }
    return out;
}

/* If a high surrogate ends just before `seam` and a low one starts there, makes them one. */
static void join_surrogates(buf *out, size_t seam)
{
    if (seam < 3 || out->len - seam < 3)
        return;
    const unsigned char *b = (const unsigned char *)out->ptr + seam - 3;
    if (b[0] != 0xED || (b[1] & 0xF0) != 0xA0 || b[3] != 0xED || (b[4] & 0xF0) != 0xB0)
        return;
    uint32_t high = (b[1] & 0xFU) << 6 | (b[2] & 0x3FU), low = (b[4] & 0xFU) << 6 | (b[5] & 0x3FU);
    utf8_encode(out->ptr + seam - 3, 0x10000 + (high << 10 | low));
    memmove(out->ptr + seam + 1, out->ptr + seam + 3, out->len - seam - 3);
    out->len -= 2;
}

void json_decode(buf *out, const json *string)
{
    str inner = json_inner(string);
    if (!inner.len || !(string->flags & JSON_ESCAPED)) {
        buf_add(out, inner);
    } else if (buf_reserve(out, inner.len)) {
        size_t seam = out->len;
        out->len = (size_t)(decode_into(out->ptr + seam, inner) - out->ptr);
        join_surrogates(out, seam);
    }
}

static bool is_escaped(const json *value)
{
    return json_is(value, JSON_STRING) && (value->flags & JSON_ESCAPED);
}

str json_string(const json *string, buf *scratch)
{
    if (!is_escaped(string))
        return json_inner(string);
    scratch->len = 0;
    json_decode(scratch, string);
    return buf_str(scratch);
}

str json_string_copy(const json *string, arena *memory)
{
    str inner = json_inner(string);
    if (!is_escaped(string))
        return arena_copy(memory, inner);
    char *copy = arena_alloc(memory, inner.len + 1, 1);
    if (!copy)
        return STR("");
    char *end = decode_into(copy, inner);
    *end = '\0';
    return str_between(copy, end);
}

/* A string's decoded bytes one at a time, with no allocation. */
typedef struct decoder {
    const char *at, *end;
    char held[4];
    size_t held_at, held_count;
} decoder;

static decoder decoder_for(const json *string)
{
    str inner = json_inner(string);
    return (decoder){.at = inner.ptr, .end = str_end(inner)};
}

/* -1 at the end. */
static int next_byte(decoder *d)
{
    if (d->held_at == d->held_count) {
        if (d->at == d->end)
            return -1;
        if (*d->at != '\\')
            return (unsigned char)*d->at++;
        d->held_count = decode_escape(d->held, &d->at, d->end);
        d->held_at = 0;
    }
    return (unsigned char)d->held[d->held_at++];
}

bool json_string_eq(const json *string, str text)
{
    if (!is_escaped(string))
        return json_is(string, JSON_STRING) && str_eq(json_inner(string), text);
    decoder d = decoder_for(string);
    for (size_t i = 0; i < text.len; i++)
        if (next_byte(&d) != (unsigned char)text.ptr[i])
            return false;
    return next_byte(&d) < 0;
}

int json_compare_strings(const json *a, const json *b)
{
    /* A lenient key in other quotes is compared as written. */
    if (a->text[0] != '"' || b->text[0] != '"')
        return str_compare(json_text(a), json_text(b));
    if (!is_escaped(a) && !is_escaped(b))
        return str_compare(json_inner(a), json_inner(b));
    decoder left = decoder_for(a), right = decoder_for(b);
    int x, y;
    do {
        x = next_byte(&left);
        y = next_byte(&right);
    } while (x == y && x >= 0);
    return x - y;
}

uint64_t json_hash_string(const json *string)
{
    uint64_t hash = JSON_STRING;
    decoder d = decoder_for(string);
    for (int byte; (byte = next_byte(&d)) >= 0;)
        hash = (hash ^ (unsigned)byte) * 0x100000001b3U;
    return hash;
}
