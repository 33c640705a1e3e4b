#include "model.h"

#define ASK "^input^:^Count.^," COUNT_FIELD

static fake_host *agent_new(const char *settings)
{
    fake_host *f = model_new(settings);
    fake_add_tool(f, "read", q("[{^name^:^page^,^type^:^int^,^required^:true}]"),
                  q("^It says 7.^"));
    fake_add_tool(f, "db.broken", NULL, NULL);
    return f;
}

START_TEST(tools_then_the_answer_cost_two_calls)
{
    fake_host *f = agent_new("");
    model_calls(f, "read", "{^page^:1}", "read", "{page: '2'}", "db_broken", "", NULL);
    model_calls(f, "respond", "{^n^:7}", NULL);
    expect_output(f, "ai/agent", ASK, "{^n^:7}");
    expect_tools(f, 0, "read db_broken respond ");
    expect_sent(f, 1, "/messages/2/content", "^It says 7.^");
    ck_assert(was_sent(f, 1, "it broke") && was_sent(f, 1, "call_tenon_"));
    expect_port(f, "steps", "/0", "{^tool^:^read^,^arguments^:{^page^:1},^result^:^It says 7.^}");
    expect_port(f, "steps", "/1/arguments", "{^page^:2}");
    expect_port(f, "steps", "/1/repairs/0/path", "^/page^");
    expect_port(f, "steps", "/2", "{^tool^:^db.broken^,^arguments^:{},^error^:^it broke^}");
    expect_port(f, "stopReason", "", "^answered^");
    fake_host_free(f);
}
END_TEST

START_TEST(a_bad_call_goes_back_to_the_model_and_runs_nothing)
{
    fake_host *f = agent_new("");
    model_calls(f, "read", "{^page^:1.5}", "reed", "{}", "db_broken", "{}", "respond", "{^n^:0}",
                NULL);
    model_calls(f, "respond", "{^n^:7}", NULL);
    expect_output(f, "ai/agent", ASK ",^allowedTools^:[^re*^]", "{^n^:7}");
    assert_json("calls", fake_tool_calls(f), "[]");
    ck_assert(was_sent(f, 1, "/page ") && was_sent(f, 1, "You can call: read."));
    fake_host_free(f);
}
END_TEST

START_TEST(prose_is_coerced_without_spending_a_repair)
{
    fake_host *f = agent_new("");
    model_says(f, "It is seven.");
    model_calls(f, "respond", "{^n^:7}", NULL);
    expect_output(f, "ai/agent", ASK ",^maxRepairs^:0", "{^n^:7}");
    expect_tools(f, 1, "respond ");
    expect_port(f, "repairs", "", "[]");
    fake_host_free(f);
}
END_TEST

START_TEST(a_call_written_as_text_runs_and_is_never_the_answer)
{
    fake_host *f = agent_new("");
    model_says(f, "<tool_call>{^name^:^read^,^arguments^:{^page^:3}}</tool_call>");
    model_says(f, "{^name^:^read^,^arguments^:{^page^:4}}");
    model_says(f, "<function=read>{^page^:5}</function>");
    model_calls(f, "respond", "{^page^:7}", NULL);
    expect_output(f, "ai/agent", "^input^:^x^,^outputSchema^:{^type^:^object^}", "{^page^:7}");
    assert_json("calls", fake_tool_calls(f),
                q("[{^tool^:^read^,^arguments^:{^page^:3}},{^tool^:^read^,^arguments^:{^page^:4}},"
                  "{^tool^:^read^,^arguments^:{^page^:5}}]"));
    fake_host_free(f);
}
END_TEST

START_TEST(an_answer_that_plans_a_call_is_the_answer)
{
    fake_host *f = agent_new("");
    model_says(f, "{^tool^:^read^,^input^:^page 3^}");
    expect_output(f, "ai/agent", "^input^:^x^,^outputSchema^:[{^name^:^tool^},{^name^:^input^}]",
                  "{^tool^:^read^,^input^:^page 3^}");
    fake_host_free(f);
}
END_TEST

