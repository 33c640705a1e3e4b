/* Hosts share nothing. Build with -DTENON_SANITIZE=thread to have that checked. */
#include "stage.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ROUNDS = 5 };

#ifdef __SANITIZE_THREAD__
/* libuv closes descriptors with a bare system call. ThreadSanitizer would miss that, and take the
 * next descriptor with the same number for a race. */
__attribute__((visibility("default"))) long syscall(long number, ...)
{
    long words[6];
    va_list args;
    va_start(args, number);
    for (size_t i = 0; i < COUNT(words); i++)
        words[i] = va_arg(args, long);
    va_end(args);
    if (number == SYS_close)
        return close((int)words[0]);
    long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
#endif

typedef struct worker {
    pthread_t thread;
    prompter *prompters; /* one for each script */
    stage stage;
    size_t right;
} worker;

static void *play_all(void *user)
{
    worker *w = user;
    for (size_t i = 0; i < ROUNDS * script_count; i++) {
        const prompter *p = &w->prompters[i % script_count];
        const char *url = i % 2 ? server_url(p->server) : NULL;
        if (!stage_open(&w->stage, p->script, url) && !stage_start(&w->stage)) {
            stage_finish(&w->stage);
            w->right += stage_went_to_script(&w->stage);
        }
        stage_close(&w->stage);
    }
    return NULL;
}

START_TEST(two_threads_each_make_use_and_free_their_own_hosts)
{
    static worker workers[2];
    for (worker *w = workers; w < workers + COUNT(workers); w++) {
        w->prompters = calloc(script_count, sizeof *w->prompters);
        ck_assert_ptr_nonnull(w->prompters);
        for (size_t i = 0; i < script_count; i++)
            prompter_start(&w->prompters[i], &scripts[i]);
    }
    for (worker *w = workers; w < workers + COUNT(workers); w++)
        ck_assert_int_eq(pthread_create(&w->thread, NULL, play_all, w), 0);
    for (worker *w = workers; w < workers + COUNT(workers); w++)
        pthread_join(w->thread, NULL);
    for (worker *w = workers; w < workers + COUNT(workers); w++) {
        ck_assert_uint_eq(w->right, ROUNDS * script_count);
        for (size_t i = 0; i < script_count; i++)
            server_stop(w->prompters[i].server);
        free(w->prompters);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, two_threads_each_make_use_and_free_their_own_hosts);
}
