/* HTTP operations. request.c sends them, reply.c takes in what a transport reports, and retry.c
 * decides how long to wait before the next attempt. */
#ifndef HTTP_REQUEST_H
#define HTTP_REQUEST_H

#include "src/http/provider.h"
#include "src/op.h"

/* What one reply has told so far. */
typedef struct reply {
    buf headers; /* those worth keeping, each as a name and a value that end in NUL */
    size_t header_count;
    size_t received;
    const tenon_failure *refusal; /* why the host will take no more of it */
} reply;

struct tenon_exchange {
    op op;
    uint32_t flags;
    provider *provider; /* or NULL */
    route *route;
    str body;

    ticket ticket;
    uint32_t attempts; /* that have failed */
    uint32_t retries;  /* those of them that count against the provider's maxRetries */
    uint32_t redirects;
    uint64_t wait_ms; /* before the next attempt */
    timer *timer;
    task resume;

    bool in_transport;
    struct transfer *transfer; /* libcurl's side of it */
    reply reply;
};

/* As tenon_api.http, end_stream and retry. */
tenon_status request_queue(tenon_run *run, uint64_t tag, const tenon_http_request *request);
void request_end_stream(tenon_run *run);
tenon_status request_retry(tenon_run *run, const char *reason, uint32_t wait_ms);
/* Tells the provider's rate limit what the reply that has just ended took. */
void request_spend(tenon_run *run, const tenon_usage *usage);

/* The request whose event of this kind the run's node is handling, or NULL. */
tenon_exchange *request_current(const tenon_run *run, tenon_event_kind kind);
/* By an interceptor, so that no server saw it. */
bool request_was_answered(const tenon_exchange *x);
/* Ends an attempt that has left the transport, and takes over `failure`, which may be NULL. */
void request_complete(tenon_exchange *x, const tenon_failure *failure);
/* Sends the request on to where its reply points. */
void request_redirect(tenon_exchange *x, str location);

static inline uint64_t request_idle_ms(const tenon_exchange *x)
{
    return x->provider ? x->provider->idle_ms : DEFAULT_IDLE_MS;
}

/* The first kept header with this name, which is in lower case; or empty. It ends in NUL. */
str reply_header(const reply *r, const char *name);
void reply_clear(reply *r);

#endif
