/* tenon run */
#include "base/error.h"
#include "base/utf8.h"
#include "runner/cli/job.h"
#include "runner/cli/progress.h"
#include "runner/cli/words.h"
#include "runner/flow.h"
#include "runner/source.h"

#include <unistd.h>

typedef struct session {
    app *app;
    job job;
    flow *flow;
    progress *progress;
    bool reports;
    bool events;
} session;

/* ---- Inputs ---- */

/* Whether a --set from `position` on gives this input, since the last one counts. */
static bool is_set_later(const arguments *args, size_t position, str name)
{
    for (const char *text; (text = arguments_next(args, OPTION_SET, &position));)
        if (str_eq(name, (str){text, strcspn(text, "=")}))
            return true;
    return false;
}

static tenon_status write_settings(buf *out, const app *a, tenon_error *err)
{
    const char *text;
    for (size_t position = 0; (text = arguments_next(&a->args, OPTION_SET, &position));) {
        const char *equals = strchr(text, '=');
        if (!equals || equals == text)
            return error_set(err, TENON_INVALID, "--set takes NAME=VALUE, not \"%s\"", text);
        str name = str_between(text, equals);
        if (is_set_later(&a->args, position, name))
            continue;
        json_write_comma(out);
        json_write_string(out, name);
        buf_putc(out, ':');
        tenon_status status = pipeline_write_input(out, a->pipeline, name, str_of(equals + 1), err);
        if (status)
            return status;
    }
    return TENON_OK;
}

static tenon_status write_members(buf *out, const app *a, str text, tenon_error *err)
{
    json_doc doc = {0};
    buf name = {0};
    tenon_error cause;
    tenon_status status = TENON_OK;
    const json *given = json_read(&doc, text, JSON_STRICT);
    if (!given)
        status = error_set(err, json_error(&doc, text, &cause), "--input is not valid JSON: %s",
                           cause.message);
    else if (!json_is(given, JSON_OBJECT))
        status = error_set(err, TENON_INVALID, "--input must be a JSON object, not %s",
                           json_type_name(json_type_of(given)));
    JSON_EACH (member, status ? NULL : given) {
        if (is_set_later(&a->args, 0, json_string(json_key(member), &name)))
            continue;
        json_put_member(out, member);
    }
    buf_free(&name);
    json_doc_free(&doc);
    return status;
}

static tenon_status write_input_option(buf *out, const app *a, const char *value, tenon_error *err)
{
    if (value[0] != '@' && strcmp(value, "-") != 0)
        return write_members(out, a, str_of(value), err);
    const char *path = value + (value[0] == '@');
    buf text = {0};
    int problem = file_read_all(&text, path, JSON_MAX_BYTES);
    tenon_status status =
        problem ? error_set(err, TENON_INVALID, "cannot read %s: %s", path, strerror(problem))
                : write_members(out, a, utf8_skip_bom(buf_str(&text)), err);
    buf_free(&text);
    return status;
}

static tenon_status gather_inputs(const json **out, buf *text, const app *a, tenon_error *err)
{
    const char *given = arguments_get(&a->args, OPTION_INPUT);
    buf_putc(text, '{');
    tenon_status status = given ? write_input_option(text, a, given, err) : TENON_OK;
    if (!status)
        status = write_settings(text, a, err);
    buf_putc(text, '}');
    if (!status && text->failed)
        return error_no_memory(err);
    return status ? status : pipeline_read_inputs(out, a->pipeline, buf_str(text), false, err);
}

/* ---- Runs that cannot start ---- */

static int refuse(const session *s, const failure *cause)
{
    if (!s->reports)
        return EXIT_BAD_USE;
    buf report = {0};
    buf_putc(&report, '{');
    flow_write_refusal(&report, cause);
    buf_puts(&report, ",\"nodes\":{}}");
    sink_put_json(&s->app->out, &report);
    buf_free(&report);
    return EXIT_BAD_USE;
}

static int refuse_for_faults(const session *s)
{
    const fault_list *faults = &s->app->faults;
    failure cause = {.code = "internal"};
    buf message = {0}, details = {0};
    for (size_t i = 0; i < faults->count && !message.len; i++) {
        if (!faults->items[i].code)
            continue;
        cause.code = faults->items[i].code;
        fault_write_line(&message, &faults->items[i]);
    }
    buf_puts(&details, "{\"faults\":");
    faults_write_json(&details, faults);
    buf_putc(&details, '}');
    cause.message = buf_str(&message);
    cause.details = details.failed ? STR("") : buf_str(&details);
    int status = refuse(s, &cause);
    buf_free(&message);
    buf_free(&details);
    return status;
}

