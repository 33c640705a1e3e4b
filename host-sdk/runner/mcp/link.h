/* A link carries messages to one server and back. */
#ifndef MCP_LINK_H
#define MCP_LINK_H

#include "runner/mcp/message.h"
#include "runner/mcp/settings.h"

#include <uv.h>

/* How a message fared. It has nothing at all for a notification that arrived. */
typedef struct mcp_outcome {
    const json *result;
    const json *error;
    str problem;  /* what went wrong on the way, in words that read on from the server's name */
    bool expired; /* beside `problem`: it was turned away, as its session is no more */
} mcp_outcome;

typedef struct mcp_outgoing {
    uint64_t id; /* under which its outcome is told; 0 for none */
    bool is_notification;
    str text;
    str headers; /* members of a JSON object, for HTTP */
} mcp_outgoing;

/* These are called from the loop, never from inside the link's functions. They may close it. */
typedef struct mcp_listener {
    void (*on_outcome)(void *user, uint64_t id, const mcp_outcome *outcome);
    void (*on_lost)(void *user, str problem); /* nothing more will come */
    void *user;
} mcp_listener;

typedef struct mcp_link mcp_link;
struct mcp_link {
    /* False if memory ran out. */
    bool (*send)(mcp_link *link, const mcp_outgoing *message);
    /* Stops waiting for an outcome. Optional. */
    void (*withdraw)(mcp_link *link, uint64_t id);
    /* Appends what may explain a server's silence, starting with "; ". Optional. */
    void (*write_clues)(mcp_link *link, buf *out);
    /* The listener hears no more. The link keeps the loop going until it has freed itself. */
    void (*close)(mcp_link *link);
    const char *version; /* of the protocol, set by its user; NULL to begin a new session */
};

/* Each returns NULL after appending the problem. */
mcp_link *mcp_stdio_open(uv_loop_t *loop, const mcp_settings *settings, mcp_listener listener,
                         buf *problem);
/* `post` is a node of the type in mcp_post_module. */
mcp_link *mcp_http_open(tenon_node *post, const mcp_settings *settings, mcp_listener listener,
                        buf *problem);

/* Its one node makes an HTTP exchange, so that the connections, the limits and the care for
 * credentials in redirects are libtenon's. */
extern const tenon_module mcp_post_module;

#endif
