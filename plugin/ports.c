#include "ports.h"

/* Lets JSON be written without escapes. Macros within it are expanded. */
#define JSON(...) QUOTE(__VA_ARGS__)
#define QUOTE(...) #__VA_ARGS__
#undef false /* which would be expanded to 0 */

/* clang-format off */
#define TEXT {"type": "string"}
#define NAMES {"type": "array", "items": TEXT}
#define TALLY {"type": "integer"}
#define POSITIVE {"type": "integer", "minimum": 1}
#define A_SCHEMA {"type": ["array", "object"]}

#define ATTACHMENT_FIELDS "url": TEXT, "data": TEXT, "mediaType": TEXT, "name": TEXT

/* Messages often come from outside, so their attachments cannot name a file. */
#define MESSAGES {"type": "array", "items": {                                                      \
    "type": "object", "required": ["role"], "additionalProperties": false, "properties": {         \
        "role": {"enum": ["system", "user", "assistant", "tool"]},                                 \
        "content": {},                                                                             \
        "attachments": {"type": "array", "items": {                                                \
            "type": "object", "additionalProperties": false, "properties": {ATTACHMENT_FIELDS}}},  \
        "toolCalls": {"type": "array", "items": {                                                  \
            "type": "object", "required": ["id", "name"], "additionalProperties": false,           \
            "properties": {"id": TEXT, "name": TEXT, "arguments": {"type": "object"}}}},           \
        "toolCallId": TEXT,                                                                        \
        "isError": {"type": "boolean"}}}}

#define REPAIRS {"type": "array", "items": {                                                       \
    "type": "object", "required": ["kind", "path"], "properties": {                                \
        "kind": TEXT, "path": TEXT, "violations": {"type": "array"}, "count": TALLY}}}

const tenon_port ai_inputs[AGENT_INPUT_COUNT] = {
    [IN_INPUT] = {"input", NULL, "The task. A value other than text is sent as JSON.", 0},
    [IN_MESSAGES] = {"messages", JSON(MESSAGES), "Earlier turns, which come before `input`.", 0},
    [IN_SYSTEM_PROMPT] = {"systemPrompt", JSON(TEXT), "Standing instructions for the model.", 0},
    [IN_ATTACHMENTS] = {"attachments",
        JSON({"type": "array", "items": {"type": "object", "additionalProperties": false,
              "properties": {"path": TEXT, ATTACHMENT_FIELDS}}}),
        "Images and PDFs, each with one of `path`, `url` and `data` (base64).",
        TENON_PORT_PATH | TENON_PORT_URL},
    [IN_OUTPUT_SCHEMA] = {"outputSchema", JSON(A_SCHEMA),
        "A field list or a JSON Schema. `output` then has this type, or the node fails.",
        TENON_PORT_SETUP | TENON_PORT_SCHEMA},
    [IN_OUTPUT_MODE] = {"outputMode",
        JSON({"type": "string", "enum": ["auto", "tool", "native", "prompt"], "default": "auto"}),
        "How the model is asked to keep to the schema.", TENON_PORT_SETUP},
    [IN_MAX_REPAIRS] = {"maxRepairs",
        JSON({"type": "integer", "minimum": 0, "default": DEFAULT_MAX_REPAIRS}),
        "How many more model calls may be spent on invalid answers.", 0},
    [IN_PROVIDER] = {"provider", JSON({"type": ["string", "array"], "items": TEXT, "minItems": 1}),
        "A provider's name, or a list of them to fall back through.",
        TENON_PORT_SETUP | TENON_PORT_PROVIDERS},
    [IN_MODEL] = {"model", JSON(TEXT), "The model, in place of the provider's own.",
        TENON_PORT_SETUP},
    [IN_TEMPERATURE] = {"temperature", JSON({"type": "number", "minimum": 0}),
        "How freely the model samples. Unset, the provider decides.", 0},
    [IN_MAX_TOKENS] = {"maxTokens", JSON(POSITIVE),
        "The most tokens in one reply, reasoning included.", 0},
    [IN_PROVIDER_OPTIONS] = {"providerOptions", JSON({"type": "object"}),
        "Merged into the body of each request.", 0},
    [IN_STREAM] = {"stream", JSON({"type": "boolean", "default": false}),
        "Stream the replies, to get text_delta and partial_output events.", 0},
    [IN_TIMEOUT] = {"timeout", JSON({"type": "number", "exclusiveMinimum": 0}),
        "Seconds for the whole node.", 0},

    [IN_ALLOWED_TOOLS] = {"allowedTools", JSON(NAMES),
        "The tools that the model may call; `prefix*` names several. Unset, all but hooks.",
        TENON_PORT_SETUP | TENON_PORT_TOOLS},
    [IN_TOOL_CHOICE] = {"toolChoice", JSON({"type": "string", "default": "auto"}),
        "`auto`, `none`, or what the first turn must call: `required` for any tool, or its name.",
        TENON_PORT_SETUP},
    [IN_MAX_ITERATIONS] = {"maxIterations",
        JSON({"type": "integer", "minimum": 1, "default": DEFAULT_MAX_ITERATIONS}),
        "The most model turns in the loop, repairs aside.", 0},
    [IN_MAX_TOOL_RESULT_BYTES] = {"maxToolResultBytes",
        JSON({"type": "integer", "minimum": 1, "default": DEFAULT_MAX_TOOL_RESULT_BYTES}),
        "How much of a tool's result the model sees. It is told when there was more.", 0},
    [IN_MAX_CONTEXT_TOKENS] = {"maxContextTokens", JSON(POSITIVE),
        "Keeps each request under this size by letting the oldest turns go.", 0},
    [IN_CONTEXT_STRATEGY] = {"contextStrategy",
        JSON({"type": "string", "enum": ["drop-oldest", "summarize"], "default": "drop-oldest"}),
        "What becomes of those turns. A summary costs one model call.", 0},
    [IN_MAX_TOTAL_TOKENS] = {"maxTotalTokens", JSON(POSITIVE),
        "No model call starts once this many tokens are spent, sub-agents included.", 0},
    [IN_BEFORE_TURN] = {"beforeTurn", JSON(TEXT),
        "A tool to call once before the loop. It returns a TurnConfig.",
        TENON_PORT_SETUP | TENON_PORT_HOOK},
    [IN_BEFORE_STEP] = {"beforeStep", JSON(TEXT),
        "A tool to call before each model call. It returns a TurnConfig for that call.",
        TENON_PORT_SETUP | TENON_PORT_HOOK},
};

