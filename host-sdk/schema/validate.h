/* The walk of a value against its rules. Each step returns whether the value passes. */
#ifndef SCHEMA_VALIDATE_H
#define SCHEMA_VALIDATE_H

#include "schema/rule.h"

/* The resources that led here, innermost first. */
typedef struct dynamic_scope {
    const struct dynamic_scope *outer;
    const resource *resource;
} dynamic_scope;

typedef struct validator {
    const schema *schema;
    tenon_status stopped; /* why there can be no verdict */
    const dynamic_scope *scope;
    unsigned depth;
    buf scratch;

    /* Where the next violation goes. While it is NULL, the first one ends the walk. */
    violation **tail;
    arena *memory;
    size_t violations_left;
    size_t branches_left; /* of unions, to explain */

    /* Rules applied in place so far. Past `remember_after`, verdicts are kept, so that nested
     * unions take polynomial time; past `stop_after`, the walk gives up. */
    uint64_t steps, remember_after, stop_after;
    table verdicts;
    arena verdict_keys;
} validator;

/* Where a rule with unevaluatedItems or unevaluatedProperties waits to know: one flag for each
 * child of the value, set once some keyword has evaluated it. Else NULL. */
typedef bool *marks;

/* These three return false. The first two add a violation if one is wanted. */
bool validate_fail(validator *v, violation found);
bool validate_fail_keyword(validator *v, const rule *r, const json *value, const json *keyword);
bool validate_stop(validator *v, tenon_status why);

/* For a value of a type that the rule allows. */
bool validate_keywords(validator *v, const rule *r, const json *value, marks seen);
/* Only the keywords that lead to no other rule. */
bool validate_scalar(validator *v, const rule *r, const json *value);
bool validate_wrong_type(validator *v, const rule *r, const json *value);

static inline bool validate(validator *v, const rule *r, const json *value, marks seen)
{
    if (r->free_kinds >> value->type & 1)
        return true;
    if (!value_is_among(value, r->types))
        return validate_wrong_type(v, r, value);
    return value->type < JSON_ARRAY && !r->logic ? validate_scalar(v, r, value)
                                                 : validate_keywords(v, r, value, seen);
}

/* The verdict alone, with no violation added. */
bool validate_quietly(validator *v, const rule *r, const json *value, marks seen);

/* Whether the walk goes on, given the verdict so far. */
static inline bool goes_on(const validator *v, bool passes)
{
    return passes || v->tail;
}

static inline bool validate_count(validator *v, const rule *r, const json *value, uint64_t count,
                                  const count_limit *min, const count_limit *max)
{
    if (count < min->value)
        return validate_fail_keyword(v, r, value, min->keyword);
    return !max->keyword || count <= max->value || validate_fail_keyword(v, r, value, max->keyword);
}

/* The decoded text, until the next such call. */
static inline str validate_text(validator *v, const json *string)
{
    return string->flags & JSON_ESCAPED ? json_string(string, &v->scratch)
                                        : (str){string->text + 1, string->len - 2U};
}

/* Cleared marks for a container, for the caller to free; NULL once the walk is stopped. */
marks marks_new(validator *v, const json *container);

/* validate_scalar.c */
bool validate_search(validator *v, const pattern *p, str text);

/* validate_container.c */
bool validate_array(validator *v, const rule *r, const json *array, marks seen);
bool validate_object(validator *v, const rule *r, const json *object, marks seen);
bool validate_unevaluated(validator *v, const rule *r, const json *container, const bool *seen);

/* validate_logic.c */
bool validate_logic(validator *v, const rule *r, const json *value, marks seen);
bool validate_in_place(validator *v, const rule *r, const json *value, marks seen);

#endif
