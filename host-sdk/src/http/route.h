/* All of a request but its body, checked and ready to send. Requests to a provider share one, and
 * so does the libcurl handle that last carried it. */
#ifndef HTTP_ROUTE_H
#define HTTP_ROUTE_H

#include "json/json.h"
#include "src/http/url.h"

#include <tenon/host.h>

enum { MAX_REQUEST_HEADERS = 128 };

/* Start from {0}. The texts are borrowed. */
typedef struct header_set {
    tenon_header items[MAX_REQUEST_HEADERS];
    size_t count;
} header_set;

/* Adds a header, or replaces the one of that name. No error quotes a value.
 * Fails: TENON_INVALID for what HTTP cannot carry, TENON_LIMIT. */
tenon_status header_set_put(header_set *set, str name, str value, arena *memory, tenon_error *err);
/* The same for each member of a JSON object, which may be absent. */
tenon_status header_set_read(header_set *set, const json *object, arena *memory, tenon_error *err);

bool is_header_value(str text);

typedef struct route {
    size_t holds;
    arena memory;
    const char *method;
    url url;
    const tenon_header *headers;
    size_t header_count;
    struct curl_slist *lines; /* the headers as libcurl takes them; made at first use */
    size_t last_reply_size;
} route;

/* A zeroed route with one hold, or NULL. */
route *route_new(void);
/* Completes a route from headers whose texts are in its memory. An empty method is GET.
 * Fails: TENON_INVALID, TENON_NO_MEMORY. */
tenon_status route_set(route *r, str method, str address, header_set *headers, tenon_error *err);
void route_release(route *r);

static inline route *route_hold(route *r)
{
    r->holds++;
    return r;
}

/* The route of a request with no provider. */
tenon_status route_plain(route **out, const tenon_http_request *request, tenon_error *err);

/* Where a redirect leads. `as_get` drops the method and what describes the body. */
tenon_status route_redirect(route **out, const route *from, str location, bool as_get,
                            tenon_error *err);

/* Reads the headers that a node gave into the route's memory. */
tenon_status route_read_headers(route *r, header_set *set, str text, tenon_error *err);

/* GET and HEAD, which are safe to send twice. */
bool route_only_reads(const route *r);

#endif
