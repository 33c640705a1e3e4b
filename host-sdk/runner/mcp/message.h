/* MCP's messages, as pure functions of bytes. */
#ifndef MCP_MESSAGE_H
#define MCP_MESSAGE_H

#include "json/json.h"

enum { MCP_MAX_MESSAGE_MIB = 64 };

/* The first version with no handshake, and the last with one. */
#define MCP_STATELESS_VERSION "2026-07-28"
#define MCP_HANDSHAKE_VERSION "2025-11-25"

/* ---- Lines, from bytes that may be split anywhere. Start from {0}. ---- */

typedef struct mcp_lines {
    buf partial; /* the start of a line whose end has not come */
    bool too_long;
} mcp_lines;

/* Takes the next line from `input`; it is valid until the next call. False once `input` is used up,
 * or if mcp_lines_failed. */
bool mcp_next_line(mcp_lines *lines, str *input, str *out);

static inline bool mcp_lines_failed(const mcp_lines *lines)
{
    return lines->too_long || lines->partial.failed;
}

/* ---- Reading ---- */

typedef enum mcp_kind { MCP_NOISE, MCP_NOTIFICATION, MCP_REQUEST, MCP_REPLY } mcp_kind;

typedef struct mcp_message {
    mcp_kind kind;
    const json *id;
    const json *method;
    const json *result; /* a reply has this or `error` */
    const json *error;
} mcp_message;

/* It borrows from `doc` and `text`. Whatever is not a whole JSON-RPC message is noise. */
mcp_message mcp_read(json_doc *doc, str text);

/* Appends a tools/call result as the JSON value for a model, or returns false and appends the words
 * of its failure. */
bool mcp_write_result(buf *out, const json *result);

/* Appends a JSON-RPC error in words. */
void mcp_write_error(buf *out, const json *error);

/* ---- Writing, on one line ---- */

/* `members` are those of `params`, without the braces. An `id` of 0 makes a notification. */
void mcp_write_request(buf *out, uint64_t id, const char *method, str members, bool stateless);

/* The `members` of an initialize request. */
void mcp_write_greeting(buf *out);

/* The reply to a server's request. */
void mcp_write_answer(buf *out, const mcp_message *request);

/* Appends, as members of a JSON object, the HTTP headers that repeat a stateless tools/call. */
void mcp_write_call_headers(buf *out, const json *tool, const json *arguments);

#endif
