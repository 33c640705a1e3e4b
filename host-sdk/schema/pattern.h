/* ECMA-262 regular expressions, run on PCRE2 with a bound on their work. */
#ifndef SCHEMA_PATTERN_H
#define SCHEMA_PATTERN_H

#include "base/buf.h"

typedef struct pattern pattern;

/* Owns its patterns, and the memory that they match in. Start from {0}. */
typedef struct pattern_set {
    pattern *first;
    struct pcre2_real_match_data_8 *match;
    struct pcre2_real_match_context_8 *limits;
} pattern_set;

/* Fails: TENON_INVALID, with the cause; TENON_NO_MEMORY. */
tenon_status pattern_compile(const pattern **out, pattern_set *set, str source, tenon_error *err);

/* Searches valid UTF-8. Returns TENON_OK, TENON_NOT_FOUND, TENON_LIMIT or TENON_NO_MEMORY. */
tenon_status pattern_search(const pattern_set *set, const pattern *p, str text);

void pattern_set_free(pattern_set *set);

/* Appends `source` in PCRE2's syntax. Returns NULL, or why it is not a regular expression. */
const char *pattern_translate(buf *out, str source);

#endif
