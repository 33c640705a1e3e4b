#include "rig.h"
#include "support/random.h"
#include "support/test.h"

#define MESSAGE(members, finish)                                                                   \
    "{'choices':[{'message':{" members "},'finish_reason':'" finish "'}]}"
#define CALL(members) DELTA("'tool_calls':[{" members "}]")
#define BLOCK(index, block)                                                                        \
    EVENT("{'type':'content_block_start','index':" #index ",'content_block':" block "}")
#define PIECE(index, delta)                                                                        \
    EVENT("{'type':'content_block_delta','index':" #index ",'delta':" delta "}")
#define ITEM(step, index, item)                                                                    \
    EVENT("{'type':'response.output_item." step "','output_index':" #index ",'item':" item "}")
#define TEXT(delta) EVENT("{'type':'response.output_text.delta','delta':'" delta "'}")
#define PARTS(parts, more) "{'candidates':[{'content':{'parts':[" parts "]}" more "}]"

/* clang-format off */
static const struct {
    const char *name, *settings, *body, *want;
} reply_cases[] = {
    {"whole, though a stream was asked for", CHAT,
     "\xEF\xBB\xBF\n {'choices':[{'message':{'content':' a '}}],'usage':{'prompt_tokens':9,"
     "'completion_tokens':4,'prompt_tokens_details':{'cached_tokens':3},"
     "'completion_tokens_details':{'reasoning_tokens':2}}}",
     "{'text':' a ','usage':[9,4,3,2]}"},
    {"content in parts", CHAT,
     MESSAGE("'content':[{'type':'thinking','thinking':[]},{'type':'text','text':'a'}]", "stop"),
     "{'text':'a'}"},
    {"parts from other protocols", CHAT,
     MESSAGE("'content':[{'type':'reasoning','text':'x'},{'type':'redacted_thinking','data':'y'},"
             "{'type':'output_text','text':'a'}]", "stop"), "{'text':'a'}"},
    {"content as an object", CHAT, MESSAGE("'content':{'n':1.10}", "stop"),
     "{'text':'{\\'n\\':1.10}'}"},
    {"content as a list of values", CHAT, MESSAGE("'content':[1]", "stop"), "{'text':'[1]'}"},
    {"length", CHAT, MESSAGE("'content':'a'", "length"), "{'is':'truncated','text':'a'}"},
    {"length, in a gateway's words", CHAT, MESSAGE("'content':'a'", "MAX_TOKENS"),
     "{'is':'truncated','text':'a'}"},
    {"a filter, in a gateway's words", CHAT, MESSAGE("", "SAFETY"), "{'is':'refused'}"},
    {"no content at all", CHAT, MESSAGE("'content':null", "stop"),
     "{'is':'provider_error','retry':true}"},
    {"refusal", CHAT, MESSAGE("'refusal':'No'", "stop"), "{'is':'refused'}"},
    {"filter", CHAT, MESSAGE("", "content_filter"), "{'is':'refused'}"},
    {"cut-off thought", CHAT, MESSAGE("'content':'<think>a'", "length"), "{'is':'truncated'}"},
    {"a tag that is never closed", CHAT, MESSAGE("'content':'<think> opens'", "stop"),
     "{'text':'<think> opens'}"},
    {"a tag further on", CHAT, MESSAGE("'content':'a <think>b</think>'", "stop"),
     "{'text':'a <think>b</think>'}"},
    {"reasoning counted apart", TYPE("xai"),
     "{'choices':[{'message':{'content':''}}],'usage':{'prompt_tokens':1,'completion_tokens':2,"
     "'completion_tokens_details':{'reasoning_tokens':5}}}", "{'usage':[1,7,0,5]}"},
    {"comments, CRLF and data in two lines", CHAT,
     ": hello\r\n\r\nid: 1\r\ndata:{'choices':\r\ndata: [{'delta':{'content':'\xC3\xA9'}}]}\r\n\r\n"
     EVENT("{'choices':[],'usage':{'prompt_tokens':2}}") "data: [DONE]",
     "{'text':'\xC3\xA9','usage':[2,0,0,0]}"},
    {"a pair of surrogates in two deltas", CHAT,
     DELTA("'content':'\\ud83d'") DELTA("'content':'\\ude00'") DONE, "{'text':'\\ud83d\\ude00'}"},
    {"a thought in pieces", CHAT,
     DELTA("'content':'\\n<th'") DELTA("'content':'ink>a long thought</thi'")
     DELTA("'content':'nk>\\n'") DELTA("'reasoning':'x','content':'\\nb'") DELTA("'content':' c'")
     DONE, "{'text':'b c'}"},
    {"almost a tag", CHAT, DELTA("'content':' <th'") DELTA("'content':'e>'") DONE,
     "{'text':' <the>'}"},
    {"calls side by side", CHAT,
     CALL("'index':1,'id':'a','function':{'name':'f','arguments':'1'}")
     CALL("'index':2,'id':'b','function':{'name':'g'}")
     CALL("'index':1,'id':'','function':{'name':'','arguments':'2'}") DONE,
     "{'calls':[['a','f','12'],['b','g','']]}"},
    {"calls with no index", CHAT,
     CALL("'id':'a','function':{'name':'f','arguments':'1'}") CALL("'function':{'arguments':'2'}")
     CALL("'function':{'name':'f','arguments':{}}") DONE,
     "{'calls':[['a','f','12'],['','f','{}']]}"},
    {"calls with one index", CHAT,
     CALL("'index':0,'id':'a','function':{'name':'f'}")
     CALL("'index':0,'id':'b','function':{'name':'f'}") DONE,
     "{'calls':[['a','f',''],['b','f','']]}"},
    {"nothing after the end counts", CHAT, DELTA("'content':'a'") DONE DELTA("'content':'b'"),
     "{'text':'a'}"},

    {"whole", RESPONSES,
     "{'error':null,'status':'completed','output':[{'type':'reasoning','summary':[]},"
     "{'type':'message','phase':'commentary','content':[{'type':'output_text','text':'Hm'}]},"
     "{'type':'message','content':[{'type':'output_text','text':'a'}]},"
     "{'type':'function_call','id':'x','call_id':'c','name':'f','arguments':'{}'}],"
     "'usage':{'input_tokens':9,'output_tokens':4,'input_tokens_details':{'cached_tokens':3},"
     "'output_tokens_details':{'reasoning_tokens':2}}}",
     "{'text':'a','calls':[['c','f','{}']],'usage':[9,4,3,2]}"},
    {"refusal", RESPONSES,
     "{'output':[{'type':'message','content':[{'type':'refusal','refusal':'No'}]}]}",
     "{'is':'refused'}"},
    {"stream", RESPONSES,
     ITEM("added", 0, "{'type':'message','phase':'commentary'}") TEXT("Hm")
     ITEM("done", 0, "{'type':'message','phase':'commentary'}")
     ITEM("added", 1, "{'type':'message'}") TEXT("a") TEXT("b")
     ITEM("done", 1, "{'type':'message','content':[{'type':'output_text','text':'ab'}]}")
     ITEM("added", 2, "{'type':'function_call','call_id':'c','name':'f'}")
     EVENT("{'type':'response.function_call_arguments.delta','output_index':2,'delta':'{}'}")
     ITEM("done", 2, "{'type':'function_call','call_id':'c','name':'f','arguments':'{}'}")
     EVENT("{'type':'response.completed','response':{'usage':{'input_tokens':5}}}"),
     "{'text':'ab','calls':[['c','f','{}']],'usage':[5,0,0,0]}"},
    {"items in the last event alone", RESPONSES,
     EVENT("{'type':'response.incomplete','response':{'output':[{'type':'message','content':"
           "[{'type':'output_text','text':'a'}]}],"
           "'incomplete_details':{'reason':'max_output_tokens'}}}"),
     "{'is':'truncated','text':'a'}"},

    {"whole", ANTHROPIC,
     "{'content':[{'type':'thinking','thinking':'x'},{'type':'text','text':'a'},"
     "{'type':'text','text':'b'},{'type':'tool_use','id':'c','name':'f','input':{}}],"
     "'usage':{'input_tokens':1,'cache_read_input_tokens':20,'cache_creation_input_tokens':300,"
     "'output_tokens':7}}", "{'text':'ab','calls':[['c','f','{}']],'usage':[321,7,20,0]}"},
    {"refusal", ANTHROPIC, "{'content':[],'stop_reason':'refusal'}", "{'is':'refused'}"},
    {"an empty object in a stream", ANTHROPIC,
     BLOCK(0, "{'type':'tool_use','id':'c','name':'f','input':{}}")
     PIECE(0, "{'type':'input_json_delta','partial_json':''}") EVENT("{'type':'message_stop'}"),
     "{'calls':[['c','f','{}']]}"},
    {"pause", ANTHROPIC, "{'content':[],'stop_reason':'pause_turn'}", "{'is':'paused'}"},
    {"stream", ANTHROPIC,
     EVENT("{'type':'message_start','message':{'usage':{'input_tokens':5,'output_tokens':1}}}")
     "event: ping\n" EVENT("{'type':'ping'}")
     BLOCK(0, "{'type':'thinking'}") PIECE(0, "{'type':'thinking_delta','thinking':'x'}")
     BLOCK(1, "{'type':'text','text':''}") PIECE(1, "{'type':'text_delta','text':'a'}")
     BLOCK(2, "{'type':'tool_use','id':'c','name':'f','input':{}}")
     PIECE(2, "{'type':'input_json_delta','partial_json':'{'}")
     EVENT("{'type':'message_delta','delta':{'stop_reason':'max_tokens'},"
           "'usage':{'output_tokens':8}}") EVENT("{'type':'message_stop'}"),
     "{'is':'truncated','text':'a','calls':[['c','f','{']],'usage':[5,8,0,0]}"},

    {"whole", GEMINI,
     PARTS("{'text':'x','thought':true},{'text':'a'},{'functionCall':{'name':'f'}}",
           ",'finishReason':'STOP'")
     ",'usageMetadata':{'promptTokenCount':9,'candidatesTokenCount':4,'thoughtsTokenCount':2,"
     "'cachedContentTokenCount':3}}", "{'text':'a','calls':[['','f','{}']],'usage':[9,6,3,2]}"},
    {"blocked prompt", GEMINI, "{'promptFeedback':{'blockReason':'OTHER'}}", "{'is':'refused'}"},
    {"malformed call", GEMINI,
     PARTS("", ",'finishReason':'MALFORMED_FUNCTION_CALL','finishMessage':'f('") "}",
     "{'is':'bad call','text':'f('}"},
    {"usage after the finish", GEMINI,
     "data: " PARTS("{'text':'a'}", "") "}\r\n\r\n"
     "data: " PARTS("{'text':'b'}", ",'finishReason':'STOP'") "}\r\n\r\n"
     "data: {'usageMetadata':{'promptTokenCount':9,'candidatesTokenCount':4}}\r\n\r\n",
     "{'text':'ab','usage':[9,4,0,0]}"},
};
/* clang-format on */

/* One exchange takes every answer, as it would a retry's. */
START_TEST(a_reply_reads_the_same_however_it_is_split)
{
    rig r;
    rig_open(&r, reply_cases[_i].settings);
    str body = str_of(rig_quote(&r, reply_cases[_i].body));
    const char *name = reply_cases[_i].name, *want = rig_quote(&r, reply_cases[_i].want);
    rig_send(&r, "");
    rig_answer(&r, 200, body, 0, 0);
    assert_json(name, rig_describe(&r), want);

    rig_send(&r, "'stream':true");
    rig_answer(&r, 200, body, 1, 1);
    assert_json(name, rig_describe(&r), want);
    for (size_t first = 1; first <= body.len; first++) {
        rig_answer(&r, 200, body, first, SIZE_MAX);
        assert_json(name, rig_describe(&r), want);
    }
    rig_close(&r);
}
END_TEST

START_TEST(a_reply_that_is_cut_is_never_a_shorter_answer)
{
    rig r;
    rig_open(&r, reply_cases[_i].settings);
    str body = str_of(rig_quote(&r, reply_cases[_i].body));
    rig_send(&r, "'stream':true");
    rig_answer(&r, 200, body, SIZE_MAX, SIZE_MAX);
    const char *whole = arena_copy(&r.memory, buf_str(&r.reply->text)).ptr;
    for (size_t len = 0; len < body.len; len++) {
        rig_answer(&r, 200, (str){body.ptr, len}, SIZE_MAX, SIZE_MAX);
        if (r.reply->outcome == REPLY_FAILED)
            ck_assert_msg(r.reply->retryable && strcmp(r.reply->code, "network") == 0,
                          "%s, cut at %zu: %s", reply_cases[_i].name, len, r.reply->code);
        else
            assert_text(reply_cases[_i].name, buf_str(&r.reply->text), whole);
    }
    rig_close(&r);
}
END_TEST

/* Each value of the body in turn gives way to a random one. */
START_TEST(a_misshapen_reply_still_leads_to_a_sound_request)
{
    uint64_t seed = (uint64_t)_i;
    for (const char *at = reply_cases[_i].body; (at = strstr(at, "':")); at++) {
        rig r;
        json_doc doc = {0};
        buf changed = {0};
        rig_open(&r, reply_cases[_i].settings);
        const char *body = rig_quote(&r, reply_cases[_i].body);
        const char *start = body + (at - reply_cases[_i].body) + 2;
        buf_add(&changed, str_between(body, start));
        const json *value = json_read(&doc, str_of(start), JSON_ENVELOPE | JSON_PREFIX);
        random_value(&changed, &seed, 2);
        buf_puts(&changed, value ? str_end(json_text(value)) : start);

        rig_send(&r, "'stream':true");
        rig_answer(&r, 200, buf_str(&changed), 7, 7);
        if (r.reply->outcome != REPLY_FAILED)
            rig_keep_reply(&r);
        ck_assert_int_eq(rig_send(&r, ""), TENON_OK);
        ck_assert_msg(json_read(&doc, r.sent.body, JSON_ENVELOPE), "%s", buf_cstr(&changed));
        json_doc_free(&doc);
        buf_free(&changed);
        rig_close(&r);
    }
}
END_TEST

START_TEST(the_end_marker_ends_the_stream)
{
    rig r;
    rig_open(&r, CHAT);
    rig_send(&r, "'stream':true");
    rig_deliver(&r, (tenon_event){.data = str_of(rig_quote(&r, DELTA("'content':'a'")))});
    assert_text("so far", buf_str(&r.reply->text), "a");
    ck_assert(!r.stream_ended);
    rig_deliver(&r, (tenon_event){.data = STR(DONE)});
    ck_assert(r.stream_ended);
    rig_close(&r);
}
END_TEST

START_TEST(an_endless_event_is_refused)
{
    static char block[1 << 20];
    rig r;
    memset(block, 'x', sizeof block);
    rig_open(&r, CHAT);
    rig_send(&r, "'stream':true");
    for (int i = 0; i < 65 && !r.stream_ended; i++)
        rig_deliver(&r, (tenon_event){.data = {block, sizeof block}});
    ck_assert(r.stream_ended);
    assert_json("reply", rig_describe(&r), "{\"is\":\"limit_exceeded\"}");
    rig_close(&r);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_reply_reads_the_same_however_it_is_split, reply_cases);
    add_table_test(tests, a_reply_that_is_cut_is_never_a_shorter_answer, reply_cases);
    add_table_test(tests, a_misshapen_reply_still_leads_to_a_sound_request, reply_cases);
    tcase_add_test(tests, the_end_marker_ends_the_stream);
    tcase_add_test(tests, an_endless_event_is_refused);
}
