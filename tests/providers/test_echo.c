#include "rig.h"
#include "support/test.h"

#define CHAT_CALL "{'id':'c','type':'function','function':{'name':'f','arguments':'{}'}}"
#define THINKING "{'type':'thinking','thinking':'x\\u00e9','signature':'s'}"
#define USE "{'type':'tool_use','id':'c','name':'f','input':{}}"
#define BLOCKS                                                                                     \
    "[" THINKING ",{'type':'text','text':'a'},{'type':'redacted_thinking','data':'d'}," USE "]"
#define START(block) EVENT("{'type':'content_block_start','index':0,'content_block':" block "}")
#define PIECE(delta) EVENT("{'type':'content_block_delta','index':0,'delta':" delta "}")
#define REASONING "{'type':'reasoning','id':'r','summary':[],'encrypted_content':'e'}"
#define SAID                                                                                       \
    "{'type':'message','id':'m','role':'assistant','phase':'final_answer','content':"              \
    "[{'type':'output_text','annotations':[],'text':'a'}]}"
#define CALLED "{'type':'function_call','id':'i','call_id':'c','name':'f','arguments':'{}'}"
#define PARTS                                                                                      \
    "[{'text':'a'},{'functionCall':{'id':'c','name':'f','args':{}},'thoughtSignature':'s'},"       \
    "{'functionCall':{'name':'f','args':{}}},{'text':'','thoughtSignature':'t'}]"

/* clang-format off */
static const struct {
    const char *name, *settings, *reply, *pointer, *want;
} echo_cases[] = {
    {"reasoning that nobody wants", CHAT,
     DELTA("'reasoning_content':'x','reasoning_details':[{}],'content':'a'") DONE, "/messages/1",
     "{'role':'assistant','content':'a'}"},
    {"reasoning_content", TYPE("deepseek"),
     DELTA("'reasoning_content':'x\\ud83d'") DELTA("'reasoning_content':'\\ude00'")
     DELTA("'tool_calls':[" CHAT_CALL "]") DONE,
     "/messages/1/reasoning_content", "'x\\ud83d\\ude00'"},
    {"reasoning_details", TYPE("openrouter"),
     DELTA("'reasoning_details':[{'type':'reasoning.text','index':0,'text':'a','signature':''}]")
     DELTA("'reasoning_details':[{'type':'reasoning.text','index':0,'text':'b'}]")
     DELTA("'reasoning_details':[{'type':'reasoning.text','index':0,'signature':'s'}]")
     DELTA("'reasoning_details':[{'type':'reasoning.encrypted','index':0,'data':'d'}]")
     DELTA("'content':'a'") DONE, "/messages/1/reasoning_details",
     "[{'type':'reasoning.text','index':0,'text':'ab','signature':'s'},"
     "{'type':'reasoning.encrypted','index':0,'data':'d'}]"},
    {"extra_content", CHAT,
     "{'choices':[{'message':{'tool_calls':[" CHAT_CALL ",{'extra_content':{'k':1}}]}}]}",
     "/messages/1/tool_calls/1/extra_content", "{'k':1}"},
    {"its own id, of any shape", TYPE("mistral"), DELTA("'tool_calls':[" CHAT_CALL "]") DONE,
     "/messages/2/tool_call_id", "'c'"},
    {"blocks in place", ANTHROPIC, "{'content':" BLOCKS "}", "/messages/1/content", BLOCKS},
    {"streamed thinking", ANTHROPIC,
     START("{'type':'thinking','thinking':''}") PIECE("{'type':'thinking_delta','thinking':'x'}")
     PIECE("{'type':'thinking_delta','thinking':'\\u00e9'}")
     PIECE("{'type':'signature_delta','signature':'s'}") START(USE)
     EVENT("{'type':'message_stop'}"), "/messages/1/content", "[" THINKING "," USE "]"},
    {"a hosted call", ANTHROPIC,
     START("{'type':'server_tool_use','id':'h','input':{}}")
     PIECE("{'type':'input_json_delta','partial_json':'{\\'q\\':1}'}")
     EVENT("{'type':'message_stop'}"), "/messages/1/content",
     "[{'type':'server_tool_use','id':'h','input':{'q':1}}]"},
    {"thinking alone", ANTHROPIC, "{'content':[" THINKING "]}", "/messages/1", NULL},
    {"items in place", RESPONSES, "{'output':[" REASONING "," SAID "," CALLED "," REASONING "]}",
     "/input", "[{'role':'user','content':'Hi'}," REASONING "," SAID "," CALLED ","
     "{'type':'function_call_output','call_id':'c','output':'done'}]"},
    {"signatures in place", GEMINI, "{'candidates':[{'content':{'parts':" PARTS "}}]}",
     "/contents/1/parts", PARTS},
    {"results quote the ids that were given", GEMINI,
     "{'candidates':[{'content':{'parts':" PARTS "}}]}", "/contents/2/parts",
     "[{'functionResponse':{'id':'c','name':'f','response':{'output':'done'}}},"
     "{'functionResponse':{'name':'f','response':{'output':'done'}}}]"},
};
/* clang-format on */

