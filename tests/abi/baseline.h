/* The ABI that is promised. Made by baseline.sh: do not edit. */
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
typedef struct tenon_str {
    const char *ptr;
    size_t len;
} tenon_str;
#ifdef __cplusplus
#define TENON_STR(literal) (tenon_str{"" literal, sizeof(literal) - 1})
#else
#define TENON_STR(literal) ((tenon_str){"" literal, sizeof(literal) - 1})
#endif
typedef enum tenon_status {
    TENON_OK = 0,
    TENON_NO_MEMORY,
    TENON_INVALID,
    TENON_INVALID_SCHEMA,
    TENON_NOT_FOUND,
    TENON_LIMIT,
    TENON_ENDED,
    TENON_BAD_MODULE,
    TENON_SYSTEM,
} tenon_status;
typedef struct tenon_error {
    char path[256];
    char message[512];
} tenon_error;
typedef struct tenon_failure {
    uint32_t size;
    bool retryable;
    const char *code;
    tenon_str message;
    tenon_str details;
} tenon_failure;
typedef struct tenon_usage {
    uint64_t prompt_tokens;
    uint64_t completion_tokens;
    uint64_t cached_tokens;
    uint64_t reasoning_tokens;
    uint64_t calls;
    double cost;
    bool priced;
} tenon_usage;
typedef struct tenon_node tenon_node;
typedef struct tenon_run tenon_run;
enum {
    TENON_HTTP_STREAM = 1 << 0,
    TENON_HTTP_HEADERS = 1 << 1,
};
typedef struct tenon_http_request {
    uint32_t size;
    uint32_t flags;
    tenon_str provider;
    tenon_str method;
    tenon_str url;
    tenon_str headers;
    tenon_str body;
    tenon_str key_header;
    tenon_str key_prefix;
} tenon_http_request;
typedef struct tenon_provider_info {
    uint32_t size;
    tenon_str name;
    tenon_str settings;
} tenon_provider_info;
typedef struct tenon_tool_info {
    uint32_t size;
    bool offered;
    tenon_str name;
    tenon_str description;
    tenon_str parameters;
} tenon_tool_info;
typedef struct tenon_api {
    uint32_t size;
    const void *(*extension)(tenon_node *node, const char *name);
    tenon_status (*provider)(tenon_node *node, tenon_str name, tenon_provider_info *out,
                             tenon_error *err);
    bool (*tool)(tenon_node *node, size_t index, tenon_tool_info *out);
    tenon_status (*type_output)(tenon_node *node, size_t port, tenon_str schema);
    tenon_status (*http)(tenon_run *run, uint64_t tag, const tenon_http_request *request);
    void (*end_stream)(tenon_run *run);
    tenon_status (*retry)(tenon_run *run, const char *reason, uint32_t wait_ms);
    tenon_status (*call_tool)(tenon_run *run, uint64_t tag, tenon_str name, tenon_str arguments);
    void (*limit)(tenon_run *run, uint64_t timeout_ms, uint64_t max_tokens);
    void (*spend)(tenon_run *run, const tenon_usage *usage);
    void (*spent)(tenon_run *run, tenon_usage *out);
    bool (*observed)(tenon_run *run);
    void (*emit)(tenon_run *run, const char *event, tenon_str fields);
    bool (*wanted)(tenon_run *run, size_t port);
    void (*output)(tenon_run *run, size_t port, tenon_str value);
    void (*finish)(tenon_run *run, const tenon_failure *failure);
} tenon_api;
#define TENON_FILES "tenon.files/1"
typedef struct tenon_files {
    uint32_t size;
    tenon_status (*read)(tenon_run *run, uint64_t tag, tenon_str path);
    tenon_status (*list)(tenon_run *run, uint64_t tag, tenon_str path);
} tenon_files;
#define TENON_PROCESSES "tenon.processes/1"
typedef struct tenon_process_request {
    uint32_t size;
    tenon_str arguments;
    tenon_str environment;
    tenon_str folder;
    tenon_str input;
} tenon_process_request;
typedef struct tenon_processes {
    uint32_t size;
    tenon_status (*run)(tenon_run *run, uint64_t tag, const tenon_process_request *request);
} tenon_processes;
typedef enum tenon_event_kind {
    TENON_EVENT_DATA,
    TENON_EVENT_DONE,
    TENON_EVENT_STOP,
} tenon_event_kind;
typedef struct tenon_event {
    uint32_t size;
    tenon_event_kind kind;
    const tenon_api *host;
    tenon_run *run;
    uint64_t tag;
    const tenon_failure *failure;
    int32_t status;
    tenon_str data;
    tenon_str meta;
} tenon_event;
enum {
    TENON_PORT_REQUIRED = 1 << 0,
    TENON_PORT_SETUP = 1 << 1,
    TENON_PORT_URL = 1 << 2,
    TENON_PORT_HEADERS = 1 << 3,
    TENON_PORT_PATH = 1 << 4,
    TENON_PORT_ARGUMENTS = 1 << 5,
    TENON_PORT_PROVIDERS = 1 << 6,
    TENON_PORT_TOOLS = 1 << 7,
    TENON_PORT_HOOK = 1 << 8,
    TENON_PORT_SCHEMA = 1 << 9,
    TENON_PORT_MAIN = 1 << 16,
    TENON_PORT_CHECKED = 1 << 17,
};
#define TENON_MAX_PORTS 64
typedef struct tenon_port {
    const char *name;
    const char *schema;
    const char *description;
    uint32_t flags;
} tenon_port;
typedef struct tenon_node_type {
    uint32_t size;
    const char *name;
    const char *description;
    const tenon_port *inputs;
    size_t input_count;
    const tenon_port *outputs;
    size_t output_count;
    tenon_status (*prepare)(void **prepared, const tenon_api *host, tenon_node *node,
                            const tenon_str *inputs, uint64_t unknown, tenon_error *err);
    void (*release)(void *prepared);
    void (*start)(void **state, void *prepared, const tenon_api *host, tenon_run *run,
                  const tenon_str *inputs);
    void (*on_event)(void *state, const tenon_event *event);
    void (*destroy)(void *state);
} tenon_node_type;
typedef struct tenon_provider_type {
    uint32_t size;
    const char *name;
    const char *base_url;
    const char *key_variables[2];
    const char *key_domain;
    bool key_required;
} tenon_provider_type;
typedef struct tenon_module {
    uint32_t abi;
    uint32_t size;
    const tenon_node_type *const *nodes;
    size_t node_count;
    const tenon_provider_type *(*provider_type)(size_t index);
    const char *provider_schema;
} tenon_module;
extern TENON_EXPORT const tenon_module tenon_module_entry;
#ifdef __cplusplus
}
#endif
#endif
#ifndef TENON_HOST_H
#define TENON_HOST_H
#ifdef __cplusplus
extern "C" {
#endif
typedef struct tenon_host tenon_host;
typedef struct tenon_scope tenon_scope;
typedef struct tenon_group tenon_group;
typedef struct tenon_call tenon_call;
TENON_EXPORT const char *tenon_version(void);
typedef struct tenon_exchange tenon_exchange;
typedef struct tenon_header {
    const char *name;
    const char *value;
} tenon_header;
typedef struct tenon_transport_request {
    uint32_t size;
    const char *method;
    const char *url;
    const tenon_header *headers;
    size_t header_count;
    tenon_str body;
    uint64_t idle_timeout_ms;
} tenon_transport_request;
enum {
    TENON_TRANSPORT_NO_WAITS = 1 << 0,
};
typedef struct tenon_transport {
    uint32_t size;
    uint32_t flags;
    void (*send)(tenon_exchange *exchange, const tenon_transport_request *request, void *user);
    void (*cancel)(tenon_exchange *exchange, void *user);
    void *user;
} tenon_transport;
TENON_EXPORT void tenon_exchange_status(tenon_exchange *exchange, int status);
TENON_EXPORT void tenon_exchange_header(tenon_exchange *exchange, tenon_str name, tenon_str value);
TENON_EXPORT bool tenon_exchange_data(tenon_exchange *exchange, tenon_str bytes);
TENON_EXPORT void tenon_exchange_end(tenon_exchange *exchange, const tenon_failure *failure);
enum {
    TENON_ALLOW_FILES = 1 << 0,
    TENON_ALLOW_PROCESSES = 1 << 1,
};
typedef struct tenon_host_options {
    uint32_t size;
    uint32_t allow;
    void *uv_loop;
    const tenon_transport *transport;
} tenon_host_options;
TENON_EXPORT tenon_status tenon_host_new(tenon_host **out, const tenon_host_options *options,
                                         tenon_error *err);
TENON_EXPORT void tenon_host_free(tenon_host *host);
TENON_EXPORT tenon_status tenon_host_load(tenon_host *host, const char *path, tenon_error *err);
TENON_EXPORT tenon_status tenon_host_add_module(tenon_host *host, const tenon_module *entry,
                                                tenon_error *err);
TENON_EXPORT const tenon_node_type *tenon_host_node_type(const tenon_host *host, size_t index);
TENON_EXPORT tenon_str tenon_host_provider_schema(tenon_host *host);
TENON_EXPORT void tenon_host_run(tenon_host *host);
TENON_EXPORT int tenon_host_fd(const tenon_host *host);
TENON_EXPORT int tenon_host_timeout(const tenon_host *host);
TENON_EXPORT void tenon_host_step(tenon_host *host);
TENON_EXPORT tenon_status tenon_scope_new(tenon_scope **out, tenon_host *host, const char *folder,
                                          tenon_error *err);
TENON_EXPORT void tenon_scope_free(tenon_scope *scope);
TENON_EXPORT tenon_status tenon_scope_add_provider(tenon_scope *scope, const char *name,
                                                   tenon_str settings, tenon_error *err);
enum {
    TENON_TOOL_BLOCKING = 1 << 0,
    TENON_TOOL_HIDDEN = 1 << 1,
    TENON_TOOL_IDEMPOTENT = 1 << 2,
    TENON_TOOL_NEEDS_APPROVAL = 1 << 3,
    TENON_TOOL_COMPOSED = 1 << 4,
};
typedef struct tenon_tool {
    uint32_t size;
    uint32_t flags;
    const char *name;
    const char *description;
    const char *parameters;
    void (*call)(tenon_call *call, tenon_str arguments, void *user);
    void (*cancel)(tenon_call *call, void *user);
    void *user;
} tenon_tool;
TENON_EXPORT tenon_status tenon_scope_add_tool(tenon_scope *scope, const tenon_tool *tool,
                                               tenon_error *err);
TENON_EXPORT void tenon_call_return(tenon_call *call, tenon_str result);
TENON_EXPORT void tenon_call_fail(tenon_call *call, const char *code, tenon_str message);
TENON_EXPORT tenon_group *tenon_call_group(tenon_call *call);
TENON_EXPORT void *tenon_call_user(const tenon_call *call);
typedef struct tenon_operation tenon_operation;
typedef enum tenon_operation_kind {
    TENON_OPERATION_MODEL = 1 << 0,
    TENON_OPERATION_HTTP = 1 << 1,
    TENON_OPERATION_TOOL = 1 << 2,
    TENON_OPERATION_FILE = 1 << 3,
    TENON_OPERATION_PROCESS = 1 << 4,
} tenon_operation_kind;
typedef struct tenon_operation_info {
    uint32_t size;
    tenon_operation_kind kind;
    tenon_str path;
    uint32_t number;
    uint32_t tool_flags;
    bool repeatable;
    tenon_str target;
    tenon_str settings;
    tenon_str body;
    void *run_user;
} tenon_operation_info;
typedef struct tenon_outcome {
    uint32_t size;
    int32_t status;
    const tenon_failure *failure;
    tenon_str data;
    tenon_str meta;
    bool unusable;
} tenon_outcome;
typedef struct tenon_interceptor {
    uint32_t size;
    uint32_t kinds;
    void *(*begin)(tenon_operation *operation, const tenon_operation_info *info, void *user);
    void (*end)(void *note, const tenon_outcome *outcome, void *user);
    void (*stalled)(void *user);
    void *user;
} tenon_interceptor;
TENON_EXPORT void tenon_operation_perform(tenon_operation *operation);
TENON_EXPORT void tenon_operation_answer(tenon_operation *operation, const tenon_outcome *outcome);
typedef struct tenon_progress {
    uint32_t size;
    const char *event;
    tenon_str node;
    tenon_str fields;
} tenon_progress;
typedef struct tenon_group_options {
    uint32_t size;
    tenon_group *parent;
    const char *name;
    uint64_t timeout_ms;
    uint64_t max_tokens;
    double max_cost;
    void (*on_progress)(const tenon_progress *progress, void *user);
    void *user;
    const tenon_interceptor *interceptor;
    uint64_t patience_ms;
    bool idempotent;
} tenon_group_options;
TENON_EXPORT tenon_status tenon_group_new(tenon_group **out, tenon_host *host,
                                          const tenon_group_options *options, tenon_error *err);
TENON_EXPORT void tenon_group_free(tenon_group *group);
TENON_EXPORT void tenon_group_cancel(tenon_group *group);
TENON_EXPORT tenon_usage tenon_group_usage(const tenon_group *group);
TENON_EXPORT void tenon_group_spend(tenon_group *group, const tenon_usage *usage);
TENON_EXPORT bool tenon_group_cost_is_spent(const tenon_group *group);
typedef struct tenon_node_options {
    uint32_t size;
    bool as_tool;
    uint64_t late_inputs;
    uint64_t unread_outputs;
} tenon_node_options;
TENON_EXPORT tenon_status tenon_node_new(tenon_node **out, tenon_scope *scope, const char *type,
                                         tenon_str inputs, const tenon_node_options *options,
                                         tenon_error *err);
TENON_EXPORT void tenon_node_free(tenon_node *node);
TENON_EXPORT tenon_str tenon_node_output_type(const tenon_node *node, const char *port);
typedef struct tenon_run_options {
    uint32_t size;
    tenon_group *group;
    const char *name;
    void (*on_end)(tenon_run *run, void *user);
    void *user;
} tenon_run_options;
TENON_EXPORT tenon_status tenon_run_start(tenon_run **out, tenon_node *node, tenon_str inputs,
                                          const tenon_run_options *options, tenon_error *err);
TENON_EXPORT const tenon_failure *tenon_run_wait(tenon_run *run);
TENON_EXPORT void tenon_run_cancel(tenon_run *run);
TENON_EXPORT void tenon_run_free(tenon_run *run);
TENON_EXPORT const tenon_failure *tenon_run_failure(const tenon_run *run);
TENON_EXPORT tenon_str tenon_run_output(const tenon_run *run, const char *port);
TENON_EXPORT tenon_str tenon_run_result(tenon_run *run);
TENON_EXPORT tenon_usage tenon_run_usage(const tenon_run *run);
TENON_EXPORT tenon_status tenon_json_get(tenon_str *out, tenon_str json, const char *pointer);
TENON_EXPORT tenon_status tenon_json_bool(bool *out, tenon_str json, const char *pointer);
TENON_EXPORT tenon_status tenon_json_int(int64_t *out, tenon_str json, const char *pointer);
TENON_EXPORT tenon_status tenon_json_double(double *out, tenon_str json, const char *pointer);
TENON_EXPORT tenon_status tenon_json_string(char **out, size_t *len, tenon_str json,
                                            const char *pointer);
TENON_EXPORT char *tenon_json_quote(tenon_str text);
#ifdef __cplusplus
}
#endif
#endif
