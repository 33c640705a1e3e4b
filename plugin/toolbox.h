/* The host's tools as an agent knows them. A set of them is an array of flags, one for each. */
#ifndef PLUGIN_TOOLBOX_H
#define PLUGIN_TOOLBOX_H

#include "base/table.h"
#include "signature.h"

typedef struct host_tool {
    str name; /* the host's; the signature has one that every provider accepts */
    str parameters;
    bool offered;
    signature signature;
} host_tool;

/* Start from {0}. */
typedef struct toolbox {
    host_tool *tools;
    size_t count;
    table by_name;
    table by_model_name;
    arena memory;
} toolbox;

tenon_status toolbox_open(toolbox *box, const tenon_api *host, tenon_node *node, size_t route_count,
                          tenon_error *err);
void toolbox_close(toolbox *box);

/* Fails: TENON_INVALID, suggesting the nearest name. */
tenon_status toolbox_find(host_tool **out, const toolbox *box, str name, tenon_error *err);

/* Adds to `set` the tools in a JSON array of names and `prefix*` patterns.
 * Fails: TENON_INVALID for an item that names nothing, with its index as the path. */
tenon_status toolbox_select(bool *set, const toolbox *box, const json *names, tenon_error *err);

/* Compiles the tool's signature, if this is its first use. */
tenon_status host_tool_form(const tool_form **out, host_tool *tool, const route *r,
                            tenon_error *err);

/* `name` if every provider accepts it for a tool, else a copy changed until they do. */
str safe_tool_name(arena *memory, str name);

#endif
