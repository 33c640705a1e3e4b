/* A module built against the first plugin.h. It does one operation of each kind in turn, and gives
 * each result on a port of its own. */
#include "tenon/plugin.h"

#include <stdlib.h>

enum { REPLY, TOOL, FILE_TEXT, PROGRAM, PORT_COUNT };

static const tenon_port inputs[] = {
    {"arguments", "{\"type\":\"object\"}", "For the tool.", TENON_PORT_REQUIRED | TENON_PORT_SETUP},
};

static const tenon_port outputs[] = {
    [REPLY] = {"reply", NULL, "From the provider.", TENON_PORT_MAIN},
    [TOOL] = {"tool", NULL, "From the first tool.", 0},
    [FILE_TEXT] = {"file", NULL, "From value.json.", 0},
    [PROGRAM] = {"program", NULL, "From cat.", 0},
};

typedef struct found {
    tenon_provider_info provider;
    tenon_tool_info tool;
    const tenon_files *files;
    const tenon_processes *processes;
} found;

static tenon_status prepare(void **prepared, const tenon_api *host, tenon_node *node,
                            const tenon_str *in, uint64_t unknown, tenon_error *err)
{
    (void)in, (void)unknown;
    found f = {.provider.size = sizeof f.provider,
               .tool.size = sizeof f.tool,
               .files = host->extension(node, TENON_FILES),
               .processes = host->extension(node, TENON_PROCESSES)};
    if (!f.files || !f.processes || !host->tool(node, 0, &f.tool) ||
        host->provider(node, TENON_STR(""), &f.provider, err) ||
        host->type_output(node, REPLY, TENON_STR("{\"type\":\"integer\"}")))
        return TENON_INVALID;
    found *kept = *prepared = malloc(sizeof f);
    if (!kept)
        return TENON_NO_MEMORY;
    *kept = f;
    return TENON_OK;
}

static void start(void **state, void *prepared, const tenon_api *host, tenon_run *run,
                  const tenon_str *in)
{
    const found *f = *state = prepared;
    host->limit(run, 600000, 1000);
    host->call_tool(run, TOOL, f->tool.name, in[0]);
}

static void on_event(void *state, const tenon_event *event)
{
    const found *f = state;
    const tenon_api *host = event->host;
    tenon_run *run = event->run;
    if (event->kind != TENON_EVENT_DONE ||
        (event->status == 503 && !host->retry(run, "provider_error", 1)))
        return;
    if (event->failure) {
        host->finish(run, event->failure);
        return;
    }
    if (host->wanted(run, event->tag))
        host->output(run, event->tag, event->data);

    if (event->tag == TOOL) {
        f->files->read(run, FILE_TEXT, TENON_STR("value.json"));
    } else if (event->tag == FILE_TEXT) {
        tenon_process_request cat = {sizeof cat, TENON_STR("[\"cat\"]"), .input = TENON_STR("3")};
        f->processes->run(run, PROGRAM, &cat);
    } else if (event->tag == PROGRAM) {
        tenon_http_request request = {
            .size = sizeof request,
            .provider = f->provider.name,
            .method = TENON_STR("PUT"),
            .url = TENON_STR("/first"),
            .body = TENON_STR("hello"),
            .key_header = TENON_STR("X-Key"),
        };
        host->http(run, REPLY, &request);
    } else {
        tenon_usage usage = {0};
        host->spend(run, &(tenon_usage){.prompt_tokens = 5, .calls = 1});
        host->spent(run, &usage);
        if (host->observed(run) && usage.prompt_tokens == 5)
            host->emit(run, "spent", TENON_STR("{}"));
        host->finish(run, NULL);
    }
}

static const tenon_node_type first = {
    .size = sizeof first,
    .name = "abi/first",
    .description = "Uses what the first host offered.",
    .inputs = inputs,
    .input_count = 1,
    .outputs = outputs,
    .output_count = PORT_COUNT,
    .prepare = prepare,
    .release = free,
    .start = start,
    .on_event = on_event,
};

static const tenon_node_type *const nodes[] = {&first};
const tenon_module tenon_module_entry = {TENON_ABI, sizeof(tenon_module), .nodes = nodes,
                                         .node_count = 1};
