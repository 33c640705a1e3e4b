/* The editor's HTTP API. openapi.json describes each call. */
#ifndef EDITOR_API_H
#define EDITOR_API_H

#include "editor/http.h"
#include "editor/keys.h"
#include "runner/pipeline.h"

typedef struct api {
    tenon_host *host;
    str root; /* the working directory's real path, ending in "/" */
    keys keys;
    struct live_run *runs;
    uint64_t runs_started;
} api;

/* One request. */
typedef struct api_call {
    api *api;
    http_request *request;
    const json *body; /* valid for its route */
    arena memory;
    plain_keys plain_keys; /* of the pipeline that it names */
    buf reply;             /* sent with status 200, unless the call is refused or streams */
} api_call;

void api_answer(api *a, http_request *request);

/* ---- For the handlers. A function that returns false has refused the call. ---- */

/* A string member of the body, with a NUL after it; `ptr` is NULL if there is none. */
str call_string(api_call *call, const char *name);

/* False, and refuses the call, unless `status` is TENON_OK. */
bool call_check(api_call *call, tenon_status status, const tenon_error *err);

/* Sends `reply` with the keys hidden. */
void call_send(api_call *call, unsigned status);

/* ---- files.c ---- */
void answer_list(api_call *call);
void answer_read(api_call *call);
void answer_save(api_call *call);

/* ---- describe.c ---- */
void answer_openapi(api_call *call);
void answer_catalog(api_call *call);
void answer_ports(api_call *call);
void answer_check(api_call *call);

/* ---- runs.c ---- */
void answer_run(api_call *call);
void answer_runs(api_call *call);
void answer_cancel(api_call *call);
void answer_approve(api_call *call);
void answer_deny(api_call *call);

#endif
