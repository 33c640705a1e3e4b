/* The thread that talks to a pipeline's servers. With a loop of its own, it lets loading wait for
 * their tools, and closing for their ends, from inside a callback of the host's loop. */
#ifndef MCP_WORKER_H
#define MCP_WORKER_H

#include "runner/mcp/settings.h"

typedef struct mcp_worker mcp_worker;

/* `servers` outlives the worker, which contacts each when it is first needed. */
tenon_status mcp_worker_start(mcp_worker **out, const mcp_settings *servers, size_t count,
                              tenon_error *err);

/* Fails the calls that are open, and waits until every child process has ended. */
void mcp_worker_free(mcp_worker *w);

/* Start from {0}, and free both. */
typedef struct mcp_listing {
    buf tools;   /* a JSON array of tools as the server describes them */
    buf problem; /* unless empty, words that read on from the server's name */
} mcp_listing;

/* Asks all the servers at once, and waits. `out` has an item for each. */
void mcp_worker_list(mcp_worker *w, mcp_listing *out);

/* Sees to it that the call is ended. `tool` is an item of a listing, and outlives the worker. */
void mcp_worker_call(mcp_worker *w, size_t server, const json *tool, tenon_call *call,
                     str arguments);
void mcp_worker_cancel(mcp_worker *w, size_t server, tenon_call *call);

#endif