static void take_turn(rig *r, const char *request, const char *reply)
{
    rig_send(r, request);
    rig_reply(r, 200, reply);
    ck_assert_int_eq(r->reply->outcome, REPLY_COMPLETE);
    rig_keep_reply(r);
}

START_TEST(a_turn_goes_back_as_it_came)
{
    rig r;
    const char *want = echo_cases[_i].want;
    rig_open(&r, echo_cases[_i].settings);
    take_turn(&r, "'stream':true", echo_cases[_i].reply);
    rig_send(&r, "");
    assert_json_at(echo_cases[_i].name, r.sent.body, echo_cases[_i].pointer,
                   want ? rig_quote(&r, want) : NULL);
    rig_close(&r);
}
END_TEST

START_TEST(calls_go_back_as_the_loop_left_them)
{
    rig r;
    tool_call replaced = {STR("new"), STR("f"), STR("{\"n\":1}"), true};
    rig_open(&r, ANTHROPIC);
    take_turn(&r, "", "{'content':" BLOCKS "}");
    r.messages[1].calls = r.messages[2].answers = &replaced;
    r.messages[1].text = STR("");
    rig_send(&r, "");
    assert_json_at("turn", r.sent.body, "/messages/1/content",
                   rig_quote(&r, "[" THINKING ",{'type':'redacted_thinking','data':'d'},"
                                 "{'type':'tool_use','id':'new','name':'f','input':{'n':1}}]"));
    rig_close(&r);
}
END_TEST

START_TEST(another_provider_gets_no_echo)
{
    rig r, backup;
    rig_open(&r, ANTHROPIC);
    rig_open(&backup, ANTHROPIC);
    take_turn(&r, "", "{'content':" BLOCKS "}");
    provider *first = r.provider;
    r.provider = backup.provider;
    backup.provider = first;
    rig_send(&r, "");
    assert_json_at("turn", r.sent.body, "/messages/1/content",
                   rig_quote(&r, "[{'type':'text','text':'a'}," USE "]"));
    rig_close(&backup);
    rig_close(&r);
}
END_TEST

static const struct {
    const char *model, *next, *first_block;
} binding_cases[] = {
    {"claude-opus-5-5", "'tools':['f','g'],'choice':'none'", "\"thinking\""},
    {"claude-opus-5-5", "'tools':['f']", "\"tool_use\""},
    {"claude-opus-5-5", "'tools':['f','g'],'system':'S'", "\"tool_use\""},
    {"claude-opus-5-5", "'tools':['f','g'],'revision':1", "\"tool_use\""},
    {"claude-sonnet-4-5", "'tools':['f'],'revision':1", "\"thinking\""},
};

START_TEST(bound_thinking_is_dropped_once_its_prefix_changes)
{
    rig r;
    buf settings = {0};
    buf_printf(&settings, "'type':'anthropic','model':'%s'", binding_cases[_i].model);
    rig_open(&r, buf_cstr(&settings));
    take_turn(&r, "'tools':['f','g']", "{'content':[" THINKING "," USE "]}");
    take_turn(&r, binding_cases[_i].next, "{'content':[" THINKING "," USE "]}");
    rig_send(&r, binding_cases[_i].next);
    assert_json_at("before", r.sent.body, "/messages/1/content/0/type",
                   binding_cases[_i].first_block);
    assert_json_at("after", r.sent.body, "/messages/3/content/0/type", "\"thinking\"");
    buf_free(&settings);
    rig_close(&r);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_turn_goes_back_as_it_came, echo_cases);
    tcase_add_test(tests, calls_go_back_as_the_loop_left_them);
    tcase_add_test(tests, another_provider_gets_no_echo);
    add_table_test(tests, bound_thinking_is_dropped_once_its_prefix_changes, binding_cases);
}
