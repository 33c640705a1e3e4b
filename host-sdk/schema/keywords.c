/* The keywords of JSON Schema, and how each is read into a rule. Draft-07's spellings are taken in
 * every draft, since each has only one meaning. */
#include "base/suggest.h"
#include "schema/compile.h"

/* Where a keyword's value goes: `field` is within `group`, which is within `rule`. */
typedef struct target {
    rule *rule;
    void *group;
    void *field;
} target;

static bool expect(compiler *c, const json *value, json_kind type)
{
    return json_is(value, type) ||
           compile_fault(c, value, "%.*s must be %s, not %s", STR_ARG(json_text(json_key(value))),
                         json_type_name(type), json_type_name(json_type_of(value)));
}

/* ---- Any value ---- */

static const struct {
    const char *name;
    unsigned types;
} type_names[] = {
    {"string", SCHEMA_STRING}, {"integer", SCHEMA_INTEGER}, {"number", SCHEMA_NUMBER},
    {"object", SCHEMA_OBJECT}, {"boolean", SCHEMA_BOOLEAN}, {"array", SCHEMA_ARRAY},
    {"null", SCHEMA_NULL},
};

unsigned types_named(str name)
{
    for (size_t i = 0; i < COUNT(type_names); i++)
        if (str_is(name, type_names[i].name))
            return type_names[i].types;
    return 0;
}

static bool add_type(compiler *c, rule *r, const json *name)
{
    suggestion near = {.wrong = compile_text(c, name)};
    r->types |= types_named(near.wrong);
    if (types_named(near.wrong))
        return true;
    if (json_is(name, JSON_NULL))
        return compile_fault(c, name, "a type is named by a string: write \"null\" in quotes");
    for (size_t i = 0; i < COUNT(type_names); i++)
        suggest_consider(&near, str_of(type_names[i].name));
    return compile_fault(c, name,
                         "unknown type %.*s: JSON Schema has string, integer, number, boolean, "
                         "array, object and null" SUGGEST_FORMAT,
                         STR_ARG(json_text(name)), SUGGEST_ARG(near));
}

static bool read_type(compiler *c, target t, const json *value)
{
    /* `nullable` is OpenAPI's way to add null. */
    t.rule->types = json_is_true(json_get(t.rule->source, "nullable")) ? SCHEMA_NULL : 0;
    if (!json_is(value, JSON_ARRAY))
        return add_type(c, t.rule, value);
    JSON_EACH (name, value)
        if (!add_type(c, t.rule, name))
            return false;
    return json_first(value) || compile_fault(c, value, "\"type\" must name at least one type");
}

static bool read_const(compiler *c, target t, const json *value)
{
    (void)c;
    *(const json **)t.field = value;
    return true;
}

static bool read_enum(compiler *c, target t, const json *value)
{
    choice_set *set = t.field;
    if (!expect(c, value, JSON_ARRAY))
        return false;
    set->keyword = value;
    if (!names_init(&set->strings, json_count(value), &c->schema->memory, &c->schema->name_sets))
        return compile_no_memory(c);
    JSON_EACH (choice, value)
        if (json_is(choice, JSON_STRING) &&
            names_add(&set->strings, compile_text(c, choice)) == SIZE_MAX)
            return compile_no_memory(c);
    return true;
}

static bool read_rule(compiler *c, target t, const json *value)
{
    return (*(rule **)t.field = compile_rule(c, value, t.rule->resource)) != NULL;
}

static bool read_rules(compiler *c, target t, const json *value)
{
    rule_list *list = t.field;
    if (!expect(c, value, JSON_ARRAY))
        return false;
    if (!json_first(value) && t.group != t.rule->array)
        return compile_fault(c, value, "%.*s must list at least one schema",
                             STR_ARG(json_text(json_key(value))));
    *list = (rule_list){.keyword = value,
                        .items = compile_alloc(c, json_count(value), sizeof *list->items)};
    JSON_EACH (item, list->items ? value : NULL)
        if (!(list->items[list->count++] = compile_rule(c, item, t.rule->resource)))
            return false;
    return list->items != NULL;
}

static bool read_definitions(compiler *c, target t, const json *value)
{
    JSON_EACH (member, expect(c, value, JSON_OBJECT) ? value : NULL) {
        rule *definition = compile_rule(c, member, t.rule->resource);
        if (!definition || !link_definition(c, t.rule, value, definition))
            return false;
    }
    return !c->status;
}

static bool read_ref(compiler *c, target t, const json *value)
{
    pending_ref *ref = arena_alloc(&c->temporary, 1, sizeof *ref);
    if (!ref)
        return compile_no_memory(c);
    *ref = (pending_ref){c->pending, t.rule, value, t.field == &t.rule->logic->dynamic_ref};
    c->pending = ref;
    return expect(c, value, JSON_STRING);
}

