#include "structured.h"

static const tenon_node_type ai_chat = {
    .size = sizeof ai_chat,
    .name = "ai/chat",
    .description =
        "Asks a model once, and gives its text or a value of the type that outputSchema declares.",
    .inputs = ai_inputs,
    .input_count = CHAT_INPUT_COUNT,
    .outputs = ai_outputs,
    .output_count = CHAT_OUTPUT_COUNT,
    .prepare = setup_chat,
    .release = setup_free,
    .start = structured_start,
    .on_event = structured_on_event,
    .destroy = structured_destroy,
};

static const tenon_node_type *const nodes[] = {&ai_chat};

const tenon_module tenon_module_entry = {
    .abi = TENON_ABI,
    .size = sizeof(tenon_module),
    .nodes = nodes,
    .node_count = COUNT(nodes),
    .provider_type = provider_type_at,
    .provider_schema = provider_schema,
};
