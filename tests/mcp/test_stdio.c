/* MCP servers that are child processes, through the tenon program. */
#include "scripted_model.h"
#include "support/program.h"
#include "support/test.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define TOKEN "tok-0123456789abcdefghijklmnop"
#define DONE                                                                                       \
    {                                                                                              \
        NULL, "done"                                                                               \
    }
#define TEXT(text) "{\"text\":\"" text "\"}"

static program pipeline_with(const char *character, const char *settings, const char *inputs)
{
    program p = program_open();
    buf text = {0};
    buf_printf(&text,
               MODEL_PROVIDER "mcpServers:\n"
                              "  mock: {command: '" MOCK_SERVER "', args: ['%s'], %s}\n"
                              "nodes:\n"
                              "  a: {uses: ai/agent, with: {input: Go, %s}}\n",
               character, settings, inputs);
    program_write(&p, "p.yaml", buf_cstr(&text));
    program_write(&p, "pids", "");
    program_write(&p, "heard", "");
    buf_free(&text);
    return p;
}

static bool is_running(str id)
{
    char text[512];
    snprintf(text, sizeof text, "/proc/%.*s/stat", STR_ARG(id));
    FILE *file = fopen(text, "r");
    bool running = file && fgets(text, sizeof text, file) && !strstr(text, ") Z ");
    if (file)
        fclose(file);
    return running;
}

/* Returns how many processes there were. One that has been sent SIGKILL takes a moment to end; one
 * that has not fails the test by its time limit. */
static size_t await_all_ended(const program *p)
{
    buf ids = {0};
    program_read(&ids, p, "pids");
    size_t count = 0;
    for (; line_at(&ids, count).len; count++)
        while (is_running(line_at(&ids, count)))
            usleep(5000);
    buf_free(&ids);
    return count;
}

static void await_heard(const program *p, const char *part)
{
    buf heard = {0};
    for (; !str_find(buf_str(&heard), str_of(part)); usleep(5000))
        program_read(&heard, p, "heard");
    buf_free(&heard);
}

static void clean_up(program *p, scripted_model *m)
{
    await_all_ended(p);
    program_close(p);
    model_stop(m);
}

static void assert_step(const program *p, int index, const char *key, const char *part)
{
    char pointer[64];
    snprintf(pointer, sizeof pointer, "/nodes/a/steps/%d/%s", index, key);
    json_doc doc = {0};
    const json *found = json_find(json_read(&doc, buf_str(&p->out), JSON_STRICT), str_of(pointer));
    assert_contains(pointer, found ? json_text(found) : buf_str(&p->out), part);
    ck_assert_ptr_nonnull(found);
    json_doc_free(&doc);
}

static const char *const characters[] = {
    "handshake", "stateless", "slow-handshake", "slow-stateless",
    "shy",       "strict",    "noisy",          "clinging",
};

START_TEST(every_kind_of_server_gives_its_tools)
{
    scripted_model *m = MODEL_START({"mock__echo", TEXT("caf\\u00e9\\n1")},
                                    {"mock__files_read", TEXT("dotted")}, DONE);
    program p = pipeline_with(characters[_i], "", "");
    PROGRAM_RUN(&p, "run", "p.yaml", "--report");
    assert_exit(characters[_i], &p, 0);
    assert_text("stderr", buf_str(&p.err), "");
    assert_json_at("result", buf_str(&p.out), "/nodes/a/steps/0/result", "\"caf\\u00e9\\n1\"");
    assert_step(&p, 1, "tool", "mock__files.read");
    assert_step(&p, 1, "result", "dotted");
    assert_contains("the second page", model_request(m, 0), "Does getenv.");
    clean_up(&p, m);
}
END_TEST

