/* Keys never leave `tenon serve`, and are never lost in a save. */
#include "client.h"
#include "support/random.h"
#include "support/server.h"

#include <stdlib.h>

#define KEY "sk-test-4f9a1c77e2"
#define STAND_IN "hidden-key-0123456789abcdef"

/* In `shown`, "@" is a stand-in. NULL: the text is shown as it is. */
static const struct {
    const char *text, *shown;
} texts[] = {
    {"providers: {a: {apiKey: " KEY "}}", "providers: {a: {apiKey: @}}"},
    {"{\n  \"apiKey\" : \"a \\\"b\",\n  \"n\": 1}", "{\n  \"apiKey\" : \"@\",\n  \"n\": 1}"},
    {"\xEF\xBB\xBF# apiKey: x\r\nnodes: [broken\r\n",
     "\xEF\xBB\xBF# apiKey: @\r\nnodes: [broken\r\n"},
    {"type: ollama\napiKey: ollama # a dummy", "type: ollama\napiKey: @ # a dummy"},
    {"apiKey: 1234", "apiKey: @"},
    {"apiKey: correct horse, battery}\nn: 1", "apiKey: @\nn: 1"},
    {"apiKey: 'it''s #1'", "apiKey: '@'"},
    {"{n: 1,\n apiKey: x, m: 2}", "{n: 1,\n apiKey: @, m: 2}"},
    {"apiKey: &shared >-\n  ab\n  cd\nn: 1", "apiKey: &shared >-\n  @\n  @\nn: 1"},
    {"- apiKey:\r\n    ab\r\n    cd\r\n  n: 1", "- apiKey:\r\n    @\r\n    @\r\n  n: 1"},
    {"apiKey: # ours\n  \"ab\"", "apiKey: # ours\n  \"@\""},
    {"a: {b: &k ab}\napiKey: *k", "a: {b: &k @}\napiKey: *k"},
    {"apiKey: ${env.UNSET ?? \"ab\"}", "apiKey: ${env.UNSET ?? \"@\"}"},
    {"apiKey: ab${env.UNSET}", "apiKey: @${env.UNSET}"},
    {"headers:\n  Authorization: 'Bearer ab'", "headers:\n  Authorization: 'Bearer @'"},
    {"Authorization: Digest a=\"b\", c=d", "Authorization: @"},
    {"secret:\n  x-api-key: ab", "secret:\n  x-api-key: @"},
    {"env: {GITHUB_TOKEN: " KEY "}\nother: " KEY, "env: {GITHUB_TOKEN: @}\nother: @"},
    {"url: https://a.example/?key=" KEY "&n=1", "url: https://a.example/?key=@&n=1"},
    {"url: https://a.example/?api_key=ab&n=1", "url: https://a.example/?api_key=@&n=1"},
    {"url: postgres://me:ab@db/shop", "url: postgres://me:@@db/shop"},
    {"args: [-H, 'Authorization: Bearer ab']", "args: [-H, 'Authorization: Bearer @']"},
    {"args: [--api-key, ab, --token=cd]", "args: [--api-key, @, --token=@]"},
    {"args:\n- --token\n- ab\n", "args:\n- --token\n- @\n"},
    {"issueKey: SHOP-1042\nmaxTokens: 12345678\ntokenUrl: https://a.example/oauth2/token", NULL},
    {"apiKey: ${env.UNSET}\nAuthorization: Bearer ${login.body.token}", NULL},
    {"apiKey:\nmodel: m\nuseToken: true\nsecret: null", NULL},
    {"apiKey:\n\nm\n", NULL},
    {"password: {type: string}\ntoken:\n  uses: core/value", NULL},
    {"systemPrompt: 'Give the password: whatever it is'", NULL},
};

START_TEST(a_key_in_a_file_stays_on_the_server_and_survives_a_save)
{
    client c = client_start();
    program_write(&c.program, "served/p.yaml", texts[_i].text);
    ck_assert_int_eq(client_read(&c), 200);
    const char *text = client_string(&c, "/text"), *rest = text;
    buf shown = {0};
    for (const char *at; (at = strstr(rest, "hidden-key-")); rest = at + strlen(STAND_IN))
        buf_printf(&shown, "%.*s@", (int)(at - rest), rest);
    buf_puts(&shown, rest);
    ck_assert_str_eq(buf_cstr(&shown), texts[_i].shown ? texts[_i].shown : texts[_i].text);
    ck_assert_int_eq(client_save(&c, text, client_string(&c, "/revision")), 200);
    client_assert_file(&c, "served/p.yaml", texts[_i].text);
    buf_free(&shown);
    client_stop(&c);
}
END_TEST

START_TEST(a_file_of_countless_keys_is_refused)
{
    client c = client_start();
    buf text = {0};
    for (int i = 0; i < 2000; i++)
        buf_printf(&text, "- apiKey: " KEY "%d\n", i);
    program_write(&c.program, "served/p.yaml", buf_cstr(&text));
    ck_assert_int_eq(client_read(&c), 413);
    buf_free(&text);
    client_stop(&c);
}
END_TEST

START_TEST(a_stand_in_from_another_server_is_not_saved)
{
    client c = client_start();
    ck_assert_int_eq(client_save(&c, "apiKey: " STAND_IN, NULL), 400);
    client_stop(&c);
}
END_TEST

