/* Making shapes, and finding those of their members and items. */
#include "schema/shape.h"

#include "schema/rule.h"

/* How many rules one look-up may pass through. */
enum { SEARCH_BUDGET = 10000 };

static shape shape_of_rule(const rule *r)
{
    return r ? (shape){.count = 1, .choices = {r}} : shape_any();
}

shape shape_of(const schema *s)
{
    return shape_of_rule(s ? s->root : NULL);
}

shape shape_any(void)
{
    return shape_of_types(SCHEMA_ANY);
}

shape shape_of_types(unsigned types)
{
    return (shape){.types = types};
}

shape shape_list(shape item)
{
    item.lists++;
    return item;
}

unsigned shape_types(shape s)
{
    for (size_t i = 0; i < s.count; i++)
        s.types |= s.choices[i]->possible;
    return s.lists ? SCHEMA_ARRAY : s.types;
}

shape shape_either(shape a, shape b)
{
    if (!shape_types(a) || !shape_types(b))
        return shape_types(a) ? a : b;
    if (a.lists != b.lists)
        return shape_of_types(shape_types(a) | shape_types(b));
    a.types |= b.types;
    for (size_t i = 0; i < b.count; i++) {
        if (a.count < SHAPE_MAX_CHOICES)
            a.choices[a.count++] = b.choices[i];
        else
            a.types |= b.choices[i]->possible;
    }
    return a;
}

/* What rules say of a child, from the least to the most telling. */
typedef enum mention { SILENT, UNLISTED, OPEN, DESCRIBED } mention;

typedef struct finding {
    mention mention;
    shape shape; /* if it is described */
} finding;

typedef struct search {
    unsigned container; /* SCHEMA_OBJECT or SCHEMA_ARRAY */
    str name;
    size_t index;
    suggestion *near;
    unsigned budget;
} search;

static finding just(mention m)
{
    return (finding){m, shape_any()};
}

static finding described_by(const rule *r)
{
    return r && !r->possible ? just(UNLISTED) : (finding){DESCRIBED, shape_of_rule(r)};
}

/* Under a rule for all the children that are not named. */
static finding among_others(const rule *r)
{
    return r->free_kinds == ALL_KINDS ? just(OPEN) : described_by(r);
}

static finding find_own_member(search *s, const object_rules *o)
{
    size_t at = names_find(&o->names, s->name);
    if (at < o->names.count)
        return described_by(o->properties[at].rule);
    for (size_t i = 0; s->near && i < o->names.count; i++)
        suggest_consider(s->near, o->names.items[i]);
    if (o->patterns || (o->unevaluated && o->unevaluated->possible))
        return just(OPEN);
    if (o->additional)
        return among_others(o->additional);
    bool lists_some = false;
    for (size_t i = 0; !lists_some && i < o->names.count; i++)
        lists_some = o->properties[i].rule != NULL;
    return just(lists_some ? UNLISTED : SILENT);
}

static finding find_own_item(const search *s, const array_rules *a)
{
    if (a->max.keyword && a->max.value <= (s->index == SHAPE_ANY_INDEX ? 0 : s->index))
        return just(UNLISTED);
    if (s->index < a->prefix.count)
        return described_by(a->prefix.items[s->index]);
    if (!a->items)
        return just(SILENT);
    finding found = described_by(a->items);
    for (size_t i = 0; s->index == SHAPE_ANY_INDEX && i < a->prefix.count; i++)
        found = (finding){DESCRIBED,
                          shape_either(found.mention == DESCRIBED ? found.shape : shape_of_types(0),
                                       shape_of_rule(a->prefix.items[i]))};
    return found;
}

/* For rules that both hold. Either one's description takes in every value that can be. */
static finding both(finding a, finding b)
{
    bool b_says_more = a.mention == DESCRIBED && b.mention == DESCRIBED && !a.shape.count;
    return b.mention > a.mention || b_says_more ? b : a;
}

/* For rules of which one holds. */
static finding either(finding a, finding b)
{
    if (a.mention == UNLISTED || b.mention == UNLISTED)
        return a.mention == UNLISTED ? b : a;
    return (finding){a.mention > b.mention ? a.mention : b.mention, shape_either(a.shape, b.shape)};
}

static finding find(search *s, const rule *r);

static finding find_in_union(search *s, const rule_list *list)
{
    finding found = just(list->count ? UNLISTED : SILENT);
    for (size_t i = 0; i < list->count; i++)
        found = either(found, find(s, list->items[i]));
    return found;
}

/* For a rule that may or may not apply. */
static finding find_perhaps(search *s, const rule *r)
{
    return either(find(s, r), just(SILENT));
}

static finding find_in_logic(search *s, const logic_rules *logic)
{
    finding found = both(find(s, logic->ref), just(logic->dynamic_ref ? OPEN : SILENT));
    for (size_t i = 0; i < logic->all_of.count; i++)
        found = both(found, find(s, logic->all_of.items[i]));
    found = both(found, find_in_union(s, &logic->any_of));
    found = both(found, find_in_union(s, &logic->one_of));
    if (!logic->condition)
        return found;
    return both(found, either(find_perhaps(s, logic->then), find_perhaps(s, logic->otherwise)));
}

static finding find(search *s, const rule *r)
{
    if (!r || !s->budget)
        return just(r ? OPEN : SILENT);
    if (!(r->possible & s->container))
        return just(UNLISTED);
    s->budget--;
    finding found = just(SILENT);
    if (s->container == SCHEMA_ARRAY && r->array)
        found = find_own_item(s, r->array);
    if (s->container == SCHEMA_OBJECT && r->object) {
        found = find_own_member(s, r->object);
        for (const dependency *d = r->object->dependencies; d; d = d->next)
            found = both(found, find_perhaps(s, d->rule));
    }
    return r->logic ? both(found, find_in_logic(s, r->logic)) : found;
}

static shape_presence find_in_shape(shape *out, search *s, shape within)
{
    finding found = just(!within.lists && (within.types & s->container) ? OPEN : UNLISTED);
    for (size_t i = 0; !within.lists && i < within.count; i++)
        found = either(found, find(s, within.choices[i]));
    *out = found.shape;
    if (found.mention == DESCRIBED)
        return SHAPE_FOUND;
    return found.mention == UNLISTED ? SHAPE_IMPOSSIBLE : SHAPE_POSSIBLE;
}

shape_presence shape_member(shape *out, shape s, str name, suggestion *near)
{
    if (near)
        *near = (suggestion){.wrong = name};
    search wanted = {
        .container = SCHEMA_OBJECT, .name = name, .near = near, .budget = SEARCH_BUDGET};
    return find_in_shape(out, &wanted, s);
}

shape_presence shape_item(shape *out, shape s, size_t index)
{
    if (s.lists) {
        *out = s;
        out->lists--;
        return SHAPE_FOUND;
    }
    search wanted = {.container = SCHEMA_ARRAY, .index = index, .budget = SEARCH_BUDGET};
    return find_in_shape(out, &wanted, s);
}
