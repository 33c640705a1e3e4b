/* Runs examples/embed against a scripted model. */
#include "rig.h"

#define CALL(name, arguments)                                                                      \
    "{\"choices\":[{\"finish_reason\":\"tool_calls\",\"message\":{\"role\":\"assistant\","         \
    "\"tool_calls\":[{\"id\":\"call_" name                                                         \
    "\",\"type\":\"function\",\"function\":{\"name\":\"" name "\",\"arguments\":\"" arguments      \
    "\"}}]}}]}"

START_TEST(the_example_calls_its_tool_and_prints_a_typed_field)
{
    server_reply replies[] = {{.body = CALL("count_stock", "{}")},
                              {.body = CALL("respond", "{\\\"order\\\":33}")}};
    server *s = server_start(replies, COUNT(replies));
    rig r = rig_new(NULL);
    tenon_run *run =
        rig_run(r, "process/run",
                "{'command':['" BUILD_DIR "/examples/embed','{\\'type\\':"
                "\\'openai-compatible\\',\\'model\\':\\'m\\',\\'baseUrl\\':\\'%s\\'}']}",
                server_url(s));
    assert_output(run, "stdout", "'order 33 bolts\\n'");
    assert_contains("tool result", server_request_at(s, 1)->body, "\\\"bolts\\\":17");
    tenon_host_free(r.host);
    server_stop(s);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_example_calls_its_tool_and_prints_a_typed_field);
}
