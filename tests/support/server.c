#include "support/server.h"

#include "base/arena.h"
#include "base/buf.h"

#include <arpa/inet.h>
#include <check.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

enum { STACK_SIZE = 512 * 1024, READ_SIZE = 16 * 1024 };

typedef struct connection {
    struct connection *next;
    server *server;
    size_t index;
    int fd;
    pthread_t thread;
} connection;

struct server {
    int listener;
    int stopping; /* readable once the server is told to stop */
    char url[32];
    pthread_t acceptor;
    connection *connections;
    server_handler *handler;
    void *user;
    const server_reply *replies;
    size_t reply_count;

    pthread_mutex_t lock; /* guards what follows */
    arena memory;
    server_request **requests;
    size_t count;
    size_t capacity;
    size_t waiting;
    size_t peak;
};

/* False if the server is stopping. A negative `fd` or `ms` is left out of the wait. */
static bool wait_for(const server *s, int fd, short events, int ms)
{
    struct pollfd fds[] = {{s->stopping, POLLIN, 0}, {fd, events, 0}};
    poll(fds, COUNT(fds), ms);
    return !fds[0].revents;
}

static bool receive(const connection *c, buf *in)
{
    if (!wait_for(c->server, c->fd, POLLIN, -1) || !buf_reserve(in, READ_SIZE))
        return false;
    ssize_t count = recv(c->fd, in->ptr + in->len, in->capacity - in->len - 1, 0);
    in->len += count > 0 ? (size_t)count : 0;
    return count > 0;
}

/* Sends the text, and empties it. */
static bool flush(const connection *c, buf *out)
{
    for (str left = buf_str(out); left.len;) {
        if (!wait_for(c->server, c->fd, POLLOUT, -1))
            return false;
        ssize_t count = send(c->fd, left.ptr, left.len, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (count < 0)
            return false;
        left = str_after(left, (size_t)count);
    }
    out->len = 0;
    return true;
}

str server_header(const server_request *request, const char *name)
{
    for (const char *line = request->head.ptr; (line = strstr(line, "\r\n"));) {
        line += 2;
        size_t len = strcspn(line, "\r"), name_len = strcspn(line, ":\r");
        if (name_len < len && str_eq_nocase((str){line, name_len}, str_of(name)))
            return str_trim(str_between(line + name_len + 1, line + len));
    }
    return (str){0};
}

/* Reads until `in` starts with a whole request, to which `out` then points. */
static bool read_request(server_request *out, const connection *c, buf *in)
{
    const char *blank;
    while (!in->ptr || !(blank = str_find(buf_str(in), STR("\r\n\r\n"))))
        if (!receive(c, in))
            return false;
    size_t head_len = (size_t)(blank - in->ptr);
    in->ptr[head_len] = '\0';
    *out = (server_request){.connection = c->index, .head = {in->ptr, head_len}};
    str length = server_header(out, "Content-Length");
    size_t body_len = length.ptr ? strtoul(length.ptr, NULL, 10) : 0;
    while (in->len < head_len + 4 + body_len)
        if (!receive(c, in))
            return false;
    out->head.ptr = in->ptr;
    out->body = (str){in->ptr + head_len + 4, body_len};
    out->method = (str){in->ptr, strcspn(in->ptr, " ")};
    out->target = (str){in->ptr + out->method.len + 1, strcspn(in->ptr + out->method.len + 1, " ")};
    return true;
}

static const server_request *record(server *s, const server_request *seen)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    server_request *request = arena_alloc(&s->memory, 1, sizeof *request);
    if (!request || !array_grow(&s->requests, &s->capacity, s->count, sizeof request))
        abort();
    *request = (server_request){
        .index = s->count,
        .connection = seen->connection,
        .at_ms = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000,
        .method = arena_copy(&s->memory, seen->method),
        .target = arena_copy(&s->memory, seen->target),
        .head = arena_copy(&s->memory, seen->head),
        .body = arena_copy(&s->memory, seen->body),
    };
    return s->requests[s->count++] = request;
}

static void write_head(buf *out, const server_reply *reply, size_t body_len)
{
    const char *headers = reply->headers ? reply->headers : "";
    buf_printf(out, "HTTP/1.1 %d Scripted\r\n%s", reply->status ? reply->status : 200, headers);
    if (!str_contains_nocase(str_of(headers), STR("Content-Type:")))
        buf_puts(out, "Content-Type: application/json\r\n");
    if (reply->chunk)
        buf_puts(out, "Transfer-Encoding: chunked\r\n\r\n");
    else
        buf_printf(out, "Content-Length: %zu\r\n\r\n", body_len + (reply->ending != SERVER_WHOLE));
}