START_TEST(an_open_schema_does_not_take_a_call_for_the_answer)
{
    fake_host *f = agent_new("");
    model_says(f, "{^name^:^read^,^arguments^:{^page^:3}}");
    model_says(f, "Let me check. {^name^:^read^,^arguments^:{^page^:4}}");
    model_calls(f, "respond", "{^name^:^Ada^}", NULL);
    expect_output(f, "ai/agent", "^input^:^x^,^outputSchema^:{^properties^:{^name^:{}}}",
                  "{^name^:^Ada^}");
    assert_json_at("calls", fake_tool_calls(f), "/0/arguments/page", "3");
    fake_host_free(f);
}
END_TEST

START_TEST(prose_beside_a_native_schema_spends_no_repair)
{
    fake_host *f = agent_new(",^capabilities^:{^nativeSchema^:true,^nativeSchemaWithTools^:true}");
    model_says(f, "There are two.");
    model_says(f, "{^n^:2}");
    expect_output(f, "ai/agent", "^input^:^x^,^outputMode^:^native^,^maxRepairs^:0," COUNT_FIELD,
                  "{^n^:2}");
    fake_host_free(f);
}
END_TEST

static void replace_first_messages(tenon_call *call, tenon_str arguments, void *user)
{
    (void)user;
    bool is_first = str_find(arguments, STR("\"steps\":[]")) != NULL;
    tenon_call_return(
        call,
        str_of(is_first ? q("{^messages^:[{^role^:^user^,^content^:[{^type^:^text^,^text^:^y^}]}]}")
                        : "null"));
}

START_TEST(the_messages_of_before_step_hold_for_one_call)
{
    fake_host *f = agent_new("");
    tenon_tool hook = {.size = sizeof hook, .name = "plan", .call = replace_first_messages};
    ck_assert_int_eq(tenon_scope_add_tool(fake_scope(f), &hook, NULL), TENON_OK);
    model_calls(f, "read", "{^page^:1}", NULL);
    model_says(f, "Done.");
    expect_output(f, "ai/agent", "^input^:^x^,^beforeStep^:^plan^", "^Done.^");
    expect_sent(f, 0, "/messages/0/content", "^y^");
    expect_sent(f, 1, "/messages/0/content", "^x^");
    expect_sent(f, 1, "/messages/2/role", "^tool^");
    fake_host_free(f);
}
END_TEST

static const char *const marked_up_calls[] = {
    "[TOOL_CALLS]read[ARGS]{^page^:3}",
    "<|channel|>commentary to=functions.read <|message|>{^page^:3}<|call|>",
    "<function name=`read`>{^page^:3}</function>",
    "Action: read\\nAction Input: {^page^:3}",
};

START_TEST(a_call_in_a_models_own_markup_is_asked_for_again)
{
    fake_host *f = agent_new("");
    model_says(f, marked_up_calls[_i]);
    model_calls(f, "respond", "{^page^:7}", NULL);
    expect_output(f, "ai/agent", "^input^:^x^,^outputSchema^:[{^name^:^page^}]", "{^page^:7}");
    expect_tools(f, 1, "read db_broken respond ");
    fake_host_free(f);
}
END_TEST

START_TEST(a_key_that_names_a_tool_is_no_wrapper)
{
    fake_host *f = agent_new("");
    model_says(f, "{^read^:{^page^:3}}");
    model_calls(f, "respond", "{^page^:7}", NULL);
    expect_output(f, "ai/agent", "^input^:^x^,^outputSchema^:[{^name^:^page^}]", "{^page^:7}");
    fake_host_free(f);
}
END_TEST

