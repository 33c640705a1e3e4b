/* --journal */
#include "shop.h"

#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#define RUN "run", "p.yaml", "--set", "id=1", "--journal", "j.db"
#define BATCH "batch", "p.yaml", "--rows", "rows.csv", "--journal", "j.db"
#define TO_FILE BATCH, "--out", "out.jsonl"

static void assert_file_done(const char *what, const program *p, const char *name, size_t count)
{
    buf out = {0};
    assert_exit(what, p, 0);
    program_read(&out, p, name);
    assert_all_done(what, &out, count);
    buf_free(&out);
}

static void run_sql(const program *p, const char *name, const char *sql)
{
    char path[64];
    snprintf(path, sizeof path, "%s/%s", p->folder, name);
    sqlite3 *db;
    ck_assert_int_eq(sqlite3_open(path, &db), SQLITE_OK);
    ck_assert_int_eq(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

static const struct {
    const char *name;
    shop_extras extras;
    shop_step killed_in;
    const char *counts;
} kills[] = {
    {"in the first call", {0}, STEP_ASK, "2 1 1"},
    {"in the middle of the loop", {0}, STEP_ANSWER, "1 1 2"},
    {"streamed", {.agent = ", stream: true"}, STEP_ANSWER, "1 1 2"},
    {"in an idempotent tool", {.tool = ", idempotent: true"}, STEP_REFUND, "1 2 1"},
};

START_TEST(a_run_resumes_where_it_was_killed)
{
    shop *s = shop_open(1, kills[_i].extras);
    program *p = &s->program;
    shop_stall(s, 1, kills[_i].killed_in);
    PROGRAM_START(p, RUN);
    shop_await_stall(s);
    shop_kill(s);
    for (int again = 0; again < 2; again++) {
        PROGRAM_RUN(p, RUN, "--report");
        assert_exit(kills[_i].name, p, 0);
        assert_json_at(kills[_i].name, buf_str(&p->out), "/outputs/answer", "\"done 1\"");
        assert_json_at(kills[_i].name, buf_str(&p->out), "/usage/calls", "2");
        assert_json_at(kills[_i].name, buf_str(&p->out), "/nodes/clerk/steps/0/result/body/by",
                       "\"" SHOP_TOKEN "\"");
        assert_counts(kills[_i].name, s, 1, kills[_i].counts);
    }
    buf kept = {0};
    program_read(&kept, p, "j.db");
    ck_assert(str_find(buf_str(&kept), STR("done 1")));
    ck_assert(!str_find(buf_str(&kept), STR(SHOP_KEY)) &&
              !str_find(buf_str(&kept), STR(SHOP_TOKEN)));
    buf_free(&kept);
    shop_close(s);
}
END_TEST

START_TEST(a_tool_caught_in_flight_is_interrupted_until_it_is_called_idempotent)
{
    shop *s = shop_open(1, (shop_extras){0});
    program *p = &s->program;
    shop_stall(s, 1, STEP_REFUND);
    PROGRAM_START(p, RUN);
    shop_await_stall(s);
    shop_kill(s);
    for (int again = 0; again < 2; again++) {
        PROGRAM_RUN(p, RUN, "--report");
        assert_exit("resumed", p, 1);
        assert_json_at("resumed", buf_str(&p->out), "/error/code", "\"interrupted\"");
        assert_counts("resumed", s, 1, "1 1 0");
    }
    shop_write_pipeline(s, (shop_extras){", maxRetries: 5", ", idempotent: true", NULL});
    PROGRAM_RUN(p, RUN);
    assert_exit("idempotent", p, 0);
    assert_counts("idempotent", s, 1, "1 2 1");
    shop_close(s);
}
END_TEST

static const struct {
    const char *node;
    int status;
} nodes[] = {
    {"with: {url: '${env.SERVER}/refund/1'}", 0},
    {"with: {url: '${env.SERVER}/refund/1', method: POST}", 1},
    {"with: {url: '${env.SERVER}/refund/1', method: POST}, idempotent: true", 0},
};

START_TEST(a_node_is_repeated_only_if_that_is_harmless)
{
    shop *s = shop_open(1, (shop_extras){0});
    char text[256];
    snprintf(text, sizeof text, "nodes: {a: {uses: http/request, %s}}", nodes[_i].node);
    program_write(&s->program, "p.yaml", text);
    shop_stall(s, 1, STEP_REFUND);
    PROGRAM_START(&s->program, RUN);
    shop_await_stall(s);
    shop_kill(s);
    PROGRAM_RUN(&s->program, RUN);
    assert_exit(nodes[_i].node, &s->program, nodes[_i].status);
    assert_counts(nodes[_i].node, s, 1, nodes[_i].status ? "0 1 0" : "0 2 0");
    shop_close(s);
}
END_TEST

START_TEST(a_changed_job_is_refused_and_nothing_is_lost)
{
    shop *s = shop_open(3, (shop_extras){.agent = ", systemPrompt: '${env.TONE}'"});
    program *p = &s->program;
    setenv("TONE", "Be kind", 1);
    PROGRAM_RUN(p, BATCH);
    setenv("TONE", "Be curt", 1);
    PROGRAM_RUN(p, BATCH);
    assert_exit("variable", p, 2);
    setenv("TONE", "Be kind", 1);
    shop_write_pipeline(s, (shop_extras){0});
    PROGRAM_RUN(p, BATCH);
    assert_exit("pipeline", p, 2);
    assert_contains("pipeline", buf_str(&p->err), "the pipeline or a variable");
    shop_write_pipeline(s, (shop_extras){.agent = ", systemPrompt: '${env.TONE}' # a note\n    "});
    PROGRAM_RUN(p, RUN);
    assert_contains("command", buf_str(&p->err), "the command has changed");
    shop_write_rows(s, 4);
    PROGRAM_RUN(p, BATCH);
    assert_exit("rows", p, 2);
    assert_contains("rows", buf_str(&p->err), "the rows have changed");
    PROGRAM_START(p, "batch", "p.yaml", "--rows", "-", "--journal", "j.db");
    program_feed(p, "id\n1\n4\n");
    program_wait(p);
    assert_exit("piped rows", p, 2);
    assert_contains("piped rows", buf_str(&p->err), "line 3: the rows have changed");

    shop_write_rows(s, 3);
    setenv("MODEL_KEY", "another-key-0123456789", 1);
    PROGRAM_RUN(p, BATCH);
    assert_file_done("as it was", p, ".stdout", 3);
    ck_assert_uint_eq(server_request_count(s->server), 9);
    shop_close(s);
}
END_TEST

START_TEST(a_second_process_is_turned_away)
{
    shop *s = shop_open(2, (shop_extras){0});
    program *p = &s->program, other = program_open();
    signal(SIGHUP, SIG_DFL); /* the tests may run under nohup */
    shop_stall(s, 2, STEP_ANSWER);
    PROGRAM_START(p, TO_FILE, "--concurrency=1");
    shop_await_stall(s);
    char journal[64];
    snprintf(journal, sizeof journal, "%s/j.db", p->folder);
    program_write(&other, "p.yaml", "nodes: {}");
    PROGRAM_RUN(&other, "run", "p.yaml", "--journal", journal);
    assert_exit("second", &other, 2);
    assert_contains("second", buf_str(&other.err), "in use by another process");

    kill(p->pid, _i ? SIGHUP : SIGINT);
    program_wait(p);
    assert_exit("cancelled", p, 1);
    assert_contains("cancelled", buf_str(&p->err), "after 1 row, 0 failed, 1 more cut short");
    PROGRAM_RUN(p, TO_FILE);
    assert_file_done("resumed", p, "out.jsonl", 2);
    assert_counts("resumed", s, 2, "1 1 2");
    program_close(&other);
    shop_close(s);
}
END_TEST

START_TEST(a_full_disk_stops_the_batch_and_loses_nothing)
{
    enum { TICKETS = 200 };
    shop *s = shop_open(TICKETS, (shop_extras){.tool = ", idempotent: true"});
    program *p = &s->program;
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)(100 + 37 * _i) << 10, usual.rlim_max});
    PROGRAM_START(p, TO_FILE, "--concurrency=1");
    setrlimit(RLIMIT_FSIZE, &usual);
    program_wait(p);
    assert_exit("full", p, 1);
    assert_contains("full", buf_str(&p->err), "cannot use the journal j.db: File too large");
    ck_assert_uint_lt(server_request_count(s->server), TICKETS);
    PROGRAM_RUN(p, TO_FILE);
    assert_file_done("resumed", p, "out.jsonl", TICKETS);
    ck_assert_uint_le(server_request_count(s->server), TICKETS * STEP_COUNT + 1);
    shop_close(s);
}
END_TEST

