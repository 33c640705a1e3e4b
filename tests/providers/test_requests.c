#include "rig.h"
#include "support/test.h"

#define FULL                                                                                       \
    "'system':'S','tools':['f'],'choice':'f','temperature':0.50,'maxTokens':99,'stream':true"
#define NATIVE "'native':{'type':'object','properties':{},'additionalProperties':false}"
#define CLOSED "{'type':'object','properties':{},'required':[],'additionalProperties':false}"
#define FILES(list) "'add':[{'user':'See','attachments':[" list "]}]"
#define PNG "{'type':'image/png','data':'QQ=='}"
#define PNG_URL "{'type':'image/png','url':'https://a.example/p'}"
#define PDF "{'type':'application/pdf','data':'QQ==','name':'a.pdf'}"
#define PDF_URL "{'type':'application/pdf','url':'https://a.example/d'}"
#define TURN(id) "'add':[{'user':'Go'},{'calls':['" id "']},{'user':'More'}]"

/* clang-format off */
static const struct {
    const char *name, *settings, *request, *pointer, *want;
} request_cases[] = {
    {"chat, plain", CHAT, "'choice':'required'", "",
     "{'model':'m','messages':[{'role':'user','content':'Hi'}]}"},
    {"chat, full", CHAT, FULL, "",
     "{'model':'m','messages':[{'role':'system','content':'S'},{'role':'user','content':'Hi'}],"
     "'tools':[{'type':'function','function':{'name':'f','parameters':{'type':'object'}}}],"
     "'tool_choice':{'type':'function','function':{'name':'f'}},'temperature':0.5,"
     "'max_tokens':99,'stream':true,'stream_options':{'include_usage':true}}"},
    {"responses, full", RESPONSES, FULL, "",
     "{'model':'m','instructions':'S','input':[{'role':'user','content':'Hi'}],"
     "'tools':[{'type':'function','name':'f','parameters':{'type':'object'},'strict':false}],"
     "'tool_choice':{'type':'function','name':'f'},'temperature':0.5,'max_output_tokens':99,"
     "'store':false,'include':['reasoning.encrypted_content'],'stream':true}"},
    {"anthropic, full", ANTHROPIC, FULL, "",
     "{'model':'claude-sonnet-4-5','system':'S','max_tokens':99,'temperature':0.5,'stream':true,"
     "'messages':[{'role':'user','content':[{'type':'text','text':'Hi'}]}],"
     "'tools':[{'name':'f','input_schema':{'type':'object'}}],"
     "'tool_choice':{'type':'tool','name':'f'},'cache_control':{'type':'ephemeral'}}"},
    {"gemini, full", GEMINI, FULL, "",
     "{'contents':[{'role':'user','parts':[{'text':'Hi'}]}],"
     "'systemInstruction':{'parts':[{'text':'S'}]},"
     "'tools':[{'functionDeclarations':[{'name':'f','parametersJsonSchema':{'type':'object'}}]}],"
     "'toolConfig':{'functionCallingConfig':{'mode':'ANY','allowedFunctionNames':['f']}},"
     "'generationConfig':{'temperature':0.5,'maxOutputTokens':99}}"},

    {"chat, native", CHAT, NATIVE, "/response_format",
     "{'type':'json_schema','json_schema':{'name':'answer','strict':true,'schema':" CLOSED "}}"},
    {"responses, native", RESPONSES, NATIVE, "/text/format",
     "{'type':'json_schema','name':'answer','strict':true,'schema':" CLOSED "}"},
    {"anthropic, native", ANTHROPIC, NATIVE, "/output_config/format",
     "{'type':'json_schema','schema':" CLOSED "}"},
    {"gemini, native", GEMINI, NATIVE, "/generationConfig/responseJsonSchema", CLOSED},
    {"gemini, native and forced", GEMINI, NATIVE "," FULL, "/generationConfig/responseMimeType",
     NULL},

    {"required by another name", TYPE("mistral"), "'tools':['f'],'choice':'required'",
     "/tool_choice", "'any'"},
    {"usage unasked", TYPE("mistral"), FULL, "/stream_options", NULL},
    {"only a name is enforced", TYPE("workers-ai"), "'tools':['f'],'choice':'required'",
     "/tool_choice/function/name", "'f'"},
    {"a name is ignored", TYPE("llamacpp"), "'tools':['f','g'],'choice':'g'", "/tool_choice",
     "'required'"},
    {"so its tool stands alone", TYPE("llamacpp"), "'tools':['f','g'],'choice':'g'",
     "/tools/0/function/name", "'g'"},
    {"none is ignored", TYPE("ollama"), "'tools':['f'],'choice':'none'", "/tools", NULL},
    {"JSON mode does not stream", TYPE("workers-ai"), NATIVE ",'stream':true", "/stream", NULL},
    {"the other limit", TYPE("azure"), FULL, "/max_completion_tokens", "99"},
    {"temperature while reasoning", RESPONSES, FULL ",'model':'gpt-5-mini'", "/temperature", NULL},
    {"temperature without reasoning", RESPONSES, FULL ",'model':'gpt-5.1'", "/temperature", "0.5"},
    {"temperature while thinking", ANTHROPIC, FULL ",'options':{'thinking':{'type':'adaptive'}}",
     "/temperature", NULL},
    {"no reasoning to include", RESPONSES, "'model':'gpt-4o'", "/include", NULL},
    {"limit above the budget", ANTHROPIC, "'options':{'thinking':{'budget_tokens':20000}}",
     "/max_tokens", "36000"},
    {"limit at the ceiling", ANTHROPIC, "'model':'claude-opus-4-1','stream':true", "/max_tokens",
     "32000"},

    {"options merge deeply", GEMINI,
     "'maxTokens':9,'temperature':1,'options':{'generationConfig':{'seed':1,'temperature':null}}",
     "/generationConfig", "{'maxOutputTokens':9,'seed':1}"},
    {"options replace, remove and add", CHAT,
     "'maxTokens':9,'options':{'mod\\u0065l':'n','max_tokens':null,'seed':12345678901234567890123}",
     "", "{'messages':[{'role':'user','content':'Hi'}],'model':'n','seed':12345678901234567890123}"},
    {"options alone", GEMINI, "'options':{'labels':{}}", "/labels", "{}"},
    {"tools of the options come last", RESPONSES,
     "'tools':['f'],'options':{'tools':[{'type':'web_search'}]}", "/tools/1/type", "'web_search'"},

    {"chat, files", CHAT, FILES(PNG "," PDF), "/messages/0/content",
     "[{'type':'text','text':'See'},"
     "{'type':'image_url','image_url':{'url':'data:image/png;base64,QQ=='}},"
     "{'type':'file','file':{'filename':'a.pdf','file_data':'data:application/pdf;base64,QQ=='}}]"},
    {"a document by URL", TYPE("mistral"), FILES(PDF_URL), "/messages/0/content/1",
     "{'type':'document_url','document_url':'https://a.example/d'}"},
    {"responses, files", RESPONSES, FILES(PNG_URL "," PDF_URL), "/input/0/content",
     "[{'type':'input_text','text':'See'},"
     "{'type':'input_image','detail':'auto','image_url':'https://a.example/p'},"
     "{'type':'input_file','file_url':'https://a.example/d'}]"},
    {"anthropic, files", ANTHROPIC, FILES(PNG "," PDF_URL), "/messages/0/content",
     "[{'type':'image','source':{'type':'base64','media_type':'image/png','data':'QQ=='}},"
     "{'type':'document','source':{'type':'url','url':'https://a.example/d'}},"
     "{'type':'text','text':'See'}]"},
    {"gemini, files", GEMINI, FILES(PDF "," PNG_URL), "/contents/0/parts",
     "[{'inlineData':{'mimeType':'application/pdf','data':'QQ=='}},"
     "{'fileData':{'mimeType':'image/png','fileUri':'https://a.example/p'}},{'text':'See'}]"},

    {"a foreign turn", CHAT, TURN("c"), "/messages/1",
     "{'role':'assistant','content':null,'tool_calls':[{'id':'c','type':'function',"
     "'function':{'name':'f','arguments':'{}'}}]}"},
    {"no null content", TYPE("workers-ai"), TURN("c"), "/messages/1/content", "''"},
    {"no reasoning to send", TYPE("deepseek"), TURN("c"), "/messages/1/reasoning_content", "''"},
    {"a turn between result and user", TYPE("mistral"), TURN("c"), "/messages/3/role",
     "'assistant'"},
    {"no signature to send", GEMINI, TURN("c"), "/contents/1/parts",
     "[{'functionCall':{'name':'f','args':{}},"
     "'thoughtSignature':'skip_thought_signature_validator'}]"},
    {"results before text", ANTHROPIC, TURN("c"), "/messages/2/content",
     "[{'type':'tool_result','tool_use_id':'c','content':'done'},{'type':'text','text':'More'}]"},
    {"an empty turn", ANTHROPIC, "'add':[{'user':'a'},{'assistant':' '},{'user':''}]", "/messages",
     "[{'role':'user','content':[{'type':'text','text':'a'},{'type':'text','text':'(empty)'}]}]"},
    {"roles must alternate", TYPE("vllm"), "'add':[{'user':'a'},{'user':'b'}]", "/messages",
     "[{'role':'user','content':'a\\n\\nb'}]"},
};
/* clang-format on */

