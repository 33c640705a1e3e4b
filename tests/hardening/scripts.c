#include "stage.h"

/* clang-format off */
#define CHAT JSON("type":"openai-compatible","model":"m")
#define FIELDS JSON("outputSchema":[                                                               \
    {"name":"n","type":"float","required":true,"maximum":2.5,"multipleOf":0.25},                   \
    {"name":"level","type":"string","enum":["low","high"],"default":"low"},                        \
    {"name":"tags","type":"[]string"}])
#define UNION JSON("outputSchema":{"type":"array","uniqueItems":true,"items":{"$ref":"#/$defs/a"}, \
    "$defs":{"a":{"oneOf":[{"type":"string","pattern":"^a+$"},{"type":"object","properties":       \
    {"k":{"const":1},"d":{"format":"date"}},"required":["k"],"unevaluatedProperties":false}]}}})
#define ANSWER JSON({"n":1.5,"level":"low"})

#define MESSAGE(members) "{\"choices\":[{\"message\":{" members "}}],"                             \
    JSON("usage":{"prompt_tokens":900,"completion_tokens":10}) "}"
#define SAYS(text) {.body = MESSAGE("\"content\":" #text)}
#define CALL(name, arguments) "{\"id\":\"a\",\"function\":{\"name\":" #name ",\"arguments\":" #arguments "}}"
#define CALLS(list) {.body = MESSAGE("\"tool_calls\":[" list "]")}
#define EVENT(...) "data: " #__VA_ARGS__ "\n\n"
#define LONG "It hums and hums and hums and hums and hums and hums and hums and hums and hums. "

