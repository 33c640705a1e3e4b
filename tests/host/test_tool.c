#include "rig.h"

#include <pthread.h>

static void add_tool(rig r, tenon_tool tool)
{
    tool.name = "tool";
    ck_assert(!tenon_scope_add_tool(r.scope, &tool, NULL));
}

static void give_result(tenon_call *call, str arguments, void *user)
{
    if (user && !*(const char *)user)
        tenon_call_fail(call, NULL, STR("it broke"));
    else
        tenon_call_return(call, user ? str_of(user) : arguments);
}

static const struct {
    const char *name, *tool, *result;
    uint32_t flags;
    const char *code, *want;
} calls[] = {
    {"at once", "tool", NULL, 0, NULL, "{'n':1}"},
    {"blocking", "tool", " [ 1,\n2 ] ", TENON_TOOL_BLOCKING, NULL, "[1,2]"},
    {"fails", "tool", "", 0, "tool_error", "it broke"},
    {"not JSON", "tool", "words", 0, "tool_error", "cannot be read as JSON"},
    {"unknown", "tol", NULL, 0, "tool_error", "did you mean \"tool\"?"},
};

START_TEST(a_call_gives_json_or_fails)
{
    rig r = rig_new(NULL);
    add_tool(r, (tenon_tool){.flags = calls[_i].flags,
                             .call = give_result,
                             .user = (void *)calls[_i].result});
    tenon_run *run = rig_run(r, "test/probe", "{'tool':'%s'}", calls[_i].tool);
    assert_failure(calls[_i].name, tenon_run_failure(run), calls[_i].code, calls[_i].want);
    if (!calls[_i].code)
        assert_output(run, "data", calls[_i].want);
    tenon_host_free(r.host);
}
END_TEST

START_TEST(a_faulty_tool_is_refused)
{
    rig r = rig_new(NULL);
    add_tool(r, (tenon_tool){.call = give_result});
    tenon_tool tool = {.name = "tool", .call = give_result};
    ck_assert_int_eq(tenon_scope_add_tool(r.scope, &tool, NULL), TENON_INVALID);
    tool = (tenon_tool){.name = "other", .parameters = "{\"type\":7}", .call = give_result};
    ck_assert_int_eq(tenon_scope_add_tool(r.scope, &tool, NULL), TENON_INVALID_SCHEMA);
    tenon_host_free(r.host);
}
END_TEST

typedef struct held {
    tenon_call *call;
    int cancels;
} held;

static void hold(tenon_call *call, str arguments, void *user)
{
    (void)arguments;
    ((held *)user)->call = call;
}

static void count_cancel(tenon_call *call, void *user)
{
    ((held *)user)->cancels += ((held *)user)->call == call;
}

static void *end_call(void *call)
{
    tenon_call_return(call, STR("42"));
    return NULL;
}

enum { WHILE_WANTED, AFTER_CANCEL, AFTER_HOST, MOMENTS };

START_TEST(a_call_ends_on_another_thread_at_any_moment)
{
    rig r = rig_new(NULL);
    held h = {0};
    add_tool(r, (tenon_tool){.call = hold, .cancel = count_cancel, .user = &h});
    tenon_run *run = rig_start(rig_node(r, "test/probe", "{'tool':'tool'}"), NULL, NULL);
    while (!h.call)
        tenon_host_step(r.host);
    if (_i == AFTER_CANCEL) {
        tenon_run_cancel(run);
        assert_failure("cancel", tenon_run_wait(run), "cancelled", "");
    }
    if (_i == AFTER_HOST)
        tenon_host_free(r.host);
    pthread_t thread;
    pthread_create(&thread, NULL, end_call, h.call);
    if (_i == WHILE_WANTED) {
        tenon_run_wait(run);
        assert_output(run, "data", "42");
    }
    if (_i != AFTER_HOST)
        tenon_host_free(r.host);
    pthread_join(thread, NULL);
    ck_assert_int_eq(h.cancels, _i != WHILE_WANTED);
}
END_TEST

static void end_with_run(tenon_run *run, void *call)
{
    const tenon_failure *failure = tenon_run_failure(run);
    if (failure)
        tenon_call_fail(call, failure->code, failure->message);
    else
        tenon_call_return(call, tenon_run_result(run));
    tenon_run_free(run);
}

static void run_node(tenon_call *call, str arguments, void *node)
{
    (void)arguments;
    tenon_run *run;
    tenon_run_options options = {0, tenon_call_group(call), "inner", end_with_run, call};
    ck_assert(!tenon_run_start(&run, node, STR(""), &options, NULL));
}

static void note_progress(const tenon_progress *progress, void *log)
{
    buf_printf(log, "%s %.*s;", progress->event, STR_ARG(progress->node));
}

START_TEST(a_run_inside_a_call_has_a_path_and_adds_its_usage)
{
    server *s = server_start(&(server_reply){.body = "ok"}, 1);
    rig r = rig_new(NULL);
    rig_provider(r, s, "");
    add_tool(r,
             (tenon_tool){.call = run_node, .user = rig_node(r, "test/probe", "{'provider':''}")});
    buf log = {0};
    tenon_group *top =
        rig_group(r, (tenon_group_options){.on_progress = note_progress, .user = &log});
    tenon_group *row = rig_group(r, (tenon_group_options){.parent = top, .name = "row"});
    tenon_run *run = rig_start(rig_node(r, "test/probe", "{'tool':'tool'}"), row, NULL);
    tenon_run_wait(run);
    assert_output(run, "data", "'ok'");
    ck_assert_uint_eq(tenon_run_usage(run).calls, 1);
    ck_assert_uint_eq(tenon_group_usage(top).completion_tokens, 40);
    assert_text("events", buf_str(&log),
                "node_start row/test/probe;node_start row/test/probe/1/inner;"
                "node_end row/test/probe/1/inner;node_end row/test/probe;");
    buf_free(&log);
    tenon_host_free(r.host);
    server_stop(s);
}
END_TEST

START_TEST(calls_nest_to_a_limit)
{
    rig r = rig_new(NULL);
    tenon_node *node = rig_node(r, "test/probe", "{'tool':'tool'}");
    add_tool(r, (tenon_tool){.call = run_node, .user = node});
    assert_failure("depth", tenon_run_wait(rig_start(node, NULL, NULL)), "limit_exceeded",
                   "8 deep");
    tenon_host_free(r.host);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_call_gives_json_or_fails, calls);
    tcase_add_test(tests, a_faulty_tool_is_refused);
    tcase_add_loop_test(tests, a_call_ends_on_another_thread_at_any_moment, 0, MOMENTS);
    tcase_add_test(tests, a_run_inside_a_call_has_a_path_and_adds_its_usage);
    tcase_add_test(tests, calls_nest_to_a_limit);
}