START_TEST(requests_fit_the_provider)
{
    rig r;
    const char *want = request_cases[_i].want;
    rig_open(&r, request_cases[_i].settings);
    ck_assert_msg(rig_send(&r, request_cases[_i].request) == TENON_OK, "%s", r.error.message);
    assert_json_at(request_cases[_i].name, r.sent.body, request_cases[_i].pointer,
                   want ? rig_quote(&r, want) : NULL);
    rig_close(&r);
}
END_TEST

static const struct {
    const char *settings, *request, *want;
} refusal_cases[] = {
    {TYPE("azure"), FILES(PNG "," PDF),
     "attachment 2 (application/pdf): provider \"main\" takes no"},
    {CHAT, FILES(PDF_URL), "no PDF by `url`"},
    {TYPE("ollama"), FILES(PNG_URL), "no image by `url`"},
    {ANTHROPIC, FILES("{'type':'audio/mpeg','data':'QQ=='}"), "only images and PDFs"},
    {GEMINI, "'options':{'contents':[]}", "cannot set \"contents\""},
};

START_TEST(what_a_provider_cannot_take_is_refused)
{
    rig r;
    rig_open(&r, refusal_cases[_i].settings);
    ck_assert_int_eq(rig_send(&r, refusal_cases[_i].request), TENON_INVALID);
    assert_contains("message", str_of(r.error.message), refusal_cases[_i].want);
    ck_assert_uint_eq(r.sent.size, 0);
    rig_close(&r);
}
END_TEST

