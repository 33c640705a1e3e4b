/* The bytes of a file or a pipe, read as they are needed and without blocking the loop. */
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

/* Appends some more bytes. */
feed_state feed_read(feed *f, buf *into, void (*on_ready)(void *user), void *user,
                     tenon_error *err);

/* In bytes; 0 unless it is a regular file. */
uint64_t feed_size(const feed *f);

/* The loop must turn once more to finish this. */
void feed_free(feed *f);

#endif
