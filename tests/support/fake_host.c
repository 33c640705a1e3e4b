#include "support/fake_host.h"

#include "base/error.h"
#include "json/json.h"

#include <check.h>
#include <poll.h>
#include <stdlib.h>

/* A scripted reply, and the request that took it. */
typedef struct turn {
    fake_reply reply;
    fake_request request;
    tenon_exchange *exchange; /* while it is being answered */
    str unsent;
} turn;

typedef struct canned_tool {
    fake_host *host;
    const char *name;
    const char *result;
} canned_tool;

struct fake_host {
    tenon_host *host;
    tenon_scope *scope;
    tenon_group *group;
    tenon_node *node;
    tenon_run *run;
    bool ended;
    const char *cancel_on;
    tenon_failure refusal;

    arena memory;
    turn **turns;
    size_t turn_count;
    size_t turn_capacity;
    size_t request_count;
    buf tool_calls; /* these two are the items of a JSON array */
    buf events;
};

static const char *keep(fake_host *f, const char *text)
{
    return text ? arena_copy(&f->memory, str_of(text)).ptr : NULL;
}

/* Frees `text`. */
static str keep_buf(fake_host *f, buf *text)
{
    str kept = arena_copy(&f->memory, buf_str(text));
    buf_free(text);
    return kept;
}

/* ---- The transport ---- */

static str header_object(fake_host *f, const tenon_transport_request *request)
{
    buf object = {0};
    buf_putc(&object, '{');
    for (size_t i = 0; i < request->header_count; i++) {
        char *name = (char *)keep(f, request->headers[i].name);
        for (char *c = name; c && *c; c++)
            *c = to_lower(*c);
        json_put_string(&object, name, str_of(request->headers[i].value));
    }
    buf_putc(&object, '}');
    return keep_buf(f, &object);
}

static void give_headers(tenon_exchange *exchange, const char *lines)
{
    while (lines && *lines) {
        const char *end = strchrnul(lines, '\n'), *colon = strchr(lines, ':');
        ck_assert_msg(colon && colon < end, "a scripted header has no colon");
        tenon_exchange_header(exchange, str_between(lines, colon),
                              str_trim(str_between(colon + 1, end)));
        lines = *end ? end + 1 : end;
    }
}

static void take_request(tenon_exchange *exchange, const tenon_transport_request *request,
                         void *user)
{
    fake_host *f = user;
    ck_assert_msg(f->request_count < f->turn_count, "request %zu has no scripted reply: %.*s",
                  f->request_count + 1, request->body.len < 1500 ? (int)request->body.len : 1500,
                  request->body.len ? request->body.ptr : "");
    turn *t = f->turns[f->request_count++];
    t->request = (fake_request){str_of(keep(f, request->method)), str_of(keep(f, request->url)),
                                header_object(f, request), arena_copy(&f->memory, request->body)};
    t->exchange = exchange;
    t->unsent = str_of(t->reply.body);
    if (t->reply.failure && !t->reply.body)
        return;
    tenon_exchange_status(exchange, t->reply.status ? t->reply.status : 200);
    give_headers(exchange, t->reply.headers);
}

static void drop_request(tenon_exchange *exchange, void *user)
{
    fake_host *f = user;
    for (size_t i = 0; i < f->request_count; i++)
        if (f->turns[i]->exchange == exchange)
            f->turns[i]->exchange = NULL;
}

/* Gives the next piece of a reply, or its end. False if there is nothing to give. */
static bool advance(turn *t)
{
    if (!t->exchange || (!t->unsent.len && t->reply.stall))
        return false;
    if (t->unsent.len) {
        size_t split = t->reply.split, len = split && split < t->unsent.len ? split : t->unsent.len;
        bool taken = tenon_exchange_data(t->exchange, (str){t->unsent.ptr, len});
        t->unsent = str_after(t->unsent, taken ? len : t->unsent.len);
        return true;
    }
    tenon_failure failure = {sizeof failure, true, t->reply.failure,
                             .message = STR("the connection was lost")};
    tenon_exchange_end(t->exchange, t->reply.failure ? &failure : NULL);
    t->exchange = NULL;
    return true;
}

/* ---- Setting up ---- */

static void on_progress(const tenon_progress *progress, void *user)
{
    fake_host *f = user;
    json_write_comma(&f->events);
    buf_putc(&f->events, '{');
    json_put_string(&f->events, "event", str_of(progress->event));
    json_put_string(&f->events, "node", progress->node);
    buf_puts(&f->events, progress->fields.len > 2 ? "," : "");
    buf_add(&f->events, str_after(progress->fields, 1));
    if (f->cancel_on && strcmp(f->cancel_on, progress->event) == 0)
        tenon_run_cancel(f->run);
}

static void require(tenon_status status, const tenon_error *err)
{
    ck_assert_msg(status == TENON_OK, "%s %s", err->path, err->message);
}

fake_host *fake_host_new(const char *module)
{
    fake_host *f = calloc(1, sizeof *f);
    ck_assert(f != NULL);
    tenon_transport transport = {sizeof transport, TENON_TRANSPORT_NO_WAITS, take_request,
                                 drop_request, f};
    tenon_host_options options = {sizeof options, TENON_ALLOW_FILES | TENON_ALLOW_PROCESSES,
                                  .transport = &transport};
    tenon_group_options listening = {sizeof listening, .on_progress = on_progress, .user = f};
    if (module && !strchr(module, '/')) {
        buf path = {0};
        buf_printf(&path, BUILD_DIR "/lib/tenon/%s.so", module);
        module = keep_buf(f, &path).ptr;
    }
    tenon_error err = {0};
    require(tenon_host_new(&f->host, &options, &err), &err);
    require(tenon_host_load(f->host, module, &err), &err);
    require(tenon_scope_new(&f->scope, f->host, NULL, &err), &err);
    require(tenon_group_new(&f->group, f->host, &listening, &err), &err);
    return f;
}

