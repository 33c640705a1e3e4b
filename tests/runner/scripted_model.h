/* A model that follows a script, behind the scripted server.
 *
 *     scripted_model *m = MODEL_START({"search", "{\"q\":\"x\"}"}, {NULL, "Found it."});
 *
 * It sets TENON_PROVIDER, TENON_MODEL and TENON_BASE_URL, which MODEL_PROVIDER and the examples
 * read. */
#ifndef RUNNER_SCRIPTED_MODEL_H
#define RUNNER_SCRIPTED_MODEL_H

#include "support/server.h"

#define MODEL_PROVIDER                                                                             \
    "providers:\n"                                                                                 \
    "  default: {type: openai-compatible, baseUrl: '${env.TENON_BASE_URL}', model: m}\n"

/* Each request gets the first turn that is unused and whose cue it has, at 12 tokens. */
typedef struct turn {
    const char *tool; /* NULL: it answers in prose */
    const char *text; /* the arguments, or the prose */
    const char *cue;  /* a part of the request's body; NULL: any request */
    int more_calls;   /* how often the call is repeated within the turn */
} turn;

typedef struct scripted_model scripted_model;

scripted_model *model_start(const turn *script, size_t count);
#define MODEL_START(...)                                                                           \
    model_start((const turn[]){__VA_ARGS__}, sizeof((const turn[]){__VA_ARGS__}) / sizeof(turn))

/* The body of a request, counting from 0. */
str model_request(scripted_model *m, size_t index);
size_t model_request_count(scripted_model *m);

void model_stop(scripted_model *m);

#endif
