/* The messages of one run. */
#ifndef PLUGIN_CONVERSATION_H
#define PLUGIN_CONVERSATION_H

#include "base/table.h"
#include "providers/provider.h"

/* Start from {0}, and set `memory`. Lack of memory anywhere here sets its `failed`. */
typedef struct conversation {
    arena *memory; /* holds all the texts */
    message *messages;
    size_t count, capacity;
    size_t task;       /* the latest message that a user wrote, which is never dropped */
    unsigned revision; /* for model_request */
    table call_ids;
} conversation;

/* The texts of `m` must be in the conversation's memory already. */
void conversation_add(conversation *c, message m);

/* Adds a user message that is Tenon's own. */
void conversation_add_aside(conversation *c, str text);

/* Adds the model's turn, with sound ids, names and arguments. Each call gets a result that says it
 * did not finish, for conversation_set_result to replace. Returns the first result's index. */
size_t conversation_add_reply(conversation *c, const model_reply *reply, const provider *origin,
                              json_doc *scratch);

/* `text` must be in the conversation's memory already. */
void conversation_set_result(conversation *c, size_t index, str text, bool failed, bool is_json);

/* Adds the messages of a JSON array that fits the `messages` port. System messages are appended to
 * `system` instead.
 * Fails: TENON_INVALID, with the path, if calls and results do not pair up. */
tenon_status conversation_read(conversation *c, buf *system, const json *messages,
                               tenon_error *err);

/* A message's content as a model reads it: a string's text, or any other value's JSON. */
str conversation_content(conversation *c, const json *content);

/* Appends the messages that are not asides as items of a JSON array, in that same form. */
void conversation_write(buf *out, const conversation *c);

void conversation_free(conversation *c);

#endif