/* `out` holds the head. */
static bool send_body(const connection *c, buf *out, const server_reply *reply, str body)
{
    if (!reply->chunk) {
        buf_add(out, body);
        return flush(c, out);
    }
    while (body.len) {
        size_t len = body.len < reply->chunk ? body.len : reply->chunk;
        buf_printf(out, "%zx\r\n", len);
        buf_add(out, (str){body.ptr, len});
        buf_puts(out, "\r\n");
        body = str_after(body, len);
        if (!flush(c, out) || !wait_for(c->server, -1, 0, reply->chunk_delay_ms))
            return false;
    }
    buf_puts(out, reply->ending == SERVER_WHOLE ? "0\r\n\r\n" : "");
    return flush(c, out);
}

/* Whether the connection stays open. */
static bool answer(const connection *c, const server_request *request)
{
    server *s = c->server;
    buf out = {0}, body = {0};
    pthread_mutex_lock(&s->lock);
    server_reply reply = s->handler(record(s, request), s->user);
    buf_add(&body, reply.body_len ? (str){reply.body, reply.body_len} : str_of(reply.body));
    write_head(&out, &reply, body.len);
    if (++s->waiting > s->peak)
        s->peak = s->waiting;
    pthread_mutex_unlock(&s->lock);

    bool open = wait_for(s, -1, 0, reply.delay_ms);
    pthread_mutex_lock(&s->lock);
    s->waiting--;
    pthread_mutex_unlock(&s->lock);
    bool silent = reply.ending == SERVER_DROP || (reply.ending == SERVER_STALL && !reply.body);
    if (open && !silent)
        open =
            send_body(c, &out, &reply, str_is(request->method, "HEAD") ? STR("") : buf_str(&body));
    if (open && reply.ending == SERVER_STALL)
        wait_for(s, c->fd, POLLIN, -1);
    buf_free(&out);
    buf_free(&body);
    return open && reply.ending == SERVER_WHOLE;
}

static void *serve(void *user)
{
    connection *c = user;
    buf in = {0};
    server_request request;
    while (read_request(&request, c, &in) && answer(c, &request))
        in.len = 0;
    buf_free(&in);
    close(c->fd);
    return NULL;
}

static void *accept_connections(void *user)
{
    server *s = user;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (size_t index = 0; wait_for(s, s->listener, POLLIN, -1);) {
        int fd = accept4(s->listener, NULL, NULL, SOCK_CLOEXEC), on = 1;
        if (fd < 0)
            continue;
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        connection *c = malloc(sizeof *c);
        if (!c)
            abort();
        *c = (connection){.next = s->connections, .server = s, .index = index++, .fd = fd};
        s->connections = c;
        if (pthread_create(&c->thread, &attributes, serve, c))
            abort();
    }
    pthread_attr_destroy(&attributes);
    return NULL;
}

static server *launch(server *s)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t len = sizeof address;
    pthread_mutex_init(&s->lock, NULL);
    s->stopping = eventfd(0, EFD_CLOEXEC);
    s->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    ck_assert(bind(s->listener, (struct sockaddr *)&address, len) == 0 &&
              listen(s->listener, SOMAXCONN) == 0 &&
              getsockname(s->listener, (struct sockaddr *)&address, &len) == 0);
    snprintf(s->url, sizeof s->url, "http://127.0.0.1:%d", ntohs(address.sin_port));
    ck_assert(pthread_create(&s->acceptor, NULL, accept_connections, s) == 0);
    return s;
}

static server_reply next_in_script(const server_request *request, void *user)
{
    const server *s = user;
    return s->replies[request->index < s->reply_count ? request->index : s->reply_count - 1];
}

server *server_start(const server_reply *replies, size_t count)
{
    server *s = malloc(sizeof *s);
    ck_assert(s && count > 0);
    *s = (server){.handler = next_in_script, .user = s, .replies = replies, .reply_count = count};
    return launch(s);
}

server *server_start_with(server_handler *handler, void *user)
{
    server *s = malloc(sizeof *s);
    ck_assert(s != NULL);
    *s = (server){.handler = handler, .user = user};
    return launch(s);
}

void server_stop(server *s)
{
    eventfd_write(s->stopping, 1);
    pthread_join(s->acceptor, NULL);
    for (connection *c = s->connections, *next; c; c = next) {
        next = c->next;
        pthread_join(c->thread, NULL);
        free(c);
    }
    close(s->listener);
    close(s->stopping);
    pthread_mutex_destroy(&s->lock);
    arena_free(&s->memory);
    free(s->requests);
    free(s);
}

const char *server_url(const server *s)
{
    return s->url;
}

static size_t read_locked(server *s, const size_t *value)
{
    pthread_mutex_lock(&s->lock);
    size_t seen = *value;
    pthread_mutex_unlock(&s->lock);
    return seen;
}

size_t server_request_count(server *s)
{
    return read_locked(s, &s->count);
}

size_t server_peak(server *s)
{
    return read_locked(s, &s->peak);
}

const server_request *server_request_at(server *s, size_t index)
{
    pthread_mutex_lock(&s->lock);
    const server_request *request = index < s->count ? s->requests[index] : NULL;
    pthread_mutex_unlock(&s->lock);
    ck_assert_msg(request != NULL, "the server got no request %zu", index);
    return request;
}
