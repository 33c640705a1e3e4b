/* What the mock MCP server says, over either transport. */
#ifndef MCP_MOCK_H
#define MCP_MOCK_H

#include "json/json.h"

/* Appends the reply to a request, as a server of one generation. It refuses what that generation's
 * rules forbid. Its tools come in two pages, and any that it has no answer for echoes `text`. */
void mock_write_reply(buf *out, const json *request, bool stateless);

#endif