START_TEST(the_last_iteration_forces_the_answer)
{
    fake_host *f = agent_new("");
    model_calls(f, "read", "{^page^:1}", NULL);
    model_calls(f, "read", "{^page^:2}", NULL);
    model_calls(f, "respond", "{^n^:7}", NULL);
    expect_output(f, "ai/agent", ASK ",^maxIterations^:2", "{^n^:7}");
    expect_tools(f, 1, "respond ");
    expect_port(f, "steps", "/1", NULL);
    expect_port(f, "stopReason", "", "^max_iterations^");
    fake_host_free(f);
}
END_TEST

START_TEST(with_no_schema_running_out_is_an_error)
{
    fake_host *f = agent_new("");
    model_calls(f, "read", "{^page^:1}", NULL);
    model_calls(f, "read", "{^page^:2}", NULL);
    expect_failure(f, "ai/agent", "^input^:^x^,^maxIterations^:2", "max_iterations");
    expect_port(f, "steps", "/0/tool", "^read^");
    expect_port(f, "steps", "/1", NULL);
    fake_host_free(f);
}
END_TEST

START_TEST(a_tool_choice_holds_for_the_first_turn)
{
    fake_host *f = agent_new("");
    model_calls(f, "read", "{^page^:1}", NULL);
    model_calls(f, "respond", "{^n^:7}", NULL);
    expect_output(f, "ai/agent", ASK ",^toolChoice^:^read^", "{^n^:7}");
    expect_sent(f, 0, "/tool_choice/function/name", "^read^");
    expect_tools(f, 0, "read db_broken ");
    expect_tools(f, 1, "read db_broken respond ");
    fake_host_free(f);
}
END_TEST

START_TEST(a_long_result_is_cut_for_the_model_alone)
{
    fake_host *f = agent_new("");
    model_calls(f, "read", "{^page^:1}", NULL);
    model_says(f, "Done.");
    expect_output(f, "ai/agent", "^input^:^x^,^maxToolResultBytes^:4", "^Done.^");
    expect_sent(f, 1, "/messages/2/content",
                "^It s\\n[Cut off: these are the first 4 of 10 bytes.]^");
    expect_port(f, "steps", "/0/result", "^It says 7.^");
    fake_host_free(f);
}
END_TEST

START_TEST(messages_can_be_passed_to_a_later_node)
{
    fake_host *f = agent_new("");
    model_calls(f, "read", "{^page^:1}", NULL);
    model_says(f, "Seven.");
    model_says(f, "Yes.");
    expect_output(f, "ai/agent", "^input^:^Count.^", "^Seven.^");
    buf inputs = {0};
    buf_printf(&inputs, "^input^:^Sure?^,^messages^:%.*s", STR_ARG(fake_output(f, "messages")));
    expect_output(f, "ai/chat", buf_cstr(&inputs), "^Yes.^");
    expect_sent(f, 2, "/messages/2/tool_call_id", "^same^");
    expect_sent(f, 2, "/messages/3/content", "^Seven.^");
    expect_sent(f, 2, "/messages/4/content", "^Sure?^");
    buf_free(&inputs);
    fake_host_free(f);
}
END_TEST

START_TEST(a_cancelled_run_reports_what_it_spent)
{
    fake_host *f = agent_new("");
    model_calls(f, "read", "{^page^:1}", NULL);
    fake_add_reply(f, (fake_reply){.stall = true});
    fake_cancel_on(f, "tool_call");
    expect_failure(f, "ai/agent", ASK, "cancelled");
    expect_port(f, "usage", "/totalTokens", "60");
    expect_port(f, "steps", "/0/tool", "^read^");
    fake_host_free(f);
}
END_TEST

START_TEST(no_call_starts_once_the_budget_is_spent)
{
    fake_host *f = agent_new("");
    model_calls(f, "read", "{^page^:1}", NULL);
    model_calls(f, "read", "{^page^:2}", NULL);
    expect_failure(f, "ai/agent", ASK ",^maxTotalTokens^:100", "budget_exceeded");
    ck_assert_uint_eq(fake_request_count(f), 2);
    fake_host_free(f);
}
END_TEST

