#include "salvage/wrapper.h"

#include "json/names.h"
#include "schema/shape.h"

/* Under such a key stands something other than the answer, however well it fits. */
static bool disowns(str key)
{
    static const char *const signs[] = {
        "error",    "exception", "fail",    "refus",     "reject", "warning", "example",
        "sample",   "draft",     "invalid", "incorrect", "wrong",  "not_",    "schema",
        "template", "previous",  "default", "exclud",    "ignor",  "remov",   "omit",
        "skip",     "missing",   "unknown", NULL,
    };
    return str_mentions(key, signs);
}

/* Such a key says nothing but "here it is". */
static bool is_blank(str key, const schema *root)
{
    static const char *const words[] = {
        "value",   "result", "answer",     "final_answer", "output",     "data", "response",
        "respond", "json",   "properties", "arguments",    "parameters", "input"};
    for (size_t i = 0; i < COUNT(words); i++)
        if (str_eq_nocase(key, str_of(words[i])))
            return true;
    return key.len && str_eq_nocase(key, json_inner(json_get(schema_document(root), "title")));
}

/* Any other key may be part of the answer: the unit in {"minutes": 90}, or in {"Ada": {"age": 36}}
 * the name that the object lacks. */
static bool could_add_to(const json *content, const schema *root)
{
    const json *fields = json_get(schema_document(root), "properties");
    if (content->type != JSON_OBJECT)
        return content->type != JSON_ARRAY &&
               (schema_types(root) & ~(SCHEMA_ARRAY | SCHEMA_OBJECT));
    return json_count(content) < json_count(fields);
}

const json *call_arguments(const json *value, const json **name)
{
    static const char *const name_keys[] = {"name",     "tool",   "tool_name",
                                            "function", "action", NULL};
    static const char *const argument_keys[] = {"arguments",  "parameters",   "input", "args",
                                                "tool_input", "action_input", NULL};
    const json *inner = json_get(value, "function");
    size_t known = (json_get(value, "type") != NULL) + (json_get(value, "id") != NULL);
    if (json_is(inner, JSON_OBJECT))
        return json_count(value) == known + 1 ? call_arguments(inner, name) : NULL;
    *name = json_get_any(value, name_keys);
    if (!json_is(*name, JSON_STRING) || json_count(value) != known + 2)
        return NULL;
    return json_get_any(value, argument_keys);
}

str call_name(const json *name)
{
    str written = json_inner(name), prefix = STR("functions.");
    return str_starts(written, prefix) ? str_after(written, prefix.len) : written;
}

bool markup_names_tool(str lead, const table *tools)
{
    enum { LONGEST_MARKUP = 256 };
    static const char *const marks[] = {"<|",        "<\xEF\xBD\x9C", "[TOOL_CALLS]", "<tool",
                                        "<function", "<invoke",       "functions.",   "Action:"};
    lead = str_after(lead, lead.len > LONGEST_MARKUP ? lead.len - LONGEST_MARKUP : 0);
    const char *at = str_end(lead);
    for (size_t i = 0; tools && i < COUNT(marks); i++) {
        const char *mark = str_find(lead, str_of(marks[i]));
        at = mark && mark < at ? mark : at;
    }
    for (const char *word = at; at < str_end(lead); at++) {
        if (!is_word_character(*at))
            word = at + 1;
        else if ((at + 1 == str_end(lead) || !is_word_character(at[1])) &&
                 table_get(tools, str_between(word, at + 1)))
            return true;
    }
    return false;
}

/* The lone member of an object, or the item of a list that has only that, however often. */
static const json *only_content(const json *container)
{
    const json *first = json_first(container);
    JSON_EACH (child, container)
        if (child != first && (container->type == JSON_OBJECT || !json_equal(child, first)))
            return NULL;
    return first;
}

bool schema_names(const schema *root, str key)
{
    shape member;
    return root && shape_member(&member, shape_of(root), key, NULL) == SHAPE_FOUND;
}

const json *wrapper_content(const json *value, const schema *root)
{
    const json *content = only_content(value);
    /* An empty object fits too many schemas to be a sign of anything. */
    if (!content || (content->type == JSON_OBJECT && !json_first(content)))
        return NULL;
    if (value->type == JSON_ARRAY)
        return content->type == JSON_OBJECT && !(schema_types(root) & SCHEMA_ARRAY) ? content
                                                                                    : NULL;

    /* A key that the schema names makes this a part of an answer, such as {"spouse": PERSON}. */
    buf scratch = {0};
    str key = json_string(json_key(content), &scratch);
    bool means_something = scratch.failed || disowns(key) || schema_names(root, key) ||
                           (could_add_to(content, root) && !is_blank(key, root));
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
