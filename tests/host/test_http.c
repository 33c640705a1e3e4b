/* The built-in transport, against the scripted server. */
#include "rig.h"

#include <stdlib.h>
#include <time.h>

static const struct {
    const char *name;
    server_reply reply;
    const char *fields, *code, *message;
} failures[] = {
    {"no silent second POST", {.ending = SERVER_DROP}, ",'maxRetries':0", "network", "no reply"},
    {"cut", {.body = "ab", .ending = SERVER_CUT}, ",'maxRetries':0", "network", "was whole"},
    {"silent",
     {.body = "ab", .ending = SERVER_STALL},
     ",'maxRetries':0,'idleTimeout':1",
     "timeout",
     "nothing arrived for 1 s"},
    {"no redirect", {.status = 307, .headers = "Location: /other\r\n"}, "", NULL, NULL},
};

START_TEST(a_providers_request_is_sent_once)
{
    server_reply replies[] = {{0}, failures[_i].reply};
    server *s = server_start(replies, COUNT(replies));
    rig r = rig_new(NULL);
    rig_provider(r, s, failures[_i].fields);
    tenon_run *run = rig_run(r, "test/probe", "{'provider':'p','times':2}");
    assert_failure(failures[_i].name, tenon_run_failure(run), failures[_i].code,
                   failures[_i].message);
    ck_assert_uint_eq(server_request_count(s), 2);
    ck_assert_uint_eq(server_request_at(s, 1)->connection, 0);
    tenon_host_free(r.host);
    server_stop(s);
}
END_TEST

START_TEST(a_stream_ends_without_waiting_for_the_server)
{
    server *s =
        server_start(&(server_reply){.body = "abcEND", .chunk = 3, .ending = SERVER_STALL}, 1);
    rig r = rig_new(NULL);
    rig_provider(r, s, "");
    assert_output(rig_run(r, "test/probe", "{'provider':'p','stream':true}"), "data", "'abcEND'");
    tenon_host_free(r.host);
    server_stop(s);
}
END_TEST

static void run_many(rig r, size_t count)
{
    tenon_node *node = rig_node(r, "test/probe", "{'provider':'p'}");
    tenon_group *group = rig_group(r, (tenon_group_options){0});
    for (size_t i = 0; i < count; i++)
        rig_start(node, group, NULL);
    tenon_host_run(r.host);
    ck_assert_uint_eq(tenon_group_usage(group).calls, count);
}

START_TEST(requests_queue_behind_the_concurrency_limit)
{
    server *s = server_start(&(server_reply){.delay_ms = 10}, 1);
    rig r = rig_new(NULL);
    rig_provider(r, s, ",'maxConcurrency':3");
    run_many(r, 20);
    ck_assert_uint_le(server_peak(s), 3);
    tenon_host_free(r.host);
    server_stop(s);
}
END_TEST

START_TEST(hundreds_of_requests_are_in_flight_at_once)
{
    server *s = server_start(&(server_reply){.ending = SERVER_STALL}, 1);
    rig r = rig_new(NULL);
    rig_provider(r, s, "");
    tenon_node *node = rig_node(r, "test/probe", "{'provider':'p'}");
    for (int i = 0; i < 250; i++)
        rig_start(node, NULL, NULL);
    rig_await_requests(r, s, 250);
    ck_assert_uint_eq(server_request_count(s), 250);
    tenon_host_free(r.host);
    server_stop(s);
}
END_TEST

/* Timed from before the first request, since a slow machine can only lengthen that. */
static const struct {
    const char *fields;
    server_reply first;
} paces[] = {
    {",'requestsPerMinute':600", {0}},
    {",'tokensPerMinute':60000,'maxConcurrency':1", {0}},
    {",'maxConcurrency':1", {.status = 429, .headers = "Retry-After: 0.2\r\n"}},
};

START_TEST(requests_are_held_back_by_rates_and_by_a_429)
{
    server_reply replies[] = {paces[_i].first, {0}};
    server *s = server_start(replies, COUNT(replies));
    rig r = rig_new(NULL);
    rig_provider(r, s, paces[_i].fields);
    struct timespec start;
    tenon_host_step(r.host);
    clock_gettime(CLOCK_MONOTONIC, &start);
    run_many(r, 3);
    uint64_t start_ms = (uint64_t)start.tv_sec * 1000 + (uint64_t)start.tv_nsec / 1000000;
    ck_assert_uint_ge(server_request_at(s, paces[_i].first.status ? 1 : 2)->at_ms, start_ms + 190);
    tenon_host_free(r.host);
    server_stop(s);
}
END_TEST

