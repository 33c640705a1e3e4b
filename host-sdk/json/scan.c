#include "json/scan.h"

#include "base/utf8.h"
#include "json/names.h"

const char *scan_fail(scanner *s, const char *at, const char *fault)
{
    s->fault_at = at;
    s->fault = at == s->end ? "the text ends before the value does" : fault;
    return NULL;
}

static uint32_t code_unit(const char *escape)
{
    uint32_t unit = 0;
    for (int i = 2; i < 6; i++)
        unit = unit << 4 | (uint32_t)hex_value(escape[i]);
    return unit;
}

static bool is_high_surrogate(uint32_t unit)
{
    return (unit & 0xFC00) == 0xD800;
}

static bool is_low_surrogate(uint32_t unit)
{
    return (unit & 0xFC00) == 0xDC00;
}

uint32_t scan_code_point(const char *at, const char *end, size_t *width)
{
    uint32_t unit = code_unit(at);
    bool pair = is_high_surrogate(unit) && end - at >= 12 && at[6] == '\\' && at[7] == 'u' &&
                is_low_surrogate(code_unit(at + 6));
    *width = pair ? 12 : 6;
    return pair ? 0x10000 + ((unit & 0x3FF) << 10 | (code_unit(at + 6) & 0x3FF)) : unit;
}

static const char *scan_code_unit(scanner *s, const char *at, const char *fault)
{
    for (int i = 0; i < 6; i++, at++)
        if (at == s->end || (i < 2 ? *at != "\\u"[i] : hex_value(*at) < 0))
            return scan_fail(s, at, fault);
    return at;
}

static const char *scan_unicode_escape(scanner *s, const char *at)
{
    static const char lone[] = "half of a surrogate pair stands alone";
    const char *after = scan_code_unit(s, at, "\\u needs four hexadecimal digits");
    if (!after || (s->options & JSON_ENVELOPE))
        return after;
    if (is_low_surrogate(code_unit(at)))
        return scan_fail(s, at, lone);
    if (!is_high_surrogate(code_unit(at)))
        return after;
    const char *pair_end = scan_code_unit(s, after, lone);
    return !pair_end || is_low_surrogate(code_unit(after)) ? pair_end : scan_fail(s, at, lone);
}

static inline const char *scan_escape(scanner *s, const char *at)
{
    static const bool simple[256] = {
        ['"'] = 1, ['\\'] = 1, ['/'] = 1, ['b'] = 1, ['f'] = 1, ['n'] = 1, ['r'] = 1, ['t'] = 1};
    s->flags |= JSON_ESCAPED;
    if (at + 1 < s->end && simple[(unsigned char)at[1]])
        return at + 2;
    if (at + 1 < s->end && at[1] == 'u')
        return scan_unicode_escape(s, at);
    return scan_fail(s, at + 1, "a backslash starts no valid escape; write \\\\ for a backslash");
}

/* One character of a string, other than its closing quote. */
static inline const char *scan_character(scanner *s, const char *at)
{
    if (at == s->end)
        return scan_fail(s, at, NULL);
    if (*at == '\\')
        return scan_escape(s, at);
    if ((unsigned char)*at >= ' ') {
        size_t width = utf8_width(at, s->end);
        return width ? at + width : scan_fail(s, at, "the text is not valid UTF-8");
    }
    if (!(s->options & JSON_LENIENT) || !is_space(*at))
        return scan_fail(s, at, "a string holds a raw line break or control character");
    s->flags |= JSON_RAW_CONTROL;
    return at + 1;
}

/* scan_plain, which also passes \" and \n. An answer inside a reply has one every few bytes. */
static inline const char *scan_common(scanner *s, const char *at)
{
#ifdef __SSE2__
    unsigned carried = 0; /* 1 if a block starts with the second half of an escape */
    for (const char *end = s->end; end - at > 16; at += 16) {
        unsigned special = mask_of_special(at) & ~carried;
        carried = 0;
        if (!special)
            continue;
        unsigned escapes =
            mask_of_byte(at, '\\') & (mask_of_byte(at + 1, '"') | mask_of_byte(at + 1, 'n'));
        unsigned stops = special & ~(escapes | escapes << 1);
        s->flags |= escapes & (stops - 1) & ~stops ? JSON_ESCAPED : 0;
        if (stops)
            return at + __builtin_ctz(stops);
        carried = escapes >> 15;
    }
    at += carried;
#endif
    return scan_plain(at, s->end);
}

const char *scan_string_rest(scanner *s, const char *at)
{
    for (;;) {
        at = scan_common(s, at);
        for (size_t width; at < s->end && (*at & 0x80) && (width = utf8_width(at, s->end));)
            at += width;
        if (at < s->end && *at == '"')
            return at + 1;
        const char *next = scan_character(s, at);
        if (!next) {
            s->resume = at;
            return NULL;
        }
        at = next;
    }
}

static const char *scan_digits(scanner *s, const char *at)
{
    const char *start = at;
    while (at < s->end && is_digit(*at))
        at++;
    return at > start ? at : scan_fail(s, at, "a number lacks a digit");
}