const script scripts[] = {
    {"text", "ai/chat", CHAT,
     JSON({"input":{"a":1},"systemPrompt":"Be kind.","temperature":0.5,"timeout":99.5,
           "providerOptions":{"top_p":0.25,"a":{"b":null}},
           "attachments":[{"path":"LICENSE","mediaType":"application/pdf"}],
           "messages":[{"role":"user","content":"Hi"},
                       {"role":"assistant","toolCalls":[{"id":"1","name":"f","arguments":{}}]},
                       {"role":"tool","toolCallId":"1","content":"done"}]}),
     {SAYS("<think>Hm.</think>Hello\n")}, .output = JSON("Hello\n")},

    {"a retry, a step down, a repair and salvage", "ai/chat", CHAT, "{\"input\":\"Hi\"," FIELDS "}",
     {{.status = 429, .body = JSON({"error":{"message":"Slow down."}})},
      {.status = 400, .body = JSON({"error":{"message":"tool_choice is not supported"}})},
      SAYS("{\"n\":7,\"other\":1}"),
      SAYS("Sure:\n```json\n{answer: {'n': \"1.5\", level: 'LOW', tags: null,}}\n```")},
     .output = ANSWER},

    {"no valid answer", "ai/chat", CHAT, "{\"input\":\"Hi\",\"outputMode\":\"prompt\"," UNION "}",
     {SAYS("[\"b\",{\"k\":2}]"), SAYS("[\"a\"] or [\"aa\"]")}, .code = "schema_mismatch"},

    {"an answer that is cut off", "ai/chat", CHAT, "{\"input\":\"Hi\",\"stream\":true," FIELDS "}",
     {{.body = EVENT({"choices":[{"delta":{"content":"{\"n\":1}"},"finish_reason":"length"}]})
               EVENT([DONE])}},
     .code = "truncated"},

    {"a Chat Completions stream", "ai/chat", CHAT, "{\"input\":\"Hi\",\"stream\":true," FIELDS "}",
     {{.body = EVENT({"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":
                         {"name":"respond","arguments":"{\"n\":1.5,\"tags\":[\"a"}}]}}]})
               EVENT({"choices":[{"delta":{"tool_calls":[{"index":0,"function":
                         {"arguments":"b\"]}"}}]},"finish_reason":"tool_calls"}]})
               EVENT([DONE])}},
     .output = JSON({"n":1.5,"tags":["ab"],"level":"low"})},

    {"a lowered schema, by Responses", "ai/chat", JSON("type":"openai","model":"m"),
     "{\"input\":\"Hi\",\"outputMode\":\"native\"," UNION "}",
     {{.body = JSON({"status":"completed","output":[{"type":"reasoning","encrypted_content":"e"},
           {"type":"message","content":[{"type":"output_text",
            "text":"{\"value\":[\"aa\",{\"k\":1}]}"}]}]})}},
     .output = JSON(["aa",{"k":1}])},

    {"each kind of tool", "ai/agent", CHAT, "{\"input\":\"Hi\"," FIELDS "}",
     {CALLS(CALL("look", "{id: '7'}") "," CALL("dig", "") "," CALL("phone", "{}") ","
            CALL("lok", "{}") "," CALL("look", "{}")),
      CALLS(CALL("ask", "{\"input\":\"Why?\"}")),
      SAYS("Because."),
      SAYS("It is one and a half."),
      CALLS(CALL("respond", "{\"n\":1.5}"))},
     .output = ANSWER},

    {"hooks", "ai/agent", CHAT,
     "{\"input\":\"Hi\",\"beforeTurn\":\"plan\",\"beforeStep\":\"steer\"," FIELDS "}",
     {SAYS("{\"name\":\"look\",\"arguments\":{\"id\":1}}"), CALLS(CALL("respond", "{\"n\":1.5}"))},
     .output = ANSWER},

    {"a summary", "ai/agent", CHAT,
     "{\"input\":\"Hi\",\"allowedTools\":[\"lo*\"],\"maxContextTokens\":300,"
     "\"contextStrategy\":\"summarize\",\"messages\":[{\"role\":\"user\",\"content\":\""
     LONG LONG LONG LONG LONG LONG LONG LONG LONG LONG LONG LONG LONG LONG LONG LONG LONG LONG
     "\"},{\"role\":\"assistant\",\"content\":\"I see.\"}]}",
     {SAYS("It hums."), SAYS("Oil it.")}, .output = JSON("Oil it.")},

    {"an Anthropic stream", "ai/agent", JSON("type":"anthropic","model":"claude-sonnet-4-5"),
     JSON({"input":"Hi","stream":true,"allowedTools":["look"]}),
     {{.body = EVENT({"type":"message_start","message":{"usage":{"input_tokens":5}}})
               EVENT({"type":"content_block_start","index":0,"content_block":{"type":"thinking"}})
               EVENT({"type":"content_block_delta","index":0,"delta":
                         {"type":"signature_delta","signature":"s"}})
               EVENT({"type":"content_block_stop","index":0})
               EVENT({"type":"content_block_start","index":1,"content_block":
                         {"type":"tool_use","id":"c","name":"look","input":{}}})
               EVENT({"type":"content_block_delta","index":1,"delta":
                         {"type":"input_json_delta","partial_json":"{\"id\":1}"}})
               EVENT({"type":"content_block_stop","index":1})
               EVENT({"type":"message_delta","delta":{"stop_reason":"tool_use"}})
               EVENT({"type":"message_stop"})},
      {.body = JSON({"content":[{"type":"text","text":"Fine."}],"stop_reason":"end_turn"})}},
     .output = JSON("Fine.")},

    {"Gemini", "ai/agent", JSON("type":"gemini","model":"gemini-3"),
     "{\"input\":\"Hi\",\"allowedTools\":[\"look\"]," UNION "}",
     {{.body = JSON({"candidates":[{"finishReason":"STOP","content":{"parts":[
           {"functionCall":{"name":"look","args":{"id":1}},"thoughtSignature":"s"}]}}]})},
      {.body = JSON({"candidates":[{"finishReason":"STOP","content":{"parts":[
           {"functionCall":{"name":"respond","args":{"value":["a"]}}}]}}]})}},
     .output = JSON(["a"])},
};
/* clang-format on */

const size_t script_count = COUNT(scripts);
