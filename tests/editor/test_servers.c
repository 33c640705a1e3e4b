/* Runs with MCP servers, through `tenon serve`. */
#include "client.h"
#include "support/server.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define AGENT_WITH(character)                                                                      \
    "providers: {main: {type: vllm, baseUrl: '${env.SERVER ?? null}', model: m}}\n"                \
    "mcpServers: {mock: {command: '" MOCK_SERVER "', args: [" character "],\n"                     \
    "                    startupTimeout: 3600}}\n"                                                 \
    "nodes: {act: {uses: ai/agent, with: {input: Go}}}\n"                                          \
    "outputs: {result: '${act.steps[0].result}'}"
#define REPLY(message) "{\"choices\":[{\"finish_reason\":\"stop\",\"message\":{" message "}}]}"
#define CALLS(tool, text)                                                                          \
    REPLY("\"tool_calls\":[{\"id\":\"c\",\"function\":{\"name\":\"mock__" tool "\","               \
          "\"arguments\":\"{\\\"text\\\":\\\"" text "\\\"}\"}}]")

static server *start_model(const char *first_reply)
{
    static server_reply script[] = {{0}, {.body = REPLY("\"content\":\"Done\"")}};
    script[0].body = first_reply;
    server *model = server_start(script, COUNT(script));
    setenv("SERVER", server_url(model), 1);
    return model;
}

static int start_run(client *c, const char *text)
{
    program_write(&c->program, "served/pids", "");
    return client_send(c, "POST", "/api/runs", NULL, client_draft(c, text, ""));
}

static pid_t await_server(const client *c)
{
    buf ids = {0};
    for (; !str_ends(buf_str(&ids), STR("\n")); usleep(5000))
        program_read(&ids, &c->program, "served/pids");
    pid_t id = (pid_t)strtol(buf_cstr(&ids), NULL, 10);
    buf_free(&ids);
    return id;
}

static void await_end(pid_t id)
{
    while (kill(id, 0) == 0)
        usleep(5000);
}

static const char *const users_of_tools[] = {
    AGENT_WITH("plain"),
    "nodes: {inner: {uses: ./used.yaml}}\noutputs: {result: '${inner.result}'}",
};

START_TEST(an_agent_calls_the_tool_of_a_server_that_ends_with_the_run)
{
    server *model = start_model(CALLS("echo", "hello"));
    client c = client_start();
    program_write(&c.program, "served/used.yaml", AGENT_WITH("plain"));
    client_finish(&c, start_run(&c, users_of_tools[_i]), &(buf){0});
    assert_json_at("report", client_last_event(&c), "/report/outputs/result", "\"hello\"");
    await_end(await_server(&c));
    client_stop(&c);
    server_stop(model);
}
END_TEST

START_TEST(a_server_that_cannot_start_fails_the_run_and_says_why)
{
    client c = client_start();
    client_finish(&c, start_run(&c, AGENT_WITH("broken")), &(buf){0});
    c.body = client_last_event(&c);
    assert_contains("cause", str_of(client_string(&c, "/report/error/message")), "no such module");
    assert_json_at("place", c.body, "/report/error/details/faults/0/path", "\"/mcpServers/mock\"");
    client_stop(&c);
}
END_TEST

enum { CANCEL, LEAVE, STOP_SERVING, WAYS_TO_END };

/* This server never answers, and only SIGKILL ends it. */
START_TEST(a_server_that_hangs_holds_up_no_other_run)
{
    client c = client_start();
    buf events = {0};
    int run = start_run(&c, AGENT_WITH("frozen"));
    client_await(&c, run, &events, "servers_start");
    pid_t frozen = await_server(&c);
    client_call(&c, "POST", "/api/runs", client_draft(&c, "nodes: {}", ""));
    assert_json_at("other", client_last_event(&c), "/report/status", "\"success\"");

    if (_i == CANCEL) {
        ck_assert_int_eq(client_call(&c, "POST", "/api/cancel", "{\"run\":1}"), 200);
        client_finish(&c, dup(run), &events);
        assert_json_at("report", client_last_event(&c), "/report/error/code", "\"cancelled\"");
    }
    if (_i != STOP_SERVING) {
        shutdown(run, SHUT_RDWR);
        await_end(frozen);
    }
    client_stop(&c);
    ck_assert_int_ne(kill(frozen, 0), 0);
    close(run);
    buf_free(&events);
}
END_TEST

START_TEST(a_client_may_leave_in_the_middle_of_a_call)
{
    server *model = start_model(CALLS("act", "ignore"));
    client c = client_start();
    buf events = {0};
    int run = start_run(&c, AGENT_WITH("plain"));
    client_await(&c, run, &events, "tool_call");
    close(run);
    await_end(await_server(&c));
    client_call(&c, "GET", "/api/runs", NULL);
    assert_json("runs", c.body, "{\"runs\":[]}");
    buf_free(&events);
    client_stop(&c);
    server_stop(model);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, an_agent_calls_the_tool_of_a_server_that_ends_with_the_run,
                   users_of_tools);
    tcase_add_test(tests, a_server_that_cannot_start_fails_the_run_and_says_why);
    tcase_add_loop_test(tests, a_server_that_hangs_holds_up_no_other_run, 0, WAYS_TO_END);
    tcase_add_test(tests, a_client_may_leave_in_the_middle_of_a_call);
}
