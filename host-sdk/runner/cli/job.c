#include "runner/cli/job.h"

#include "base/error.h"
#include "runner/cli/progress.h"
#include "runner/cli/words.h"
#include "runner/journal/fingerprint.h"
#include "runner/model.h"

#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

typedef struct decision {
    verdict verdict;
    bool used;
} decision;

static const char *option(const job *j, option_id id)
{
    return arguments_get(&j->app->args, id);
}

/* ---- Approval ---- */

static void write_call(buf *out, const approval *call)
{
    write_harmless(out, call->node);
    buf_puts(out, " wants to call ");
    write_harmless(out, call->tool);
    buf_puts(out, " with ");
    write_harmless(out, call->arguments);
}

/* Nothing else is going on, so it can block. Unlike read, poll gives way to Ctrl-C. */
static verdict ask(app *a, const approval *call)
{
    tcflush(STDIN_FILENO, TCIFLUSH); /* what was typed before is no answer to this */
    buf_puts(&a->err.text, "\r\x1B[K");
    write_call(&a->err.text, call);
    buf_putc(&a->err.text, '\n');
    for (;;) {
        buf_puts(&a->err.text, "Approve? [y/n] ");
        char typed[256];
        bool ready = app_flush(a) && poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, -1) > 0;
        ssize_t count = ready ? read(STDIN_FILENO, typed, sizeof typed) : 0;
        if (count <= 0) {
            buf_putc(&a->err.text, '\n');
            return VERDICT_NONE;
        }
        str answer = str_trim((str){typed, (size_t)count});
        if (str_eq_nocase(answer, STR("y")) || str_eq_nocase(answer, STR("yes")))
            return VERDICT_APPROVED;
        if (str_eq_nocase(answer, STR("n")) || str_eq_nocase(answer, STR("no")))
            return VERDICT_DENIED;
    }
}

static verdict decide(const approval *call, bool stalled, void *user)
{
    const job *j = user;
    decision *given = table_get(&j->decisions, call->id);
    if (given) {
        given->used = true;
        return given->verdict;
    }
    return stalled && j->may_ask ? ask(j->app, call) : VERDICT_NONE;
}

typedef tenon_status decision_step(job *j, const char *id, verdict v, tenon_error *err);

static tenon_status each_decision(job *j, decision_step *take, tenon_error *err)
{
    tenon_status status = TENON_OK;
    for (verdict v = VERDICT_APPROVED; v <= VERDICT_DENIED; v++) {
        option_id flag = v == VERDICT_APPROVED ? OPTION_APPROVE : OPTION_DENY;
        const char *id;
        for (size_t at = 0; !status && (id = arguments_next(&j->app->args, flag, &at));)
            status = take(j, id, v, err);
    }
    return status;
}

static tenon_status list_decision(job *j, const char *id, verdict v, tenon_error *err)
{
    const decision *earlier = table_get(&j->decisions, str_of(id));
    if (earlier && earlier->verdict != v)
        return error_set(err, TENON_INVALID, "%s is given to both --approve and --deny", id);
    decision *added = arena_alloc(&j->memory, 1, sizeof *added);
    if (!added || !table_put(&j->decisions, str_of(id), added))
        return error_no_memory(err);
    added->verdict = v;
    return TENON_OK;
}

static tenon_status journal_decision(job *j, const char *id, verdict v, tenon_error *err)
{
    verdict earlier;
    if (!journal_get_verdict(&earlier, j->oversight.journal, str_of(id)))
        return error_set(err, TENON_INVALID,
                         "no call with the id %s waits in this journal; run without --approve and "
                         "--deny to list those that do",
                         id);
    if (earlier != VERDICT_NONE && earlier != v)
        return error_set(err, TENON_INVALID, "the call %s has already been %s", id,
                         earlier == VERDICT_APPROVED ? "approved" : "denied");
    journal_put_verdict(j->oversight.journal, str_of(id), v);
    return TENON_OK;
}

static tenon_status require_use(job *j, const char *id, verdict v, tenon_error *err)
{
    (void)v;
    const decision *given = table_get(&j->decisions, str_of(id));
    return given->used ? TENON_OK
                       : error_set(err, TENON_INVALID, "no call with the id %s came up", id);
}

void job_show_waiting(const job *j, uint64_t row, const approval *calls)
{
    buf *out = &j->app->err.text, fields = {0};
    for (const approval *call = calls; call; call = call->next) {
        if (option(j, OPTION_EVENTS)) {
            fields.len = 0;
            buf_putc(&fields, '{');
            json_put_string(&fields, "id", call->id);
            json_put_string(&fields, "tool", call->tool);
            json_put_raw(&fields, "arguments", call->arguments);
            buf_putc(&fields, '}');
            tenon_progress event = {sizeof event, "waiting", call->node, buf_str(&fields)};
            words_write_event(out, row, &event);
            continue;
        }
        buf_puts(out, j->app->err.is_terminal ? "\r\x1B[K" : "");
        buf_puts(out, "waiting for approval: ");
        if (row)
            buf_printf(out, "in row %" PRIu64 ", ", row);
        write_call(out, call);
        buf_printf(out, "\n  --approve %s or --deny %s\n", call->id.ptr, call->id.ptr);
    }
    buf_free(&fields);
}

void job_show_how_to_decide(const job *j)
{
    if (option(j, OPTION_EVENTS))
        return;
    if (j->oversight.journal || recording_replays(j->oversight.recording))
        app_complain(j->app, 0, "to go on, add one of these to the same command");
    else
        app_complain(j->app, 0,
                     "with no --journal the same command starts afresh, and an id holds only if "
                     "the model makes the very same call");
}

