/* Where a batch's rows come from. A format fills in a `rows` at the start of its own state. */
#ifndef RUNNER_ROWS_H
#define RUNNER_ROWS_H

#include "runner/feed.h"

enum { ROW_MAX_BYTES = 64 * 1024 * 1024 };

typedef struct row {
    uint64_t line;       /* where it starts in the file, from 1 */
    str inputs;          /* a JSON object, not yet checked; it lasts until the next row */
    const char *problem; /* or else why this row alone cannot be read */
    tenon_status status; /* of that problem */
} row;

typedef struct rows {
    /* FEED_READY: `*out` is the next row. FEED_FAILED: no more can be read, as `err` says. */
    feed_state (*next)(struct rows *self, row *out, tenon_error *err);
    void (*free)(struct rows *self);
    /* Set by the reader of the rows, and called after FEED_LATER. */
    void (*on_ready)(void *user);
    void *user;
} rows;

/* JSON Lines: one object a line. A BOM, CRLF and blank lines are passed over. */
tenon_status rows_open_json_lines(rows **out, uv_loop_t *loop, const char *path, tenon_error *err);

#endif
