/* A pipeline's `mcpServers`, as stages of loading it. docs/tools.md has the format. */
#ifndef MCP_SERVERS_H
#define MCP_SERVERS_H

#include "runner/mcp/worker.h"
#include "runner/pipeline.h"

struct mcp_servers {
    mcp_worker *worker;    /* NULL unless the servers are in use */
    mcp_listing *listings; /* one for each, once they have been asked */
    bool borrowed;         /* those two belong to `options.servers_from` */
    size_t file_number;
    size_t count;
    mcp_settings items[];
};

/* Sets p->mcp if there are servers. Starts nothing. `file_number` tells the file from the others
 * of its load, in a recording. */
void mcp_read_servers(pipeline *p, size_t file_number);

/* Adds a stand-in to the scope for each of the servers' tools that a step names, so that the rest
 * of the pipeline can be checked. */
void mcp_add_stand_ins(pipeline *p);

/* Adds the real tools: from a recording that is being replayed, or from servers that were
 * launched, else by starting the servers and waiting for their lists. */
void mcp_add_tools(pipeline *p);

/* Starts the file's servers and asks for their tools. `listed` is raised once for each server. */
tenon_status mcp_start(pipeline *p, mcp_signal listed, tenon_error *err);

/* Waits until the servers have ended. */
void mcp_free(pipeline *p);

#endif
