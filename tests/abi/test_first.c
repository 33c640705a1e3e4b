#include "support/fake_host.h"
#include "support/program.h"
#include "support/test.h"

#include <unistd.h>

START_TEST(a_module_built_against_the_first_header_still_runs)
{
    program p = program_open();
    program_write(&p, "value.json", "2");
    ck_assert_int_eq(chdir(p.folder), 0);
    fake_host *f = fake_host_new("ai_chat"); /* for its provider types */
    tenon_error err;
    ck_assert_msg(
        !tenon_host_load(fake_real_host(f), BUILD_DIR "/tests/modules/abi_first.so", &err), "%s",
        err.message);
    fake_add_provider(f, "main",
                      "{\"type\":\"openai-compatible\",\"baseUrl\":\"http://model.test\","
                      "\"apiKey\":\"the-first-key\"}");
    fake_add_tool(f, "echo", NULL, "1");
    fake_add_reply(f, (fake_reply){.status = 503});
    fake_add_reply(f, (fake_reply){.body = "4"});

    const tenon_failure *failure = fake_run(f, "abi/first", "{\"arguments\":{}}");
    ck_assert_msg(!failure, "%s", failure ? failure->message.ptr : "");
    assert_json("tool", fake_output(f, "tool"), "1");
    assert_json("file", fake_output(f, "file"), "2");
    assert_json("program", fake_output(f, "program"), "3");
    assert_json("reply", fake_output(f, "reply"), "4");
    assert_json("type", tenon_node_output_type(fake_node(f), "reply"), "{\"type\":\"integer\"}");
    assert_json_at("event", fake_events(f, "spent"), "/0/event", "\"spent\"");

    const fake_request *retried = fake_request_at(f, 1);
    assert_text("method", retried->method, "PUT");
    assert_text("URL", retried->url, "http://model.test/first");
    assert_text("body", retried->body, "hello");
    assert_json_at("key", retried->headers, "/x-key", "\"the-first-key\"");
    fake_host_free(f);
    program_close(&p);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_module_built_against_the_first_header_still_runs);
}
