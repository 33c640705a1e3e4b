#include "base/utf8.h"

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

size_t utf8_valid_prefix(str text)
{
    size_t at = 0;
    for (size_t width = 1; width && at < text.len; at += width) {
        uint64_t word = UINT64_MAX;
        if (text.len - at >= sizeof word)
            memcpy(&word, text.ptr + at, sizeof word);
        width = word & 0x8080808080808080U ? utf8_width(text.ptr + at, str_end(text)) : sizeof word;
    }
    return at;
}

size_t utf8_length(str text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++)
        count += !is_continuation(text.ptr[i]);
    return count;
}

str utf8_cut(str text, size_t limit)
{
    if (text.len <= limit)
        return text;
    while (limit && is_continuation(text.ptr[limit]))
        limit--;
    return (str){text.ptr, limit};
}

size_t utf8_encode(char *out, uint32_t code_point)
{
    static const unsigned char lead[] = {0, 0x00, 0xC0, 0xE0, 0xF0};
    size_t width = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
    for (size_t i = width - 1; i > 0; i--, code_point >>= 6)
        out[i] = (char)(0x80 | (code_point & 0x3F));
    out[0] = (char)(lead[width] | code_point);
    return width;
}
