/* What a node's program may keep of the process that started it. */
#include "shop.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The byte comes after more output than a pipe holds, so the run is by then under way. The FIFO
 * reads as ended once no process has it open for writing. */
START_TEST(a_program_and_its_children_die_with_the_run)
{
    program p = program_open();
    char path[64], byte = 0;
    snprintf(path, sizeof path, "%s/held", p.folder);
    ck_assert_int_eq(mkfifo(path, 0600), 0);
    program_write(&p, "p.yaml",
                  "nodes: {a: {uses: process/run, with: {command: [sh, -c,\n"
                  "  'exec >held; sleep 300 & head -c 200000 /dev/zero >&2; echo; sleep 300']}}}");
    PROGRAM_START(&p, "run", "p.yaml");
    int held = open(path, O_RDONLY | O_CLOEXEC);
    ck_assert_int_eq(read(held, &byte, 1), 1);
    kill(p.pid, SIGKILL);
    program_wait(&p);
    ck_assert_int_eq(read(held, &byte, 1), 0);
    close(held);
    program_close(&p);
}
END_TEST

START_TEST(a_program_in_another_file_inherits_no_key)
{
    shop *s = shop_open(1, (shop_extras){0});
    program *p = &s->program;
    program_write(p, "inner.yaml",
                  "nodes: {a: {uses: process/run,\n"
                  "            with: {command: [sh, -c, 'printf %s $MODEL_KEY,$TONE']}}}\n"
                  "outputs: {seen: '${a.stdout}'}");
    program_write(p, "p.yaml",
                  "providers: {main: {type: vllm, baseUrl: '${env.SERVER}/v1', model: m,\n"
                  "                   apiKey: '${env.MODEL_KEY}'}}\n"
                  "nodes: {inner: {uses: ./inner.yaml}}\n"
                  "outputs: {seen: '${inner.seen}'}");
    setenv("TONE", "kind", 1);
    PROGRAM_RUN(p, "run", "p.yaml");
    assert_json("inner", buf_str(&p->out), "{\"seen\":\",kind\"}");
    shop_close(s);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_program_and_its_children_die_with_the_run);
    tcase_add_test(tests, a_program_in_another_file_inherits_no_key);
}
