/* A server that drops what does not fit its context window, and answers from the rest with no
 * error, gives itself away only by its count of prompt tokens. Start from {0}. */
#ifndef PROVIDERS_WINDOW_H
#define PROVIDERS_WINDOW_H

#include "providers/provider.h"

typedef struct window_watch {
    size_t text_bytes; /* in the request, with a run of one character as one */
    size_t messages;
    size_t tools;
    uint64_t last_tokens; /* of a request that this one only adds to, or 0 */
} window_watch;

/* `continues`: the system text and the messages of the last request are all in this one. */
void window_note_request(window_watch *watch, const model_request *request, bool continues);
/* Takes the reply's count. False also where too little was dropped to tell. */
bool window_overflowed(window_watch *watch, uint64_t prompt_tokens);

#endif
