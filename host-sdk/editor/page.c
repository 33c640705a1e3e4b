#include "editor/page.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *extension, *type;
} types[] = {
    {".html", "text/html; charset=utf-8"}, {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},   {".svg", "image/svg+xml"},
    {".txt", "text/plain; charset=utf-8"},
};

void page_find(buf *out)
{
    char path[PATH_MAX];
    size_t size = sizeof path;
    const char *chosen = getenv("TENON_EDITOR_PAGE");
    if (chosen && *chosen) {
        buf_puts(out, realpath(chosen, path) ? path : "/dev/null");
    } else if (uv_exepath(path, &size) == 0) {
        buf_add(out, str_between(path, basename(path)));
        buf_puts(out, TENON_PAGE_FROM_PROGRAM);
    } else {
        out->failed = true;
    }
}

/* -1 unless it is a regular file. */
static int open_file(struct stat *about, str folder, str path)
{
    buf whole = {0};
    buf_add(&whole, folder);
    buf_add(&whole, path);
    int fd = whole.failed ? -1 : open(buf_cstr(&whole), O_RDONLY | O_CLOEXEC);
    buf_free(&whole);
    if (fd >= 0 && (fstat(fd, about) || !S_ISREG(about->st_mode))) {
        close(fd);
        return -1;
    }
    return fd;
}

bool page_is_built(str folder)
{
    struct stat about;
    int fd = open_file(&about, folder, STR("/index.html"));
    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

static const char *type_of(str path)
{
    for (size_t i = 0; i < COUNT(types); i++)
        if (str_ends(path, str_of(types[i].extension)))
            return types[i].type;
    return NULL;
}

void page_answer(http_request *request, str folder)
{
    bool is_home = str_is(request->path, "/");
    str path = is_home ? STR("/index.html") : request->path;
    bool allowed = str_is(request->method, "GET") && str_starts(path, STR("/")) &&
                   !str_find(path, STR("/.")) && type_of(path);
    struct stat about;
    int fd = allowed ? open_file(&about, folder, path) : -1;
    if (fd >= 0) {
        struct MHD_Response *file = MHD_create_response_from_fd((size_t)about.st_size, fd);
        if (!file)
            close(fd);
        http_send(request, MHD_HTTP_OK, type_of(path), file);
    } else if (allowed && is_home) {
        http_reply(request, MHD_HTTP_OK, type_of(STR(".txt")), STR("Tenon: " PAGE_BUILD_ADVICE));
    } else {
        http_refuse(request, MHD_HTTP_NOT_FOUND, "there is no such page");
    }
}
