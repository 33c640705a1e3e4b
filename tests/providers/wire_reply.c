#include "wire_reply.h"

#include "base/utf8.h"
#include "json/json.h"

const char *const protocol_settings[PROTOCOLS] = {
    [ON_CHAT] = "type: openai, protocol: openai-compatible, model: gpt-4o",
    [ON_RESPONSES] = "type: openai, model: gpt-5",
    [ON_ANTHROPIC] = "type: anthropic, model: claude-sonnet-4-5",
    [ON_GEMINI] = "type: gemini, model: gemini-3-pro",
};

/* In these forms ' stands for ". $N is the tool's name, $J the text as it is, $S the text as a JSON
 * string, and $1 and $2 its halves as JSON strings. */
/* clang-format off */
#define EVENT(data) "data: " data "\n\n"

#define CHAT_USAGE "'usage':{'prompt_tokens':10,'completion_tokens':2}"
#define CHAT_WHOLE(message) "{'choices':[{'message':" message "}]," CHAT_USAGE "}"
#define CHAT_DELTA(delta) EVENT("{'choices':[{'delta':" delta "}]}")
#define CHAT_END EVENT("{'choices':[]," CHAT_USAGE "}") EVENT("[DONE]")
#define CHAT_CALL(text) "{'tool_calls':[{'index':0,'id':'c','function':{'name':$N,'arguments':" text "}}]}"

#define TOKENS "'usage':{'input_tokens':10,'output_tokens':2}"
#define RESPONSE(item) "{'status':'completed','output':[" item "]," TOKENS "}"
#define TEXT_ITEM "{'type':'message','content':[{'type':'output_text','text':$S}]}"
#define CALL_ITEM(text) "{'type':'function_call','call_id':'c','name':$N,'arguments':" text "}"
#define RESPONSE_STREAM(opened, kind, item)                                                        \
    EVENT("{'type':'response.output_item.added','output_index':0,'item':" opened "}")              \
    EVENT("{'type':'response." kind ".delta','output_index':0,'delta':$1}")                        \
    EVENT("{'type':'response." kind ".delta','output_index':0,'delta':$2}")                        \
    EVENT("{'type':'response.output_item.done','output_index':0,'item':" item "}")                 \
    EVENT("{'type':'response.completed','response':" RESPONSE(item) "}")

#define MESSAGE(block) "{'content':[" block "]," TOKENS "}"
#define TOOL_USE(input) "{'type':'tool_use','id':'c','name':$N,'input':" input "}"
#define MESSAGE_STREAM(opened, delta)                                                              \
    EVENT("{'type':'message_start','message':" MESSAGE("") "}")                                    \
    EVENT("{'type':'content_block_start','index':0,'content_block':" opened "}")                   \
    EVENT("{'type':'content_block_delta','index':0,'delta':{" delta ":$1}}")                       \
    EVENT("{'type':'content_block_delta','index':0,'delta':{" delta ":$2}}")                       \
    EVENT("{'type':'content_block_stop','index':0}") EVENT("{'type':'message_stop'}")

#define GEMINI_CALL "{'functionCall':{'name':$N,'args':$J}}"
#define GEMINI_PART(part) EVENT("{'candidates':[{'content':{'parts':[" part "]}}]}")
#define GEMINI_LAST(part)                                                                          \
    "{'candidates':[{'content':{'parts':[" part "]},'finishReason':'STOP'}],"                      \
    "'usageMetadata':{'promptTokenCount':10,'candidatesTokenCount':2}}"

static const struct {
    const char *text, *call, *streamed_text, *streamed_call;
} forms[PROTOCOLS] = {
    [ON_CHAT] = {
        CHAT_WHOLE("{'content':$S}"),
        CHAT_WHOLE(CHAT_CALL("$S")),
        CHAT_DELTA("{'content':$1}") CHAT_DELTA("{'content':$2}") CHAT_END,
        CHAT_DELTA(CHAT_CALL("$1"))
        CHAT_DELTA("{'tool_calls':[{'index':0,'function':{'arguments':$2}}]}") CHAT_END,
    },
    [ON_RESPONSES] = {
        RESPONSE(TEXT_ITEM),
        RESPONSE(CALL_ITEM("$S")),
        RESPONSE_STREAM("{'type':'message'}", "output_text", TEXT_ITEM),
        RESPONSE_STREAM(CALL_ITEM("''"), "function_call_arguments", CALL_ITEM("$S")),
    },
    [ON_ANTHROPIC] = {
        MESSAGE("{'type':'text','text':$S}"),
        MESSAGE(TOOL_USE("$J")),
        MESSAGE_STREAM("{'type':'text','text':''}", "'type':'text_delta','text'"),
        MESSAGE_STREAM(TOOL_USE("{}"), "'type':'input_json_delta','partial_json'"),
    },
    [ON_GEMINI] = {
        GEMINI_LAST("{'text':$S}"),
        GEMINI_LAST(GEMINI_CALL),
        GEMINI_PART("{'text':$1}") GEMINI_PART("{'text':$2}") EVENT(GEMINI_LAST("")),
        GEMINI_PART(GEMINI_CALL) EVENT(GEMINI_LAST("")),
    },
};
/* clang-format on */

static void fill(buf *out, char slot, turn said)
{
    str text = str_of(said.text), first = utf8_cut(text, text.len / 2);
    if (slot == 'J')
        buf_add(out, text);
    else if (slot == 'N')
        json_write_string(out, str_of(said.tool));
    else if (slot == 'S')
        json_write_string(out, text);
    else
        json_write_string(out, slot == '1' ? first : str_after(text, first.len));
}

server_reply reply_with(buf *out, protocol on, const server_request *request, turn said)
{
    bool stream = str_find(request->body, STR("\"stream\":true")) ||
                  str_find(request->target, STR(":streamGenerateContent?alt=sse"));
    const char *whole = said.tool ? forms[on].call : forms[on].text;
    const char *streamed = said.tool ? forms[on].streamed_call : forms[on].streamed_text;
    out->len = 0;
    for (const char *at = stream ? streamed : whole; *at; at++) {
        if (*at == '$')
            fill(out, *++at, said);
        else
            buf_putc(out, (char)(*at == '\'' ? '"' : *at));
    }
    return (server_reply){.body = buf_cstr(out),
                          .headers = stream ? "Content-Type: text/event-stream\r\n" : NULL,
                          .chunk = stream ? 7 : 0};
}
