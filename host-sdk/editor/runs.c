/* Runs. Each belongs to the reply that streams its events, and ends if that is closed. */
#include "base/error.h"
#include "editor/api.h"
#include "editor/outline.h"
#include "editor/stream.h"
#include "runner/cli/words.h"
#include "runner/flow.h"

#include <stdlib.h>

typedef struct live_run {
    struct live_run *next;
    struct live_run **link; /* what points at it */
    api *api;
    uint64_t id;
    pipeline *pipeline;
    flow *flow;
    stream *stream;
    buf event;
} live_run;

static void run_free(void *user)
{
    live_run *run = user;
    if (run->next)
        run->next->link = run->link;
    *run->link = run->next;
    run->stream = NULL;
    flow_free(run->flow);
    pipeline_free(run->pipeline);
    buf_free(&run->event);
    free(run);
}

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

/* ---- Events ---- */

static void send_event(live_run *run)
{
    keys_hide(&run->api->keys, &run->event);
    if (run->stream)
        stream_send(run->stream, &run->event);
    run->event.len = 0;
}

static void on_progress(const tenon_progress *progress, void *user)
{
    live_run *run = user;
    words_write_event(&run->event, 0, progress);
    run->event.len -= !run->event.failed; /* its line break */
    send_event(run);
}

static void on_approval(flow *waiting, const approval *call, void *user)
{
    (void)waiting;
    live_run *run = user;
    buf_puts(&run->event, "{\"event\":\"approval\",\"call\":");
    approval_write(&run->event, call);
    buf_putc(&run->event, '}');
    send_event(run);
}

static void finish(live_run *run)
{
    stream_end(run->stream);
    run_free(run);
}

static void on_end(flow *ended, void *user)
{
    live_run *run = user;
    buf_puts(&run->event, "{\"event\":\"run_end\",\"report\":");
    flow_write_report(&run->event, ended);
    buf_putc(&run->event, '}');
    send_event(run);
    finish(run);
}

/* ---- Starting ---- */

static void refuse_for_faults(api_call *call, const fault_list *faults)
{
    buf_puts(&call->reply, "{\"error\":{\"message\":\"the pipeline has faults\",\"faults\":");
    faults_write_json(&call->reply, faults);
    buf_puts(&call->reply, "}}");
    call_send(call, MHD_HTTP_UNPROCESSABLE_CONTENT);
}

static bool cut_down(draft *d, api_call *call, str node)
{
    tenon_error err;
    fault_list faults = {0};
    pipeline *whole = draft_check(d, call->api, &faults);
    d->text.len = 0;
    bool found = outline_write_part(&d->text, whole, node);
    if (!found && faults.errors)
        refuse_for_faults(call, &faults);
    else if (!found)
        call_check(call, error_set(&err, TENON_NOT_FOUND, "there is no node \"%s\"", node.ptr),
                   &err);
    pipeline_free(whole);
    faults_free(&faults);
    return found;
}

/* NULL after a refusal. */
static pipeline *load(api_call *call)
{
    draft d = {0};
    fault_list faults = {0};
    pipeline *p = NULL;
    str node = call_string(call, "node");
    if (draft_read(&d, call) && draft_learn_keys(&d, call) &&
        (!node.ptr || cut_down(&d, call, node))) {
        pipeline_options options = {
            .report = true, .draft = buf_str(&d.text), .within = call->api->root};

        if (!(p = pipeline_load(call->api->host, d.path.ptr, options, &faults)))
            refuse_for_faults(call, &faults);
    }
    faults_free(&faults);
    draft_free(&d);
    return p;
}

static void start(live_run *run, const json *inputs)
{
    buf_puts(&run->event, "{\"event\":\"run_start\"");
    json_put_uint(&run->event, "run", run->id);
    buf_putc(&run->event, '}');
    send_event(run);

    flow_options options = {
        .group = {.on_progress = on_progress, .user = run},
        .on_end = on_end,
        .on_approval = on_approval,
        .user = run,
    };
    if (flow_start(&run->flow, run->pipeline, inputs, &options, NULL))
        finish(run);
    else if (flow_has_ended(run->flow))
        on_end(run->flow, run);
}

void answer_run(api_call *call)
{
    tenon_error err;
    live_run *run = run_new(call->api);
    if (!run) {
        call_check(call, error_no_memory(&err), &err);
        return;
    }
    const json *given = json_get(call->body, "inputs"), *inputs = NULL;
    str text = given ? json_text(given) : STR("{}");
    if ((run->pipeline = load(call)) &&
        call_check(call, pipeline_read_inputs(&inputs, run->pipeline, text, false, &err), &err) &&
        !(run->stream = stream_open(call->request, run_free, run)))
        call_check(call, error_no_memory(&err), &err);
    if (run->stream)
        start(run, inputs);
    else
        run_free(run);
}

/* ---- Runs in flight ---- */

void answer_runs(api_call *call)
{
    buf_puts(&call->reply, "{\"runs\":[");
    for (const live_run *run = call->api->runs; run; run = run->next) {
        json_write_comma(&call->reply);
        buf_add_uint(&call->reply, run->id);
    }
    buf_puts(&call->reply, "]}");
}

/* NULL after a refusal. */
static live_run *find_run(api_call *call)
{
    uint64_t id = json_to_count(json_get(call->body, "run"));
    for (live_run *run = call->api->runs; run; run = run->next)
        if (run->id == id)
            return run;
    http_refuse(call->request, MHD_HTTP_NOT_FOUND, "no such run is in flight");
    return NULL;
}

void answer_cancel(api_call *call)
{
    live_run *run = find_run(call);
    if (run)
        flow_cancel(run->flow);
    buf_puts(&call->reply, "{}");
}

static void decide(api_call *call, bool approved)
{
    live_run *run = find_run(call);
    if (run && !flow_decide(run->flow, call_string(call, "call"), approved))
        http_refuse(call->request, MHD_HTTP_NOT_FOUND, "no such call waits for approval");
    buf_puts(&call->reply, "{}");
}

void answer_approve(api_call *call)
{
    decide(call, true);
}

void answer_deny(api_call *call)
{
    decide(call, false);
}

void runs_abandon(api *a)
{
    for (live_run *run = a->runs, *next; run; run = next) {
        next = run->next;
        finish(run);
    }
}