/* ---- Opening and closing ---- */

static tenon_status read_max_cost(job *j, tenon_error *err)
{
    const char *text = option(j, OPTION_MAX_COST);
    char *end = NULL;
    j->max_cost = text ? strtod(text, &end) : 0;
    if (text && (*end || text[strspn(text, "0123456789.eE-")] || !(j->max_cost > 0)))
        return error_set(err, TENON_INVALID,
                         "--max-cost must be a number above 0, such as 2.50, not \"%s\"", text);
    return TENON_OK;
}

tenon_status job_open(job *j, tenon_error *err)
{
    oversight *shared = &j->oversight;
    const char *record = option(j, OPTION_RECORD), *replay = option(j, OPTION_REPLAY);
    shared->decide = decide;
    shared->user = j;
    if (record && replay)
        return error_set(err, TENON_INVALID, "give --record or --replay, not both");
    tenon_status status = read_max_cost(j, err);
    if (!status)
        status = each_decision(j, list_decision, err);
    if (!status && record)
        status = recording_new(&shared->recording, record, err);
    if (!status && replay)
        status = recording_load(&shared->recording, replay, err);
    if (!status && replay)
        recording_supply_secrets(shared->recording, &shared->secrets);
    return status;
}

bool job_load(const job *j, bool report)
{
    progress_show_pause(j->app, "starting the pipeline and its servers");
    return app_load(j->app,
                    (pipeline_options){.report = report, .recording = j->oversight.recording});
}

/* A cap that cannot see what is spent would be no cap. */
static tenon_status require_prices(const pipeline *p, tenon_error *err)
{
    for (; p; p = p->next_file) {
        const json *providers = json_get(p->source.root, "providers");
        JSON_EACH (settings, providers)
            if (!json_is_set(json_get(settings, "price")))
                return error_set(err, TENON_INVALID,
                                 "--max-cost needs a price for the provider \"%.*s\", such as "
                                 "price: {input: 3, output: 15} for a million tokens",
                                 STR_ARG(json_inner(json_key(settings))));
    }
    return TENON_OK;
}

static tenon_status tie(const job *j, const char *part, uint64_t digest, const char *complaint,
                        tenon_error *err)
{
    if (journal_bind(j->oversight.journal, part, digest))
        return TENON_OK;
    return error_set(err, TENON_INVALID,
                     "the %s %s since the journal %s was begun; undo that to resume, or give "
                     "--journal another name to start afresh",
                     part, complaint, option(j, OPTION_JOURNAL));
}

static tenon_status open_journal(job *j, const char *part, uint64_t digest, tenon_error *err)
{
    app *a = j->app;
    /* A replay's answers must never pass for real ones. */
    uint64_t use = str_hash(str_of(a->args.command->name)) + !!option(j, OPTION_REPLAY);
    tenon_status status = journal_open(&j->oversight.journal, option(j, OPTION_JOURNAL), err);
    if (!status)
        status = tie(j, "command", use, "has changed", err);
    if (!status)
        status = tie(j, "pipeline", fingerprint_pipeline(a->pipeline),
                     "or a variable that it reads has changed", err);
    if (!status && part)
        status = tie(j, part, digest, "have changed", err);
    if (!status)
        status = each_decision(j, journal_decision, err);
    if (!status && !journal_commit(j->oversight.journal))
        status = error_set(err, TENON_SYSTEM, "%s", journal_problem(j->oversight.journal));
    if (!status)
        a->journal = j->oversight.journal;
    return status;
}

tenon_status job_begin(job *j, const char *part, uint64_t digest, tenon_error *err)
{
    mask *secrets = &j->oversight.secrets;
    /* A replay masks just what its recording did. */
    const struct secret *read = option(j, OPTION_REPLAY) ? NULL : j->app->faults.secrets;
    for (; read; read = read->next)
        if (mask_suits(read->variable, read->value))
            mask_add(secrets, read->variable, read->value);
    if (secrets->memory.failed)
        return error_no_memory(err);
    if (j->oversight.recording || option(j, OPTION_JOURNAL))
        fingerprint_steps(j->app->pipeline);
    tenon_status status = j->max_cost > 0 ? require_prices(j->app->pipeline, err) : TENON_OK;
    return !status && option(j, OPTION_JOURNAL) ? open_journal(j, part, digest, err) : status;
}

int job_end(job *j, bool whole, int status)
{
    app *a = j->app;
    oversight *shared = &j->oversight;
    tenon_error err;
    app_flush(a);
    if (shared->journal && journal_problem(shared->journal))
        return app_complain(a, EXIT_RUN_FAILED,
                            "%s; once that is put right, the same command resumes",
                            journal_problem(shared->journal));
    if (option(j, OPTION_RECORD) && !whole)
        app_complain(a, status, "the recording was not written, as it would lack the end");
    else if (option(j, OPTION_RECORD) && recording_save(shared->recording, &shared->secrets, &err))
        status = app_complain(a, EXIT_RUN_FAILED, "%s", err.message);
    if (whole && !shared->journal && each_decision(j, require_use, &err))
        status = app_complain(a, status ? status : EXIT_BAD_USE, "%s", err.message);
    return status;
}

void job_free(job *j)
{
    pipeline_free(j->app->pipeline);
    j->app->pipeline = NULL;
    j->app->journal = NULL;
    journal_free(j->oversight.journal);
    recording_free(j->oversight.recording);
    mask_free(&j->oversight.secrets);
    table_free(&j->decisions);
    arena_free(&j->memory);
}
