/* A node with `forEach`: one task an item, a bounded number at a time, with results in order. */
#ifndef RUNNER_EACH_H
#define RUNNER_EACH_H

#include "runner/task.h"

typedef struct each each;

/* Starts the items of `whole`, the node's own task. That task is told of the end, and holds the
 * failure, as if it had run itself. `*out` is set if there is a list, whatever the state. */
task_state each_start(each **out, task *whole, tenon_group *parent);

/* Appends a port's list, with a gap for an item that gave nothing. The port after the last lists
 * the errors. A port that nobody reads is absent, and after a failure so is a main one. */
void each_write_output(buf *out, buf *marks, const each *e, size_t port);

/* Whether the port's list has a place in the report. */
bool each_reports(const each *e, size_t port);

/* How many items failed and were let pass. */
size_t each_failed_count(const each *e);

tenon_usage each_usage(const each *e);
void each_free(each *e);

#endif
