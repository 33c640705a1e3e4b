#include "editor/http.h"

#include "base/error.h"
#include "json/json.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_CONNECTIONS = 16384, IDLE_SECONDS = 120 };

struct http_server {
    struct MHD_Daemon *daemon;
    http_handlers handlers;
    uv_poll_t events;
    uv_timer_t timer;
    unsigned open_handles;
    uint16_t port;
};

/* ---- Replies ---- */

void http_send(http_request *request, unsigned status, const char *type,
               struct MHD_Response *response)
{
    const char *const headers[][2] = {
        {"Content-Type", type},
        {"Cache-Control", "no-store"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "no-referrer"},
        {"Content-Security-Policy",
         "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    };
    if (!response)
        return;
    bool whole = true;
    for (size_t i = 0; i < COUNT(headers); i++)
        whole &= MHD_add_response_header(response, headers[i][0], headers[i][1]) == MHD_YES;
    request->answered =
        whole && MHD_queue_response(request->connection, status, response) == MHD_YES;
    MHD_destroy_response(response);
}

void http_reply(http_request *request, unsigned status, const char *type, str body)
{
    http_send(request, status, type,
              MHD_create_response_from_buffer(body.len, (void *)body.ptr, MHD_RESPMEM_MUST_COPY));
}

void http_refuse(http_request *request, unsigned status, const char *format, ...)
{
    buf message = {0}, body = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&message, format, args);
    va_end(args);
    buf_puts(&body, "{\"error\":{");
    json_put_string(&body, "message", buf_str(&message));
    buf_puts(&body, "}}");
    if (!body.failed)
        http_reply(request, status, "application/json", buf_str(&body));
    buf_free(&message);
    buf_free(&body);
}

/* ---- Requests ---- */

static str look_up(const http_request *request, enum MHD_ValueKind kind, const char *name)
{
    str value = {0};
    MHD_lookup_connection_value_n(request->connection, kind, name, strlen(name), &value.ptr,
                                  &value.len);
    return value;
}

str http_header(const http_request *request, const char *name)
{
    return look_up(request, MHD_HEADER_KIND, name);
}

str http_query(const http_request *request, const char *name)
{
    return look_up(request, MHD_GET_ARGUMENT_KIND, name);
}

/* No reply can be sent while a body is arriving, so its size must be known from the headers. */
static void admit(http_request *request)
{
    const http_handlers *handlers = &request->server->handlers;
    const char *length = http_header(request, "Content-Length").ptr;
    handlers->admit(request, handlers->user);
    if (request->answered)
        return;
    if (http_header(request, "Transfer-Encoding").ptr)
        http_refuse(request, MHD_HTTP_LENGTH_REQUIRED, "send the body with a Content-Length");
    else if (length && strtoull(length, NULL, 10) > HTTP_MAX_BODY_BYTES)
        http_refuse(request, MHD_HTTP_CONTENT_TOO_LARGE, "a body may be %d MiB at most",
                    HTTP_MAX_BODY_BYTES >> 20);
}

static enum MHD_Result on_request(void *user, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *data,
                                  size_t *size, void **state)
{
    (void)version;
    http_server *server = user;
    http_request *request = *state;
    if (!request) {
        if (!(*state = request = malloc(sizeof *request)))
            return MHD_NO;
        *request = (http_request){.server = server,
                                  .connection = connection,
                                  .method = str_of(method),
                                  .path = str_of(path)};
        admit(request);
        return MHD_YES;
    }
    if (*size) {
        buf_add(&request->body, (str){data, *size});
        *size = 0;
        return request->body.failed || request->body.len > HTTP_MAX_BODY_BYTES ? MHD_NO : MHD_YES;
    }
    server->handlers.answer(request, server->handlers.user);
    buf_free(&request->body);
    return request->answered ? MHD_YES : MHD_NO;
}

static void on_request_end(void *user, struct MHD_Connection *connection, void **state,
                           enum MHD_RequestTerminationCode why)
{
    (void)user, (void)connection, (void)why;
    http_request *request = *state;
    if (!request)
        return;
    if (request->on_close)
        request->on_close(request->user);
    buf_free(&request->body);
    free(request);
    *state = NULL;
}

/* ---- The loop ---- */

static void on_timer(uv_timer_t *timer)
{
    http_server *server = timer->data;
    MHD_UNSIGNED_LONG_LONG wait_ms;
    uv_timer_stop(timer);
    MHD_run(server->daemon);
    /* Never 0: libuv would run the timer again at once, and starve the runs. */
    if (!uv_is_active((uv_handle_t *)timer) && MHD_get_timeout(server->daemon, &wait_ms) == MHD_YES)
        uv_timer_start(timer, on_timer, wait_ms ? wait_ms : 1, 0);
}

static void on_events(uv_poll_t *events, int status, int ready)
{
    (void)status, (void)ready;
    on_timer(&((http_server *)events->data)->timer);
}

void http_wake(http_server *server)
{
    uv_timer_start(&server->timer, on_timer, 0, 0);
}

static tenon_status open_socket(int *out, uint16_t *port, const char *address, tenon_error *err)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } at;
    if (uv_ip4_addr(address, *port, &at.v4) && uv_ip6_addr(address, *port, &at.v6))
        return error_set(err, TENON_INVALID, "\"%s\" is not an IP address", address);
    socklen_t size = at.any.sa_family == AF_INET ? sizeof at.v4 : sizeof at.v6;
    int fd = socket(at.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        bind(fd, &at.any, size) || listen(fd, SOMAXCONN) || getsockname(fd, &at.any, &size)) {
        error_set(err, TENON_SYSTEM, "cannot listen on port %u of %s: %s%s", *port, address,
                  strerror(errno), errno == EADDRINUSE ? "; choose another with --port" : "");
        if (fd >= 0)
            close(fd);
        return TENON_SYSTEM;
    }
    *port = ntohs(at.any.sa_family == AF_INET ? at.v4.sin_port : at.v6.sin6_port);
    *out = fd;
    return TENON_OK;
}

tenon_status http_listen(http_server **out, uv_loop_t *loop, const char *address, uint16_t port,
                         const http_handlers *handlers, tenon_error *err)
{
    int fd = -1;
    http_server *server = malloc(sizeof *server);
    if (!server)
        return error_no_memory(err);
    *server = (http_server){.handlers = *handlers, .port = port, .open_handles = 2};
    tenon_status status = open_socket(&fd, &server->port, address, err);
    if (status)
        goto done;
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, server,
        MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_NOTIFY_COMPLETED, on_request_end, NULL,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    if (!server->daemon ||
        uv_poll_init(loop, &server->events,
                     MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd)) {
        MHD_stop_daemon(server->daemon);
        status = error_set(err, TENON_SYSTEM, "cannot start the HTTP server");
        goto done;
    }
    uv_timer_init(loop, &server->timer);
    server->events.data = server->timer.data = server;
    uv_poll_start(&server->events, UV_READABLE, on_events);
    *out = server;
    server = NULL;
done:
    free(server);
    return status;
}

uint16_t http_port(const http_server *server)
{
    return server->port;
}

uv_loop_t *http_loop(const http_server *server)
{
    return server->timer.loop;
}

static void on_handle_closed(uv_handle_t *handle)
{
    http_server *server = handle->data;
    if (--server->open_handles == 0)
        free(server);
}

void http_close(http_server *server)
{
    uv_close((uv_handle_t *)&server->events, on_handle_closed);
    MHD_stop_daemon(server->daemon);
    uv_close((uv_handle_t *)&server->timer, on_handle_closed);
}
