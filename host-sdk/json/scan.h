/* The tokens of JSON: the one scanner under strict, lenient and partial reading. */
#ifndef JSON_SCAN_H
#define JSON_SCAN_H

#include "json/json.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef struct scanner {
    const char *end;
    unsigned options;
    unsigned flags; /* what the tokens were like, as json.flags; the caller clears it */
    /* After a failure. `fault_at` is `end` if more text could have made the token whole. */
    const char *fault;
    const char *fault_at;
    const char *resume; /* in a string that is cut off: the end of its last whole character */
} scanner;

#define OPENING_CURLY_QUOTE "\xE2\x80\x9C"
#define CLOSING_CURLY_QUOTE "\xE2\x80\x9D"

/* Each takes where a token starts and returns where it ends, or NULL with the fault in `s`. */
const char *scan_fail(scanner *s, const char *at, const char *fault);
/* From inside a string that opened with a double quote. */
const char *scan_string_rest(scanner *s, const char *at);
const char *scan_number(scanner *s, const char *at);
/* true, false or null; under JSON_LENIENT, Python's too. */
const char *scan_word(scanner *s, const char *at, json_kind *type);

/* Only for JSON_LENIENT. */
const char *scan_other_string(scanner *s, const char *at);
const char *scan_bare_key(scanner *s, const char *at);
/* Passes comments and the white space among them, if there are any. */
const char *scan_comments(scanner *s, const char *at);

/* The code point of the \u escape at `at`, which has been scanned. A surrogate pair counts as one,
 * and then `*width` is 12, not 6. */
uint32_t scan_code_point(const char *at, const char *end, size_t *width);

static inline const char *scan_space(const char *at, const char *end)
{
    while (at < end && is_space(*at))
        at++;
    return at;
}

#ifdef __SSE2__
/* In these masks, bit N stands for the byte at `at + N`, of 16. */
static inline unsigned mask_of_byte(const char *at, char c)
{
    return (unsigned)_mm_movemask_epi8(
        _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)at), _mm_set1_epi8(c)));
}

/* What scan_plain stops at. */
static inline unsigned mask_of_special(const char *at)
{
    __m128i bytes = _mm_loadu_si128((const __m128i *)at);
    __m128i marks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                 _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
    /* The comparison is signed, so non-ASCII bytes are below a space too. */
    return (unsigned)_mm_movemask_epi8(
        _mm_or_si128(marks, _mm_cmplt_epi8(bytes, _mm_set1_epi8(' '))));
}
#endif

/* The first quote, backslash, control character or non-ASCII byte; or `end`. */
static inline const char *scan_plain(const char *at, const char *end)
{
#ifdef __SSE2__
    for (; end - at >= 16; at += 16) {
        unsigned mask = mask_of_special(at);
        if (mask)
            return at + __builtin_ctz(mask);
    }
#endif
    while (at < end && *at != '"' && *at != '\\' && (signed char)*at >= ' ')
        at++;
    return at;
}

/* Orders two strings by their decoded text. */
int json_compare_strings(const json *a, const json *b);

static inline bool json_strings_equal(const json *a, const json *b)
{
    return (a->flags | b->flags) & JSON_ESCAPED ? json_compare_strings(a, b) == 0
                                                : str_eq_key(json_text(a), json_text(b));
}

uint64_t json_hash_string(const json *string);

/* An object's keys, by text and then by position, for the caller to free; NULL if memory ran out.
 */
const json **json_sorted_keys(const json *object, size_t count);

#endif
