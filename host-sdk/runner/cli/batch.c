/* tenon batch */
#include "runner/batch.h"
#include "base/error.h"
#include "runner/cli/job.h"
#include "runner/cli/progress.h"
#include "runner/cli/results.h"
#include "runner/cli/words.h"
#include "runner/journal/fingerprint.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DEFAULT_CONCURRENCY = 8, MAX_CONCURRENCY = 1000000, BAR_WIDTH = 20 };

typedef struct session {
    job job;
    batch_options options;
    batch *batch;
    uint64_t started_ms;
} session;

static tenon_status read_concurrency(size_t *out, const char *text, tenon_error *err)
{
    char *end = NULL;
    *out = text ? strtoul(text, &end, 10) : DEFAULT_CONCURRENCY;
    if (text && (!is_digit(*text) || *end || *out < 1 || *out > MAX_CONCURRENCY))
        return error_set(err, TENON_INVALID, "--concurrency must be from 1 to %d, not \"%s\"",
                         MAX_CONCURRENCY, text);
    return TENON_OK;
}

static void on_progress(uint64_t number, const tenon_progress *event, void *user)
{
    const session *s = user;
    words_write_event(&s->job.app->err.text, number, event);
}

static void on_waiting(uint64_t number, const approval *calls, void *user)
{
    const session *s = user;
    job_show_waiting(&s->job, number, calls);
}

static void on_end(void *user)
{
    const session *s = user;
    app_stop(s->job.app);
}

static void cancel(void *user)
{
    batch_cancel(user);
}

/* ---- Telling how it goes ---- */

static void write_counts(buf *out, const batch_totals *totals)
{
    words_write_count(out, totals->rows - totals->cut_short, "row");
    buf_printf(out, ", %" PRIu64 " failed", totals->failed);
    if (totals->waiting)
        buf_printf(out, ", %" PRIu64 " waiting", totals->waiting);
    if (totals->cut_short)
        buf_printf(out, ", %" PRIu64 " more cut short", totals->cut_short);
}

static void write_bar(buf *out, double share)
{
    buf_putc(out, '[');
    for (int i = 0; i < BAR_WIDTH; i++)
        buf_putc(out, i < (int)(share * BAR_WIDTH) ? '#' : '-');
    buf_printf(out, "] %d%% ", (int)(share * 100));
}

static void write_status(buf *out, void *user)
{
    const session *s = user;
    batch_totals totals = batch_get_totals(s->batch);
    double seconds = (double)(uv_now(s->options.loop) - s->started_ms) / 1000;
    double rate = seconds > 0 ? (double)(totals.rows - totals.recalled) / seconds : 0;
    bool has_end = totals.expected > totals.rows;
    if (has_end)
        write_bar(out, (double)totals.rows / (double)totals.expected);
    write_counts(out, &totals);
    buf_printf(out, ", %.*f/s", rate < 10, rate);
    if (totals.usage.priced)
        buf_printf(out, ", cost %.*f", totals.usage.cost < 1 ? 4 : 2, totals.usage.cost);
    if (has_end && rate > 0) {
        uint64_t left = (uint64_t)((double)(totals.expected - totals.rows) / rate);
        buf_printf(out, ", %" PRIu64 ":%02d:%02d left", left / 3600, (int)(left / 60 % 60),
                   (int)(left % 60));
    }
}

static void write_summary(app *a, const batch_totals *totals)
{
    buf *out = &a->err.text;
    buf_puts(out, a->cancelled ? "cancelled after " : totals->halt ? "stopped after " : "");
    write_counts(out, totals);
    if (totals->usage.calls) {
        buf_puts(out, ", ");
        words_write_usage(out, &totals->usage);
    }
    buf_putc(out, '\n');
    if (totals->withheld)
        app_complain(a, 0, "%s ends before row %" PRIu64 " for now; the journal has the rest",
                     arguments_get(&a->args, OPTION_OUT), totals->withheld);
    if (a->journal && (a->cancelled || totals->halt))
        app_complain(a, 0, "run it again with the same journal to go on");
}

