/* The TENON_PROCESSES extension. It does without uv_spawn, which would replace the host's handler
 * for SIGCHLD. */
#include "src/extensions.h"

#include "base/lifeline.h"
#include "src/intercept.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OUTPUT_MIB = 64, READ_SIZE = 64 * 1024 };

/* How long to wait for the pipes to close after the program has ended. Only a descendant that has
 * left the process group can hold them open. */
enum { LINGER_MS = 1000 };

/* Outlives its operation until the program has been reaped. */
typedef struct child {
    pid_t pid; /* it leads a process group, which can be killed as a whole */
    int pidfd;
    uv_poll_t watcher;
    uv_pipe_t pipes[2]; /* standard output and standard error */
    lifeline lifeline;
    int open_handles;
    bool exited;
    struct process_op *op;
} child;

typedef struct process_op {
    op op;
    arena memory;
    char **arguments;
    char **environment;
    const char *folder;
    str input;
    child *child;
    timer *timer;
    task lingered;
} process_op;

/* ---- The running program ---- */

static void on_closed(uv_handle_t *handle)
{
    child *c = handle->data;
    if (--c->open_handles == 0)
        free(c);
}

static void close_once(void *handle)
{
    if (!uv_is_closing(handle))
        uv_close(handle, on_closed);
}

/* Kills the program if it still runs, and parts it from its operation. */
static void let_go(process_op *p)
{
    child *c = p->child;
    timer_free(&p->timer);
    task_cancel(&p->lingered);
    if (!c)
        return;
    if (!c->exited)
        kill(-c->pid, SIGKILL);
    lifeline_cut(&c->lifeline);
    close_once(&c->pipes[0]);
    close_once(&c->pipes[1]);
    c->op = NULL;
    p->child = NULL;
}

static void finish(process_op *p, const tenon_failure *failure)
{
    let_go(p);
    p->op.failure = failure;
    op_complete(&p->op);
}

static void finish_if_over(child *c)
{
    if (c->exited && uv_is_closing((uv_handle_t *)&c->pipes[0]) &&
        uv_is_closing((uv_handle_t *)&c->pipes[1]))
        finish(c->op, NULL);
}

static void on_lingered(task *t)
{
    finish(OWNER(t, process_op, lingered), NULL);
}

static void on_process_exit(uv_poll_t *watcher, int code, int events)
{
    (void)code, (void)events;
    child *c = watcher->data;
    kill(-c->pid, SIGKILL); /* whatever it left running */
    int status;
    bool reaped = waitpid(c->pid, &status, 0) == c->pid;
    c->exited = true;
    close_once(watcher);
    close(c->pidfd);
    process_op *p = c->op;
    if (!p)
        return;
    if (!reaped) {
        finish(p, failure_new("process_failed", false,
                              "the exit status of %s is lost: this process ignores SIGCHLD, or "
                              "reaps children that it did not start",
                              p->arguments[0]));
        return;
    }
    p->op.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    p->lingered.run = on_lingered;
    if (timer_start(&p->timer, op_loop(&p->op), &p->lingered, LINGER_MS))
        finish_if_over(c);
    else
        finish(p, &failure_no_memory);
}

static buf *output_of(const child *c, const void *pipe)
{
    return pipe == &c->pipes[0] ? &c->op->op.data : &c->op->op.meta;
}

static void find_room(uv_handle_t *pipe, size_t suggested, uv_buf_t *room)
{
    (void)suggested;
    buf *out = output_of(pipe->data, pipe);
    *room = buf_reserve(out, READ_SIZE) ? uv_buf_init(out->ptr + out->len, READ_SIZE)
                                        : uv_buf_init(NULL, 0);
}

static void on_read(uv_stream_t *pipe, ssize_t count, const uv_buf_t *room)
{
    (void)room;
    child *c = pipe->data;
    if (count < 0) {
        close_once(pipe);
        finish_if_over(c);
        return;
    }
    buf *out = output_of(c, pipe);
    out->len += (size_t)count;
    if (out->len > MAX_OUTPUT_MIB << 20)
        finish(c->op, failure_new("limit_exceeded", false, "%s wrote more than the limit of %d MiB",
                                  c->op->arguments[0], MAX_OUTPUT_MIB));
}

/* ---- Starting it. These return 0 or a libuv error. ---- */