static bool refuse_recursive_ref(compiler *c, target t, const json *value)
{
    (void)t;
    return compile_fault(c, value,
                         "\"$recursiveRef\" is not supported; use \"$ref\" or \"$dynamicRef\"");
}

/* ---- Numbers and strings ---- */

static bool read_count(compiler *c, target t, const json *value)
{
    if (!json_is_integer(value) || json_to_decimal(value).negative)
        return compile_fault(c, value, "%.*s must be a whole number, 0 or more",
                             STR_ARG(json_text(json_key(value))));
    int64_t count = INT64_MAX;
    json_to_int(&count, value);
    *(count_limit *)t.field = (count_limit){value, (uint64_t)count};
    return true;
}

static bool read_bound(compiler *c, target t, const json *value)
{
    if (!expect(c, value, JSON_NUMBER))
        return false;
    *(number_limit *)t.field = (number_limit){value, json_to_decimal(value)};
    return true;
}

static bool read_multiple(compiler *c, target t, const json *value)
{
    const json_decimal *step = &t.rule->number->multiple_of.value;
    if (!read_bound(c, t, value))
        return false;
    if (step->negative || !json_digit_count(step))
        return compile_fault(c, value, "\"multipleOf\" must be more than 0");
    return json_digit_count(step) <= MULTIPLE_OF_MAX_DIGITS ||
           compile_fault(c, value, "\"multipleOf\" may have %d significant digits at most",
                         MULTIPLE_OF_MAX_DIGITS);
}

static const pattern *compile_pattern(compiler *c, const json *text)
{
    const pattern *compiled = NULL;
    tenon_error cause;
    tenon_status status =
        pattern_compile(&compiled, &c->schema->patterns, compile_text(c, text), &cause);
    if (status == TENON_NO_MEMORY)
        compile_no_memory(c);
    else if (status)
        compile_fault(c, text, "the pattern is not a valid regular expression: %s", cause.message);
    return compiled;
}

static bool read_pattern(compiler *c, target t, const json *value)
{
    string_rules *s = t.group;
    s->pattern_keyword = value;
    return expect(c, value, JSON_STRING) && (s->pattern = compile_pattern(c, value));
}

static bool read_format(compiler *c, target t, const json *value)
{
    string_rules *s = t.group;
    s->format_keyword = value;
    s->format = format_named(compile_text(c, value));
    return expect(c, value, JSON_STRING);
}

/* ---- Arrays ---- */

static bool read_items(compiler *c, target t, const json *value)
{
    if (!json_is(value, JSON_ARRAY))
        return read_rule(c, t, value);
    if (json_get(t.rule->source, "prefixItems"))
        return compile_fault(c, value, "beside \"prefixItems\", \"items\" must be one schema");
    t.field = &t.rule->array->prefix;
    return read_rules(c, t, value);
}

static bool read_additional_items(compiler *c, target t, const json *value)
{
    rule *unused;
    if (!json_is(json_get(t.rule->source, "items"), JSON_ARRAY))
        t.field = &unused;
    return read_rule(c, t, value);
}

static bool read_unique(compiler *c, target t, const json *value)
{
    t.rule->array->unique = json_is_true(value) ? value : NULL;
    return expect(c, value, JSON_BOOL);
}

/* ---- Objects ---- */

static property *property_named(compiler *c, const rule *r, const json *name)
{
    object_rules *o = r->object;
    if (!o->properties) {
        size_t most = json_count(json_get(r->source, "properties")) +
                      json_count(json_get(r->source, "required"));
        if (names_init(&o->names, most, &c->schema->memory, &c->schema->name_sets))
            o->properties = compile_alloc(c, most, sizeof *o->properties);
    }
    size_t at = o->properties ? names_add(&o->names, compile_text(c, name)) : SIZE_MAX;
    if (at != SIZE_MAX)
        return &o->properties[at];
    compile_no_memory(c);
    return NULL;
}

static bool read_properties(compiler *c, target t, const json *value)
{
    JSON_EACH (member, expect(c, value, JSON_OBJECT) ? value : NULL) {
        property *p = property_named(c, t.rule, json_key(member));
        if (!p || !(p->rule = compile_rule(c, member, t.rule->resource)))
            return false;
    }
    return !c->status;
}

static bool expect_names(compiler *c, const json *list)
{
    JSON_EACH (name, expect(c, list, JSON_ARRAY) ? list : NULL)
        if (!json_is(name, JSON_STRING))
            return compile_fault(c, name, "a property's name must be a string, not %s",
                                 json_type_name(json_type_of(name)));
    return !c->status;
}

