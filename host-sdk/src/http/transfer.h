/* One libcurl easy handle: its options, its callbacks and what its result means. A transfer is used
 * again and again, and only the options that differ are set anew. */
#ifndef HTTP_TRANSFER_H
#define HTTP_TRANSFER_H

#include "src/http/request.h"

#include <curl/curl.h>

enum { DNS_CACHE_SECONDS = 60 };

typedef struct transfer {
    list_link link; /* among the spare, the waiting, or a shard's active ones */
    CURL *easy;
    loop *loop;
    route *route;             /* the one that its options are set for */
    tenon_exchange *exchange; /* NULL once nobody wants the reply */
    uint64_t idle_ms;
    uint64_t heard_at;
    bool resolved;  /* it is past looking its host up, so it can be removed without blocking */
    bool sent;      /* it has begun to send the request */
    bool tls_ready; /* the options that https needs are set */
    /* Called inside libcurl when `resolved` is set: `looked_up` if it opened a connection. */
    void (*on_resolved)(struct transfer *t, bool looked_up);

    struct pool *pool;
    struct shard *shard;  /* while it is active */
    struct lookup *leads; /* the look-up that others wait for */
} transfer;

/* NULL if memory ran out. */
transfer *transfer_new(loop *l, CURLSH *share);
void transfer_free(transfer *t);

/* Sets it up for an exchange. False if memory ran out. */
bool transfer_prepare(transfer *t, tenon_exchange *x);
/* Whether libcurl has no more need of the request's body. */
bool transfer_has_sent_body(const transfer *t);
/* Ends its exchange, if it has one, with libcurl's result. CURLE_OPERATION_TIMEDOUT is silence. */
void transfer_report(transfer *t, CURLcode code);

#endif
