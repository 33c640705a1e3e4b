#include "runner/feed.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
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
    buf raw; /* read, and not yet given */
    bool is_utf16;
    iconv_t decoder;
    uint64_t taken; /* the bytes of the file that have been given */
    uint64_t given; /* and how many they made */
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

static tenon_status decode(feed *f, buf *into, bool at_end, tenon_error *err)
{
    char *from = f->raw.ptr;
    size_t left = f->raw.len, room = left * 2;
    if (!buf_reserve(into, room))
        return error_no_memory(err);
    char *to = into->ptr + into->len;
    iconv(f->decoder, &from, &left, &to, &room);
    if (left && (at_end || errno != EINVAL))
        return error_set(err, TENON_INVALID,
                         "the rows start as UTF-16, but byte %ju is not; save them as CSV UTF-8",
                         (uintmax_t)(f->taken + f->raw.len - left + 1));
    into->len = (size_t)(to - into->ptr);
    memmove(f->raw.ptr, from, left);
    f->raw.len = left;
    return TENON_OK;
}

/* Moves what it can of `raw` to `into`. */
static tenon_status give(feed *f, buf *into, bool at_end, tenon_error *err)
{
    str raw = buf_str(&f->raw);
    if (!f->taken && raw.len < 2 && !at_end)
        return TENON_OK;
    if (!f->taken && (str_starts(raw, STR("\xFF\xFE")) || str_starts(raw, STR("\xFE\xFF")))) {
        f->decoder = iconv_open("UTF-8", raw.ptr[0] == '\xFF' ? "UTF-16LE" : "UTF-16BE");
        f->is_utf16 = (intptr_t)f->decoder != -1;
        if (!f->is_utf16)
            return error_set(err, TENON_SYSTEM, "cannot read UTF-16: %s", strerror(errno));
    }
    size_t before = into->len;
    tenon_status status = TENON_OK;
    if (f->is_utf16) {
        status = decode(f, into, at_end, err);
    } else {
        buf_add(into, raw);
        f->raw.len = 0;
    }
    f->taken += raw.len - f->raw.len;
    f->given += into->len - before;
    return into->failed ? error_no_memory(err) : status;
}

feed_state feed_read(feed *f, buf *into, void (*on_ready)(void *user), void *user, tenon_error *err)
{
    if (f->can_wait && poll(&(struct pollfd){.fd = f->fd, .events = POLLIN}, 1, 0) <= 0) {
        f->on_ready = on_ready;
        f->user = user;
        uv_poll_start(&f->watcher, UV_READABLE, on_readable);
        return FEED_LATER;
    }
    if (!buf_reserve(&f->raw, READ_SIZE)) {
        error_no_memory(err);
        return FEED_FAILED;
    }
    ssize_t count = read(f->fd, f->raw.ptr + f->raw.len, READ_SIZE);
    if (count < 0 && errno != EINTR && errno != EAGAIN) {
        error_set(err, TENON_SYSTEM, "cannot read the rows: %s", strerror(errno));
        return FEED_FAILED;
    }
    f->raw.len += count > 0 ? (size_t)count : 0;
    if (give(f, into, count == 0, err))
        return FEED_FAILED;
    return count ? FEED_READY : FEED_END;
}

uint64_t feed_size(const feed *f)
{
    struct stat about;
    if (fstat(f->fd, &about) != 0 || !S_ISREG(about.st_mode))
        return 0;
    return (uint64_t)((double)about.st_size * (f->taken ? (double)f->given / (double)f->taken : 1));
}

static void on_closed(uv_handle_t *watcher)
{
    feed *f = watcher->data;
    close(f->fd);
    if (f->is_utf16)
        iconv_close(f->decoder);
    buf_free(&f->raw);
    free(f);
}

void feed_free(feed *f)
{
    if (f && f->can_wait)
        uv_close((uv_handle_t *)&f->watcher, on_closed);
    else if (f)
        on_closed((uv_handle_t *)&f->watcher);
}