static const struct {
    const char *arguments, *settings, *error;
    size_t processes;
} mishaps[] = {
    {TEXT("fail"), "", "\"fail\"", 1},
    {TEXT("refuse"), "", "refused the request: Not today (error -32602)", 1},
    {TEXT("die"), "", "exited with status 3; its log ends: out of cheese", 2},
    {TEXT("crash"), "", "was ended by signal 9", 2},
    {TEXT("mute"), "", "closed its output", 2},
    {TEXT("flood"), "", "sent a line of more than 64 MiB", 2},
    {TEXT("ignore"), "timeout: 2", "did not answer within 2 s", 1},
    {TEXT("garble"), "timeout: 2", "a line that is no message: {", 1},
};

START_TEST(a_mishap_costs_one_tool_error)
{
    scripted_model *m =
        MODEL_START({"mock__act", mishaps[_i].arguments}, {"mock__echo", TEXT("again")}, DONE);
    program p = pipeline_with("handshake", mishaps[_i].settings, "");
    PROGRAM_RUN(&p, "run", "p.yaml", "--report");
    assert_exit(mishaps[_i].arguments, &p, 0);
    assert_step(&p, 0, "error", mishaps[_i].error);
    assert_step(&p, 1, "result", "again");
    ck_assert_uint_eq(await_all_ended(&p), mishaps[_i].processes);
    clean_up(&p, m);
}
END_TEST

START_TEST(a_stuck_server_is_replaced)
{
    scripted_model *m = MODEL_START({"mock__act", TEXT("freeze")}, {"mock__echo", TEXT("lost")},
                                    {"mock__echo", TEXT("again")}, DONE);
    program p = pipeline_with("stateless", "timeout: 2", "");
    PROGRAM_RUN(&p, "run", "p.yaml", "--report");
    assert_exit("run", &p, 0);
    assert_step(&p, 1, "error", "did not answer");
    assert_step(&p, 2, "result", "again");
    clean_up(&p, m);
}
END_TEST

START_TEST(requests_from_the_server_are_answered)
{
    scripted_model *m = MODEL_START({"mock__act", TEXT("ping")}, DONE);
    program p = pipeline_with("handshake", "", "");
    PROGRAM_RUN(&p, "run", "p.yaml", "--report");
    assert_step(&p, 0, "result", "ping");
    await_heard(&p, "\"id\":\"r\",\"error\":{\"code\":-32601");
    clean_up(&p, m);
}
END_TEST

START_TEST(calls_run_side_by_side)
{
    scripted_model *m = MODEL_START({"mock__echo", TEXT("x"), .more_calls = 199}, DONE);
    program p = pipeline_with("stateless", "", "");
    PROGRAM_RUN(&p, "run", "p.yaml", "--report");
    for (int i = 0; i < 200; i++)
        assert_step(&p, i, "result", "x");
    clean_up(&p, m);
}
END_TEST

START_TEST(a_server_gets_no_key_and_gives_none_away)
{
    setenv("OPENAI_API_KEY", "sk-for-the-model-only", 1);
    setenv("MY_TOKEN", TOKEN, 1);
    scripted_model *m =
        MODEL_START({"mock__getenv", TEXT("OPENAI_API_KEY")}, {"mock__getenv", TEXT("PORT")},
                    {"mock__getenv", TEXT("API_TOKEN")}, {"mock__act", TEXT("die")}, DONE);
    program p = pipeline_with("handshake", "env: {API_TOKEN: '${env.MY_TOKEN}', PORT: 80}", "");
    PROGRAM_RUN(&p, "run", "p.yaml", "--report", "--events");
    assert_step(&p, 0, "result", "\"\"");
    assert_step(&p, 1, "result", "\"80\"");
    assert_step(&p, 2, "result", "********");
    assert_step(&p, 3, "error", "cheese ********");
    ck_assert(!strstr(buf_cstr(&p.out), TOKEN) && !strstr(buf_cstr(&p.err), TOKEN));
    clean_up(&p, m);
}
END_TEST

