/* The tables of protocols, provider types and model rules. */
#include "providers/lower.h"
#include "providers/wire.h"

enum { CAN_ALL = CAN_TOOLS | CAN_FORCE | CAN_NATIVE | CAN_BOTH };

static const model_rule openai_rules[] = {
    {"gpt-3 gpt-4 gpt-4o chatgpt", .set = NEVER_THINKS},
    {"gpt-3 gpt-4-turbo gpt-4-0613 gpt-4o-2024-05-13", .clear = CAN_NATIVE | STRICT_TOOLS},
    {"o1 o3 o4 gpt-5 gpt-6", .set = THINKS | THINKING_BARS_TEMPERATURE},
    {"gpt-5.1 gpt-5.2 gpt-5.3 gpt-5.4 gpt-5-chat", .clear = THINKS},
    {"codex gpt-5.2-pro gpt-5.4-pro", .set = THINKS},
    {"gpt-6", .set = NO_TEMPERATURE},
};

static const model_rule openai_chat_rules[] = {
    {"gpt-5.6 gpt-6", &wire_chat, .set = THINKING_BARS_TOOLS},
};

/* A model that is not listed counts as a new one: it binds its thinking and cannot be forced. */
static const model_rule claude_rules[] = {
    {"claude",
     .set = THINKING_BARS_FORCE | THINKING_BARS_TEMPERATURE | THINKING_IS_BOUND | NO_TEMPERATURE |
            UNIQUE_IDS | ASK_FOR_CACHE | CAN_NATIVE | CAN_BOTH,
     .clear = CAN_FORCE, .output_ceiling = 128000, .native = &dialect_anthropic},
    {"claude-3 claude-4 opus-4 sonnet-4 haiku-4", .set = CAN_FORCE,
     .clear = THINKING_IS_BOUND | NO_TEMPERATURE | CAN_NATIVE, .output_ceiling = 64000},
    {"claude-3", .output_ceiling = 4096},
    {"claude-3-5", .output_ceiling = 8192},
    {"claude-3-7", .output_ceiling = 64000},
    {"opus-4 claude-4-opus", .output_ceiling = 32000},
    {"opus-4-1", .set = CAN_NATIVE},
    {"opus-4-5 sonnet-4-5 haiku-4-5", .set = CAN_NATIVE, .output_ceiling = 64000},
    {"opus-4-6 sonnet-4-6 opus-4-7 opus-4-8", .set = CAN_NATIVE, .output_ceiling = 128000},
    {"opus-4-7 opus-4-8", .set = NO_TEMPERATURE},
    {"opus-5 sonnet-5", .set = CAN_FORCE, .clear = THINKING_IS_BOUND},
    {"haiku-5-5", .set = CAN_FORCE},
    {"opus-5-5 opus-5-6 sonnet-5-5 sonnet-5-6", .set = THINKING_IS_BOUND, .clear = CAN_FORCE},
};

static const model_rule gemini_rules[] = {
    {"gemini-3 gemini-4", .set = CAN_BOTH},
    {"gemma-2 gemma-3 gemma-3n", .clear = CAN_ALL},
};

static const model_rule azure_rules[] = {
    {NULL, &wire_chat, .set = NO_PDF},
};

static const model_rule ollama_rules[] = {
    {"cloud", .clear = CAN_NATIVE},
    {NULL, &wire_anthropic, .clear = CAN_NATIVE},
};

static const model_rule llamacpp_rules[] = {
    {NULL, &wire_responses, .clear = CAN_NATIVE},
    {NULL, &wire_anthropic, .clear = CAN_NATIVE},
};

static const model_rule openrouter_rules[] = {
    {"openai", .set = CAN_BOTH},
    {"gemini", .native = &dialect_gemini},
};

static const model_rule groq_rules[] = {
    {"gpt-oss kimi-k2 llama-4", .set = CAN_NATIVE},
};

static const model_rule deepseek_rules[] = {
    {"deepseek-chat", .clear = THINKS},
};

static const model_rule moonshot_rules[] = {
    {"kimi-k2.5 kimi-k2.6 kimi-k2.7 kimi-k3", .set = CAN_NATIVE | NO_TEMPERATURE},
};

