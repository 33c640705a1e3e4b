#include "schema/pattern.h"

#include "base/error.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>

enum { BASE_STEPS = 1000 * 1000, STEPS_A_BYTE = 16, HEAP_KIB = 64 * 1024 };

struct pattern {
    pattern *next;
    pcre2_code *code;
    char first; /* what a text must start with, or NUL */
};

static bool is_anchored(str source)
{
    return str_starts(source, STR("^")) && !str_find(source, STR("|"));
}

/* Most keys fail a pattern such as ^x- at once, for far less than a call to PCRE2 costs. */
static char required_start(str source)
{
    bool is_plain = is_anchored(source) && source.len > 2 && is_letter(source.ptr[1]);
    return is_plain && !strchr("*?{(", source.ptr[2]) ? source.ptr[1] : '\0';
}

/* PCRE2 counts steps anew at each starting point, and none within a possessive repeat. So the
 * search is made part of the pattern, and the limit then covers all the work. */
static const char *write_search(buf *out, str source)
{
    buf_puts(out, is_anchored(source) ? "(?:" : "(?s:.*?)(?:");
    const char *fault = pattern_translate(out, source);
    buf_putc(out, ')');
    return fault;
}

static tenon_status compile_code(pcre2_code **out, str text, tenon_error *err)
{
    static const uint32_t options = PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_ALT_BSUX |
                                    PCRE2_ALLOW_EMPTY_CLASS | PCRE2_MATCH_UNSET_BACKREF |
                                    PCRE2_NEVER_BACKSLASH_C | PCRE2_ANCHORED |
                                    PCRE2_NO_AUTO_POSSESS;
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    if (!context)
        return error_no_memory(err);
    int code;
    PCRE2_SIZE offset;
    pcre2_set_compile_extra_options(context, PCRE2_EXTRA_ALT_BSUX);
    *out = pcre2_compile((PCRE2_SPTR)text.ptr, text.len, options, &code, &offset, context);
    pcre2_compile_context_free(context);
    if (*out || code == PCRE2_ERROR_HEAP_FAILED)
        return *out ? TENON_OK : error_no_memory(err);
    PCRE2_UCHAR words[256];
    pcre2_get_error_message(code, words, sizeof words);
    return error_set(err, TENON_INVALID, "%s", (const char *)words);
}

tenon_status pattern_compile(const pattern **out, pattern_set *set, str source, tenon_error *err)
{
    if (!set->match)
        set->match = pcre2_match_data_create(1, NULL);
    if (!set->limits && (set->limits = pcre2_match_context_create(NULL)))
        pcre2_set_heap_limit(set->limits, HEAP_KIB);
    pattern *p = set->match && set->limits ? calloc(1, sizeof *p) : NULL;
    if (!p)
        return error_no_memory(err);
    *p = (pattern){.next = set->first, .first = required_start(source)};
    set->first = p;

    buf text = {0};
    const char *fault = write_search(&text, source);
    tenon_status status = text.failed ? error_no_memory(err)
                          : fault     ? error_set(err, TENON_INVALID, "%s", fault)
                                      : compile_code(&p->code, buf_str(&text), err);
    buf_free(&text);
    if (!status)
        *out = p;
    return status;
}

tenon_status pattern_search(const pattern_set *set, const pattern *p, str text)
{
    if (p->first && (!text.len || text.ptr[0] != p->first))
        return TENON_NOT_FOUND;
    uint64_t steps = BASE_STEPS + (uint64_t)text.len * STEPS_A_BYTE;
    pcre2_set_match_limit(set->limits, steps < UINT32_MAX ? (uint32_t)steps : UINT32_MAX);
    int result =
        pcre2_match(p->code, (PCRE2_SPTR)text.ptr, text.len, 0, 0, set->match, set->limits);
    if (result >= 0)
        return TENON_OK;
    if (result == PCRE2_ERROR_NOMATCH)
        return TENON_NOT_FOUND;
    return result == PCRE2_ERROR_NOMEMORY ? TENON_NO_MEMORY : TENON_LIMIT;
}

void pattern_set_free(pattern_set *set)
{
    for (pattern *p = set->first, *next; p; p = next) {
        next = p->next;
        pcre2_code_free(p->code);
        free(p);
    }
    pcre2_match_data_free(set->match);
    pcre2_match_context_free(set->limits);
    *set = (pattern_set){0};
}
