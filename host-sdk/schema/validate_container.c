/* The keywords for arrays and objects. */
#include "schema/validate.h"

#include <stdlib.h>

/* A child under `inner`, which `r` has for those that it does not name. */
static bool validate_other(validator *v, const rule *r, const rule *inner, const json *child)
{
    if (inner->types)
        return validate(v, inner, child, NULL);
    return validate_fail(
        v, (violation){
               .kind = VIOLATION_UNEXPECTED, .rule = r, .value = child, .keyword = inner->source});
}

bool validate_unevaluated(validator *v, const rule *r, const json *container, const bool *seen)
{
    const rule *inner =
        container->type == JSON_OBJECT ? r->object->unevaluated : r->array->unevaluated;
    bool passes = true;
    JSON_EACH (child, container)
        if (!*seen++ && goes_on(v, passes))
            passes &= validate_other(v, r, inner, child);
    return passes;
}

/* ---- Arrays ---- */

typedef struct hashed {
    uint64_t hash;
    const json *item;
} hashed;

static int by_hash(const void *left, const void *right)
{
    const hashed *a = left, *b = right;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    return (a->item > b->item) - (a->item < b->item);
}

static bool validate_unique(validator *v, const rule *r, const json *array, size_t count)
{
    hashed few[16], *all = count <= COUNT(few) ? few : malloc(count * sizeof *all);
    if (!all)
        return validate_stop(v, TENON_NO_MEMORY);
    size_t filled = 0;
    JSON_EACH (item, array)
        all[filled++] = (hashed){json_hash(item), item};
    if (all != few)
        qsort(all, filled, sizeof *all, by_hash);
    bool repeats = false;
    for (size_t i = 1; i < filled && !repeats; i++)
        for (size_t j = i; j-- && !repeats && (all == few || all[j].hash == all[i].hash);)
            repeats = all[j].hash == all[i].hash && json_equal(all[j].item, all[i].item);
    if (all != few)
        free(all);
    return !repeats || validate_fail_keyword(v, r, array, r->array->unique);
}

static bool validate_contains(validator *v, const rule *r, const json *array, marks seen)
{
    const array_rules *a = r->array;
    count_limit min =
        a->min_contains.keyword ? a->min_contains : (count_limit){a->contains->source, 1};
    size_t index = 0, found = 0;
    JSON_EACH (item, array) {
        if (found >= min.value && !seen && !a->max_contains.keyword)
            return true;
        bool matches = validate_quietly(v, a->contains, item, NULL);
        found += matches;
        if (seen)
            seen[index++] |= matches;
    }
    return validate_count(v, r, array, found, &min, &a->max_contains);
}

bool validate_array(validator *v, const rule *r, const json *array, marks seen)
{
    const array_rules *a = r->array;
    bool passes = true;
    size_t count = 0;
    JSON_EACH (item, array) {
        const rule *inner = count < a->prefix.count ? a->prefix.items[count] : a->items;
        if (inner && !validate(v, inner, item, NULL) && !goes_on(v, passes = false))
            return false;
        if (inner && seen)
            seen[count] = true;
        count++;
    }
    passes &= validate_count(v, r, array, count, &a->min, &a->max);
    if (a->contains && goes_on(v, passes))
        passes &= validate_contains(v, r, array, seen);
    if (a->unique && goes_on(v, passes))
        passes &= validate_unique(v, r, array, count);
    return passes;
}

/* ---- Objects ---- */

static bool fail_missing(validator *v, const rule *r, const json *object, const json *name)
{
    return validate_fail(
        v, (violation){.kind = VIOLATION_MISSING, .rule = r, .value = object, .keyword = name});
}

static bool list_missing(validator *v, const rule *r, const json *object)
{
    const object_rules *o = r->object;
    bool *present = v->tail ? calloc(o->names.count + 1, sizeof *present) : NULL;
    if (!present)
        return v->tail && validate_stop(v, TENON_NO_MEMORY);
    JSON_EACH (member, object)
        present[names_find(&o->names, validate_text(v, json_key(member)))] = true;
    for (size_t i = 0; i < o->names.count; i++)
        if (o->properties[i].required && !present[i])
            fail_missing(v, r, object, o->properties[i].required);
    free(present);
    return false;
}

static bool validate_dependencies(validator *v, const rule *r, const json *object, marks seen)
{
    bool passes = true;
    for (const dependency *d = r->object->dependencies; d && goes_on(v, passes); d = d->next) {
        if (!json_member(object, d->name))
            continue;
        JSON_EACH (name, d->required)
            if (!json_member(object, validate_text(v, name)))
                passes = fail_missing(v, r, object, name);
        if (d->rule)
            passes &= validate_in_place(v, d->rule, object, seen);
    }
    return passes;
}

static inline bool validate_property(validator *v, const property *p, const json *member)
{
    violation **added = v->tail;
    if (validate(v, p->rule, member, NULL))
        return true;
    for (violation *found = added ? *added : NULL; found; found = found->next)
        found->optional |= !p->required && found->value == member;
    return false;
}

/* The keywords that go by a member's name, other than `properties`. */
static bool validate_by_name(validator *v, const rule *r, const json *member, bool *evaluated)
{
    const object_rules *o = r->object;
    bool passes = !o->keys || validate_quietly(v, o->keys, json_key(member), NULL) ||
                  validate_fail_keyword(v, r, json_key(member), o->keys->source);
    for (const pattern_property *p = o->patterns; p && goes_on(v, passes); p = p->next) {
        if (validate_search(v, p->pattern, validate_text(v, json_key(member)))) {
            *evaluated = true;
            passes &= validate(v, p->rule, member, NULL);
        }
    }
    if (*evaluated || !o->additional || !goes_on(v, passes))
        return passes;
    *evaluated = true;
    return validate_other(v, r, o->additional, member) && passes;
}

bool validate_object(validator *v, const rule *r, const json *object, marks seen)
{
    const object_rules *o = r->object;
    bool passes = true, goes_by_name = o->keys || o->patterns;
    size_t count = 0, required = 0, expected = 0;
    JSON_EACH (member, object) {
        /* Members mostly come in the schema's order. */
        str name = validate_text(v, json_key(member));
        size_t at = expected < o->names.count && str_eq_key(o->names.items[expected], name)
                        ? expected
                        : names_find(&o->names, name);
        bool evaluated = false;
        if (at < o->names.count) {
            const property *p = &o->properties[at];
            expected = at + 1;
            required += p->required != NULL;
            evaluated = p->rule != NULL;
            passes &= !p->rule || validate_property(v, p, member);
        }
        if (goes_by_name || (!evaluated && o->additional))
            passes &= validate_by_name(v, r, member, &evaluated);
        if (!goes_on(v, passes))
            return false;
        if (seen)
            seen[count] |= evaluated;
        count++;
    }
    if (required < o->required_count)
        passes = list_missing(v, r, object);
    passes &= validate_count(v, r, object, count, &o->min, &o->max);
    if (o->dependencies && goes_on(v, passes))
        passes &= validate_dependencies(v, r, object, seen);
    return passes;
}
