/* The calls that start and steer runs. */
#include "base/error.h"
#include "editor/draft.h"
#include "editor/live_run.h"
#include "editor/outline.h"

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
    bool learnt = learn_used_keys(call, whole);
    bool found = learnt && outline_write_part(&d->text, whole, node);
    if (learnt && !found && faults.errors)
        refuse_for_faults(call, &faults);
    else if (learnt && !found)
        call_check(call, error_set(&err, TENON_NOT_FOUND, "there is no node \"%s\"", node.ptr),
                   &err);
    pipeline_free(whole);
    faults_free(&faults);
    return found;
}

/* NULL after a refusal. */
static pipeline *load(const draft *d, api_call *call)
{
    fault_list faults = {0};
    pipeline_options options = {
        .report = true,
        .draft = buf_str(&d->text),
        .keep_faulty = true,
        .within = call->api->root,
        .leave_servers = true,
    };
    pipeline *p = pipeline_load(call->api->host, d->path.ptr, options, &faults);
    bool learnt = learn_used_keys(call, p);
    if (learnt && faults.errors)
        refuse_for_faults(call, &faults);
    if (!learnt || faults.errors) {
        pipeline_free(p);
        p = NULL;
    }
    faults_free(&faults);
    return p;
}

void answer_run(api_call *call)
{
    draft d = {0};
    str node = call_string(call, "node");
    const json *inputs = json_get(call->body, "inputs");
    bool is_read = draft_read(&d, call) && learn_keys(call, buf_str(&d.text)) &&
                   (!node.ptr || cut_down(&d, call, node));
    pipeline *p = is_read ? load(&d, call) : NULL;
    draft_free(&d);
    tenon_error err;
    if (p)
        call_check(call, live_run_start(call, p, inputs ? json_text(inputs) : STR("{}"), &err),
                   &err);
}

void answer_runs(api_call *call)
{
    buf_puts(&call->reply, "{\"runs\":");
    live_runs_write_ids(&call->reply, call->api);
    buf_putc(&call->reply, '}');
}

/* NULL after a refusal. */
static live_run *find_run(api_call *call)
{
    live_run *run = live_run_find(call->api, json_to_count(json_get(call->body, "run")));
    if (!run)
        http_refuse(call->request, MHD_HTTP_NOT_FOUND, "no such run is in flight");
    return run;
}

void answer_cancel(api_call *call)
{
    live_run *run = find_run(call);
    if (run)
        live_run_cancel(run);
    buf_puts(&call->reply, "{}");
}

static void decide(api_call *call, bool approved)
{
    live_run *run = find_run(call);
    if (run && !live_run_decide(run, call_string(call, "call"), approved))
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
