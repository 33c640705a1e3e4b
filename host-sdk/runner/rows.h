/* A batch's rows, from JSON Lines or CSV, read as they are needed. */
#ifndef RUNNER_ROWS_H
#define RUNNER_ROWS_H

#include "runner/feed.h"
#include "runner/pipeline.h"

enum { ROW_MAX_BYTES = 64 * 1024 * 1024 };

typedef struct row {
    uint64_t line;       /* where it starts in the file, from 1 */
    str inputs;          /* a JSON object, not yet checked; it lasts until the next row */
    const char *problem; /* or else why this row alone cannot be read */
    tenon_status status; /* of that problem */
} row;

typedef struct rows rows;

/* The format goes by the file's extension or, failing that, by whether it starts like JSON. "-" is
 * standard input. CSV is read by the inputs of `p`. A regular file of CSV is read through first.
 * Fails: TENON_INVALID if that cannot be done, TENON_SYSTEM, TENON_NO_MEMORY. */
tenon_status rows_open(rows **out, uv_loop_t *loop, const char *path, const pipeline *p,
                       tenon_error *err);

/* FEED_READY: `*out` is the next row. FEED_FAILED: no more can be read, as `err` says. */
feed_state rows_next(rows *r, row *out, void (*on_ready)(void *user), void *user, tenon_error *err);

/* How much of the file has been read, from 0 to 1; 0 for a pipe. */
double rows_share_read(const rows *r);

/* The loop must turn once more to finish this. */
void rows_free(rows *r);

#endif
