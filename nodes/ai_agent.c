#include "structured.h"

static const tenon_node_type ai_agent = {
    .size = sizeof ai_agent,
    .name = "ai/agent",
    .description = "Lets a model work with tools, and gives its text or a value of the type that "
                   "outputSchema declares.",
    .inputs = ai_inputs,
    .input_count = AGENT_INPUT_COUNT,
    .outputs = ai_outputs,
    .output_count = AGENT_OUTPUT_COUNT,
    .prepare = setup_agent,
    .release = setup_free,
    .start = structured_start,
    .on_event = structured_on_event,
    .destroy = structured_destroy,
};

static const tenon_node_type *const nodes[] = {&ai_agent};

const tenon_module tenon_module_entry = {
    .abi = TENON_ABI,
    .size = sizeof(tenon_module),
    .nodes = nodes,
    .node_count = COUNT(nodes),
    .provider_type = provider_type_at,
    .provider_schema = provider_schema,
};
