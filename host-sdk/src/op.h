/* Operations: the one way from a node to the world. Whatever its kind, an operation is queued by
 * op_queue, performed from the loop, ended by op_complete and delivered as an event. Its run's path
 * and its number identify it. */
#ifndef SRC_OP_H
#define SRC_OP_H

#include "src/run.h"

typedef struct op op;

typedef struct op_kind {
    size_t size; /* of the struct that starts with the op */
    /* Begins the work, which ends in op_complete, now or later. */
    void (*perform)(op *o);
    /* Abandons the work if it is under way, and frees what the kind added to the op. */
    void (*release)(op *o);
    bool is_call;
} op_kind;

struct op {
    const op_kind *kind;
    tenon_run *run;
    list_link link;
    task task;
    uint64_t tag;
    uint32_t number;       /* within its run, from 1; tool calls are counted apart */
    bool wants_stream;     /* the data of a 2xx status is delivered ahead of its end */
    tenon_operation *seen; /* what an interceptor has of it, or NULL */

    bool done;
    const tenon_failure *failure;
    int32_t status;
    buf data;
    buf meta;
    size_t streamed; /* how much of `data` is due as TENON_EVENT_DATA */
};

/* Adds a zeroed operation to a run, to be performed once the node has returned. The caller fills
 * in what it is about; if that is wrong, op_fail takes the place of `perform`. */
tenon_status op_queue(op **out, tenon_run *run, uint64_t tag, const op_kind *kind);

/* Has it performed from the loop. */
void op_perform(op *o);
void op_complete(op *o);
/* Completes it, and takes over `failure`. */
void op_fail(op *o, const tenon_failure *failure);
/* Has the first `count` bytes of its data delivered ahead of its end. */
void op_stream(op *o, size_t count);
/* Has it performed once more after its TENON_EVENT_DONE, which the node is now handling. */
void op_repeat(op *o);
void op_free(op *o);

static inline bool op_is_2xx(const op *o)
{
    return o->status >= 200 && o->status < 300;
}

static inline bool op_streams(const op *o)
{
    return o->wants_stream && op_is_2xx(o);
}

static inline loop *op_loop(const op *o)
{
    return &o->run->group.host->loop;
}

#endif
