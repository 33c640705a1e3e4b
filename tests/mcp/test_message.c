/* MCP's framing and results, as functions of bytes. */
#include "runner/mcp/message.h"
#include "support/random.h"
#include "support/test.h"

#define RPC(members) "{\"jsonrpc\":\"2.0\"," members "}"

static const struct {
    const char *text;
    mcp_kind kind;
} kinds[] = {
    {RPC("\"id\":1,\"result\":{}") "\r", MCP_REPLY},
    {"\xEF\xBB\xBF" RPC("\"id\":null,\"error\":{}"), MCP_REPLY},
    {RPC("\"id\":0,\"method\":\"ping\""), MCP_REQUEST},
    {RPC("\"method\":\"notifications/progress\""), MCP_NOTIFICATION},
    {RPC("\"id\":1"), MCP_NOISE},
    {"sent " RPC("\"id\":1,\"result\":{}"), MCP_NOISE},
    {"{\"id\":1,\"result\":{}}", MCP_NOISE},
    {"", MCP_NOISE},
};

START_TEST(only_a_whole_message_counts)
{
    json_doc doc = {0};
    ck_assert_msg(mcp_read(&doc, str_of(kinds[_i].text)).kind == kinds[_i].kind, "%s",
                  kinds[_i].text);
    json_doc_free(&doc);
}
END_TEST

static const struct {
    const char *result, *want;
    bool succeeds;
} results[] = {
    {"{\"content\":[{\"type\":\"text\",\"text\":\"a\"},{\"type\":\"text\",\"text\":\"b\"}]}",
     "\"a\\nb\"", true},
    {"{\"content\":[]}", "\"\"", true},
    {"{\"content\":[],\"structuredContent\":{\"n\": 12345678901234567890}}",
     "{\"n\":12345678901234567890}", true},
    {"{\"content\":[{\"type\":\"image\",\"data\":\"AAAA\",\"mimeType\":\"image/png\"}]}",
     "\"[Not shown: image image/png]\"", true},
    {"{\"content\":[{\"type\":\"resource\",\"resource\":{\"uri\":\"u\",\"text\":\"t\"}}]}", "\"t\"",
     true},
    {"{\"content\":[{\"type\":\"resource_link\",\"uri\":\"file:///a\",\"name\":\"a\"}]}",
     "\"[Link: file:///a a]\"", true},
    {"{\"isError\":true,\"content\":[{\"type\":\"text\",\"text\":\"no\"}],\"structuredContent\":{}"
     "}",
     "no", false},
    {"{\"isError\":true}", "the server gave no reason", false},
    {"{\"resultType\":\"input_required\",\"content\":[]}",
     "the tool asks for more input, which cannot be given here", false},
    {"{}", "the server's result has no \"content\" list", false},
};

START_TEST(a_result_becomes_a_value_or_a_failure)
{
    json_doc doc = {0};
    buf out = {0};
    bool succeeded = mcp_write_result(&out, json_read(&doc, str_of(results[_i].result), 0));
    assert_text(results[_i].result, buf_str(&out), results[_i].want);
    ck_assert(succeeded == results[_i].succeeds);
    buf_free(&out);
    json_doc_free(&doc);
}
END_TEST

static const struct {
    const char *arguments, *want;
} headers[] = {
    {"{\"a\":\"eu west\",\"in\":{\"b\":42.0}}",
     ",\"Mcp-Param-A\":\"eu west\",\"Mcp-Param-B\":\"42\""},
    {"{\"a\":true}", ",\"Mcp-Param-A\":\"true\""},
    {"{\"a\":null,\"other\":1}", ""},
    {"{\"a\":\"x\\r\\nB: c\"}", ",\"Mcp-Param-A\":\"=?base64?eA0KQjogYw==?=\""},
    {"{\"a\":\" x\"}", ",\"Mcp-Param-A\":\"=?base64?IHg=?=\""},
    {"{\"a\":\"=?base64?x?=\"}", ",\"Mcp-Param-A\":\"=?base64?PT9iYXNlNjQ/eD89?=\""},
};

START_TEST(marked_arguments_are_repeated_in_headers)
{
    static const char tool[] =
        "{\"name\":\"t\",\"inputSchema\":{\"properties\":{\"a\":{\"x-mcp-header\":\"A\"},"
        "\"in\":{\"properties\":{\"b\":{\"x-mcp-header\":\"B\"}}}}}}";
    json_doc docs[2] = {0};
    buf out = {0};
    mcp_write_call_headers(&out, json_read(&docs[0], str_of(tool), 0),
                           json_read(&docs[1], str_of(headers[_i].arguments), 0));
    assert_text(headers[_i].arguments, str_after(buf_str(&out), strlen("\"Mcp-Name\":\"t\"")),
                headers[_i].want);
    buf_free(&out);
    json_doc_free(&docs[0]);
    json_doc_free(&docs[1]);
}
END_TEST

START_TEST(lines_do_not_depend_on_how_bytes_are_split)
{
    uint64_t seed = (uint64_t)_i;
    buf sent = {0}, got = {0};
    for (size_t count = 1 + random_below(&seed, 20); count--;) {
        if (random_below(&seed, 5))
            random_value(&sent, &seed, 3);
        buf_putc(&sent, '\n');
    }
    mcp_lines lines = {0};
    for (str rest = buf_str(&sent); rest.len;) {
        str piece = {rest.ptr, 1 + random_below(&seed, rest.len < 40 ? rest.len : 40)};
        rest = str_after(rest, piece.len);
        for (str line; mcp_next_line(&lines, &piece, &line);)
            buf_printf(&got, "%.*s\n", STR_ARG(line));
    }
    assert_text("lines", buf_str(&got), buf_cstr(&sent));
    buf_free(&lines.partial);
    buf_free(&sent);
    buf_free(&got);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, only_a_whole_message_counts, kinds);
    add_table_test(tests, a_result_becomes_a_value_or_a_failure, results);
    add_table_test(tests, marked_arguments_are_repeated_in_headers, headers);
    tcase_add_loop_test(tests, lines_do_not_depend_on_how_bytes_are_split, 0, 50);
}
