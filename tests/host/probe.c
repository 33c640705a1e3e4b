/* test/probe: a node that uses the host as its inputs say, and reports what it got. */
#include "base/error.h"
#include "json/json.h"

#include <stdlib.h>

enum { IN_PROVIDER, IN_PATH, IN_STREAM, IN_TIMES, IN_TOOL, IN_NUMBER, IN_COUNTED };
enum { OUT_DATA, OUT_STATUS, OUT_SETTINGS, OUT_NUMBER, OUT_STOPPED, OUT_RUNS };

static const tenon_port inputs[] = {
    {"provider", "{\"type\":\"string\"}", "Posts to it; empty is the default.", TENON_PORT_SETUP},
    {"path", "{\"type\":\"string\"}", "Where to post.", 0},
    {"stream", "{\"type\":\"boolean\"}", "Streams, up to a piece with END in it.", 0},
    {"times", "{\"type\":\"integer\"}", "How many requests to make in a row.", 0},
    {"tool", "{\"type\":\"string\"}", "Calls it.", 0},
    {"number", NULL, "Goes to the integer port, and the run finishes.", 0},
    {"counted", NULL, "Only tells one preparation from another.", TENON_PORT_SETUP},
};

static const tenon_port outputs[] = {
    {"data", NULL, "", TENON_PORT_MAIN},
    {"status", NULL, "", 0},
    {"settings", NULL, "", 0},
    {"number", "{\"type\":\"integer\"}", "", 0},
    {"stopped", NULL, "", 0},
    {"runs", NULL, "How many runs this preparation has had.", 0},
};

typedef struct plan {
    tenon_provider_info provider;
    uint64_t runs;
} plan;

typedef struct probe {
    arena memory;
    tenon_http_request request;
    long times;
    buf streamed;
} probe;

static str unquoted(str string)
{
    return (str){string.ptr + 1, string.len - 2};
}

static tenon_status prepare(void **prepared, const tenon_api *host, tenon_node *node,
                            const tenon_str *in, uint64_t unknown, tenon_error *err)
{
    (void)unknown;
    tenon_provider_info info = {.size = sizeof info};
    tenon_status status = in[IN_PROVIDER].len
                              ? host->provider(node, unquoted(in[IN_PROVIDER]), &info, err)
                              : TENON_OK;
    plan *p = status ? NULL : malloc(sizeof *p);
    if (!p)
        return status ? status : error_no_memory(err);
    *p = (plan){.provider = info};
    *prepared = p;
    return TENON_OK;
}

static void output_count(const tenon_api *host, tenon_run *run, size_t port, uint64_t count)
{
    buf text = {0};
    buf_add_uint(&text, count);
    host->output(run, port, buf_str(&text));
    buf_free(&text);
}

static void start(void **state, void *prepared, const tenon_api *host, tenon_run *run,
                  const tenon_str *in)
{
    plan *shared = prepared;
    output_count(host, run, OUT_RUNS, ++shared->runs);
    if (in[IN_NUMBER].len) {
        host->output(run, OUT_NUMBER, in[IN_NUMBER]);
        host->finish(run, NULL);
    }
    if (in[IN_TOOL].len)
        host->call_tool(run, 0, unquoted(in[IN_TOOL]), STR("{ \"n\": 1 }"));
    probe *p = *state = in[IN_PROVIDER].len ? calloc(1, sizeof *p) : NULL;
    if (!p)
        return;
    host->output(run, OUT_SETTINGS, shared->provider.settings);
    p->times = strtol(arena_copy(&p->memory, in[IN_TIMES]).ptr, NULL, 10);
    p->request = (tenon_http_request){
        .size = sizeof p->request,
        .flags = in[IN_STREAM].len ? TENON_HTTP_STREAM : 0,
        .provider = shared->provider.name,
        .method = STR("POST"),
        .url = arena_copy(&p->memory, in[IN_PATH].len ? unquoted(in[IN_PATH]) : STR("/chat")),
        .body = arena_copy(&p->memory, STR("{\"ask\":true}")),
        .key_header = STR("Authorization"),
        .key_prefix = STR("Bearer "),
    };
    host->http(run, 0, &p->request);
}

/* Each good reply costs 100 tokens and 0.5. */
static void on_reply(probe *p, const tenon_event *event)
{
    const tenon_api *host = event->host;
    bool again = event->failure ? event->failure->retryable : event->status >= 429;
    if (again && host->retry(event->run, "provider_error", 0) == TENON_OK) {
        p->streamed.len = 0;
        return;
    }
    if (event->status == 200 && !event->failure)
        host->spend(event->run, &(tenon_usage){60, 40, .calls = 1, .cost = 0.5, .priced = true});
    if (!event->failure && --p->times > 0) {
        host->http(event->run, 0, &p->request);
        return;
    }
    buf text = {0};
    buf_add(&p->streamed, event->data);
    json_write_string(&text, buf_str(&p->streamed));
    host->output(event->run, OUT_DATA, buf_str(&text));
    buf_free(&text);
    output_count(host, event->run, OUT_STATUS, (uint64_t)event->status);
    host->finish(event->run, event->failure);
}

static void on_event(void *state, const tenon_event *event)
{
    probe *p = state;
    if (event->kind == TENON_EVENT_STOP) {
        event->host->output(event->run, OUT_STOPPED, STR("true"));
    } else if (event->kind == TENON_EVENT_DATA) {
        buf_add(&p->streamed, event->data);
        if (str_find(event->data, STR("END")))
            event->host->end_stream(event->run);
    } else if (p) {
        on_reply(p, event);
    } else {
        if (!event->failure)
            event->host->output(event->run, OUT_DATA, event->data);
        event->host->finish(event->run, event->failure);
    }
}

static void destroy(void *state)
{
    probe *p = state;
    arena_free(&p->memory);
    buf_free(&p->streamed);
    free(p);
}

static const tenon_node_type probe_type = {
    .size = sizeof probe_type,
    .name = "test/probe",
    .inputs = inputs,
    .input_count = COUNT(inputs),
    .outputs = outputs,
    .output_count = COUNT(outputs),
    .prepare = prepare,
    .release = free,
    .start = start,
    .on_event = on_event,
    .destroy = destroy,
};

static const tenon_provider_type *provider_type(size_t index)
{
    static const tenon_provider_type types[] = {
        {sizeof *types, .name = "plain"},
        {sizeof *types, "acme", "https://acme.invalid/v1", {"ACME_KEY"}, NULL, true},
        {sizeof *types, "cloud", NULL, {"ACME_KEY"}, "cloud.invalid", true},
    };
    return index < COUNT(types) ? &types[index] : NULL;
}

static const tenon_node_type *const nodes[] = {&probe_type};

const tenon_module tenon_module_entry = {
    TENON_ABI, sizeof(tenon_module), nodes,
    1,         provider_type,        "{\"properties\":{\"model\":{\"type\":\"string\"}}}",
};
