/* Who may call `tenon serve`, with what, and the page that it serves. */
#include "client.h"

#include <stdio.h>
#include <stdlib.h>

#define TOKEN "Authorization: Bearer %s\r\n"

static const struct {
    const char *name, *headers;
    int status;
} header_cases[] = {
    {"an address", "Host: 127.0.0.1:1\r\n" TOKEN, 200},
    {"an IPv6 address", "Host: [::1]:1\r\n" TOKEN, 200},
    {"its own page", "Host: LocalHost:9\r\nOrigin: http://localhost:9\r\n" TOKEN, 200},
    {"no token", "Host: localhost\r\nX-Other: %s\r\n", 401},
    {"a longer token", "Host: localhost\r\nAuthorization: Bearer %s0\r\n", 401},
    {"a wrong token", "Host: localhost\r\nAuthorization: Bearer %.31sx\r\n", 401},
    {"no Host", TOKEN, 403},
    {"another name", "Host: other.example\r\n" TOKEN, 403},
    {"a name that starts alike", "Host: 127.0.0.1.other.example\r\n" TOKEN, 403},
    {"another origin", "Host: localhost\r\nOrigin: http://other.example\r\n" TOKEN, 403},
    {"another port's page", "Host: localhost:9\r\nOrigin: http://localhost:8\r\n" TOKEN, 403},
    {"a sandboxed page", "Host: localhost\r\nOrigin: null\r\n" TOKEN, 403},
    {"a large body", "Host: localhost\r\nContent-Length: 8388609\r\n" TOKEN, 413},
    {"a body in chunks", "Host: localhost\r\nTransfer-Encoding: chunked\r\n" TOKEN, 411},
};

START_TEST(headers_decide_who_is_answered)
{
    client c = client_start();
    char headers[256];
    snprintf(headers, sizeof headers, header_cases[_i].headers, c.token);
    client_finish(&c, client_send(&c, "GET", "/api/runs", headers, NULL), &(buf){0});
    ck_assert_msg(c.status == header_cases[_i].status, "%s: %d", header_cases[_i].name, c.status);
    client_stop(&c);
}
END_TEST

START_TEST(each_documented_call_exists_and_needs_the_token)
{
    client c = client_start();
    const json *document = NULL;
    size_t calls = 0;
    ck_assert_int_eq(client_call(&c, "GET", "/api/openapi.json", NULL), 200);
    ck_assert_int_eq(json_load(&document, &c.memory, c.body, NULL), TENON_OK);
    JSON_EACH (item, json_get(document, "paths")) {
        const char *path = json_string_copy(json_key(item), &c.memory).ptr;
        JSON_EACH (operation, item) {
            const json *key = json_key(operation);
            const char *method = json_string_is(key, "get")   ? "GET"
                                 : json_string_is(key, "put") ? "PUT"
                                                              : "POST";
            client_call(&c, method, path, json_get(operation, "requestBody") ? "{}" : NULL);
            ck_assert_msg(c.status == 200 || c.status == 400, "%s %s: %d", method, path, c.status);
            client_finish(&c, client_send(&c, method, path, "Host: localhost\r\n", NULL),
                          &(buf){0});
            ck_assert_int_eq(c.status, 401);
            calls++;
        }
    }
    ck_assert_uint_eq(calls, 12);
    ck_assert_int_eq(client_call(&c, "GET", "/api/nothing", NULL), 404);
    ck_assert_int_eq(client_call(&c, "DELETE", "/api/pipeline", NULL), 405);
    client_stop(&c);
}
END_TEST

static const struct {
    const char *body, *message;
} body_cases[] = {
    {"", "not valid JSON"},
    {"[]", "must be an object"},
    {"{}", "/path is missing"},
    {"{\"path\":1}", "/path must be a string"},
    {"{\"path\":\"p.yaml\",\"txet\":\"\"}", "txet"},
};

START_TEST(a_bad_body_is_refused_with_its_cause)
{
    client c = client_start();
    ck_assert_int_eq(client_call(&c, "POST", "/api/check", body_cases[_i].body), 400);
    assert_contains(body_cases[_i].body, c.body, body_cases[_i].message);
    client_stop(&c);
}
END_TEST

START_TEST(the_page_comes_from_its_folder_alone)
{
    program files = program_open();
    program_write(&files, "page/index.html", "<p>editor");
    program_write(&files, "beside.html", "private");
    char folder[64];
    snprintf(folder, sizeof folder, "%s/page", files.folder);
    setenv("TENON_EDITOR_PAGE", folder, 1);
    client c = client_start();
    client_finish(&c, client_send(&c, "GET", "/", "Host: localhost\r\n", NULL), &(buf){0});
    assert_text("page", c.body, "<p>editor");
    assert_contains("headers", buf_str(&c.reply), "Content-Security-Policy: default-src 'self'");
    ck_assert_int_eq(client_call(&c, "GET", "/../beside.html", NULL), 404);
    ck_assert_int_eq(client_call(&c, "GET", "/%2e%2e/beside.html", NULL), 404);
    ck_assert_int_eq(client_call(&c, "GET", "/notes.txt", NULL), 404);
    client_stop(&c);
    program_close(&files);
}
END_TEST

START_TEST(without_a_page_it_says_how_to_build_one)
{
    setenv("TENON_EDITOR_PAGE", "missing", 1);
    client c = client_start();
    client_call(&c, "GET", "/", NULL);
    assert_contains("page", c.body, "npm run build");
    program_read(&c.program.err, &c.program, ".stderr");
    assert_contains("stderr", buf_str(&c.program.err), "npm run build");
    client_stop(&c);
}
END_TEST

START_TEST(a_bad_command_line_names_its_fault)
{
    client c = client_start();
    char taken[8];
    snprintf(taken, sizeof taken, "%u", c.port);
    const char *const cases[][3] = {
        {"--port", "65536", "from 0 to 65535"},
        {"--port", taken, "choose another with --port"},
        {"--address", "here", "not an IP address"},
        {"missing", NULL, "cannot serve missing"},
    };
    program p = program_open();
    for (size_t i = 0; i < COUNT(cases); i++) {
        PROGRAM_RUN(&p, "serve", cases[i][0], cases[i][1]);
        assert_exit(cases[i][2], &p, 2);
        assert_contains("stderr", buf_str(&p.err), cases[i][2]);
    }
    program_close(&p);
    client_stop(&c);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, headers_decide_who_is_answered, header_cases);
    tcase_add_test(tests, each_documented_call_exists_and_needs_the_token);
    add_table_test(tests, a_bad_body_is_refused_with_its_cause, body_cases);
    tcase_add_test(tests, the_page_comes_from_its_folder_alone);
    tcase_add_test(tests, without_a_page_it_says_how_to_build_one);
    tcase_add_test(tests, a_bad_command_line_names_its_fault);
}
