/* A run in flight. It belongs to the reply that streams its events, and ends if that is closed. */
#ifndef EDITOR_LIVE_RUN_H
#define EDITOR_LIVE_RUN_H

#include "editor/api.h"

typedef struct live_run live_run;

/* Answers the call with the run's events.
 * Owns:  takes over `p`, which was loaded with `report` and `leave_servers`, even if it fails.
 * Fails: as pipeline_read_inputs does, and the call is then not answered. */
tenon_status live_run_start(api_call *call, pipeline *p, str inputs, tenon_error *err);

/* NULL if no such run is in flight. */
live_run *live_run_find(const api *a, uint64_t id);

void live_run_cancel(live_run *run);

/* False if no such call waits for approval. */
bool live_run_decide(live_run *run, str call, bool approved);

/* Appends a JSON array. */
void live_runs_write_ids(buf *out, const api *a);

/* Drops the runs in flight, ends their streams, and waits for their MCP servers to end. */
void live_runs_abandon(api *a);

#endif
