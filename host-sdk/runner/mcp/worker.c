#include "runner/mcp/worker.h"

#include "base/error.h"
#include "runner/mcp/session.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/queue.h>

enum { MAX_PAGES = 1000 };

/* Something for the thread to do. `run` takes it over. */
typedef struct order {
    STAILQ_ENTRY(order) siblings;
    void (*run)(struct order *o);
    mcp_worker *worker;
    size_t server;
    tenon_call *call;
    const json *tool;
    buf arguments;
    mcp_listing *listing;
    mcp_signal listed;
    size_t pages;
} order;

struct mcp_worker {
    const mcp_settings *servers;
    size_t count;
    pthread_t thread;
    uv_async_t bell;

    pthread_mutex_t lock;
    STAILQ_HEAD(, order) orders;
    bool stopping;
    mcp_signal stopped;

    /* The thread's own, once it runs. */
    uv_loop_t loop;
    tenon_host *host;
    tenon_node *post;
    mcp_session *sessions[];
};

static void order_free(order *o)
{
    buf_free(&o->arguments);
    free(o);
}

static bool place(order given)
{
    order *o = malloc(sizeof *o);
    if (!o)
        return false;
    *o = given;
    mcp_worker *w = given.worker;
    pthread_mutex_lock(&w->lock);
    STAILQ_INSERT_TAIL(&w->orders, o, siblings);
    pthread_mutex_unlock(&w->lock);
    uv_async_send(&w->bell);
    return true;
}

/* ---- Listing tools ---- */

static void take_page(void *user, const json *result, str problem);

static void ask_for_page(order *o, const json *cursor)
{
    buf members = {0};
    json_put_raw(&members, "cursor", json_text(cursor));
    o->listing->tools.failed |= members.failed;
    mcp_session_ask(o->worker->sessions[o->server],
                    &(mcp_question){.method = "tools/list",
                                    .members = buf_str(&members),
                                    .timeout_ms = o->worker->servers[o->server].startup_ms,
                                    .on_end = take_page,
                                    .user = o});
    buf_free(&members);
}

static void take_page(void *user, const json *result, str problem)
{
    order *o = user;
    mcp_listing *listing = o->listing;
    const json *tools = json_get(result, "tools"), *cursor = json_get(result, "nextCursor");
    JSON_EACH (tool, tools) {
        json_write_comma(&listing->tools);
        json_write(&listing->tools, tool);
    }
    if (!result) {
        buf_add(&listing->problem, problem.len ? problem : STR("failed"));
    } else if (!json_is(tools, JSON_ARRAY)) {
        buf_puts(&listing->problem, "answered with no list of tools");
    } else if (++o->pages > MAX_PAGES || listing->tools.len > (size_t)MCP_MAX_MESSAGE_MIB << 20) {
        buf_printf(&listing->problem, "lists its tools in more than %d pages or %d MiB", MAX_PAGES,
                   MCP_MAX_MESSAGE_MIB);
    } else if (json_is_set(cursor)) {
        ask_for_page(o, cursor);
        return;
    }
    buf_putc(&listing->tools, ']');
    const secrets *hidden = &o->worker->servers[o->server].secrets;
    secrets_blank(hidden, &listing->tools, SECRET_IN_SUCCESS);
    secrets_blank(hidden, &listing->problem, SECRET_IN_FAILURE);
    o->listed.raise(o->listed.user);
    order_free(o);
}

static void run_list(order *o)
{
    buf_putc(&o->listing->tools, '[');
    ask_for_page(o, NULL);
}

void mcp_worker_list(mcp_worker *w, mcp_listing *out, mcp_signal listed)
{
    for (size_t i = 0; i < w->count; i++) {
        if (place((order){
                .run = run_list, .worker = w, .server = i, .listing = &out[i], .listed = listed}))
            continue;
        out[i].tools.failed = true;
        listed.raise(listed.user);
    }
}

/* ---- Calling tools ---- */

static void fail_for_memory(tenon_call *call)
{
    tenon_call_fail(call, "internal", STR("out of memory"));
}

static void take_result(void *user, const json *result, str problem)
{
    order *o = user;
    const mcp_settings *server = &o->worker->servers[o->server];
    buf text = {0};
    bool succeeded = result && mcp_write_result(&text, result);
    if (!result)
        buf_printf(&text, "the MCP server \"%s\" %.*s", server->name.ptr, STR_ARG(problem));
    secrets_blank(&server->secrets, &text, succeeded ? SECRET_IN_SUCCESS : SECRET_IN_FAILURE);
    if (text.failed)
        fail_for_memory(o->call);
    else if (succeeded)
        tenon_call_return(o->call, buf_str(&text));
    else
        tenon_call_fail(o->call, NULL, buf_str(&text));
    buf_free(&text);
    order_free(o);
}

static void run_call(order *o)
{
    const mcp_settings *server = &o->worker->servers[o->server];
    buf members = {0}, headers = {0};
    json_put_raw(&members, "name", json_text(json_get(o->tool, "name")));
    json_put_raw(&members, "arguments", buf_str(&o->arguments));
    if (server->url) {
        json_doc doc = {0};
        const json *arguments = json_read(&doc, buf_str(&o->arguments), JSON_STRICT);
        mcp_write_call_headers(&headers, o->tool, arguments);
        headers.failed |= !arguments;
        json_doc_free(&doc);
    }
    buf_free(&o->arguments);
    if (members.failed || headers.failed)
        take_result(o, NULL, STR("cannot be asked for want of memory"));
    else
        mcp_session_ask(o->worker->sessions[o->server],
                        &(mcp_question){.method = "tools/call",
                                        .members = buf_str(&members),
                                        .headers = buf_str(&headers),
                                        .timeout_ms = server->call_ms,
                                        .on_end = take_result,
                                        .user = o,
                                        .key = o->call});
    buf_free(&members);
    buf_free(&headers);
}

