#include "rig.h"
#include "support/test.h"

#define SAYS(message) "{'error':{'message':'" message "'}}"
#define FORCED "'tools':['respond'],'choice':'required'"
#define NATIVE "'native':{'type':'string'}"
#define STREAM "'stream':true"
#define FINAL "{'is':'provider_error'}"
#define PASSING "{'is':'provider_error','retry':true}"
#define REJECTS(what) "{'is':'provider_error','rejects':'" what "'}"
#define ON_RESPONSES(type) TYPE(type) ",'protocol':'openai-responses'"
#define COMPLETED_IN_20 "{'status':'completed','output':[{}],'usage':{'output_tokens':20}}"

/* clang-format off */
static const struct {
    const char *name, *settings, *request;
    int status;
    const char *body, *want, *words;
} error_cases[] = {
    {"bad key", CHAT, "", 401, SAYS("Who?"), "{'is':'provider_auth'}", "Who?"},
    {"bad key as a 400", GEMINI, "", 400,
     "{'error':{'message':'No','details':[{},{'reason':'API_KEY_INVALID'}]}}",
     "{'is':'provider_auth'}", "No"},
    {"an error that is a text", CHAT, "", 400, "{'error':'Incorrect API key given'}",
     "{'is':'provider_auth'}", "given"},
    {"rate limit with a wait", GEMINI, "", 429,
     "[{'error':{'message':'Quota','details':[{'retryDelay':'34.4s'}]}}]",
     "{'is':'rate_limited','retry':true,'wait':34400}", "Quota"},
    {"daily quota", GEMINI, "", 429,
     "{'error':{'details':[{'violations':[{'quotaId':'RequestsPerDay'}]}]}}",
     "{'is':'rate_limited'}", ""},
    {"no credit", CHAT, "", 429, "{'error':{'code':'insufficient_quota'}}",
     "{'is':'rate_limited'}", ""},
    {"allowance spent", CHAT, "", 429, "{'errors':[{'code':3036,'message':'Used up'}]}",
     "{'is':'rate_limited'}", "Used up"},
    {"no credit as a 400", ANTHROPIC, "", 400, SAYS("Your credit balance is too low"),
     "{'is':'rate_limited'}", "credit"},
    {"spending cap", ANTHROPIC, "", 400, SAYS("You have reached your API usage limits"),
     "{'is':'rate_limited'}", ""},
    {"more than a minute's tokens", CHAT, "", 429,
     SAYS("Request too large for m on tokens per min"), "{'is':'context_overflow'}", ""},
    {"overflow that names tools", CHAT, FORCED, 400,
     SAYS("Prompt is too long, with tool_choice"), "{'is':'context_overflow'}", ""},
    {"overflow upstream", CHAT, "", 400,
     "{'error':{'message':'Upstream','metadata':{'raw':'maximum context length is 9'}}}",
     "{'is':'context_overflow'}", "Upstream: maximum"},
    {"filtered prompt", CHAT, "", 400, "{'error':{'code':'content_filter','message':'Rude'}}",
     "{'is':'refused'}", "Rude"},
    {"bad call", CHAT, FORCED, 400,
     "{'error':{'code':'tool_use_failed','message':'tool_choice','failed_generation':'f('}}",
     "{'is':'bad call','text':'f('}", ""},
    {"JSON mode gave up", CHAT, NATIVE, 400, SAYS("JSON Mode couldn`t be met"), "{'is':'bad call'}",
     ""},
    {"a proxy's page", CHAT, "", 502, "<h1>Down</h1>", PASSING, "Down"},
    {"a wrong address", CHAT, "", 404, "<p>Nope", FINAL, "Nope (HTTP 404; check"},
    {"only reasoning", CHAT, "", 200, "{'choices':[{'message':{'content':'<think>a</think> '}}]}",
     PASSING, "no answer"},
    {"no body", CHAT, "", 503, "", PASSING, "no reason"},
    {"detail", CHAT, "", 422, "{'detail':[{'msg':'Odd'}]}", FINAL, "Odd"},
    {"unknown model", CHAT, FORCED, 400,
     "{'error':{'code':'model_not_found','message':'tools-1 is not supported'}}", FINAL, ""},
    {"another parameter", CHAT, FORCED "," NATIVE, 400, SAYS("Unsupported parameter: seed"),
     FINAL, ""},

    {"forcing", ANTHROPIC, FORCED, 400, SAYS("No thinking when tool_choice forces tool use"),
     REJECTS("forcing"), ""},
    {"forcing, by parameter", CHAT, FORCED, 400, "{'error':{'param':'tool_choice'}}",
     REJECTS("forcing"), ""},
    {"forcing that was not asked for", CHAT, "", 400, SAYS("Bad tool_choice"), FINAL, ""},
    {"tools", CHAT, FORCED, 400, SAYS("m does not support tools"), REJECTS("tools"), ""},
    {"tools without a flag", CHAT, FORCED, 500, SAYS("tools param requires --jinja flag"),
     REJECTS("tools"), ""},
    {"no route", CHAT, FORCED, 404, SAYS("No endpoints found that support tool use"),
     REJECTS("tools"), ""},
    {"native", CHAT, NATIVE, 400, SAYS("response_format is unavailable"), REJECTS("native"), ""},
    {"the schema", ANTHROPIC, NATIVE, 400, SAYS("Schema is too complex"), REJECTS("native"), ""},
    {"both", CHAT, NATIVE ",'tools':['f']", 400, SAYS("json mode excludes function calling"),
     REJECTS("both"), ""},

    {"inside a 200", CHAT, "", 200, "{'error':{'code':502}}", PASSING, ""},
    {"inside a 200, flat", CHAT, "", 200, "{'object':'error','code':400,'message':'Odd'}", FINAL,
     "Odd"},
    {"inside a choice", CHAT, "", 200,
     "{'choices':[{'message':{'content':'a'},'error':{'code':'429'}}]}",
     "{'is':'rate_limited','retry':true}", ""},
    {"as a finish reason", CHAT, "", 200, "{'choices':[{'message':{},'finish_reason':'error'}]}",
     PASSING, "error"},
    {"no choice", CHAT, "", 200, "{'choices':[]}", PASSING, "no message"},
    {"no choice in a stream", CHAT, STREAM, 200, DONE, PASSING, "no message"},
    {"no output", RESPONSES, "", 200, "{}", PASSING, "no output"},
    {"no content", ANTHROPIC, "", 200, "{}", PASSING, "no content"},
    {"no candidate", GEMINI, "", 200, "{}", PASSING, "no candidate"},
    {"unknown finish", GEMINI, "", 200, "{'candidates':[{'finishReason':'OTHER'}]}", PASSING,
     "OTHER"},
    {"a reply to discard", ANTHROPIC, "", 200,
     "{'content':[{'type':'tool_use','id':'c','name':'f','input':{}}],"
     "'stop_reason':'schema_enforcement_failed'}", PASSING, "schema_enforcement_failed"},
    {"a reply to continue", GEMINI, "", 200, "{'candidates':[{'finishReason':'CONTINUATION'}]}",
     "{'is':'truncated'}", ""},
    {"cut off with no word", ON_RESPONSES("ollama"), "'maxTokens':20", 200, COMPLETED_IN_20,
     "{'is':'truncated'}", ""},
    {"cut off by an option", ON_RESPONSES("llamacpp"), "'options':{'max_output_tokens':20}", 200,
     COMPLETED_IN_20, "{'is':'truncated'}", ""},
    {"escalated", GEMINI, "", 200, "{'candidates':[{'finishReason':'ESCALATION'}]}",
     "{'is':'refused'}", ""},
    {"against a policy", RESPONSES, "", 200, "{'error':{'code':'bio_policy'}}", "{'is':'refused'}",
     ""},
    {"a bad image", RESPONSES, "", 200, "{'error':{'code':'image_too_large'}}", FINAL, ""},
    {"not JSON", CHAT, STREAM, 200, "<p>Sign in", PASSING, "Sign in"},
    {"a garbled event", CHAT, STREAM, 200, DELTA("'content':'a'") EVENT("{x}") DONE, PASSING, ""},
    {"after the finish", CHAT, STREAM, 200,
     EVENT("{'choices':[{'finish_reason':'stop'}]}") EVENT("{'error':{'code':500}}") DONE,
     PASSING, ""},
    {"a bad call in a stream", CHAT, STREAM, 200,
     DELTA("'content':'a'") "event: error\n" EVENT("{'error':{'code':'tool_use_failed'}}"),
     "{'is':'bad call','text':'a'}", ""},
    {"in a field of its own", CHAT, STREAM, 200,
     "error: {'code':400,'type':'exceed_context_size_error'}\n\n", "{'is':'context_overflow'}", ""},
    {"overloaded", ANTHROPIC, STREAM, 200,
     EVENT("{'type':'error','error':{'type':'overloaded_error','message':'Busy'}}"), PASSING,
     "Busy"},
    {"a flat error event", RESPONSES, STREAM, 200,
     EVENT("{'type':'error','code':'insufficient_quota','message':'Pay'}"),
     "{'is':'rate_limited'}", "Pay"},
    {"a failed response", RESPONSES, STREAM, 200,
     EVENT("{'type':'response.failed','response':{'error':{'code':'server_error'}}}"), PASSING, ""},
    {"another protocol's end", RESPONSES, STREAM, 200, DONE, "{'is':'network','retry':true}", ""},
};
/* clang-format on */

