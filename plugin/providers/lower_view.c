/* Reads allOf, $ref and their siblings as one schema. */
#include "providers/lower.h"

static const struct {
    const char *name;
    unsigned types;
} type_names[] = {
    {"string", TYPE_STRING},   {"number", TYPE_NUMBER}, {"integer", TYPE_INTEGER},
    {"boolean", TYPE_BOOLEAN}, {"array", TYPE_ARRAY},   {"object", TYPE_OBJECT},
    {"null", TYPE_NULL},
};

void view_add(lowering *l, view *v, const json *schema)
{
    if (is_false(schema))
        v->excluded = TYPE_ANY;
    if (!json_is(schema, JSON_OBJECT))
        return;
    for (size_t i = 0; i < v->count; i++)
        if (v->parts[i] == schema)
            return;
    if (v->count == MAX_PARTS) {
        l->result.inexpressible = true;
        return;
    }
    v->parts[v->count++] = schema;
    JSON_EACH (part, json_get(schema, "allOf"))
        view_add(l, v, part);
}

void view_follow_refs(lowering *l, view *v)
{
    for (; v->followed < v->count; v->followed++) {
        const json *part = v->parts[v->followed], *ref = json_get(part, "$ref");
        const json *target = ref_target(l, ref);
        l->result.inexpressible |= (ref && !target) || json_get(part, "$dynamicRef");
        view_add(l, v, target);
    }
}

bool schema_asserts(const json *schema, const char *const *except)
{
    JSON_EACH (member, schema) {
        const json *key = json_key(member);
        if (!json_string_among(key, except) && !str_starts(json_inner(key), STR("x-")) &&
            !json_string_among(key, NAMES("description", "title", "default", "examples", "$comment",
                                          "deprecated", "readOnly", "writeOnly", "$schema", "$id",
                                          "$anchor", "$defs", "definitions", "discriminator")))
            return true;
    }
    return false;
}

const json *view_sole_target(lowering *l, const view *v)
{
    const json *ref = NULL;
    for (size_t i = 0; i < v->count; i++) {
        const json *own = i < v->followed ? NULL : json_get(v->parts[i], "$ref");
        bool branched = v->branched >> i & 1;
        if ((own && ref) ||
            schema_asserts(v->parts[i], branched ? NAMES("$ref", "allOf", "anyOf", "oneOf")
                                                 : NAMES("$ref", "allOf")))
            return NULL;
        ref = own ? own : ref;
    }
    return v->excluded ? NULL : ref_target(l, ref);
}

const json *view_get(const view *v, const char *keyword)
{
    for (size_t i = 0; i < v->count; i++) {
        const json *value = json_get(v->parts[i], keyword);
        if (value)
            return value;
    }
    return NULL;
}

const json *view_description(const view *v)
{
    for (size_t i = v->described; i < v->count; i++) {
        const json *description = json_get(v->parts[i], "description");
        if (description)
            return description;
    }
    return NULL;
}

const json *view_take_branches(view *v)
{
    for (size_t i = 0; i < v->count; i++) {
        const json *branches = json_get(v->parts[i], "anyOf");
        if (!branches)
            branches = json_get(v->parts[i], "oneOf");
        if (json_first(branches) && !(v->branched >> i & 1)) {
            v->branched |= 1U << i;
            return branches;
        }
    }
    return NULL;
}

unsigned type_of_value(const json *value)
{
    static const unsigned types[] = {
        [JSON_NULL] = TYPE_NULL,     [JSON_BOOL] = TYPE_BOOLEAN, [JSON_NUMBER] = TYPE_FRACTION,
        [JSON_STRING] = TYPE_STRING, [JSON_ARRAY] = TYPE_ARRAY,  [JSON_OBJECT] = TYPE_OBJECT,
    };
    return json_is_integer(value) ? TYPE_INTEGER : types[json_type_of(value)];
}

static unsigned types_named(const json *type)
{
    unsigned types = 0;
    JSON_EACH (name, type)
        types |= types_named(name);
    for (size_t i = 0; i < COUNT(type_names); i++)
        if (json_string_is(type, type_names[i].name))
            types |= type_names[i].types;
    return types;
}

unsigned view_types(const view *v)
{
    unsigned types = TYPE_ANY;
    for (size_t i = 0; i < v->count; i++) {
        const json *type = json_get(v->parts[i], "type"), *values = json_get(v->parts[i], "enum");
        const json *constant = json_get(v->parts[i], "const");
        unsigned listed = 0;
        JSON_EACH (value, values)
            listed |= type_of_value(value);
        types &= (type ? types_named(type) : TYPE_ANY) & (values ? listed : TYPE_ANY) &
                 (constant ? type_of_value(constant) : TYPE_ANY);
    }
    if (types == TYPE_ANY && (view_get(v, "properties") || view_get(v, "additionalProperties")))
        types = TYPE_OBJECT;
    else if (types == TYPE_ANY && (view_get(v, "items") || view_get(v, "prefixItems")))
        types = TYPE_ARRAY;
    types &= ~v->excluded;
    return types & TYPE_FRACTION ? types | TYPE_NUMBER : types;
}

unsigned first_type(unsigned types)
{
    for (size_t i = 0; i < COUNT(type_names); i++)
        if ((types & type_names[i].types) == type_names[i].types)
            return type_names[i].types;
    return 0;
}

void write_types(buf *out, unsigned types)
{
    bool several = first_type(types) != types;
    buf_puts(out, several ? "[" : "");
    for (size_t i = 0; i < COUNT(type_names); i++) {
        if (first_type(types) != type_names[i].types)
            continue;
        types &= ~type_names[i].types;
        json_write_comma(out);
        json_write_string(out, str_of(type_names[i].name));
    }
    buf_puts(out, several ? "]" : "");
}
