/* What a loaded pipeline is made of, and the stages of loading one. Private to the library. */
#ifndef RUNNER_MODEL_H
#define RUNNER_MODEL_H

#include "base/table.h"
#include "runner/pipeline.h"
#include "runner/render.h"
#include "schema/schema.h"

enum {
    PIPELINE_MAX_NESTING = 32, /* files that use files */
    EACH_DEFAULT_CONCURRENCY = 16,
    EACH_MAX_CONCURRENCY = 100000,
};

typedef struct output {
    str name;                /* ends in NUL */
    size_t slot;             /* 0 if no reference reads it */
    const template *written; /* of another pipeline's output */
} output;

/* One line of `when`. It has a `rule`, or else an `expected` value or list of values. */
typedef struct condition {
    struct condition *next;
    const reference *subject;
    const template *expected;
    const json *known; /* what `expected` gives, if that is known at load */
    lookup *choices;   /* among those of `known` */
    schema *rule;
    bool per_item;
} condition;

/* `from` waits for the node `to`, or may call the tool `to`. */
typedef struct edge {
    struct edge *next_from; /* with the same `from` */
    struct edge *next_to;
    struct step *from;
    struct step *to;
    const json *at;
    str written;
    bool is_need;
} edge;

/* A node of the pipeline, or a tool. */
typedef struct step {
    pipeline *owner;
    str id; /* ends in NUL */
    const json *definition;
    size_t index;
    bool is_tool;
    bool is_hook;
    bool continues; /* onError: continue */
    bool idempotent;
    bool needs_approval;

    /* What it uses: a node type or another pipeline. Neither after a fault. */
    const tenon_node_type *type;
    tenon_node *node;
    pipeline *child;
    output *outputs; /* one more than `output_count`: the last is the error */
    size_t output_count;
    bool passes_through; /* core/value: its output is its input */
    bool asks_model;

    const template **given; /* for each input port of `type`, or NULL */
    template inputs;        /* a map of the inputs that each run renders */
    bool passes_args;       /* a tool whose arguments are its pipeline's inputs */
    schema *parameters;
    condition *conditions;
    const template *each;
    size_t list_slot; /* holds the list of `each` while its items run */
    size_t concurrency;
    const struct provider *keyless; /* its one provider, if that lacks its key */
    uint64_t fingerprint;           /* see fingerprint_steps; 0 until that is called */

    reference_list references;
    edge *waits_for;
    edge *followers;
    size_t wait_count;
} step;

typedef struct provider {
    str name;
    str unset_key; /* the variable that `apiKey` reads, if that is not set */
} provider;

struct pipeline {
    arena memory;
    source source;
    str identity; /* its real path */
    str folder;
    tenon_host *host;
    tenon_scope *scope;
    pipeline_options options;
    pipeline *next_file; /* the first pipeline owns all the files that were loaded for it */
    bool is_child;       /* another pipeline uses it */
    bool loading;
    size_t height; /* of the files below it */

    schema *input_schema; /* NULL: any inputs will do */
    bool fills_schema_defaults;
    provider *providers;
    size_t provider_count;
    bool providers_unknown; /* one could not be added, so no node can be prepared for them */
    step *nodes;
    size_t node_count;
    step *tools;
    size_t tool_count;
    struct mcp_servers *mcp;
    struct mask *secrets; /* among the variables that its steps read, or NULL */
    table nodes_by_id;
    table tools_by_name;
    template *outputs;
    output *ports; /* the same, as a node that uses this pipeline has them */
    size_t port_count;
    table ports_by_name;
    reference_list output_references;
    size_t *slot_readers; /* how many terms read each slot */
    size_t slot_count;

    /* Used while it runs. */
    bool in_batch;
    struct tool_call *open_calls;
    buf rendered;
    buf mended_inputs[2];
    json_doc inputs_doc;
};

/* ---- setting.c ---- */

/* Zeroed memory that lasts as long as the pipeline; NULL after a fault. */
void *pipeline_alloc(pipeline *p, size_t count, size_t item_size);

/* Compiles a value that is fixed at load: its references may read only the environment. NULL
 * after a fault. */
const template *compile_setting(pipeline *p, const json *value, uint32_t flags);

/* Renders a template that is known; NULL if it is absent, or after a fault. */
const json *evaluate(pipeline *p, const template *t);

/* Both of the above. NULL also if `value` is absent or null, or reads an unset variable. */
const json *read_setting(pipeline *p, const json *value);

/* Compiles the field list or JSON Schema at `value`; NULL where read_setting gives that. */
schema *read_schema(pipeline *p, const json *value);

/* Adds a fault if the template reads an unset variable and the pipeline is to be run. */
void require_variables(pipeline *p, const template *t);

/* ---- The stages, in order. Each adds its faults, and copes with those of the stages before. ----
 */

typedef struct child_finder {
    /* The pipeline that the string `uses` of `parent` names; NULL after a fault. */
    pipeline *(*find)(void *user, pipeline *parent, const json *uses);
    void *user;
} child_finder;

void steps_read(const child_finder *children, pipeline *p);
void graph_build(pipeline *p);
void providers_add(pipeline *p);
void steps_prepare(pipeline *p);
void types_check(pipeline *p);

/* ---- Shared by the stages ---- */

bool graph_add_edge(step *from, step *to, const json *at, str written);
/* Adds a fault for each cycle among `steps`, whose edges stay among them. */
void graph_refuse_cycles(pipeline *p, step *steps, size_t count);

/* The provider that a step will use, if it has just one and that lacks its key. */
const provider *providers_find_keyless(const step *s);

/* Checks the tools that steps name, and adds the pipeline's tools to its scope. */
void tools_add(pipeline *p);
/* Ends the calls that are still in flight. */
void tools_abandon_calls(pipeline *p);
/* The tenon_tool.call of every tool; `user` is its step. */
void tools_call(tenon_call *call, str arguments, void *user);

#endif
