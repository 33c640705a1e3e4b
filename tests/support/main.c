#include "support/test.h"

#include <errno.h>
#include <stdlib.h>

/* Check cannot carry a longer message out of a forked test. */
static str shown(str text)
{
    return (str){text.ptr, text.len < 1500 ? text.len : 1500};
}

void assert_text(const char *what, str got, const char *want)
{
    ck_assert_msg(str_is(got, want), "%s: got '%.*s', want '%.1500s'", what, STR_ARG(shown(got)),
                  want);
}

void assert_contains(const char *what, str got, const char *part)
{
    ck_assert_msg(str_find(got, str_of(part)) != NULL, "%s: no '%s' in '%.*s'", what, part,
                  STR_ARG(shown(got)));
}

void assert_json_at(const char *what, str got, const char *pointer, const char *want)
{
    json_doc got_doc = {0}, want_doc = {0};
    const json *root = json_read(&got_doc, got, JSON_STRICT);
    ck_assert_msg(root != NULL, "%s: not JSON: '%.*s'", what, STR_ARG(shown(got)));
    const json *part = json_find(root, str_of(pointer));
    const json *wanted = want ? json_read(&want_doc, str_of(want), JSON_STRICT) : NULL;
    ck_assert_msg(!want || wanted, "%s: the expected value is not JSON", what);
    ck_assert_msg(want ? part && json_equal(part, wanted) : !part,
                  "%s: at '%s' got '%.*s', want '%.1500s'", what, pointer,
                  STR_ARG(shown(part ? json_text(part) : got)), want ? want : "nothing");
    json_doc_free(&got_doc);
    json_doc_free(&want_doc);
}

void assert_json(const char *what, str got, const char *want)
{
    assert_json_at(what, got, "", want);
}

int main(void)
{
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 120); /* against a hang, on a slow machine under sanitizers */
    add_tests(tests);
    Suite *suite = suite_create(program_invocation_short_name);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
