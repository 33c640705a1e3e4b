/* A provider's settings, and what they and the tables say of a model. */
#include "base/error.h"
#include "providers/wire.h"

#include <stdlib.h>

#define ABILITY(name, description)                                                                 \
    "\"" name "\":{\"type\":\"boolean\",\"description\":\"" description "\"}"
#define PRICE(name, description)                                                                   \
    "\"" name "\":{\"type\":\"number\",\"minimum\":0,\"description\":\"" description "\"}"

/* clang-format off */
const char provider_schema[] =
    "{\"type\":\"object\",\"properties\":{"
    "\"protocol\":{\"type\":\"string\","
        "\"enum\":[\"openai-compatible\",\"openai-responses\",\"anthropic\",\"gemini\"],"
        "\"description\":\"The wire protocol, if not the usual one for the type.\"},"
    "\"model\":{\"type\":\"string\",\"minLength\":1,"
        "\"description\":\"The model for nodes that name none.\"},"
    "\"capabilities\":{\"type\":\"object\",\"additionalProperties\":false,"
        "\"description\":\"Overrides what Tenon assumes of the models.\",\"properties\":{"
        ABILITY("tools", "It can call tools.") ","
        ABILITY("forceTool", "It can be made to call a tool.") ","
        ABILITY("nativeSchema", "It has a JSON Schema mode.") ","
        ABILITY("nativeSchemaWithTools", "That mode works beside tools.") "}},"
    "\"price\":{\"type\":\"object\",\"additionalProperties\":false,"
        "\"description\":\"What a million tokens cost.\",\"properties\":{"
        PRICE("input", "Prompt tokens.") ","
        PRICE("output", "Completion tokens, reasoning included.") ","
        PRICE("cachedInput", "Prompt tokens read from the cache. Default: as input.") "}}"
    "}}";
/* clang-format on */

static bool is_word_character(char c)
{
    return is_letter(c) || is_digit(c);
}

static char folded(char c)
{
    return c == '.' ? '-' : to_lower(c);
}

static bool has_words(str model, str words)
{
    for (size_t at = 0; at + words.len <= model.len; at++) {
        if (at && is_word_character(model.ptr[at - 1]))
            continue;
        size_t same = 0;
        while (same < words.len && folded(model.ptr[at + same]) == folded(words.ptr[same]))
            same++;
        if (same == words.len &&
            (at + same == model.len || !is_word_character(model.ptr[at + same])))
            return true;
    }
    return false;
}

static bool rule_fits(const model_rule *rule, const provider *p, str model)
{
    if (rule->only_on && rule->only_on != p->wire)
        return false;
    if (!rule->models)
        return true;
    for (const char *name = rule->models; *name; name += strspn(name, " ")) {
        size_t len = strcspn(name, " ");
        if (has_words(model, (str){name, len}))
            return true;
        name += len;
    }
    return false;
}

static model_profile look_up(const provider *p, str model)
{
    const preset *kind = p->preset;
    model_profile profile = {.traits = kind->traits | p->wire->traits,
                             .native = kind->native ? kind->native : p->wire->native};
    for (const rule_list *list = kind->rules; list < kind->rules + COUNT(kind->rules); list++) {
        for (size_t i = 0; i < list->count; i++) {
            const model_rule *rule = &list->rows[i];
            if (!rule_fits(rule, p, model))
                continue;
            profile.traits = (profile.traits | rule->set) & ~rule->clear;
            if (rule->output_ceiling)
                profile.output_ceiling = rule->output_ceiling;
            if (rule->native)
                profile.native = rule->native;
        }
    }
    return profile;
}

typedef enum thinking { THINKING_OFF, THINKING_ADAPTIVE, THINKING_ON } thinking;

/* The first row that fits decides. */
static const struct {
    const char *pointer;
    const char *value; /* JSON; NULL for any */
    thinking means;
} thinking_options[] = {
    {"/thinking/type", "\"disabled\"", THINKING_OFF},
    {"/thinking/type", "\"adaptive\"", THINKING_ADAPTIVE},
    {"/thinking/type", NULL, THINKING_ON},
    {"/reasoning_effort", "\"none\"", THINKING_OFF},
    {"/reasoning_effort", NULL, THINKING_ON},
    {"/reasoning/enabled", "false", THINKING_OFF},
    {"/reasoning/effort", "\"none\"", THINKING_OFF},
    {"/reasoning/enabled", NULL, THINKING_ON},
    {"/reasoning/effort", NULL, THINKING_ON},
    {"/reasoning/max_tokens", NULL, THINKING_ON},
};

static thinking thinking_of(unsigned traits, const json *options)
{
    for (size_t i = 0; options && i < COUNT(thinking_options); i++) {
        const json *value = json_find(options, str_of(thinking_options[i].pointer));
        const char *wanted = thinking_options[i].value;
        if (json_is_set(value) && (!wanted || str_is(json_text(value), wanted)))
            return thinking_options[i].means;
    }
    return traits & THINKS ? THINKING_ON : THINKING_OFF;
}

