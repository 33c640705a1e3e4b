/* The code that the manual shows is code that the tests build and run. */
#include "rig.h"

#include <stdlib.h>

static const struct {
    const char *page, *language, *sources;
} quotations[] = {
    {"installing.md", "cmake", "tests/package/consumer/CMakeLists.txt"},
    {"embedding.md", "c", "tests/package/consumer/chat.c examples/poll-loop/poll-loop.c"},
    {"writing-a-node.md", "c", "examples/node/embeddings.c"},
    {"writing-a-node.md", "cmake", "examples/node/CMakeLists.txt"},
};

static void read_unindented(buf *out, program *p, const char *folder, const char *files)
{
    setenv("FOLDER", folder, 1);
    setenv("FILES", files, 1);
    shell(p, "cd \"$SOURCE/$FOLDER\" && sed 's/^ *//' $FILES");
    program_read(out, p, ".stdout");
}

START_TEST(each_snippet_is_quoted_from_a_tested_file)
{
    program p = program_open();
    buf page = {0}, sources = {0};
    read_unindented(&page, &p, "docs", quotations[_i].page);
    read_unindented(&sources, &p, ".", quotations[_i].sources);
    int count = 0;
    for (str rest = buf_str(&page), block; next_block(&block, &rest, quotations[_i].language);) {
        ck_assert_msg(str_find(buf_str(&sources), block) != NULL,
                      "%s quotes what is not in %s:\n%.*s", quotations[_i].page,
                      quotations[_i].sources, STR_ARG(block));
        count++;
    }
    ck_assert_int_gt(count, 0);
    buf_free(&page);
    buf_free(&sources);
    program_close(&p);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, each_snippet_is_quoted_from_a_tested_file, quotations);
}
