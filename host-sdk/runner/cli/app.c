#include "runner/cli/app.h"

#include "runner/cli/words.h"
#include "runner/journal/journal.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

int app_complain(app *a, int status, const char *format, ...)
{
    buf message = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&message, format, args);
    va_end(args);
    buf_puts(&a->err.text, "tenon: ");
    write_harmless(&a->err.text, message.failed ? STR("out of memory") : buf_str(&message));
    buf_putc(&a->err.text, '\n');
    buf_free(&message);
    return status;
}

/* An empty entry would mean the working directory, which is never searched. */
static tenon_status load_search_path(tenon_host *host, const char *folders, tenon_error *err)
{
    tenon_status status = TENON_OK;
    buf folder = {0};
    while (folders && *folders && !status) {
        size_t length = strcspn(folders, ":");
        folder.len = 0;
        buf_add(&folder, (str){folders, length});
        if (folder.len)
            status = tenon_host_load(host, buf_cstr(&folder), err);
        folders += length + (folders[length] == ':');
    }
    buf_free(&folder);
    return status;
}

static tenon_status open_host(app *a, tenon_error *err)
{
    tenon_host_options options = {
        .size = sizeof options,
        .allow = TENON_ALLOW_FILES | TENON_ALLOW_PROCESSES,
        .uv_loop = &a->loop,
    };
    tenon_status status = tenon_host_new(&a->host, &options, err);
    if (!status)
        status = tenon_host_load(a->host, NULL, err);
    if (!status)
        status = load_search_path(a->host, getenv("TENON_PLUGIN_PATH"), err);
    const char *folder;
    for (size_t at = 0; !status && (folder = arguments_next(&a->args, OPTION_PLUGINS, &at));)
        status = tenon_host_load(a->host, folder, err);
    return status;
}

int app_run(app *a)
{
    signal(SIGCHLD, SIG_DFL); /* if a parent left it ignored, programs' exit statuses are lost */
    int problem = uv_loop_init(&a->loop);
    if (problem)
        return app_complain(a, EXIT_RUN_FAILED, "cannot start: %s", uv_strerror(problem));
    tenon_error err;
    int status = open_host(a, &err) ? app_complain(a, EXIT_BAD_USE, "%s", err.message)
                                    : a->args.command->run(a);
    status = app_finish(a, status);
    pipeline_free(a->pipeline);
    faults_free(&a->faults);
    tenon_host_free(a->host);
    uv_run(&a->loop, UV_RUN_DEFAULT);
    uv_loop_close(&a->loop);
    return status;
}

int app_finish(app *a, int status)
{
    /* A reader that has had enough, as `head` does, is no fault to tell of. */
    if (!sink_flush(&a->out) && a->out.problem != EPIPE)
        app_complain(a, status, "cannot write the results: %s", strerror(a->out.problem));
    if (a->out.problem && !status)
        status = EXIT_RUN_FAILED;
    a->out.problem = 0;
    sink_flush(&a->err);
    return status;
}

bool app_load(app *a, pipeline_options options)
{
    a->pipeline = pipeline_load(a->host, a->args.file, options, &a->faults);
    /* A warning among the events would not be JSON. */
    if (!arguments_get(&a->args, OPTION_JSON) &&
        !(a->pipeline && arguments_get(&a->args, OPTION_EVENTS)))
        words_write_faults(&a->err.text, &a->faults);
    return a->pipeline != NULL;
}

static void cancel_once(app *a)
{
    if (!a->cancelled)
        a->cancel(a->user);
    a->cancelled = true;
}

/* These signals then get their usual meaning back, so a second one ends the program at once. */
static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    cancel_once(handle->data);
}

bool app_flush(app *a)
{
    bool kept = !a->journal || journal_commit(a->journal);
    if (!kept)
        a->out.text.len = 0;
    sink_flush(&a->err);
    return sink_flush(&a->out) && kept;
}

static void flush(uv_prepare_t *flusher)
{
    if (!app_flush(flusher->data))
        cancel_once(flusher->data);
}

/* As under nohup. */
static bool is_ignored(int number)
{
    struct sigaction now;
    return sigaction(number, NULL, &now) == 0 && now.sa_handler == SIG_IGN;
}

void app_wait(app *a, void (*cancel)(void *user), void *user)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    a->cancel = cancel;
    a->user = user;
    uv_prepare_init(&a->loop, &a->flusher);
    a->flusher.data = a;
    uv_prepare_start(&a->flusher, flush);
    for (size_t i = 0; i < COUNT(numbers); i++) {
        uv_signal_init(&a->loop, &a->signals[i]);
        a->signals[i].data = a;
        if (numbers[i] != SIGHUP || !is_ignored(SIGHUP))
            uv_signal_start_oneshot(&a->signals[i], on_signal, numbers[i]);
    }
    uv_run(&a->loop, UV_RUN_DEFAULT);
    uv_close((uv_handle_t *)&a->flusher, NULL);
    for (size_t i = 0; i < COUNT(numbers); i++)
        uv_close((uv_handle_t *)&a->signals[i], NULL);
}

void app_stop(app *a)
{
    uv_stop(&a->loop);
}