/* ---- The run ---- */

static void on_progress(const tenon_progress *event, void *user)
{
    const session *s = user;
    if (s->events)
        words_write_event(&s->app->err.text, 0, event);
    else
        progress_note(s->progress, event);
}

static void on_end(flow *ended, void *user)
{
    (void)ended;
    const session *s = user;
    app_stop(s->app);
}

static void on_untold_end(const untold_end *end, void *user)
{
    const session *s = user;
    progress_note_end(s->progress, end);
}

static void cancel(void *user)
{
    flow_cancel(user);
}

static tenon_status start(session *s, tenon_error *err)
{
    flow_options options = {
        .group = {.on_progress = s->events || s->progress ? on_progress : NULL,
                  .user = s,
                  .max_cost = s->job.max_cost},
        .on_end = on_end,
        .on_untold_end = s->progress ? on_untold_end : NULL,
        .user = s,
        .oversight = &s->job.oversight,
    };
    const json *inputs = NULL;
    buf text = {0};
    tenon_status status = gather_inputs(&inputs, &text, s->app, err);
    if (!status)
        status = job_begin(&s->job, "inputs", str_hash(buf_str(&text)), err);
    if (!status)
        status = flow_start(&s->flow, s->app->pipeline, inputs, &options, err);
    buf_free(&text);
    return status;
}

static int print_result(const session *s)
{
    app *a = s->app;
    const failure *cause = flow_failure(s->flow);
    tenon_usage usage = flow_usage(s->flow);
    bool waits = flow_is_waiting(s->flow);
    if (waits) {
        job_show_waiting(&s->job, 0, flow_approvals(s->flow));
        job_show_how_to_decide(&s->job);
    } else if (cause && !s->reports) {
        words_write_failure(&a->err.text, cause);
    }
    if (usage.calls && !s->events && (a->err.is_terminal || a->cancelled)) {
        words_write_usage(&a->err.text, &usage);
        buf_putc(&a->err.text, '\n');
    }
    app_flush(a);

    buf result = {0};
    if (s->reports)
        flow_write_report(&result, s->flow);
    else if (!cause)
        buf_add(&result, flow_outputs(s->flow));
    if (s->reports || !cause)
        sink_put_json(&a->out, &result);
    buf_free(&result);
    return waits ? EXIT_WAITING : cause ? EXIT_RUN_FAILED : 0;
}

static int run_session(session *s)
{
    app *a = s->app;
    tenon_error err;
    tenon_status problem = job_open(&s->job, &err);
    if (!problem && !job_load(&s->job, s->reports))
        return refuse_for_faults(s);
    s->progress = progress_new(a, NULL, NULL);
    if (!problem)
        problem = start(s, &err);
    if (!problem && !flow_has_ended(s->flow))
        app_wait(a, cancel, s->flow);
    progress_free(s->progress);
    if (problem) {
        failure cause = failure_of_error(problem, &err);
        return app_complain(a, refuse(s, &cause), "%s", err.message);
    }
    const failure *cause = flow_failure(s->flow);
    bool whole = !a->cancelled && !(cause && strcmp(cause->code, "provider_auth") == 0);
    return job_end(&s->job, whole, print_result(s));
}

static int run_once(app *a)
{
    session s = {
        .app = a,
        .job = {a, .may_ask = a->err.is_terminal && isatty(STDIN_FILENO)},
        .reports = arguments_get(&a->args, OPTION_REPORT) != NULL,
        .events = arguments_get(&a->args, OPTION_EVENTS) != NULL,
    };
    int status = run_session(&s);
    flow_free(s.flow);
    job_free(&s.job);
    return status;
}

const command command_run = {
    .name = "run",
    .takes_file = true,
    .options = TAKES(OPTION_INPUT) | TAKES(OPTION_SET) | TAKES(OPTION_REPORT) |
               TAKES(OPTION_EVENTS) | JOB_OPTIONS,
    .summary = "Run a pipeline and print its outputs as JSON",
    .example = "tenon run triage.yaml --set ticket=\"I was charged twice\"",
    .run = run_once,
};