const tenon_port ai_outputs[AGENT_OUTPUT_COUNT] = {
    [OUT_OUTPUT] = {"output", NULL, "The validated value; with no schema, the model's text.",
        TENON_PORT_MAIN | TENON_PORT_CHECKED},
    [OUT_USAGE] = {"usage",
        JSON({"type": "object", "properties": {
            "promptTokens": TALLY, "completionTokens": TALLY, "totalTokens": TALLY,
            "cachedTokens": TALLY, "reasoningTokens": TALLY, "calls": TALLY,
            "cost": {"type": "number"}},
            "required": ["promptTokens", "completionTokens", "totalTokens", "cachedTokens",
                         "reasoningTokens", "calls"]}),
        "Tokens, model calls and, where a price is set, cost.", TENON_PORT_CHECKED},
    [OUT_REPAIRS] = {"repairs", JSON(REPAIRS),
        "Each repair call and local fix that the answer needed.", TENON_PORT_CHECKED},
    [OUT_MESSAGES] = {"messages", JSON(MESSAGES),
        "The conversation, ready to be passed to a later node.", TENON_PORT_CHECKED},
    [OUT_STEPS] = {"steps",
        JSON({"type": "array", "items": {"type": "object", "required": ["tool", "arguments"],
              "properties": {"tool": TEXT, "arguments": {"type": "object"}, "result": {},
                             "error": TEXT, "repairs": REPAIRS}}}),
        "Each tool call, with its result or error.", TENON_PORT_CHECKED},
    [OUT_STOP_REASON] = {"stopReason",
        JSON({"type": "string", "enum": ["answered", "max_iterations"]}),
        "`max_iterations` if the answer was forced at the limit.", TENON_PORT_CHECKED},
};

const char turn_config_schema[] = JSON({
    "type": ["object", "null"], "additionalProperties": false, "properties": {
        "model": {"type": ["string", "null"]},
        "system": {"type": ["string", "null"]},
        "messages": {"anyOf": [MESSAGES, {"type": "null"}]},
        "tools": {"type": ["array", "null"], "items": TEXT},
        "activeTools": {"type": ["array", "null"], "items": TEXT},
        "toolChoice": {"type": ["string", "null"]},
        "maxSteps": {"type": ["integer", "null"], "minimum": 1},
        "providerOptions": {"type": ["object", "null"]},
        "output": {"type": ["array", "object", "null"]},
        "experimental_output": {"type": ["array", "object", "null"]}}});
/* clang-format on */
