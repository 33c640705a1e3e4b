#include "rig.h"

#include <stdlib.h>
#include <uv.h>

static const struct {
    const char *name, *type, *inputs, *code, *message;
} starts[] = {
    {"unknown input", "core/value", "{'vaule':1}", "invalid_input", "did you mean \"value\"?"},
    {"missing input", "core/value", "{}", "invalid_input", "needs the input \"value\""},
    {"not JSON", "core/value", "{value}", "invalid_input", "as JSON"},
    {"not an object", "core/value", "[]", "invalid_input", "must be an object"},
    {"wrong type", "test/probe", "{'tool':1}", "invalid_input", "tool: must be a string"},
    {"required null", "http/request", "{'url':null}", "invalid_input", "url: must be a string"},
    {"optional null", "test/probe", "{'tool':null,'number':1}", NULL, NULL},
    {"wrong output", "test/probe", "{'number':1.5}", "internal", "wrong output: number"},
    {"never finishes", "test/probe", "{}", "internal", "neither finished"},
    {"late setup fault", "test/probe", "{'provider':'x'}", "invalid_input", "neither a provider"},
};

START_TEST(inputs_and_outputs_are_checked)
{
    rig r = rig_new(NULL);
    tenon_run *run = rig_start(rig_node(r, starts[_i].type, "{}"), NULL, starts[_i].inputs);
    assert_failure(starts[_i].name, tenon_run_wait(run), starts[_i].code, starts[_i].message);
    tenon_host_free(r.host);
}
END_TEST

START_TEST(a_value_passes_exactly_and_on_one_line)
{
    rig r = rig_new(NULL);
    tenon_node *node = rig_node(r, "core/value", "{'value':1}");
    tenon_run *run = rig_start(node, NULL, "{'value': [\n123456789012345678901234567890, 1.10]}");
    tenon_run *plain = rig_start(node, NULL, NULL);
    tenon_host_run(r.host);
    assert_text("result", tenon_run_result(run), "[123456789012345678901234567890,1.10]");
    assert_output(plain, "value", "1");
    tenon_host_free(r.host);
}
END_TEST

START_TEST(a_setup_input_prepares_once_for_each_text)
{
    rig r = rig_new(NULL);
    tenon_node *node = rig_node(r, "test/probe", "{'number':1}");
    static const char *const steps[][2] = {
        {"{'counted':1}", "1"}, {"{'counted':2}", "1"}, {"{'counted':1}", "2"}, {NULL, "1"}};
    for (size_t i = 0; i < COUNT(steps); i++) {
        tenon_run *run = rig_start(node, NULL, steps[i][0]);
        tenon_run_wait(run);
        assert_output(run, "runs", steps[i][1]);
    }
    for (int i = 10; i < 100; i++) { /* more than are kept, while their runs live */
        char inputs[32];
        snprintf(inputs, sizeof inputs, "{'counted':%d}", i);
        ck_assert(!tenon_run_wait(rig_start(node, NULL, inputs)));
    }
    tenon_host_free(r.host);
}
END_TEST

typedef struct chain {
    tenon_node *node;
    int left;
} chain;

static void start_next(tenon_run *run, void *user)
{
    chain *c = user;
    tenon_run_free(run);
    tenon_run_options options = {.on_end = start_next, .user = c};
    if (--c->left > 0)
        tenon_run_start(&run, c->node, STR(""), &options, NULL);
}

START_TEST(a_long_chain_of_runs_needs_no_stack)
{
    rig r = rig_new(NULL);
    chain c = {rig_node(r, "core/value", "{'value':1}"), 200000};
    start_next(NULL, &c);
    tenon_host_run(r.host);
    ck_assert_int_eq(c.left, 0);
    tenon_host_free(r.host);
}
END_TEST

START_TEST(cancellation_and_deadlines_reach_a_waiting_run)
{
    server *s = server_start(&(server_reply){.ending = SERVER_STALL}, 1);
    rig r = rig_new(NULL);
    rig_provider(r, s, "");
    tenon_node *node = rig_node(r, "test/probe", "{'provider':'p'}");
    tenon_group *outer = rig_group(r, (tenon_group_options){0});
    tenon_run *run = rig_start(node, rig_group(r, (tenon_group_options){.parent = outer}), NULL);
    rig_await_requests(r, s, 1);
    tenon_group_cancel(outer);
    assert_failure("cancel", tenon_run_wait(run), "cancelled", "cancelled");
    assert_output(run, "stopped", "true");
    assert_failure("later", tenon_run_wait(rig_start(node, outer, NULL)), "cancelled", "");

    run = rig_start(node, rig_group(r, (tenon_group_options){.timeout_ms = 50}), NULL);
    assert_failure("deadline", tenon_run_wait(run), "timeout", "0.05 s");
    tenon_host_free(r.host);
    server_stop(s);
}
END_TEST

