/* The thread that talks to a pipeline's servers. With a loop of its own, it lets loading wait for
 * their tools, and closing for their ends, from inside a callback of the host's loop. */
#ifndef MCP_WORKER_H
#define MCP_WORKER_H

#include "runner/mcp/settings.h"

typedef struct mcp_worker mcp_worker;

/* `servers` outlives the worker, which contacts each when it is first needed. */
tenon_status mcp_worker_start(mcp_worker **out, const mcp_settings *servers, size_t count,
                              tenon_error *err);

/* Called on the worker's thread, or from inside the function that is given it. */
typedef struct mcp_signal {
    void (*raise)(void *user);
    void *user;
} mcp_signal;

/* Fails the calls that are open, and signals once every child process has ended. After this, the
 * worker can only be freed. */
void mcp_worker_stop(mcp_worker *w, mcp_signal stopped);

/* Stops it, unless that was done, and waits until it has stopped. */
void mcp_worker_free(mcp_worker *w);

/* Start from {0}, and free both. */
typedef struct mcp_listing {
    buf tools;   /* a JSON array of tools as the server describes them */
    buf problem; /* unless empty, words that read on from the server's name */
} mcp_listing;

/* Asks all the servers at once, and signals once for each. `out` has an item for each. */
void mcp_worker_list(mcp_worker *w, mcp_listing *out, mcp_signal listed);

/* Sees to it that the call is ended. `tool` is an item of a listing, and outlives the worker. */
void mcp_worker_call(mcp_worker *w, size_t server, const json *tool, tenon_call *call,
                     str arguments);
void mcp_worker_cancel(mcp_worker *w, size_t server, tenon_call *call);

#endif
