/* The node that makes one exchange of streamable HTTP: it sends a message, and reads what comes
 * back until that holds the reply. */
#include "base/sse.h"
#include "runner/mcp/link.h"

#include <stdlib.h>

enum { IN_URL, IN_HEADERS, IN_MESSAGE, IN_ID, IN_TIMEOUT_MS };
enum { OUT_STATUS, OUT_SESSION, OUT_REPLY, OUT_BODY };
enum { MAX_ANSWERS = 1000 };

static const tenon_port inputs[] = {
    [IN_URL] = {"url", NULL, "The server's address.", TENON_PORT_REQUIRED},
    [IN_HEADERS] = {"headers", NULL, "All of the request's headers.", TENON_PORT_REQUIRED},
    [IN_MESSAGE] = {"message", NULL, "What to post. With none, the session is deleted.", 0},
    [IN_ID] = {"id", NULL, "That of the reply to wait for, if any.", 0},
    [IN_TIMEOUT_MS] = {"timeoutMs", NULL, "For the whole exchange.", 0},
};

static const tenon_port outputs[] = {
    [OUT_STATUS] = {"status", NULL, "The HTTP status.", TENON_PORT_CHECKED},
    [OUT_SESSION] = {"session", NULL, "The reply's Mcp-Session-Id.", TENON_PORT_CHECKED},
    [OUT_REPLY] = {"reply", NULL, "The JSON-RPC reply, if one came.", TENON_PORT_CHECKED},
    [OUT_BODY] = {"body", NULL, "The text of a body that is no reply.", TENON_PORT_CHECKED},
};

typedef struct post {
    const tenon_api *host;
    tenon_run *run;
    arena memory;
    tenon_http_request request;
    uint64_t id;
    uint64_t answers; /* to the server's own requests; each has its number as its tag */
    bool has_head;
    bool is_stream;
    bool replied;
    sse events;
    buf body;
    buf scratch;
    json_doc doc;
} post;

static void fail(const tenon_api *host, tenon_run *run, const char *why)
{
    host->finish(run, &(tenon_failure){.size = sizeof(tenon_failure),
                                       .code = "limit_exceeded",
                                       .message = str_of(why)});
}

static void start(void **state, void *prepared, const tenon_api *host, tenon_run *run,
                  const tenon_str *in)
{
    (void)prepared;
    post *p = *state = calloc(1, sizeof *p);
    if (!p) {
        fail(host, run, "out of memory");
        return;
    }
    p->host = host;
    p->run = run;
    p->id = json_to_count(json_read(&p->doc, in[IN_ID], JSON_STRICT));
    host->limit(run, json_to_count(json_read(&p->doc, in[IN_TIMEOUT_MS], JSON_STRICT)), 0);
    p->request = (tenon_http_request){
        .size = sizeof p->request,
        .flags = TENON_HTTP_STREAM | TENON_HTTP_HEADERS,
        .method = in[IN_MESSAGE].len ? STR("POST") : STR("DELETE"),
        .url = json_string_copy(json_read(&p->doc, in[IN_URL], JSON_STRICT), &p->memory),
        .headers = arena_copy(&p->memory, in[IN_HEADERS]),
        .body = arena_copy(&p->memory, in[IN_MESSAGE]),
    };
    if (p->memory.failed || host->http(run, 0, &p->request))
        fail(host, run, "out of memory");
}

static void output_scratch(post *p, size_t port)
{
    if (!p->scratch.failed)
        p->host->output(p->run, port, buf_str(&p->scratch));
    p->scratch.len = 0;
}

static void read_head(post *p, const tenon_event *event)
{
    p->has_head = true;
    const json *headers = json_read(&p->doc, event->meta, JSON_STRICT);
    p->is_stream = str_contains_nocase(json_inner(json_get(headers, "content-type")),
                                       STR("text/event-stream"));
    if (json_get(headers, "mcp-session-id"))
        p->host->output(p->run, OUT_SESSION, json_text(json_get(headers, "mcp-session-id")));
    buf_add_uint(&p->scratch, (uint64_t)event->status);
    output_scratch(p, OUT_STATUS);
}

static void answer(post *p, const mcp_message *asked)
{
    mcp_write_answer(&p->scratch, asked);
    tenon_http_request request = p->request;
    request.flags = 0;
    request.body = arena_copy(&p->memory, buf_str(&p->scratch));
    p->scratch.len = 0;
    p->host->http(p->run, ++p->answers, &request);
}

static void take_message(post *p, str text)
{
    mcp_message m = mcp_read(&p->doc, text);
    if (m.kind == MCP_REQUEST && p->answers < MAX_ANSWERS)
        answer(p, &m);
    /* A server that could not read the request does not know its id. */
    p->replied = m.kind == MCP_REPLY &&
                 (json_is_set(m.id) ? p->id && json_to_count(m.id) == p->id : m.error != NULL);
    if (p->replied) {
        json_write(&p->scratch, p->doc.values);
        output_scratch(p, OUT_REPLY);
    }
}

static void take_bytes(post *p, str bytes)
{
    if (!p->is_stream)
        buf_add(&p->body, bytes);
    for (sse_event event; p->is_stream && !p->replied && sse_next(&p->events, &bytes, &event);)
        take_message(p, event.data);
}

static void take_end(post *p)
{
    if (p->is_stream)
        take_bytes(p, STR("\n\n"));
    else
        take_message(p, buf_str(&p->body));
    if (p->replied)
        return;
    json_write_string(&p->scratch, buf_str(&p->body));
    output_scratch(p, OUT_BODY);
}

static void on_event(void *state, const tenon_event *event)
{
    post *p = state;
    if (event->kind == TENON_EVENT_STOP || event->tag)
        return;
    if (event->failure && !p->replied) {
        p->host->finish(p->run, event->failure);
        return;
    }
    if (!p->has_head)
        read_head(p, event);
    take_bytes(p, event->data);
    if (event->kind == TENON_EVENT_DONE && !p->replied)
        take_end(p);
    if (sse_failed(&p->events) || p->body.failed || p->scratch.failed ||
        p->body.len > (size_t)MCP_MAX_MESSAGE_MIB << 20)
        fail(p->host, p->run, "the reply is too large");
    else if (event->kind == TENON_EVENT_DONE)
        p->host->finish(p->run, NULL);
    else if (p->replied)
        p->host->end_stream(p->run);
}

static void destroy(void *state)
{
    post *p = state;
    arena_free(&p->memory);
    sse_free(&p->events);
    buf_free(&p->body);
    buf_free(&p->scratch);
    json_doc_free(&p->doc);
    free(p);
}

static const tenon_node_type post_type = {
    .size = sizeof post_type,
    .name = "mcp/post",
    .inputs = inputs,
    .input_count = COUNT(inputs),
    .outputs = outputs,
    .output_count = COUNT(outputs),
    .start = start,
    .on_event = on_event,
    .destroy = destroy,
};

static const tenon_node_type *const types[] = {&post_type};

const tenon_module mcp_post_module = {
    .abi = TENON_ABI,
    .size = sizeof mcp_post_module,
    .nodes = types,
    .node_count = COUNT(types),
};