model_profile provider_profile(const provider *p, str model, const json *options)
{
    model_profile profile = str_eq(model, p->model) ? p->profile : look_up(p, model);
    unsigned traits = profile.traits;
    thinking mode = thinking_of(traits, options);
    if (mode != THINKING_OFF && traits & THINKING_BARS_TEMPERATURE)
        traits |= NO_TEMPERATURE;
    if (mode == THINKING_ON && traits & THINKING_BARS_FORCE)
        traits &= ~CAN_FORCE;
    if (mode == THINKING_ON && traits & THINKING_BARS_TOOLS)
        traits &= ~CAN_TOOLS;
    profile.traits = (traits | p->granted) & ~p->denied;
    return profile;
}

abilities provider_abilities(const provider *p, str model, const json *options)
{
    unsigned traits = provider_profile(p, model, options).traits;
    bool tools = traits & CAN_TOOLS, native = traits & CAN_NATIVE;
    return (abilities){
        .tools = tools,
        .force_tool = tools && traits & CAN_FORCE,
        .native_schema = native,
        .native_schema_with_tools = tools && native && traits & CAN_BOTH,
        .native_is_unseen = p->preset->native_is_unseen,
        .prefers_native = native && p->preset->forcing_allows_prose && !(p->granted & CAN_FORCE),
    };
}

static tenon_status read_capabilities(provider *p, const json *capabilities, tenon_error *err)
{
    static const struct {
        const char *name;
        unsigned trait, needs;
    } fields[] = {
        {"tools", CAN_TOOLS, 0},
        {"forceTool", CAN_FORCE, CAN_TOOLS},
        {"nativeSchema", CAN_NATIVE, 0},
        {"nativeSchemaWithTools", CAN_BOTH, CAN_TOOLS | CAN_NATIVE},
    };
    for (size_t i = 0; i < COUNT(fields); i++) {
        const json *value = json_get(capabilities, fields[i].name);
        if (!json_is_true(value)) {
            p->denied |= value ? fields[i].trait : 0;
        } else if (p->denied & fields[i].needs) {
            return error_set(err, TENON_INVALID,
                             "provider \"%.*s\": capabilities.%s cannot be true while %s is false",
                             STR_ARG(p->name), fields[i].name,
                             p->denied & fields[i].needs & CAN_TOOLS ? "tools" : "nativeSchema");
        } else {
            p->granted |= fields[i].trait | fields[i].needs;
        }
    }
    return TENON_OK;
}

static double price_of(const json *price, const char *name, double otherwise)
{
    double value;
    return json_to_double(&value, json_get(price, name)) ? value : otherwise;
}

static tenon_status configure(provider *p, const tenon_provider_info *info, tenon_error *err)
{
    const json *settings;
    tenon_status status = json_load(&settings, &p->memory, info->settings, err);
    if (status != TENON_OK)
        return status;
    p->name = arena_copy(&p->memory, info->name);
    p->model = json_string_copy(json_get(settings, "model"), &p->memory);
    if (p->memory.failed)
        return error_no_memory(err);

    const json *type = json_get(settings, "type"), *protocol = json_get(settings, "protocol");
    p->preset = preset_find(type);
    if (!p->preset)
        return error_set(err, TENON_INVALID, "provider \"%.*s\": the type \"%.*s\" is unknown",
                         STR_ARG(p->name), STR_ARG(json_inner(type)));
    p->wire = protocol ? wire_find(protocol) : p->preset->wire;
    if (!p->wire)
        return error_set(err, TENON_INVALID, "provider \"%.*s\": the protocol \"%.*s\" is unknown",
                         STR_ARG(p->name), STR_ARG(json_inner(protocol)));
    p->profile = look_up(p, p->model);

    const json *price = json_get(settings, "price");
    p->priced = json_first(price) != NULL;
    p->input_price = price_of(price, "input", 0);
    p->cached_price = price_of(price, "cachedInput", p->input_price);
    p->output_price = price_of(price, "output", 0);
    return read_capabilities(p, json_get(settings, "capabilities"), err);
}

tenon_status provider_open(provider **out, const tenon_provider_info *info, tenon_error *err)
{
    provider *p = calloc(1, sizeof *p);
    if (!p)
        return error_no_memory(err);
    tenon_status status = configure(p, info, err);
    if (status == TENON_OK)
        *out = p;
    else
        provider_free(p);
    return status;
}

void provider_free(provider *p)
{
    if (p)
        arena_free(&p->memory);
    free(p);
}

str provider_name(const provider *p)
{
    return p->name;
}

str provider_model(const provider *p)
{
    return p->model;
}

void provider_write_tool(buf *out, const provider *p, str name, str description,
                         const lowered_schema *parameters)
{
    p->wire->write_tool(out, name, description, parameters);
}
