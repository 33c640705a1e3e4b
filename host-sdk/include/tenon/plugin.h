/* The Tenon plugin ABI: all that a host and a module know of each other.
 *
 * A module is a shared object that exports one symbol, tenon_module_entry. It holds node types.
 * A node is a state machine with no I/O and no clock: it queues tagged operations on its host,
 * gets their results as events, and finishes once.
 *
 * These rules hold for every declaration below.
 *  - Values are UTF-8 JSON text.
 *  - A pointer is lent for the length of the call that passes it, unless "Owns" says otherwise.
 *  - All calls, in both directions, are made on the host's loop thread. The host never calls a
 *    run's functions from inside a call that the same run made.
 *  - A struct that starts with `size` only ever gains members at its end, and whoever fills it
 *    sets `size` to its sizeof. Other structs never change within one TENON_ABI. */
#ifndef TENON_PLUGIN_H
#define TENON_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TENON_ABI 1
#define TENON_EXPORT __attribute__((visibility("default")))

/* Bytes that need not end in NUL. As a JSON value, length 0 means absent. */
typedef struct tenon_str {
    const char *ptr;
    size_t len;
} tenon_str;

/* A tenon_str from a string literal. */
#ifdef __cplusplus
#define TENON_STR(literal) (tenon_str{"" literal, sizeof(literal) - 1})
#else
#define TENON_STR(literal) ((tenon_str){"" literal, sizeof(literal) - 1})
#endif

typedef enum tenon_status {
    TENON_OK = 0,
    TENON_NO_MEMORY,
    TENON_INVALID,        /* an argument or an input is wrong */
    TENON_INVALID_SCHEMA, /* a JSON Schema or a field list is faulty */
    TENON_NOT_FOUND,
    TENON_LIMIT,      /* past a stated limit of size, depth or count */
    TENON_ENDED,      /* the run has finished, or is being stopped */
    TENON_BAD_MODULE, /* the file is not a module that this host can use */
    TENON_SYSTEM,     /* the operating system refused */
} tenon_status;

/* Why a call failed. The caller provides it; both texts end in NUL. */
typedef struct tenon_error {
    char path[256];    /* JSON Pointer to the fault in what was passed, or empty */
    char message[512]; /* the cause, and what to change */
} tenon_error;

/* Why a run or an operation failed. Users see it as a FunctionError. */
typedef struct tenon_failure {
    uint32_t size;
    bool retryable;    /* the same run might succeed later */
    const char *code;  /* such as "schema_mismatch"; docs/errors.md has the list */
    tenon_str message; /* plain text */
    tenon_str details; /* a JSON object, or absent */
} tenon_failure;

/* What was spent at providers. */
typedef struct tenon_usage {
    uint64_t prompt_tokens;     /* cached ones included */
    uint64_t completion_tokens; /* reasoning included */
    uint64_t cached_tokens;
    uint64_t reasoning_tokens;
    uint64_t calls;
    double cost;
    bool priced; /* some call had a price, so `cost` has meaning */
} tenon_usage;

typedef struct tenon_node tenon_node; /* a node type with its constant inputs, ready to run */
typedef struct tenon_run tenon_run;   /* one run of a node */

/* ---- What the host offers ---- */

enum {
    TENON_HTTP_STREAM = 1 << 0,  /* deliver a 2xx body in TENON_EVENT_DATA as it arrives */
    TENON_HTTP_HEADERS = 1 << 1, /* deliver the reply's headers */
};

typedef struct tenon_http_request {
    uint32_t size;
    uint32_t flags;
    /* With a provider, `url` is a path and query under its base URL, and the host adds the
     * provider's headers, applies its limits and follows no redirect. */
    tenon_str provider;
    tenon_str method;
    tenon_str url;
    tenon_str headers; /* a JSON object of strings, or absent */
    tenon_str body;    /* Owns: the node, which keeps it unchanged until TENON_EVENT_DONE */
    /* Where the provider's key goes, if it has one: the header "<key_header>: <key_prefix><key>".
     * The node never sees the key. */
    tenon_str key_header;
    tenon_str key_prefix;
} tenon_http_request;

typedef struct tenon_provider_info {
    uint32_t size;
    tenon_str name;
    tenon_str settings; /* a JSON object: `type`, and the fields of tenon_module.provider_schema */
} tenon_provider_info;

typedef struct tenon_tool_info {
    uint32_t size;
    bool offered; /* this node may offer it to a model without being told to by name */
    tenon_str name;
    tenon_str description; /* plain text */
    tenon_str parameters;  /* a field list or a JSON Schema; absent: the tool takes none */
} tenon_tool_info;

/* The host's functions. The table outlives every node.
 *
 * A function with a `tag` queues an operation. One TENON_EVENT_DONE bearing that tag follows,
 * unless the run ends first. Whatever is wrong with the operation itself (an unknown tool, a bad
 * URL) is told in that event. Queueing fails only with TENON_NO_MEMORY or TENON_ENDED, and then
 * no event follows. */
