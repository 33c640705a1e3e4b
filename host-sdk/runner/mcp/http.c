/* The link to a server that speaks streamable HTTP. */
#include "base/utf8.h"
#include "runner/mcp/link.h"

#include <stdlib.h>
#include <sys/queue.h>

enum {
    UNAWAITED_MS = 1000, /* for a cancellation or a farewell, which closing waits for */
    BODY_IN_MESSAGE = 200,
};

typedef struct exchange {
    TAILQ_ENTRY(exchange) siblings;
    struct remote *remote;
    tenon_run *run;
    uint64_t id;
    bool is_notification;
    bool in_session;
} exchange;

typedef struct remote {
    mcp_link link;
    tenon_node *post;
    const mcp_settings *settings;
    mcp_listener listener;
    TAILQ_HEAD(, exchange) exchanges;
    buf session; /* a JSON string, or empty */
    bool closed;
} remote;

static void exchange_free(exchange *x)
{
    TAILQ_REMOVE(&x->remote->exchanges, x, siblings);
    tenon_run_free(x->run);
    free(x);
}

static void free_if_over(remote *r)
{
    if (!r->closed || !TAILQ_EMPTY(&r->exchanges))
        return;
    buf_free(&r->session);
    free(r);
}

/* ---- Outcomes ---- */

static void write_status(buf *out, const remote *r, int64_t status, const mcp_message *reply,
                         const json *body)
{
    buf said = {0};
    if (reply->error)
        mcp_write_error(&said, reply->error);
    else
        json_decode(&said, body);
    secrets_blank(&r->settings->secrets, &said, SECRET_IN_FAILURE);
    str start = str_trim(utf8_cut(buf_str(&said), BODY_IN_MESSAGE));
    buf_printf(out, "answered with HTTP status %d%s%s%.*s", (int)status,
               status < 300 ? " but no reply" : "", start.len ? ": " : "", STR_ARG(start));
    buf_free(&said);
}

/* The protocol asks for 404, and many servers give 400. */
static bool tells_of_expiry(int64_t status, str words)
{
    return status == 404 || (status == 400 && str_contains_nocase(words, STR("session")));
}

static mcp_outcome read_outcome(const exchange *x, json_doc *doc, buf *problem)
{
    remote *r = x->remote;
    const tenon_failure *failure = tenon_run_failure(x->run);
    if (failure) {
        buf_printf(problem, "did not answer: %.*s", STR_ARG(failure->message));
        return (mcp_outcome){.problem = buf_str(problem)};
    }
    int64_t status = 0;
    tenon_json_int(&status, tenon_run_output(x->run, "status"), "");
    mcp_message reply = mcp_read(doc, tenon_run_output(x->run, "reply"));
    if (status < 300 && (reply.kind == MCP_REPLY || x->is_notification)) {
        str session = tenon_run_output(x->run, "session");
        if (session.len && !r->link.version && json_get(reply.result, "protocolVersion")) {
            r->session.len = 0;
            buf_add(&r->session, session);
        }
        return (mcp_outcome){.result = reply.result, .error = reply.error};
    }
    const json *body =
        reply.error ? NULL : json_read(doc, tenon_run_output(x->run, "body"), JSON_STRICT);
    write_status(problem, r, status, &reply, body);
    return (mcp_outcome){
        .error = reply.error,
        .problem = buf_str(problem),
        .expired = x->in_session && tells_of_expiry(status, buf_str(problem)),
    };
}

static void on_exchange_end(tenon_run *run, void *user)
{
    (void)run;
    exchange *x = user;
    remote *r = x->remote;
    uint64_t id = x->id;
    x->id = 0; /* so that the listener can neither withdraw it nor, by closing, free it */
    if (id) {
        json_doc doc = {0};
        buf problem = {0};
        mcp_outcome outcome = read_outcome(x, &doc, &problem);
        if (problem.failed)
            outcome.problem = STR("cannot be heard for want of memory");
        r->listener.on_outcome(r->listener.user, id, &outcome);
        buf_free(&problem);
        json_doc_free(&doc);
    }
    exchange_free(x);
    free_if_over(r);
}