/* A file in memory, since writing to the pipe of a program that has ended would raise SIGPIPE. */
static int open_input(int *fd, str input)
{
    *fd = memfd_create("stdin", MFD_CLOEXEC);
    if (*fd < 0)
        return -errno;
    for (size_t at = 0; at < input.len;) {
        ssize_t count = pwrite(*fd, input.ptr + at, input.len - at, (off_t)at);
        if (count < 0)
            return -errno;
        at += (size_t)count;
    }
    return 0;
}

/* A true pipe, where libuv's own socket pair would keep a program from opening /dev/stdout. */
static int open_output(int *fd, uv_pipe_t *pipe)
{
    uv_file ends[2];
    int code = uv_pipe(ends, UV_NONBLOCK_PIPE, 0);
    if (code)
        return code;
    *fd = ends[1];
    code = uv_pipe_open(pipe, ends[0]);
    if (code)
        close(ends[0]);
    return code ? code : uv_read_start((uv_stream_t *)pipe, find_room, on_read);
}

/* Like posix_spawnp, but by the PATH that the program is given. */
static int spawn_by_path(process_op *p, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes)
{
    const char *name = p->arguments[0], *folders = "/usr/local/bin:/usr/bin:/bin";
    for (char **entry = p->environment; *entry; entry++)
        if (str_starts(str_of(*entry), STR("PATH=")))
            folders = *entry + strlen("PATH=");
    if (strchr(name, '/') || !name[0])
        folders = "";
    buf path = {0};
    int code, verdict = ENOENT;
    do {
        int len = (int)strcspn(folders, ":");
        path.len = 0;
        buf_printf(&path, "%.*s%s%s", len, folders, len ? "/" : "", name);
        code = path.failed ? ENOMEM
                           : posix_spawn(&p->child->pid, buf_cstr(&path), actions, attributes,
                                         p->arguments, p->environment);
        verdict = code == ENOENT ? verdict : code;
        folders += len;
    } while ((code == ENOENT || code == ENOTDIR || code == EACCES) && *folders++);
    buf_free(&path);
    return -verdict;
}

static int await_exit(child *c, uv_loop_t *uv)
{
    c->pidfd = (int)syscall(SYS_pidfd_open, c->pid, 0);
    int code = c->pidfd < 0 ? -errno : uv_poll_init(uv, &c->watcher, c->pidfd);
    if (code) {
        kill(-c->pid, SIGKILL);
        waitpid(c->pid, NULL, 0);
        if (c->pidfd >= 0)
            close(c->pidfd);
        return code;
    }
    lifeline_tie(&c->lifeline, c->pid);
    c->watcher.data = c;
    c->open_handles++;
    return uv_poll_start(&c->watcher, UV_READABLE, on_process_exit);
}

static int spawn(process_op *p, const int fds[3])
{
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes); /* with no signal blocked */
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int code = p->folder ? -posix_spawn_file_actions_addchdir_np(&actions, p->folder) : 0;
    for (int i = 0; i < 3 && !code; i++)
        code = -posix_spawn_file_actions_adddup2(&actions, fds[i], i);
    code = code ? code : spawn_by_path(p, &actions, &attributes);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return code ? code : await_exit(p->child, op_loop(&p->op)->uv);
}

static void perform(op *o)
{
    process_op *p = (process_op *)o;
    child *c = p->child = calloc(1, sizeof *c);
    if (!c) {
        op_fail(o, &failure_no_memory);
        return;
    }
    c->op = p;
    int fds[3] = {-1, -1, -1};
    int code = open_input(&fds[0], p->input);
    for (int i = 0; i < 2; i++) {
        uv_pipe_init(op_loop(o)->uv, &c->pipes[i], 0);
        c->pipes[i].data = c;
        c->open_handles++;
        code = code ? code : open_output(&fds[i + 1], &c->pipes[i]);
    }
    code = code ? code : lifeline_open(&c->lifeline);
    code = code ? code : spawn(p, fds);
    for (int i = 0; i < 3; i++)
        if (fds[i] >= 0)
            close(fds[i]);
    if (!code)
        return;
    c->exited = true;
    finish(p, failure_new("process_failed", false, "cannot start %s%s%s: %s", p->arguments[0],
                          p->folder ? " in " : "", p->folder ? p->folder : "", uv_strerror(code)));
}

static void release(op *o)
{
    process_op *p = (process_op *)o;
    let_go(p);
    arena_free(&p->memory);
}

static const op_kind process_kind = {sizeof(process_op), perform, release, .is_call = false};

/* ---- Reading the request. These return NULL or what is wrong. ---- */