START_TEST(a_host_can_be_freed_at_any_step)
{
    server *s = server_start(&(server_reply){.body = "streamed text", .chunk = 2}, 1);
    for (int steps = 0; steps < 12; steps++) {
        rig r = rig_new(NULL);
        rig_provider(r, s, ",'maxConcurrency':2");
        tenon_node *node = rig_node(r, "test/probe", "{'provider':'p','stream':true,'times':999}");
        tenon_run *runs[4];
        for (size_t i = 0; i < COUNT(runs); i++)
            runs[i] = rig_start(node, NULL, NULL);
        rig_start(rig_node(r, "file/list", "{}"), NULL, NULL);
        for (int i = 0; i < steps; i++)
            tenon_host_step(r.host);
        tenon_run_cancel(runs[0]);
        assert_failure("cancel", tenon_run_wait(runs[0]), "cancelled", "");
        tenon_host_free(r.host);
    }
    server_stop(s);
}
END_TEST

static const struct {
    tenon_group_options caps;
    const char *message;
} budgets[] = {{{.max_tokens = 250}, "250 tokens"}, {{.max_cost = 1.25}, "cap of 1.25"}};

START_TEST(a_spent_budget_stops_requests)
{
    server *s = server_start(&(server_reply){0}, 1);
    rig r = rig_new(NULL);
    rig_provider(r, s, "");
    tenon_group *group = rig_group(r, budgets[_i].caps);
    tenon_run *run =
        rig_start(rig_node(r, "test/probe", "{'provider':'p','times':9}"), group, NULL);
    assert_failure("budget", tenon_run_wait(run), "budget_exceeded", budgets[_i].message);
    ck_assert_uint_eq(server_request_count(s), 3);
    ck_assert_uint_eq(tenon_group_usage(group).prompt_tokens, 180);
    ck_assert_uint_eq(tenon_run_output(run, "data").len, 0);
    tenon_host_free(r.host);
    server_stop(s);
}
END_TEST

START_TEST(a_host_works_on_the_embedders_loop)
{
    server *s = server_start(&(server_reply){.body = "7"}, 1);
    uv_loop_t loop;
    uv_loop_init(&loop);
    rig r = {0};
    ck_assert(!tenon_host_new(&r.host, &(tenon_host_options){.uv_loop = &loop}, NULL) &&
              !tenon_host_load(r.host, NULL, NULL) &&
              !tenon_scope_new(&r.scope, r.host, NULL, NULL));
    tenon_run *run =
        rig_start(rig_node(r, "http/request", "{'url':'%s'}", server_url(s)), NULL, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_output(run, "body", "7");
    tenon_host_free(r.host);
    uv_run(&loop, UV_RUN_DEFAULT);
    ck_assert_int_eq(uv_loop_close(&loop), 0);
    server_stop(s);
}
END_TEST

START_TEST(values_are_read_without_conversion)
{
    str text = STR("{\"a\":[1.5,3.0,99999999999999999999,true,\"x\\u0000y\"]}");
    int64_t whole = 0;
    double real = 0;
    bool flag = false;
    char *string = NULL;
    size_t len = 0;
    ck_assert(!tenon_json_int(&whole, text, "/a/1") && whole == 3);
    ck_assert(!tenon_json_double(&real, text, "/a/0") && real == 1.5);
    ck_assert(!tenon_json_bool(&flag, text, "/a/3") && flag);
    ck_assert_int_eq(tenon_json_int(&whole, text, "/a/0"), TENON_INVALID);
    ck_assert_int_eq(tenon_json_int(&whole, text, "/a/2"), TENON_LIMIT);
    ck_assert_int_eq(tenon_json_bool(&flag, text, "/a/1"), TENON_INVALID);
    ck_assert_int_eq(tenon_json_get(&text, text, "/b"), TENON_NOT_FOUND);
    ck_assert(!tenon_json_string(&string, &len, text, "/a/4"));
    char *quoted = tenon_json_quote((str){string, len});
    ck_assert_str_eq(quoted, "\"x\\u0000y\"");
    free(string);
    free(quoted);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, inputs_and_outputs_are_checked, starts);
    tcase_add_test(tests, a_value_passes_exactly_and_on_one_line);
    tcase_add_test(tests, a_setup_input_prepares_once_for_each_text);
    tcase_add_test(tests, a_long_chain_of_runs_needs_no_stack);
    tcase_add_test(tests, cancellation_and_deadlines_reach_a_waiting_run);
    tcase_add_test(tests, a_host_can_be_freed_at_any_step);
    add_table_test(tests, a_spent_budget_stops_requests, budgets);
    tcase_add_test(tests, a_host_works_on_the_embedders_loop);
    tcase_add_test(tests, values_are_read_without_conversion);
}
