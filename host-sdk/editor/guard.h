/* Who may call. Pipelines run programs, so another site's page must get nowhere. */
#ifndef EDITOR_GUARD_H
#define EDITOR_GUARD_H

#include "editor/http.h"

enum { TOKEN_LENGTH = 32 };

typedef struct token {
    char text[TOKEN_LENGTH + 1];
} token;

/* Fails: TENON_SYSTEM. */
tenon_status token_make(token *out, tenon_error *err);

/* Refuses a request with a foreign Host or Origin, and an API call without the token. */
void guard_request(http_request *request, const token *expected);

bool is_api_call(const http_request *request);

#endif
