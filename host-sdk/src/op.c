#include "src/op.h"

#include "src/intercept.h"

#include <stdlib.h>

static void perform(task *t)
{
    op *o = OWNER(t, op, task);
    if (run_is_live(o->run))
        o->kind->perform(o);
}

static void schedule(op *o, void (*step)(task *))
{
    o->task.run = step;
    task_queue(op_loop(o), &o->task);
}

void op_perform(op *o)
{
    schedule(o, perform);
}

tenon_status op_queue(op **out, tenon_run *run, uint64_t tag, const op_kind *kind)
{
    if (!run_is_live(run))
        return TENON_ENDED;
    op *o = calloc(1, kind->size);
    if (!o)
        return TENON_NO_MEMORY;
    o->kind = kind;
    o->run = run;
    o->tag = tag;
    o->number = kind->is_call ? ++run->call_count : ++run->op_count;
    list_append(&run->ops, &o->link);
    op_perform(o);
    *out = o;
    return TENON_OK;
}

static void clear_result(op *o)
{
    failure_free(o->failure);
    o->failure = NULL;
    o->status = 0;
    buf_free(&o->data);
    buf_free(&o->meta);
}

void op_free(op *o)
{
    list_remove(&o->link);
    intercept_end(o);
    o->kind->release(o);
    task_cancel(&o->task);
    clear_result(o);
    free(o);
}

static void send_event(op *o, tenon_event_kind kind, str data)
{
    tenon_event event = {
        .kind = kind,
        .tag = o->tag,
        .failure = kind == TENON_EVENT_DONE ? o->failure : NULL,
        .status = o->status,
        .data = data,
        .meta = buf_str(&o->meta),
    };
    o->run->current = o;
    run_send(o->run, &event);
    o->run->current = NULL;
}

static void deliver_data(op *o)
{
    size_t count = o->streamed;
    o->streamed = 0;
    if (o->seen && o->seen->note)
        buf_add(&o->seen->streamed, (str){o->data.ptr, count});
    send_event(o, TENON_EVENT_DATA, (str){o->data.ptr, count});
    if (o->seen)
        o->seen->sufficed = o->run->phase == RUN_FINISHED;
    o->data.len = o->data.len > count ? o->data.len - count : 0;
    memmove(o->data.ptr, o->data.ptr + count, o->data.len);
    if (o->done)
        task_queue(op_loop(o), &o->task);
}

static void deliver_end(op *o)
{
    if (o->data.failed || o->meta.failed) {
        clear_result(o);
        o->failure = &failure_no_memory;
    }
    send_event(o, TENON_EVENT_DONE, o->failure ? STR("") : buf_str(&o->data));
    if (o->done)
        op_free(o);
    else
        clear_result(o);
}

static void deliver(task *t)
{
    op *o = OWNER(t, op, task);
    tenon_run *run = o->run;
    if (!run_is_live(run))
        return;
    if (o->streamed)
        deliver_data(o);
    else
        deliver_end(o);
    run_settle(run);
}

void op_complete(op *o)
{
    o->done = true;
    schedule(o, deliver);
}

void op_fail(op *o, const tenon_failure *failure)
{
    failure_free(o->failure);
    o->failure = failure;
    op_complete(o);
}

void op_stream(op *o, size_t count)
{
    o->streamed = count;
    if (count)
        schedule(o, deliver);
}

void op_repeat(op *o)
{
    o->done = false;
    if (o->seen) {
        buf_free(&o->seen->streamed);
        o->seen->unusable = false;
    }
    op_perform(o);
}
