#include "mock.h"

#include <stdlib.h>

#define TAKES_TEXT                                                                                 \
    "\"inputSchema\":{\"type\":\"object\",\"properties\":{\"text\":{\"type\":\"string\","          \
    "\"x-mcp-header\":\"Text\"}}}"
#define TOOL(name) "{\"name\":\"" name "\",\"description\":\"Does " name ".\"," TAKES_TEXT "}"

static const char first_page[] =
    "\"result\":{\"nextCursor\":\"\",\"tools\":[" TOOL("echo") "," TOOL("files.read") "]}";
static const char last_page[] =
    "\"result\":{\"tools\":[" TOOL("act") "," TOOL("getenv") "," TOOL("configure") "]}";

static void write_call(buf *out, const json *params)
{
    const json *name = json_get(params, "name");
    const json *text = json_get(json_get(params, "arguments"), "text");
    if (json_string_is(name, "configure")) {
        buf_puts(out,
                 "\"result\":{\"content\":[],\"structuredContent\":{\"system\":\"Be brief\"}}");
    } else if (json_string_is(text, "refuse")) {
        buf_puts(out, "\"error\":{\"code\":-32602,\"message\":\"Not today\"}");
    } else {
        buf scratch = {0};
        json_decode(&scratch, text);
        const char *said = buf_cstr(&scratch);
        buf_puts(out, "\"result\":{\"content\":[{\"type\":\"text\"");
        json_put_string(out, "text", str_of(json_string_is(name, "getenv") ? getenv(said) : said));
        buf_printf(out, "}],\"isError\":%s}", json_string_is(text, "fail") ? "true" : "false");
        buf_free(&scratch);
    }
}

void mock_write_reply(buf *out, const json *request, bool stateless)
{
    const json *method = json_get(request, "method"), *params = json_get(request, "params");
    const json *version =
        json_get(json_get(params, "_meta"), "io.modelcontextprotocol/protocolVersion");
    buf_printf(out, "{\"jsonrpc\":\"2.0\",\"id\":%.*s,",
               STR_ARG(json_text(json_get(request, "id"))));
    if (stateless && !json_string_is(version, "2026-07-28"))
        buf_puts(out, "\"error\":{\"code\":-32022,\"message\":\"Unsupported version\","
                      "\"data\":{\"supported\":[\"2026-07-28\"]}}");
    else if (!stateless && version)
        buf_puts(out, "\"error\":{\"code\":-32601,\"message\":\"Method not found\"}");
    else if (json_string_is(method, "server/discover"))
        buf_puts(out, "\"result\":{\"supportedVersions\":[\"2026-07-28\"]}");
    else if (json_string_is(method, "initialize"))
        buf_puts(out, "\"result\":{\"protocolVersion\":\"2025-06-18\",\"capabilities\":{}}");
    else if (json_string_is(method, "tools/list"))
        buf_puts(out, json_get(params, "cursor") ? last_page : first_page);
    else
        write_call(out, params);
    buf_putc(out, '}');
}
