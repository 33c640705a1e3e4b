/* Comparing shapes with each other and with values, and naming them. */
#include "schema/rule.h"
#include "schema/shape.h"

/* Schemas may be recursive, so a comparison or a name stops after this many shapes. */
enum { FIT_BUDGET = 256, NAME_DEPTH = 4, NAMED_CHOICES = 8 };

/* The rule that a shape consists of, past any bare $ref; NULL unless there is exactly one. */
static const rule *only_rule(shape s)
{
    const rule *r = s.count == 1 && !s.lists ? s.choices[0] : NULL;
    while (r && r->logic && r->logic->ref && !r->object && !r->choices)
        r = r->logic->ref;
    return r;
}

static const json *listed_values(shape s)
{
    const rule *r = only_rule(s);
    return r && r->choices ? r->choices->listed.keyword : NULL;
}

bool shape_may_lack(shape s, str name)
{
    const rule *r = only_rule(s);
    const object_rules *o = r && !r->logic ? r->object : NULL;
    size_t at = o ? names_find(&o->names, name) : 0;
    return o && at < o->names.count && !o->properties[at].required &&
           !json_get(o->properties[at].rule->source, "default");
}

static void say(buf *why, const char *words)
{
    if (why)
        buf_puts(why, words);
}

bool shape_allows(shape s, const json *value, buf *why)
{
    if (!(shape_types(s) & type_of_value(value)) && !listed_values(s)) {
        say(why, "must be ");
        if (why) {
            write_type_words(why, shape_types(s));
            buf_printf(why, ", not %s", json_type_name(json_type_of(value)));
        }
        return false;
    }
    shape inner;
    JSON_EACH (item, s.lists && shape_item(&inner, s, 0) == SHAPE_FOUND ? value : NULL) {
        if (!shape_allows(inner, item, NULL)) {
            say(why, "has an item that ");
            return shape_allows(inner, item, why);
        }
    }
    if (s.lists || (s.types & type_of_value(value)))
        return true;
    tenon_error cause = {0};
    for (size_t i = s.count; i--;)
        if (rule_require(s.choices[i], value, &cause) != TENON_INVALID)
            return true;
    if (why)
        buf_printf(why, "%s%s%s%s", cause.path[0] ? "has a part, " : "", cause.path,
                   cause.path[0] ? ", that " : "", cause.message);
    return false;
}

static bool fits(shape from, shape to, buf *why, unsigned *budget);

/* If it fits, takes back the words that led up to it, from `lead_start` on. */
static bool child_fits(shape from, shape to, buf *why, unsigned *budget, size_t lead_start)
{
    bool does_fit = fits(from, to, why, budget);
    if (does_fit && why)
        why->len = lead_start;
    return does_fit;
}

static bool members_fit(shape from, shape to, buf *why, unsigned *budget)
{
    const rule *wanted = only_rule(to);
    const object_rules *o = wanted && !(to.types & SCHEMA_OBJECT) ? wanted->object : NULL;
    for (size_t i = 0; o && i < o->names.count; i++) {
        str name = o->names.items[i];
        shape given, needed;
        if (!o->properties[i].required)
            continue;
        if (shape_member(&given, from, name, NULL) == SHAPE_IMPOSSIBLE) {
            if (why)
                buf_printf(why, "has no \"%.*s\", which is required", STR_ARG(name));
            return false;
        }
        shape_member(&needed, to, name, NULL);
        size_t start = why ? why->len : 0;
        if (why)
            buf_printf(why, "has a field \"%.*s\" that ", STR_ARG(name));
        if (!child_fits(given, needed, why, budget, start))
            return false;
    }
    return true;
}

static bool items_fit(shape from, shape to, buf *why, unsigned *budget)
{
    shape given, needed;
    shape_item(&given, from, SHAPE_ANY_INDEX);
    shape_item(&needed, to, SHAPE_ANY_INDEX);
    size_t start = why ? why->len : 0;
    say(why, "is a list whose every item ");
    return child_fits(given, needed, why, budget, start);
}

static bool some_value_fits(shape from, shape to, buf *why)
{
    JSON_EACH (value, listed_values(from))
        if (shape_allows(to, value, NULL))
            return true;
    if (why) {
        buf_puts(why, "is ");
        shape_write_name(why, from);
        buf_puts(why, ", but must be ");
        shape_write_name(why, to);
    }
    return false;
}

static bool fits(shape from, shape to, buf *why, unsigned *budget)
{
    unsigned shared = shape_types(from) & shape_types(to);
    if (!shared && why) {
        buf_puts(why, "is ");
        write_type_words(why, shape_types(from));
        buf_puts(why, ", but must be ");
        write_type_words(why, shape_types(to));
    }
    if (!shared || !*budget)
        return shared != 0;
    --*budget;
    if (listed_values(from) && !(from.types & shared))
        return some_value_fits(from, to, why);
    if (shared == SCHEMA_OBJECT)
        return members_fit(from, to, why, budget);
    return shared != SCHEMA_ARRAY || items_fit(from, to, why, budget);
}

bool shape_fits(shape from, shape to, buf *why)
{
    return fits(from, to, why, &(unsigned){FIT_BUDGET});
}

static void write_name(buf *out, shape s, unsigned depth)
{
    static const struct {
        unsigned types;
        const char *name;
    } kinds[] = {
        {SCHEMA_ANY, "any"},        {SCHEMA_STRING, "string"}, {SCHEMA_NUMBER, "float"},
        {SCHEMA_FRACTION, "float"}, {SCHEMA_INTEGER, "int"},   {SCHEMA_BOOLEAN, "bool"},
        {SCHEMA_ARRAY, "array"},    {SCHEMA_OBJECT, "object"}, {SCHEMA_NULL, "null"},
    };
    unsigned types = shape_types(s);
    size_t start = out->len;
    shape item;
    if (types == SCHEMA_ARRAY && depth && shape_item(&item, s, SHAPE_ANY_INDEX) == SHAPE_FOUND) {
        buf_puts(out, "[]");
        write_name(out, item, depth - 1);
        return;
    }
    const json *values = listed_values(s);
    if (values && values->span <= NAMED_CHOICES + 1) {
        types = s.types;
        JSON_EACH (value, values) {
            buf_puts(out, out->len > start ? " | " : "");
            json_write(out, value);
        }
    }
    for (size_t i = 0; i < COUNT(kinds); i++) {
        if ((types & kinds[i].types) == kinds[i].types) {
            buf_printf(out, "%s%s", out->len > start ? " | " : "", kinds[i].name);
            types &= ~kinds[i].types;
        }
    }
    if (out->len == start)
        buf_puts(out, "nothing");
}

void shape_write_name(buf *out, shape s)
{
    write_name(out, s, NAME_DEPTH);
}
