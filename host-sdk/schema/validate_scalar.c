/* enum and const, and the keywords for numbers and strings. */
#include "base/utf8.h"
#include "schema/validate.h"

static bool is_listed(validator *v, const choice_set *set, const json *value)
{
    if (value->type == JSON_STRING)
        return names_find(&set->strings, validate_text(v, value)) < set->strings.count;
    JSON_EACH (choice, set->keyword)
        if (json_equal(choice, value))
            return true;
    return false;
}

static bool fail_choice(validator *v, const rule *r, const json *value, violation_kind kind,
                        const json *keyword)
{
    return validate_fail(v,
                         (violation){.kind = kind, .rule = r, .value = value, .keyword = keyword});
}

static bool validate_choices(validator *v, const rule *r, const json *value)
{
    const choice_rules *c = r->choices;
    if (c->constant && !json_equal(c->constant, value))
        return fail_choice(v, r, value, VIOLATION_CONST, c->constant);
    return !c->listed.keyword || is_listed(v, &c->listed, value) ||
           fail_choice(v, r, value, VIOLATION_ENUM, c->listed.keyword);
}

__extension__ typedef unsigned __int128 wide;

/* The power of ten of the last digit. */
static int64_t scale_of(const json_decimal *d)
{
    return d->exponent - (int64_t)json_digit_count(d);
}

static bool is_multiple(const json_decimal *number, const json_decimal *step)
{
    /* Past this many, zeros bring no factor that a divisor of 128 bits could still need. */
    enum { USEFUL_ZEROS = 128 };
    int64_t zeros = scale_of(number) - scale_of(step);
    if (!json_digit_count(number) || zeros < 0)
        return !json_digit_count(number);
    wide divisor = 0, remainder = 0;
    for (size_t i = 0; i < json_digit_count(step); i++)
        divisor = divisor * 10 + (unsigned)json_digit_at(step, i);
    size_t digits =
        json_digit_count(number) + (size_t)(zeros < USEFUL_ZEROS ? zeros : USEFUL_ZEROS);
    for (size_t i = 0; divisor > 1 && i < digits; i++)
        remainder = (remainder * 10 + (unsigned)json_digit_at(number, i)) % divisor;
    return remainder == 0;
}

static bool validate_number(validator *v, const rule *r, const json *number)
{
    const number_rules *n = r->number;
    json_decimal d = json_to_decimal(number);
    bool passes = true;
    if (n->minimum.keyword && json_compare_decimals(&d, &n->minimum.value) < 0)
        passes = validate_fail_keyword(v, r, number, n->minimum.keyword);
    if (n->above.keyword && json_compare_decimals(&d, &n->above.value) <= 0)
        passes = validate_fail_keyword(v, r, number, n->above.keyword);
    if (n->maximum.keyword && json_compare_decimals(&d, &n->maximum.value) > 0)
        passes = validate_fail_keyword(v, r, number, n->maximum.keyword);
    if (n->below.keyword && json_compare_decimals(&d, &n->below.value) >= 0)
        passes = validate_fail_keyword(v, r, number, n->below.keyword);
    if (n->multiple_of.keyword && !is_multiple(&d, &n->multiple_of.value))
        passes = validate_fail_keyword(v, r, number, n->multiple_of.keyword);
    return passes;
}

bool validate_search(validator *v, const pattern *p, str text)
{
    tenon_status status = v->stopped ? v->stopped : pattern_search(&v->schema->patterns, p, text);
    return status == TENON_OK || (status != TENON_NOT_FOUND && validate_stop(v, status));
}

static bool validate_string(validator *v, const rule *r, const json *string)
{
    const string_rules *s = r->string;
    str text = validate_text(v, string);
    /* A character takes one to four bytes, so the size alone mostly settles it. */
    bool passes = (text.len >= s->min.value * 4 && s->min.value <= text.len &&
                   (!s->max.keyword || text.len <= s->max.value)) ||
                  validate_count(v, r, string, utf8_length(text), &s->min, &s->max);
    if (s->pattern && goes_on(v, passes) && !validate_search(v, s->pattern, text))
        passes = validate_fail_keyword(v, r, string, s->pattern_keyword);
    if (s->format && !s->format->accepts(text))
        passes = validate_fail_keyword(v, r, string, s->format_keyword);
    return passes;
}

bool validate_scalar(validator *v, const rule *r, const json *value)
{
    bool passes = !r->choices || validate_choices(v, r, value);
    if (!goes_on(v, passes))
        return false;
    if (value->type == JSON_NUMBER && r->number)
        return validate_number(v, r, value) && passes;
    return (value->type != JSON_STRING || !r->string || validate_string(v, r, value)) && passes;
}