START_TEST(the_results_file_is_only_added_to)
{
    shop *s = shop_open(3, (shop_extras){0});
    program *p = &s->program;
    buf whole = {0}, kept = {0};
    PROGRAM_RUN(p, TO_FILE);
    program_read(&whole, p, "out.jsonl");
    for (size_t length = 0; length <= whole.len; length += whole.len / 9) {
        program_write_bytes(p, "out.jsonl", (str){whole.ptr, length});
        PROGRAM_RUN(p, TO_FILE);
        assert_file_done("cut off", p, "out.jsonl", 3);
    }
    static const char *const foreign[] = {"{\"row\":1,\"status\":\"mine\"}\n", "notes"};
    for (size_t i = 0; i < COUNT(foreign); i++) {
        program_write(p, "out.jsonl", foreign[i]);
        PROGRAM_RUN(p, TO_FILE);
        assert_exit("foreign", p, 2);
        program_read(&kept, p, "out.jsonl");
        assert_text("foreign", buf_str(&kept), foreign[i]);
    }
    ck_assert_uint_eq(server_request_count(s->server), 9);
    buf_free(&whole);
    buf_free(&kept);
    shop_close(s);
}
END_TEST

static void fail_the_second_answer(server_reply *reply, shop *s, size_t ticket, shop_step step)
{
    (void)s;
    if (ticket == 2 && step == STEP_ANSWER)
        *reply = (server_reply){.status = 503, .body = "{}"};
}