static bool read_required(compiler *c, target t, const json *value)
{
    if (json_is(value, JSON_BOOL))
        return compile_fault(c, value,
                             "in JSON Schema, \"required\" is a list of names beside "
                             "\"properties\", not a flag on each property");
    JSON_EACH (name, expect_names(c, value) ? value : NULL) {
        property *p = property_named(c, t.rule, name);
        if (!p)
            return false;
        t.rule->object->required_count += !p->required;
        p->required = name;
    }
    return !c->status;
}

static bool read_pattern_properties(compiler *c, target t, const json *value)
{
    pattern_property **tail = t.field;
    JSON_EACH (member, expect(c, value, JSON_OBJECT) ? value : NULL) {
        pattern_property *p = *tail = compile_alloc(c, 1, sizeof *p);
        if (!p || !(p->pattern = compile_pattern(c, json_key(member))) ||
            !(p->rule = compile_rule(c, member, t.rule->resource)))
            return false;
        tail = &p->next;
    }
    return !c->status;
}

static bool read_dependencies(compiler *c, target t, const json *value)
{
    bool only_names = json_string_is(json_key(value), "dependentRequired");
    bool only_rules = json_string_is(json_key(value), "dependentSchemas");
    JSON_EACH (member, expect(c, value, JSON_OBJECT) ? value : NULL) {
        dependency *d = compile_alloc(c, 1, sizeof *d);
        if (!d)
            return false;
        *d = (dependency){t.rule->object->dependencies, compile_text(c, json_key(member)), NULL,
                          NULL};
        t.rule->object->dependencies = d;
        if (only_names || (!only_rules && json_is(member, JSON_ARRAY)))
            d->required = expect_names(c, member) ? member : NULL;
        else
            d->rule = compile_rule(c, member, t.rule->resource);
    }
    return !c->status;
}

/* ---- The table ---- */

typedef struct keyword {
    str name;
    bool (*read)(compiler *c, target t, const json *value); /* NULL: it constrains nothing */
    size_t group, group_size, field;
} keyword;

#define NAME(literal)                                                                              \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }
#define IN(member, type, name) offsetof(rule, member), sizeof(type), offsetof(type, name)
#define CHOICE(name) IN(choices, choice_rules, name)
#define NUMBER(name) IN(number, number_rules, name)
#define STRING(name) IN(string, string_rules, name)
#define ARRAY(name) IN(array, array_rules, name)
#define OBJECT(name) IN(object, object_rules, name)
#define LOGIC(name) IN(logic, logic_rules, name)
#define NOTE(literal)                                                                              \
    {                                                                                              \
        .name = NAME(literal)                                                                      \
    }

static const keyword keywords[] = {
    {.name = NAME("type"), .read = read_type},
    NOTE("description"),
    {NAME("properties"), read_properties, OBJECT(properties)},
    {NAME("required"), read_required, OBJECT(properties)},
    {NAME("additionalProperties"), read_rule, OBJECT(additional)},
    {NAME("patternProperties"), read_pattern_properties, OBJECT(patterns)},
    {NAME("unevaluatedProperties"), read_rule, OBJECT(unevaluated)},
    {NAME("propertyNames"), read_rule, OBJECT(keys)},
    {NAME("minProperties"), read_count, OBJECT(min)},
    {NAME("maxProperties"), read_count, OBJECT(max)},
    {NAME("dependentRequired"), read_dependencies, OBJECT(dependencies)},
    {NAME("dependentSchemas"), read_dependencies, OBJECT(dependencies)},
    {NAME("dependencies"), read_dependencies, OBJECT(dependencies)},
    {NAME("enum"), read_enum, CHOICE(listed)},
    {NAME("const"), read_const, CHOICE(constant)},
    {NAME("items"), read_items, ARRAY(items)},
    {NAME("prefixItems"), read_rules, ARRAY(prefix)},
    {NAME("additionalItems"), read_additional_items, ARRAY(items)},
    {NAME("unevaluatedItems"), read_rule, ARRAY(unevaluated)},
    {NAME("minItems"), read_count, ARRAY(min)},
    {NAME("maxItems"), read_count, ARRAY(max)},
    {NAME("uniqueItems"), read_unique, ARRAY(unique)},
    {NAME("contains"), read_rule, ARRAY(contains)},
    {NAME("minContains"), read_count, ARRAY(min_contains)},
    {NAME("maxContains"), read_count, ARRAY(max_contains)},
    {NAME("minimum"), read_bound, NUMBER(minimum)},
    {NAME("maximum"), read_bound, NUMBER(maximum)},
    {NAME("exclusiveMinimum"), read_bound, NUMBER(above)},
    {NAME("exclusiveMaximum"), read_bound, NUMBER(below)},
    {NAME("multipleOf"), read_multiple, NUMBER(multiple_of)},
    {NAME("minLength"), read_count, STRING(min)},
    {NAME("maxLength"), read_count, STRING(max)},
    {NAME("pattern"), read_pattern, STRING(pattern)},
    {NAME("format"), read_format, STRING(format)},
    {NAME("$ref"), read_ref, LOGIC(ref)},
    {NAME("$dynamicRef"), read_ref, LOGIC(dynamic_ref)},
    {NAME("allOf"), read_rules, LOGIC(all_of)},
    {NAME("anyOf"), read_rules, LOGIC(any_of)},
    {NAME("oneOf"), read_rules, LOGIC(one_of)},
    {NAME("not"), read_rule, LOGIC(negated)},
    {NAME("if"), read_rule, LOGIC(condition)},
    {NAME("then"), read_rule, LOGIC(then)},
    {NAME("else"), read_rule, LOGIC(otherwise)},
    {.name = NAME("$defs"), .read = read_definitions},
    {.name = NAME("definitions"), .read = read_definitions},
    {.name = NAME("$recursiveRef"), .read = refuse_recursive_ref},
    NOTE("title"),
    NOTE("default"),
    NOTE("examples"),
    NOTE("deprecated"),
    NOTE("readOnly"),
    NOTE("writeOnly"),
    NOTE("nullable"),
    NOTE("contentEncoding"),
    NOTE("contentMediaType"),
    NOTE("contentSchema"),
    NOTE("$schema"),
    NOTE("$id"),
    NOTE("$anchor"),
    NOTE("$dynamicAnchor"),
    NOTE("$comment"),
    NOTE("$vocabulary"),
};

