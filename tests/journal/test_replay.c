/* --record and --replay */
#include "shop.h"

#include <stdlib.h>

#define RUN "run", "p.yaml", "--set", "id=1"
#define BATCH "batch", "p.yaml", "--rows", "rows.csv"

static void forget_variables(void)
{
    unsetenv("SERVER");
    unsetenv("MODEL_KEY");
    unsetenv("SHOP_TOKEN");
}

static void fail_at_first(server_reply *reply, shop *s, size_t ticket, shop_step step)
{
    if (step == STEP_ASK && !s->counts[ticket][step])
        *reply = (server_reply){.status = 500, .headers = "Retry-After-Ms: 1\r\n", .body = "{}"};
}

START_TEST(a_replay_needs_no_key_and_no_server)
{
    shop *s = shop_open(12, (shop_extras){.agent = _i ? ", stream: true" : ""});
    program *p = &s->program;
    buf live = {0}, first = {0}, second = {0};
    s->meddle = fail_at_first;
    PROGRAM_RUN(p, BATCH, "--record", "r.json");
    assert_all_done("recorded", &p->out, 12);
    buf_add(&live, buf_str(&p->out));
    program_read(&first, p, "r.json");
    const char *secrets[] = {SHOP_KEY, SHOP_TOKEN, "in-the-file", "private-cookie", "127.0.0.1"};
    for (size_t i = 0; i < COUNT(secrets); i++)
        ck_assert_msg(!str_find(buf_str(&first), str_of(secrets[i])), "%s is there", secrets[i]);
    assert_json_at("readable", buf_str(&first), "/operations/0/request/body/messages/0/content",
                   "\"Ticket 1\"");

    PROGRAM_RUN(p, BATCH, "--record", "r.json", "--concurrency=1");
    program_read(&second, p, "r.json");
    ck_assert_msg(str_eq(buf_str(&first), buf_str(&second)), "timing shows in the recording");

    size_t requests = server_request_count(s->server);
    for (int with_variables = 1; with_variables >= 0; with_variables--) {
        PROGRAM_RUN(p, BATCH, "--replay", "r.json");
        assert_exit("replayed", p, 0);
        assert_text("replayed", buf_str(&p->out), buf_cstr(&live));
        forget_variables();
    }
    ck_assert_uint_eq(server_request_count(s->server), requests);
    buf_free(&live);
    buf_free(&first);
    buf_free(&second);
    shop_close(s);
}
END_TEST

START_TEST(a_miss_shows_what_differed)
{
    shop *s = shop_open(2, (shop_extras){0});
    program *p = &s->program;
    PROGRAM_RUN(p, RUN, "--record", "r.json");
    PROGRAM_RUN(p, "run", "p.yaml", "--set", "id=2", "--replay", "r.json");
    assert_exit("input", p, 1);
    assert_contains("input", buf_str(&p->err), "replay_mismatch");
    assert_contains("input", buf_str(&p->err),
                    "at /body/messages/0/content the recording has \"Ticket 1\" and this run has "
                    "\"Ticket 2\"");
    shop_write_pipeline(s, (shop_extras){.agent = ", temperature: 0.5"});
    PROGRAM_RUN(p, RUN, "--replay", "r.json");
    assert_contains("option", buf_str(&p->err), "/body/temperature the recording has nothing");
    program_write(p, "p.yaml",
                  "nodes: {a: {uses: http/request, with: {url: '${env.SERVER}/refund/2'},\n"
                  "            onError: continue}}");
    PROGRAM_RUN(p, RUN, "--replay", "r.json");
    assert_exit("a new node", p, 1);
    assert_contains("a new node", buf_str(&p->err), "no more requests from a");
    ck_assert_uint_eq(server_request_count(s->server), 3);
    shop_close(s);
}
END_TEST

#define TOLD ", systemPrompt: 'Be kind'"

/* Makes the recording look as if another release had put its requests in other words. */
static void reword(const program *p)
{
    buf text = {0};
    program_read(&text, p, "r.json");
    size_t count = 0;
    for (char *at = (char *)buf_cstr(&text); (at = strstr(at, "additionalProperties")); count++)
        *at = 'A';
    ck_assert_uint_eq(count, 2);
    program_write(p, "r.json", buf_cstr(&text));
    buf_free(&text);
}

static const struct {
    const char *name, *input;
    shop_extras extras;
    int status;
} upgrades[] = {
    {"nothing changed", "id=1", {.agent = TOLD}, 0},
    {"limits changed", "id=1", {", maxRetries: 5", ", idempotent: true", TOLD}, 0},
    {"an input changed", "id=2", {.agent = TOLD}, 1},
    {"the prompt changed", "id=1", {.agent = ", systemPrompt: 'Be curt'"}, 1},
    {"a tool changed", "id=1", {.tool = ", description: Pays back", .agent = TOLD}, 1},
    {"the provider changed", "id=1", {", capabilities: {forceTool: false}", .agent = TOLD}, 1},
};

