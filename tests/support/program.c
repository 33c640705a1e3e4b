#include "support/program.h"

#include "support/test.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WORDS = 32, SHOWN_BYTES = 1500 };

typedef struct path {
    char text[256];
} path;

static path path_of(const program *p, str name)
{
    path made;
    snprintf(made.text, sizeof made.text, "%s/%.*s", p->folder, STR_ARG(name));
    return made;
}

program program_open(void)
{
    program p = {.folder = "/tmp/tenon-test-XXXXXX"};
    ck_assert_ptr_nonnull(mkdtemp(p.folder));
    return p;
}

static int remove_entry(const char *name, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(name);
}

void program_close(program *p)
{
    nftw(p->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    buf_free(&p->out);
    buf_free(&p->err);
}

void program_write_bytes(const program *p, const char *name, str bytes)
{
    const char *slash = strchr(name, '/');
    if (slash)
        mkdir(path_of(p, str_between(name, slash)).text, 0700);
    FILE *file = fopen(path_of(p, str_of(name)).text, "w");
    ck_assert_msg(file && fwrite(bytes.ptr, 1, bytes.len, file) == bytes.len && fclose(file) == 0,
                  "cannot write %s", name);
}

void program_write(const program *p, const char *name, const char *text)
{
    program_write_bytes(p, name, str_of(text));
}

/* Closes the descriptor. */
static void drain(buf *out, int fd)
{
    char bytes[4096];
    out->len = 0;
    for (ssize_t count; (count = read(fd, bytes, sizeof bytes)) > 0;)
        buf_add(out, (str){bytes, (size_t)count});
    close(fd);
}

void program_read(buf *out, const program *p, const char *name)
{
    int fd = open(path_of(p, str_of(name)).text, O_RDONLY);
    ck_assert_msg(fd >= 0, "cannot read %s", name);
    drain(out, fd);
}

static void become_program(const program *p, int input, const char *const *words)
{
    const char *all[MAX_WORDS] = {BUILD_DIR "/bin/tenon"};
    for (size_t i = 0; words[i] && i < MAX_WORDS - 2; i++)
        all[i + 1] = words[i];
    if (chdir(p->folder) != 0)
        _exit(127);
    const char *terminal = p->output == PROGRAM_TO_TERMINAL ? ptsname(p->terminal) : NULL;
    dup2(input, STDIN_FILENO);
    dup2(open(terminal ? terminal : ".stdout", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
    dup2(open(terminal ? terminal : ".stderr", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    int unread[2];
    if (p->output == PROGRAM_TO_CLOSED_PIPE && pipe2(unread, O_CLOEXEC) == 0)
        dup2(unread[1], STDOUT_FILENO);
    execv(all[0], (char *const *)all);
    _exit(127);
}

void program_start(program *p, const char *const *words)
{
    program_write(p, ".stdout", "");
    program_write(p, ".stderr", "");
    if (p->output == PROGRAM_TO_TERMINAL) {
        setenv("TERM", "xterm", 1);
        p->terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
        ck_assert(p->terminal >= 0 && grantpt(p->terminal) == 0 && unlockpt(p->terminal) == 0);
    }
    int ends[2];
    ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);
    p->pid = fork();
    if (p->pid == 0)
        become_program(p, ends[0], words);
    ck_assert_int_gt(p->pid, 0);
    close(ends[0]);
    p->input = ends[1];
}

void program_feed(const program *p, const char *text)
{
    ck_assert_int_eq(write(p->input, text, strlen(text)), (ssize_t)strlen(text));
}

void program_await_output(program *p, const char *part)
{
    do {
        usleep(5000);
        program_read(&p->out, p, ".stdout");
    } while (!str_find(buf_str(&p->out), str_of(part)));
}

void program_wait(program *p)
{
    close(p->input);
    if (p->output == PROGRAM_TO_TERMINAL)
        drain(&p->err, p->terminal);
    int status = 0;
    ck_assert_int_eq(waitpid(p->pid, &status, 0), p->pid);
    p->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    program_read(&p->out, p, ".stdout");
    if (p->output != PROGRAM_TO_TERMINAL)
        program_read(&p->err, p, ".stderr");
}

void assert_exit(const char *what, const program *p, int status)
{
    str err = buf_str(&p->err);
    /* A sanitizer exits with 1, as a failed run does. */
    bool sound = !str_find(err, STR("Sanitizer")) && !str_find(err, STR("runtime error"));
    err.len = err.len < SHOWN_BYTES ? err.len : SHOWN_BYTES;
    ck_assert_msg(sound && p->status == status, "%s: exit status %d, want %d; stderr: %.*s", what,
                  p->status, status, STR_ARG(err));
}

str line_at(const buf *text, size_t index)
{
    str rest = buf_str(text);
    for (const char *end; (end = str_find(rest, STR("\n"))); index--) {
        if (!index)
            return str_between(rest.ptr, end);
        rest = str_between(end + 1, str_end(rest));
    }
    return STR("");
}
