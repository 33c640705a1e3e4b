#include "support/program.h"
#include "support/server.h"
#include "support/test.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static program open_with_echo(void)
{
    program p = program_open();
    program_write(&p, "p.yaml",
                  "inputs: [{name: id, type: int, required: true}, {name: note, type: string}]\n"
                  "nodes: {a: {uses: core/value, with: {value: '${inputs}'}}}\n"
                  "outputs: {row: '${a.value}'}");
    program_write(&p, "one.jsonl", "{\"id\":1}\n");
    return p;
}

START_TEST(a_bad_row_fails_alone)
{
    program p = open_with_echo();
    program_write(&p, "rows.jsonl",
                  "\xEF\xBB\xBF{\"id\": 1}\r\n\r\n  \n{\"id\":\r\n{\"id\":\"x\"}\n[]\n"
                  "{\"id\":5,\"extra\":1,\"note\":null}");
    PROGRAM_RUN(&p, "batch", "p.yaml", "--rows", "rows.jsonl");
    assert_exit("batch", &p, 1);
    assert_json_at("first", line_at(&p.out, 0), "/outputs/row", "{\"id\":1}");
    assert_json_at("usage", line_at(&p.out, 0), "/usage/calls", "0");
    assert_contains("cut off", line_at(&p.out, 1), "line 4: the inputs are not valid JSON");
    assert_contains("type", line_at(&p.out, 2), "line 5: the input \\\"id\\\" must be");
    assert_json_at("no object", line_at(&p.out, 3), "/error/code", "\"invalid_input\"");
    assert_json_at("last", line_at(&p.out, 4), "/row", "5");
    assert_json_at("last", line_at(&p.out, 4), "/outputs/row", "{\"id\":5}");
    assert_text("summary", buf_str(&p.err), "5 rows, 3 failed\n");
    program_close(&p);
}
END_TEST

START_TEST(a_row_past_the_limit_fails_alone)
{
    program p = open_with_echo();
    buf rows = {0};
    ck_assert(buf_reserve(&rows, 65 << 20));
    rows.len = 65 << 20;
    memset(rows.ptr, 'x', rows.len);
    buf_puts(&rows, "\n{\"id\":2}\n");
    program_write_bytes(&p, "rows.jsonl", buf_str(&rows));
    buf_free(&rows);
    PROGRAM_RUN(&p, "batch", "p.yaml", "--rows", "rows.jsonl");
    assert_json_at("long", line_at(&p.out, 0), "/error/code", "\"limit_exceeded\"");
    assert_json_at("next", line_at(&p.out, 1), "/outputs/row/id", "2");
    program_close(&p);
}
END_TEST

START_TEST(rows_stream_in_and_out)
{
    program p = open_with_echo();
    PROGRAM_START(&p, "batch", "p.yaml", "--rows", "-", "--events");
    program_feed(&p, "{\"id\":1}\n{\"id\"");
    program_await_output(&p, "{\"row\":1,");
    program_feed(&p, ":2}\n");
    program_wait(&p);
    assert_exit("batch", &p, 0);
    assert_json_at("second", line_at(&p.out, 1), "/outputs/row/id", "2");
    assert_json_at("event", line_at(&p.err, 2), "/row", "2");
    assert_json_at("event", line_at(&p.err, 2), "/node", "\"a\"");
    program_close(&p);
}
END_TEST

static server_reply stall_the_first(const server_request *request, void *user)
{
    if (str_is(request->target, "/0"))
        return (server_reply){.ending = SERVER_STALL};
    return (server_reply){.body = user, .headers = "Content-Type: text/plain\r\n"};
}

START_TEST(a_slow_row_holds_back_a_bounded_amount)
{
    enum { MIB = 1 << 20, ROWS = 40, HELD = 16 };
    char *body = memset(calloc(MIB + 1, 1), 'x', MIB);
    server *s = server_start_with(stall_the_first, body);
    setenv("SERVER", server_url(s), 1);
    program p = program_open();
    program_write(&p, "p.yaml",
                  "nodes: {a: {uses: http/request, with: {url: '${env.SERVER}/${inputs.id}'}}}\n"
                  "outputs: {body: '${a.body}'}");
    buf rows = {0};
    for (int i = 0; i < ROWS; i++)
        buf_printf(&rows, "{\"id\":%d}\n", i);
    program_write(&p, "rows.jsonl", buf_cstr(&rows));
    PROGRAM_START(&p, "batch", "p.yaml", "--rows", "rows.jsonl", "--concurrency=2");
    while (server_request_count(s) < 1 + HELD)
        usleep(5000);
    usleep(200000);
    kill(p.pid, SIGINT);
    program_wait(&p);

    assert_exit("batch", &p, 1);
    ck_assert_uint_eq(server_request_count(s), 1 + HELD);
    assert_json_at("the slow row", line_at(&p.out, 0), "/error/code", "\"cancelled\"");
    assert_json_at("finished rows are kept", line_at(&p.out, 1), "/status", "\"success\"");
    assert_json_at("in order", line_at(&p.out, HELD), "/row", "17");
    server_stop(s);
    buf_free(&rows);
    free(body);
    program_close(&p);
}
END_TEST

START_TEST(results_are_never_written_over)
{
    program p = open_with_echo();
    buf kept = {0};
    PROGRAM_RUN(&p, "batch", "p.yaml", "--rows", "one.jsonl", "--out", "out.jsonl");
    assert_exit("first", &p, 0);
    assert_text("stdout", buf_str(&p.out), "");
    PROGRAM_RUN(&p, "batch", "p.yaml", "--rows", "one.jsonl", "--out", "out.jsonl");
    assert_exit("second", &p, 2);
    assert_contains("second", buf_str(&p.err), "already has content");
    program_read(&kept, &p, "out.jsonl");
    assert_json_at("one line", buf_str(&kept), "/row", "1");
    buf_free(&kept);
    program_close(&p);
}
END_TEST

START_TEST(a_full_disk_is_told_and_a_closed_pipe_is_not)
{
    program p = open_with_echo();
    PROGRAM_RUN(&p, "batch", "p.yaml", "--rows", "one.jsonl", "--out", "/dev/full");
    assert_exit("full", &p, 1);
    assert_contains("full", buf_str(&p.err), "cannot write the results: No space");
    p.output = PROGRAM_TO_CLOSED_PIPE;
    PROGRAM_RUN(&p, "batch", "p.yaml", "--rows", "one.jsonl");
    assert_exit("closed", &p, 1);
    assert_text("closed", buf_str(&p.err), "");
    program_close(&p);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_bad_row_fails_alone);
    tcase_add_test(tests, a_row_past_the_limit_fails_alone);
    tcase_add_test(tests, rows_stream_in_and_out);
    tcase_add_test(tests, a_slow_row_holds_back_a_bounded_amount);
    tcase_add_test(tests, results_are_never_written_over);
    tcase_add_test(tests, a_full_disk_is_told_and_a_closed_pipe_is_not);
}
