/* The text of a file or a pipe, read as it is needed and without blocking the loop. After the BOM
 * of UTF-16 it is turned into UTF-8; any other bytes come as they are. */
#ifndef RUNNER_FEED_H
#define RUNNER_FEED_H

#include "base/buf.h"

#include <uv.h>

typedef struct feed feed;

typedef enum feed_state {
    FEED_READY,
    FEED_LATER, /* on_ready follows */
    FEED_END,
    FEED_FAILED,
} feed_state;

/* "-" is standard input. Fails: TENON_SYSTEM, TENON_NO_MEMORY. */
tenon_status feed_open(feed **out, uv_loop_t *loop, const char *path, tenon_error *err);

/* Appends some more bytes, or perhaps none yet. */
feed_state feed_read(feed *f, buf *into, void (*on_ready)(void *user), void *user,
                     tenon_error *err);

/* How many bytes it will give, which for UTF-16 is a guess; 0 unless it is a regular file. */
uint64_t feed_size(const feed *f);

/* The loop must turn once more to finish this. */
void feed_free(feed *f);

#endif
