/* Providers, through the fake host: no socket is opened. */
#include "rig.h"

#include <stdlib.h>

#define KEY "sk-0123456789/abcdefghijklmnop"
#define BLANK "******************************"
#define PLAIN "'type':'plain','baseUrl':'http://h.invalid/v1'"

static fake_host *with_provider(const char *settings)
{
    buf quoted = {0};
    fake_host *f = fake_host_new(TEST_MODULE("probe"));
    if (settings)
        fake_add_provider(f, "p", requote(&quoted, settings));
    buf_free(&quoted);
    return f;
}

static const struct {
    const char *settings, *path, *message;
} faults[] = {
    {"{'type':'plian'}", "/type", "did you mean \"plain\"?"},
    {"{}", "", "needs a `type`; the types are \"plain\", \"acme\""},
    {"{'type':'plain'}", "", "needs a baseUrl"},
    {"{" PLAIN ",'modle':'x'}", "/modle", "did you mean \"model\"?"},
    {"{" PLAIN ",'model':1}", "/model", "must be a string"},
    {"{" PLAIN ",'maxRetries':-1}", "/maxRetries", "0"},
    {"{" PLAIN ",'headers':{'A':'b\\nC: d'}}", "/headers", "line break"},
    {"{'type':'plain','baseUrl':'h.invalid/v1'}", "/baseUrl", "must start with http"},
};

START_TEST(faulty_settings_name_their_field)
{
    fake_host *f = with_provider(NULL);
    buf quoted = {0};
    tenon_error err;
    str settings = str_of(requote(&quoted, faults[_i].settings));
    ck_assert_int_eq(tenon_scope_add_provider(fake_scope(f), "p", settings, &err), TENON_INVALID);
    assert_text(faults[_i].settings, str_of(err.path), faults[_i].path);
    assert_contains(faults[_i].settings, str_of(err.message), faults[_i].message);
    buf_free(&quoted);
    fake_host_free(f);
}
END_TEST

static const struct {
    const char *settings, *variable, *authorization;
    bool refused;
} keys[] = {
    {"{'type':'acme'}", " k\n", "\"Bearer k\"", false},
    {"{'type':'acme','baseUrl':'https://ACME.invalid:443/v2'}", "k", "\"Bearer k\"", false},
    {"{'type':'acme','apiKey':'own'}", "k", "\"Bearer own\"", false},
    {"{'type':'acme','apiKey':null}", "k", "\"Bearer k\"", false},
    {"{'type':'acme','headers':{'authorization':'Token t'}}", "", "\"Token t\"", false},
    {"{'type':'acme','baseUrl':'https://other.invalid'}", "k", NULL, false},
    {"{'type':'acme','baseUrl':'http://acme.invalid/v1'}", "k", NULL, false},
    {"{'type':'cloud','baseUrl':'https://a.cloud.invalid'}", "k", "\"Bearer k\"", false},
    {"{'type':'cloud','baseUrl':'https://notcloud.invalid'}", "k", NULL, false},
    {"{" PLAIN ",'apiKey':''}", "k", NULL, false},
    {"{'type':'acme'}", "", NULL, true},
    {"{'type':'acme','apiKey':''}", "k", NULL, true},
};

START_TEST(a_key_goes_to_its_own_origin_only)
{
    setenv("ACME_KEY", keys[_i].variable, 1);
    fake_host *f = with_provider(keys[_i].settings);
    fake_add_reply(f, (fake_reply){0});
    assert_failure(keys[_i].settings, fake_run(f, "test/probe", "{\"provider\":\"\"}"),
                   keys[_i].refused ? "provider_auth" : NULL, "ACME_KEY");
    ck_assert_uint_eq(fake_request_count(f), !keys[_i].refused);
    if (!keys[_i].refused)
        assert_json_at(keys[_i].settings, fake_request_at(f, 0)->headers, "/authorization",
                       keys[_i].authorization);
    fake_host_free(f);
}
END_TEST