START_TEST(errors_are_classified)
{
    rig r;
    const char *name = error_cases[_i].name;
    rig_open(&r, error_cases[_i].settings);
    rig_send(&r, error_cases[_i].request);
    rig_reply(&r, error_cases[_i].status, error_cases[_i].body);
    assert_json(name, rig_describe(&r), rig_quote(&r, error_cases[_i].want));
    assert_contains(name, buf_str(&r.reply->reason), error_cases[_i].words);
    ck_assert_uint_eq(r.reply->usage.calls, r.reply->outcome != REPLY_FAILED);
    rig_close(&r);
}
END_TEST

START_TEST(a_retry_starts_afresh_after_a_failure_of_the_host)
{
    rig r;
    tenon_failure stalled = {sizeof stalled, true, "timeout", .message = STR("stalled")};
    rig_open(&r, CHAT);
    rig_send(&r, STREAM);
    rig_deliver(&r, (tenon_event){.data = str_of(rig_quote(&r, DELTA("'content':'a'") "data: {"))});
    rig_deliver(&r, (tenon_event){.kind = TENON_EVENT_DONE, .failure = &stalled});
    assert_json("stalled", rig_describe(&r), "{\"is\":\"timeout\",\"retry\":true}");
    rig_reply(&r, 200, DELTA("'content':'b'") DONE);
    assert_json("retried", rig_describe(&r), "{\"text\":\"b\"}");
    rig_close(&r);
}
END_TEST

