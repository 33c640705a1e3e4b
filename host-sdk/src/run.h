#ifndef SRC_RUN_H
#define SRC_RUN_H

#include "src/failure.h"
#include "src/node.h"

typedef enum run_phase {
    RUN_QUEUED, /* its node has not been started */
    RUN_ACTIVE,
    RUN_FINISHED, /* its outcome is fixed */
} run_phase;

struct tenon_run {
    tenon_group group;
    task task; /* starts it, stops it, or tells the embedder of its end */
    run_phase phase;
    bool ended; /* the embedder has been told */
    tenon_node *node;
    void *state;
    buf inputs; /* until it starts */

    list ops;
    uint32_t op_count;
    uint32_t call_count;
    struct op *current;     /* whose event the node is handling */
    tenon_event_kind event; /* and which */

    const tenon_failure *failure;
    arena memory;
    str result;
    void (*on_end)(tenon_run *run, void *user);
    void *user;
    str outputs[];
};

/* The functions that nodes are given. */
extern const tenon_api host_api;

/* Whether it may queue operations, and is to hear of those that it has. */
static inline bool run_is_live(const tenon_run *run)
{
    return run->phase == RUN_ACTIVE && !run->group.stop;
}

/* Its group has been stopped. */
void run_on_stop(tenon_run *run);

/* Takes over `failure`, and keeps it unless the run has one already. */
void run_fail(tenon_run *run, const tenon_failure *failure);
/* As tenon_api.finish. */
void run_finish(tenon_run *run, const tenon_failure *failure);

/* Hands the node an event. Follow it with run_settle. */
void run_send(tenon_run *run, tenon_event *event);
/* Winds the run up if its node has finished. */
void run_settle(tenon_run *run);

/* Emits an event of the host's. `fields` lacks its closing brace, and is freed. */
void run_emit(tenon_run *run, const char *event, buf *fields);

#endif
