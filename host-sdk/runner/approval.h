/* A call to a tool with `approval: required`, which waits for someone's decision. */
#ifndef RUNNER_APPROVAL_H
#define RUNNER_APPROVAL_H

#include "base/buf.h"

typedef struct approval {
    const struct approval *next;
    str id;   /* letters and digits, made from the call's place, its tool and its arguments */
    str node; /* the caller's path, as in events */
    str tool;
    str arguments; /* a JSON object on one line */
} approval;

/* Appends {id, node, tool, arguments}. */
void approval_write(buf *out, const approval *call);

#endif
