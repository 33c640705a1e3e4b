/* Runs and their event streams, through `tenon serve`. */
#include "client.h"
#include "support/server.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define PROVIDER                                                                                   \
    "providers: {main: {type: openai-compatible, baseUrl: '${env.SERVER}', model: m}}\n"
#define REPLY(message)                                                                             \
    {                                                                                              \
        .body = "{\"choices\":[{\"finish_reason\":\"stop\",\"message\":{" message "}}]}"           \
    }
#define SAYS(text) REPLY("\"content\":\"" text "\"")

static const char chat[] = PROVIDER "nodes: {ask: {uses: ai/chat, with: {input: Hi}}}";
static const server_reply silence[] = {{.ending = SERVER_STALL}};

static server *start_model(const server_reply *replies, size_t count)
{
    server *model = server_start(replies, count);
    setenv("SERVER", server_url(model), 1);
    return model;
}

static int start_run(client *c, const char *text)
{
    return client_send(c, "POST", "/api/runs", NULL, client_draft(c, text, ""));
}

static void await_no_runs(client *c)
{
    while (client_call(c, "GET", "/api/runs", NULL), !str_is(c->body, "{\"runs\":[]}"))
        usleep(5000);
}

START_TEST(a_run_streams_its_events_and_then_its_report)
{
    static const server_reply script[] = {SAYS("{}"), SAYS("{\\\"n\\\":12345678901234567890}")};
    server *model = start_model(script, COUNT(script));
    client c = client_start();
    program_write(&c.program, "served/p.yaml",
                  PROVIDER
                  "inputs: [{name: q, type: string, required: true}]\n"
                  "nodes: {ask: {uses: ai/chat, with: {input: '${inputs.q}', outputSchema: "
                  "[{name: n, type: float, required: true}]}}}\n"
                  "outputs: {n: '${ask.output.n}'}");
    ck_assert_int_eq(client_call(&c, "POST", "/api/runs", "{\"path\":\"p.yaml\"}"), 400);
    client_call(&c, "POST", "/api/runs", "{\"path\":\"p.yaml\",\"inputs\":{\"q\":\"Count\"}}");
    assert_contains("type", buf_str(&c.reply), "text/event-stream");
    ck_assert(str_starts(c.body, STR("data: {\"event\":\"run_start\"")));
    assert_contains("events", c.body, "}\n\ndata: {\"event\":\"repair\",\"node\":\"ask\"");
    assert_json_at("report", client_last_event(&c), "/report/outputs/n", "12345678901234567890");
    client_stop(&c);
    server_stop(model);
}
END_TEST

START_TEST(one_node_runs_with_what_it_needs_whatever_the_rest_is)
{
    static const char text[] = "nodes:\n"
                               "  a: {uses: core/value, with: {value: 1}}\n"
                               "  b: {uses: core/value, with: {value: '${a.value}'}}\n"
                               "  unfinished: {uses: http/request, needs: [b]}\n"
                               "outputs: {x: '${unfinished.body}'}";
    client c = client_start();
    ck_assert_int_eq(client_call(&c, "POST", "/api/runs", client_draft(&c, text, "")), 422);
    assert_contains("fault", str_of(client_string(&c, "/error/faults/0/path")), "/unfinished");
    client_call(&c, "POST", "/api/runs", client_draft(&c, text, "\"node\":\"b\""));
    assert_json_at("report", client_last_event(&c), "/report/nodes",
                   "{\"a\":{\"status\":\"success\",\"value\":1},"
                   "\"b\":{\"status\":\"success\",\"value\":1}}");
    client_call(&c, "POST", "/api/runs", client_draft(&c, "nodes: {}", "\"node\":\"b\""));
    ck_assert_int_eq(c.status, 404);
    client_stop(&c);
}
END_TEST

START_TEST(a_node_is_reported_while_others_still_run)
{
    server *model = start_model(silence, 1);
    client c = client_start();
    buf events = {0};
    int run = start_run(&c, PROVIDER "nodes:\n"
                                     "  a: {uses: core/value, with: {value: 7}}\n"
                                     "  b: {uses: ai/chat, with: {input: '${a.value}'}}");
    client_await(&c, run, &events, "model_call");
    assert_contains("events", c.body,
                    "{\"event\":\"node_report\",\"node\":\"a\","
                    "\"report\":{\"status\":\"success\",\"value\":7}}");
    close(run);
    buf_free(&events);
    client_stop(&c);
    server_stop(model);
}
END_TEST

