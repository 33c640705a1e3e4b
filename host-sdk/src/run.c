#include "src/run.h"

#include "src/intercept.h"

#include <stdlib.h>

void run_emit(tenon_run *run, const char *event, buf *fields)
{
    buf_putc(fields, '}');
    if (!fields->failed)
        group_emit(&run->group, event, buf_str(fields));
    buf_free(fields);
}

static void emit_start(tenon_run *run)
{
    buf fields = {0};
    buf_putc(&fields, '{');
    json_put_string(&fields, "uses", str_of(run->node->kind->type.name));
    run_emit(run, "node_start", &fields);
}

static void emit_end(tenon_run *run)
{
    buf fields = {0};
    buf_putc(&fields, '{');
    json_put_string(&fields, "status", run->failure ? STR("error") : STR("success"));
    if (run->failure)
        json_put_string(&fields, "code", str_of(run->failure->code));
    if (run->group.usage.calls) {
        json_write_key(&fields, "usage");
        json_write_usage(&fields, &run->group.usage);
    }
    run_emit(run, "node_end", &fields);
}

void run_fail(tenon_run *run, const tenon_failure *failure)
{
    if (run->failure)
        failure_free(failure);
    else
        run->failure = failure;
}

static const tenon_failure *stop_failure(const tenon_group *group)
{
    if (group->stop == STOP_CANCELLED)
        return failure_new("cancelled", false, "the run was cancelled");
    return failure_new("timeout", true, "the run did not finish within its timeout of %s s",
                       seconds_of(group->timeout_ms).text);
}

/* Whoever prints a failure puts its details into JSON as they are. */
static const tenon_failure *checked_failure(tenon_run *run, const tenon_failure *given)
{
    tenon_failure failure;
    copy_sized(&failure, sizeof failure, given);
    if (failure.details.len) {
        const json *details = json_read(&run->group.host->doc, failure.details, JSON_STRICT);
        failure.details =
            json_is(details, JSON_OBJECT) ? value_on_one_line(details, &run->memory) : (str){0};
    }
    return failure_copy(&failure);
}

void run_finish(tenon_run *run, const tenon_failure *failure)
{
    if (run->phase == RUN_FINISHED)
        return;
    run->phase = RUN_FINISHED;
    if (run->group.stop)
        run_fail(run, stop_failure(&run->group));
    else if (failure)
        run_fail(run, checked_failure(run, failure));
}

/* Operations go first, since they borrow from the state. */
static void release_work(tenon_run *run)
{
    run->phase = RUN_FINISHED;
    for (list_link *link; (link = list_shift(&run->ops));)
        op_free(OWNER(link, op, link));
    void (*destroy)(void *) = run->node->kind->type.destroy;
    if (run->state && destroy)
        destroy(run->state);
    run->state = NULL;
    buf_free(&run->inputs);
    group_clear_timeout(&run->group);
}

static void mark_ended(tenon_run *run)
{
    tenon_host *host = run->group.host;
    run->ended = true;
    intercept_look_for_stall(&run->group);
    host->idle = --host->runs_in_flight == 0;
    loop_release(&host->loop);
}

static void tell_end(task *t)
{
    tenon_run *run = OWNER(t, tenon_run, task);
    mark_ended(run);
    if (run->on_end)
        run->on_end(run, run->user);
}

void run_settle(tenon_run *run)
{
    const tenon_node_type *type = &run->node->kind->type;
    if (run_is_live(run) && !(run->ops.first && type->on_event)) {
        run_fail(run, failure_new("internal", false,
                                  "%s neither finished nor has an event to wait for", type->name));
        run->phase = RUN_FINISHED;
    }
    if (run->phase != RUN_FINISHED) {
        intercept_look_for_stall(&run->group);
        return;
    }
    release_work(run);
    for (size_t i = 0; run->failure && i < type->output_count; i++)
        if (type->outputs[i].flags & TENON_PORT_MAIN)
            run->outputs[i] = (str){0};
    if (run->group.observed)
        emit_end(run);
    run->task.run = tell_end;
    task_queue(&run->group.host->loop, &run->task);
}

void run_send(tenon_run *run, tenon_event *event)
{
    event->size = sizeof *event;
    event->host = &host_api;
    event->run = run;
    run->event = event->kind;
    run->node->kind->type.on_event(run->state, event);
}

static void stop(task *t)
{
    tenon_run *run = OWNER(t, tenon_run, task);
    run_fail(run, stop_failure(&run->group));
    if (run->node->kind->type.on_event)
        run_send(run, &(tenon_event){.kind = TENON_EVENT_STOP, .failure = run->failure});
    run->phase = RUN_FINISHED;
    run_settle(run);
}

