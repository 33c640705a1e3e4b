#ifndef SRC_SCOPE_H
#define SRC_SCOPE_H

#include "base/table.h"
#include "src/host.h"

struct provider;

typedef struct scope_tool {
    tenon_tool tool; /* its texts are the scope's copies */
    tenon_tool_info info;
} scope_tool;

struct tenon_scope {
    list_link link;
    tenon_host *host;
    arena memory;
    str folder;
    list nodes;
    list providers;
    scope_tool **tools;
    size_t tool_count;
    size_t tool_capacity;
    table tools_by_name;
};

/* Finds a provider as tenon_api.provider does. A provider type's name makes one with defaults. */
tenon_status scope_find_provider(struct provider **out, tenon_scope *scope, str name,
                                 tenon_error *err);

/* Whether `text` is the key, or another secret, of a provider in any of the host's scopes. */
bool scopes_have_secret(const tenon_host *host, str text);

/* Appends a path, after the scope's folder if it is relative. */
void scope_write_path(buf *out, const tenon_scope *scope, str path);

#endif
