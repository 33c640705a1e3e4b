/* What a library owes the process that it is loaded into. */
#include "stage.h"
#include "support/program.h"
#include "usage.h"

#include <dlfcn.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void play_through(stage *s, const script *play, const char *url)
{
    ck_assert_msg(!stage_open(s, play, url) && !stage_start(s), "%s", s->error.message);
    stage_finish(s);
    ck_assert_msg(stage_went_to_script(s), "%s", play->name);
}

START_TEST(a_thousand_loads_leave_nothing_behind)
{
    static stage s;
    size_t descriptors = 0, bytes = 0;
    for (size_t i = 0; i < 1000; i++) {
        play_through(&s, &scripts[i % script_count], NULL);
        ck_assert_int_eq(tenon_host_load(s.host, NULL, NULL), TENON_OK);
        stage_close(&s);
        if (i == 100) {
            descriptors = open_descriptors();
            bytes = heap_bytes();
        }
    }
    ck_assert_uint_eq(open_descriptors(), descriptors);
    ck_assert_uint_lt(heap_bytes(), bytes + 256 * 1024); /* what malloc may keep in its caches */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) /* there they stay mapped */
    ck_assert_ptr_null(dlopen(BUILD_DIR "/lib/tenon/ai_chat.so", RTLD_NOW | RTLD_NOLOAD));
#endif
}
END_TEST

/* Turkish has a decimal comma, and an I whose lower case is not i. */
static void use_turkish(program *folder)
{
    buf command = {0};
    buf_printf(&command, "localedef -i tr_TR -f ISO-8859-9 %s/tr", folder->folder);
    ck_assert_msg(system(buf_cstr(&command)) == 0, "localedef needs the package 'locales'");
    buf_free(&command);
    setenv("LOCPATH", folder->folder, 1);
    ck_assert_ptr_nonnull(setlocale(LC_ALL, "tr"));
    ck_assert_str_eq(localeconv()->decimal_point, ",");
}

/* The C library leaks its copy of LOCPATH. */
__attribute__((visibility("default"))) const char *
leaks_to_overlook(void) __asm__("__lsan_default_suppressions");

const char *leaks_to_overlook(void)
{
    return "leak:__argz_add_sep";
}

static void write_all_that_is_seen(buf *out)
{
    static stage s;
    for (size_t i = 0; i < script_count; i++) {
        play_through(&s, &scripts[i], NULL);
        stage_check_logs(&s);
        buf_add(out, log_text(&s.requests));
        buf_add(out, tenon_run_output(s.run, "usage"));
        if (tenon_run_failure(s.run))
            buf_add(out, tenon_run_failure(s.run)->details);
        stage_close(&s);
    }
}

START_TEST(the_locale_changes_nothing)
{
    buf plain = {0}, turkish = {0};
    program folder = program_open();
    write_all_that_is_seen(&plain);
    assert_contains("a cost", buf_str(&plain), "\"cost\":0.0004625");
    use_turkish(&folder);
    write_all_that_is_seen(&turkish);
    ck_assert(str_eq(buf_str(&plain), buf_str(&turkish)));
    double number = 0;
    ck_assert(tenon_json_double(&number, STR("2.5e-1"), "") == TENON_OK && number == 0.25);
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    setlocale(LC_ALL, "C");
    program_close(&folder);
    buf_free(&plain);
    buf_free(&turkish);
}
END_TEST

static void describe_signals(buf *out)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < 32; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        buf_printf(out, "%d:%zx:%d ", number, (size_t)action.sa_handler,
                   sigismember(&blocked, number));
    }
}

