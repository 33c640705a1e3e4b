/* An exchange with a stand-in host, driven by JSON so that cases fit in tables. In all text that is
 * given to it, ' stands for ", and ` for '. */
#ifndef PROVIDERS_RIG_H
#define PROVIDERS_RIG_H

#include "providers/provider.h"

enum { RIG_MAX_MESSAGES = 32 };

/* Settings for each protocol. */
#define CHAT "'type':'openai-compatible','model':'m'"
#define RESPONSES "'type':'openai','model':'m'"
#define ANTHROPIC "'type':'anthropic','model':'claude-sonnet-4-5'"
#define GEMINI "'type':'gemini','model':'gemini-3'"
#define TYPE(name) "'type':'" name "','model':'m'"

#define EVENT(data) "data: " data "\n\n"
#define DELTA(members) EVENT("{'choices':[{'index':0,'delta':{" members "}}]}")
#define DONE EVENT("[DONE]")

typedef struct rig {
    arena memory;
    provider *provider;
    exchange *exchange;
    message messages[RIG_MAX_MESSAGES];
    size_t message_count;
    tenon_error error;

    tenon_http_request sent; /* the last request */
    bool stream_ended;
    const model_reply *reply;
    buf text;
} rig;

/* The text with its real quotes. It lasts as long as the rig. */
const char *rig_quote(rig *r, const char *text);

/* `settings` is the members of a provider's settings. */
tenon_status rig_open(rig *r, const char *settings);
void rig_close(rig *r);

/* Sends the conversation. `request` is the members of an object, all optional:
 *   add       messages to append first: {user, attachments: [{type, data, url, name}]}, or
 *             {assistant, calls: [id]} from no provider, which brings a result for each call
 *   tools     names; each takes an empty object
 *   choice    "none", "required" or a tool's name
 *   native    a schema
 *   model, system, temperature, maxTokens, options, stream, revision */
tenon_status rig_send(rig *r, const char *request);

/* Answers with a body. If a stream was asked for, its first `first` bytes come alone, and the rest
 * `step` at a time. */
void rig_answer(rig *r, int status, str body, size_t first, size_t step);
/* The same with all of a quoted text at once. */
void rig_reply(rig *r, int status, const char *body);
void rig_deliver(rig *r, tenon_event event);

/* Adds the reply to the conversation, with a result for each call. */
void rig_keep_reply(rig *r);
/* The reply as JSON, less its empty parts. Usage is [prompt, completion, cached, reasoning]. */
str rig_describe(rig *r);

#endif
