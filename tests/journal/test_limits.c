/* Rate limits, the cost cap, and failures that stop a batch. */
#include "shop.h"

#include <stdlib.h>

#include <time.h>

#define BATCH "batch", "p.yaml", "--rows", "rows.csv"
#define JOURNALLED BATCH, "--journal", "j.db", "--out", "out.jsonl"

static void assert_resumes(shop *s, size_t tickets)
{
    buf out = {0};
    s->meddle = NULL;
    PROGRAM_RUN(&s->program, JOURNALLED);
    assert_exit("resumed", &s->program, 0);
    program_read(&out, &s->program, "out.jsonl");
    assert_all_done("resumed", &out, tickets);
    buf_free(&out);
}

static void refuse_from_the_fifth(server_reply *reply, shop *s, size_t ticket, shop_step step)
{
    if (ticket >= 5 && step == STEP_ANSWER)
        *reply = *(const server_reply *)s->user;
}

static const struct {
    const char *code;
    server_reply reply;
} refusals[] = {
    {"provider_auth", {.status = 401, .body = "{\"error\":{\"message\":\"Bad key\"}}"}},
    {"rate_limited", {.status = 429, .body = "{\"error\":{\"code\":\"insufficient_quota\"}}"}},
    {"rate_limited", {.status = 429, .headers = "Retry-After: 7200\r\n", .body = "{}"}},
    {"provider_error", {.status = 402, .body = "{\"error\":{\"message\":\"No credit\"}}"}},
};

START_TEST(a_bad_key_or_a_spent_quota_stops_the_batch_at_once)
{
    enum { TICKETS = 100 };
    shop *s = shop_open(TICKETS, (shop_extras){0});
    s->user = (void *)&refusals[_i].reply;
    s->meddle = refuse_from_the_fifth;
    PROGRAM_RUN(&s->program, JOURNALLED, "--concurrency=1");
    assert_exit("stopped", &s->program, 1);
    assert_contains("stopped", buf_str(&s->program.err), refusals[_i].code);
    ck_assert_uint_eq(server_request_count(s->server), (size_t)5 * STEP_COUNT);
    assert_resumes(s, TICKETS);
    assert_counts("only the refused call is made again", s, 5, "1 1 2");
    shop_close(s);
}
END_TEST

START_TEST(on_error_does_not_hide_a_bad_key_from_a_batch)
{
    shop *s = shop_open(20, (shop_extras){0});
    s->user = (void *)&refusals[0].reply;
    s->meddle = refuse_from_the_fifth;
    program_write(&s->program, "top.yaml",
                  "inputs: [{name: id, type: int}]\n"
                  "nodes: {a: {uses: ./p.yaml, with: {id: '${inputs.id}'}, onError: continue}}");
    PROGRAM_RUN(&s->program, "batch", "top.yaml", "--rows", "rows.csv", "--concurrency=1");
    assert_exit("stopped", &s->program, 1);
    ck_assert_uint_eq(count_lines(&s->program.out), 5);
    shop_close(s);
}
END_TEST

static void refuse_the_second(server_reply *reply, shop *s, size_t ticket, shop_step step)
{
    if (ticket == 2 && step == STEP_ASK && s->counts[ticket][step] < 5)
        *reply = *(const server_reply *)s->user;
}

START_TEST(a_row_that_is_forbidden_fails_alone)
{
    shop *s = shop_open(3, (shop_extras){0});
    s->user = &(server_reply){.status = 403, .body = "{\"error\":{\"message\":\"Flagged\"}}"};
    s->meddle = refuse_the_second;
    PROGRAM_RUN(&s->program, BATCH, "--concurrency=1");
    assert_json_at("second", line_at(&s->program.out, 1), "/status", "\"error\"");
    assert_json_at("third", line_at(&s->program.out, 2), "/status", "\"success\"");
    shop_close(s);
}
END_TEST

START_TEST(a_429_spends_no_retry_in_a_batch)
{
    shop *s = shop_open(3, (shop_extras){0});
    s->user = &(server_reply){.status = 429, .headers = "Retry-After-Ms: 2\r\n", .body = "{}"};
    s->meddle = refuse_the_second;
    PROGRAM_RUN(&s->program, BATCH);
    assert_all_done("batch", &s->program.out, 3);
    assert_counts("batch", s, 2, "6 1 1");
    shop_close(s);
}
END_TEST

static const struct {
    const char *limit;
    uint64_t least_ms; /* for twenty calls of twelve tokens; no load makes it shorter */
} rates[] = {{", requestsPerMinute: 3000", 250}, {", tokensPerMinute: 36000", 250}};

START_TEST(requests_are_spread_out_to_keep_a_rate)
{
    shop *s = shop_open(10, (shop_extras){.provider = rates[_i].limit});
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    PROGRAM_RUN(&s->program, BATCH);
    clock_gettime(CLOCK_MONOTONIC, &end);
    assert_all_done(rates[_i].limit, &s->program.out, 10);
    ck_assert_int_ge((end.tv_sec - start.tv_sec) * 1000 + (end.tv_nsec - start.tv_nsec) / 1000000,
                     rates[_i].least_ms);
    shop_close(s);
}
END_TEST

static void answer_slowly(server_reply *reply, shop *s, size_t ticket, shop_step step)
{
    (void)s, (void)ticket, (void)step;
    *reply =
        (server_reply){.body = "{\"choices\":[{\"message\":{\"content\":\"a\"}}]}", .delay_ms = 10};
}