START_TEST(any_text_is_saved_as_it_was_read)
{
    static const char *const pieces[] = {
        "apiKey",      ":",        " ",      "\n", "\"",      "'",          "\\",     KEY,
        "n",           "=",        "${env.", "}",  "Bearer ", "token: ",    "a1b2c3", "\t",
        "hidden-key-", "\xC3\xA9", "#",      "&",  "*",       "{",          ",",      "|",
        "--",          "://",      "@",      "??", "\r",      "\napiKey: ", "&n ",    "*n",
    };
    client c = client_start();
    uint64_t seed = 7;
    buf text = {0};
    for (int round = 0; round < 400; round++) {
        text.len = 0;
        for (size_t left = random_below(&seed, 30); left; left--)
            buf_puts(&text, RANDOM_ITEM(&seed, pieces));
        program_write(&c.program, "served/p.yaml", buf_cstr(&text));
        ck_assert_int_eq(client_read(&c), 200);
        ck_assert_int_eq(
            client_save(&c, client_string(&c, "/text"), client_string(&c, "/revision")), 200);
        client_assert_file(&c, "served/p.yaml", buf_cstr(&text));
    }
    buf_free(&text);
    client_stop(&c);
}
END_TEST

START_TEST(a_run_shows_no_key_from_the_environment)
{
    setenv("SHOP_API_KEY", "first-4f9a\"1c77e2", 1);
    setenv("LLM", "second-4f9a1c77e2", 1);
    client c = client_start();
    client_call(&c, "POST", "/api/runs",
                client_draft(&c,
                             "providers: {a: {type: ollama, model: m, apiKey: '${env.LLM}'}}\n"
                             "nodes: {}\noutputs: {a: '${env.SHOP_API_KEY}', b: '${env.LLM}'}",
                             ""));
    assert_json_at("report", client_last_event(&c), "/report/status", "\"success\"");
    ck_assert_msg(!str_find(c.body, STR("4f9a")), "%s", c.body.ptr);
    client_stop(&c);
}
END_TEST

START_TEST(a_run_shows_no_key_of_a_file_that_it_uses)
{
    client c = client_start();
    program_write(&c.program, "served/used.yaml", "nodes: {}\noutputs: {apiKey: " KEY "}");
    client_call(&c, "POST", "/api/runs", client_draft(&c, "nodes: {a: {uses: ./used.yaml}}", ""));
    assert_contains("report", client_last_event(&c), "\"apiKey\":\"hidden-key-");
    ck_assert_msg(!str_find(c.body, STR(KEY)), "%s", c.body.ptr);
    client_stop(&c);
}
END_TEST

START_TEST(a_fault_does_not_quote_a_short_key)
{
    client c = client_start();
    program_write(&c.program, "served/p.yaml",
                  "providers: {a: {type: ollama, model: m, apiKey: 07731}}\nnodes: {}");
    client_read(&c);
    client_call(&c, "POST", "/api/check", client_draft(&c, client_string(&c, "/text"), ""));
    assert_contains("fault", c.body, "not hidden-key-");
    client_stop(&c);
}
END_TEST

START_TEST(a_fault_about_urls_is_not_taken_for_a_quotation)
{
    setenv("API", "https://shop.example/v1", 1);
    client c = client_start();
    client_call(
        &c, "POST", "/api/check",
        client_draft(&c,
                     "providers: {a: {type: vllm, model: '${env.API}', baseUrl: 'ftp://a'}}\n"
                     "nodes: {}",
                     ""));
    assert_contains("fault", c.body, "http:// or https://");
    client_stop(&c);
}
END_TEST

START_TEST(a_short_key_is_hidden_in_a_failure_and_not_in_an_answer)
{
    static const server_reply script[] = {
        {.status = 401, .body = "{\"error\":{\"message\":\"wrong key: open\"}}"}};
    server *model = server_start(script, COUNT(script));
    setenv("SERVER", server_url(model), 1);
    client c = client_start();
    client_call(&c, "POST", "/api/runs",
                client_draft(&c,
                             "providers:\n"
                             "  a: {type: vllm, model: m, baseUrl: '${env.SERVER}', apiKey: open}\n"
                             "nodes:\n"
                             "  door: {uses: core/value, with: {value: open}}\n"
                             "  ask: {uses: ai/chat, needs: [door], with: {input: Hi}}",
                             ""));
    assert_json_at("answer", client_last_event(&c), "/report/nodes/door/value", "\"open\"");
    assert_contains("failure", c.body, "wrong key: hidden-key-");
    ck_assert_msg(!str_find(c.body, STR("key: open")), "%s", c.body.ptr);
    client_stop(&c);
    server_stop(model);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_key_in_a_file_stays_on_the_server_and_survives_a_save, texts);
    tcase_add_test(tests, a_file_of_countless_keys_is_refused);
    tcase_add_test(tests, a_stand_in_from_another_server_is_not_saved);
    tcase_add_test(tests, any_text_is_saved_as_it_was_read);
    tcase_add_test(tests, a_run_shows_no_key_from_the_environment);
    tcase_add_test(tests, a_run_shows_no_key_of_a_file_that_it_uses);
    tcase_add_test(tests, a_fault_does_not_quote_a_short_key);
    tcase_add_test(tests, a_fault_about_urls_is_not_taken_for_a_quotation);
    tcase_add_test(tests, a_short_key_is_hidden_in_a_failure_and_not_in_an_answer);
}
