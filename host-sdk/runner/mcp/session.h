/* A conversation with one server, in either generation of the protocol. It connects when it has
 * something to ask, and so again after the server has died. */
#ifndef MCP_SESSION_H
#define MCP_SESSION_H

#include "runner/mcp/link.h"

typedef struct mcp_session mcp_session;

typedef struct mcp_question {
    const char *method;
    str members;         /* of its `params` */
    str headers;         /* members of a JSON object, sent if the server is stateless and remote */
    uint64_t timeout_ms; /* from when it is sent */
    /* Called once, perhaps from inside mcp_session_ask. `result` is NULL after a failure, which
     * `problem` tells in words that read on from the server's name. */
    void (*on_end)(void *user, const json *result, str problem);
    void *user;
    const void *key; /* for mcp_session_cancel */
} mcp_question;

/* `post` is as mcp_http_open takes it. NULL if memory ran out. */
mcp_session *mcp_session_new(uv_loop_t *loop, tenon_node *post, const mcp_settings *settings);

/* Fails what is still open, and lets the server go. The loop must run on until it is idle. */
void mcp_session_free(mcp_session *s);

/* Copies the question. */
void mcp_session_ask(mcp_session *s, const mcp_question *question);

/* Ends the open question that has this key, if there is one, and tells the server so. */
void mcp_session_cancel(mcp_session *s, const void *key);

#endif
