/* Starts and stops a pipeline's MCP servers while a loop goes on with other work, where
 * pipeline_load and pipeline_free would wait for them. */
#ifndef MCP_LAUNCH_H
#define MCP_LAUNCH_H

#include "runner/pipeline.h"

#include <uv.h>

typedef struct mcp_launch mcp_launch;

/* Whether it, or a file that it uses, has servers. */
bool mcp_launch_is_needed(const pipeline *p);

/* Takes over `checked`, which was loaded with `leave_servers`. `on_ready` is called from the loop
 * once each server has listed its tools or failed. NULL if the system refused. */
mcp_launch *mcp_launch_start(pipeline *checked, uv_loop_t *loop, void (*on_ready)(void *user),
                             void *user);

/* Once it is ready: loads the pipeline to be run, which the launch owns. NULL after a fault. */
pipeline *mcp_launch_load(mcp_launch *l, fault_list *faults);

/* After the pipeline's flows are freed. Tells the servers to end, and `on_ready` is called no more.
 * `on_stopped` is called from the loop once they have. */
void mcp_launch_stop(mcp_launch *l, void (*on_stopped)(void *user));

/* After mcp_launch_stop. It waits for the servers only if `on_stopped` has not been called. */
void mcp_launch_free(mcp_launch *l);

#endif