typedef struct tenon_api {
    uint32_t size;

    /* Finds an extension, such as TENON_FILES. NULL if the host lacks or withholds it. */
    const void *(*extension)(tenon_node *node, const char *name);

    /* Finds a provider: by name, or the default one if `name` is empty. The caller sets out->size.
     * Owns:  the host; the texts last as long as the node.
     * Fails: TENON_NOT_FOUND, and `err` says which providers there are. */
    tenon_status (*provider)(tenon_node *node, tenon_str name, tenon_provider_info *out,
                             tenon_error *err);

    /* Describes the host's tools, counting from 0; false past the last. The caller sets out->size.
     * Owns: the host; the texts last as long as the node. */
    bool (*tool)(tenon_node *node, size_t index, tenon_tool_info *out);

    /* Narrows the type of an output port to a JSON Schema.
     * Fails: TENON_NO_MEMORY, TENON_INVALID for no such port, TENON_INVALID_SCHEMA.
     * [inside prepare] */
    tenon_status (*type_output)(tenon_node *node, size_t port, tenon_str schema);

    /* Queues an HTTP request. Any status is a success, with the body in the event's `data`. */
    tenon_status (*http)(tenon_run *run, uint64_t tag, const tenon_http_request *request);

    /* Says that a streamed reply holds nothing more of use. No more data follows, and its
     * TENON_EVENT_DONE comes next, without waiting for the server.
     * [inside on_event, for TENON_EVENT_DATA] */
    void (*end_stream)(tenon_run *run);

    /* Queues the provider request that has just ended once more, under the same tag, and with the
     * body still lent. The host waits first: for the reply's Retry-After, else `wait_ms` if that
     * is not 0, else by back-off. `reason` is a failure code, for the host's "retry" event.
     * Fails: TENON_LIMIT if the provider's retries are spent or the wait would be too long.
     * [inside on_event, for TENON_EVENT_DONE] */
    tenon_status (*retry)(tenon_run *run, const char *reason, uint32_t wait_ms);

    /* Queues a call to a tool. `arguments` is a JSON object; the event's `data` is a JSON value. */
    tenon_status (*call_tool)(tenon_run *run, uint64_t tag, tenon_str name, tenon_str arguments);

    /* Tightens the run's limits; 0 leaves one as it is. After `timeout_ms` the run is stopped. Once
     * it and the runs of its tools have spent `max_tokens`, their provider requests fail with
     * "budget_exceeded". */
    void (*limit)(tenon_run *run, uint64_t timeout_ms, uint64_t max_tokens);

    /* Charges the provider reply that has just ended to this run and to all that contain it.
     * [inside on_event] */
    void (*spend)(tenon_run *run, const tenon_usage *usage);

    /* What this run and the runs of its tools have spent. */
    void (*spent)(tenon_run *run, tenon_usage *out);

    /* Whether anyone listens to `emit`, so that a node can skip building what nobody reads. */
    bool (*observed)(tenon_run *run);

    /* Tells listeners of progress. `fields` is a JSON object on one line. */
    void (*emit)(tenon_run *run, const char *event, tenon_str fields);

    /* Whether anyone reads an output port. One that nobody reads may be left unset. */
    bool (*wanted)(tenon_run *run, size_t port);

    /* Sets an output port. If the value is not JSON of the port's type, or memory runs out, the run
     * fails with "internal" whatever finish() is told. */
    void (*output)(tenon_run *run, size_t port, tenon_str value);

    /* Ends the run, in success if `failure` is NULL. Operations still pending are dropped, and no
     * event follows. A failed run keeps its ports, but for those marked TENON_PORT_MAIN. */
    void (*finish)(tenon_run *run, const tenon_failure *failure);
} tenon_api;

/* Extension: reading files. A failure has the code "invalid_input" or "limit_exceeded". */
#define TENON_FILES "tenon.files/1"
typedef struct tenon_files {
    uint32_t size;
    /* The event's `data` is the bytes of a regular file. */
    tenon_status (*read)(tenon_run *run, uint64_t tag, tenon_str path);
    /* The event's `data` is a JSON array of a folder's entries, sorted by name. Each is
     * {"name": string, "type": "file" | "folder" | "other", "size": bytes}. */
    tenon_status (*list)(tenon_run *run, uint64_t tag, tenon_str path);
} tenon_files;

/* Extension: running programs, with no shell. None outlives its run. */
#define TENON_PROCESSES "tenon.processes/1"
typedef struct tenon_process_request {
    uint32_t size;
    tenon_str arguments;   /* a JSON array of strings, the program first */
    tenon_str environment; /* a JSON object of strings to add, or absent */
    tenon_str folder;      /* its working directory as plain text, or empty */
    tenon_str input;       /* the bytes of its standard input */
} tenon_process_request;

typedef struct tenon_processes {
    uint32_t size;
    /* The event has the exit `status` (128 + N after signal N), standard output in `data` and
     * standard error in `meta`. A program that cannot start is the failure "process_failed". */
    tenon_status (*run)(tenon_run *run, uint64_t tag, const tenon_process_request *request);
} tenon_processes;

/* ---- What a module offers ---- */