START_TEST(only_the_users_changes_are_a_mismatch_after_an_upgrade)
{
    shop *s = shop_open(2, (shop_extras){.agent = TOLD});
    program *p = &s->program;
    PROGRAM_RUN(p, RUN, "--record", "r.json");
    reword(p);
    forget_variables();
    shop_write_pipeline(s, upgrades[_i].extras);
    PROGRAM_RUN(p, "run", "p.yaml", "--set", upgrades[_i].input, "--replay", "r.json");
    assert_exit(upgrades[_i].name, p, upgrades[_i].status);
    assert_contains(upgrades[_i].name, buf_str(p->status ? &p->err : &p->out),
                    p->status ? "replay_mismatch" : "done 1");
    shop_close(s);
}
END_TEST

/* No input of the agent changes here, only what it is told along the way. */
START_TEST(a_tool_that_now_says_something_else_is_a_mismatch)
{
    shop *s = shop_open(1, (shop_extras){0});
    program *p = &s->program;
    program_write(p, "policy", "Refund it");
    program_write(p, "p.yaml",
                  "providers: {main: {type: vllm, baseUrl: '${env.SERVER}/v1', model: m}}\n"
                  "tools: {refund: {uses: file/read, parameters: [{name: order, type: int}],\n"
                  "                 with: {path: policy}}}\n"
                  "nodes: {clerk: {uses: ai/agent, with: {input: Ticket 1}}}");
    PROGRAM_RUN(p, "run", "p.yaml", "--record", "r.json");
    reword(p);
    PROGRAM_RUN(p, "run", "p.yaml", "--replay", "r.json");
    assert_exit("the same file", p, 0);
    program_write(p, "policy", "Refuse it");
    PROGRAM_RUN(p, "run", "p.yaml", "--replay", "r.json");
    assert_contains("another file", buf_str(&p->err), "replay_mismatch");
    shop_close(s);
}
END_TEST

START_TEST(programs_are_replayed_and_files_are_read_anew)
{
    program p = program_open();
    buf live = {0}, runs = {0};
    program_write(&p, "note", "first");
    program_write(&p, "p.yaml",
                  "nodes:\n"
                  "  a: {uses: process/run, onError: continue,\n"
                  "      with: {command: [sh, -c, 'echo x >>runs; echo oh >&2; exit 4']}}\n"
                  "  b: {uses: process/run, onError: continue,\n"
                  "      with: {command: [sleep, '100'], timeout: 0.05}}\n"
                  "  c: {uses: file/read, with: {path: note}}\n"
                  "outputs: {a: '${a.error}', b: '${b.error}'}");
    PROGRAM_RUN(&p, "run", "p.yaml", "--record", "r.json");
    assert_exit("recorded", &p, 0);
    assert_json_at("recorded", buf_str(&p.out), "/b/code", "\"timeout\"");
    buf_add(&live, buf_str(&p.out));
    program_write(&p, "note", "second");
    PROGRAM_RUN(&p, "run", "p.yaml", "--replay", "r.json", "--report");
    assert_json_at("replayed", buf_str(&p.out), "/outputs", buf_cstr(&live));
    assert_contains("the file", buf_str(&p.out), "second");
    program_read(&runs, &p, "runs");
    assert_text("the program", buf_str(&runs), "x\n");
    buf_free(&live);
    buf_free(&runs);
    program_close(&p);
}
END_TEST

static const struct {
    const char *option, *text, *complaint;
} files[] = {
    {"--record", "my notes", "is not written over"},
    {"--replay", "{\"tenonRecording\": 1, \"operations\": [", "is not a recording"},
    {"--replay", "{}", "is not a recording"},
    {"--replay", "{\"tenonRecording\": 2}", "needs a later release"},
    {"--replay", "{\"tenonRecording\": 1, \"operations\": [{}]}", "/operations/0 needs"},
};

START_TEST(a_file_that_is_no_recording_is_refused)
{
    shop *s = shop_open(1, (shop_extras){0});
    program_write(&s->program, "r.json", files[_i].text);
    PROGRAM_RUN(&s->program, RUN, files[_i].option, "r.json");
    assert_exit(files[_i].text, &s->program, 2);
    assert_contains(files[_i].text, buf_str(&s->program.err), files[_i].complaint);
    assert_counts(files[_i].text, s, 1, "0 0 0");
    shop_close(s);
}
END_TEST

/* The fixture must never change. Its requests are worded as no release words them. */
START_TEST(a_recording_of_version_1_replays_and_outlasts_a_missing_key)
{
    shop *s = shop_open(1, (shop_extras){0});
    shop_copy_fixture(s, "recording-1.json");
    unsetenv("MODEL_KEY");
    PROGRAM_RUN(&s->program, RUN, "--record", "recording-1.json");
    assert_exit("no key", &s->program, 1);
    forget_variables();
    PROGRAM_RUN(&s->program, RUN, "--replay", "recording-1.json");
    assert_exit("replayed", &s->program, 0);
    assert_json("replayed", buf_str(&s->program.out), "{\"answer\":\"done 1\"}");
    shop_close(s);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_replay_needs_no_key_and_no_server, 0, 2);
    tcase_add_test(tests, a_miss_shows_what_differed);
    add_table_test(tests, only_the_users_changes_are_a_mismatch_after_an_upgrade, upgrades);
    tcase_add_test(tests, a_tool_that_now_says_something_else_is_a_mismatch);
    tcase_add_test(tests, programs_are_replayed_and_files_are_read_anew);
    add_table_test(tests, a_file_that_is_no_recording_is_refused, files);
    tcase_add_test(tests, a_recording_of_version_1_replays_and_outlasts_a_missing_key);
}