/* ---- Sending ---- */

/* Settings made for other clients often repeat the headers that the protocol fixes. */
static bool is_protocols(str header)
{
    return str_eq_nocase(header, STR("Accept")) || str_eq_nocase(header, STR("Content-Type")) ||
           str_eq_nocase(header, STR("MCP-Protocol-Version"));
}

static void write_headers(buf *out, const remote *r, str more)
{
    json_write_key(out, "headers");
    buf_putc(out, '{');
    JSON_EACH (header, r->settings->headers) {
        if (is_protocols(json_inner(json_key(header))))
            continue;
        json_write_comma(out);
        buf_add(out, str_between(json_key(header)->text, str_end(json_text(header))));
    }
    json_put_string(out, "Accept", STR("application/json, text/event-stream"));
    json_put_string(out, "Content-Type", STR("application/json"));
    if (r->link.version) {
        json_put_string(out, "MCP-Protocol-Version", str_of(r->link.version));
        json_put_raw(out, "Mcp-Session-Id", buf_str(&r->session));
    }
    if (more.len)
        json_write_comma(out);
    buf_add(out, more);
    buf_putc(out, '}');
}

static bool send_message(mcp_link *link, const mcp_outgoing *message)
{
    remote *r = (remote *)link;
    if (!link->version)
        r->session.len = 0;
    exchange *x = calloc(1, sizeof *x);
    if (!x)
        return false;
    *x = (exchange){.remote = r,
                    .id = message->id,
                    .is_notification = message->is_notification,
                    .in_session = r->session.len > 0};
    TAILQ_INSERT_TAIL(&r->exchanges, x, siblings);

    buf inputs = {0};
    buf_putc(&inputs, '{');
    json_put_raw(&inputs, "url", json_text(r->settings->url));
    write_headers(&inputs, r, message->headers);
    json_put_raw(&inputs, "message", message->text);
    json_put_uint(&inputs, "id", message->is_notification ? 0 : message->id);
    json_put_uint(&inputs, "timeoutMs", message->id ? 0 : UNAWAITED_MS);
    buf_putc(&inputs, '}');
    tenon_run_options options = {.size = sizeof options, .on_end = on_exchange_end, .user = x};
    bool sent = !inputs.failed && !r->session.failed &&
                !tenon_run_start(&x->run, r->post, buf_str(&inputs), &options, NULL);
    buf_free(&inputs);
    if (!sent)
        exchange_free(x);
    return sent;
}

static void withdraw(mcp_link *link, uint64_t id)
{
    exchange *x = TAILQ_FIRST(&((remote *)link)->exchanges);
    while (x && x->id != id)
        x = TAILQ_NEXT(x, siblings);
    if (x)
        exchange_free(x);
}

static void close_link(mcp_link *link)
{
    remote *r = (remote *)link;
    for (exchange *x = TAILQ_FIRST(&r->exchanges), *next; x; x = next) {
        next = TAILQ_NEXT(x, siblings);
        if (x->id)
            exchange_free(x);
    }
    if (r->session.len && link->version)
        send_message(link, &(mcp_outgoing){0});
    r->closed = true;
    free_if_over(r);
}

mcp_link *mcp_http_open(tenon_node *post, const mcp_settings *settings, mcp_listener listener,
                        buf *problem)
{
    remote *r = malloc(sizeof *r);
    if (!r) {
        buf_puts(problem, "cannot be reached for want of memory");
        return NULL;
    }
    *r = (remote){.link = {.send = send_message, .withdraw = withdraw, .close = close_link},
                  .post = post,
                  .settings = settings,
                  .listener = listener};
    TAILQ_INIT(&r->exchanges);
    return &r->link;
}
