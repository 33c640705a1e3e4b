/* The event loop: a queue of tasks on top of libuv. Nodes and on_end are called from tasks alone,
 * so that nothing is re-entered and no chain of runs deepens the stack. */
#ifndef SRC_LOOP_H
#define SRC_LOOP_H

#include "base/error.h"
#include "src/list.h"

#include <uv.h>

typedef struct task {
    list_link link;
    void (*run)(struct task *task);
} task;

typedef struct loop {
    uv_loop_t *uv;
    bool own;
    uv_idle_t *pump;  /* active while there are tasks */
    uv_async_t *bell; /* rung from any thread; keeps libuv going while there are holds */
    task *on_bell;
    list tasks;
    size_t holds;
    const bool *awaited; /* what loop_run_until waits for */
} loop;

/* `shared` is the embedder's libuv loop, or NULL. */
tenon_status loop_open(loop *l, uv_loop_t *shared, task *on_bell, tenon_error *err);
/* On a loop of its own, this waits for the jobs that worker threads have begun. */
void loop_close(loop *l);

void loop_hold(loop *l);
void loop_release(loop *l);
void loop_run_until(loop *l, const bool *done);
void loop_step(loop *l);
int loop_timeout(const loop *l);

/* A task that is queued already keeps its place. */
void task_queue(loop *l, task *t);

static inline void task_cancel(task *t)
{
    list_remove(&t->link);
}

/* Queues a task after a delay. Start from NULL. A timer does not keep libuv going. */
typedef struct timer timer;

/* Replaces an earlier delay. False if memory ran out. */
bool timer_start(timer **t, loop *l, task *then, uint64_t delay_ms);
void timer_stop(timer *t);
void timer_free(timer **t);

/* Closes a libuv handle that was malloc'd, and frees it once libuv lets go. Accepts NULL. */
void handle_free(void *handle);

#endif
