/* Borrowed slices of text. Nothing here allocates or depends on the locale. */
#ifndef BASE_STR_H
#define BASE_STR_H

#include <string.h>
#include <tenon/plugin.h>

typedef tenon_str str;

#define STR(literal) TENON_STR(literal)
/* For printf: printf("%.*s", STR_ARG(s)). */
#define STR_ARG(s) (int)(s).len, ((s).ptr ? (s).ptr : "")
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* NULL gives the empty slice. */
static inline str str_of(const char *text)
{
    return (str){text, text ? strlen(text) : 0};
}

static inline str str_between(const char *start, const char *end)
{
    return (str){start, (size_t)(end - start)};
}

static inline const char *str_end(str s)
{
    return s.len ? s.ptr + s.len : s.ptr;
}

/* `s` less its first `count` bytes, which it must have. */
static inline str str_after(str s, size_t count)
{
    return (str){count ? s.ptr + count : s.ptr, s.len - count};
}

static inline bool str_eq(str a, str b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0);
}

/* Whether the first and the last `width` bytes of two texts of `len` bytes are equal. */
static inline bool ends_eq(const char *a, const char *b, size_t len, size_t width)
{
    uint64_t a_start = 0, b_start = 0, a_end = 0, b_end = 0;
    memcpy(&a_start, a, width);
    memcpy(&b_start, b, width);
    memcpy(&a_end, a + len - width, width);
    memcpy(&b_end, b + len - width, width);
    return !((a_start ^ b_start) | (a_end ^ b_end));
}

/* str_eq for loops over keys, which are so short that a call to memcmp is most of its cost. */
static inline bool str_eq_key(str a, str b)
{
    if (a.len != b.len || a.len > 16 || a.len < 2)
        return str_eq(a, b);
    return a.len >= 8   ? ends_eq(a.ptr, b.ptr, a.len, 8)
           : a.len >= 4 ? ends_eq(a.ptr, b.ptr, a.len, 4)
                        : ends_eq(a.ptr, b.ptr, a.len, 2);
}

static inline bool str_is(str s, const char *text)
{
    return str_eq(s, str_of(text));
}

static inline bool str_starts(str s, str prefix)
{
    return s.len >= prefix.len && str_eq((str){s.ptr, prefix.len}, prefix);
}

static inline bool str_ends(str s, str suffix)
{
    return s.len >= suffix.len && str_eq(str_after(s, s.len - suffix.len), suffix);
}

static inline bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static inline bool is_letter(char c)
{
    return to_lower(c) >= 'a' && to_lower(c) <= 'z';
}

/* The value of a hexadecimal digit, or -1. */
static inline int hex_value(char c)
{
    if (is_digit(c))
        return c - '0';
    return to_lower(c) >= 'a' && to_lower(c) <= 'f' ? to_lower(c) - 'a' + 10 : -1;
}

/* Orders by bytes, like strcmp. */
int str_compare(str a, str b);
str str_trim(str s);
/* Removes the digits that `text` starts with, and returns them. */
str str_take_digits(str *text);
/* Where `needle` first stands, or NULL. */
const char *str_find(str s, str needle);
/* These two ignore the case of ASCII letters. */
bool str_eq_nocase(str a, str b);
bool str_contains_nocase(str s, str needle);
/* Stable from run to run and from release to release. */
uint64_t str_hash(str s);

#endif
