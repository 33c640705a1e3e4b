#include "src/http/request.h"

#include "src/http/pool.h"
#include "src/intercept.h"

enum { MAX_REDIRECTS = 10 };

static tenon_host *host_of(const tenon_exchange *x)
{
    return x->op.run->group.host;
}

void request_complete(tenon_exchange *x, const tenon_failure *failure)
{
    /* In this order, the node can pause the provider before the next request takes the place. */
    x->op.failure = failure;
    op_complete(&x->op);
    if (x->provider)
        gate_leave(&x->provider->gate, &x->ticket);
}

static void transmit(tenon_exchange *x)
{
    tenon_host *host = host_of(x);
    reply_clear(&x->reply);
    x->in_transport = true;
    if (!host->transport.send) {
        pool_send(host, x);
        return;
    }
    tenon_transport_request request = {
        .size = sizeof request,
        .method = x->route->method,
        .url = x->route->url.whole.ptr,
        .headers = x->route->headers,
        .header_count = x->route->header_count,
        .body = x->body,
        .idle_timeout_ms = request_idle_ms(x),
    };
    host->transport.send(x, &request, host->transport.user);
}

/* With `may_finish`, libcurl reads the little that is left, to keep the connection. */
static void withdraw(tenon_exchange *x, bool may_finish)
{
    if (!x->in_transport)
        return;
    x->in_transport = false;
    const tenon_transport *transport = &host_of(x)->transport;
    if (!transport->send)
        pool_cancel(x->transfer, may_finish);
    else if (transport->cancel)
        transport->cancel(x, transport->user);
}

/* The budget may have been spent, or the run stopped, while the request waited. */
static bool admit(ticket *t, bool ok)
{
    tenon_exchange *x = OWNER(t, tenon_exchange, ticket);
    if (!run_is_live(x->op.run))
        return false;
    const tenon_failure *failure = ok ? group_check_budget(&x->op.run->group) : &failure_no_memory;
    if (failure)
        request_complete(x, failure);
    else
        transmit(x);
    return !failure;
}

static void resume(task *t)
{
    tenon_exchange *x = OWNER(t, tenon_exchange, resume);
    if (x->provider)
        gate_enter(&x->provider->gate, &x->ticket, x->attempts > 0);
    else if (run_is_live(x->op.run))
        transmit(x);
}

static void perform(op *o)
{
    tenon_exchange *x = (tenon_exchange *)o;
    const tenon_failure *failure = NULL;
    if (x->provider && x->provider->key_fault)
        failure = failure_copy(x->provider->key_fault);
    else if (x->provider)
        failure = group_check_budget(&o->run->group);
    if (failure)
        op_fail(o, failure);
    else if (!x->wait_ms)
        resume(&x->resume);
    else if (!timer_start(&x->timer, op_loop(o), &x->resume, x->wait_ms))
        op_fail(o, &failure_no_memory);
}

static void release(op *o)
{
    tenon_exchange *x = (tenon_exchange *)o;
    withdraw(x, false);
    if (x->provider)
        gate_leave(&x->provider->gate, &x->ticket);
    timer_free(&x->timer);
    task_cancel(&x->resume);
    reply_clear(&x->reply);
    route_release(x->route);
}

static const op_kind request_kind = {sizeof(tenon_exchange), perform, release, .is_call = false};

static tenon_status find_route(tenon_exchange *x, const tenon_http_request *request,
                               tenon_error *err)
{
    if (!request->provider.len)
        return route_plain(&x->route, request, err);
    tenon_status status =
        scope_find_provider(&x->provider, x->op.run->node->scope, request->provider, err);
    if (status || x->provider->key_fault)
        return status;
    return provider_route(&x->route, x->provider, request, err);
}

static void show(tenon_exchange *x, const tenon_http_request *request)
{
    tenon_operation *seen =
        intercept(&x->op, x->provider ? TENON_OPERATION_MODEL : TENON_OPERATION_HTTP);
    if (!seen)
        return;
    buf_add(&seen->target, x->provider ? x->provider->name : str_of(x->route->method));
    buf_putc(&seen->target, ' ');
    buf_add(&seen->target, request->url);
    seen->info.body = x->body;
    if (x->provider)
        return;
    buf_add(&seen->settings, request->headers);
    seen->info.repeatable |=
        x->op.run->group.repetition == REPEAT_UNSAID && route_only_reads(x->route);
}

tenon_status request_queue(tenon_run *run, uint64_t tag, const tenon_http_request *request)
{
    op *o;
    tenon_status status = op_queue(&o, run, tag, &request_kind);
    if (status)
        return status;
    tenon_exchange *x = (tenon_exchange *)o;
    x->flags = request->flags;
    o->wants_stream = request->flags & TENON_HTTP_STREAM;
    x->body = request->body;
    x->ticket = (ticket){.bytes = request->body.len, .admit = admit};
    x->resume.run = resume;
    tenon_error err;
    status = find_route(x, request, &err);
    if (status)
        op_fail(o, failure_from_error(status, &err));
    else
        show(x, request);
    return TENON_OK;
}

void request_redirect(tenon_exchange *x, str location)
{
    if (++x->redirects > MAX_REDIRECTS) {
        request_complete(x, failure_new("limit_exceeded", false, "%s: more than %d redirects",
                                        x->route->url.origin.ptr, MAX_REDIRECTS));
        return;
    }
    int code = x->op.status;
    bool as_get = code == 303 ? !route_only_reads(x->route)
                              : code < 303 && strcmp(x->route->method, "POST") == 0;
    route *next;
    tenon_error err;
    tenon_status status = route_redirect(&next, x->route, location, as_get, &err);
    if (status) {
        request_complete(x, failure_from_error(status, &err));
        return;
    }
    route_release(x->route);
    x->route = next;
    if (as_get)
        x->body = (str){0};
    x->op.status = 0;
    buf_free(&x->op.data);
    task_queue(op_loop(&x->op), &x->resume);
}

tenon_exchange *request_current(const tenon_run *run, tenon_event_kind kind)
{
    op *o = run->current;
    return o && o->kind == &request_kind && run->event == kind ? (tenon_exchange *)o : NULL;
}

bool request_was_answered(const tenon_exchange *x)
{
    return x->op.seen && x->op.seen->answered;
}

void request_end_stream(tenon_run *run)
{
    tenon_exchange *x = request_current(run, TENON_EVENT_DATA);
    if (!x)
        return;
    withdraw(x, true);
    x->op.data.len = 0;
    failure_free(x->op.failure);
    request_complete(x, NULL);
}

void request_spend(tenon_run *run, const tenon_usage *usage)
{
    tenon_exchange *x = request_current(run, run->event);
    if (!x || !x->provider)
        return;
    if (x->op.seen)
        x->op.seen->unusable = !usage->calls;
    if (request_was_answered(x))
        return;
    if (usage->calls)
        gate_note_answer(&x->provider->gate);
    gate_charge(&x->provider->gate, &x->ticket,
                (double)usage->prompt_tokens + (double)usage->completion_tokens);
}
