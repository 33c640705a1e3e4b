/* What `run` and `batch` share: the journal, the recording, the cost cap and approvals. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "base/table.h"
#include "runner/cli/app.h"
#include "runner/journal/overseer.h"

#define JOB_OPTIONS                                                                                \
    (TAKES(OPTION_JOURNAL) | TAKES(OPTION_RECORD) | TAKES(OPTION_REPLAY) |                         \
     TAKES(OPTION_MAX_COST) | TAKES(OPTION_APPROVE) | TAKES(OPTION_DENY))

/* Set `app`, and zero the rest. */
typedef struct job {
    app *app;
    oversight oversight;
    double max_cost; /* 0 for none */
    table decisions; /* from the ids on the command line */
    arena memory;
    bool may_ask; /* on a terminal; set before the run starts */
} job;

/* Reads the options and opens the recording. */
tenon_status job_open(job *j, tenon_error *err);

/* Loads the app's pipeline, as app_load does, and starts its MCP servers. */
bool job_load(const job *j, bool report);

/* Comes after that. Opens the journal, and ties that to the command, the pipeline and `digest`,
 * which is of what `part` names: "inputs" or "rows". `part` may be NULL. */
tenon_status job_begin(job *j, const char *part, uint64_t digest, tenon_error *err);

/* Tells of calls that wait, and then how to go on. `row` is 0 outside a batch. */
void job_show_waiting(const job *j, uint64_t row, const approval *calls);
void job_show_how_to_decide(const job *j);

/* Saves the recording if the job is `whole`, and tells what went wrong. Returns `status`, or a
 * worse one. */
int job_end(job *j, bool whole, int status);

/* After its flows are freed. It frees the app's pipeline too, which may borrow from it. */
void job_free(job *j);

#endif
