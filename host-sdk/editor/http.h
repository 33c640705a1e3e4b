/* An HTTP server on a libuv loop: whole requests in; whole replies, files or streams out. */
#ifndef EDITOR_HTTP_H
#define EDITOR_HTTP_H

#include "base/buf.h"

#include <microhttpd.h>
#include <uv.h>

enum { HTTP_MAX_BODY_BYTES = 8 * 1024 * 1024 };

typedef struct http_server http_server;

typedef struct http_request {
    http_server *server;
    struct MHD_Connection *connection;
    str method;
    str path; /* decoded */
    buf body;
    bool answered;
    /* Called when the reply has been sent or the client has left. Optional. */
    void (*on_close)(void *user);
    void *user;
} http_request;

typedef struct http_handlers {
    /* Sees the headers. If it replies, the body is never read. */
    void (*admit)(http_request *request, void *user);
    /* Sees the whole request. Unless it replies, the connection is dropped. */
    void (*answer)(http_request *request, void *user);
    void *user;
} http_handlers;

/* Fails: TENON_INVALID for an address that is no IP address; TENON_SYSTEM; TENON_NO_MEMORY. */
tenon_status http_listen(http_server **out, uv_loop_t *loop, const char *address, uint16_t port,
                         const http_handlers *handlers, tenon_error *err);
uint16_t http_port(const http_server *server);

/* No connection may be suspended. The memory is freed by a later turn of the loop. */
void http_close(http_server *server);

uv_loop_t *http_loop(const http_server *server);

/* After a connection is resumed: has the loop attend to it. */
void http_wake(http_server *server);

/* `ptr` is NULL if there is none. */
str http_header(const http_request *request, const char *name);
str http_query(const http_request *request, const char *name);

/* Owns: it takes `response`, which is NULL if memory ran out. */
void http_send(http_request *request, unsigned status, const char *type,
               struct MHD_Response *response);
void http_reply(http_request *request, unsigned status, const char *type, str body);

/* Replies with {"error": {"message"}}. */
void http_refuse(http_request *request, unsigned status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