static int conclude(session *s)
{
    app *a = s->job.app;
    bool written = app_flush(a);
    batch_totals totals = batch_get_totals(s->batch);
    bool troubled = totals.failed || totals.waiting || totals.cut_short || a->cancelled;
    bool stopped = a->cancelled || totals.halt || totals.problem;
    if (totals.waiting)
        job_show_how_to_decide(&s->job);
    if (totals.halt)
        words_write_failure(&a->err.text, totals.halt);
    bool is_empty = !totals.rows && !totals.problem;
    if (written && (troubled || is_empty || a->err.is_terminal) &&
        !arguments_get(&a->args, OPTION_EVENTS))
        write_summary(a, &totals);
    int status = totals.waiting && !stopped ? EXIT_WAITING : troubled ? EXIT_RUN_FAILED : 0;
    if (totals.problem)
        status = app_complain(a, totals.rows > totals.recalled ? EXIT_RUN_FAILED : EXIT_BAD_USE,
                              "%s", totals.problem);
    return job_end(&s->job, !stopped, status);
}

/* ---- Running it ---- */

static tenon_status open_files(session *s, const char *rows_path, tenon_error *err)
{
    app *a = s->job.app;
    batch_options *options = &s->options;
    const char *out_path = arguments_get(&a->args, OPTION_OUT);
    /* The rows of a pipe can only be compared one by one, as they come. */
    uint64_t digest = 0;
    bool has_digest = arguments_get(&a->args, OPTION_JOURNAL) && strcmp(rows_path, "-") != 0 &&
                      fingerprint_file(&digest, rows_path);
    tenon_status status = rows_open(&options->rows, &a->loop, rows_path, a->pipeline, err);
    if (!status)
        status = job_begin(&s->job, has_digest ? "rows" : NULL, digest, err);
    if (!status && a->journal && arguments_get(&a->args, OPTION_RECORD) &&
        journal_sum_rows(&(tenon_usage){0}, a->journal))
        return error_set(err, TENON_INVALID,
                         "a recording would lack the rows that the journal has finished; record "
                         "with a new journal, or none");
    if (status || !out_path || strcmp(out_path, "-") == 0)
        return status;
    options->lasting = a->journal != NULL;
    return results_open(&a->out, &options->written, out_path, &s->job.oversight, err);
}

static int run_session(session *s)
{
    app *a = s->job.app;
    tenon_error err;
    const char *path = arguments_get(&a->args, OPTION_ROWS);
    if (!path)
        return app_complain(a, EXIT_BAD_USE, "batch needs --rows FILE, or --rows - for stdin");
    if (read_concurrency(&s->options.concurrency, arguments_get(&a->args, OPTION_CONCURRENCY),
                         &err) ||
        job_open(&s->job, &err))
        return app_complain(a, EXIT_BAD_USE, "%s", err.message);
    if (!job_load(&s->job, false))
        return EXIT_BAD_USE;
    s->options.pipeline = a->pipeline;
    s->options.max_cost = s->job.max_cost;
    if (open_files(s, path, &err) || batch_start(&s->batch, &s->options, &err))
        return app_complain(a, EXIT_BAD_USE, "%s", err.message);

    /* Results on the same terminal show progress already, and would garble a redrawn line. */
    progress *shown = a->out.is_terminal ? NULL : progress_new(a, write_status, s);
    s->started_ms = uv_now(&a->loop);
    app_wait(a, cancel, s->batch);
    progress_free(shown);
    return conclude(s);
}

static int run_batch(app *a)
{
    session s = {.job = {.app = a}};
    s.options = (batch_options){
        .loop = &a->loop,
        .host = a->host,
        .oversight = &s.job.oversight,
        .out = &a->out.text,
        .on_progress = arguments_get(&a->args, OPTION_EVENTS) ? on_progress : NULL,
        .on_waiting = on_waiting,
        .on_end = on_end,
        .user = &s,
    };
    int status = run_session(&s);
    rows_free(s.options.rows);
    batch_free(s.batch);
    job_free(&s.job);
    return status;
}

const command command_batch = {
    .name = "batch",
    .takes_file = true,
    .options = TAKES(OPTION_ROWS) | TAKES(OPTION_CONCURRENCY) | TAKES(OPTION_OUT) |
               TAKES(OPTION_EVENTS) | JOB_OPTIONS,
    .summary = "Run a pipeline once for each row, and print one JSON line a row",
    .example = "tenon batch triage.yaml --rows tickets.csv --out results.jsonl --journal triage.db",
    .run = run_batch,
};
