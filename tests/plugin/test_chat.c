#include "model.h"

#define ASK "^input^:^Count.^," COUNT_FIELD

START_TEST(without_a_schema_the_text_is_untouched)
{
    fake_host *f = model_new("");
    model_says(f, " {^a^: 1,} ");
    expect_output(f, "ai/chat", "^input^:{^id^:7},^systemPrompt^:^Be brief.^,^temperature^:0.10",
                  "^ {`a`: 1,} ^");
    expect_sent(f, 0, "/messages",
                "[{^role^:^system^,^content^:^Be brief.^},{^role^:^user^,^content^:^{`id`:7}^}]");
    ck_assert(was_sent(f, 0, "^temperature^:0.10"));
    expect_tools(f, 0, "");
    assert_json("type", tenon_node_output_type(fake_node(f), "output"), q("{^type^:^string^}"));
    fake_host_free(f);
}
END_TEST

START_TEST(a_schema_forces_respond_and_types_the_port)
{
    fake_host *f = model_new(",^price^:{^input^:2,^output^:10}");
    model_calls(f, "respond", "{^n^: 9007199254740993}", NULL);
    expect_output(f, "ai/chat", ASK, "{^n^:9007199254740993}");
    expect_sent(f, 0, "/tool_choice", "^required^");
    expect_tools(f, 0, "respond ");
    expect_port(f, "repairs", "", "[]");
    expect_port(f, "usage", "/cost", "0.0002");
    assert_json_at("type", tenon_node_output_type(fake_node(f), "output"), "/properties/n/type",
                   q("^integer^"));
    fake_host_free(f);
}
END_TEST

START_TEST(a_repair_shows_the_answer_and_its_violations)
{
    fake_host *f = model_new("");
    model_calls(f, "respond", "{^n^: 12, ^cut", NULL);
    model_calls(f, "respond", "{^n^: ^many^}", NULL);
    model_calls(f, "respond", "{^n^: ^3^}", NULL);
    expect_output(f, "ai/chat", ASK ",^maxRepairs^:2", "{^n^:3}");
    expect_sent(f, 1, "/messages/1/tool_calls/0/function/arguments", "^{}^");
    ck_assert(was_sent(f, 1, "{`n`: 12, `cut") && was_sent(f, 2, "- /n "));
    expect_port(f, "repairs", "/1/violations/0/path", "^/n^");
    expect_port(f, "repairs", "/2", "{^kind^:^unquoted^,^path^:^/n^}");
    expect_port(f, "messages", "",
                "[{^role^:^user^,^content^:^Count.^},{^role^:^assistant^,^content^:^{`n`:3}^}]");
    fake_host_free(f);
}
END_TEST

START_TEST(repairs_are_bounded_and_the_failure_says_why)
{
    fake_host *f = model_new("");
    model_says(f, "Several.");
    model_calls(f, "respond", "{}", NULL);
    const tenon_failure *failure = expect_failure(f, "ai/chat", ASK, "schema_mismatch");
    assert_contains("message", failure->message, "after 2 attempts: /n is missing");
    assert_json_at("details", failure->details, "/raw", q("^{}^"));
    expect_port(f, "usage", "/calls", "2");
    fake_host_free(f);
}
END_TEST

START_TEST(several_respond_calls_must_agree)
{
    fake_host *f = model_new("");
    model_calls(f, "respond", "{^n^:1}", "respond", "{^n^:2}", NULL);
    model_calls(f, "respond", "{^n^:3}", "respond", "{'n': 3}", NULL);
    expect_output(f, "ai/chat", ASK, "{^n^:3}");
    expect_port(f, "repairs", "/1/kind", "^repeated^");
    fake_host_free(f);
}
END_TEST

static const struct {
    const char *finish, *code;
} cut_short[] = {{"length", "truncated"}, {"content_filter", "refused"}};

START_TEST(a_reply_cut_short_is_neither_taken_nor_repaired)
{
    fake_host *f = model_new("");
    buf body = {0};
    buf_printf(&body, q("{^choices^:[{^message^:{^content^:^{`n`:1}^},^finish_reason^:^%s^}]}"),
               cut_short[_i].finish);
    fake_add_reply(f, (fake_reply){.body = buf_cstr(&body)});
    assert_json_at("details", expect_failure(f, "ai/chat", ASK, cut_short[_i].code)->details,
                   "/raw", q("^{`n`:1}^"));
    buf_free(&body);
    fake_host_free(f);
}
END_TEST

