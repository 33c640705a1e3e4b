/* MCP servers that speak streamable HTTP, through the tenon program. */
#include "mock.h"
#include "scripted_model.h"
#include "support/program.h"
#include "support/test.h"

#include <stdlib.h>

#define TOKEN "tok-0123456789abcdefghijklmnop"
#define STREAM "Content-Type: text/event-stream\r\n"

typedef struct remote {
    bool stateless;
    bool streams;
    bool initialized;
    int session;
    server_reply first_call; /* unless it is all zero, the answer to the first tools/call */
    buf headers;
    buf body;
    server *server;
} remote;

static server_reply refusal(int status)
{
    return (server_reply){.status = status, .body = "no"};
}

static server_reply reply_to(remote *r, const json *message)
{
    r->headers.len = r->body.len = 0;
    buf_puts(&r->headers, r->streams ? STREAM : "");
    if (json_string_is(json_get(message, "method"), "initialize"))
        buf_printf(&r->headers, "Mcp-Session-Id: %d\r\n", ++r->session);
    if (r->streams)
        buf_puts(&r->body, "id: 1\ndata:\n\n: comment\n\ndata: noise\n\n"
                           "data: {\"jsonrpc\":\"2.0\",\"id\":9999,\"result\":{}}\n\ndata: ");
    mock_write_reply(&r->body, message, r->stateless);
    buf_puts(&r->body, r->streams ? "\r\n\r\n" : "");
    return (server_reply){.headers = buf_cstr(&r->headers),
                          .body = buf_cstr(&r->body),
                          .chunk = r->streams ? 7 : 0,
                          .ending = r->streams ? SERVER_STALL : SERVER_WHOLE};
}

static server_reply judge(remote *r, const server_request *request, const json *message)
{
    const json *method = json_get(message, "method");
    str version = server_header(request, "MCP-Protocol-Version");
    str session = server_header(request, "Mcp-Session-Id");
    if (!str_is(server_header(request, "Authorization"), "Bearer " TOKEN))
        return refusal(401);
    if (!str_is(server_header(request, "Accept"), "application/json, text/event-stream"))
        return refusal(406);
    if (r->stateless && (!str_is(version, "2026-07-28") ||
                         !json_string_eq(method, server_header(request, "Mcp-Method"))))
        return refusal(400);
    if (!r->stateless && json_string_is(method, "initialize")) {
        r->initialized = false;
        return session.ptr ? refusal(400) : reply_to(r, message);
    }
    r->initialized |= json_string_is(method, "notifications/initialized");
    if (!r->stateless && (!str_is(version, "2025-06-18") || !session.len || !r->initialized))
        return refusal(400);
    if (!r->stateless && session.ptr[0] - '0' != r->session)
        return refusal(404);
    if (!method || !json_get(message, "id"))
        return (server_reply){.status = 202};
    server_reply special = r->first_call;
    if (!json_string_is(method, "tools/call") || !(special.status || special.ending))
        return reply_to(r, message);
    r->first_call = (server_reply){0};
    return special;
}

static server_reply handle(const server_request *request, void *user)
{
    json_doc doc = {0};
    server_reply reply = judge(user, request, json_read(&doc, request->body, JSON_STRICT));
    json_doc_free(&doc);
    return reply;
}

/* An agent calls `echo` twice. */
static program run_against(remote *r, const char *token)
{
    r->server = server_start_with(handle, r);
    setenv("MCP_URL", server_url(r->server), 1);
    setenv("MCP_TOKEN", token, 1);
    scripted_model *m = MODEL_START({"far__echo", "{\"text\":\"caf\\u00e9\"}"},
                                    {"far__echo", "{\"text\":\"again\"}"}, {NULL, "done"});
    program p = program_open();
    program_write(&p, "p.yaml",
                  MODEL_PROVIDER
                  "mcpServers:\n"
                  "  far:\n"
                  "    url: ${env.MCP_URL}/mcp\n"
                  "    headers: {Authorization: 'Bearer ${env.MCP_TOKEN}', Accept: x}\n"
                  "    timeout: 2\n"
                  "nodes: {a: {uses: ai/agent, with: {input: Go}}}\n");
    PROGRAM_RUN(&p, "run", "p.yaml", "--report");
    model_stop(m);
    return p;
}

