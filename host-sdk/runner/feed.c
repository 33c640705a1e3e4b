#include "runner/feed.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 64 * 1024 };

struct feed {
    int fd;
    bool can_wait; /* a pipe or a terminal; a regular file is always ready */
    uv_poll_t watcher;
    void (*on_ready)(void *user);
    void *user;
};

tenon_status feed_open(feed **out, uv_loop_t *loop, const char *path, tenon_error *err)
{
    feed *f = calloc(1, sizeof *f);
    if (!f)
        return error_no_memory(err);
    f->fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                                   : open(path, O_RDONLY | O_CLOEXEC);
    if (f->fd < 0) {
        error_set(err, TENON_SYSTEM, "cannot read %s: %s", path, strerror(errno));
        free(f);
        return TENON_SYSTEM;
    }
    /* libuv makes it non-blocking, which would outlast us in a shell's terminal. */
    int flags = fcntl(f->fd, F_GETFL);
    f->can_wait = uv_poll_init(loop, &f->watcher, f->fd) == 0;
    fcntl(f->fd, F_SETFL, flags);
    f->watcher.data = f;
    *out = f;
    return TENON_OK;
}

static void on_readable(uv_poll_t *watcher, int status, int events)
{
    (void)status;
    (void)events;
    feed *f = watcher->data;
    uv_poll_stop(watcher);
    f->on_ready(f->user);
}

feed_state feed_read(feed *f, buf *into, void (*on_ready)(void *user), void *user, tenon_error *err)
{
    if (f->can_wait && poll(&(struct pollfd){.fd = f->fd, .events = POLLIN}, 1, 0) <= 0) {
        f->on_ready = on_ready;
        f->user = user;
        uv_poll_start(&f->watcher, UV_READABLE, on_readable);
        return FEED_LATER;
    }
    if (!buf_reserve(into, READ_SIZE)) {
        error_no_memory(err);
        return FEED_FAILED;
    }
    ssize_t count = read(f->fd, into->ptr + into->len, READ_SIZE);
    if (count < 0 && errno != EINTR && errno != EAGAIN) {
        error_set(err, TENON_SYSTEM, "cannot read the rows: %s", strerror(errno));
        return FEED_FAILED;
    }
    into->len += count > 0 ? (size_t)count : 0;
    return count ? FEED_READY : FEED_END;
}

uint64_t feed_size(const feed *f)
{
    struct stat about;
    return fstat(f->fd, &about) == 0 && S_ISREG(about.st_mode) ? (uint64_t)about.st_size : 0;
}

static void on_closed(uv_handle_t *watcher)
{
    feed *f = watcher->data;
    close(f->fd);
    free(f);
}

void feed_free(feed *f)
{
    if (f && f->can_wait)
        uv_close((uv_handle_t *)&f->watcher, on_closed);
    else if (f)
        on_closed((uv_handle_t *)&f->watcher);
}
