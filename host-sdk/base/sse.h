/* Server-sent events, from bytes that may be split anywhere. Start from {0}. */
#ifndef BASE_SSE_H
#define BASE_SSE_H

#include "base/buf.h"

enum { SSE_MAX_EVENT_BYTES = 64 * 1024 * 1024 };

typedef struct sse {
    buf line; /* the start of a line whose end has not come */
    buf kept; /* the event's data, where it cannot stay in the input */
    bool has_data;
    bool is_error;
    bool too_long;
} sse;

typedef struct sse_event {
    str data;      /* valid until the next call */
    bool is_error; /* the server named it so */
} sse_event;

/* Takes the next event from `input`. False once that is used up, or if sse_failed. */
bool sse_next(sse *s, str *input, sse_event *out);

static inline bool sse_failed(const sse *s)
{
    return s->too_long || s->line.failed || s->kept.failed;
}

void sse_free(sse *s);

#endif