static void clean_up(program *p, remote *r)
{
    server_stop(r->server);
    buf_free(&r->headers);
    buf_free(&r->body);
    program_close(p);
}

/* The first whose method is this or whose body holds it; NULL for none. */
static const server_request *find_request(const remote *r, const char *part)
{
    for (size_t i = 0; i < server_request_count(r->server); i++) {
        const server_request *request = server_request_at(r->server, i);
        if (str_is(request->method, part) || str_find(request->body, str_of(part)))
            return request;
    }
    return NULL;
}

static const remote kinds[] = {
    {0}, {.streams = true}, {.stateless = true}, {.stateless = true, .streams = true}};

START_TEST(both_generations_answer_in_json_or_in_a_stream)
{
    remote r = kinds[_i];
    program p = run_against(&r, TOKEN);
    assert_exit("run", &p, 0);
    assert_json_at("result", buf_str(&p.out), "/nodes/a/steps/0/result", "\"caf\\u00e9\"");
    const server_request *call = find_request(&r, "tools/call");
    assert_text("name", server_header(call, "Mcp-Name"), r.stateless ? "echo" : "");
    assert_text("parameter", server_header(call, "Mcp-Param-Text"),
                r.stateless ? "=?base64?Y2Fmw6k=?=" : "");
    ck_assert_msg(r.stateless == !find_request(&r, "DELETE"), "only a session is deleted");
    clean_up(&p, &r);
}
END_TEST

static const struct {
    server_reply reply;
    const char *error, *later_request;
} mishaps[] = {
    {{.status = 500, .body = "bad token " TOKEN}, "HTTP status 500: bad token *****", NULL},
    {{.status = 200, .body = "<html>"}, "HTTP status 200 but no reply: <html>", NULL},
    {{.status = 202}, "HTTP status 202 but no reply", NULL},
    {{.ending = SERVER_DROP}, "closed with no reply", NULL},
    {{.headers = STREAM, .body = "data: {", .ending = SERVER_CUT},
     "before the reply was whole",
     NULL},
    {{.ending = SERVER_STALL}, "did not answer within 2 s", "notifications/cancelled"},
    {{.headers = STREAM,
      .body = "data: {\"jsonrpc\":\"2.0\",\"id\":\"p\",\"method\":\"ping\"}\n\n",
      .ending = SERVER_STALL},
     "did not answer within 2 s",
     "\"id\":\"p\",\"result\":{}"},
};

START_TEST(a_mishap_costs_one_tool_error)
{
    remote r = {.first_call = mishaps[_i].reply};
    program p = run_against(&r, TOKEN);
    assert_exit(mishaps[_i].error, &p, 0);
    assert_contains("error", buf_str(&p.out), mishaps[_i].error);
    assert_json_at("not sent twice", buf_str(&p.out), "/nodes/a/steps/0/result", NULL);
    assert_json_at("next call", buf_str(&p.out), "/nodes/a/steps/1/result", "\"again\"");
    ck_assert(!mishaps[_i].later_request || find_request(&r, mishaps[_i].later_request));
    clean_up(&p, &r);
}
END_TEST

START_TEST(a_forgotten_session_is_begun_again)
{
    remote r = {.first_call = {.status = 404}};
    program p = run_against(&r, TOKEN);
    assert_json_at("result", buf_str(&p.out), "/nodes/a/steps/0/result", "\"caf\\u00e9\"");
    assert_text("session", server_header(find_request(&r, "DELETE"), "Mcp-Session-Id"), "2");
    clean_up(&p, &r);
}
END_TEST

START_TEST(a_wrong_token_is_a_fault_at_the_server)
{
    remote r = {0};
    program p = run_against(&r, "wrong");
    assert_exit("run", &p, 2);
    assert_contains("fault", buf_str(&p.err),
                    "p.yaml:4:3: the MCP server \"far\" answered with HTTP status 401");
    clean_up(&p, &r);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, both_generations_answer_in_json_or_in_a_stream, kinds);
    add_table_test(tests, a_mishap_costs_one_tool_error, mishaps);
    tcase_add_test(tests, a_forgotten_session_is_begun_again);
    tcase_add_test(tests, a_wrong_token_is_a_fault_at_the_server);
}