/* NULL unless it is a string with no NUL in it. */
static char *c_string(const json *value, arena *memory)
{
    str text = json_string_copy(value, memory);
    return json_is(value, JSON_STRING) && strlen(text.ptr) == text.len ? (char *)text.ptr : NULL;
}

static const char *read_arguments(process_op *p, str text)
{
    const json *given = json_read(&p->op.run->group.host->doc, text, JSON_STRICT);
    if (!json_is(given, JSON_ARRAY) || !json_first(given))
        return "the command must be a list that starts with the program";
    char **next = p->arguments = arena_alloc(&p->memory, json_count(given) + 1, sizeof *next);
    for (const json *item = json_first(given); item && next; item = json_next(given, item))
        if (!(*next++ = c_string(item, &p->memory)))
            return "each argument must be a string with no NUL in it";
    return NULL;
}

static bool is_key_variable(const registry *r, str name)
{
    const tenon_provider_type *type;
    for (size_t i = 0; (type = registry_provider_type(r, i)); i++)
        for (size_t k = 0; k < COUNT(type->key_variables); k++)
            if (type->key_variables[k] && str_is(name, type->key_variables[k]))
                return true;
    return false;
}

/* A provider's key stays behind under whatever name it has. */
static bool is_inherited(const tenon_host *host, const char *entry, const json *given)
{
    const char *equals = strchrnul(entry, '=');
    str name = str_between(entry, equals);
    return !json_member(given, name) && !is_key_variable(&host->registry, name) &&
           !scopes_have_secret(host, str_trim(str_of(*equals ? equals + 1 : equals)));
}

static char *environment_entry(const json *member, arena *memory)
{
    const char *name = c_string(json_key(member), memory), *value = c_string(member, memory);
    if (!name || !value || !name[0] || strchr(name, '='))
        return NULL;
    char *entry = arena_alloc(memory, strlen(name) + strlen(value) + 2, 1);
    if (entry)
        stpcpy(stpcpy(stpcpy(entry, name), "="), value);
    return entry;
}

static const char *read_environment(process_op *p, str text)
{
    tenon_host *host = p->op.run->group.host;
    const json *given = json_read(&host->doc, text.len ? text : STR("{}"), JSON_STRICT);
    if (!json_is(given, JSON_OBJECT))
        return "the environment must be an object of strings";
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **next = arena_alloc(&p->memory, count + json_count(given) + 1, sizeof *next);
    p->environment = next;
    for (size_t i = 0; i < count && next; i++)
        if (is_inherited(host, environ[i], given))
            *next++ = (char *)arena_copy(&p->memory, str_of(environ[i])).ptr;
    for (const json *member = json_first(given); member && next; member = json_next(given, member))
        if (!(*next++ = environment_entry(member, &p->memory)))
            return "an environment variable needs a name with no \"=\", and a string with no NUL";
    return NULL;
}

static const char *read_folder(process_op *p, str folder)
{
    buf path = {0};
    scope_write_path(&path, p->op.run->node->scope, folder);
    p->memory.failed |= path.failed;
    str copy = arena_copy(&p->memory, buf_str(&path));
    buf_free(&path);
    p->folder = copy.len ? copy.ptr : NULL;
    return strlen(copy.ptr) == copy.len ? NULL : "the working directory cannot hold a NUL";
}

static tenon_status queue(tenon_run *run, uint64_t tag, const tenon_process_request *request)
{
    op *o;
    tenon_status status = op_queue(&o, run, tag, &process_kind);
    if (status)
        return status;
    process_op *p = (process_op *)o;
    p->input = arena_copy(&p->memory, request->input);
    const char *fault = read_arguments(p, request->arguments);
    fault = fault ? fault : read_environment(p, request->environment);
    fault = fault ? fault : read_folder(p, request->folder);
    tenon_operation *seen = intercept(o, TENON_OPERATION_PROCESS);
    if (seen) {
        buf_add(&seen->target, request->arguments);
        if (request->folder.len)
            buf_printf(&seen->target, " in %.*s", STR_ARG(request->folder));
        buf_add(&seen->settings, request->environment);
        seen->info.body = p->input;
    }
    if (p->memory.failed)
        op_fail(o, &failure_no_memory);
    else if (fault)
        op_fail(o, failure_new("invalid_input", false, "%s", fault));
    return TENON_OK;
}

const tenon_processes processes_extension = {sizeof(tenon_processes), queue};
