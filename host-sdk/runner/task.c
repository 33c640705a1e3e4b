#include "runner/task.h"

#include "base/error.h"
#include "runner/condition.h"
#include "runner/journal/mask.h"
#include "runner/journal/overseer.h"

/* What a server or a program says of a failure often quotes the key that it was given. */
static void mask_failure(task *t)
{
    const mask *hidden = t->step->owner->secrets;
    failure cause;
    if (!hidden || !task_failed(t, &cause))
        return;
    buf message = {0}, details = {0};
    mask_text(&message, hidden, cause.message);
    mask_text(&details, hidden, cause.details);
    cause.message = buf_str(&message);
    cause.details = details.failed ? (str){0} : buf_str(&details);
    const failure *without = failure_keep(&cause, STR(""), STR(""));
    failure_free(t->refusal);
    t->refusal = without;
    buf_free(&message);
    buf_free(&details);
}

task_state task_refuse(task *t, tenon_status status, const tenon_error *err)
{
    failure cause = failure_of_error(status, err);
    t->refusal = failure_keep(&cause, STR(""), STR(""));
    mask_failure(t);
    return TASK_ENDED;
}

task_state task_admit(task *t, const frame *view)
{
    for (condition *c = t->step->conditions; c; c = c->next) {
        if (c->per_item != (view->item != NULL))
            continue;
        bool holds = false;
        tenon_error err;
        tenon_status status = condition_test(&holds, c, view, &err);
        if (status)
            return task_refuse(t, status, &err);
        if (!holds)
            return TASK_SKIPPED;
    }
    return TASK_RUNNING;
}

/* ---- Starting ---- */

static void on_run_end(tenon_run *run, void *user)
{
    (void)run;
    task *t = user;
    mask_failure(t);
    t->on_end(t);
}

static void on_child_end(flow *child, void *user)
{
    (void)child;
    task *t = user;
    mask_failure(t);
    t->on_end(t);
}

static task_state refuse_for_key(task *t)
{
    const provider *keyless = t->step->keyless;
    tenon_error err;
    error_set(&err, TENON_INVALID, "provider \"%s\" has no key: set the environment variable %.*s",
              keyless->name.ptr, STR_ARG(keyless->unset_key));
    failure cause = {.code = "provider_auth", .message = str_of(err.message)};
    t->refusal = failure_keep(&cause, STR(""), STR(""));
    return TASK_ENDED;
}

static task_state start_child(task *t, traced inputs, tenon_group *group, const char *name)
{
    flow_options options = {
        .group = {.parent = group, .name = name},
        .on_end = on_child_end,
        .user = t,
        .given = &inputs,
        .oversight = t->oversight,
    };
    const json *checked = NULL;
    tenon_error err;
    tenon_status status = pipeline_read_inputs(&checked, t->step->child, inputs.text, false, &err);
    if (!status)
        status = flow_start(&t->child, t->step->child, checked, &options, &err);
    if (status)
        return task_refuse(t, status, &err);
    if (!flow_has_ended(t->child))
        return TASK_RUNNING;
    mask_failure(t);
    return TASK_ENDED;
}

static tenon_status render_inputs(buf *out, task *t, const frame *view, tenon_error *err)
{
    const step *s = t->step;
    if (!s->passes_args)
        return render_traced(out, s->child || s->passes_through ? &t->marks : NULL, &s->inputs,
                             view, err);
    json_write(out, view->args);
    marks_copy(&t->marks, 0, &(traced){.text = buf_str(out), .origin = ORIGIN_MODEL});
    return out->failed || t->marks.failed ? error_no_memory(err) : TENON_OK;
}

task_state task_start(task *t, const frame *view, tenon_group *group, const char *name)
{
    const step *s = t->step;
    task_state state = task_admit(t, view);
    if (state != TASK_RUNNING)
        return state;
    if (json_is(view->item, JSON_NULL) && references_read_skipped(&s->references, view))
        return TASK_SKIPPED;
    if (s->keyless && !recording_replays(s->owner->options.recording))
        return refuse_for_key(t);
    tenon_error err;
    if (s->idempotent && !s->is_tool) {
        tenon_group_options harmless = {sizeof harmless, .parent = group, .idempotent = true};
        if (tenon_group_new(&t->group, s->owner->host, &harmless, &err))
            return task_refuse(t, TENON_NO_MEMORY, &err);
        group = t->group;
    }
    buf *inputs = &s->owner->rendered;
    inputs->len = 0;
    inputs->failed = false;
    tenon_status status = render_inputs(inputs, t, view, &err);
    if (!status && s->child)
        return start_child(t, traced_at(buf_str(inputs), 0, &t->marks), group, name);
    if (t->oversight)
        t->basis = basis_start(s, buf_str(inputs), &t->oversight->secrets);
    tenon_run_options options = {sizeof options, group, name, on_run_end, t};
    if (!status)
        status = tenon_run_start(&t->run, s->node, buf_str(inputs), &options, &err);
    return status ? task_refuse(t, status, &err) : TASK_RUNNING;
}

/* ---- Results ---- */

bool task_failed(const task *t, failure *out)
{
    const tenon_failure *of_run = t->run ? tenon_run_failure(t->run) : NULL;
    const failure *kept = t->refusal || !t->child ? t->refusal : flow_failure(t->child);
    if (kept)
        *out = *kept;
    else if (of_run)
        *out = (failure){of_run->code, {0}, of_run->message, of_run->details, of_run->retryable};
    return of_run || kept;
}

traced task_output(const task *t, size_t port)
{
    const step *s = t->step;
    if (!t->run)
        return t->child ? flow_output(t->child, s->outputs[port].name) : (traced){0};
    str text = tenon_run_output(t->run, s->outputs[port].name.ptr);
    if (s->passes_through)
        return traced_at(text, STR("{\"value\":").len, &t->marks);
    return (traced){.text = text, .origin = s->asks_model ? ORIGIN_MODEL : ORIGIN_DATA};
}

str task_result(const task *t)
{
    return t->run ? tenon_run_result(t->run) : flow_outputs(t->child);
}

bool task_may_continue(const step *s, const failure *cause, const tenon_group *group)
{
    str code = str_of(cause->code);
    return s->continues && !str_is(code, "cancelled") && !str_is(code, "replay_mismatch") &&
           !(str_is(code, "budget_exceeded") && tenon_group_cost_is_spent(group)) &&
           !(s->owner->in_batch && failure_shuts_provider(cause));
}

void task_clear(task *t)
{
    tenon_run_free(t->run);
    flow_free(t->child);
    failure_free(t->refusal);
    tenon_group_free(t->group);
    buf_free(&t->marks);
    t->group = NULL;
    t->run = NULL;
    t->child = NULL;
    t->refusal = NULL;
}