/* The program's input is more than a pipe holds, and it never reads it. `code` NULL: a success. */
static void run_a_program_that_hangs_up(const char *code)
{
    tenon_host *host;
    tenon_scope *scope;
    tenon_node *node;
    tenon_run *run;
    tenon_error err;
    buf inputs = {0};
    buf_printf(&inputs, "{\"command\":[\"true\"],\"stdin\":\"%1000000s\"}", "");
    tenon_host_options options = {sizeof options, .allow = TENON_ALLOW_PROCESSES};
    ck_assert_msg(!tenon_host_new(&host, &options, &err) && !tenon_host_load(host, NULL, &err) &&
                      !tenon_scope_new(&scope, host, NULL, &err) &&
                      !tenon_node_new(&node, scope, "process/run", buf_str(&inputs), NULL, &err) &&
                      !tenon_run_start(&run, node, (str){0}, NULL, &err),
                  "%s %s", err.path, err.message);
    const tenon_failure *failure = tenon_run_wait(run);
    ck_assert_pstr_eq(failure ? failure->code : NULL, code);
    tenon_host_free(host);
    buf_free(&inputs);
}

static void on_child(int number)
{
    (void)number;
}

START_TEST(it_prints_nothing_and_leaves_signals_alone)
{
    static stage s;
    buf before = {0}, during = {0};
    int printed = memfd_create("printed", 0), real_stderr = dup(STDERR_FILENO);
    fflush(stdout);
    dup2(printed, STDOUT_FILENO);
    dup2(printed, STDERR_FILENO);
    signal(SIGCHLD, on_child);
    describe_signals(&before);
    for (size_t i = 0; i < script_count; i++) {
        prompter p;
        prompter_start(&p, &scripts[i]);
        play_through(&s, p.script, server_url(p.server));
        ck_assert(tenon_host_load(s.host, SOURCE_DIR "/LICENSE", NULL) == TENON_BAD_MODULE);
        run_a_program_that_hangs_up(NULL);
        during.len = 0;
        describe_signals(&during);
        assert_text("signals", buf_str(&during), buf_cstr(&before));
        stage_close(&s);
        server_stop(p.server);
    }
    fflush(stdout);
    dup2(real_stderr, STDERR_FILENO);
    ck_assert_int_eq(lseek(printed, 0, SEEK_END), 0);
    buf_free(&before);
    buf_free(&during);
}
END_TEST

START_TEST(an_exit_status_that_the_host_threw_away_is_not_guessed)
{
    signal(SIGCHLD, SIG_IGN);
    run_a_program_that_hangs_up("process_failed");
    signal(SIGCHLD, SIG_DFL);
}
END_TEST

/* This covers the paths that no test takes. It reads our object files, since the modules also hold
 * parts of json-c that we never call. */
START_TEST(it_imports_no_way_to_exit_print_or_take_a_signal)
{
    static const char *const barred[] = {
        "exit",  "_exit",  "abort",  "__assert_fail", "stdout",    "stderr",          "printf",
        "puts",  "perror", "syslog", "signal",        "sigaction", "setlocale",       "setenv",
        "chdir", "umask",  "alarm",  "raise",         "rand",      "uv_signal_start", "uv_spawn"};
    FILE *listing = popen("cd '" BUILD_DIR "' && find plugin nodes host-sdk/base host-sdk/json "
                          "host-sdk/schema host-sdk/src -name '*.o' -exec nm -Au {} +",
                          "r");
    ck_assert_ptr_nonnull(listing);
    size_t count = 0;
    for (char line[1024]; fgets(line, sizeof line, listing); count++)
        for (size_t i = 0; i < COUNT(barred); i++)
            if (str_is(str_trim(str_of(strrchr(line, ' '))), barred[i]))
                ck_abort_msg("%s", line);
    ck_assert(pclose(listing) == 0 && count > 100);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_thousand_loads_leave_nothing_behind);
    tcase_add_test(tests, the_locale_changes_nothing);
    tcase_add_test(tests, it_prints_nothing_and_leaves_signals_alone);
    tcase_add_test(tests, an_exit_status_that_the_host_threw_away_is_not_guessed);
    tcase_add_test(tests, it_imports_no_way_to_exit_print_or_take_a_signal);
}