const char *scan_number(scanner *s, const char *at)
{
    /* An exponent must fit an int64_t with room to spare, for numbers to compare exactly. */
    enum { LONGEST_EXPONENT = 15 };
    const char *digits = at + (*at == '-');
    at = scan_digits(s, digits);
    if (at && *digits == '0' && at - digits > 1)
        return scan_fail(s, digits, "a number starts with a needless zero");
    if (at && at < s->end && *at == '.') {
        s->flags |= JSON_FRACTION;
        at = scan_digits(s, at + 1);
    }
    if (at && at < s->end && (*at == 'e' || *at == 'E')) {
        s->flags |= JSON_FRACTION;
        digits = at + 1 + (at + 1 < s->end && (at[1] == '+' || at[1] == '-'));
        at = scan_digits(s, digits);
        if (at && at - digits > LONGEST_EXPONENT)
            return scan_fail(s, digits, "an exponent has more than 15 digits");
    }
    return at;
}

const char *scan_word(scanner *s, const char *at, json_kind *type)
{
    static const struct {
        str text;
        json_kind type;
    } words[] = {
        {{"null", 4}, JSON_NULL}, {{"true", 4}, JSON_BOOL}, {{"false", 5}, JSON_BOOL},
        {{"None", 4}, JSON_NULL}, {{"True", 4}, JSON_BOOL}, {{"False", 5}, JSON_BOOL},
    };
    size_t count = s->options & JSON_LENIENT ? COUNT(words) : COUNT(words) / 2;
    str rest = str_between(at, s->end);
    for (size_t i = 0; i < count; i++) {
        if (rest.len && *at != words[i].text.ptr[0])
            continue;
        *type = words[i].type;
        if (rest.len >= words[i].text.len &&
            str_eq_key((str){at, words[i].text.len}, words[i].text))
            return at + words[i].text.len;
        if (str_starts(words[i].text, rest))
            return scan_fail(s, s->end, NULL);
    }
    return scan_fail(s, at, "expected a value");
}

static const char *scan_single_quoted(scanner *s, const char *at)
{
    while (at && (at == s->end || *at != '\''))
        at = str_starts(str_between(at, s->end), STR("\\'")) ? at + 2 : scan_character(s, at);
    return at ? at + 1 : NULL;
}

/* With any other quote inside, it is not certain where the string ends. */
static const char *scan_curly_quoted(scanner *s, const char *at)
{
    for (; at; at = scan_character(s, at)) {
        str rest = str_between(at, s->end);
        if (str_starts(rest, STR(CLOSING_CURLY_QUOTE)))
            return at + strlen(CLOSING_CURLY_QUOTE);
        if (str_starts(rest, STR("\"")) || str_starts(rest, STR(OPENING_CURLY_QUOTE)))
            return scan_fail(s, at, "a string mixes kinds of quotes");
    }
    return NULL;
}

const char *scan_other_string(scanner *s, const char *at)
{
    if (*at == '\'')
        return scan_single_quoted(s, at + 1);
    if (str_starts(str_between(at, s->end), STR(OPENING_CURLY_QUOTE)))
        return scan_curly_quoted(s, at + strlen(OPENING_CURLY_QUOTE));
    return scan_fail(s, at, "expected a value");
}

const char *scan_bare_key(scanner *s, const char *at)
{
    const char *start = at;
    while (at < s->end && (is_letter(*at) || *at == '_' || (at > start && is_digit(*at))))
        at++;
    return at > start ? at : scan_fail(s, at, "expected a key in double quotes");
}

/* Such as "// ... 40 more rows": the value is not all there, however well it reads. Milder words
 * count only where the comment could stand in for data: on its own line, or ending a list. */
static bool admits_a_gap(str comment, bool ends_list)
{
    static const char *const plain[] = {"...",       "\xE2\x80\xA6", "omitted", "brevity",
                                        "truncated", "so on",        NULL};
    static const char *const mild[] = {"more", "etc", "remaining", "rest of", " others", NULL};
    const char *before = comment.ptr - 1; /* its container's bracket, if nothing else */
    while (*before == ' ' || *before == '\t')
        before--;
    return str_mentions(comment, plain) ||
           ((ends_list || *before == '\n') && str_mentions(comment, mild));
}

const char *scan_comments(scanner *s, const char *at)
{
    for (;;) {
        str rest = str_between(at, s->end), closer = STR("\n");
        if (str_starts(rest, STR("/*")))
            closer = STR("*/");
        else if (!str_starts(rest, STR("//")) && !str_starts(rest, STR("# ")))
            return at;
        const char *close = str_find(str_after(rest, 2), closer);
        if (!close)
            return scan_fail(s, s->end, NULL);
        const char *next = scan_space(close + closer.len, s->end);
        if (admits_a_gap(str_between(at, close), next < s->end && *next == ']'))
            return scan_fail(s, close, "a comment stands for data that is left out");
        s->flags |= JSON_COMMENTED;
        at = next;
    }
}
