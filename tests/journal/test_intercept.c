/* libtenon's interception, as an embedder uses it. */
#include "host/rig.h"

typedef struct watcher {
    tenon_operation *held;
    bool stalled;
    int calls;
    buf log;
} watcher;

static void echo(tenon_call *call, str arguments, void *user)
{
    ((watcher *)user)->calls++;
    tenon_call_return(call, arguments);
}

static void *hold(tenon_operation *operation, const tenon_operation_info *info, void *user)
{
    watcher *w = user;
    w->held = operation;
    buf_printf(&w->log, "%.*s #%u %.*s %.*s; ", STR_ARG(info->path), info->number,
               STR_ARG(info->target), STR_ARG(info->body));
    return w;
}

static void note_end(void *note, const tenon_outcome *outcome, void *user)
{
    (void)user;
    buf_add(&((watcher *)note)->log, outcome ? outcome->data : STR("dropped"));
}

static void note_stall(void *user)
{
    ((watcher *)user)->stalled = true;
}

static rig open_with_guarded_tool(watcher *w)
{
    rig r = rig_new(NULL);
    tenon_tool tool = {.flags = TENON_TOOL_NEEDS_APPROVAL, .name = "tool", .call = echo, .user = w};
    ck_assert(!tenon_scope_add_tool(r.scope, &tool, NULL));
    return r;
}

enum { PERFORM, ANSWER, CANCEL, FREE_GROUP, ENDING_COUNT };

START_TEST(an_operation_is_held_until_it_is_let_go)
{
    static const char *const logs[] = {"{\"n\":1}", "7", "dropped", "dropped"};
    watcher w = {0};
    rig r = open_with_guarded_tool(&w);
    tenon_interceptor interceptor = {0, TENON_OPERATION_TOOL, hold, note_end, note_stall, &w};
    tenon_group *group = rig_group(r, (tenon_group_options){.interceptor = &interceptor});
    tenon_run *run = rig_start(rig_node(r, "test/probe", "{'tool':'tool'}"), group, "{}");
    while (!w.stalled)
        tenon_host_step(r.host);
    assert_text("begun", buf_str(&w.log), "test/probe #1 tool {\"n\":1}; ");
    w.log.len = 0;
    if (_i == PERFORM)
        tenon_operation_perform(w.held);
    else if (_i == ANSWER)
        tenon_operation_answer(w.held, &(tenon_outcome){.data = STR("7")});
    else if (_i == CANCEL)
        tenon_run_cancel(run);
    else
        tenon_group_free(group);
    assert_failure("run", tenon_run_wait(run), _i >= CANCEL ? "cancelled" : NULL, "");
    if (_i < CANCEL)
        assert_output(run, "data", logs[_i]);
    assert_text("ended", buf_str(&w.log), logs[_i]);
    ck_assert_int_eq(w.calls, _i == PERFORM);
    tenon_host_free(r.host);
    buf_free(&w.log);
}
END_TEST

START_TEST(a_call_that_needs_approval_fails_with_nobody_to_ask)
{
    watcher w = {0};
    rig r = open_with_guarded_tool(&w);
    tenon_run *run = rig_run(r, "test/probe", "{'tool':'tool'}");
    assert_failure("run", tenon_run_failure(run), "tool_error", "needs approval");
    ck_assert_int_eq(w.calls, 0);
    tenon_host_free(r.host);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_operation_is_held_until_it_is_let_go, 0, ENDING_COUNT);
    tcase_add_test(tests, a_call_that_needs_approval_fails_with_nobody_to_ask);
}
