/* Keeping a conversation within maxContextTokens. The oldest turns go first. The task and the
 * latest turn always stay, and a tool call is never parted from its result. */
#ifndef PLUGIN_CONTEXT_H
#define PLUGIN_CONTEXT_H

#include "run.h"

void context_open(ai_run *run, uint64_t max_tokens, bool summarize);

/* Puts the conversation into a request that is otherwise whole, trimming it if need be. Where a
 * summary is needed first, the request becomes the one for that. */
bool context_fill(ai_run *run, model_request *request);

bool context_awaits_summary(const ai_run *run);

/* Takes each reply: a summary replaces its turns, and any other corrects the token estimate. */
void context_take_reply(ai_run *run, const model_reply *reply);

#endif