#define RULES(table)                                                                               \
    {                                                                                              \
        table, COUNT(table)                                                                        \
    }
#define TYPE(...) .type = {sizeof(tenon_provider_type), __VA_ARGS__}

static const preset presets[] = {
    {
        TYPE(.name = "openai-compatible"),
        .wire = &wire_chat,
        .traits = CAN_TOOLS | CAN_FORCE,
        .native_is_unseen = true,
    },
    {
        TYPE("openai-responses", "https://api.openai.com/v1", {"OPENAI_API_KEY"},
             .key_required = true),
        .wire = &wire_responses,
        .traits = CAN_ALL | STRICT_TOOLS,
        .rules = {RULES(openai_rules), RULES(openai_chat_rules)},
        .tools = &dialect_openai_tools,
        .limit_field = "max_completion_tokens",
    },
    {
        TYPE("anthropic", "https://api.anthropic.com/v1", {"ANTHROPIC_API_KEY"},
             .key_required = true),
        .wire = &wire_anthropic,
        .traits = CAN_TOOLS | CAN_FORCE | CAN_BOTH | THINKING_BARS_FORCE |
                  THINKING_BARS_TEMPERATURE | UNIQUE_IDS | ASK_FOR_CACHE,
        .rules = {RULES(claude_rules)},
    },
    {
        TYPE("gemini", "https://generativelanguage.googleapis.com/v1beta",
             {"GEMINI_API_KEY", "GOOGLE_API_KEY"}, .key_required = true),
        .wire = &wire_gemini,
        .traits = CAN_TOOLS | CAN_FORCE | CAN_NATIVE,
        .rules = {RULES(gemini_rules)},
        .native = &dialect_gemini,
        .tools = &dialect_gemini,
    },
    {
        TYPE("openai", "https://api.openai.com/v1", {"OPENAI_API_KEY"}, .key_required = true),
        .wire = &wire_responses,
        .traits = CAN_ALL | STRICT_TOOLS,
        .rules = {RULES(openai_rules), RULES(openai_chat_rules)},
        .tools = &dialect_openai_tools,
        .limit_field = "max_completion_tokens",
    },
    {
        TYPE("azure", NULL, {"AZURE_OPENAI_API_KEY"}, ".openai.azure.com", true),
        .wire = &wire_chat,
        .traits = CAN_ALL | STRICT_TOOLS,
        .rules = {RULES(openai_rules), RULES(openai_chat_rules), RULES(azure_rules)},
        .tools = &dialect_openai_tools,
        .key_header = "api-key",
        .limit_field = "max_completion_tokens",
    },
    {
        TYPE("ollama", "http://localhost:11434/v1", {"OLLAMA_API_KEY"}, .key_required = false),
        .wire = &wire_chat,
        .traits = CAN_TOOLS | CAN_NATIVE | IGNORES_NAMED_CHOICE | IGNORES_CHOICE_NONE | NO_PDF |
                  INLINE_IMAGES_ONLY | NO_NULL_CONTENT,
        .native_is_unseen = true,
        .drops_excess_input = true,
        .never_incomplete = true,
        .rules = {RULES(ollama_rules)},
        .native = &dialect_grammar,
        .tools = &dialect_grammar,
    },
    {
        TYPE("llamacpp", "http://localhost:8080/v1", {"LLAMA_API_KEY"}, .key_required = false),
        .wire = &wire_chat,
        .traits = CAN_TOOLS | CAN_FORCE | CAN_NATIVE | IGNORES_NAMED_CHOICE | ALTERNATING_ROLES |
                  NO_PDF | NO_NULL_CONTENT,
        .native_is_unseen = true,
        .never_incomplete = true,
        .forcing_allows_prose = true,
        .rules = {RULES(llamacpp_rules)},
        .native = &dialect_grammar,
        .tools = &dialect_grammar,
    },
    {
        TYPE("vllm", "http://localhost:8000/v1", {"VLLM_API_KEY"}, .key_required = false),
        .wire = &wire_chat,
        .traits = CAN_TOOLS | CAN_FORCE | CAN_NATIVE | ALTERNATING_ROLES | NO_PDF | NO_NULL_CONTENT,
        .native_is_unseen = true,
        .native = &dialect_grammar,
        .tools = &dialect_grammar,
    },
    {
        TYPE("openrouter", "https://openrouter.ai/api/v1", {"OPENROUTER_API_KEY"},
             .key_required = true),
        .wire = &wire_chat,
        .traits = CAN_TOOLS | CAN_FORCE | CAN_NATIVE | ECHO_REASONING_DETAILS | PDF_BY_URL |
                  ASK_FOR_EXACT_ROUTE,
        .native_is_unseen = true,
        .rules = {RULES(openai_rules), RULES(claude_rules), RULES(openrouter_rules)},
    },
    {
        TYPE("groq", "https://api.groq.com/openai/v1", {"GROQ_API_KEY"}, .key_required = true),
        .wire = &wire_chat,
        .traits = CAN_TOOLS | CAN_FORCE | NO_PDF,
        .rules = {RULES(groq_rules)},
    },
    {
        TYPE("mistral", "https://api.mistral.ai/v1", {"MISTRAL_API_KEY"}, .key_required = true),
        .wire = &wire_chat,
        .traits = CAN_TOOLS | CAN_FORCE | CAN_NATIVE | NINE_LETTER_IDS | NO_USER_AFTER_TOOL |
                  PDF_BY_URL | PDF_AS_DOCUMENT_URL | STREAMS_USAGE_UNASKED | NO_NULL_CONTENT,
        .required_choice = "any",
    },
    {
        TYPE("deepseek", "https://api.deepseek.com", {"DEEPSEEK_API_KEY"}, .key_required = true),
        .wire = &wire_chat,
        .traits = CAN_TOOLS | CAN_FORCE | THINKS | THINKING_BARS_FORCE | ECHO_REASONING_CONTENT |
                  NO_PDF | NO_NULL_CONTENT,
        .rules = {RULES(deepseek_rules)},
    },
    {
        TYPE("xai", "https://api.x.ai/v1", {"XAI_API_KEY"}, .key_required = true),
        .wire = &wire_chat,
        .traits = CAN_ALL | REASONING_COUNTED_APART,
        .limit_field = "max_completion_tokens",
    },
    {
        TYPE("moonshot", "https://api.moonshot.ai/v1", {"MOONSHOT_API_KEY"}, .key_required = true),
        .wire = &wire_chat,
        .traits =
            CAN_TOOLS | ECHO_REASONING_CONTENT | NO_PDF | INLINE_IMAGES_ONLY | NO_NULL_CONTENT,
        .rules = {RULES(moonshot_rules)},
        .native = &dialect_moonshot,
        .tools = &dialect_moonshot,
        .limit_field = "max_completion_tokens",
    },
    {
        TYPE("workers-ai", NULL, {"CLOUDFLARE_API_TOKEN"}, "api.cloudflare.com", true),
        .wire = &wire_chat,
        /* A native schema strips the tools here, so it waits for the terminal turn. */
        .traits = CAN_TOOLS | CAN_FORCE | CAN_NATIVE | FORCES_BY_NAME_ONLY | NATIVE_CANNOT_STREAM |
                  NO_PDF | NO_NULL_CONTENT,
        .native_is_unseen = true,
        .native = &dialect_grammar,
    },
};

static const wire *const wires[] = {&wire_chat, &wire_responses, &wire_anthropic, &wire_gemini};

const tenon_provider_type *provider_type_at(size_t index)
{
    return index < COUNT(presets) ? &presets[index].type : NULL;
}

const preset *preset_find(const json *type)
{
    for (size_t i = 0; i < COUNT(presets); i++)
        if (json_string_is(type, presets[i].type.name))
            return &presets[i];
    return NULL;
}

const wire *wire_find(const json *protocol)
{
    for (size_t i = 0; i < COUNT(wires); i++)
        if (json_string_is(protocol, wires[i]->name))
            return wires[i];
    return NULL;
}
