/* One run of a pipeline for each row, several at a time, with the results in row order.
 *
 * A row is unsettled if it waits for approval, or was cut short by what stopped the batch. A
 * journal keeps no result for such a row, so the next process takes it up again. */
#ifndef RUNNER_BATCH_H
#define RUNNER_BATCH_H

#include "runner/flow.h"
#include "runner/journal/overseer.h"
#include "runner/rows.h"

/* While this much waits behind a slow row, no new row starts. */
enum { BATCH_HELD_BYTES = 16 * 1024 * 1024 };

typedef struct batch batch;

typedef struct batch_options {
    uv_loop_t *loop;
    tenon_host *host;
    pipeline *pipeline;
    rows *rows;
    size_t concurrency;
    double max_cost; /* with a journal, for all the processes together; 0 for none */
    const oversight *oversight;

    /* Each row's line is appended here; its owner may empty it at any time, having committed the
     * journal. */
    buf *out;
    bool lasting;     /* later processes add to these lines, so they end before an unsettled row */
    uint64_t written; /* the rows whose lines are there already */

    /* NULL if nobody listens. */
    void (*on_progress)(uint64_t row, const tenon_progress *progress, void *user);
    void (*on_waiting)(uint64_t row, const approval *calls, void *user);
    void (*on_end)(void *user);
    void *user;
} batch_options;

typedef struct batch_totals {
    uint64_t rows;     /* that have ended */
    uint64_t recalled; /* those of them that came from the journal */
    uint64_t failed;
    uint64_t waiting;
    uint64_t cut_short; /* by what stopped the batch; they do not count as failed */
    uint64_t expected;  /* a guess at how many there are in all, or 0 */
    uint64_t withheld;  /* the row before which `lasting` lines have ended, or 0 */
    tenon_usage usage;
    /* Why it stopped before the last row, unless it was cancelled: the rows could not be read, or
     * one met a failure that all the others would meet too. */
    const char *problem;
    const failure *halt;
} batch_totals;

/* What `options` points to outlives the batch. Fails: TENON_NO_MEMORY. */
tenon_status batch_start(batch **out, const batch_options *options, tenon_error *err);

/* No more rows start, and those in flight end in "cancelled". */
void batch_cancel(batch *b);

batch_totals batch_get_totals(const batch *b);

/* After it has ended. The loop must turn once more to finish this. */
void batch_free(batch *b);

#endif
