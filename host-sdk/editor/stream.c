#include "editor/stream.h"

#include <stdlib.h>

enum { BLOCK_BYTES = 4096 };

struct stream {
    http_request *request;
    /* libmicrohttpd does not watch a suspended connection, and a run may be silent for minutes. */
    uv_poll_t hangup;
    buf backlog;
    size_t sent;
    bool suspended;
    bool broken;
    void (*on_gone)(void *user); /* NULL once it has ended */
    void *user;
};

static void resume(stream *s)
{
    if (!s->suspended)
        return;
    s->suspended = false;
    MHD_resume_connection(s->request->connection);
    http_wake(s->request->server);
}

static ssize_t read_backlog(void *user, uint64_t position, char *out, size_t room)
{
    (void)position;
    stream *s = user;
    size_t count = s->backlog.len - s->sent < room ? s->backlog.len - s->sent : room;
    if (s->broken)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (!count && !s->on_gone)
        return MHD_CONTENT_READER_END_OF_STREAM;
    if (!count) {
        s->suspended = true;
        MHD_suspend_connection(s->request->connection);
        return 0;
    }
    memcpy(out, s->backlog.ptr + s->sent, count);
    s->sent += count;
    if (s->sent >= s->backlog.len / 2) {
        memmove(s->backlog.ptr, s->backlog.ptr + s->sent, s->backlog.len - s->sent);
        s->backlog.len -= s->sent;
        s->sent = 0;
    }
    return (ssize_t)count;
}

static void on_hangup(uv_poll_t *hangup, int status, int events)
{
    (void)status, (void)events;
    stream *s = hangup->data;
    uv_poll_stop(hangup);
    s->broken = true;
    resume(s);
}

static void release(uv_handle_t *hangup)
{
    stream *s = hangup->data;
    buf_free(&s->backlog);
    free(s);
}

static void on_close(void *user)
{
    stream *s = user;
    if (s->on_gone)
        s->on_gone(s->user);
    uv_close((uv_handle_t *)&s->hangup, release);
}

static int socket_of(const http_request *request)
{
    return MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
        ->connect_fd;
}

stream *stream_open(http_request *request, void (*on_gone)(void *user), void *user)
{
    stream *s = calloc(1, sizeof *s);
    if (!s || uv_poll_init(http_loop(request->server), &s->hangup, socket_of(request))) {
        free(s);
        return NULL;
    }
    s->request = request;
    s->hangup.data = request->user = s;
    request->on_close = on_close;
    http_send(
        request, MHD_HTTP_OK, "text/event-stream",
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, read_backlog, s, NULL));
    if (!request->answered)
        return NULL;
    s->on_gone = on_gone;
    s->user = user;
    uv_poll_start(&s->hangup, UV_DISCONNECT, on_hangup);
    return s;
}

void stream_send(stream *s, const buf *data)
{
    if (s->broken)
        return;
    s->broken = data->failed || s->backlog.len - s->sent > STREAM_MAX_BACKLOG_BYTES;
    buf_puts(&s->backlog, "data: ");
    buf_add(&s->backlog, buf_str(data));
    buf_puts(&s->backlog, "\n\n");
    s->broken |= s->backlog.failed;
    /* A client that reads nothing would otherwise never be attended to. */
    if (s->broken)
        shutdown(socket_of(s->request), SHUT_RDWR);
    resume(s);
}

void stream_end(stream *s)
{
    s->on_gone = NULL;
    resume(s);
}
