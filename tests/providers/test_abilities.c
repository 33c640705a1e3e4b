#include "rig.h"
#include "support/test.h"

#define CLAUDE(model) "'type':'anthropic','model':'claude-" model "'"

/* `want` has a letter for each of tools, force, native and both. */
static const struct {
    const char *settings, *options, *want;
} ability_cases[] = {
    {"'type':'openai-compatible','model':'claude-opus-5-5'", "{}", "TF"},
    {"'type':'openai','model':'gpt-5.6'", "{}", "TFNB"},
    {"'type':'openai','model':'gpt-5.6','protocol':'openai-compatible'", "{}", "N"},
    {"'type':'azure','model':'gpt-6-mini'", "{'reasoning_effort':'none'}", "TFNB"},
    {"'type':'openai','model':'gpt-3.5-turbo'", "{}", "TF"},
    {CLAUDE("3-5-haiku-latest"), "{}", "TF"},
    {CLAUDE("sonnet-4-20250514"), "{}", "TF"},
    {CLAUDE("opus-4-1"), "{}", "TFNB"},
    {CLAUDE("sonnet-4-5"), "{'thinking':{'type':'enabled','budget_tokens':1024}}", "TNB"},
    {CLAUDE("sonnet-4-6"), "{'thinking':{'type':'adaptive'}}", "TFNB"},
    {CLAUDE("opus-5"), "{}", "TFNB"},
    {CLAUDE("opus-5-5"), "{}", "TNB"},
    {CLAUDE("haiku-5-5"), "{}", "TFNB"},
    {CLAUDE("mythos"), "{}", "TNB"},
    {"'type':'openrouter','model':'anthropic/claude-sonnet-5.6'", "{}", "TNB"},
    {"'type':'gemini','model':'gemini-2.5-flash'", "{}", "TFN"},
    {"'type':'gemini','model':'gemini-3.1-pro'", "{}", "TFNB"},
    {"'type':'ollama','model':'qwen3:8b'", "{}", "TN"},
    {"'type':'ollama','model':'gpt-oss:120b-cloud'", "{}", "T"},
    {"'type':'groq','model':'openai/gpt-oss-20b'", "{}", "TFN"},
    {"'type':'deepseek','model':'deepseek-v4'", "{}", "T"},
    {"'type':'deepseek','model':'deepseek-v4'", "{'thinking':{'type':'disabled'}}", "TF"},
    {"'type':'moonshot','model':'kimi-k2.6'", "{}", "TN"},
    {"'type':'workers-ai','model':'@cf/meta/llama'", "{}", "TFN"},
    {"'type':'openai','model':'m','capabilities':{'tools':false}", "{}", "N"},
    {"'type':'ollama','model':'m','capabilities':{'forceTool':true}", "{}", "TFN"},
    {"'type':'groq','model':'m','capabilities':{'nativeSchemaWithTools':true}", "{}", "TFNB"},
};

START_TEST(abilities_follow_model_options_and_overrides)
{
    rig r;
    const json *options;
    ck_assert_int_eq(rig_open(&r, ability_cases[_i].settings), TENON_OK);
    json_load(&options, &r.memory, str_of(rig_quote(&r, ability_cases[_i].options)), NULL);
    abilities can = provider_abilities(r.provider, provider_model(r.provider), options);
    r.text.len = 0;
    buf_printf(&r.text, "%s%s%s%s", can.tools ? "T" : "", can.force_tool ? "F" : "",
               can.native_schema ? "N" : "", can.native_schema_with_tools ? "B" : "");
    assert_text(ability_cases[_i].settings, buf_str(&r.text), ability_cases[_i].want);
    rig_close(&r);
}
END_TEST

static const struct {
    const char *settings, *want;
} refusal_cases[] = {
    {"'type':'acme'", "\"acme\" is unknown"},
    {"'type':'openai','protocol':'grpc'", "\"grpc\" is unknown"},
    {"'type':'openai','capabilities':{'tools':false,'forceTool':true}", "while tools is false"},
    {"'type':'xai','capabilities':{'nativeSchema':false,'nativeSchemaWithTools':true}",
     "while nativeSchema is false"},
};

START_TEST(faulty_settings_are_refused)
{
    rig r;
    ck_assert_int_eq(rig_open(&r, refusal_cases[_i].settings), TENON_INVALID);
    assert_contains("message", str_of(r.error.message), refusal_cases[_i].want);
    rig_close(&r);
}
END_TEST

START_TEST(every_type_opens_and_writes_json)
{
    size_t count = 0;
    for (const tenon_provider_type *type; (type = provider_type_at(count)); count++) {
        rig r;
        buf settings = {0};
        buf_printf(&settings, "'type':'%s','model':'m'", type->name);
        ck_assert_int_eq(rig_open(&r, buf_cstr(&settings)), TENON_OK);
        ck_assert_int_eq(rig_send(&r, "'tools':['f'],'native':{'type':'string'}"), TENON_OK);
        assert_json_at(type->name, r.sent.body, "/no-such-member", NULL);
        assert_text(type->name, r.sent.provider, "main");
        buf_free(&settings);
        rig_close(&r);
    }
    ck_assert_uint_eq(count, 16);
    assert_json_at("schema", str_of(provider_schema), "/properties/model/type", "\"string\"");
}
END_TEST

START_TEST(cost_follows_the_price)
{
    rig r;
    rig_open(&r, "'type':'groq','price':{'input':2,'output':10,'cachedInput':0.5}");
    rig_send(&r, "");
    rig_reply(&r, 200,
              "{'choices':[{'message':{'content':''}}],'usage':{'prompt_tokens':3000000,"
              "'completion_tokens':500000,'cached_tokens':1000000}}");
    ck_assert(r.reply->usage.priced);
    ck_assert_uint_eq(r.reply->usage.calls, 1);
    ck_assert_double_eq(r.reply->usage.cost, 9.5);
    rig_close(&r);
}
END_TEST

START_TEST(a_grammar_is_not_read_by_the_model)
{
    rig local, hosted;
    rig_open(&local, TYPE("llamacpp"));
    rig_open(&hosted, GEMINI);
    ck_assert(provider_abilities(local.provider, STR("m"), NULL).native_is_unseen);
    ck_assert(!provider_abilities(hosted.provider, STR("m"), NULL).native_is_unseen);
    rig_close(&local);
    rig_close(&hosted);
}
END_TEST

static const struct {
    const char *settings;
    bool prefers_native;
} preference_cases[] = {
    {TYPE("llamacpp"), true},
    {TYPE("llamacpp") ",'protocol':'anthropic'", false},
    {TYPE("llamacpp") ",'capabilities':{'forceTool':true}", false},
    {TYPE("vllm"), false},
};

START_TEST(a_grammar_is_preferred_to_forcing_that_allows_prose)
{
    rig r;
    rig_open(&r, preference_cases[_i].settings);
    ck_assert_int_eq(provider_abilities(r.provider, STR("m"), NULL).prefers_native,
                     preference_cases[_i].prefers_native);
    rig_close(&r);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_grammar_is_preferred_to_forcing_that_allows_prose, preference_cases);
    add_table_test(tests, abilities_follow_model_options_and_overrides, ability_cases);
    add_table_test(tests, faulty_settings_are_refused, refusal_cases);
    tcase_add_test(tests, every_type_opens_and_writes_json);
    tcase_add_test(tests, a_grammar_is_not_read_by_the_model);
    tcase_add_test(tests, cost_follows_the_price);
}
