/* A provider: where its requests go, with which credential, under which limits. */
#ifndef HTTP_PROVIDER_H
#define HTTP_PROVIDER_H

#include "json/secrets.h"
#include "src/http/gate.h"
#include "src/http/route.h"

enum { DEFAULT_IDLE_MS = 600 * 1000, KEPT_ROUTES = 8 };

typedef struct provider {
    list_link link;
    arena memory;
    str name;
    bool declared; /* rather than made from a type's name */
    const tenon_provider_type *type;
    str node_settings;

    url base;
    const json *headers;
    str key;
    const tenon_failure *key_fault; /* why no request can be made, or NULL */
    secrets secrets;

    uint64_t max_retries;
    uint64_t idle_ms;
    gate gate;

    struct kept_route {
        route *route;
        str asked[5]; /* the parts of the request that it was made from */
    } routes[KEPT_ROUTES];
    size_t next_route; /* the one to replace */
} provider;

/* Fails like tenon_scope_add_provider. */
tenon_status provider_new(provider **out, tenon_host *host, str name, str settings,
                          tenon_error *err);
void provider_free(provider *p);

/* The route for a node's request, with a hold for the caller. */
tenon_status provider_route(route **out, provider *p, const tenon_http_request *request,
                            tenon_error *err);

#endif