START_TEST(the_keys_among_its_arguments_are_blanked_from_its_log)
{
    setenv("DATABASE", "postgres://app:long-zq7-enough@db/shop", 1);
    setenv("SHOP", "other-zq7-value", 1);
    scripted_model *m = MODEL_START({"mock__act", TEXT("die")}, DONE);
    program p = pipeline_with("handshake', '${env.DATABASE}', 'redis://app:zq7@cache', '--token', "
                              "'${env.SHOP}', '--api-key=third-zq7-value",
                              "", "");
    PROGRAM_RUN(&p, "run", "p.yaml", "--report");
    assert_step(&p, 0, "error", "postgres://app:********");
    ck_assert_msg(!strstr(buf_cstr(&p.out), "zq7"), "%s", buf_cstr(&p.out));
    ck_assert(!str_find(model_request(m, 1), STR("zq7")));
    clean_up(&p, m);
}
END_TEST

START_TEST(tools_are_chosen_by_name_and_serve_as_hooks)
{
    scripted_model *m = MODEL_START({"mock__act", TEXT("die")}, DONE);
    program p = pipeline_with("handshake", "",
                              "allowedTools: [mock__echo, 'mock__f*'], toolChoice: mock__echo, "
                              "beforeTurn: mock__configure");
    PROGRAM_RUN(&p, "run", "p.yaml", "--report");
    assert_exit("run", &p, 0);
    assert_contains("hook", model_request(m, 0), "Be brief");
    assert_step(&p, 0, "error", "You can call: mock__echo, mock__files_read.");
    clean_up(&p, m);
}
END_TEST

START_TEST(a_replay_starts_no_server)
{
    scripted_model *m = MODEL_START({"mock__echo", TEXT("once")}, DONE);
    program p = pipeline_with("handshake", "", "");
    PROGRAM_RUN(&p, "run", "p.yaml", "--record", "take");
    assert_exit("record", &p, 0);
    PROGRAM_RUN(&p, "run", "p.yaml", "--replay", "take", "--report");
    assert_exit("replay", &p, 0);
    assert_step(&p, 0, "result", "once");
    ck_assert_uint_eq(await_all_ended(&p), 1);
    clean_up(&p, m);
}
END_TEST

START_TEST(only_the_listed_tools_wait_for_approval)
{
    scripted_model *m = MODEL_START({"mock__echo", TEXT("free")}, {"mock__act", TEXT("guarded")});
    program p = pipeline_with("handshake", "approval: [act]", "");
    PROGRAM_RUN(&p, "run", "p.yaml", "--journal", "journal");
    assert_exit("run", &p, 3);
    program_read(&p.out, &p, "heard");
    assert_contains("heard", buf_str(&p.out), "free");
    ck_assert_ptr_null(strstr(buf_cstr(&p.out), "guarded"));
    clean_up(&p, m);
}
END_TEST

START_TEST(the_rows_of_a_batch_share_the_server_of_a_child_pipeline)
{
    scripted_model *m =
        MODEL_START({"mock__echo", TEXT("a")}, DONE, {"mock__echo", TEXT("b")}, DONE);
    program p = pipeline_with("stateless", "", "");
    program_write(&p, "top.yaml", "nodes: {inner: {uses: ./p.yaml}}");
    program_write(&p, "rows.jsonl", "{}\n{}\n");
    PROGRAM_RUN(&p, "batch", "top.yaml", "--rows", "rows.jsonl", "--concurrency", "1");
    assert_exit("batch", &p, 0);
    await_heard(&p, TEXT("b"));
    ck_assert_uint_eq(await_all_ended(&p), 1);
    clean_up(&p, m);
}
END_TEST

static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGKILL};

START_TEST(no_child_outlives_a_signal)
{
    scripted_model *m = MODEL_START({"mock__act", TEXT("ignore")});
    program p = pipeline_with("clinging", "", "");
    PROGRAM_START(&p, "run", "p.yaml");
    await_heard(&p, "tools/call");
    kill(p.pid, signals[_i]);
    program_wait(&p);
    ck_assert_int_ne(p.status, 0);
    ck_assert_uint_eq(await_all_ended(&p), 2);
    if (signals[_i] == SIGINT)
        await_heard(&p, "notifications/cancelled");
    clean_up(&p, m);
}
END_TEST

