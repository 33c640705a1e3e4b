/* Listing, reading, saving and checking pipelines through `tenon serve`. */
#include "client.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

START_TEST(only_pipelines_are_listed)
{
    client c = client_start();
    program_write(&c.program, "served/b.yaml", "nodes: {broken");
    program_write(&c.program, "served/a.json", "{\"nodes\":{}}");
    program_write(&c.program, "served/package.json", "{}");
    program_write(&c.program, "served/.hidden.yaml", "nodes: {}");
    client_call(&c, "GET", "/api/pipelines", NULL);
    assert_json("list", c.body, "{\"pipelines\":[\"a.json\",\"b.yaml\"],\"complete\":true}");
    client_stop(&c);
}
END_TEST

START_TEST(a_save_never_overwrites_what_it_has_not_seen)
{
    client c = client_start();
    ck_assert_int_eq(client_read(&c), 404);
    ck_assert_int_eq(client_save(&c, "one", "0000000000000000"), 409);
    ck_assert_int_eq(client_save(&c, "one", NULL), 200);
    const char *first = client_string(&c, "/revision");
    ck_assert_int_eq(client_save(&c, "two", NULL), 409);

    struct stat about;
    ck_assert(chdir(c.program.folder) == 0 && chmod("served/p.yaml", 0600) == 0);
    ck_assert_int_eq(client_save(&c, "two", first), 200);
    const char *second = client_string(&c, "/revision");
    client_assert_file(&c, "served/p.yaml", "two");
    ck_assert(stat("served/p.yaml", &about) == 0 && (about.st_mode & 0777) == 0600);

    program_write(&c.program, "served/p.yaml", "theirs");
    ck_assert_int_eq(client_save(&c, "three", second), 409);
    assert_contains("conflict", c.body, "changed elsewhere");
    client_assert_file(&c, "served/p.yaml", "theirs");
    client_stop(&c);
}
END_TEST

static const char *const outside_paths[] = {
    "../beside.yaml", "/beside.yaml",       "link.yaml", "up/beside.yaml",
    "up/new.yaml",    "dangling.yaml",      "notes.txt", ".hidden.yaml",
    "pipe.yaml",      "p.yaml\\u0000.yaml", "",
};

START_TEST(no_path_leads_outside_the_folder)
{
    client c = client_start();
    program_write(&c.program, "beside.yaml", "private: 1");
    ck_assert(chdir(c.program.folder) == 0 && symlink("../beside.yaml", "served/link.yaml") == 0 &&
              symlink("../new.yaml", "served/dangling.yaml") == 0 &&
              symlink("..", "served/up") == 0 && mkfifo("served/pipe.yaml", 0600) == 0);
    char text[128];
    snprintf(text, sizeof text, "/api/pipeline?path=%s",
             strchr(outside_paths[_i], '\\') ? "p.yaml%00.yaml" : outside_paths[_i]);
    ck_assert_int_eq(client_call(&c, "GET", text, NULL), 400);
    snprintf(text, sizeof text, "{\"path\":\"%s\",\"text\":\"x\"}", outside_paths[_i]);
    ck_assert_int_eq(client_call(&c, "PUT", "/api/pipeline", text), 400);
    ck_assert_int_eq(client_call(&c, "POST", "/api/check", text), 400);
    ck_assert_int_eq(client_call(&c, "POST", "/api/runs", text), 400);
    client_assert_file(&c, "beside.yaml", "private: 1");
    ck_assert_int_ne(access("new.yaml", F_OK), 0);
    client_stop(&c);
}
END_TEST

START_TEST(a_pipeline_cannot_use_one_outside_the_folder)
{
    client c = client_start();
    program_write(&c.program, "beside.yaml", "private: 1");
    client_call(&c, "POST", "/api/check",
                client_draft(&c, "nodes: {a: {uses: ../beside.yaml}}", ""));
    assert_contains("fault", c.body, "outside the folder");
    ck_assert(!str_find(c.body, STR("private")));
    client_stop(&c);
}
END_TEST

START_TEST(a_file_that_is_not_utf8_is_not_mangled)
{
    client c = client_start();
    program_write(&c.program, "served/p.yaml", "name: caf\xE9");
    ck_assert_int_eq(client_read(&c), 400);
    assert_contains("refusal", c.body, "not UTF-8");
    client_stop(&c);
}
END_TEST

START_TEST(a_faulty_draft_still_has_typed_ports)
{
    client c = client_start();
    client_call(&c, "POST", "/api/check",
                client_draft(&c,
                             "inputs: [{name: ticket, type: string}]\n"
                             "providers: {main: {type: ollama, model: m}}\n"
                             "nodes:\n"
                             "  a: {uses: ai/chat, with: {input: x, outputSchema: [{name: n, "
                             "type: int}]}}\n"
                             "  b: {uses: file/read, with: {path: x, format: '${a.output.n}'}}",
                             ""));
    assert_json_at("fault", c.body, "/faults/0/path", "\"/nodes/b/with/format\"");
    assert_json_at("fault", c.body, "/faults/1", NULL);
    assert_json_at("inputs", c.body, "/inputs/0/type", "\"string\"");
    assert_json_at("ports", c.body, "/nodes/a/outputs/0/fields",
                   "[{\"name\":\"n\",\"type\":\"int\",\"fields\":[]}]");
    ck_assert_int_eq(client_call(&c, "POST", "/api/check", client_draft(&c, "a: [", "")), 200);
    assert_json_at("no ports", c.body, "/nodes", "{}");
    client_stop(&c);
}
END_TEST

START_TEST(ports_are_resolved_without_a_pipeline)
{
    client c = client_start();
    client_call(&c, "GET", "/api/catalog", NULL);
    assert_contains("catalog", c.body, "\"name\":\"ai/agent\"");
    client_call(&c, "POST", "/api/ports",
                "{\"uses\":\"ai/agent\",\"with\":{\"provider\":\"main\",\"outputSchema\":"
                "[{\"name\":\"tags\",\"type\":\"[]string\"}]}}");
    assert_json_at("ports", c.body, "/outputs/0/fields/0/type", "\"[]string\"");
    ck_assert_int_eq(client_call(&c, "POST", "/api/ports", "{\"uses\":\"ai/caht\"}"), 404);
    client_call(
        &c, "POST", "/api/ports",
        "{\"uses\":\"ai/chat\",\"with\":{\"outputSchema\":[{\"name\":\"a\",\"type\":\"x\"}]}}");
    assert_json_at("fault", c.body, "/error/path", "\"/outputSchema/0/type\"");
    client_stop(&c);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_pipelines_are_listed);
    tcase_add_test(tests, a_save_never_overwrites_what_it_has_not_seen);
    add_table_test(tests, no_path_leads_outside_the_folder, outside_paths);
    tcase_add_test(tests, a_pipeline_cannot_use_one_outside_the_folder);
    tcase_add_test(tests, a_file_that_is_not_utf8_is_not_mangled);
    tcase_add_test(tests, a_faulty_draft_still_has_typed_ports);
    tcase_add_test(tests, ports_are_resolved_without_a_pipeline);
}
