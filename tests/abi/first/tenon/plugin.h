/* The first plugin.h, less its comments. Modules built against it exist, so it never changes. */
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
#define TENON_STR(literal) ((tenon_str){"" literal, sizeof(literal) - 1})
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
