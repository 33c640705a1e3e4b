/* The tenon program. */
#include "base/suggest.h"
#include "editor/serve.h"
#include "runner/cli/app.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

static const command *const commands[] = {
    &command_run, &command_batch, &command_check, &command_nodes, &command_schema, &command_serve,
};

static void write_overview(buf *out)
{
    buf_puts(out, "Usage: tenon COMMAND [OPTIONS]\n\n"
                  "Runs pipelines that get typed answers from language models.\n\nCommands:\n");
    for (size_t i = 0; i < COUNT(commands); i++)
        buf_printf(out, "  %-7s %s\n", commands[i]->name, commands[i]->summary);
    buf_puts(out, "\n`tenon COMMAND --help` lists a command's options, and `tenon --version` "
                  "prints the version.\n"
                  "Exit status: 0 success, 1 a run or a row failed, 2 a bad command line, pipeline "
                  "or input,\n3 waiting for approval.\n");
}

static int run_command(app *a, const command *c, char **words, bool wants_help)
{
    tenon_error err;
    if (!wants_help && !arguments_read(&a->args, c, words, &err))
        return app_complain(a, EXIT_BAD_USE, "%s (see `tenon %s --help`)", err.message, c->name);
    if (!wants_help && !arguments_get(&a->args, OPTION_HELP))
        return app_run(a);
    arguments_write_help(&a->out.text, c);
    return 0;
}

static int dispatch(app *a, char **words)
{
    str first = str_of(words[0]);
    bool wants_help = str_is(first, "help") || str_is(first, "--help") || str_is(first, "-h");
    words += wants_help;
    if (!words[0]) {
        write_overview(wants_help ? &a->out.text : &a->err.text);
        return wants_help ? 0 : EXIT_BAD_USE;
    }
    if (str_is(first, "--version")) {
        buf_printf(&a->out.text, "tenon %s\n", tenon_version());
        return 0;
    }
    suggestion near = {.wrong = str_of(words[0])};
    for (size_t i = 0; i < COUNT(commands); i++) {
        if (str_is(near.wrong, commands[i]->name))
            return run_command(a, commands[i], words + 1, wants_help);
        suggest_consider(&near, str_of(commands[i]->name));
    }
    return app_complain(a, EXIT_BAD_USE,
                        "unknown command \"%s\"" SUGGEST_FORMAT " (see `tenon --help`)", words[0],
                        SUGGEST_ARG(near));
}

static void prepare_process(void)
{
    /* A closed standard stream would lend its number to a socket, which would then get results. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    /* Each waiting run holds a socket. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }

    /* Left alone, malloc returns a large answer's memory to the kernel after each run, and the next
     * run faults it all in again. */
    mallopt(M_MMAP_THRESHOLD, 4 * 1024 * 1024);
    mallopt(M_TRIM_THRESHOLD, 32 * 1024 * 1024);
}

int main(int count, char **words)
{
    prepare_process();
    app a = {.out = sink_on(STDOUT_FILENO), .err = sink_on(STDERR_FILENO)};
    int status = app_finish(&a, dispatch(&a, words + (count > 0)));
    buf_free(&a.out.text);
    buf_free(&a.err.text);
    return status;
}
