/* Tenon as its Debian package delivers it. The package is unpacked, which needs no root. */
#include "rig.h"

#include <stdlib.h>

static program package; /* its folder holds the .deb, and the files in root/ */
static program p;       /* each test's own folder, with a copy of the examples */

static void set_path(const char *name, const char *under_usr, const char *rest)
{
    buf path = {0};
    buf_printf(&path, "%s/root/usr%s%s%s", package.folder, under_usr, rest ? ":" : "",
               rest ? rest : "");
    setenv(name, buf_cstr(&path), 1);
    buf_free(&path);
}

static void unpack(void)
{
    package = program_open();
    shell(&package, "cpack --config \"$BUILD/CPackConfig.cmake\" -B . && dpkg-deb -x ./*.deb root");
    set_path("PATH", "/bin", getenv("PATH"));
    set_path("PREFIX", "", NULL);
    set_path("CMAKE_PREFIX_PATH", "", NULL);
    set_path("PKG_CONFIG_PATH", "/" LIBDIR "/pkgconfig", NULL);
    unsetenv("LD_LIBRARY_PATH");
    unsetenv("TENON_PLUGIN_PATH");
}

static void remove_package(void)
{
    program_close(&package);
}

static void open_folder(void)
{
    p = program_open();
    shell(&p, "cp -r \"$SOURCE/examples\" \"$SOURCE/tests/package/consumer\" .");
}

static void close_folder(void)
{
    program_close(&p);
}

/* Stands in for ldconfig, for programs that have no run path of their own. */
static void publish_library(void)
{
    set_path("LD_LIBRARY_PATH", "/" LIBDIR, NULL);
}

static const char legs_pipeline[] =
    "providers:\n"
    "  main: {type: openai-compatible, model: m, baseUrl: '${env.BASE_URL}'}\n"
    "nodes:\n"
    "  ask:\n"
    "    uses: ai/chat\n"
    "    with:\n"
    "      input: How many legs has a spider?\n"
    "      outputSchema: [{name: legs, type: int, required: true}]\n"
    "outputs:\n"
    "  legs: ${ask.output.legs}\n";

START_TEST(the_program_gets_a_typed_answer)
{
    program_write(&p, "legs.yaml", legs_pipeline);
    assert_typed_answer(&p, "tenon run legs.yaml | sed -n 's/.*\"legs\": *\\([0-9]*\\).*/\\1/p'");
}
END_TEST

START_TEST(the_program_loads_nothing_from_the_build_even_through_a_link)
{
    shell(&p, "ln -s \"$PREFIX/bin/tenon\" link && LD_DEBUG=files ./link nodes 2>&1 >/dev/null |"
              "sed -n 's/.*calling init: //p' | xargs realpath");
    assert_contains("library", buf_str(&p.out), "/root/usr/" LIBDIR "/libtenon.so.0");
    assert_contains("module", buf_str(&p.out), "/root/usr/" LIBDIR "/tenon/ai_chat.so");
    ck_assert(!str_find(buf_str(&p.out), STR(BUILD_DIR "/")));
}
END_TEST

/* The real page is in the package only where it has been built, which takes Node.js. */
START_TEST(the_program_serves_the_page_that_is_installed_with_it)
{
    shell(&p, "page=$PREFIX/share/tenon/editor\n"
              "mkdir -p \"$page\" && echo 'the installed page' >\"$page/index.html\"\n"
              "coproc { exec tenon serve --port 0; }\n"
              "trap \"kill $COPROC_PID\" EXIT\n"
              "read -r url <&\"${COPROC[0]}\"\n"
              "no_proxy='*' python3 -c 'import sys, urllib.request as web;"
              "sys.stdout.buffer.write(web.urlopen(sys.argv[1]).read())' \"$url\"");
    assert_text("page", buf_str(&p.out), "the installed page\n");
}
END_TEST

START_TEST(a_host_is_built_with_find_package)
{
    shell(&p, "cmake -S consumer -B build && cmake --build build");
    assert_typed_answer(&p, "build/chat \"$PROVIDER\"");
}
END_TEST

START_TEST(a_host_is_built_with_pkg_config)
{
    shell(&p, "cp consumer/chat.c .");
    shell_from_manual(&p, "installing.md", "cc chat.c");
    publish_library();
    assert_typed_answer(&p, "./chat \"$PROVIDER\"");
    shell(&p, "readelf -d chat");
    assert_contains("soname", buf_str(&p.out), "[libtenon.so.0]");
}
END_TEST

START_TEST(the_library_finds_its_modules_through_a_link_and_after_a_change_of_folder)
{
    shell(&p, "mkdir links && ln -s \"$PREFIX/" LIBDIR "/libtenon.so.0\" links\n"
              "cd examples/ffi\n"
              "LD_LIBRARY_PATH=../../links python3 -c 'import os; from agent import *;"
              "os.chdir(\"/\"); check(lib.tenon_host_load, make(lib.tenon_host_new, None), None);"
              "print(\"loaded\")'");
    assert_text("modules", buf_str(&p.out), "loaded\n");
}
END_TEST