static const struct {
    const char *command, *character, *settings, *inputs, *fault;
    size_t processes;
} refusals[] = {
    {"run", "broken", "", "",
     "p.yaml:4:3: the MCP server \"mock\" exited with status 7; its log ends: Error: no such", 2},
    {"run", "frozen", "startupTimeout: 1", "", "did not start within 1 s", 1},
    {"run", "handshake", "cwd: nowhere", "", "in nowhere: no such file or directory", 0},
    {"run", "handshake", "", "allowedTools: [mock__ecco]", "did you mean \"mock__echo\"?", 1},
    {"run", "handshake", "approval: [ecco]", "", "no tool \"ecco\"; did you mean \"echo\"?", 1},
    {"run", "handshake", "", "maxIterations: many", "maxIterations", 0},
    {"run", "handshake", "env: {A: '${env.NOT_SET}'}", "", "NOT_SET is not set", 0},
    {"check", "", "", "allowedTools: ['mack__*']", "did you mean \"mock__*\"?", 0},
    {"check", "", "disabled: true", "allowedTools: ['mock__*']", "there is no tool", 0},
    {"check", "", "", "allowedTools: [mock__any, other]", "there is no tool \"other\"", 0},
    {"check", "", "url: 'http://a.test'", "", "either \"command\" or \"url\"", 0},
    {"check", "", "timout: 1", "", "did you mean \"timeout\"?", 0},
    {"check", "", "timeout: 0", "", "a number of seconds", 0},
    {"check", "", "type: sse", "", "not supported", 0},
    {"check", "", "env: {A: [b]}", "", "must be text", 0},
    {"check", "", "env: {A: '${inputs.a}'}", "", "read once, before any run", 0},
};

START_TEST(faults_are_told_before_any_model_call)
{
    scripted_model *m = MODEL_START(DONE);
    program p = pipeline_with(refusals[_i].character, refusals[_i].settings, refusals[_i].inputs);
    PROGRAM_RUN(&p, refusals[_i].command, "p.yaml");
    assert_exit(refusals[_i].fault, &p, 2);
    assert_contains("fault", buf_str(&p.err), refusals[_i].fault);
    ck_assert_uint_eq(await_all_ended(&p), refusals[_i].processes);
    ck_assert_uint_eq(model_request_count(m), 0);
    clean_up(&p, m);
}
END_TEST

START_TEST(check_starts_nothing)
{
    program p =
        pipeline_with("handshake", "env: {A: '${env.NOT_SET}'}",
                      "allowedTools: ['mock__*'], toolChoice: mock__any, beforeStep: mock__b");
    PROGRAM_RUN(&p, "check", "p.yaml");
    assert_exit("check", &p, 0);
    ck_assert_uint_eq(await_all_ended(&p), 0);
    program_close(&p);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, every_kind_of_server_gives_its_tools, characters);
    add_table_test(tests, a_mishap_costs_one_tool_error, mishaps);
    tcase_add_test(tests, a_stuck_server_is_replaced);
    tcase_add_test(tests, requests_from_the_server_are_answered);
    tcase_add_test(tests, calls_run_side_by_side);
    tcase_add_test(tests, a_server_gets_no_key_and_gives_none_away);
    tcase_add_test(tests, the_keys_among_its_arguments_are_blanked_from_its_log);
    tcase_add_test(tests, tools_are_chosen_by_name_and_serve_as_hooks);
    tcase_add_test(tests, a_replay_starts_no_server);
    tcase_add_test(tests, only_the_listed_tools_wait_for_approval);
    tcase_add_test(tests, the_rows_of_a_batch_share_the_server_of_a_child_pipeline);
    add_table_test(tests, no_child_outlives_a_signal, signals);
    add_table_test(tests, faults_are_told_before_any_model_call, refusals);
    tcase_add_test(tests, check_starts_nothing);
}