void run_on_stop(tenon_run *run)
{
    if (run->phase != RUN_ACTIVE)
        return;
    run->task.run = stop;
    task_queue(&run->group.host->loop, &run->task);
}

static void start_node(tenon_run *run)
{
    const tenon_node_type *type = &run->node->kind->type;
    str values[TENON_MAX_PORTS];
    memcpy(values, run->node->inputs, type->input_count * sizeof *values);
    arena memory = {0};
    tenon_error err;
    tenon_status status = inputs_read(values, run->node, buf_str(&run->inputs), &memory, &err);
    if (!status)
        status = inputs_require(values, run->node->kind, &err);
    if (!status)
        status = node_acquire(&run->node, run->node, values, &err);
    if (status) {
        run_fail(run, failure_from_error(status, &err));
        run->phase = RUN_FINISHED;
    } else {
        run->phase = RUN_ACTIVE;
        type->start(&run->state, run->node->prepared, &host_api, run, values);
    }
    arena_free(&memory);
    buf_free(&run->inputs);
}

static void begin(task *t)
{
    tenon_run *run = OWNER(t, tenon_run, task);
    if (run->group.observed)
        emit_start(run);
    if (run->group.stop)
        run_finish(run, NULL);
    else
        start_node(run);
    run_settle(run);
}

tenon_status tenon_run_start(tenon_run **out, tenon_node *node, tenon_str inputs,
                             const tenon_run_options *options, tenon_error *err)
{
    tenon_run_options given;
    copy_sized(&given, sizeof given, options);
    const tenon_node_type *type = &node->kind->type;
    str name = str_of(given.name ? given.name : type->name);
    tenon_run *run = calloc(1, sizeof *run + type->output_count * sizeof(str) + name.len);
    if (!run)
        return error_no_memory(err);
    buf_add(&run->inputs, inputs);
    if (run->inputs.failed) {
        free(run);
        return error_no_memory(err);
    }
    tenon_host *host = node->scope->host;
    group_open(&run->group, GROUP_RUN, host, given.group);
    if (name.len)
        run->group.name =
            (str){memcpy(run->outputs + type->output_count, name.ptr, name.len), name.len};
    run->node = node;
    run->on_end = given.on_end;
    run->user = given.user;
    run->task.run = begin;
    task_queue(&host->loop, &run->task);
    host->runs_in_flight++;
    host->idle = false;
    loop_hold(&host->loop);
    *out = run;
    return TENON_OK;
}

const tenon_failure *tenon_run_wait(tenon_run *run)
{
    loop_run_until(&run->group.host->loop, &run->ended);
    return run->failure;
}

void tenon_run_cancel(tenon_run *run)
{
    group_stop(&run->group, STOP_CANCELLED, 0);
}

void tenon_run_free(tenon_run *run)
{
    if (!run)
        return;
    if (!run->ended) {
        task_cancel(&run->task);
        release_work(run);
        mark_ended(run);
    }
    group_close(&run->group);
    node_release(run->node);
    failure_free(run->failure);
    arena_free(&run->memory);
    free(run);
}

const tenon_failure *tenon_run_failure(const tenon_run *run)
{
    return run->failure;
}

tenon_str tenon_run_output(const tenon_run *run, const char *port)
{
    const tenon_node_type *type = &run->node->kind->type;
    size_t i = port_find(type->outputs, type->output_count, str_of(port));
    return i < type->output_count ? run->outputs[i] : (str){0};
}

static str object_of_ports(tenon_run *run, uint64_t ports)
{
    buf text = {0};
    buf_putc(&text, '{');
    for (; ports; ports &= ports - 1) {
        int i = __builtin_ctzll(ports);
        if (!run->outputs[i].len)
            continue;
        json_write_comma(&text);
        json_write_string(&text, str_of(run->node->kind->type.outputs[i].name));
        buf_putc(&text, ':');
        buf_add(&text, run->outputs[i]);
    }
    buf_putc(&text, '}');
    str object = text.failed ? (str){0} : arena_copy(&run->memory, buf_str(&text));
    buf_free(&text);
    return object;
}

tenon_str tenon_run_result(tenon_run *run)
{
    if (run->result.len || run->failure || run->phase != RUN_FINISHED)
        return run->result;
    const tenon_node_type *type = &run->node->kind->type;
    uint64_t all = 0, main_ports = 0;
    for (size_t i = 0; i < type->output_count; i++) {
        all |= port_bit(i);
        if (type->outputs[i].flags & TENON_PORT_MAIN)
            main_ports |= port_bit(i);
    }
    if (__builtin_popcountll(main_ports) == 1)
        return run->outputs[__builtin_ctzll(main_ports)];
    run->result = object_of_ports(run, main_ports ? main_ports : all);
    return run->result;
}

tenon_usage tenon_run_usage(const tenon_run *run)
{
    return run->group.usage;
}
