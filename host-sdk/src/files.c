/* The TENON_FILES extension. A disk may be slow, so the work is done on libuv's threads. */
#include "src/extensions.h"

#include "src/intercept.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILE_MIB = 64, MAX_FILE_BYTES = MAX_FILE_MIB << 20 };

/* Outlives its operation if that is dropped while a thread is at work. */
typedef struct file_job {
    uv_work_t work;
    struct file_op *op;
    const tenon_failure *(*act)(const char *path, buf *out);
    buf path;
    buf data;
    const tenon_failure *failure;
} file_job;

typedef struct file_op {
    op op;
    file_job *job;
} file_op;

static const tenon_failure *cannot(const char *verb, const char *path)
{
    return failure_new("invalid_input", false, "cannot %s %s: %s", verb, path, uv_strerror(-errno));
}

static const tenon_failure *too_large(const char *path)
{
    return failure_new("limit_exceeded", false, "%s is over the limit of %d MiB", path,
                       MAX_FILE_MIB);
}

static const tenon_failure *read_open_file(int fd, const char *path, buf *out)
{
    struct stat info;
    if (fstat(fd, &info) != 0)
        return cannot("read", path);
    if (!S_ISREG(info.st_mode))
        return failure_new("invalid_input", false, "cannot read %s: it is %s", path,
                           S_ISDIR(info.st_mode) ? "a folder" : "not a regular file");
    if (info.st_size > MAX_FILE_BYTES)
        return too_large(path);
    for (size_t room = (size_t)info.st_size + 1; buf_reserve(out, room); room = 1) {
        ssize_t count = read(fd, out->ptr + out->len, out->capacity - out->len - 1);
        if (count == 0)
            return NULL;
        if (count < 0 && errno != EINTR)
            return cannot("read", path);
        out->len += count > 0 ? (size_t)count : 0;
        if (out->len > MAX_FILE_BYTES)
            return too_large(path);
    }
    return &failure_no_memory;
}

static const tenon_failure *read_file(const char *path, buf *out)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* opening a FIFO would block */
    if (fd < 0)
        return cannot("read", path);
    const tenon_failure *failure = read_open_file(fd, path, out);
    close(fd);
    return failure;
}

static int is_entry(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static void write_entry(buf *out, int folder, const char *name)
{
    struct stat info;
    if (fstatat(folder, name, &info, 0) != 0)
        info = (struct stat){0};
    bool file = S_ISREG(info.st_mode);
    json_write_comma(out);
    buf_putc(out, '{');
    json_put_string(out, "name", str_of(name));
    json_put_string(out, "type",
                    str_of(file                    ? "file"
                           : S_ISDIR(info.st_mode) ? "folder"
                                                   : "other"));
    json_put_uint(out, "size", file ? (uint64_t)info.st_size : 0);
    buf_putc(out, '}');
}

static const tenon_failure *list_open_folder(int fd, const char *path, buf *out)
{
    struct dirent **entries;
    int count = scandirat(fd, ".", &entries, is_entry, by_name);
    if (count < 0)
        return cannot("list", path);
    buf_putc(out, '[');
    for (int i = 0; i < count; i++) {
        if (out->len <= MAX_FILE_BYTES)
            write_entry(out, fd, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    buf_putc(out, ']');
    return out->len > MAX_FILE_BYTES ? too_large(path) : NULL;
}

static const tenon_failure *list_folder(const char *path, buf *out)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_DIRECTORY);
    if (fd < 0)
        return cannot("list", path);
    const tenon_failure *failure = list_open_folder(fd, path, out);
    close(fd);
    return failure;
}

static void job_free(file_job *job)
{
    buf_free(&job->path);
    buf_free(&job->data);
    failure_free(job->failure);
    free(job);
}

static void work(uv_work_t *request)
{
    file_job *job = OWNER(request, file_job, work);
    job->failure = job->act(buf_cstr(&job->path), &job->data);
}

static void after_work(uv_work_t *request, int code)
{
    (void)code;
    file_job *job = OWNER(request, file_job, work);
    if (job->op) {
        op *o = &job->op->op;
        job->op->job = NULL;
        o->data = job->data;
        o->failure = job->failure;
        job->data = (buf){0};
        job->failure = NULL;
        op_complete(o);
    }
    job_free(job);
}

static void perform(op *o)
{
    file_op *f = (file_op *)o;
    f->job->op = f;
    uv_queue_work(op_loop(o)->uv, &f->job->work, work, after_work);
}

static void release(op *o)
{
    file_job *job = ((file_op *)o)->job;
    if (!job)
        return;
    if (!job->op) {
        job_free(job);
        return;
    }
    job->op = NULL;
    uv_cancel((uv_req_t *)&job->work);
}

static const op_kind file_kind = {sizeof(file_op), perform, release, .is_call = false};

static tenon_status queue(tenon_run *run, uint64_t tag, str path,
                          const tenon_failure *(*act)(const char *, buf *))
{
    op *o;
    tenon_status status = op_queue(&o, run, tag, &file_kind);
    if (status)
        return status;
    file_job *job = ((file_op *)o)->job = calloc(1, sizeof *job);
    if (job) {
        job->act = act;
        scope_write_path(&job->path, run->node->scope, path);
    }
    tenon_operation *seen = intercept(o, TENON_OPERATION_FILE);
    if (seen)
        buf_printf(&seen->target, "%s %.*s", act == read_file ? "read" : "list", STR_ARG(path));
    if (!job || job->path.failed)
        op_fail(o, &failure_no_memory);
    else if (!path.len || memchr(path.ptr, '\0', path.len))
        op_fail(o, failure_new("invalid_input", false, "a path cannot be empty or hold a NUL"));
    return TENON_OK;
}

static tenon_status queue_read(tenon_run *run, uint64_t tag, str path)
{
    return queue(run, tag, path, read_file);
}

static tenon_status queue_list(tenon_run *run, uint64_t tag, str path)
{
    return queue(run, tag, path, list_folder);
}

const tenon_files files_extension = {sizeof(tenon_files), queue_read, queue_list};
