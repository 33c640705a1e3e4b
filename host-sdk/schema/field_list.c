#include "schema/field_list.h"

#include "base/error.h"
#include "base/suggest.h"
#include "base/table.h"
#include "schema/schema.h"

#include <stdlib.h>

struct field_origin {
    size_t offset;
    const json *source;
};

static const struct field_type {
    const char *name, *schema_name;
    unsigned types;
} field_types[] = {
    {"any", NULL, SCHEMA_ANY},           {"object", "object", SCHEMA_OBJECT},
    {"array", "array", SCHEMA_ARRAY},    {"map", "object", SCHEMA_OBJECT},
    {"string", "string", SCHEMA_STRING}, {"null", "null", SCHEMA_NULL},
    {"int", "integer", SCHEMA_NUMBER},   {"integer", "integer", SCHEMA_NUMBER},
    {"float", "number", SCHEMA_NUMBER},  {"number", "number", SCHEMA_NUMBER},
    {"bool", "boolean", SCHEMA_BOOLEAN}, {"boolean", "boolean", SCHEMA_BOOLEAN},
};
static const struct field_type *const any_type = &field_types[0], *const object_type =
                                                                      &field_types[1];

/* Where a key is copied to: the field's own schema, or that of its innermost items. */
typedef enum place { NOT_COPIED, ON_FIELD, ON_ITEM } place;

static const struct field_key {
    const char *name;
    place place;
    unsigned types; /* that it applies to */
} field_keys[] = {
    {"name", NOT_COPIED, SCHEMA_ANY},
    {"type", NOT_COPIED, SCHEMA_ANY},
    {"required", NOT_COPIED, SCHEMA_ANY},
    {"fields", NOT_COPIED, SCHEMA_OBJECT},
    {"description", ON_FIELD, SCHEMA_ANY},
    {"default", ON_FIELD, SCHEMA_ANY},
    {"minItems", ON_FIELD, SCHEMA_ARRAY},
    {"maxItems", ON_FIELD, SCHEMA_ARRAY},
    {"uniqueItems", ON_FIELD, SCHEMA_ARRAY},
    {"enum", ON_ITEM, SCHEMA_ANY},
    {"minimum", ON_ITEM, SCHEMA_NUMBER},
    {"maximum", ON_ITEM, SCHEMA_NUMBER},
    {"exclusiveMinimum", ON_ITEM, SCHEMA_NUMBER},
    {"exclusiveMaximum", ON_ITEM, SCHEMA_NUMBER},
    {"multipleOf", ON_ITEM, SCHEMA_NUMBER},
    {"minLength", ON_ITEM, SCHEMA_STRING},
    {"maxLength", ON_ITEM, SCHEMA_STRING},
    {"pattern", ON_ITEM, SCHEMA_STRING},
    {"format", ON_ITEM, SCHEMA_STRING},
    {"minProperties", ON_ITEM, SCHEMA_OBJECT},
    {"maxProperties", ON_ITEM, SCHEMA_OBJECT},
};

typedef struct converter {
    field_list *list;
    buf *out;
    const json *root;
    arena memory;
    tenon_error *err;
} converter;

/* A field's type: `lists` arrays around `item`. */
typedef struct nested_type {
    size_t lists;
    const struct field_type *item;
} nested_type;

#define REFUSE(c, at, ...)                                                                         \
    json_error_at(error_set((c)->err, TENON_INVALID_SCHEMA, __VA_ARGS__), (c)->root, at, (c)->err)

static tenon_status read_type(nested_type *out, converter *c, const json *field)
{
    const json *written = json_get(field, "type");
    bool has_fields = json_is_set(json_get(field, "fields"));
    *out = (nested_type){.item = has_fields ? object_type : any_type};
    if (!json_is_set(written))
        return TENON_OK;
    suggestion near = {.wrong = str_trim(json_string_copy(written, &c->memory))};
    for (; str_starts(near.wrong, STR("[]")); out->lists++)
        near.wrong = str_after(near.wrong, 2);
    for (const struct field_type *t = field_types; t < field_types + COUNT(field_types); t++) {
        suggest_consider(&near, str_of(t->name));
        if (!str_eq_nocase(near.wrong, str_of(t->name)))
            continue;
        /* Whatever else an `array` field says is about its items. */
        if (t->types == SCHEMA_ARRAY)
            out->lists++;
        else
            out->item = t;
        return TENON_OK;
    }
    return REFUSE(c, written,
                  "unknown type %.*s: a field is a string, int, float, bool, array, map, object or "
                  "any, or a list such as \"[]string\"" SUGGEST_FORMAT,
                  STR_ARG(json_text(written)), SUGGEST_ARG(near));
}

static const struct field_key *key_of(const json *member)
{
    for (size_t i = 0; i < COUNT(field_keys); i++)
        if (json_string_is(json_key(member), field_keys[i].name))
            return &field_keys[i];
    return NULL;
}

