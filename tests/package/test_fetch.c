/* Another project takes Tenon from a git URL with FetchContent. */
#include "rig.h"

/* The repository is a snapshot of the work tree, so that changes not yet committed are tested. */
static const char publish[] =
    "unset \"${!GIT_@}\"\n"
    "export GIT_CONFIG_GLOBAL=/dev/null GIT_DIR=$PWD/tenon.git\n"
    "git init --quiet --bare --initial-branch=main\n"
    "export GIT_WORK_TREE=$SOURCE\n"
    "git -C \"$SOURCE\" add CMakeLists.txt LICENSE cmake host-sdk nodes packaging plugin\n"
    "git -c user.name=test -c user.email=test@example.com commit --quiet --message=snapshot\n";

/* With no build type nothing is optimised, which is quickest. Only the program is asked for: what
 * it needs at run time must come along. */
static const char build[] =
    "cp -r \"$SOURCE/tests/package/consumer\" .\n"
    "cmake -S consumer -B build -DTENON_URL=\"file://$PWD/tenon.git\" "
    "-DCMAKE_INSTALL_LIBDIR=odd/lib64 '-DCMAKE_INSTALL_RPATH=$ORIGIN/../odd/lib64'\n"
    "cmake --build build --parallel 4 --target chat\n";

START_TEST(a_project_that_fetches_tenon_gets_a_typed_answer)
{
    program p = program_open();
    shell(&p, publish);
    shell(&p, build);
    assert_typed_answer(&p, "build/chat \"$PROVIDER\"");

    shell(&p, "grep -E '^(CMAKE_BUILD_TYPE|TENON_PROGRAM|YAML_FOUND):' build/CMakeCache.txt");
    assert_text("Tenon sets no build type, and seeks none of its program's libraries",
                buf_str(&p.out), "CMAKE_BUILD_TYPE:STRING=\nTENON_PROGRAM:BOOL=OFF\n");

    shell(&p, "cmake --install build --prefix first && rm -rf build && mv first 'moved here'");
    assert_typed_answer(&p, "'moved here/bin/chat' \"$PROVIDER\"");
    program_close(&p);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_set_timeout(tests, 1200); /* it compiles the library and its modules */
    tcase_add_test(tests, a_project_that_fetches_tenon_gets_a_typed_answer);
}