static const struct {
    const char *example;
    server_reply call;
} bolt_counters[] = {
    {"examples/embed/", CALLS("count_stock", "{}")},
    {"examples/ffi/", CALLS("count_stock", "{\\\"part\\\":\\\"bolts\\\"}")},
};

START_TEST(a_host_in_c_or_python_lends_its_function_to_an_agent)
{
    const server_reply replies[] = {bolt_counters[_i].call, CALLS("respond", "{\\\"order\\\":33}")};
    server *s = provider_start(replies, COUNT(replies));
    publish_library();
    shell_from_manual(&p, "embedding.md", bolt_counters[_i].example);
    assert_text("answer", buf_str(&p.out), "order 33 bolts\n");
    assert_contains("the tool's result", server_request_at(s, 1)->body, "17");
    server_stop(s);
}
END_TEST

START_TEST(an_exception_in_a_python_tool_goes_to_the_model_and_a_failure_to_the_user)
{
    const server_reply replies[] = {CALLS("count_stock", "{\\\"part\\\":\\\"rivets\\\"}"),
                                    {.status = 401, .body = "{}"}};
    server *s = provider_start(replies, COUNT(replies));
    publish_library();
    shell(&p, "! python3 examples/ffi/agent.py \"$PROVIDER\"");
    assert_contains("the tool's error", server_request_at(s, 1)->body, "KeyError");
    assert_contains("the failure", buf_str(&p.err), "provider_auth: ");
    server_stop(s);
}
END_TEST

static const char *const node_builds[] = {"cmake -S examples/node", "cc -shared"};

START_TEST(a_node_is_built_out_of_tree)
{
    const server_reply reply = {.body = "{\"data\":[{\"embedding\":[0.5,-1]}]}"};
    server *s = provider_start(&reply, 1);
    shell_from_manual(&p, "writing-a-node.md", node_builds[_i]);
    shell_from_manual(&p, "writing-a-node.md", "tenon run");
    assert_json("outputs", buf_str(&p.out), "{\"vector\":[0.5,-1]}");
    shell(&p, "readelf -d plugins/embeddings.so");
    ck_assert_msg(!str_find(buf_str(&p.out), STR("libtenon")), "a module links nothing of ours");
    server_stop(s);
}
END_TEST

START_TEST(the_package_depends_on_each_library_that_it_links)
{
    shell(&package,
          "depends=\" $(dpkg-deb --field ./*.deb Depends | tr , ' ') \"\n"
          "find root -type f \\( -path '*/bin/*' -o -name '*.so*' \\) -exec readelf -d {} + |\n"
          "sed -n 's/.*NEEDED.*\\[\\(.*\\)]/\\1/p' | sort -u | grep -v libtenon >needed\n"
          "grep -q libcurl needed\n"
          "while read -r library; do\n"
          "    owner=$(dpkg-query --search \"*/$(cc -print-multiarch)/$library\")\n"
          "    [[ $depends == *\" ${owner%%:*} \"* ]] || echo \"$library\"\n"
          "done <needed");
    assert_text("libraries that no dependency brings", buf_str(&package.out), "");
}
END_TEST

START_TEST(the_man_page_has_every_option_and_each_shell_its_completion)
{
    shell(&p, "cd \"$PREFIX/share\"\n"
              "ls bash-completion/completions/tenon zsh/vendor-completions/_tenon "
              "fish/vendor_completions.d/tenon.fish >&2\n"
              "page=$(gzip -dc man/man1/tenon.1.gz | sed 's/\\\\-/-/g')\n"
              "for command in $(tenon --help | awk '/^  [a-z]/ { print $1 }'); do\n"
              "    section=${page#*\"&tenon $command \"}\n"
              "    for option in $(tenon \"$command\" --help | awk '/^  --/ { print $1 }'); do\n"
              "        [[ ${section%%.SS*} == *\"$option\\\\fR\"* ]] || exit\n"
              "        echo \"$command $option\"\n"
              "    done\n"
              "done");
    assert_contains("options", buf_str(&p.out), "batch --rows\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_unchecked_fixture(tests, unpack, remove_package);
    tcase_add_checked_fixture(tests, open_folder, close_folder);
    tcase_add_test(tests, the_program_gets_a_typed_answer);
    tcase_add_test(tests, the_program_loads_nothing_from_the_build_even_through_a_link);
    tcase_add_test(tests, the_program_serves_the_page_that_is_installed_with_it);
    tcase_add_test(tests, a_host_is_built_with_find_package);
    tcase_add_test(tests, a_host_is_built_with_pkg_config);
    tcase_add_test(tests,
                   the_library_finds_its_modules_through_a_link_and_after_a_change_of_folder);
    add_table_test(tests, a_host_in_c_or_python_lends_its_function_to_an_agent, bolt_counters);
    tcase_add_test(tests,
                   an_exception_in_a_python_tool_goes_to_the_model_and_a_failure_to_the_user);
    add_table_test(tests, a_node_is_built_out_of_tree, node_builds);
    tcase_add_test(tests, the_package_depends_on_each_library_that_it_links);
    tcase_add_test(tests, the_man_page_has_every_option_and_each_shell_its_completion);
}
