#include "src/call.h"

#include "src/intercept.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MAX_CALL_DEPTH = 8 };

typedef struct mailbox {
    pthread_mutex_t lock;
    tenon_host *host; /* NULL once it is freed */
    list ended;
    atomic_size_t holds; /* the host and the calls */
} mailbox;

typedef struct call_op {
    op op;
    const scope_tool *tool;
    buf arguments;
    tenon_call *call; /* while the tool has it */
} call_op;

struct tenon_call {
    tenon_group group;
    call_op *op; /* NULL once the caller has gone */
    tenon_tool tool;
    void *run_user;
    buf arguments;
    uv_work_t work;
    pthread_t loop_thread;

    mailbox *mailbox;
    list_link in_mailbox;
    atomic_bool ended;
    atomic_int holds; /* the tool, and a worker thread's job */
    buf result;
    const tenon_failure *failure;
};

static void mailbox_release(mailbox *box)
{
    if (atomic_fetch_sub(&box->holds, 1) != 1)
        return;
    pthread_mutex_destroy(&box->lock);
    free(box);
}

static void call_release(tenon_call *call)
{
    if (atomic_fetch_sub(&call->holds, 1) != 1)
        return;
    mailbox_release(call->mailbox);
    buf_free(&call->arguments);
    buf_free(&call->result);
    failure_free(call->failure);
    free(call);
}

/* ---- Ending a call ---- */

static void post(tenon_call *call)
{
    mailbox *box = call->mailbox;
    atomic_store(&call->ended, true);
    pthread_mutex_lock(&box->lock);
    tenon_host *host = box->host;
    if (host) {
        list_append(&box->ended, &call->in_mailbox);
        if (pthread_equal(pthread_self(), call->loop_thread))
            task_queue(&host->loop, &host->read_mail);
        else
            uv_async_send(host->loop.bell);
    }
    pthread_mutex_unlock(&box->lock);
    if (!host)
        call_release(call);
}

void tenon_call_return(tenon_call *call, tenon_str result)
{
    buf_add(&call->result, result);
    post(call);
}

void tenon_call_fail(tenon_call *call, const char *code, tenon_str message)
{
    call->failure =
        failure_copy(&(tenon_failure){.code = code ? code : "tool_error", .message = message});
    post(call);
}

tenon_group *tenon_call_group(tenon_call *call)
{
    return &call->group;
}

void *tenon_call_user(const tenon_call *call)
{
    return call->run_user;
}

static const tenon_failure *take_result(call_op *c, buf *result)
{
    json_doc *doc = &c->op.run->group.host->doc;
    if (result->failed)
        return &failure_no_memory;
    const json *value = json_read(doc, buf_str(result), JSON_STRICT);
    if (!value) {
        tenon_error why;
        tenon_status status = json_error(doc, buf_str(result), &why);
        return failure_new(status == TENON_INVALID ? "tool_error" : error_code(status), false,
                           "the result of the tool \"%s\" cannot be read as JSON: %s",
                           c->tool->tool.name, why.message);
    }
    if (value->flags & JSON_SPACED || value->len != result->len) {
        json_write(&c->op.data, value);
    } else {
        c->op.data = *result;
        *result = (buf){0};
    }
    return NULL;
}

static void collect(tenon_call *call)
{
    call_op *c = call->op;
    if (c) {
        c->call = NULL;
        c->op.failure = call->failure ? call->failure : take_result(c, &call->result);
        call->failure = NULL;
        op_complete(&c->op);
    }
    group_close(&call->group);
    call_release(call);
}

static void read_mail(task *t)
{
    mailbox *box = OWNER(t, tenon_host, read_mail)->mailbox;
    for (;;) {
        pthread_mutex_lock(&box->lock);
        list_link *link = list_shift(&box->ended);
        pthread_mutex_unlock(&box->lock);
        if (!link)
            return;
        collect(OWNER(link, tenon_call, in_mailbox));
    }
}

bool mailbox_open(tenon_host *host)
{
    mailbox *box = calloc(1, sizeof *box);
    if (!box)
        return false;
    pthread_mutex_init(&box->lock, NULL);
    box->host = host;
    atomic_init(&box->holds, 1);
    host->mailbox = box;
    host->read_mail.run = read_mail;
    return true;
}

void mailbox_close(tenon_host *host)
{
    mailbox *box = host->mailbox;
    if (!box)
        return;
    pthread_mutex_lock(&box->lock);
    box->host = NULL;
    pthread_mutex_unlock(&box->lock);
    read_mail(&host->read_mail);
    task_cancel(&host->read_mail);
    mailbox_release(box);
}

/* ---- Making a call ---- */

static void invoke(tenon_call *call)
{
    call->tool.call(call, (str){buf_cstr(&call->arguments), call->arguments.len}, call->tool.user);
}

static void work(uv_work_t *job)
{
    invoke(OWNER(job, tenon_call, work));
}

