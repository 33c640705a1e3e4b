#include "salvage/wrapper.h"

#include "schema/shape.h"

/* Under such a key stands something other than the answer, however well it fits. */
static bool disowns(str key)
{
    static const char *const signs[] = {
        "error",   "exception", "fail",     "refus",    "reject",    "warning",
        "example", "sample",    "draft",    "invalid",  "incorrect", "wrong",
        "not_",    "schema",    "template", "previous", "default",
    };
    for (size_t i = 0; i < COUNT(signs); i++)
        if (str_contains_nocase(key, str_of(signs[i])))
            return true;
    return false;
}

const json *call_arguments(const json *value, const json **name)
{
    const json *inner = json_get(value, "function");
    size_t known = (json_get(value, "type") != NULL) + (json_get(value, "id") != NULL);
    if (json_is(inner, JSON_OBJECT))
        return json_count(value) == known + 1 ? call_arguments(inner, name) : NULL;
    *name = json_get(value, "name");
    if (!json_is(*name, JSON_STRING) || json_count(value) != known + 2)
        return NULL;
    static const char *const keys[] = {"arguments", "parameters", "input", "args"};
    const json *arguments = NULL;
    for (size_t i = 0; !arguments && i < COUNT(keys); i++)
        arguments = json_get(value, keys[i]);
    return arguments;
}

const json *wrapper_content(const json *value, const schema *root)
{
    const json *content = only_child(value);
    /* An empty object fits too many schemas to be a sign of anything. */
    if (!content || (content->type == JSON_OBJECT && !json_first(content)))
        return NULL;
    if (value->type == JSON_ARRAY)
        return content->type == JSON_OBJECT && !(schema_types(root) & SCHEMA_ARRAY) ? content
                                                                                    : NULL;

    /* A key that the schema names makes this a part of an answer, such as {"spouse": PERSON}. */
    buf scratch = {0};
    shape member;
    str key = json_string(json_key(content), &scratch);
    bool means_something = scratch.failed || disowns(key) ||
                           shape_member(&member, shape_of(root), key, NULL) == SHAPE_FOUND;
    buf_free(&scratch);
    bool is_echo = json_equal(content, json_get(schema_document(root), "properties"));
    return means_something || is_echo ? NULL : content;
}

bool is_schema_echo(const json *value, const schema *root)
{
    const json *echoed = json_first(json_get(value, "properties"));
    if (!echoed || !json_string_is(json_get(value, "type"), "object"))
        return false;
    const json *fields = json_get(schema_document(root), "properties");
    return json_first(fields) && !json_get(fields, "properties") &&
           json_is(json_get(value, "properties"), JSON_OBJECT) &&
           json_member(fields, json_inner(json_key(echoed)));
}
