/* Replays the seeds and the past findings, with no need of libFuzzer. */
#include "runner/source.h"
#include "support/test.h"
#include "targets.h"

#include <glob.h>

static void run_target(str input, void *user)
{
    ((const fuzz_target *)user)->run(input);
}

START_TEST(each_input_keeps_the_promises_of_its_target)
{
    fuzz_target target = fuzz_targets[_i];
    buf pattern = {0};
    buf_printf(&pattern, SOURCE_DIR "/tests/fuzz/corpus/%s/*", target.name);
    glob_t found;
    ck_assert_msg(glob(buf_cstr(&pattern), 0, NULL, &found) == 0, "%s has no seeds", target.name);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        buf input = {0};
        ck_assert_int_eq(file_read_all(&input, found.gl_pathv[i], SIZE_MAX), 0);
        in_pieces(buf_str(&input), SIZE_MAX, run_target, &target);
        buf_free(&input);
    }
    globfree(&found);
    buf_free(&pattern);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_input_keeps_the_promises_of_its_target, 0,
                        (int)fuzz_target_count);
}
