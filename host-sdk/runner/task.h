/* One execution of a step: for a node, an item of a forEach or a tool call. */
#ifndef RUNNER_TASK_H
#define RUNNER_TASK_H

#include "runner/flow.h"
#include "runner/journal/basis.h"
#include "runner/model.h"

typedef struct task {
    /* Set by its owner, before task_start. */
    const step *step;
    slot *slots; /* of the run that it is part of, whose inputs its tools read */
    void (*on_end)(struct task *ended);
    const struct oversight *oversight; /* of that run, or NULL */

    tenon_group *group; /* around an idempotent node */
    basis basis;
    buf marks; /* of its inputs, if it passes them on */

    /* At most one of these two. */
    tenon_run *run;
    flow *child;

    const failure *refusal; /* why it could not start, or their failure with secrets masked */
} task;

typedef enum task_state {
    TASK_RUNNING, /* on_end follows, from the loop */
    TASK_SKIPPED,
    TASK_ENDED, /* already, so on_end is not called */
} task_state;

/* Tests the step's conditions: those on ${item} if the frame has one, else the others. Returns
 * TASK_RUNNING if they hold. */
task_state task_admit(task *t, const frame *view);

/* Admits it, renders its inputs and starts it. It keeps nothing of `view`. */
task_state task_start(task *t, const frame *view, tenon_group *group, const char *name);

/* Ends a task that has not started, in a failure. */
task_state task_refuse(task *t, tenon_status status, const tenon_error *err);

/* Once it has ended. What they give lasts until task_clear. */
bool task_failed(const task *t, failure *out);
traced task_output(const task *t, size_t port);
str task_result(const task *t);

/* Whether the step's `onError` lets the run go on after this failure. */
bool task_may_continue(const step *s, const failure *cause, const tenon_group *group);

/* Frees what it holds, cancelling it if need be. It can then start again. */
void task_clear(task *t);

#endif
