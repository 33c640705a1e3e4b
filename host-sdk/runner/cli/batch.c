/* tenon batch */
#include "runner/batch.h"
#include "base/error.h"
#include "runner/cli/progress.h"
#include "runner/cli/words.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_CONCURRENCY = 8, MAX_CONCURRENCY = 1000000 };

static tenon_status read_concurrency(size_t *out, const char *text, tenon_error *err)
{
    char *end = NULL;
    *out = text ? strtoul(text, &end, 10) : DEFAULT_CONCURRENCY;
    if (text && (!is_digit(*text) || *end || *out < 1 || *out > MAX_CONCURRENCY))
        return error_set(err, TENON_INVALID, "--concurrency must be from 1 to %d, not \"%s\"",
                         MAX_CONCURRENCY, text);
    return TENON_OK;
}

/* Results cost money, so none are ever written over. */
static tenon_status open_results(sink *out, const char *path, tenon_error *err)
{
    if (!path || strcmp(path, "-") == 0)
        return TENON_OK;
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (fd < 0)
        return error_set(err, TENON_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    struct stat about;
    if (fstat(fd, &about) == 0 && S_ISREG(about.st_mode) && about.st_size > 0) {
        close(fd);
        return error_set(err, TENON_INVALID,
                         "%s already has content; remove it, or give --out another name", path);
    }
    *out = sink_on(fd);
    return TENON_OK;
}

static void on_progress(uint64_t number, const tenon_progress *event, void *user)
{
    app *a = user;
    words_write_event(&a->err.text, number, event);
}

static void on_end(void *user)
{
    app_stop(user);
}

static void cancel(void *user)
{
    batch_cancel(user);
}

static void write_totals(buf *out, void *user)
{
    batch_totals totals = batch_get_totals(user);
    words_write_count(out, totals.rows, "row");
    buf_printf(out, ", %" PRIu64 " failed", totals.failed);
    if (totals.usage.calls) {
        buf_puts(out, ", ");
        words_write_usage(out, &totals.usage);
    }
}

static int await(app *a, batch *b)
{
    /* Results on the same terminal show progress already, and would garble a redrawn line. */
    progress *shown = a->out.is_terminal ? NULL : progress_new(a, write_totals, b);
    app_wait(a, cancel, b);
    progress_free(shown);
    bool written = sink_flush(&a->out);

    batch_totals totals = batch_get_totals(b);
    bool troubled = totals.failed || a->cancelled;
    if (written && (troubled || a->err.is_terminal) && !arguments_get(&a->args, OPTION_EVENTS)) {
        buf_puts(&a->err.text, a->cancelled ? "cancelled after " : "");
        write_totals(&a->err.text, b);
        buf_putc(&a->err.text, '\n');
    }
    if (totals.problem)
        return app_complain(a, totals.rows ? EXIT_RUN_FAILED : EXIT_BAD_USE, "%s", totals.problem);
    return troubled ? EXIT_RUN_FAILED : 0;
}

static int run_batch(app *a)
{
    batch_options options = {
        .loop = &a->loop,
        .host = a->host,
        .out = &a->out.text,
        .on_progress = arguments_get(&a->args, OPTION_EVENTS) ? on_progress : NULL,
        .on_end = on_end,
        .user = a,
    };
    tenon_error err;
    const char *path = arguments_get(&a->args, OPTION_ROWS);
    if (!path)
        return app_complain(a, EXIT_BAD_USE, "batch needs --rows FILE, or --rows - for stdin");
    if (read_concurrency(&options.concurrency, arguments_get(&a->args, OPTION_CONCURRENCY), &err))
        return app_complain(a, EXIT_BAD_USE, "%s", err.message);
    if (!app_load(a, (pipeline_options){0}))
        return EXIT_BAD_USE;
    options.pipeline = a->pipeline;
    if (rows_open_json_lines(&options.rows, &a->loop, path, &err))
        return app_complain(a, EXIT_BAD_USE, "%s", err.message);

    batch *b = NULL;
    tenon_status problem = open_results(&a->out, arguments_get(&a->args, OPTION_OUT), &err);
    if (!problem)
        problem = batch_start(&b, &options, &err);
    int status = problem ? app_complain(a, EXIT_BAD_USE, "%s", err.message) : await(a, b);
    options.rows->free(options.rows);
    batch_free(b);
    return status;
}

const command command_batch = {
    .name = "batch",
    .takes_file = true,
    .options =
        TAKES(OPTION_ROWS) | TAKES(OPTION_CONCURRENCY) | TAKES(OPTION_OUT) | TAKES(OPTION_EVENTS),
    .summary = "Run a pipeline once for each row, and print one JSON line a row",
    .example = "tenon batch triage.yaml --rows tickets.jsonl --out results.jsonl",
    .run = run_batch,
};
