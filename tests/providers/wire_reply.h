/* A model's turns as each protocol sends them, for tests that run the real program. */
#ifndef PROVIDERS_WIRE_REPLY_H
#define PROVIDERS_WIRE_REPLY_H

#include "base/buf.h"
#include "support/server.h"

typedef enum protocol { ON_CHAT, ON_RESPONSES, ON_ANTHROPIC, ON_GEMINI, PROTOCOLS } protocol;

/* A provider's type and model for each protocol, as the members of a YAML flow mapping. */
extern const char *const protocol_settings[PROTOCOLS];

/* A call of `tool` with `text` for its arguments or, with no tool, the text itself. */
typedef struct turn {
    const char *tool;
    const char *text;
} turn;

/* Answers `request` with the turn, as a stream if it asks for one. A stream's last event is its
 * end marker. Usage is 10 tokens in and 2 out. The body is kept in `out`. */
server_reply reply_with(buf *out, protocol on, const server_request *request, turn said);

#endif
