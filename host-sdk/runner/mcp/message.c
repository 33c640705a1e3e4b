#include "runner/mcp/message.h"

#include "base/utf8.h"

#include <tenon/host.h>

#define META "io.modelcontextprotocol/"

bool mcp_next_line(mcp_lines *lines, str *input, str *out)
{
    if (!input->len || mcp_lines_failed(lines))
        return false;
    const char *end = memchr(input->ptr, '\n', input->len);
    *out = end ? str_between(input->ptr, end) : *input;
    *input = str_after(*input, out->len + (end != NULL));
    lines->too_long = lines->partial.len + out->len > (size_t)MCP_MAX_MESSAGE_MIB << 20;
    if (!lines->too_long && (lines->partial.len || !end)) {
        buf_add(&lines->partial, *out);
        *out = buf_str(&lines->partial);
    }
    if (end)
        lines->partial.len = 0;
    return end && !mcp_lines_failed(lines);
}

mcp_message mcp_read(json_doc *doc, str text)
{
    const json *root = json_read(doc, utf8_skip_bom(text), JSON_ENVELOPE);
    if (!json_string_is(json_get(root, "jsonrpc"), "2.0"))
        return (mcp_message){.kind = MCP_NOISE};
    mcp_message m = {.id = json_get(root, "id"), .method = json_get(root, "method")};
    if (json_is_set(json_get(root, "error")))
        m.error = json_get(root, "error");
    else
        m.result = json_get(root, "result");
    if (json_is(m.method, JSON_STRING))
        m.kind = json_is_set(m.id) ? MCP_REQUEST : MCP_NOTIFICATION;
    else if (m.result || m.error)
        m.kind = MCP_REPLY;
    return m;
}

/* ---- Results ---- */

static void write_field(buf *out, const json *block, const char *name)
{
    const json *value = json_get(block, name);
    if (!json_inner(value).len)
        return;
    buf_putc(out, ' ');
    json_decode(out, value);
}

/* A tool's result reaches a model as text, so it is told of what it cannot be shown. */
static void write_block(buf *out, const json *block)
{
    const json *type = json_get(block, "type");
    const json *body = json_string_is(type, "resource") ? json_get(block, "resource") : block;
    if (json_is(json_get(body, "text"), JSON_STRING)) {
        json_decode(out, json_get(body, "text"));
        return;
    }
    buf_puts(out, json_string_is(type, "resource_link") ? "[Link:" : "[Not shown:");
    if (!json_string_is(type, "resource_link"))
        write_field(out, block, "type");
    static const char *const fields[] = {"uri", "mimeType", "name", "description"};
    for (size_t i = 0; i < COUNT(fields); i++)
        write_field(out, body, fields[i]);
    buf_putc(out, ']');
}

static void write_content(buf *out, const json *content)
{
    JSON_EACH (block, content) {
        buf_puts(out, block == json_first(content) ? "" : "\n");
        write_block(out, block);
    }
}

static bool refuse(buf *out, const char *words)
{
    buf_puts(out, words);
    return false;
}

bool mcp_write_result(buf *out, const json *result)
{
    const json *type = json_get(result, "resultType"), *content = json_get(result, "content");
    const json *structured = json_get(result, "structuredContent");
    if (json_is_set(type) && !json_string_is(type, "complete"))
        return refuse(out, "the tool asks for more input, which cannot be given here");
    if (!json_is(content, JSON_ARRAY))
        content = NULL;
    if (json_is_true(json_get(result, "isError"))) {
        size_t start = out->len;
        write_content(out, content);
        if (out->len == start && json_is_set(structured))
            json_write(out, structured);
        return refuse(out, out->len == start ? "the server gave no reason" : "");
    }
    if (json_is_set(structured)) {
        json_write(out, structured);
        return true;
    }
    if (!content)
        return refuse(out, "the server's result has no \"content\" list");
    buf text = {0};
    write_content(&text, content);
    json_write_string(out, buf_str(&text));
    out->failed |= text.failed;
    buf_free(&text);
    return true;
}

