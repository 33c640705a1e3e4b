/* acme/embeddings: a node from outside Tenon. It asks the default provider for a text's vector. */
#include <stdio.h>
#include <stdlib.h>
#include <tenon/plugin.h>

enum { MODEL, TEXT };

static const tenon_port inputs[] = {
    [MODEL] = {"model", "{\"type\":\"string\"}", "The embedding model.", TENON_PORT_REQUIRED},
    [TEXT] = {"text", "{\"type\":\"string\"}", "The text to embed.", TENON_PORT_REQUIRED},
};

static const tenon_port outputs[] = {
    {"reply", "{\"type\":\"object\",\"required\":[\"data\"]}", "The provider's reply.",
     TENON_PORT_MAIN},
};

/* A pipeline that has no provider is refused here, before anything runs. */
static tenon_status prepare(void **prepared, const tenon_api *host, tenon_node *node,
                            const tenon_str *in, uint64_t unknown, tenon_error *err)
{
    (void)in, (void)unknown;
    tenon_provider_info found = {.size = sizeof found};
    tenon_status status = host->provider(node, TENON_STR(""), &found, err);
    if (status != TENON_OK)
        return status;
    tenon_provider_info *kept = malloc(sizeof *kept);
    if (!kept)
        return TENON_NO_MEMORY;
    *kept = found;
    *prepared = kept;
    return TENON_OK;
}

static void fail(const tenon_api *host, tenon_run *run, const char *code, tenon_str message)
{
    tenon_failure failure = {sizeof failure, .code = code, .message = message};
    host->finish(run, &failure);
}

static void start(void **state, void *prepared, const tenon_api *host, tenon_run *run,
                  const tenon_str *in)
{
    const tenon_provider_info *provider = prepared;
    /* Inputs are JSON text already, so they go into the body as they are. The host borrows the body
     * until the reply has come, so the body is the run's state. */
    size_t size = sizeof "{\"model\":,\"input\":}" + in[MODEL].len + in[TEXT].len;
    char *body = *state = malloc(size);
    if (!body) {
        fail(host, run, "internal", TENON_STR("out of memory"));
        return;
    }
    snprintf(body, size, "{\"model\":%.*s,\"input\":%.*s}", (int)in[MODEL].len, in[MODEL].ptr,
             (int)in[TEXT].len, in[TEXT].ptr);

    tenon_http_request request = {
        .size = sizeof request,
        .provider = provider->name,
        .method = TENON_STR("POST"),
        .url = TENON_STR("/embeddings"),
        .headers = TENON_STR("{\"Content-Type\":\"application/json\"}"),
        .body = {body, size - 1},
        .key_header = TENON_STR("Authorization"),
        .key_prefix = TENON_STR("Bearer "),
    };
    host->http(run, 0, &request);
}

static void on_event(void *state, const tenon_event *event)
{
    (void)state;
    const tenon_api *host = event->host;
    if (event->kind == TENON_EVENT_STOP)
        return;
    if (event->status == 429 && host->retry(event->run, "rate_limited", 0) == TENON_OK)
        return;

    if (event->failure) {
        host->finish(event->run, event->failure);
    } else if (event->status != 200) {
        fail(host, event->run, "provider_error", event->data);
    } else {
        host->output(event->run, 0, event->data);
        host->finish(event->run, NULL);
    }
}

static const tenon_node_type embeddings = {
    .size = sizeof embeddings,
    .name = "acme/embeddings",
    .description = "Turns a text into a vector.",
    .inputs = inputs,
    .input_count = sizeof inputs / sizeof *inputs,
    .outputs = outputs,
    .output_count = sizeof outputs / sizeof *outputs,
    .prepare = prepare,
    .release = free,
    .start = start,
    .on_event = on_event,
    .destroy = free,
};

static const tenon_node_type *const nodes[] = {&embeddings};

const tenon_module tenon_module_entry = {
    .abi = TENON_ABI,
    .size = sizeof(tenon_module),
    .nodes = nodes,
    .node_count = 1,
};