START_TEST(a_cancelled_run_still_reports)
{
    server *model = start_model(silence, 1);
    client c = client_start();
    buf events = {0};
    int run = start_run(&c, chat);
    client_await(&c, run, &events, "model_call");
    ck_assert_int_eq(client_call(&c, "POST", "/api/cancel", "{\"run\":2}"), 404);
    ck_assert_int_eq(client_call(&c, "POST", "/api/cancel", "{\"run\":1}"), 200);
    client_finish(&c, run, &events);
    assert_json_at("report", client_last_event(&c), "/report/error/code", "\"cancelled\"");
    client_stop(&c);
    server_stop(model);
}
END_TEST

static const struct {
    const char *target, *result;
} decisions[] = {{"/api/approve", "\"paid\""}, {"/api/deny", NULL}};

START_TEST(a_tool_waits_for_its_decision)
{
    static const server_reply script[] = {
        REPLY(
            "\"tool_calls\":[{\"id\":\"c\",\"function\":{\"name\":\"pay\",\"arguments\":\"{}\"}}]"),
        SAYS("Done"),
    };
    server *model = start_model(script, COUNT(script));
    client c = client_start();
    buf events = {0};
    int run = start_run(
        &c, PROVIDER "tools: {pay: {uses: core/value, approval: required, with: {value: paid}}}\n"
                     "nodes: {act: {uses: ai/agent, with: {input: Go}}}");
    client_await(&c, run, &events, "\"approval\"");
    c.body = client_last_event(&c);
    char body[128];
    snprintf(body, sizeof body, "{\"run\":1,\"call\":\"%s\"}", client_string(&c, "/call/id"));
    ck_assert_int_eq(client_call(&c, "POST", decisions[_i].target, "{\"run\":1,\"call\":\"x\"}"),
                     404);
    ck_assert_int_eq(client_call(&c, "POST", decisions[_i].target, body), 200);
    client_finish(&c, run, &events);
    assert_json_at("report", client_last_event(&c), "/report/nodes/act/output", "\"Done\"");
    assert_json_at("step", client_last_event(&c), "/report/nodes/act/steps/0/result",
                   decisions[_i].result);
    client_stop(&c);
    server_stop(model);
}
END_TEST

static size_t open_files(const client *c)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/fd", (int)c->program.pid);
    DIR *folder = opendir(path);
    size_t count = 0;
    while (folder && readdir(folder))
        count++;
    ck_assert(folder && closedir(folder) == 0);
    return count;
}

START_TEST(a_thousand_runs_stream_at_once_and_leave_nothing)
{
    enum { RUNS = 1000, SPARE_FILES = 40 }; /* the connection pool keeps two for each 100 runs */
    struct rlimit files;
    ck_assert_int_eq(getrlimit(RLIMIT_NOFILE, &files), 0);
    files.rlim_cur = files.rlim_max;
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &files), 0);
    server *model = start_model(silence, 1);
    client c = client_start();
    size_t files_before = open_files(&c);
    int runs[RUNS];
    for (size_t i = 0; i < RUNS; i++)
        runs[i] = start_run(&c, chat);
    while (server_request_count(model) < RUNS)
        usleep(5000);

    /* The first half are cancelled and read to the end. The others' clients just leave. */
    for (size_t i = 0; i < RUNS / 2; i++) {
        buf events = {0};
        char body[32];
        client_await(&c, runs[i], &events, "model_call");
        snprintf(body, sizeof body, "{\"run\":%ld}",
                 strtol(strstr(buf_cstr(&events), "\"run\":") + strlen("\"run\":"), NULL, 10));
        ck_assert_int_eq(client_call(&c, "POST", "/api/cancel", body), 200);
        client_finish(&c, runs[i], &events);
        assert_json_at("report", client_last_event(&c), "/report/error/code", "\"cancelled\"");
    }
    for (size_t i = RUNS / 2; i < RUNS; i++)
        close(runs[i]);
    await_no_runs(&c);
    ck_assert_uint_le(open_files(&c), files_before + SPARE_FILES);
    client_stop(&c);
    server_stop(model);
}
END_TEST

START_TEST(the_server_stops_with_a_run_in_flight)
{
    server *model = start_model(silence, 1);
    client c = client_start();
    buf events = {0};
    int run = start_run(&c, chat);
    client_await(&c, run, &events, "model_call");
    client_stop(&c);
    close(run);
    buf_free(&events);
    server_stop(model);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_run_streams_its_events_and_then_its_report);
    tcase_add_test(tests, one_node_runs_with_what_it_needs_whatever_the_rest_is);
    tcase_add_test(tests, a_node_is_reported_while_others_still_run);
    tcase_add_test(tests, a_cancelled_run_still_reports);
    add_table_test(tests, a_tool_waits_for_its_decision, decisions);
    tcase_add_test(tests, a_thousand_runs_stream_at_once_and_leave_nothing);
    tcase_add_test(tests, the_server_stops_with_a_run_in_flight);
}
