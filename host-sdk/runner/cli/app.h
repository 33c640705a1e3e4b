/* What the commands share: the loop, the host and the two output streams. */
#ifndef CLI_APP_H
#define CLI_APP_H

#include "runner/cli/arguments.h"
#include "runner/cli/sink.h"
#include "runner/failure.h"
#include "runner/pipeline.h"

#include <uv.h>

typedef struct app {
    arguments args;
    sink out;
    sink err;
    uv_loop_t loop;
    tenon_host *host;
    fault_list faults;
    pipeline *pipeline;
    struct journal *journal; /* or NULL */

    /* While app_wait runs. */
    uv_prepare_t flusher;
    uv_signal_t signals[3];
    void (*cancel)(void *user);
    void *user;
    bool cancelled;
} app;

/* Makes the host and loads the modules, runs the command, and frees it all. */
int app_run(app *a);

/* Loads the pipeline that the command line names, and prints its faults. */
bool app_load(app *a, pipeline_options options);

/* Runs the loop until app_stop, and flushes the output once a turn. Ctrl-C, SIGTERM, SIGHUP or a
 * failure to write the results calls `cancel`, once. */
void app_wait(app *a, void (*cancel)(void *user), void *user);
void app_stop(app *a);

/* Commits the journal, and then flushes both streams, so that no result is out that the journal
 * lacks. False if results could not be kept or written. */
bool app_flush(app *a);

/* Prints "tenon: " and a message, and returns `status`. */
int app_complain(app *a, int status, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Flushes the results. Returns `status`, unless they could not be written. */
int app_finish(app *a, int status);

extern const command command_run, command_batch, command_check, command_nodes, command_schema;

#endif