typedef enum tenon_event_kind {
    TENON_EVENT_DATA, /* the next bytes of a streamed reply */
    TENON_EVENT_DONE, /* an operation has ended */
    /* The run is cancelled or out of time, as `failure` says. This is its last event: the node may
     * set ports to report what it did. The run then ends in that failure, without finish(). */
    TENON_EVENT_STOP,
} tenon_event_kind;

typedef struct tenon_event {
    uint32_t size;
    tenon_event_kind kind;
    const tenon_api *host;
    tenon_run *run;
    uint64_t tag;
    const tenon_failure *failure; /* NULL if the operation gave a result */
    int32_t status;               /* an HTTP status or an exit status */
    tenon_str data;               /* the body, less what TENON_EVENT_DATA delivered; or a result */
    tenon_str meta;               /* under TENON_HTTP_HEADERS: a JSON object, names in lower case */
} tenon_event;

enum {
    /* Inputs. */
    TENON_PORT_REQUIRED = 1 << 0,
    /* `prepare` depends on it. Where its value differs from run to run, the host prepares anew. */
    TENON_PORT_SETUP = 1 << 1,
    /* What its strings are, so that a host can encode or refuse the values that it puts in them. */
    TENON_PORT_URL = 1 << 2,
    TENON_PORT_HEADERS = 1 << 3,
    TENON_PORT_PATH = 1 << 4,
    TENON_PORT_ARGUMENTS = 1 << 5,
    /* What it names or holds, so that a host can check it and an editor can offer choices. */
    TENON_PORT_PROVIDERS = 1 << 6,
    TENON_PORT_TOOLS = 1 << 7,  /* tools for a model; `prefix*` is a pattern; absent: the offered */
    TENON_PORT_HOOK = 1 << 8,   /* a tool that the node calls itself, and no model should see */
    TENON_PORT_SCHEMA = 1 << 9, /* a field list or a JSON Schema */

    /* Outputs. The node's result as a tool is its main port, or an object of several. */
    TENON_PORT_MAIN = 1 << 16,
    /* The node vouches that each value is JSON on one line that fits the port's type. The host
     * then spares itself reading it again. */
    TENON_PORT_CHECKED = 1 << 17,
};

#define TENON_MAX_PORTS 64

typedef struct tenon_port {
    const char *name;
    const char *schema; /* a JSON Schema; NULL takes any value. Its `default` is only shown */
    const char *description;
    uint32_t flags;
} tenon_port;

/* `inputs` below has one value for each input port, in the table's order. The host has checked each
 * against its port's schema, and it is on one line. */
typedef struct tenon_node_type {
    uint32_t size;
    const char *name; /* such as "ai/chat" */
    const char *description;
    const tenon_port *inputs;
    size_t input_count;
    const tenon_port *outputs;
    size_t output_count;

    /* Does the work that all runs share, and types the output ports. Optional.
     * `inputs` holds the TENON_PORT_SETUP inputs and the other constant ones. Bit N of `unknown` is
     * set if setup input N will be known only later: the host then wants the faults and the port
     * types that can be told already, and never starts what this call makes.
     * Fails: with a path in `err` that starts at the input's name, such as "/outputSchema/0". */
    tenon_status (*prepare)(void **prepared, const tenon_api *host, tenon_node *node,
                            const tenon_str *inputs, uint64_t unknown, tenon_error *err);

    /* Frees what prepare made, after the last of its runs is destroyed. Optional. */
    void (*release)(void *prepared);

    /* Begins a run: queues an operation or finishes. What it stores in `*state` is passed below. */
    void (*start)(void **state, void *prepared, const tenon_api *host, tenon_run *run,
                  const tenon_str *inputs);

    /* Optional for a node that always finishes inside start. A run that returns from either with
     * nothing pending and no finish() fails with "internal". */
    void (*on_event)(void *state, const tenon_event *event);

    /* Frees a run's state: once, after the run has ended, if `state` is not NULL. Optional. */
    void (*destroy)(void *state);
} tenon_node_type;

/* A kind of provider that a module can talk to: what a host needs in order to reach one. */
typedef struct tenon_provider_type {
    uint32_t size;
    const char *name;
    const char *base_url; /* NULL: the user must give one */
    /* The environment variables that usually hold its key. Such a key is sent to the type's own
     * origin only: that of `base_url` or, lacking one, an https host that ends in `key_domain`. */
    const char *key_variables[2];
    const char *key_domain;
    bool key_required; /* at its own origin */
} tenon_provider_type;

/* Owns: the module; everything here lasts until it is unloaded. */
typedef struct tenon_module {
    uint32_t abi; /* TENON_ABI; the first member in every version */
    uint32_t size;
    const tenon_node_type *const *nodes;
    size_t node_count;

    /* The provider types that its nodes know, counting from 0; NULL past the last. Optional. */
    const tenon_provider_type *(*provider_type)(size_t index);
    /* A JSON Schema whose `properties` are the provider fields that its nodes read. */
    const char *provider_schema;
} tenon_module;

extern TENON_EXPORT const tenon_module tenon_module_entry;

#ifdef __cplusplus
}
#endif
#endif