START_TEST(nodes_see_the_modules_fields_and_no_others)
{
    setenv("ACME_KEY", "k", 1);
    fake_host *f =
        with_provider("{'type':'plain','baseUrl':'http://h.invalid/v1/?v=1','apiKey':'k',"
                      "'model':'m'}");
    fake_add_reply(f, (fake_reply){0});
    fake_add_reply(f, (fake_reply){0});
    ck_assert(!fake_run(f, "test/probe", "{\"provider\":\"acme\"}"));
    assert_text("by type", fake_request_at(f, 0)->url, "https://acme.invalid/v1/chat");
    ck_assert(!fake_run(f, "test/probe", "{\"provider\":\"\",\"path\":\"/chat?alt=sse&v=2\"}"));
    assert_text("query", fake_request_at(f, 1)->url, "http://h.invalid/v1/chat?v=1&alt=sse");
    assert_json("settings", fake_output(f, "settings"), "{\"type\":\"plain\",\"model\":\"m\"}");

    fake_add_provider(f, "q", "{\"type\":\"acme\"}");
    assert_failure("two", fake_run(f, "test/probe", "{\"provider\":\"\"}"), "invalid_input",
                   "the providers are \"p\", \"q\"");
    str schema = tenon_host_provider_schema(fake_real_host(f));
    assert_json_at("schema", schema, "/properties/type/enum", "[\"plain\",\"acme\",\"cloud\"]");
    assert_json_at("schema", schema, "/properties/model/type", "\"string\"");
    fake_host_free(f);
}
END_TEST

static const struct {
    const char *headers;
    size_t requests;
    double least, most; /* of the second wait */
} waits[] = {
    {NULL, 3, 0.75, 1},
    {"Retry-After: 1.5\n", 3, 1.5, 1.5},
    {"Retry-After: 9\nretry-after-ms: 20\n", 3, 0.02, 0.02},
    {"Retry-After: soon\n", 3, 0.75, 1},
    {"Retry-After: Wed, 21 Oct 2015 07:28:00 GMT\n", 3, 0.75, 1},
    {"Retry-After: Fri, 01 Jan 2100 00:00:00 GMT\n", 1, 0, 0},
    {"Retry-After: 121\n", 1, 0, 0},
    {"x-should-retry: false\n", 1, 0, 0},
};

START_TEST(a_retry_waits_as_the_server_asks)
{
    fake_host *f = with_provider("{" PLAIN "}");
    for (int i = 0; i < 3; i++)
        fake_add_reply(f, (fake_reply){.status = 503, .headers = waits[_i].headers});
    ck_assert(!fake_run(f, "test/probe", "{\"provider\":\"p\"}"));
    ck_assert_uint_eq(fake_request_count(f), waits[_i].requests);
    double wait = 0;
    tenon_json_double(&wait, fake_events(f, "retry"), "/1/wait");
    ck_assert_msg(wait >= waits[_i].least && wait <= waits[_i].most, "waited %g", wait);
    fake_host_free(f);
}
END_TEST

static const struct {
    const char *name, *key;
    fake_reply reply;
    const char *want;
} echoes[] = {
    {"error", KEY, {.status = 401, .body = "bad " KEY}, "\"bad " BLANK "\""},
    {"escaped", KEY, {.status = 401, .body = "sk-0123456789\\/abcdefghijklmnop"}, "\"*" BLANK "\""},
    {"stream", KEY, {.body = "a " KEY " sk-01", .split = 1}, "\"a " BLANK " sk-01\""},
    {"short key, error", "password", {.status = 401, .body = "password"}, "\"********\""},
    {"short key, answer", "password", {.body = "password"}, "\"password\""},
    {"dummy key", "ollama", {.status = 404, .body = "ollama pull"}, "\"ollama pull\""},
};

START_TEST(an_echoed_key_is_blanked)
{
    setenv("ACME_KEY", echoes[_i].key, 1);
    fake_host *f = with_provider(NULL);
    fake_add_reply(f, echoes[_i].reply);
    ck_assert(!fake_run(f, "test/probe", "{\"provider\":\"acme\",\"stream\":true}"));
    assert_text(echoes[_i].name, fake_output(f, "data"), echoes[_i].want);
    fake_host_free(f);
}
END_TEST

START_TEST(a_listener_may_cancel)
{
    fake_host *f = with_provider("{" PLAIN "}");
    fake_add_reply(f, (fake_reply){0});
    fake_add_reply(f, (fake_reply){.failure = "network"});
    fake_cancel_on(f, "retry");
    assert_failure("cancel", fake_run(f, "test/probe", "{\"provider\":\"p\",\"times\":2}"),
                   "cancelled", "");
    assert_json_at("end", fake_events(f, "node_end"), "/0/code", "\"cancelled\"");
    assert_json_at("end", fake_events(f, "node_end"), "/0/usage/calls", "1");
    fake_host_free(f);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, faulty_settings_name_their_field, faults);
    add_table_test(tests, a_key_goes_to_its_own_origin_only, keys);
    tcase_add_test(tests, nodes_see_the_modules_fields_and_no_others);
    add_table_test(tests, a_retry_waits_as_the_server_asks, waits);
    add_table_test(tests, an_echoed_key_is_blanked, echoes);
    tcase_add_test(tests, a_listener_may_cancel);
}
