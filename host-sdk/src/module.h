/* The loaded modules, and the node types and provider types that they bring. */
#ifndef SRC_MODULE_H
#define SRC_MODULE_H

#include "base/suggest.h"
#include "schema/schema.h"

typedef struct module {
    struct module *next;
    void *library;
    tenon_module entry;
    arena memory;
    const char *path;
    const json *provider_fields; /* the `properties` of its provider_schema, or NULL */
    schema *provider_schema;     /* compiled at first use */
} module;

typedef struct node_kind {
    tenon_node_type type;
    const module *module;
    uint64_t setup_inputs;
    schema *schemas[]; /* of the inputs, then of the outputs; each compiled at first use */
} node_kind;

/* Start from {0}. */
typedef struct registry {
    module *modules;
    node_kind **kinds;
    size_t kind_count;
    size_t kind_capacity;
    const tenon_provider_type **provider_types; /* the first of each name */
    size_t provider_type_count;
    size_t provider_type_capacity;
    buf provider_schema;     /* for tenon_host_provider_schema; emptied by a load */
    schema *settings_schema; /* of the provider fields that the host reads; made at first use */
} registry;

/* As tenon_host_load. */
tenon_status registry_load(registry *r, const char *path, tenon_error *err);
/* As tenon_host_add_module. */
tenon_status registry_add(registry *r, const tenon_module *entry, tenon_error *err);
void registry_free(registry *r);

/* NULL, with a message in `err`, for an unknown name. */
node_kind *registry_find_kind(const registry *r, const char *name, tenon_error *err);

/* The provider types of all modules, counting from 0; NULL past the last. */
const tenon_provider_type *registry_provider_type(const registry *r, size_t index);
const tenon_provider_type *registry_find_provider_type(const registry *r, str name);

/* A port's schema; `*out` is NULL if it takes any value. */
tenon_status kind_input_schema(const schema **out, node_kind *kind, size_t port, tenon_error *err);
tenon_status kind_output_schema(const schema **out, node_kind *kind, size_t port, tenon_error *err);

static inline uint64_t port_bit(size_t port)
{
    return (uint64_t)1 << port;
}

/* The index of the port with this name, or `count`. */
size_t port_find(const tenon_port *ports, size_t count, str name);

#endif
