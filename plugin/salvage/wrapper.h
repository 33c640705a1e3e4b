/* Recognising what models put around an answer. */
#ifndef SALVAGE_WRAPPER_H
#define SALVAGE_WRAPPER_H

#include "base/table.h"
#include "schema/schema.h"

/* One of those that a tool's name is made of. */
static inline bool is_word_character(char c)
{
    return is_letter(c) || is_digit(c) || c == '_' || c == '-';
}

/* The child of a container that has exactly one, or NULL. */
static inline const json *only_child(const json *container)
{
    const json *child = json_first(container);
    return child && child->last ? child : NULL;
}

/* If `value` spells a tool call and nothing else, its arguments, and its name in `*name`. */
const json *call_arguments(const json *value, const json **name);

/* That name, less the namespace that some models put before it. */
str call_name(const json *name);

/* Whether `lead`, the text before a value, ends in a model's own markup for a call to one of
 * `tools`, which may be NULL. Servers pass that on as text when they fail to parse it. */
bool markup_names_tool(str lead, const table *tools);

/* Whether the root, which may be NULL, describes a member of that name. */
bool schema_names(const schema *root, str key);

/* If `value` is a lone key or a list of one that adds nothing to what it holds, what it holds. */
const json *wrapper_content(const json *value, const schema *root);

/* Small models send the schema back. Where all fields are optional, that even passes it. */
bool is_schema_echo(const json *value, const schema *root);

#endif
