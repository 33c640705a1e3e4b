/* One run of a pipeline for each row, several at a time, with the results in row order. */
#ifndef RUNNER_BATCH_H
#define RUNNER_BATCH_H

#include "runner/flow.h"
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
    buf *out; /* each row's line is appended here; its owner may empty it at any time */
    /* NULL if nobody listens. */
    void (*on_progress)(uint64_t row, const tenon_progress *progress, void *user);
    void (*on_end)(void *user);
    void *user;
} batch_options;

typedef struct batch_totals {
    uint64_t rows; /* that have ended */
    uint64_t failed;
    tenon_usage usage;
    const char *problem; /* why it stopped before the last row, unless it was cancelled */
} batch_totals;

/* What `options` points to outlives the batch. Fails: TENON_NO_MEMORY. */
tenon_status batch_start(batch **out, const batch_options *options, tenon_error *err);

/* No more rows start, and those in flight end in "cancelled". */
void batch_cancel(batch *b);

batch_totals batch_get_totals(const batch *b);

/* After it has ended. The loop must turn once more to finish this. */
void batch_free(batch *b);

#endif