static const struct {
    const char *settings, *inputs, *tools, *sign;
} modes[] = {
    {",^capabilities^:{^forceTool^:false,^nativeSchema^:true}", ASK, "", "json_schema"},
    {",^capabilities^:{^forceTool^:false}", ASK, "respond ", "by calling the"},
    {",^capabilities^:{^tools^:false}", ASK, "", "valid for this JSON Schema"},
    {"", ASK ",^outputMode^:^native^", "", "json_schema"},
    {"", ASK ",^outputMode^:^prompt^", "", "valid for this JSON Schema"},
};

START_TEST(the_mode_follows_what_the_model_can_do)
{
    fake_host *f = model_new(modes[_i].settings);
    model_says(f, "{^n^:1}");
    expect_output(f, "ai/chat", modes[_i].inputs, "{^n^:1}");
    expect_tools(f, 0, modes[_i].tools);
    ck_assert(was_sent(f, 0, modes[_i].sign) && !was_sent(f, 0, "^tool_choice^:^required^"));
    fake_host_free(f);
}
END_TEST

START_TEST(a_step_down_is_remembered)
{
    fake_host *f = model_new("");
    model_fails(f, 400, "tool_choice 'required' is not supported");
    model_calls(f, "respond", "{^n^:1}", NULL);
    model_calls(f, "respond", "{^n^:2}", NULL);
    expect_output(f, "ai/chat", ASK, "{^n^:1}");
    ck_assert_ptr_null(fake_run_again(f, NULL));
    ck_assert(was_sent(f, 0, "^tool_choice^:^required^") &&
              !was_sent(f, 2, "^tool_choice^:^required^"));
    expect_port(f, "usage", "/calls", "1");
    fake_host_free(f);
}
END_TEST

START_TEST(a_root_that_is_no_object_is_wrapped_and_unwrapped)
{
    fake_host *f = model_new("");
    model_calls(f, "respond", "{^value^:[1,2]}", NULL);
    expect_output(f, "ai/chat", "^input^:^List.^,^outputSchema^:{^type^:^array^}", "[1,2]");
    expect_sent(f, 0, "/tools/0/function/parameters/type", "^object^");
    expect_port(f, "repairs", "", "[]");
    fake_host_free(f);
}
END_TEST

START_TEST(a_failing_provider_gives_way_to_the_next)
{
    fake_host *f = model_new(",^maxRetries^:1");
    model_add_provider(f, "backup", "");
    model_fails(f, 503, "down");
    model_fails(f, 503, "down");
    model_calls(f, "respond", "{^n^:1}", NULL);
    expect_output(f, "ai/chat", ASK ",^provider^:[^main^,^backup^],^model^:^big^", "{^n^:1}");
    expect_sent(f, 1, "/model", "^big^");
    expect_sent(f, 2, "/model", "^backup-model^");
    assert_contains("url", fake_request_at(f, 2)->url, "backup.test");
    fake_host_free(f);
}
END_TEST

START_TEST(the_last_providers_failure_tells_of_the_first)
{
    fake_host *f = model_new("");
    model_add_provider(f, "backup", ",^maxRetries^:0");
    model_fails(f, 401, "bad key");
    model_fails(f, 500, "down");
    const tenon_failure *failure =
        expect_failure(f, "ai/chat", ASK ",^provider^:[^main^,^backup^]", "provider_error");
    assert_contains("message", failure->message, "before that, provider \"main\"");
    assert_contains("message", failure->message, "bad key");
    fake_host_free(f);
}
END_TEST

START_TEST(attachments_are_known_by_their_bytes)
{
    fake_host *f = model_new("");
    model_says(f, "Seen.");
    expect_output(f, "ai/chat",
                  "^attachments^:[{^data^:^iVBORw0K\\nGgo=^},{^url^:^https://a.test/b.JPG?x^},"
                  "{^path^:^" SOURCE_DIR "/LICENSE^,^mediaType^:^application/pdf^}]",
                  "^Seen.^");
    ck_assert(was_sent(f, 0, "data:image/png;base64,iVBORw0KGgo=") &&
              was_sent(f, 0, "https://a.test/b.JPG?x"));
    ck_assert(was_sent(f, 0, "base64,TUlUIExpY2Vuc2U") && !was_sent(f, 0, SOURCE_DIR));
    fake_host_free(f);
}
END_TEST