START_TEST(a_provider_has_no_more_requests_at_once_than_it_allows)
{
    shop *s = shop_open(20, (shop_extras){.provider = ", maxConcurrency: 2"});
    s->meddle = answer_slowly;
    PROGRAM_RUN(&s->program, BATCH, "--concurrency=20");
    assert_exit("batch", &s->program, 0);
    ck_assert_uint_le(server_peak(s->server), 2);
    shop_close(s);
}
END_TEST

START_TEST(the_cost_cap_counts_what_earlier_processes_spent)
{
    shop *s = shop_open(10, (shop_extras){0});
    for (int again = 0; again < 2; again++) {
        PROGRAM_RUN(&s->program, JOURNALLED, "--concurrency=1", "--max-cost", "0.05");
        assert_exit("capped", &s->program, 1);
        assert_contains("capped", buf_str(&s->program.err), "budget_exceeded");
        assert_contains("capped", buf_str(&s->program.err), "5 model calls");
        assert_counts("capped", s, 3, "1 1 0");
        assert_counts("capped", s, 4, "0 0 0");
    }
    assert_resumes(s, 10);
    ck_assert_uint_eq(server_request_count(s->server), 30);
    shop_close(s);
}
END_TEST

START_TEST(the_cost_cap_is_not_swallowed_and_needs_a_price)
{
    shop *s = shop_open(10, (shop_extras){0});
    program *p = &s->program;
    program_write(p, "top.yaml",
                  "nodes: {a: {uses: ./p.yaml, with: {id: '${inputs.id}'}, onError: continue}}");
    PROGRAM_RUN(p, "run", "top.yaml", "--set", "id=1", "--max-cost", "0.01");
    assert_exit("onError", p, 1);
    assert_counts("onError", s, 1, "1 1 0");
    PROGRAM_RUN(p, BATCH, "--max-cost", "1,5");
    assert_exit("no number", p, 2);
    program_write(p, "p.yaml",
                  "providers: {m: {type: openai-compatible, baseUrl: '${env.SERVER}'}}\nnodes: {}");
    PROGRAM_RUN(p, BATCH, "--max-cost", "5");
    assert_exit("no price", p, 2);
    assert_contains("no price", buf_str(&p->err), "needs a price for the provider \"m\"");
    shop_close(s);
}
END_TEST

START_TEST(a_terminal_shows_rate_cost_and_time_left)
{
    shop *s = shop_open(20, (shop_extras){.provider = ", requestsPerMinute: 1500"});
    s->program.output = PROGRAM_TO_TERMINAL;
    PROGRAM_RUN(&s->program, JOURNALLED, "--concurrency=2");
    static const char *const parts[] = {"[###", " 0 failed", "/s, cost 0.", " left"};
    for (size_t i = 0; i < COUNT(parts); i++)
        assert_contains("progress", buf_str(&s->program.err), parts[i]);
    shop_close(s);
}
END_TEST

START_TEST(a_terminal_shows_the_end_of_every_kind_of_node)
{
    program p = program_open();
    p.output = PROGRAM_TO_TERMINAL;
    setenv("TERM", "xterm", 1);
    program_write(&p, "inner.yaml", "nodes: {v: {uses: core/value, with: {value: [1, 2]}}}");
    program_write(&p, "p.yaml",
                  "nodes:\n"
                  "  plain: {uses: core/value, with: {value: [1, 2]}}\n"
                  "  inner: {uses: ./inner.yaml}\n"
                  "  loop: {uses: core/value, forEach: '${plain.value}', with: {value: 1}}\n"
                  "  never: {uses: core/value, when: {plain.value: [[3]]}, with: {value: 1}}\n"
                  "  lax: {uses: file/read, forEach: [1, 2], onError: continue, with: {path: x}}\n"
                  "  last: {uses: file/read, forEach: '${loop.value}', needs: [inner, lax],\n"
                  "         with: {path: none}}");
    PROGRAM_RUN(&p, "run", "p.yaml");
    static const char *const lines[] = {
        "starting the pipeline",           "  plain: done", "  never: skipped",
        "  lax: done, but 2 items failed", "  inner: done", "  loop: done",
        "  last: failed, invalid_input"};
    for (size_t i = 0; i < COUNT(lines); i++)
        assert_contains(lines[i], buf_str(&p.err), lines[i]);
    program_close(&p);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_terminal_shows_the_end_of_every_kind_of_node);
    add_table_test(tests, a_bad_key_or_a_spent_quota_stops_the_batch_at_once, refusals);
    tcase_add_test(tests, on_error_does_not_hide_a_bad_key_from_a_batch);
    tcase_add_test(tests, a_row_that_is_forbidden_fails_alone);
    tcase_add_test(tests, a_429_spends_no_retry_in_a_batch);
    add_table_test(tests, requests_are_spread_out_to_keep_a_rate, rates);
    tcase_add_test(tests, a_provider_has_no_more_requests_at_once_than_it_allows);
    tcase_add_test(tests, the_cost_cap_counts_what_earlier_processes_spent);
    tcase_add_test(tests, the_cost_cap_is_not_swallowed_and_needs_a_price);
    tcase_add_test(tests, a_terminal_shows_rate_cost_and_time_left);
}
