/* libtenon: load modules, give them providers and tools, and run their nodes.
 *
 *   host    one event loop, one connection pool, the loaded modules
 *   scope   the providers and tools that a set of nodes can see
 *   node    a node type, prepared once with its constant inputs
 *   run     one run of a node
 *   group   runs that share a deadline, a budget, cancellation and a listener
 *
 * A host and all that is made from it belong to one thread, the loop thread; hosts share nothing.
 * Callbacks come from the loop, never from inside the call that asked for them. A pointer is lent
 * for the length of a call unless "Owns" says otherwise. `out` is set only on success, `err` and
 * `options` may be NULL, a zeroed member of an options struct means its default, and every `_free`
 * accepts NULL. The library never prints, exits or handles a signal. */
#ifndef TENON_HOST_H
#define TENON_HOST_H

#include <tenon/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tenon_host tenon_host;
typedef struct tenon_scope tenon_scope;
typedef struct tenon_group tenon_group;
typedef struct tenon_call tenon_call;

TENON_EXPORT const char *tenon_version(void);

/* ---- Replacing HTTP ---- */

typedef struct tenon_exchange tenon_exchange; /* one request and its reply */

typedef struct tenon_header {
    const char *name;
    const char *value;
} tenon_header;

/* All that it points to lasts until the exchange is ended or cancelled. */
typedef struct tenon_transport_request {
    uint32_t size;
    const char *method;
    const char *url;
    const tenon_header *headers; /* a provider's key is among them */
    size_t header_count;
    tenon_str body;
    uint64_t idle_timeout_ms; /* how long the server may stay silent */
} tenon_transport_request;

enum {
    TENON_TRANSPORT_NO_WAITS = 1 << 0, /* no server is behind it: skip back-off and rate limits */
};

/* Carries requests in place of libcurl. Retries, limits, redirects and keys stay the host's. */
typedef struct tenon_transport {
    uint32_t size;
    uint32_t flags;
    /* Starts an exchange, to be answered now or later with the four functions below. */
    void (*send)(tenon_exchange *exchange, const tenon_transport_request *request, void *user);
    /* The reply is no longer wanted, and the exchange is gone once this returns. Optional for a
     * transport that always ends an exchange inside `send`. */
    void (*cancel)(tenon_exchange *exchange, void *user);
    void *user;
} tenon_transport;

/* A reply is a status, its headers, the pieces of its body and an end, in that order.
 * tenon_exchange_data returns false once the body is too large to take: end the exchange then. */
TENON_EXPORT void tenon_exchange_status(tenon_exchange *exchange, int status);
TENON_EXPORT void tenon_exchange_header(tenon_exchange *exchange, tenon_str name, tenon_str value);
TENON_EXPORT bool tenon_exchange_data(tenon_exchange *exchange, tenon_str bytes);

/* Ends an exchange, at any point: with NULL if the reply is whole, else with a failure whose code
 * is usually "network" or "timeout". The host puts the origin in front of its message. */
TENON_EXPORT void tenon_exchange_end(tenon_exchange *exchange, const tenon_failure *failure);

/* ---- Hosts ---- */

enum {
    TENON_ALLOW_FILES = 1 << 0,     /* nodes get the TENON_FILES extension */
    TENON_ALLOW_PROCESSES = 1 << 1, /* nodes get the TENON_PROCESSES extension */
};

typedef struct tenon_host_options {
    uint32_t size;
    uint32_t allow; /* by default nodes can reach neither files nor programs */
    void *uv_loop;  /* a uv_loop_t to work on, which outlives the host; default: its own */
    const tenon_transport *transport; /* the host copies it; default: libcurl */
} tenon_host_options;

TENON_EXPORT tenon_status tenon_host_new(tenon_host **out, const tenon_host_options *options,
                                         tenon_error *err);

/* Frees the host and whatever is left of its scopes, nodes, groups and runs. Runs in flight are
 * cancelled with no callback. Not from inside a callback. */
TENON_EXPORT void tenon_host_free(tenon_host *host);

/* Loads a module, or each `*.so` in a folder. NULL: the folder of the modules that come with this
 * library. A file that is already loaded is passed over.
 * Fails: TENON_NOT_FOUND; TENON_BAD_MODULE for a file that is no module, another ABI version, a
 *        faulty port table or a node name that is taken. */
TENON_EXPORT tenon_status tenon_host_load(tenon_host *host, const char *path, tenon_error *err);

