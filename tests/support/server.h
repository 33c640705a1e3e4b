/* A scripted HTTP/1.1 server on a loopback port, with a thread for each connection.
 *
 *     server *s = server_start((server_reply[]){{.status = 500}, {.body = "{}"}}, 2);
 *     ... send requests to server_url(s) ...
 *     assert_json("body", server_request_at(s, 1)->body, "{}");
 *     server_stop(s);
 */
#ifndef SUPPORT_SERVER_H
#define SUPPORT_SERVER_H

#include "base/str.h"

typedef struct server server;

typedef enum server_ending {
    SERVER_WHOLE,
    SERVER_DROP,  /* closes the connection with no reply */
    SERVER_CUT,   /* sends the body, then closes as if more were due */
    SERVER_STALL, /* sends the body as if more were due, or nothing if it is NULL, and waits */
} server_ending;

typedef struct server_reply {
    int status;          /* default 200 */
    int delay_ms;        /* before the reply */
    const char *headers; /* lines that end in \r\n; Content-Type defaults to application/json */
    const char *body;
    size_t body_len; /* default: up to its NUL */
    size_t chunk;    /* send the body in chunks of this many bytes */
    int chunk_delay_ms;
    server_ending ending;
} server_reply;

/* Its texts end in NUL, and last until server_stop. */
typedef struct server_request {
    size_t index;      /* in order of arrival, from 0 */
    size_t connection; /* likewise */
    uint64_t at_ms;    /* on a monotonic clock */
    str method;
    str target; /* the path and query */
    str head;   /* the request line and the headers */
    str body;
} server_request;

/* Called for one request at a time. The reply's texts are copied as soon as it returns. */
typedef server_reply server_handler(const server_request *request, void *user);

/* Gives the replies in order, then the last again and again. They must outlive the server. */
server *server_start(const server_reply *replies, size_t count);
server *server_start_with(server_handler *handler, void *user);
void server_stop(server *s);

/* Such as http://127.0.0.1:41234, with no path. */
const char *server_url(const server *s);

size_t server_request_count(server *s);
/* Fails the test if there is no such request. */
const server_request *server_request_at(server *s, size_t index);
/* The most requests that have waited for their replies at once. */
size_t server_peak(server *s);

/* A header's value, by its name in any letter case. `ptr` is NULL if it is not there. */
str server_header(const server_request *request, const char *name);

#endif