static const struct {
    const char *inputs, *code, *words;
} mistakes[] = {
    {"^systemPrompt^:^Hi^", "invalid_input", "nothing to ask"},
    {"^input^:^x^,^provider^:^mian^", "invalid_input", "main"},
    {"^input^:^x^,^outputSchema^:[{^name^:^n^,^type^:^itn^}]", "invalid_schema",
     "/outputSchema/0/type"},
    {"^messages^:[{^role^:^tool^,^content^:^x^}]", "invalid_input", "messages/0"},
    {"^messages^:[{^role^:^assistant^,^toolCalls^:[{^id^:^a^,^name^:^t^}]}]", "invalid_input",
     "toolCallId"},
    {"^messages^:[{^role^:^user^,^attachments^:[{^path^:^x^}]}]", "invalid_input", "path"},
    {"^attachments^:[{^data^:^not base64!^}]", "invalid_input", "attachments/0"},
    {"^attachments^:[{^path^:^" SOURCE_DIR "/LICENSE^}]", "invalid_input", "mediaType"},
    {"^attachments^:[{^path^:^" SOURCE_DIR "/none.png^}]", "invalid_input", "none.png"},
};

START_TEST(a_mistake_costs_no_call)
{
    fake_host *f = model_new("");
    assert_contains("message",
                    expect_failure(f, "ai/chat", mistakes[_i].inputs, mistakes[_i].code)->message,
                    mistakes[_i].words);
    ck_assert_uint_eq(fake_request_count(f), 0);
    fake_host_free(f);
}
END_TEST

#define DELTA(arguments)                                                                           \
    "data: "                                                                                       \
    "{^choices^:[{^delta^:{^tool_calls^:[{^index^:0,^function^:{^name^:^respond^,^arguments^:"     \
    "^" arguments "^}}]}}]}\n\n"

START_TEST(a_stream_is_previewed_and_a_cut_one_is_reset)
{
    fake_host *f = model_new("");
    fake_add_reply(f, (fake_reply){.body = q(DELTA("{`value`:`wrong`}")), .split = 1});
    fake_add_reply(f, (fake_reply){.body = q(DELTA("{`value`:`a\\ud83d")
                                                 DELTA("\\udeb2b`}") "data: [DONE]\n\n"),
                                   .split = 1});
    expect_output(f, "ai/chat", "^input^:^x^,^stream^:true,^outputSchema^:{^type^:^string^}",
                  "^a🚲b^");
    str patches = fake_events(f, "partial_output");
    assert_json_at("first try", patches, "/0/value", q("^wrong^"));
    assert_json_at("retry", patches, "/1/op", q("^reset^"));
    assert_json_at("start", patches, "/2/value", q("^a^"));
    assert_json_at("path", patches, "/3/path", q("^^"));
    assert_json_at("rest", patches, "/3/value", q("^🚲b^"));
    assert_json_at("no more", patches, "/4", NULL);
    fake_host_free(f);
}
END_TEST

START_TEST(a_stalled_stream_ends_at_the_timeout)
{
    fake_host *f = model_new("");
    fake_add_reply(f,
                   (fake_reply){.body = q("data: {^choices^:[{^delta^:{^content^:^Half^}}]}\n\n"),
                                .stall = true});
    expect_failure(f, "ai/chat", "^input^:^x^,^stream^:true,^timeout^:0.2", "timeout");
    assert_json_at("delta", fake_events(f, "text_delta"), "/0/text", q("^Half^"));
    expect_port(f, "usage", "/calls", "0");
    fake_host_free(f);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, without_a_schema_the_text_is_untouched);
    tcase_add_test(tests, a_schema_forces_respond_and_types_the_port);
    tcase_add_test(tests, a_repair_shows_the_answer_and_its_violations);
    tcase_add_test(tests, repairs_are_bounded_and_the_failure_says_why);
    tcase_add_test(tests, several_respond_calls_must_agree);
    add_table_test(tests, a_reply_cut_short_is_neither_taken_nor_repaired, cut_short);
    add_table_test(tests, the_mode_follows_what_the_model_can_do, modes);
    tcase_add_test(tests, a_step_down_is_remembered);
    tcase_add_test(tests, a_root_that_is_no_object_is_wrapped_and_unwrapped);
    tcase_add_test(tests, a_failing_provider_gives_way_to_the_next);
    tcase_add_test(tests, the_last_providers_failure_tells_of_the_first);
    tcase_add_test(tests, attachments_are_known_by_their_bytes);
    add_table_test(tests, a_mistake_costs_no_call, mistakes);
    tcase_add_test(tests, a_stream_is_previewed_and_a_cut_one_is_reset);
    tcase_add_test(tests, a_stalled_stream_ends_at_the_timeout);
}
