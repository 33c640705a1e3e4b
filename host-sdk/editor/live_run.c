#include "editor/live_run.h"

#include "base/error.h"
#include "editor/stream.h"
#include "runner/cli/words.h"
#include "runner/flow.h"
#include "runner/mcp/launch.h"

#include <stdlib.h>

struct live_run {
    live_run *next;
    live_run **link; /* what points at it */
    api *api;
    uint64_t id;
    plain_keys plain_keys;
    pipeline *pipeline; /* NULL if `launch` has it */
    mcp_launch *launch;
    buf inputs;     /* kept while the servers start */
    flow *flow;     /* NULL until then */
    stream *stream; /* NULL once it has ended, while the servers stop */
    buf event;
};

static live_run *run_new(api *a)
{
    live_run *run = malloc(sizeof *run);
    if (!run)
        return NULL;
    *run = (live_run){.next = a->runs, .link = &a->runs, .api = a, .id = ++a->runs_started};
    if (run->next)
        run->next->link = &run->next;
    return a->runs = run;
}

static void run_free(void *user)
{
    live_run *run = user;
    if (run->next)
        run->next->link = run->link;
    *run->link = run->next;
    mcp_launch_free(run->launch);
    pipeline_free(run->pipeline);
    plain_keys_free(&run->plain_keys);
    buf_free(&run->inputs);
    buf_free(&run->event);
    free(run);
}

/* Once its stream is no more. */
static void wind_up(void *user)
{
    live_run *run = user;
    run->stream = NULL;
    flow_free(run->flow);
    run->flow = NULL;
    if (run->launch)
        mcp_launch_stop(run->launch, run_free);
    else
        run_free(run);
}

static void finish(live_run *run)
{
    stream_end(run->stream);
    wind_up(run);
}

/* ---- Events ---- */

static buf *open_event(live_run *run, const char *name)
{
    buf_putc(&run->event, '{');
    json_put_string(&run->event, "event", str_of(name));
    return &run->event;
}

static void send_text(live_run *run)
{
    keys_hide(&run->api->keys, &run->plain_keys, &run->event);
    if (run->stream)
        stream_send(run->stream, &run->event);
    run->event.len = 0;
}

static void send_event(live_run *run)
{
    buf_putc(&run->event, '}');
    send_text(run);
}

static void on_progress(const tenon_progress *progress, void *user)
{
    live_run *run = user;
    words_write_event(&run->event, 0, progress);
    run->event.len -= !run->event.failed; /* its line break */
    send_text(run);
}

static void on_report(str node, str report, void *user)
{
    buf *event = open_event(user, "node_report");
    json_put_string(event, "node", node);
    json_put_raw(event, "report", report);
    send_event(user);
}

static void on_approval(flow *waiting, const approval *call, void *user)
{
    (void)waiting;
    buf *event = open_event(user, "approval");
    json_write_key(event, "call");
    approval_write(event, call);
    send_event(user);
}

static void on_end(flow *ended, void *user)
{
    buf *event = open_event(user, "run_end");
    json_write_key(event, "report");
    flow_write_report(event, ended);
    send_event(user);
    finish(user);
}

static void end_unstarted(live_run *run, failure cause)
{
    buf *event = open_event(run, "run_end");
    json_put_raw(event, "report", STR("{"));
    flow_write_refusal(event, &cause);
    buf_puts(event, ",\"nodes\":{}}");
    send_event(run);
    finish(run);
}

/* ---- Starting ---- */

static void start_flow(live_run *run, pipeline *p, const json *inputs)
{
    flow_options options = {
        .group = {.on_progress = on_progress, .user = run},
        .on_end = on_end,
        .on_approval = on_approval,
        .on_report = on_report,
        .user = run,
    };
    tenon_error err;
    tenon_status status = flow_start(&run->flow, p, inputs, &options, &err);
    if (status)
        end_unstarted(run, failure_of_error(status, &err));
    else if (flow_has_ended(run->flow))
        on_end(run->flow, run);
}

static void end_for_faults(live_run *run, const fault_list *faults)
{
    failure cause = {.code = "internal", .message = STR("out of memory")};
    for (size_t i = faults->count; i--;)
        if (faults->items[i].code)
            cause = (failure){.code = faults->items[i].code, .message = faults->items[i].message};
    buf details = {0};
    buf_puts(&details, "{\"faults\":");
    faults_write_json(&details, faults);
    buf_putc(&details, '}');
    cause.details = details.failed ? (str){0} : buf_str(&details);
    end_unstarted(run, cause);
    buf_free(&details);
}

static void on_servers_ready(void *user)
{
    live_run *run = user;
    fault_list faults = {0};
    tenon_error err;
    tenon_status status;
    const json *inputs = NULL;
    pipeline *p = mcp_launch_load(run->launch, &faults);
    if (!p)
        end_for_faults(run, &faults);
    else if ((status = pipeline_read_inputs(&inputs, p, buf_str(&run->inputs), false, &err)))
        end_unstarted(run, failure_of_error(status, &err));
    else
        start_flow(run, p, inputs);
    faults_free(&faults);
}

static void start_servers(live_run *run, uv_loop_t *loop, str inputs)
{
    open_event(run, "servers_start");
    send_event(run);
    buf_add(&run->inputs, inputs);
    run->launch = mcp_launch_start(run->pipeline, loop, on_servers_ready, run);
    run->pipeline = NULL;
    tenon_error err;
    if (!run->launch || run->inputs.failed)
        end_unstarted(run, failure_of_error(error_no_memory(&err), &err));
}

tenon_status live_run_start(api_call *call, pipeline *p, str inputs, tenon_error *err)
{
    live_run *run = run_new(call->api);
    if (!run) {
        pipeline_free(p);
        return error_no_memory(err);
    }
    run->pipeline = p;
    const json *valid = NULL;
    tenon_status status = pipeline_read_inputs(&valid, p, inputs, false, err);
    if (!status && !(run->stream = stream_open(call->request, wind_up, run)))
        status = error_no_memory(err);
    if (status) {
        run_free(run);
        return status;
    }
    run->plain_keys = call->plain_keys;
    call->plain_keys = (plain_keys){0};
    json_put_uint(open_event(run, "run_start"), "run", run->id);
    send_event(run);
    if (mcp_launch_is_needed(p))
        start_servers(run, http_loop(call->request->server), inputs);
    else
        start_flow(run, p, valid);
    return TENON_OK;
}

/* ---- Steering ---- */

live_run *live_run_find(const api *a, uint64_t id)
{
    live_run *run = a->runs;
    while (run && (run->id != id || !run->stream))
        run = run->next;
    return run;
}

void live_run_cancel(live_run *run)
{
    if (run->flow)
        flow_cancel(run->flow);
    else
        end_unstarted(run, (failure){.code = "cancelled",
                                     .message = STR("cancelled while its MCP servers started")});
}

bool live_run_decide(live_run *run, str call, bool approved)
{
    return run->flow && flow_decide(run->flow, call, approved);
}

void live_runs_write_ids(buf *out, const api *a)
{
    buf_putc(out, '[');
    for (const live_run *run = a->runs; run; run = run->next) {
        if (!run->stream)
            continue;
        json_write_comma(out);
        buf_add_uint(out, run->id);
    }
    buf_putc(out, ']');
}

/* In two passes, so that the servers of all the runs end side by side. */
void live_runs_abandon(api *a)
{
    for (live_run *run = a->runs, *next; run; run = next) {
        next = run->next;
        if (run->stream)
            finish(run);
    }
    while (a->runs)
        run_free(a->runs); // NOLINT(clang-analyzer-unix.Malloc): each takes itself off the list
}
