#include "src/intercept.h"

#include "src/call.h"

#include <stdlib.h>

static watch *nearest_watch(const tenon_group *group)
{
    while (group && !group->watch)
        group = group->parent;
    return group ? group->watch : NULL;
}

/* ---- Stalls ---- */

static bool is_busy(const tenon_group *group);

static bool has_busy_operation(const tenon_run *run)
{
    for (list_link *link = run->ops.first; link; link = link->next) {
        const op *o = OWNER(link, op, link);
        if (o->seen && o->seen->held)
            continue;
        const tenon_group *within = call_composed_group(o);
        if (!within || is_busy(within))
            return true;
    }
    return false;
}

static bool is_busy(const tenon_group *group)
{
    if (group->kind == GROUP_RUN) {
        const tenon_run *run = OWNER(group, tenon_run, group);
        return !run->ended && (!run_is_live(run) || has_busy_operation(run));
    }
    for (list_link *link = group->children.first; link; link = link->next)
        if (is_busy(OWNER(link, tenon_group, sibling)))
            return true;
    return false;
}

static void check_for_stall(task *t)
{
    watch *w = OWNER(t, watch, check);
    if (w->held && !is_busy(w->group))
        w->interceptor.stalled(w->interceptor.user);
}

void intercept_look_for_stall(const tenon_group *group)
{
    watch *w = nearest_watch(group);
    if (!w || !w->held || !w->interceptor.stalled)
        return;
    w->check.run = check_for_stall;
    task_queue(&group->host->loop, &w->check);
}

/* ---- Holding and letting go ---- */

static void offer(task *t)
{
    op *o = OWNER(t, op, task);
    tenon_operation *seen = o->seen;
    if (!run_is_live(o->run))
        return;
    watch *w = seen->watch;
    group_write_path(&seen->path, w->group, &o->run->group);
    if (seen->path.failed || seen->target.failed || seen->settings.failed) {
        op_fail(o, &failure_no_memory);
        return;
    }
    seen->info.path = buf_str(&seen->path);
    seen->info.target = buf_str(&seen->target);
    seen->info.settings = buf_str(&seen->settings);
    seen->held = true;
    w->held++;
    seen->note = w->interceptor.begin(seen, &seen->info, w->interceptor.user);
    intercept_look_for_stall(w->group);
}

tenon_operation *intercept(op *o, tenon_operation_kind kind)
{
    watch *w = nearest_watch(&o->run->group);
    if (!w || !(w->interceptor.kinds & kind))
        return NULL;
    tenon_operation *seen = o->seen = calloc(1, sizeof *seen);
    if (!seen) {
        op_fail(o, &failure_no_memory);
        return NULL;
    }
    seen->op = o;
    seen->watch = w;
    seen->info = (tenon_operation_info){
        .size = sizeof seen->info,
        .kind = kind,
        .number = o->number,
        .repeatable = kind & (TENON_OPERATION_MODEL | TENON_OPERATION_FILE) ||
                      o->run->group.repetition == REPEAT_HARMLESS,
        .run_user = o->run->user,
    };
    list_append(&w->operations, &seen->link);
    o->task.run = offer;
    return seen;
}

static void let_go(tenon_operation *seen)
{
    seen->watch->held -= seen->held;
    seen->held = false;
}

void tenon_operation_perform(tenon_operation *seen)
{
    let_go(seen);
    op_perform(seen->op);
}

void tenon_operation_answer(tenon_operation *seen, const tenon_outcome *given)
{
    tenon_outcome outcome;
    copy_sized(&outcome, sizeof outcome, given);
    op *o = seen->op;
    let_go(seen);
    seen->answered = true;
    o->status = outcome.status;
    buf_add(&o->data, outcome.data);
    buf_add(&o->meta, outcome.meta);
    if (op_streams(o) && !o->data.failed)
        op_stream(o, o->data.len);
    op_fail(o, outcome.failure ? failure_copy(outcome.failure) : NULL);
}

/* ---- Ending ---- */

/* False if it has none. A result that came too late for its run still counts: it was paid for. */
static bool find_outcome(tenon_outcome *out, tenon_operation *seen)
{
    const op *o = seen->op;
    *out = (tenon_outcome){.size = sizeof *out};
    if (!o->done && !seen->sufficed) {
        bool timed_out = o->run->group.stop == STOP_TIMEOUT && !seen->held;
        out->failure = timed_out ? o->run->failure : NULL;
        return out->failure;
    }
    if (seen->streamed.len)
        buf_add(&seen->streamed, buf_str(&o->data));
    out->status = o->status;
    out->failure = o->failure;
    out->data = buf_str(seen->streamed.len ? &seen->streamed : &o->data);
    out->meta = buf_str(&o->meta);
    out->unusable = seen->unusable;
    return !seen->streamed.failed && !o->data.failed && !o->meta.failed;
}

static void part(tenon_operation *seen, watch *w)
{
    const tenon_interceptor *interceptor = &w->interceptor;
    tenon_outcome outcome;
    if (seen->note)
        interceptor->end(seen->note, find_outcome(&outcome, seen) ? &outcome : NULL,
                         interceptor->user);
    w->held -= seen->held;
    seen->held = false;
    list_remove(&seen->link);
    seen->note = NULL;
    seen->watch = NULL;
}

void intercept_end(op *o)
{
    tenon_operation *seen = o->seen;
    if (!seen)
        return;
    if (seen->watch)
        part(seen, seen->watch);
    buf_free(&seen->path);
    buf_free(&seen->target);
    buf_free(&seen->settings);
    buf_free(&seen->streamed);
    free(seen);
}

void watch_free(watch *w)
{
    if (!w)
        return;
    while (w->operations.first)
        part(OWNER(w->operations.first, tenon_operation, link), w);
    task_cancel(&w->check);
    free(w);
}