START_TEST(before_turn_overrides_the_inputs)
{
    fake_host *f = agent_new("");
    fake_add_tool(
        f, "plan", NULL,
        q("{^model^:^other^,^system^:^Mind.^,^messages^:[{^role^:^user^,^content^:^New.^}],"
          "^tools^:[^db.broken^],^activeTools^:[^db*^],^maxSteps^:2,^providerOptions^:{^b^:2},"
          "^experimental_output^:{^properties^:{^n^:{^minimum^:5}}}}"));
    model_calls(f, "db_broken", "{}", NULL);
    model_calls(f, "respond", "{^n^:1}", NULL);
    model_calls(f, "respond", "{^n^:7}", NULL);
    expect_output(f, "ai/agent",
                  ASK ",^beforeTurn^:^plan^,^allowedTools^:[^read^],^providerOptions^:{^a^:1}",
                  "{^n^:7}");
    assert_json_at("hook", fake_tool_calls(f), "/0/arguments",
                   q("{^messages^:[{^role^:^user^,^content^:^Count.^}],^steps^:[]}"));
    expect_tools(f, 0, "db_broken respond ");
    expect_tools(f, 1, "respond ");
    expect_sent(f, 0, "/model", "^other^");
    expect_sent(f, 0, "/a", "1");
    expect_sent(f, 0, "/b", "2");
    ck_assert(was_sent(f, 0, "Mind.") && was_sent(f, 0, "New.") && !was_sent(f, 0, "Count."));
    fake_host_free(f);
}
END_TEST

static void first_step_only(tenon_call *call, tenon_str arguments, void *user)
{
    (void)user;
    tenon_str step;
    bool first = tenon_json_get(&step, arguments, "/steps/0") != TENON_OK;
    tenon_call_return(call, str_of(first ? q("{^model^:^small^,^activeTools^:[^read^]}") : "null"));
}

START_TEST(before_step_overrides_one_call)
{
    fake_host *f = agent_new("");
    tenon_tool hook = {.size = sizeof hook, .name = "plan", .call = first_step_only};
    ck_assert_int_eq(tenon_scope_add_tool(fake_scope(f), &hook, NULL), TENON_OK);
    model_calls(f, "read", "{^page^:1}", NULL);
    model_says(f, "Done.");
    expect_output(f, "ai/agent", "^input^:^x^,^beforeStep^:^plan^", "^Done.^");
    expect_sent(f, 0, "/model", "^small^");
    expect_tools(f, 0, "read ");
    expect_sent(f, 1, "/model", "^main-model^");
    expect_tools(f, 1, "read db_broken ");
    fake_host_free(f);
}
END_TEST

static const struct {
    const char *result, *code, *words;
} bad_hooks[] = {
    {NULL, "tool_error", "beforeStep failed: it broke"},
    {"{^modle^:^x^}", "invalid_input", "modle"},
    {"{^activeTools^:[^reed^]}", "invalid_input", "did you mean \"read\""},
    {"{^output^:[]}", "invalid_input", "only beforeTurn"},
};

START_TEST(a_bad_hook_fails_the_run)
{
    fake_host *f = agent_new("");
    fake_add_tool(f, "plan", NULL, q(bad_hooks[_i].result));
    const tenon_failure *failure =
        expect_failure(f, "ai/agent", ASK ",^beforeStep^:^plan^", bad_hooks[_i].code);
    assert_contains("message", failure->message, bad_hooks[_i].words);
    fake_host_free(f);
}
END_TEST

