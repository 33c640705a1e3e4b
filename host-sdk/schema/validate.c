#include "schema/validate.h"

#include <stdlib.h>

enum {
    MAX_DEPTH = 4 * JSON_MAX_DEPTH, /* of rules within rules, which bounds the stack */
    MAX_VIOLATIONS = 1000 * 1000,
    BASE_STEPS = 1000 * 1000,
    BASE_BRANCHES = 10 * 1000,
};

bool validate_stop(validator *v, tenon_status why)
{
    v->stopped = v->stopped ? v->stopped : why;
    return false;
}

bool validate_fail(validator *v, violation found)
{
    if (!v->tail || !v->violations_left)
        return false;
    violation *kept = *v->tail = arena_alloc(v->memory, 1, sizeof *kept);
    if (!kept)
        return validate_stop(v, TENON_NO_MEMORY);
    *kept = found;
    v->tail = &kept->next;
    v->violations_left--;
    return false;
}

bool validate_fail_keyword(validator *v, const rule *r, const json *value, const json *keyword)
{
    return validate_fail(
        v, (violation){.kind = VIOLATION_OTHER, .rule = r, .value = value, .keyword = keyword});
}

bool validate_wrong_type(validator *v, const rule *r, const json *value)
{
    return validate_fail(v, (violation){.kind = r->types ? VIOLATION_TYPE : VIOLATION_UNEXPECTED,
                                        .rule = r,
                                        .value = value,
                                        .keyword = r->source,
                                        .types = r->types});
}

bool validate_quietly(validator *v, const rule *r, const json *value, marks seen)
{
    violation **tail = v->tail;
    v->tail = NULL;
    bool passes = validate_in_place(v, r, value, seen);
    v->tail = tail;
    return passes;
}

marks marks_new(validator *v, const json *container)
{
    marks fresh = calloc(json_count(container) + 1, sizeof *fresh);
    if (!fresh)
        validate_stop(v, TENON_NO_MEMORY);
    return fresh;
}

static inline bool validate_groups(validator *v, const rule *r, const json *value, marks seen)
{
    bool passes = !(r->choices || r->number || r->string) || validate_scalar(v, r, value);
    if (r->object && value->type == JSON_OBJECT && goes_on(v, passes))
        passes &= validate_object(v, r, value, seen);
    if (r->array && value->type == JSON_ARRAY && goes_on(v, passes))
        passes &= validate_array(v, r, value, seen);
    if (r->logic && goes_on(v, passes))
        passes &= validate_logic(v, r, value, seen);
    return passes;
}

/* A rule with unevaluated* sees only what its own keywords evaluate, and leaves nothing over. */
static bool validate_closed(validator *v, const rule *r, const json *container, marks outer)
{
    marks seen = marks_new(v, container);
    if (!seen)
        return false;
    bool passes = validate_groups(v, r, container, seen);
    /* After a failure, the marks of a union's branches are lost, and would blame good members. */
    passes = passes && validate_unevaluated(v, r, container, seen);
    if (outer)
        memset(outer, true, json_count(container));
    free(seen);
    return passes;
}

bool validate_keywords(validator *v, const rule *r, const json *value, marks seen)
{
    if (v->stopped || v->depth == MAX_DEPTH)
        return validate_stop(v, TENON_LIMIT);
    dynamic_scope scope = {v->scope, r->resource};
    if (v->schema->is_dynamic && (!v->scope || v->scope->resource != r->resource))
        v->scope = &scope;
    v->depth++;
    bool is_closed = value->type == JSON_OBJECT
                         ? r->object && r->object->unevaluated
                         : value->type == JSON_ARRAY && r->array && r->array->unevaluated;
    bool passes =
        is_closed ? validate_closed(v, r, value, seen) : validate_groups(v, r, value, seen);
    v->depth--;
    v->scope = scope.outer;
    return passes;
}

tenon_status rule_check(violation **out, arena *memory, const rule *r, const json *value)
{
    const schema *s = r->resource->owner;
    violation *first = NULL;
    validator v = {
        .schema = s,
        .tail = out ? &first : NULL,
        .memory = memory,
        .violations_left = MAX_VIOLATIONS,
        .branches_left = BASE_BRANCHES + (size_t)value->span * 16,
        .remember_after = (uint64_t)value->span * s->rule_count,
        .stop_after = BASE_STEPS + (uint64_t)value->span * s->rule_count * 16,
    };
    bool passes = validate(&v, r, value, NULL);
    if (v.scratch.failed)
        v.stopped = TENON_NO_MEMORY;
    buf_free(&v.scratch);
    table_free(&v.verdicts);
    arena_free(&v.verdict_keys);
    if (out)
        *out = first;
    return v.stopped ? v.stopped : passes ? TENON_OK : TENON_INVALID;
}