START_TEST(a_refused_connection_names_the_origin_alone)
{
    server *s = server_start(&(server_reply){0}, 1);
    rig r = rig_new(NULL);
    tenon_node *node =
        rig_node(r, "http/request", "{'url':'http://me:secret@%s/a?secret'}", server_url(s) + 7);
    server_stop(s);
    const tenon_failure *failure = tenon_run_wait(rig_start(node, NULL, NULL));
    assert_failure("refused", failure, "network", ": cannot connect");
    ck_assert(failure->retryable && !str_find(failure->message, STR("secret")));
    tenon_host_free(r.host);
}
END_TEST

START_TEST(loopback_passes_by_a_proxy)
{
    server *s = server_start(&(server_reply){0}, 1), *proxy = server_start(&(server_reply){0}, 1);
    setenv("http_proxy", server_url(proxy), 1);
    unsetenv("no_proxy");
    unsetenv("NO_PROXY");
    rig r = rig_new(NULL);
    assert_output(rig_run(r, "http/request", "{'url':'%s'}", server_url(s)), "status", "200");
    ck_assert_uint_eq(server_request_count(proxy), 0);
    tenon_host_free(r.host);
    server_stop(s);
    server_stop(proxy);
}
END_TEST

START_TEST(a_redirect_keeps_headers_within_its_origin)
{
    server *other = server_start(&(server_reply){.body = "1"}, 1);
    buf away = {0};
    buf_printf(&away, "Location: %s/c\r\n", server_url(other));
    server_reply replies[] = {{.status = 307, .headers = "Location: b\r\n"},
                              {.status = 302, .headers = buf_cstr(&away), .body = "moved"},
                              {.status = 302, .headers = "Location: /\r\n"}};
    server *s = server_start(replies, COUNT(replies));
    rig r = rig_new(NULL);
    tenon_run *run =
        rig_run(r, "http/request",
                "{'url':'%s/x/a','method':'post','body':1,'headers':{'X-K':'k'}}", server_url(s));
    assert_output(run, "body", "1");
    assert_text("target", server_request_at(s, 1)->target, "/x/b");
    assert_text("kept", server_header(server_request_at(s, 1), "x-k"), "k");
    assert_text("body", server_request_at(s, 1)->body, "1");
    assert_text("method", server_request_at(other, 0)->method, "GET");
    ck_assert(!server_header(server_request_at(other, 0), "x-k").ptr);

    run = rig_run(r, "http/request", "{'url':'%s'}", server_url(s));
    assert_failure("loop", tenon_run_failure(run), "limit_exceeded", "10 redirects");
    tenon_host_free(r.host);
    server_stop(s);
    server_stop(other);
    buf_free(&away);
}
END_TEST

START_TEST(a_reply_past_the_limit_is_refused)
{
    size_t size = (64 << 20) + 1;
    char *body = calloc(1, size);
    server *s = server_start(&(server_reply){.body = body, .body_len = size, .chunk = 1 << 20}, 1);
    rig r = rig_new(NULL);
    tenon_run *run = rig_run(r, "http/request", "{'url':'%s'}", server_url(s));
    assert_failure("large", tenon_run_failure(run), "limit_exceeded", "64 MiB");
    tenon_host_free(r.host);
    server_stop(s);
    free(body);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_providers_request_is_sent_once, failures);
    tcase_add_test(tests, a_stream_ends_without_waiting_for_the_server);
    tcase_add_test(tests, requests_queue_behind_the_concurrency_limit);
    tcase_add_test(tests, hundreds_of_requests_are_in_flight_at_once);
    add_table_test(tests, requests_are_held_back_by_rates_and_by_a_429, paces);
    tcase_add_test(tests, a_refused_connection_names_the_origin_alone);
    tcase_add_test(tests, loopback_passes_by_a_proxy);
    tcase_add_test(tests, a_redirect_keeps_headers_within_its_origin);
    tcase_add_test(tests, a_reply_past_the_limit_is_refused);
}