/* Adds a module that is linked into the program, and outlives the host. Fails like the above. */
TENON_EXPORT tenon_status tenon_host_add_module(tenon_host *host, const tenon_module *entry,
                                                tenon_error *err);

/* The loaded node types, counting from 0; NULL past the last. Owns: the host. */
TENON_EXPORT const tenon_node_type *tenon_host_node_type(const tenon_host *host, size_t index);

/* A JSON Schema of what tenon_scope_add_provider takes, given the loaded modules. Owns: the host,
 * until the next load. */
TENON_EXPORT tenon_str tenon_host_provider_schema(tenon_host *host);

/* Runs the loop until no run is in flight. */
TENON_EXPORT void tenon_host_run(tenon_host *host);

/* To drive the host from another loop: wait until this descriptor is readable or the timeout (in
 * ms; -1 for none) has passed, then call tenon_host_step, which does not block. */
TENON_EXPORT int tenon_host_fd(const tenon_host *host);
TENON_EXPORT int tenon_host_timeout(const tenon_host *host);
TENON_EXPORT void tenon_host_step(tenon_host *host);

/* ---- Scopes ---- */

/* `folder` is where its nodes' relative paths start; NULL for the working directory. */
TENON_EXPORT tenon_status tenon_scope_new(tenon_scope **out, tenon_host *host, const char *folder,
                                          tenon_error *err);

/* After its nodes are freed. */
TENON_EXPORT void tenon_scope_free(tenon_scope *scope);

/* Adds a provider from a JSON object with the fields in docs/providers.md. A missing key is no
 * fault here: a request that needs it fails with "provider_auth".
 * Fails: TENON_INVALID, with the path of the field. */
TENON_EXPORT tenon_status tenon_scope_add_provider(tenon_scope *scope, const char *name,
                                                   tenon_str settings, tenon_error *err);

enum {
    TENON_TOOL_BLOCKING = 1 << 0, /* `call` runs on a worker thread, and ends the call there */
    TENON_TOOL_HIDDEN = 1 << 1,   /* a model sees it only where a node names it, as suits a hook */
    TENON_TOOL_IDEMPOTENT = 1 << 2, /* a call that a crash caught in flight may be made again */
    /* Each call needs someone's consent, which an interceptor gets. With none, the call fails. */
    TENON_TOOL_NEEDS_APPROVAL = 1 << 3,
    /* All that it does is start runs in tenon_call_group. A journal or a recording then keeps their
     * operations, and not the call. */
    TENON_TOOL_COMPOSED = 1 << 4,
};

typedef struct tenon_tool {
    uint32_t size;
    uint32_t flags;
    const char *name;
    const char *description;
    const char *parameters; /* a field list or a JSON Schema, as JSON text; NULL: none */

    /* Starts a call, which must be ended exactly once, now or later, by tenon_call_return or
     * tenon_call_fail. `arguments` is a JSON object that lasts until then. */
    void (*call)(tenon_call *call, tenon_str arguments, void *user);

    /* The caller has gone, so the result will be dropped. The call must still be ended. It is
     * called on the loop thread, from inside tenon_run_free and tenon_host_free too. Optional. */
    void (*cancel)(tenon_call *call, void *user);
    void *user;
} tenon_tool;

/* Adds a tool, for the nodes that are prepared afterwards. The host copies the texts.
 * Fails: TENON_INVALID for a name that is empty or taken, TENON_INVALID_SCHEMA. */
TENON_EXPORT tenon_status tenon_scope_add_tool(tenon_scope *scope, const tenon_tool *tool,
                                               tenon_error *err);

/* End a call, and free it: with a JSON value, or with words for the model. `code` NULL means
 * "tool_error". [any thread] */
TENON_EXPORT void tenon_call_return(tenon_call *call, tenon_str result);
TENON_EXPORT void tenon_call_fail(tenon_call *call, const char *code, tenon_str message);

/* The group for runs that this call starts, so that they inherit the caller's deadline, budget and
 * cancellation, and add to its usage. Owns: the call. */
TENON_EXPORT tenon_group *tenon_call_group(tenon_call *call);

/* The `user` that the calling run was started with. [any thread] */
TENON_EXPORT void *tenon_call_user(const tenon_call *call);

/* ---- Intercepting operations ---- */

/* Something that a node asks of the world. Nodes have no other way to it, so whoever keeps the
 * outcomes of a run's operations can take that run through the same steps again. */
typedef struct tenon_operation tenon_operation;

