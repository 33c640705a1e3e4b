/* The example host and node as this tree builds them, and so under its sanitizers too. */
#include "rig.h"

#include <stdlib.h>

#define ASKS CALLS("ask_user", "{\\\"question\\\":\\\"How many?\\\"}")

static const struct {
    const char *name, *user, *told;
} conversations[] = {
    {"the user answers", "echo 'four, \"I think\"'", "I think"},
    {"the user leaves", "true", "the user did not answer"},
};

START_TEST(a_tool_finishes_later_in_the_hosts_own_loop)
{
    /* The wait before the retry is a timer, which the loop learns of from tenon_host_timeout. */
    const server_reply replies[] = {{.status = 503}, ASKS, CALLS("respond", "{\\\"guests\\\":4}")};
    server *s = provider_start(replies, COUNT(replies));
    program p = program_open();
    setenv("USER_DOES", conversations[_i].user, 1);
    shell(&p, "{ until grep -qs 'How many' .stderr; do sleep 0.02; done; eval \"$USER_DOES\"; } |"
              "\"$BUILD/examples/poll-loop\" \"$PROVIDER\"");
    assert_json(conversations[_i].name, buf_str(&p.out), "{\"guests\":4}");
    assert_contains("tool result", server_request_at(s, 2)->body, conversations[_i].told);
    assert_contains("progress", buf_str(&p.err), "[retry]");
    program_close(&p);
    server_stop(s);
}
END_TEST

#define VECTOR "{\"data\": [\n{\"embedding\": [0.5, -1]}\n]}\n"

static const struct {
    const char *name;
    server_reply replies[2];
    int status;
    const char *pointer, *want;
} embeddings[] = {
    {"a vector", {{.body = VECTOR}}, 0, "/outputs/vector", "[0.5,-1]"},
    {"rate limited once", {{.status = 429}, {.body = VECTOR}}, 0, "/outputs/vector", "[0.5,-1]"},
    {"refused", {{.status = 404, .body = "no model"}}, 1, "/error/message", "\"no model\""},
    {"not of the port's type", {{.body = "[]"}}, 1, "/error/code", "\"internal\""},
};

START_TEST(a_third_party_node_reaches_a_provider)
{
    server *s = provider_start(embeddings[_i].replies, COUNT(embeddings[_i].replies));
    program p = program_open();
    PROGRAM_RUN(&p, "run", SOURCE_DIR "/examples/node/pipeline.yaml", "--plugins",
                BUILD_DIR "/examples", "--set", "text=a \"joint\"", "--report");
    assert_exit(embeddings[_i].name, &p, embeddings[_i].status);
    assert_json_at(embeddings[_i].name, buf_str(&p.out), embeddings[_i].pointer,
                   embeddings[_i].want);
    assert_text("path", server_request_at(s, 0)->target, "/embeddings");
    assert_json_at("request", server_request_at(s, 0)->body, "/input", "\"a \\\"joint\\\"\"");
    program_close(&p);
    server_stop(s);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_tool_finishes_later_in_the_hosts_own_loop, conversations);
    add_table_test(tests, a_third_party_node_reaches_a_provider, embeddings);
}