START_TEST(a_row_that_may_succeed_later_is_tried_again_for_a_new_results_file)
{
    shop *s = shop_open(3, (shop_extras){.provider = ", maxRetries: 0"});
    program *p = &s->program;
    s->meddle = fail_the_second_answer;
    PROGRAM_RUN(p, TO_FILE);
    assert_exit("failing", p, 1);
    s->meddle = NULL;
    PROGRAM_RUN(p, TO_FILE);
    assert_exit("the same file", p, 1);
    assert_counts("the same file", s, 2, "1 1 1");
    PROGRAM_RUN(p, BATCH, "--out", "second.jsonl");
    assert_file_done("a new file", p, "second.jsonl", 3);
    assert_counts("a new file", s, 2, "1 1 2");
    assert_counts("a new file", s, 3, "1 1 1");
    shop_close(s);
}
END_TEST

START_TEST(what_is_no_journal_is_left_alone)
{
    shop *s = shop_open(1, (shop_extras){0});
    program *p = &s->program;
    buf before = {0}, after = {0};
    run_sql(p, "other.db", "CREATE TABLE mine (x)");
    PROGRAM_RUN(p, RUN);
    run_sql(p, "j.db", "PRAGMA user_version = 2");
    static const char *const cases[][2] = {{"other.db", "is not a journal"},
                                           {"p.yaml", "is not a journal"},
                                           {"j.db", "later release"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        program_read(&before, p, cases[i][0]);
        PROGRAM_RUN(p, "run", "p.yaml", "--set", "id=1", "--journal", cases[i][0]);
        assert_exit(cases[i][0], p, 2);
        assert_contains(cases[i][0], buf_str(&p->err), cases[i][1]);
        program_read(&after, p, cases[i][0]);
        ck_assert(str_eq(buf_str(&before), buf_str(&after)));
    }
    buf_free(&before);
    buf_free(&after);
    shop_close(s);
}
END_TEST

/* It holds row 1, ended, and row 2 up to its last model call, worded as no release words it. */
START_TEST(a_journal_of_version_1_still_resumes)
{
    shop *s = shop_open(3, (shop_extras){0});
    buf sql = {0};
    shop_copy_fixture(s, "journal-1.sql");
    program_read(&sql, &s->program, "journal-1.sql");
    run_sql(&s->program, "j.db", buf_cstr(&sql));
    PROGRAM_RUN(&s->program, BATCH);
    assert_file_done("version 1", &s->program, ".stdout", 3);
    assert_counts("ended", s, 1, "0 0 0");
    assert_counts("begun", s, 2, "0 0 1");
    buf_free(&sql);
    shop_close(s);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_run_resumes_where_it_was_killed, kills);
    tcase_add_test(tests, a_tool_caught_in_flight_is_interrupted_until_it_is_called_idempotent);
    add_table_test(tests, a_node_is_repeated_only_if_that_is_harmless, nodes);
    tcase_add_test(tests, a_changed_job_is_refused_and_nothing_is_lost);
    tcase_add_loop_test(tests, a_second_process_is_turned_away, 0, 2);
    tcase_add_loop_test(tests, a_full_disk_stops_the_batch_and_loses_nothing, 0, 4);
    tcase_add_test(tests, the_results_file_is_only_added_to);
    tcase_add_test(tests, a_row_that_may_succeed_later_is_tried_again_for_a_new_results_file);
    tcase_add_test(tests, what_is_no_journal_is_left_alone);
    tcase_add_test(tests, a_journal_of_version_1_still_resumes);
}
