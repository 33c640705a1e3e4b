/* A schema that a model is asked to fill: a host tool's parameters, or the answer. It is compiled
 * once, and put in a provider's form the first time that provider needs it. */
#ifndef PLUGIN_SIGNATURE_H
#define PLUGIN_SIGNATURE_H

#include "route.h"
#include "schema/schema.h"

#define RESPOND "respond"

typedef struct tool_form {
    lowered_schema parameters;
    tool_definition definition;
} tool_form;

/* The caller sets the first four members; their texts outlive it. */
typedef struct signature {
    str name; /* as the model knows the tool */
    str description;
    schema_use use;
    size_t route_count;
    schema *schema; /* NULL until it is compiled */
    struct route_forms *forms;
    arena memory;
} signature;

/* `source` is a field list or a JSON Schema. */
tenon_status signature_compile(signature *s, str source, tenon_error *err);

/* Sets up and compiles the signature of the `respond` tool. */
tenon_status signature_of_answer(signature *s, str source, size_t route_count, tenon_error *err);

/* Owns: the signature. */
tenon_status signature_as_tool(const tool_form **out, signature *s, const route *r,
                               tenon_error *err);
tenon_status signature_as_native(const lowered_schema **out, signature *s, const route *r,
                                 tenon_error *err);

void signature_free(signature *s);

#endif
