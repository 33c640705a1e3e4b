/* Lowering for a provider that takes any keyword: the schema as written, with an object as root. */
#include "providers/lower.h"

static const char *const of_one_schema[] = {
    "items",
    "additionalItems",
    "unevaluatedItems",
    "contains",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
    "not",
    "if",
    "then",
    "else",
    "allOf",
    "anyOf",
    "oneOf",
    "prefixItems",
    NULL,
};

static const char *const of_named_schemas[] = {
    "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions",
    NULL,
};

/* These belong to the document, and stay at its top. */
static const char *const of_the_root[] = {"$schema", "$id", "$defs", "definitions", NULL};

static void copy_schema(lowering *l, const json *schema);

static void write_key(buf *out, const json *key)
{
    json_write_comma(out);
    buf_add(out, json_text(key));
    buf_putc(out, ':');
}

static void copy_ref(lowering *l, const json *ref)
{
    str text = json_string(ref, &l->scratch), id = json_inner(json_get(l->document, "$id"));
    if (str_starts(text, id))
        text = str_after(text, id.len);
    bool moved = (str_is(text, "#") || !text.len || str_starts(text, STR("#/"))) &&
                 !str_starts(text, STR("#/$defs/")) && !str_starts(text, STR("#/definitions/"));
    if (!l->result.wrapped || !moved || resource_around(l, ref) != l->document) {
        json_write(&l->out, ref);
        return;
    }
    buf_puts(&l->out, "\"#/properties/" LOWERED_WRAPPER);
    json_write_escaped(&l->out, str_after(text, text.len > 0));
    buf_putc(&l->out, '"');
}

static void copy_member(lowering *l, const json *schema, const json *member)
{
    const json *key = json_key(member);
    bool old_tuple =
        lowering_has(l, MODERN_TUPLES) && json_is(json_get(schema, "items"), JSON_ARRAY);
    if (old_tuple && json_string_is(key, "items"))
        json_write_key(&l->out, "prefixItems");
    else if (old_tuple && json_string_is(key, "additionalItems"))
        json_write_key(&l->out, "items");
    else
        write_key(&l->out, key);

    if (json_string_is(key, "$ref")) {
        copy_ref(l, member);
    } else if (json_string_among(key, of_one_schema)) {
        copy_schema(l, member);
    } else if (json_string_among(key, of_named_schemas) && json_is(member, JSON_OBJECT)) {
        buf_putc(&l->out, '{');
        JSON_EACH (named, member) {
            write_key(&l->out, json_key(named));
            copy_schema(l, named);
        }
        buf_putc(&l->out, '}');
    } else {
        json_write(&l->out, member);
    }
}

static bool lacks_items(const json *schema)
{
    const json *type = json_get(schema, "type"), *items = json_get(schema, "items");
    bool is_array = json_string_is(type, "array");
    JSON_EACH (name, type)
        is_array |= json_string_is(name, "array");
    return is_array && !(json_is(items, JSON_ARRAY) ? json_get(schema, "additionalItems") : items);
}

static void copy_members(lowering *l, const json *schema, const char *const *except)
{
    JSON_EACH (member, schema)
        if (!json_string_among(json_key(member), except))
            copy_member(l, schema, member);
    if (lowering_has(l, ITEMS_REQUIRED) && lacks_items(schema))
        json_put_raw(&l->out, "items", STR("{}"));
}

/* Or a list of schemas. */
static void copy_schema(lowering *l, const json *schema)
{
    if (json_is(schema, JSON_OBJECT)) {
        buf_putc(&l->out, '{');
        copy_members(l, schema, NULL);
        buf_putc(&l->out, '}');
    } else if (json_is(schema, JSON_ARRAY)) {
        buf_putc(&l->out, '[');
        JSON_EACH (item, schema) {
            json_write_comma(&l->out);
            copy_schema(l, item);
        }
        buf_putc(&l->out, ']');
    } else {
        json_write(&l->out, schema);
    }
}

static bool can_be_root(const lowering *l, const json *schema)
{
    const json *type = json_get(schema, "type"), *properties = json_get(schema, "properties");
    for (const char *const *key = NAMES("anyOf", "oneOf", "allOf", "enum", "const", "not", "$ref");
         *key; key++)
        if (json_get(schema, *key))
            return false;
    JSON_EACH (property, properties)
        if (lowering_has(l, PLAIN_ROOT_NAMES) && !is_plain_name(json_inner(json_key(property))))
            return false;
    return type ? json_string_is(type, "object") : properties || l->use == USE_HOST_TOOL;
}

/* The document, or the definition that it does nothing but refer to. */
static const json *effective_root(lowering *l)
{
    const json *target = ref_target(l, json_get(l->document, "$ref"));
    if (!target || l->has_resources || schema_asserts(l->document, NAMES("$ref")))
        return l->document;
    return target;
}

void lower_by_copying(lowering *l)
{
    const json *document = l->document, *root = effective_root(l);
    buf *out = &l->out;
    l->result.wrapped = !can_be_root(l, root);
    if (l->result.wrapped) {
        buf_puts(out, WRAPPER_OPENING "{");
        copy_members(l, document, of_the_root);
        buf_puts(out, "}" WRAPPER_CLOSING);
    } else {
        buf_puts(out, json_get(root, "type") ? "{" : "{\"type\":\"object\"");
        copy_members(l, root, of_the_root);
        if (lowering_has(l, ITEMS_REQUIRED) && !json_get(root, "properties"))
            json_put_raw(out, "properties", STR("{}"));
    }
    JSON_EACH (member, document) {
        const json *key = json_key(member);
        if (json_string_among(key, of_the_root) &&
            !(lowering_has(l, MODERN_TUPLES) && json_string_is(key, "$schema")))
            copy_member(l, document, member);
    }
    buf_putc(out, '}');
}