static const struct {
    const char *name, *settings, *filler;
    int times;
    unsigned first_tokens, tokens; /* what the server counts, for one turn or two */
    bool overflows;
} window_cases[] = {
    {"it fits", TYPE("ollama"), "word ", 3000, 0, 3020, false},
    {"cut to the window", TYPE("ollama"), "word ", 5000, 0, 4096, true},
    {"cut to an odd window", TYPE("ollama"), "word ", 20000, 0, 5000, true},
    {"padding", TYPE("ollama"), "-----", 20000, 0, 1600, false},
    {"no count", TYPE("ollama"), "word ", 5000, 0, 0, false},
    {"a conversation grows", TYPE("ollama"), "word ", 3000, 3020, 3040, false},
    {"its start is dropped", TYPE("ollama"), "word ", 3000, 3020, 2900, true},
    {"a server that would say so", TYPE("llamacpp"), "word ", 5000, 0, 4096, false},
};

static void reply_counting(rig *r, unsigned tokens)
{
    buf body = {0};
    buf_printf(&body, "{'choices':[{'message':{'content':'a'}}],'usage':{'prompt_tokens':%u}}",
               tokens);
    rig_reply(r, 200, buf_cstr(&body));
    buf_free(&body);
}

START_TEST(input_that_is_dropped_silently_is_an_overflow)
{
    rig r;
    buf request = {0};
    buf_puts(&request, "'add':[{'user':'");
    for (int i = 0; i < window_cases[_i].times; i++)
        buf_puts(&request, window_cases[_i].filler);
    buf_puts(&request, "'}]");
    rig_open(&r, window_cases[_i].settings);
    rig_send(&r, buf_cstr(&request));
    if (window_cases[_i].first_tokens) {
        reply_counting(&r, window_cases[_i].first_tokens);
        rig_keep_reply(&r);
        rig_send(&r, "'add':[{'user':'More'}]");
    }
    reply_counting(&r, window_cases[_i].tokens);
    assert_json_at(window_cases[_i].name, rig_describe(&r), "/is",
                   window_cases[_i].overflows ? "\"context_overflow\"" : NULL);
    buf_free(&request);
    rig_close(&r);
}
END_TEST

START_TEST(a_reply_just_short_of_an_untold_limit_is_whole)
{
    rig r;
    rig_open(&r, ON_RESPONSES("ollama"));
    rig_send(&r, "'add':[{'user':'Hi'}],'maxTokens':21");
    rig_reply(&r, 200, COMPLETED_IN_20);
    ck_assert_int_eq(r.reply->outcome, REPLY_COMPLETE);
    rig_close(&r);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_reply_just_short_of_an_untold_limit_is_whole);
    add_table_test(tests, input_that_is_dropped_silently_is_an_overflow, window_cases);
    add_table_test(tests, errors_are_classified, error_cases);
    tcase_add_test(tests, a_retry_starts_afresh_after_a_failure_of_the_host);
}
