#ifndef SRC_NODE_H
#define SRC_NODE_H

#include "src/scope.h"

/* A run that gives setup inputs runs on a variant: a node of its own, prepared with them. */
struct tenon_node {
    list_link link; /* among the scope's nodes, or a node's variants */
    tenon_scope *scope;
    node_kind *kind;
    tenon_node_options options;
    size_t tool_count; /* it sees the tools that were there before it */
    arena memory;
    str *inputs;
    schema **output_types; /* NULL where `prepare` did not narrow a port */
    void *prepared;
    bool is_prepared;

    list variants; /* the most recently used first */
    size_t variant_count;
    size_t holds; /* a variant's: its runs, and its place in the list */
};

/* The node to run with these inputs: `node` itself or a variant. Give it back to node_release. */
tenon_status node_acquire(tenon_node **out, tenon_node *node, const str *inputs, tenon_error *err);
void node_release(tenon_node *node);

/* Checks a JSON object of inputs, and overrides `values` with slices of it. A value that is not on
 * one line is rewritten into `memory`. */
tenon_status inputs_read(str *values, const tenon_node *node, str text, arena *memory,
                         tenon_error *err);
tenon_status inputs_require(const str *values, const node_kind *kind, tenon_error *err);

/* A value's own text if that is on one line, else a copy in `memory` that is. */
str value_on_one_line(const json *value, arena *memory);

#endif