/* Three turns with results of about 290 tokens each. */
static fake_host *long_agent_new(void)
{
    fake_host *f = model_new("");
    buf result = {0};
    buf_printf(&result, "\"%01000d\"", 0);
    fake_add_tool(f, "read", q("{^type^:^object^}"), buf_cstr(&result));
    buf_free(&result);
    model_calls(f, "read", "{^first^:1}", NULL);
    model_calls(f, "read", "{^second^:1}", NULL);
    model_calls(f, "read", "{^third^:1}", NULL);
    return f;
}

START_TEST(the_oldest_turns_go_whole_and_the_task_stays)
{
    fake_host *f = long_agent_new();
    model_says(f, "Done.");
    expect_output(f, "ai/agent", "^input^:^Count.^,^maxContextTokens^:900", "^Done.^");
    ck_assert(was_sent(f, 2, "first") && !was_sent(f, 3, "first") && was_sent(f, 3, "third"));
    expect_sent(f, 3, "/messages/0/content", "^Count.^");
    expect_sent(f, 3, "/messages/1/role", "^assistant^");
    expect_port(f, "steps", "/0/arguments", "{^first^:1}");
    fake_host_free(f);
}
END_TEST

START_TEST(a_summary_takes_their_place)
{
    fake_host *f = long_agent_new();
    model_says(f, "All zeros so far.");
    model_says(f, "Done.");
    expect_output(f, "ai/agent",
                  "^input^:^Count.^,^maxContextTokens^:900,^contextStrategy^:^summarize^",
                  "^Done.^");
    expect_tools(f, 3, "");
    ck_assert(was_sent(f, 3, "first") && !was_sent(f, 4, "first"));
    ck_assert(was_sent(f, 4, "Count.") && was_sent(f, 4, "All zeros") && was_sent(f, 4, "third"));
    expect_port(f, "usage", "/calls", "5");
    fake_host_free(f);
}
END_TEST

START_TEST(what_cannot_be_trimmed_is_an_overflow)
{
    fake_host *f = long_agent_new();
    expect_failure(f, "ai/agent", "^input^:^Count.^,^maxContextTokens^:200", "context_overflow");
    ck_assert_uint_eq(fake_request_count(f), 1);
    fake_host_free(f);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, tools_then_the_answer_cost_two_calls);
    tcase_add_test(tests, a_bad_call_goes_back_to_the_model_and_runs_nothing);
    tcase_add_test(tests, prose_is_coerced_without_spending_a_repair);
    tcase_add_test(tests, a_call_written_as_text_runs_and_is_never_the_answer);
    tcase_add_test(tests, an_answer_that_plans_a_call_is_the_answer);
    tcase_add_test(tests, an_open_schema_does_not_take_a_call_for_the_answer);
    tcase_add_test(tests, prose_beside_a_native_schema_spends_no_repair);
    tcase_add_test(tests, the_messages_of_before_step_hold_for_one_call);
    add_table_test(tests, a_call_in_a_models_own_markup_is_asked_for_again, marked_up_calls);
    tcase_add_test(tests, a_key_that_names_a_tool_is_no_wrapper);
    tcase_add_test(tests, the_last_iteration_forces_the_answer);
    tcase_add_test(tests, with_no_schema_running_out_is_an_error);
    tcase_add_test(tests, a_tool_choice_holds_for_the_first_turn);
    tcase_add_test(tests, a_long_result_is_cut_for_the_model_alone);
    tcase_add_test(tests, messages_can_be_passed_to_a_later_node);
    tcase_add_test(tests, a_cancelled_run_reports_what_it_spent);
    tcase_add_test(tests, no_call_starts_once_the_budget_is_spent);
    tcase_add_test(tests, before_turn_overrides_the_inputs);
    tcase_add_test(tests, before_step_overrides_one_call);
    add_table_test(tests, a_bad_hook_fails_the_run, bad_hooks);
    tcase_add_test(tests, the_oldest_turns_go_whole_and_the_task_stays);
    tcase_add_test(tests, a_summary_takes_their_place);
    tcase_add_test(tests, what_cannot_be_trimmed_is_an_overflow);
}
