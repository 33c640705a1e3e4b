#include "base/str.h"

int str_compare(str a, str b)
{
    size_t shared = a.len < b.len ? a.len : b.len;
    int order = shared ? memcmp(a.ptr, b.ptr, shared) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

str str_trim(str s)
{
    while (s.len && is_space(s.ptr[0]))
        s = str_after(s, 1);
    while (s.len && is_space(s.ptr[s.len - 1]))
        s.len--;
    return s;
}

str str_take_digits(str *text)
{
    str digits = {text->ptr, 0};
    while (digits.len < text->len && is_digit(text->ptr[digits.len]))
        digits.len++;
    *text = str_after(*text, digits.len);
    return digits;
}

const char *str_find(str s, str needle)
{
    return s.len ? memmem(s.ptr, s.len, needle.ptr, needle.len) : NULL;
}

bool str_eq_nocase(str a, str b)
{
    if (a.len != b.len)
        return false;
    for (size_t i = 0; i < a.len; i++)
        if (to_lower(a.ptr[i]) != to_lower(b.ptr[i]))
            return false;
    return true;
}

bool str_contains_nocase(str s, str needle)
{
    for (size_t i = 0; i + needle.len <= s.len; i++)
        if (str_eq_nocase((str){s.ptr + i, needle.len}, needle))
            return true;
    return false;
}

/* FNV-1a, with the high bits folded down because tables use the low ones. */
uint64_t str_hash(str s)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < s.len; i++)
        hash = (hash ^ (unsigned char)s.ptr[i]) * 0x100000001b3U;
    return hash ^ (hash >> 32);
}