static const keyword *keyword_named(str name)
{
    for (size_t i = 0; i < COUNT(keywords); i++)
        if (str_eq(keywords[i].name, name))
            return &keywords[i];
    return NULL;
}

static bool read_keyword(compiler *c, rule *r, const keyword *k, const json *value)
{
    target t = {.rule = r};
    if (k->group_size) {
        char *slot = (char *)r + k->group;
        memcpy(&t.group, slot, sizeof t.group);
        if (!t.group && !(t.group = compile_alloc(c, 1, k->group_size)))
            return false;
        memcpy(slot, &t.group, sizeof t.group);
        t.field = (char *)t.group + k->field;
    }
    return k->read(c, t, value);
}

/* The specification passes over unknown keywords. One that is surely a slip would then let wrong
 * values through without a word, so it is refused. */
static bool refuse_slip(compiler *c, const rule *r, const json *value, bool constrains)
{
    const json *key = json_key(value);
    suggestion near = {.wrong = compile_text(c, key)};
    if (keyword_named(near.wrong) || str_starts(near.wrong, STR("x-")) ||
        str_is(near.wrong, "example"))
        return true;
    for (size_t i = 0; i < COUNT(keywords); i++)
        if (keywords[i].read && keywords[i].name.len > 3)
            suggest_consider(&near, keywords[i].name);
    if (near.best.len && near.distance <= (near.wrong.len >= 8 ? 2U : 1U))
        return compile_fault(c, key, "unknown keyword %.*s" SUGGEST_FORMAT, STR_ARG(json_text(key)),
                             SUGGEST_ARG(near));

    /* Such as {"age": "integer"}, {"type": "object", "age": {"type": "integer"}} or "fields". */
    bool is_bare_object = r->types == SCHEMA_OBJECT && !r->logic && !r->object;
    bool is_field =
        (!constrains && (r->source == c->schema->document || types_named(json_inner(value)))) ||
        (is_bare_object &&
         (types_named(json_inner(value)) || types_named(json_inner(json_get(value, "type"))))) ||
        (str_is(near.wrong, "fields") && json_get(json_first(value), "name"));
    return !is_field ||
           compile_fault(
               c, key,
               "%.*s is not a JSON Schema keyword. Write a list of fields, such as "
               "[{\"name\": \"id\", \"type\": \"string\"}], or a JSON Schema with \"type\" "
               "and \"properties\"",
               STR_ARG(json_text(key)));
}

bool compile_keywords(compiler *c, rule *r)
{
    /* In draft-07, a $ref hides the keywords beside it. */
    bool only_ref = r->resource->is_draft7 && json_get(r->source, "$ref");
    bool constrains = false, has_unknown = false;
    JSON_EACH (value, r->source) {
        const keyword *k = keyword_named(compile_text(c, json_key(value)));
        has_unknown |= !k;
        if (!k || !k->read || (only_ref && k->read != read_ref && k->read != read_definitions))
            continue;
        constrains = true;
        if (!read_keyword(c, r, k, value))
            return false;
    }
    JSON_EACH (value, has_unknown ? r->source : NULL)
        if (!refuse_slip(c, r, value, constrains))
            return false;
    return true;
}