typedef enum tenon_operation_kind {
    /*                                   target                     body */
    TENON_OPERATION_MODEL = 1 << 0,   /* provider, space, path      the request's */
    TENON_OPERATION_HTTP = 1 << 1,    /* method, space, URL         the request's */
    TENON_OPERATION_TOOL = 1 << 2,    /* the tool's name            its arguments */
    TENON_OPERATION_FILE = 1 << 3,    /* "read " or "list ", path */
    TENON_OPERATION_PROCESS = 1 << 4, /* a JSON array[ in FOLDER]   standard input */
} tenon_operation_kind;

/* All that it points to lasts until the operation is performed or answered. No provider's key is
 * in it. */
typedef struct tenon_operation_info {
    uint32_t size;
    tenon_operation_kind kind;
    tenon_str path; /* the names from below the intercepting group down to the run, joined by "/" */
    uint32_t number; /* from 1; a run counts its tool calls apart from its other operations */
    uint32_t tool_flags;
    /* Doing it twice does no harm: a model call, a file read, a GET outside any tool, or anything
     * whose nearest tool or group is idempotent. */
    bool repeatable;
    tenon_str target;
    tenon_str settings; /* a JSON object, or absent: HTTP headers, or a program's environment */
    tenon_str body;
    void *run_user; /* the `user` of the run that asks */
} tenon_operation_info;

/* What the node is told, as in a tenon_event. Of a request that was retried, the last attempt. */
typedef struct tenon_outcome {
    uint32_t size;
    int32_t status;
    const tenon_failure *failure;
    tenon_str data; /* all of it, streamed or not */
    tenon_str meta;
    bool unusable; /* a provider's reply in which the node found no answer to be charged for */
} tenon_outcome;

typedef struct tenon_interceptor {
    uint32_t size;
    uint32_t kinds; /* those that it is to see */
    /* The operation is held until tenon_operation_perform or tenon_operation_answer, now or later.
     * Returns a note for `end`, or NULL to hear no more of it; it must then not be left held. */
    void *(*begin)(tenon_operation *operation, const tenon_operation_info *info, void *user);
    /* The operation is gone, and none that follows from it has begun. `outcome` is NULL if it was
     * dropped without one. It may use only the functions that on_progress may. */
    void (*end)(void *note, const tenon_outcome *outcome, void *user);
    /* Nothing in the group can go on until a held operation does. Optional. */
    void (*stalled)(void *user);
    void *user;
} tenon_interceptor;

/* Let a held operation go: out to the world, or back to its node with a copy of `outcome`. An
 * answered request needs no key, counts against no rate limit and is not retried. */
TENON_EXPORT void tenon_operation_perform(tenon_operation *operation);
TENON_EXPORT void tenon_operation_answer(tenon_operation *operation, const tenon_outcome *outcome);

/* ---- Groups ---- */

/* Progress in a run. `fields` is a JSON object on one line; docs/events.md has the events. */
typedef struct tenon_progress {
    uint32_t size;
    const char *event;
    tenon_str node; /* the names from below the listening group down to the run, joined by "/" */
    tenon_str fields;
} tenon_progress;

typedef struct tenon_group_options {
    uint32_t size;
    tenon_group *parent;
    const char *name; /* tells it from its siblings */
    uint64_t timeout_ms;
    uint64_t max_tokens;
    double max_cost; /* a model call with no price counts as spending all of it */
    /* Hears every run within the group. It is called from inside a node, so of this library's
     * functions it may use only those that read, and those that cancel. */
    void (*on_progress)(const tenon_progress *progress, void *user);
    void *user;
    /* Sees the operations within the group, but for those that a group further in intercepts. The
     * host copies it. */
    const tenon_interceptor *interceptor;
    /* A 429 spends no retry until its provider has answered nothing else for this long. */
    uint64_t patience_ms;
    bool idempotent; /* see tenon_operation_info.repeatable */
} tenon_group_options;

TENON_EXPORT tenon_status tenon_group_new(tenon_group **out, tenon_host *host,
                                          const tenon_group_options *options, tenon_error *err);

/* Runs and groups still within it are cancelled, and stay their owners' to free. */
TENON_EXPORT void tenon_group_free(tenon_group *group);

/* Every run within the group, now or started later, ends in "cancelled". */
TENON_EXPORT void tenon_group_cancel(tenon_group *group);

TENON_EXPORT tenon_usage tenon_group_usage(const tenon_group *group);