static void after_work(uv_work_t *job, int code)
{
    (void)code;
    call_release(OWNER(job, tenon_call, work));
}

static void perform(op *o)
{
    call_op *c = (call_op *)o;
    tenon_host *host = o->run->group.host;
    tenon_call *call = calloc(1, sizeof *call);
    if (!call) {
        op_fail(o, &failure_no_memory);
        return;
    }
    group_open(&call->group, GROUP_CALL, host, &o->run->group);
    call->group.number = o->number;
    call->group.repetition =
        c->tool->tool.flags & TENON_TOOL_IDEMPOTENT ? REPEAT_HARMLESS : REPEAT_HARMFUL;
    call->op = c;
    call->run_user = o->run->user;
    call->tool = c->tool->tool;
    call->arguments = c->arguments;
    c->arguments = (buf){0};
    call->loop_thread = pthread_self();
    call->mailbox = host->mailbox;
    atomic_fetch_add(&host->mailbox->holds, 1);
    c->call = call;

    bool blocking = call->tool.flags & TENON_TOOL_BLOCKING;
    atomic_init(&call->holds, blocking ? 2 : 1);
    if (blocking)
        uv_queue_work(host->loop.uv, &call->work, work, after_work);
    else
        invoke(call);
}

static void abandon(tenon_call *call)
{
    call->op = NULL;
    group_stop(&call->group, STOP_CANCELLED, 0);
    if (atomic_load(&call->ended))
        return;
    if (call->tool.flags & TENON_TOOL_BLOCKING && uv_cancel((uv_req_t *)&call->work) == 0)
        post(call); /* the tool never saw it */
    else if (call->tool.cancel)
        call->tool.cancel(call, call->tool.user);
}

static void release(op *o)
{
    call_op *c = (call_op *)o;
    buf_free(&c->arguments);
    if (c->call)
        abandon(c->call);
}

static const op_kind call_kind = {sizeof(call_op), perform, release, .is_call = true};

const tenon_group *call_composed_group(const op *o)
{
    const tenon_call *call = o->kind->is_call ? ((const call_op *)o)->call : NULL;
    bool at_work = call && call->tool.flags & TENON_TOOL_COMPOSED && !atomic_load(&call->ended);
    return at_work ? &call->group : NULL;
}

static const tenon_failure *unknown_tool(const tenon_scope *scope, str name)
{
    suggestion near = {.wrong = name};
    for (size_t i = 0; i < scope->tool_count; i++)
        suggest_consider(&near, scope->tools[i]->info.name);
    return failure_new("tool_error", false, "there is no tool \"%.*s\"" SUGGEST_FORMAT,
                       STR_ARG(name), SUGGEST_ARG(near));
}

static const tenon_failure *describe(call_op *c, str name, str arguments)
{
    tenon_run *run = c->op.run;
    c->tool = table_get(&run->node->scope->tools_by_name, name);
    if (!c->tool)
        return unknown_tool(run->node->scope, name);
    if (run->group.depth >= MAX_CALL_DEPTH)
        return failure_new("limit_exceeded", false,
                           "the call to \"%.*s\" would nest tool calls more than %d deep",
                           STR_ARG(name), MAX_CALL_DEPTH);
    json_doc *doc = &run->group.host->doc;
    const json *object = json_read(doc, arguments.len ? arguments : STR("{}"), JSON_STRICT);
    if (!object && doc->status == TENON_NO_MEMORY)
        return &failure_no_memory;
    if (!json_is(object, JSON_OBJECT))
        return failure_new("invalid_input", false,
                           "the arguments of the tool \"%.*s\" are not a JSON object",
                           STR_ARG(name));
    json_write(&c->arguments, object);
    return c->arguments.failed ? &failure_no_memory : NULL;
}

static void show(call_op *c)
{
    const tenon_tool *tool = &c->tool->tool;
    tenon_operation *seen = intercept(&c->op, TENON_OPERATION_TOOL);
    if (seen) {
        buf_puts(&seen->target, tool->name);
        seen->info.body = buf_str(&c->arguments);
        seen->info.tool_flags = tool->flags;
        seen->info.repeatable = tool->flags & TENON_TOOL_IDEMPOTENT;
    } else if (tool->flags & TENON_TOOL_NEEDS_APPROVAL) {
        op_fail(&c->op, failure_new("tool_error", false,
                                    "the tool \"%s\" needs approval, and there is nobody to ask",
                                    tool->name));
    }
}

tenon_status call_queue(tenon_run *run, uint64_t tag, str name, str arguments)
{
    op *o;
    tenon_status status = op_queue(&o, run, tag, &call_kind);
    if (status)
        return status;
    const tenon_failure *failure = describe((call_op *)o, name, arguments);
    if (failure)
        op_fail(o, failure);
    else
        show((call_op *)o);
    return TENON_OK;
}
