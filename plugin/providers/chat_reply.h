/* Reading a Chat Completions reply. Its echo is an object: members for the assistant message, and
 * under "calls" each call's extra_content or null. */
#ifndef PROVIDERS_CHAT_REPLY_H
#define PROVIDERS_CHAT_REPLY_H

#include "providers/reader.h"

void chat_read_whole(reader *r, const json *body);
void chat_read_event(reader *r, const json *event);
void chat_finish(reader *r);

#endif