/* Adds to its usage what was spent elsewhere, such as before a restart. */
TENON_EXPORT void tenon_group_spend(tenon_group *group, const tenon_usage *usage);

/* Whether its max_cost, or that of a group around it, is spent. */
TENON_EXPORT bool tenon_group_cost_is_spent(const tenon_group *group);

/* ---- Nodes ---- */

/* In a mask, bit N stands for port N of the node type's table. */
typedef struct tenon_node_options {
    uint32_t size;
    bool as_tool;            /* it will serve a tool call, so it is offered no tool unasked */
    uint64_t late_inputs;    /* setup inputs that each run will give */
    uint64_t unread_outputs; /* outputs that the node need not build */
} tenon_node_options;

/* Prepares a node. `inputs` is a JSON object of the inputs that are the same for every run.
 * Fails: TENON_NOT_FOUND for an unknown type; TENON_INVALID or TENON_INVALID_SCHEMA, with a path
 *        into `inputs`. */
TENON_EXPORT tenon_status tenon_node_new(tenon_node **out, tenon_scope *scope, const char *type,
                                         tenon_str inputs, const tenon_node_options *options,
                                         tenon_error *err);

/* After its runs are freed. */
TENON_EXPORT void tenon_node_free(tenon_node *node);

/* The JSON Schema of an output port, as prepared; absent for no such port. Owns: the node. */
TENON_EXPORT tenon_str tenon_node_output_type(const tenon_node *node, const char *port);

/* ---- Runs ---- */

typedef struct tenon_run_options {
    uint32_t size;
    tenon_group *group;
    const char *name; /* tells it from its siblings; default: the node type's name */
    void (*on_end)(tenon_run *run, void *user); /* called once; it may free the run */
    void *user;
} tenon_run_options;

/* Starts a run. `inputs` is a JSON object of more inputs, or absent; they override the node's.
 * Wrong inputs are a failure of the run, like any other. Owns: the caller owns the run.
 * Fails: TENON_NO_MEMORY. */
TENON_EXPORT tenon_status tenon_run_start(tenon_run **out, tenon_node *node, tenon_str inputs,
                                          const tenon_run_options *options, tenon_error *err);

/* Runs the loop until this run has ended, and returns tenon_run_failure. Not from inside a
 * callback, nor for a run that its on_end frees. */
TENON_EXPORT const tenon_failure *tenon_run_wait(tenon_run *run);

/* The run ends in "cancelled", unless it has ended already. */
TENON_EXPORT void tenon_run_cancel(tenon_run *run);

/* A run in flight is cancelled, with no call to on_end. */
TENON_EXPORT void tenon_run_free(tenon_run *run);

/* Once a run has ended. Owns: the run. Values are JSON on one line, or absent. They and a
 * failure's texts end in NUL. */
TENON_EXPORT const tenon_failure *tenon_run_failure(const tenon_run *run); /* NULL: success */
TENON_EXPORT tenon_str tenon_run_output(const tenon_run *run, const char *port);
TENON_EXPORT tenon_str tenon_run_result(tenon_run *run); /* see TENON_PORT_MAIN */

/* What it and the runs of its tools have spent so far. */
TENON_EXPORT tenon_usage tenon_run_usage(const tenon_run *run);

/* ---- Reading values ---- */

/* Each reads the part of a JSON text that a JSON Pointer names ("" for the whole). None converts
 * between types, rounds an integer or clamps. [any thread]
 * Fails: TENON_NOT_FOUND; TENON_INVALID for another type or for text that is not JSON; TENON_LIMIT
 *        for a number that does not fit. */
TENON_EXPORT tenon_status tenon_json_get(tenon_str *out, tenon_str json, const char *pointer);
TENON_EXPORT tenon_status tenon_json_bool(bool *out, tenon_str json, const char *pointer);
TENON_EXPORT tenon_status tenon_json_int(int64_t *out, tenon_str json, const char *pointer);
TENON_EXPORT tenon_status tenon_json_double(double *out, tenon_str json, const char *pointer);

/* Owns: the caller frees `*out` with free(). It ends in NUL; `len`, which may be NULL, tells of a
 * string that holds NULs of its own. */
TENON_EXPORT tenon_status tenon_json_string(char **out, size_t *len, tenon_str json,
                                            const char *pointer);

/* Plain text as a JSON string; NULL if memory ran out. Owns: the caller frees it with free(). */
TENON_EXPORT char *tenon_json_quote(tenon_str text);

#ifdef __cplusplus
}
#endif
#endif
