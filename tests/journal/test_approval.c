/* Tools with `approval: required`. */
#include "shop.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define RUN "run", "p.yaml", "--set", "id=1"
#define BATCH "batch", "p.yaml", "--rows", "rows.csv", "--journal", "j.db", "--out", "out.jsonl"

static const shop_extras guarded = {.tool = ", approval: required"};

typedef struct id {
    char text[17];
} id;

/* The first that stderr shows after `mark`. */
static id id_after(const program *p, const char *mark)
{
    str err = buf_str(&p->err);
    assert_contains("the call", err, mark);
    const char *at =
        str_find(str_between(str_find(err, str_of(mark)), str_end(err)), STR("--approve "));
    id found = {0};
    memcpy(found.text, at + strlen("--approve "), sizeof found.text - 1);
    return found;
}

START_TEST(a_later_process_approves_or_denies)
{
    bool approves = _i;
    shop *s = shop_open(1, guarded);
    program *p = &s->program;
    for (int again = 0; again < 2; again++) {
        PROGRAM_RUN(p, RUN, "--journal", "j.db", "--report");
        assert_exit("waiting", p, 3);
        assert_json_at("waiting", buf_str(&p->out), "/status", "\"waiting\"");
        assert_json_at("waiting", buf_str(&p->out), "/nodes/clerk/status", "\"waiting\"");
        assert_json_at("waiting", buf_str(&p->out), "/waiting/0/arguments", "{\"order\":1}");
        assert_json_at("waiting", buf_str(&p->out), "/error", NULL);
        assert_counts("waiting", s, 1, "1 0 0");
    }
    id call = id_after(p, "clerk wants to call refund with {\"order\":1}");
    PROGRAM_RUN(p, RUN, "--journal", "j.db", "--approve", "0123");
    assert_exit("another id", p, 2);

    PROGRAM_RUN(p, RUN, "--journal", "j.db", approves ? "--approve" : "--deny", call.text);
    assert_exit("decided", p, 0);
    assert_contains("the model is told", server_request_at(s->server, 1 + approves)->body,
                    approves ? "refunded" : "denied");
    PROGRAM_RUN(p, RUN, "--journal", "j.db");
    assert_exit("the decision is kept", p, 0);
    PROGRAM_RUN(p, RUN, "--journal", "j.db", approves ? "--deny" : "--approve", call.text);
    assert_exit("and stands", p, 2);
    assert_counts("decided", s, 1, approves ? "1 1 1" : "1 0 1");
    shop_close(s);
}
END_TEST

START_TEST(an_id_approves_only_the_same_arguments)
{
    shop *s = shop_open(2, guarded);
    program *p = &s->program;
    PROGRAM_RUN(p, RUN);
    assert_exit("waiting", p, 3);
    assert_text("no outputs", buf_str(&p->out), "");
    id call = id_after(p, "refund");
    PROGRAM_RUN(p, "run", "p.yaml", "--set", "id=2", "--approve", call.text);
    assert_exit("other arguments", p, 3);
    assert_counts("other arguments", s, 2, "1 0 0");
    PROGRAM_RUN(p, RUN, "--approve", call.text);
    assert_exit("the same", p, 0);
    assert_counts("the same", s, 1, "2 1 1");
    shop_close(s);
}
END_TEST

static void delay_the_other(server_reply *reply, shop *s, size_t ticket, shop_step step)
{
    (void)s, (void)step;
    reply->delay_ms = ticket == 2 ? 200 : 0;
}

START_TEST(work_beside_a_nested_call_that_waits_is_finished_first)
{
    shop *s = shop_open(2, guarded);
    program *p = &s->program;
    s->meddle = delay_the_other;
    program_write(
        p, "top.yaml",
        "providers: {m: {type: openai-compatible, baseUrl: '${env.SERVER}', model: m}}\n"
        "tools:\n"
        "  refund: {uses: ./p.yaml, parameters: [{name: order, type: int}],\n"
        "           with: {id: '${args.order}'}}\n"
        "nodes:\n"
        "  boss: {uses: ai/agent, with: {input: Ticket 1}}\n"
        "  post: {uses: http/request, with: {method: POST, url: '${env.SERVER}/refund/2'}}");
    PROGRAM_RUN(p, "run", "top.yaml", "--journal", "j.db", "--report");
    assert_exit("waiting", p, 3);
    assert_json_at("beside", buf_str(&p->out), "/nodes/post/status", "\"success\"");
    id call = id_after(p, "boss/1/refund/clerk wants");
    PROGRAM_RUN(p, "run", "top.yaml", "--journal", "j.db", "--report", "--approve", call.text);
    assert_exit("approved", p, 0);
    assert_json_at("all is counted", buf_str(&p->out), "/usage/calls", "4");
    assert_counts("two agents", s, 1, "2 1 2");
    assert_counts("beside", s, 2, "0 1 0");
    shop_close(s);
}
END_TEST