void mcp_write_error(buf *out, const json *error)
{
    const json *code = json_get(error, "code"), *message = json_get(error, "message");
    if (!json_is(message, JSON_STRING)) {
        json_write(out, error);
        return;
    }
    json_decode(out, message);
    if (json_is(code, JSON_NUMBER))
        buf_printf(out, " (error %.*s)", STR_ARG(json_text(code)));
}

/* ---- Writing ---- */

static void put_client(buf *out, const char *key)
{
    json_write_key(out, key);
    buf_puts(out, "{\"name\":\"tenon\"");
    json_put_string(out, "version", str_of(tenon_version()));
    buf_putc(out, '}');
}

void mcp_write_request(buf *out, uint64_t id, const char *method, str members, bool stateless)
{
    buf_puts(out, "{\"jsonrpc\":\"2.0\"");
    if (id)
        json_put_uint(out, "id", id);
    json_put_string(out, "method", str_of(method));
    buf_puts(out, ",\"params\":{");
    buf_add(out, members);
    if (stateless && id) {
        json_write_key(out, "_meta");
        buf_puts(out, "{\"" META "protocolVersion\":\"" MCP_STATELESS_VERSION "\","
                      "\"" META "clientCapabilities\":{}");
        put_client(out, META "clientInfo");
        buf_putc(out, '}');
    }
    buf_puts(out, "}}");
}

void mcp_write_greeting(buf *out)
{
    buf_puts(out, "\"protocolVersion\":\"" MCP_HANDSHAKE_VERSION "\",\"capabilities\":{}");
    put_client(out, "clientInfo");
}

void mcp_write_answer(buf *out, const mcp_message *request)
{
    buf_puts(out, "{\"jsonrpc\":\"2.0\",\"id\":");
    json_write(out, request->id);
    buf_puts(out, json_string_is(request->method, "ping")
                      ? ",\"result\":{}}"
                      : ",\"error\":{\"code\":-32601,\"message\":\"Method not found\"}}");
}

/* ---- Headers ---- */

static void write_header_value(buf *out, const json *value)
{
    buf scratch = {0};
    int64_t whole;
    str text = json_is(value, JSON_STRING) ? json_string(value, &scratch) : json_text(value);
    if (json_to_int(&whole, value)) {
        buf_printf(&scratch, "%lld", (long long)whole);
        text = buf_str(&scratch);
    }
    bool plain = str_trim(text).len == text.len && !str_starts(text, STR("=?base64?"));
    for (size_t i = 0; i < text.len; i++)
        plain &= text.ptr[i] >= ' ' && text.ptr[i] <= '~';
    if (plain) {
        json_write_string(out, text);
    } else {
        buf_puts(out, "\"=?base64?");
        buf_add_base64(out, text);
        buf_puts(out, "?=\"");
    }
    out->failed |= scratch.failed;
    buf_free(&scratch);
}

static void write_parameter_headers(buf *out, const json *described, const json *arguments)
{
    const json *properties = json_get(described, "properties");
    buf key = {0};
    JSON_EACH (property, json_is(properties, JSON_OBJECT) ? properties : NULL) {
        const json *value = json_member(arguments, json_string(json_key(property), &key));
        str name = json_inner(json_get(property, "x-mcp-header"));
        if (json_is(value, JSON_OBJECT)) {
            write_parameter_headers(out, property, value);
        } else if (name.len && json_is_set(value) && !json_is(value, JSON_ARRAY)) {
            json_write_comma(out);
            buf_printf(out, "\"Mcp-Param-%.*s\":", STR_ARG(name));
            write_header_value(out, value);
        }
    }
    out->failed |= key.failed;
    buf_free(&key);
}

void mcp_write_call_headers(buf *out, const json *tool, const json *arguments)
{
    json_write_key(out, "Mcp-Name");
    write_header_value(out, json_get(tool, "name"));
    write_parameter_headers(out, json_get(tool, "inputSchema"), arguments);
}
