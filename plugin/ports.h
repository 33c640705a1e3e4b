/* The ports of ai/chat and ai/agent. Those of ai/chat are the first of the agent's. */
#ifndef PLUGIN_PORTS_H
#define PLUGIN_PORTS_H

#include <tenon/plugin.h>

enum {
    IN_INPUT,
    IN_MESSAGES,
    IN_SYSTEM_PROMPT,
    IN_ATTACHMENTS,
    IN_OUTPUT_SCHEMA,
    IN_OUTPUT_MODE,
    IN_MAX_REPAIRS,
    IN_PROVIDER,
    IN_MODEL,
    IN_TEMPERATURE,
    IN_MAX_TOKENS,
    IN_PROVIDER_OPTIONS,
    IN_STREAM,
    IN_TIMEOUT,
    CHAT_INPUT_COUNT,

    IN_ALLOWED_TOOLS = CHAT_INPUT_COUNT,
    IN_TOOL_CHOICE,
    IN_MAX_ITERATIONS,
    IN_MAX_TOOL_RESULT_BYTES,
    IN_MAX_CONTEXT_TOKENS,
    IN_CONTEXT_STRATEGY,
    IN_MAX_TOTAL_TOKENS,
    IN_BEFORE_TURN,
    IN_BEFORE_STEP,
    AGENT_INPUT_COUNT,
};

enum {
    OUT_OUTPUT,
    OUT_USAGE,
    OUT_REPAIRS,
    OUT_MESSAGES,
    CHAT_OUTPUT_COUNT,

    OUT_STEPS = CHAT_OUTPUT_COUNT,
    OUT_STOP_REASON,
    AGENT_OUTPUT_COUNT,
};

#define DEFAULT_MAX_REPAIRS 1
#define DEFAULT_MAX_ITERATIONS 10
#define DEFAULT_MAX_TOOL_RESULT_BYTES 100000

extern const tenon_port ai_inputs[AGENT_INPUT_COUNT];
extern const tenon_port ai_outputs[AGENT_OUTPUT_COUNT];

/* The JSON Schema of what a hook returns. */
extern const char turn_config_schema[];

#endif