void mcp_worker_call(mcp_worker *w, size_t server, const json *tool, tenon_call *call,
                     str arguments)
{
    order o = {.run = run_call, .worker = w, .server = server, .call = call, .tool = tool};
    buf_add(&o.arguments, arguments);
    if (!o.arguments.failed && place(o))
        return;
    buf_free(&o.arguments);
    fail_for_memory(call);
}

/* The call may have ended meanwhile. A later one at the same address is behind this in the queue.
 */
static void run_cancel(order *o)
{
    mcp_session_cancel(o->worker->sessions[o->server], o->call);
    order_free(o);
}

void mcp_worker_cancel(mcp_worker *w, size_t server, tenon_call *call)
{
    place((order){.run = run_cancel, .worker = w, .server = server, .call = call});
}

/* ---- The thread ---- */

static void wind_up(mcp_worker *w)
{
    for (size_t i = 0; i < w->count; i++)
        mcp_session_free(w->sessions[i]);
    uv_close((uv_handle_t *)&w->bell, NULL);
}

static void on_bell(uv_async_t *bell)
{
    mcp_worker *w = bell->data;
    pthread_mutex_lock(&w->lock);
    order *o = STAILQ_FIRST(&w->orders);
    STAILQ_INIT(&w->orders);
    bool stopping = w->stopping;
    pthread_mutex_unlock(&w->lock);
    for (order *next; o; o = next) {
        next = STAILQ_NEXT(o, siblings);
        o->run(o);
    }
    if (stopping)
        wind_up(w);
}

/* The first run lasts until the servers are gone; the second lets the host's handles close. */
static void run_to_end(mcp_worker *w)
{
    uv_run(&w->loop, UV_RUN_DEFAULT);
    tenon_host_free(w->host);
    uv_run(&w->loop, UV_RUN_DEFAULT);
    uv_loop_close(&w->loop);
}

static void *work(void *worker)
{
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, NULL);
    mcp_worker *w = worker;
    run_to_end(w);
    if (w->stopped.raise)
        w->stopped.raise(w->stopped.user);
    return NULL;
}

static tenon_status open_sessions(mcp_worker *w, tenon_error *err)
{
    tenon_host_options options = {.size = sizeof options, .uv_loop = &w->loop};
    tenon_scope *scope = NULL;
    tenon_status status = tenon_host_new(&w->host, &options, err);
    if (!status)
        status = tenon_host_add_module(w->host, &mcp_post_module, err);
    if (!status)
        status = tenon_scope_new(&scope, w->host, NULL, err);
    if (!status)
        status =
            tenon_node_new(&w->post, scope, mcp_post_module.nodes[0]->name, STR("{}"), NULL, err);
    for (size_t i = 0; i < w->count && !status; i++)
        if (!(w->sessions[i] = mcp_session_new(&w->loop, w->post, &w->servers[i])))
            status = error_no_memory(err);
    return status;
}

static tenon_status refused(int code, tenon_error *err)
{
    return error_set(err, TENON_SYSTEM, "cannot start the MCP client: %s", uv_strerror(code));
}

static tenon_status start_thread(mcp_worker *w, tenon_error *err)
{
    int code = uv_async_init(&w->loop, &w->bell, on_bell);
    if (code)
        return refused(code, err);
    w->bell.data = w;
    tenon_status status = open_sessions(w, err);
    if (!status && (code = pthread_create(&w->thread, NULL, work, w)))
        status = refused(-code, err);
    if (status)
        wind_up(w);
    return status;
}

static void release(mcp_worker *w)
{
    pthread_mutex_destroy(&w->lock);
    free(w);
}

tenon_status mcp_worker_start(mcp_worker **out, const mcp_settings *servers, size_t count,
                              tenon_error *err)
{
    mcp_worker *w = calloc(1, sizeof *w + count * sizeof *w->sessions);
    if (!w)
        return error_no_memory(err);
    w->servers = servers;
    w->count = count;
    STAILQ_INIT(&w->orders);
    pthread_mutex_init(&w->lock, NULL);
    int code = uv_loop_init(&w->loop);
    tenon_status status = code ? refused(code, err) : start_thread(w, err);
    if (!status) {
        *out = w;
        return TENON_OK;
    }
    if (!code)
        run_to_end(w);
    release(w);
    return status;
}

void mcp_worker_stop(mcp_worker *w, mcp_signal stopped)
{
    /* Rung under the lock, as the bell is closed as soon as the thread has seen `stopping`. */
    pthread_mutex_lock(&w->lock);
    if (!w->stopping) {
        w->stopping = true;
        w->stopped = stopped;
        uv_async_send(&w->bell);
    }
    pthread_mutex_unlock(&w->lock);
}

void mcp_worker_free(mcp_worker *w)
{
    if (!w)
        return;
    mcp_worker_stop(w, (mcp_signal){0});
    pthread_join(w->thread, NULL);
    release(w);
}
