/* One entry of `mcpServers`. It lives in its pipeline's memory, and never changes. */
#ifndef MCP_SETTINGS_H
#define MCP_SETTINGS_H

#include "json/secrets.h"
#include "runner/pipeline.h"

typedef struct mcp_settings {
    str name;
    const json *definition;
    const json *approval;   /* "required" for all its tools, or a list of their names */
    const json *idempotent; /* true for all, or a list */
    uint64_t startup_ms;
    uint64_t call_ms;
    secrets secrets; /* blanked out of all that the server says */

    /* A server has an address or, failing that, a program. */
    const json *url;
    const json *headers;
    char **arguments;
    char **environment;
    const char *folder; /* NULL: the working directory */
} mcp_settings;

/* Adds its faults to the pipeline's. False if the entry is disabled. */
bool mcp_settings_read(mcp_settings *out, pipeline *p, const json *definition);

#endif