static const struct {
    const char *settings, *request, *path, *key_header, *key_prefix;
} address_cases[] = {
    {CHAT, "", "/chat/completions", "Authorization", "Bearer "},
    {RESPONSES, "", "/responses", "Authorization", "Bearer "},
    {TYPE("azure"), "", "/chat/completions", "api-key", ""},
    {TYPE("ollama") ",'protocol':'anthropic'", "", "/messages", "x-api-key", ""},
    {GEMINI, "'model':'models/g-2.5','stream':true", "/models/g-2.5:streamGenerateContent?alt=sse",
     "x-goog-api-key", ""},
    {GEMINI, "'model':'../a?b#\\u00e9'", "/models/..%2Fa%3Fb%23%C3%A9:generateContent",
     "x-goog-api-key", ""},
};

START_TEST(each_protocol_has_its_path_and_key_header)
{
    rig r;
    rig_open(&r, address_cases[_i].settings);
    rig_send(&r, address_cases[_i].request);
    assert_text("path", r.sent.url, address_cases[_i].path);
    assert_text("header", r.sent.key_header, address_cases[_i].key_header);
    assert_text("prefix", r.sent.key_prefix, address_cases[_i].key_prefix);
    rig_close(&r);
}
END_TEST

static const struct {
    const char *settings, *request, *call, *result;
} id_cases[] = {
    {TYPE("mistral"), TURN("call_1"), "/messages/1/tool_calls/0/id", "/messages/2/tool_call_id"},
    {RESPONSES, TURN("0123456789012345678901234567890123456789X"), "/input/1/call_id",
     "/input/2/call_id"},
    {ANTHROPIC, TURN("functions.f:0"), "/messages/1/content/0/id",
     "/messages/2/content/0/tool_use_id"},
    {ANTHROPIC, "'add':[{'user':'Go'},{'calls':['c']},{'calls':['c']}]", "/messages/3/content/0/id",
     "/messages/4/content/0/tool_use_id"},
};

