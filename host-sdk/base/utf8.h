/* UTF-8, strictly: no overlong form, no surrogate, nothing past U+10FFFF. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include "base/buf.h"

#define UTF8_BOM "\xEF\xBB\xBF"

/* The length of the valid character at `at`, which is before `end`; 0 if there is none. */
static inline size_t utf8_width(const char *at, const char *end)
{
    const unsigned char *bytes = (const unsigned char *)at;
    unsigned lead = bytes[0];
    if (lead < 0x80)
        return 1;
    size_t width = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (lead < 0xC2 || lead > 0xF4 || (size_t)(end - at) < width)
        return 0;
    unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (bytes[1] < low || bytes[1] > high)
        return 0;
    for (size_t i = 2; i < width; i++)
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
    return width;
}

/* How many bytes at the start are valid. */
size_t utf8_valid_prefix(str text);
/* The number of characters in valid text. */
size_t utf8_length(str text);
/* At most `limit` bytes from the start, ending between characters. */
str utf8_cut(str text, size_t limit);
/* Writes one code point, in up to 4 bytes, and returns how many. */
size_t utf8_encode(char *out, uint32_t code_point);

static inline bool utf8_is_valid(str text)
{
    return utf8_valid_prefix(text) == text.len;
}

static inline str utf8_skip_bom(str text)
{
    return str_starts(text, STR(UTF8_BOM)) ? str_after(text, sizeof UTF8_BOM - 1) : text;
}

#endif