static tenon_status check_key(converter *c, const json *member, nested_type type)
{
    const struct field_key *key = key_of(member);
    if (!key) {
        suggestion near = {.wrong = json_inner(json_key(member))};
        for (size_t i = 0; i < COUNT(field_keys); i++)
            suggest_consider(&near, str_of(field_keys[i].name));
        if (str_is(near.wrong, "properties") || str_is(near.wrong, "items"))
            near.best = STR("fields");
        return REFUSE(c, member, "a field has no key \"%.*s\"" SUGGEST_FORMAT, STR_ARG(near.wrong),
                      SUGGEST_ARG(near));
    }
    unsigned types = key->place == ON_FIELD && type.lists ? SCHEMA_ARRAY : type.item->types;
    if (json_is_set(member) && !(key->types & types))
        return REFUSE(c, member, "\"%s\" does not apply to a field of this type", key->name);
    return TENON_OK;
}

static tenon_status check_field(nested_type *type, converter *c, const json *field)
{
    if (!json_is(field, JSON_OBJECT))
        return REFUSE(
            c, field,
            "a field is an object such as {\"name\": \"id\", \"type\": \"string\"}, not %s",
            json_type_name(json_type_of(field)));
    tenon_status status = read_type(type, c, field);
    JSON_EACH (member, field)
        status = status ? status : check_key(c, member, *type);
    if (status)
        return status;
    const json *name = json_get(field, "name"), *required = json_get(field, "required"),
               *choices = json_get(field, "enum"), *fallback = json_get(field, "default");
    if (!json_inner(name).len)
        return REFUSE(c, name ? name : field, "a field needs a \"name\" that is text");
    if (json_is_set(required) && !json_is(required, JSON_BOOL))
        return REFUSE(c, required, "\"required\" must be true or false");
    if (json_is_true(required) && json_is_set(fallback))
        return REFUSE(c, fallback, "a required field cannot have a default; drop one of the two");
    if (json_is(choices, JSON_ARRAY) && !json_first(choices))
        return REFUSE(c, choices, "\"enum\" must list at least one value");
    return TENON_OK;
}

static void copy_keys(converter *c, const json *field, place to)
{
    field_list *list = c->list;
    JSON_EACH (member, field) {
        const struct field_key *key = key_of(member);
        if (!key || key->place != to || !json_is_set(member))
            continue;
        json_write_key(c->out, key->name);
        if (array_grow(&list->origins, &list->capacity, list->count, sizeof *list->origins))
            list->origins[list->count++] = (struct field_origin){c->out->len, member};
        else
            c->out->failed = true;
        json_write(c->out, member);
    }
}

static tenon_status write_fields(converter *c, const json *fields);

static tenon_status write_field(converter *c, const json *field, nested_type type)
{
    tenon_status status = TENON_OK;
    for (size_t level = 0; level <= type.lists; level++) {
        const char *name = level < type.lists ? "array" : type.item->schema_name;
        buf_putc(c->out, '{');
        if (name)
            json_put_string(c->out, "type", str_of(name));
        if (!level)
            copy_keys(c, field, ON_FIELD);
        if (level < type.lists)
            json_write_key(c->out, "items");
    }
    copy_keys(c, field, ON_ITEM);
    if (json_is_set(json_get(field, "fields")))
        status = write_fields(c, json_get(field, "fields"));
    for (size_t level = 0; level <= type.lists; level++)
        buf_putc(c->out, '}');
    return status;
}

static tenon_status write_property(converter *c, const json *field, table *taken)
{
    nested_type type = {.item = any_type};
    tenon_status status = check_field(&type, c, field);
    if (status)
        return status;
    const json *name = json_get(field, "name");
    str text = json_string_copy(name, &c->memory);
    if (table_get(taken, text))
        return REFUSE(c, name, "two fields are named %.*s", STR_ARG(json_text(name)));
    if (!table_put(taken, text, c))
        return error_no_memory(c->err);
    json_write_comma(c->out);
    json_write(c->out, name);
    buf_putc(c->out, ':');
    return write_field(c, field, type);
}

/* Adds the keywords of an object that has these fields and no others. */
static tenon_status write_fields(converter *c, const json *fields)
{
    if (!json_is(fields, JSON_ARRAY))
        return REFUSE(c, fields, "\"fields\" must be a list of fields");
    table taken = {0};
    tenon_status status = TENON_OK;
    json_write_key(c->out, "properties");
    buf_putc(c->out, '{');
    JSON_EACH (field, fields)
        status = status ? status : write_property(c, field, &taken);
    table_free(&taken);
    buf_puts(c->out, "},\"required\":[");
    JSON_EACH (field, fields) {
        if (json_is_true(json_get(field, "required"))) {
            json_write_comma(c->out);
            json_write(c->out, json_get(field, "name"));
        }
    }
    buf_puts(c->out, "],\"additionalProperties\":false");
    return status;
}

tenon_status field_list_convert(field_list *out, const json *fields, tenon_error *err)
{
    converter c = {.list = out, .out = &out->text, .root = fields, .err = err};
    buf_puts(c.out, "{\"type\":\"object\"");
    tenon_status status = write_fields(&c, fields);
    buf_putc(c.out, '}');
    if (c.memory.failed || c.out->failed)
        status = error_no_memory(err);
    arena_free(&c.memory);
    return status;
}

const json *field_list_origin(const field_list *list, size_t offset)
{
    size_t after = list->count;
    while (after && list->origins[after - 1].offset > offset)
        after--;
    return after ? list->origins[after - 1].source : NULL;
}

void field_list_free(field_list *list)
{
    buf_free(&list->text);
    free(list->origins);
}
