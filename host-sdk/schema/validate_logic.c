/* The keywords that apply further rules to the same value: references, unions and conditions. */
#include "schema/validate.h"

#include <stdlib.h>

typedef struct verdict {
    struct {
        const rule *rule;
        const json *value;
    } key;
    bool passes;
} verdict;

static bool validate_once(validator *v, const rule *r, const json *value)
{
    verdict wanted = {.key = {r, value}};
    verdict *known = table_get(&v->verdicts, (str){(const char *)&wanted, sizeof wanted.key});
    if (known)
        return known->passes;
    wanted.passes = validate(v, r, value, NULL);
    known = arena_alloc(&v->verdict_keys, 1, sizeof *known);
    if (known)
        *known = wanted;
    if (!known || !table_put(&v->verdicts, (str){(const char *)known, sizeof known->key}, known))
        return validate_stop(v, TENON_NO_MEMORY);
    return wanted.passes;
}

bool validate_in_place(validator *v, const rule *r, const json *value, marks seen)
{
    if (++v->steps <= v->remember_after)
        return validate(v, r, value, seen);
    if (v->steps > v->stop_after)
        return validate_stop(v, TENON_LIMIT);
    bool is_bare_verdict = !seen && !v->tail && !v->schema->is_dynamic;
    return is_bare_verdict ? validate_once(v, r, value) : validate(v, r, value, seen);
}

/* For a rule that may fail without failing its parent: it marks children only if it passes. */
static bool attempt(validator *v, const rule *r, const json *value, marks seen)
{
    if (!seen)
        return value_is_among(value, r->possible) && validate_quietly(v, r, value, NULL);
    marks own = marks_new(v, value);
    bool passes = own && validate_quietly(v, r, value, own);
    for (size_t i = passes ? json_count(value) : 0; i--;)
        seen[i] |= own[i];
    free(own);
    return passes;
}

static bool fail_union(validator *v, const rule *r, const rule_list *list, const json *value)
{
    violation found = {
        .kind = VIOLATION_UNION, .rule = r, .value = value, .keyword = list->keyword};
    violation **tail = v->tail;
    if (!tail || !v->violations_left || v->branches_left < list->count)
        return validate_fail(v, found);
    v->branches_left -= list->count;
    found.branches = arena_alloc(v->memory, list->count, sizeof *found.branches);
    if (!found.branches)
        return validate_stop(v, TENON_NO_MEMORY);
    /* The union's own entry is set aside first, since its branches could use up the rest. */
    v->violations_left--;
    for (size_t i = 0; i < list->count; i++) {
        v->tail = &found.branches[i];
        validate(v, list->items[i], value, NULL);
    }
    found.branch_count = v->violations_left++ ? list->count : 0;
    v->tail = tail;
    return validate_fail(v, found);
}

static bool validate_union(validator *v, const rule *r, const rule_list *list, const json *value,
                           marks seen)
{
    bool is_exclusive = list == &r->logic->one_of;
    size_t matches = 0, enough = is_exclusive ? 2 : seen ? list->count : 1;
    const json *tag = list->tags ? json_member(value, list->tag_name) : NULL;
    bool goes_by_tag = tag && !(tag->flags & JSON_ESCAPED);
    for (size_t i = 0; i < list->count && matches < enough; i++)
        if (!goes_by_tag || !list->tags[i].ptr || str_eq_key(list->tags[i], json_inner(tag)))
            matches += attempt(v, list->items[i], value, seen);
    if (!matches)
        return fail_union(v, r, list, value);
    return !is_exclusive || matches == 1 || validate_fail_keyword(v, r, value, list->keyword);
}

/* The anchor of that name in the outermost resource that has one. */
static const rule *dynamic_target(const validator *v, const logic_rules *logic)
{
    const rule *target = logic->dynamic_ref;
    for (const dynamic_scope *s = logic->dynamic_anchor.len ? v->scope : NULL; s; s = s->outer)
        for (const dynamic_anchor *a = s->resource->dynamic_anchors; a; a = a->next)
            if (str_eq(a->name, logic->dynamic_anchor))
                target = a->rule;
    return target;
}

bool validate_logic(validator *v, const rule *r, const json *value, marks seen)
{
    const logic_rules *logic = r->logic;
    bool passes = !logic->ref || validate_in_place(v, logic->ref, value, seen);
    if (logic->dynamic_ref && goes_on(v, passes))
        passes &= validate_in_place(v, dynamic_target(v, logic), value, seen);
    for (size_t i = 0; i < logic->all_of.count && goes_on(v, passes); i++)
        passes &= validate_in_place(v, logic->all_of.items[i], value, seen);
    if (logic->any_of.count && goes_on(v, passes))
        passes &= validate_union(v, r, &logic->any_of, value, seen);
    if (logic->one_of.count && goes_on(v, passes))
        passes &= validate_union(v, r, &logic->one_of, value, seen);
    if (logic->negated && goes_on(v, passes) && attempt(v, logic->negated, value, NULL))
        passes = validate_fail_keyword(v, r, value, logic->negated->source);
    if (logic->condition && goes_on(v, passes)) {
        const rule *next =
            attempt(v, logic->condition, value, seen) ? logic->then : logic->otherwise;
        passes &= !next || validate_in_place(v, next, value, seen);
    }
    return passes;
}