void fake_host_free(fake_host *f)
{
    tenon_host_free(f->host);
    arena_free(&f->memory);
    buf_free(&f->tool_calls);
    buf_free(&f->events);
    free(f->turns);
    free(f);
}

void fake_add_provider(fake_host *f, const char *name, const char *settings)
{
    tenon_error err = {0};
    require(tenon_scope_add_provider(f->scope, name, str_of(settings), &err), &err);
}

static void call_canned(tenon_call *call, str arguments, void *user)
{
    const canned_tool *tool = user;
    buf *calls = &tool->host->tool_calls;
    json_write_comma(calls);
    buf_putc(calls, '{');
    json_put_string(calls, "tool", str_of(tool->name));
    json_put_raw(calls, "arguments", arguments);
    buf_putc(calls, '}');
    if (tool->result)
        tenon_call_return(call, str_of(tool->result));
    else
        tenon_call_fail(call, NULL, STR("it broke"));
}

void fake_add_tool(fake_host *f, const char *name, const char *parameters, const char *result)
{
    canned_tool *canned = arena_alloc(&f->memory, 1, sizeof *canned);
    ck_assert(canned != NULL);
    *canned = (canned_tool){f, keep(f, name), keep(f, result)};
    tenon_tool tool = {sizeof tool,
                       .name = name,
                       .description = "A canned tool.",
                       .parameters = parameters,
                       .call = call_canned,
                       .user = canned};
    tenon_error err = {0};
    require(tenon_scope_add_tool(f->scope, &tool, &err), &err);
}

void fake_add_reply(fake_host *f, fake_reply reply)
{
    turn *t = arena_alloc(&f->memory, 1, sizeof *t);
    ck_assert(t && array_grow(&f->turns, &f->turn_capacity, f->turn_count, sizeof t));
    reply.headers = keep(f, reply.headers);
    reply.body = keep(f, reply.body);
    reply.failure = keep(f, reply.failure);
    t->reply = reply;
    f->turns[f->turn_count++] = t;
}

void fake_cancel_on(fake_host *f, const char *event)
{
    f->cancel_on = keep(f, event);
}

/* ---- Running ---- */

static void on_end(tenon_run *run, void *user)
{
    (void)run;
    ((fake_host *)user)->ended = true;
}

const tenon_failure *fake_run_again(fake_host *f, const char *inputs)
{
    tenon_run_free(f->run);
    f->ended = false;
    tenon_run_options options = {sizeof options, f->group, .on_end = on_end, .user = f};
    tenon_error err = {0};
    require(tenon_run_start(&f->run, f->node, str_of(inputs), &options, &err), &err);
    for (tenon_host_step(f->host); !f->ended; tenon_host_step(f->host)) {
        bool busy = false;
        for (size_t i = 0; i < f->request_count; i++)
            busy |= advance(f->turns[i]);
        if (!busy)
            poll(&(struct pollfd){tenon_host_fd(f->host), POLLIN, 0}, 1,
                 tenon_host_timeout(f->host));
    }
    return tenon_run_failure(f->run);
}

const tenon_failure *fake_run(fake_host *f, const char *type, const char *inputs)
{
    tenon_run_free(f->run);
    tenon_node_free(f->node);
    f->run = NULL;
    f->node = NULL;
    tenon_error err = {0};
    tenon_status status = tenon_node_new(&f->node, f->scope, type, str_of(inputs), NULL, &err);
    if (!status)
        return fake_run_again(f, NULL);
    buf message = {0};
    buf_printf(&message, "%s%s%s", err.path, err.path[0] ? ": " : "", err.message);
    f->refusal = (tenon_failure){sizeof f->refusal, .code = error_code(status),
                                 .message = keep_buf(f, &message)};
    return &f->refusal;
}

/* ---- What happened ---- */

str fake_output(const fake_host *f, const char *port)
{
    return f->run ? tenon_run_output(f->run, port) : (str){0};
}

size_t fake_request_count(const fake_host *f)
{
    return f->request_count;
}

const fake_request *fake_request_at(const fake_host *f, size_t index)
{
    ck_assert_msg(index < f->request_count, "there was no request %zu", index);
    return &f->turns[index]->request;
}

static str as_array(fake_host *f, const buf *items)
{
    buf array = {0};
    buf_putc(&array, '[');
    buf_add(&array, buf_str(items));
    buf_putc(&array, ']');
    return keep_buf(f, &array);
}

str fake_tool_calls(fake_host *f)
{
    return as_array(f, &f->tool_calls);
}

str fake_events(fake_host *f, const char *event)
{
    const json *all = NULL;
    tenon_error err = {0};
    require(json_load(&all, &f->memory, as_array(f, &f->events), &err), &err);
    buf chosen = {0};
    JSON_EACH (item, all) {
        if (event && !json_string_is(json_get(item, "event"), event))
            continue;
        json_write_comma(&chosen);
        json_write(&chosen, item);
    }
    str array = as_array(f, &chosen);
    buf_free(&chosen);
    return array;
}

tenon_host *fake_real_host(const fake_host *f)
{
    return f->host;
}

tenon_scope *fake_scope(const fake_host *f)
{
    return f->scope;
}

tenon_node *fake_node(const fake_host *f)
{
    return f->node;
}
