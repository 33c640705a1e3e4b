/* What an MCP server writes: its lines, and the messages in them. */
#include "runner/mcp/message.h"
#include "targets.h"

typedef struct transcript {
    mcp_lines reader;
    buf lines;
} transcript;

static void require_one_line_of_json(const buf *text)
{
    json_doc doc = {0};
    REQUIRE(json_read(&doc, buf_str(text), JSON_ENVELOPE) && !str_find(buf_str(text), STR("\n")));
    json_doc_free(&doc);
}

static void check_message(str line)
{
    json_doc doc = {0};
    buf text = {0};
    mcp_message m = mcp_read(&doc, line);
    if (m.kind == MCP_REQUEST) {
        mcp_write_answer(&text, &m);
        require_one_line_of_json(&text);
    } else if (m.kind == MCP_REPLY && m.error) {
        mcp_write_error(&text, m.error);
    } else if (m.kind == MCP_REPLY) {
        if (mcp_write_result(&text, m.result))
            require_one_line_of_json(&text);
        text.len = 0;
        buf_putc(&text, '{');
        mcp_write_call_headers(&text, json_first(json_get(m.result, "tools")),
                               json_get(m.result, "arguments"));
        buf_putc(&text, '}');
        require_one_line_of_json(&text);
    }
    buf_free(&text);
    json_doc_free(&doc);
}

static void list_lines(str piece, void *user)
{
    transcript *t = user;
    for (str line; mcp_next_line(&t->reader, &piece, &line);) {
        check_message(line);
        buf_add(&t->lines, line);
        buf_putc(&t->lines, '\n');
    }
}

void fuzz_mcp(str input)
{
    str whole_lines = input;
    while (whole_lines.len && !str_ends(whole_lines, STR("\n")))
        whole_lines.len--;
    transcript t = {0};
    in_pieces(input, input.len % 2 ? 200 : 3, list_lines, &t);
    REQUIRE(str_eq(buf_str(&t.lines), whole_lines));
    buf_free(&t.reader.partial);
    buf_free(&t.lines);
}