START_TEST(a_batch_goes_past_rows_that_wait_and_writes_each_once)
{
    shop *s = shop_open(3, guarded);
    program *p = &s->program;
    buf out = {0};
    PROGRAM_RUN(p, BATCH, "--concurrency=1");
    assert_exit("waiting", p, 3);
    id first = id_after(p, "row 1"), second = id_after(p, "row 2"), third = id_after(p, "row 3");
    PROGRAM_RUN(p, BATCH, "--approve", first.text, "--deny", third.text);
    assert_exit("one waits", p, 3);
    assert_contains("one waits", buf_str(&p->err), "out.jsonl ends before row 2");
    program_read(&out, p, "out.jsonl");
    assert_all_done("one waits", &out, 1);
    PROGRAM_RUN(p, "batch", "p.yaml", "--rows", "rows.csv", "--journal", "j.db", "--events");
    assert_json_at("stdout", line_at(&p->out, 1), "/waiting/0/tool", "\"refund\"");
    assert_contains("events", buf_str(&p->err),
                    "{\"event\":\"waiting\",\"node\":\"clerk\",\"row\":2");
    PROGRAM_RUN(p, BATCH, "--approve", second.text);
    assert_exit("none waits", p, 0);
    program_read(&out, p, "out.jsonl");
    assert_all_done("none waits", &out, 3);
    assert_counts("approved", s, 2, "1 1 1");
    assert_counts("denied", s, 3, "1 0 1");
    buf_free(&out);
    shop_close(s);
}
END_TEST

/* Returns the terminal's other end. */
static int start_at_a_terminal(program *p)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    ck_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    program_write(p, ".stdout", "");
    program_write(p, ".stderr", "");
    p->input = -1;
    p->pid = fork();
    if (p->pid)
        return terminal;
    int own = open(ptsname(terminal), O_RDWR | O_NOCTTY);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(own, fd);
    if (chdir(p->folder) == 0)
        execl(BUILD_DIR "/bin/tenon", "tenon", RUN, NULL);
    _exit(127);
}

static const struct {
    const char *typed;
    int status;
    const char *counts;
} answers[] = {{"what?\nY\n", 0, "1 1 1"}, {"no\n", 0, "1 0 1"}, {"\4", 3, "1 0 0"}};

START_TEST(on_a_terminal_it_asks)
{
    shop *s = shop_open(1, guarded);
    int terminal = start_at_a_terminal(&s->program);
    buf shown = {0};
    while (!str_find(buf_str(&shown), STR("Approve?"))) {
        char block[256];
        ssize_t count = read(terminal, block, sizeof block);
        ck_assert_int_gt(count, 0);
        buf_add(&shown, (str){block, (size_t)count});
    }
    assert_contains("shown", buf_str(&shown), "wants to call refund with {\"order\":1}");
    ck_assert_int_gt(write(terminal, answers[_i].typed, strlen(answers[_i].typed)), 0);
    program_wait(&s->program);
    assert_exit(answers[_i].typed, &s->program, answers[_i].status);
    assert_counts(answers[_i].typed, s, 1, answers[_i].counts);
    close(terminal);
    buf_free(&shown);
    shop_close(s);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_later_process_approves_or_denies, 0, 2);
    tcase_add_test(tests, an_id_approves_only_the_same_arguments);
    tcase_add_test(tests, work_beside_a_nested_call_that_waits_is_finished_first);
    tcase_add_test(tests, a_batch_goes_past_rows_that_wait_and_writes_each_once);
    add_table_test(tests, on_a_terminal_it_asks, answers);
}