START_TEST(an_id_that_would_be_refused_is_replaced_in_call_and_result)
{
    rig r;
    const json *body;
    rig_open(&r, id_cases[_i].settings);
    rig_send(&r, id_cases[_i].request);
    ck_assert_int_eq(json_load(&body, &r.memory, r.sent.body, NULL), TENON_OK);
    str id = json_string_copy(json_find(body, str_of(id_cases[_i].call)), &r.memory);
    ck_assert_uint_eq(id.len, 9);
    assert_text("result", json_inner(json_find(body, str_of(id_cases[_i].result))), id.ptr);
    rig_close(&r);
}
END_TEST

static const char *const protocols[] = {TYPE("mistral"), TYPE("vllm"), RESPONSES, ANTHROPIC,
                                        GEMINI};

START_TEST(a_body_that_grew_equals_one_written_at_once)
{
    static const char *const steps[] = {
        "'add':[{'user':'a'}],'system':'S'",
        "'add':[{'user':'b'},{'calls':['c','d']}],'system':'S','tools':['f']",
        "'add':[{'user':'e'}],'system':'S','options':{'seed':1}",
        "'add':[{'assistant':'f'},{'user':'g'}],'system':'T'",
        "'add':[{'calls':['c']}]",
    };
    rig r;
    rig_open(&r, protocols[_i]);
    for (size_t i = 0; i < COUNT(steps); i++) {
        rig fresh;
        rig_open(&fresh, protocols[_i]);
        memcpy(fresh.messages, r.messages, sizeof r.messages);
        fresh.message_count = r.message_count;
        rig_send(&fresh, steps[i]);
        rig_send(&r, steps[i]);
        assert_text(steps[i], r.sent.body, arena_copy(&fresh.memory, fresh.sent.body).ptr);
        rig_close(&fresh);
    }
    rig_close(&r);
}
END_TEST

START_TEST(messages_are_written_again_only_for_a_new_revision)
{
    rig r;
    rig_open(&r, CHAT);
    rig_send(&r, "");
    r.messages[0].text = STR("Changed");
    rig_send(&r, "'model':'n'");
    assert_json_at("kept", r.sent.body, "/messages/0/content", "\"Hi\"");
    rig_send(&r, "'revision':1");
    assert_json_at("revised", r.sent.body, "/messages/0/content", "\"Changed\"");
    rig_close(&r);
}
END_TEST

START_TEST(a_long_system_text_is_marked_for_the_cache)
{
    rig r;
    buf request = {0};
    rig_open(&r, ANTHROPIC);
    buf_printf(&request, "'system':'%03000d'", 0);
    rig_send(&r, buf_cstr(&request));
    assert_json_at("marked", r.sent.body, "/system/0/cache_control/type", "\"ephemeral\"");
    buf_puts(&request, ",'options':{'cache_control':null}");
    rig_send(&r, buf_cstr(&request));
    ck_assert_ptr_null(str_find(r.sent.body, STR("cache_control")));
    buf_free(&request);
    rig_close(&r);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, requests_fit_the_provider, request_cases);
    add_table_test(tests, what_a_provider_cannot_take_is_refused, refusal_cases);
    add_table_test(tests, each_protocol_has_its_path_and_key_header, address_cases);
    add_table_test(tests, an_id_that_would_be_refused_is_replaced_in_call_and_result, id_cases);
    add_table_test(tests, a_body_that_grew_equals_one_written_at_once, protocols);
    tcase_add_test(tests, messages_are_written_again_only_for_a_new_revision);
    tcase_add_test(tests, a_long_system_text_is_marked_for_the_cache);
}
