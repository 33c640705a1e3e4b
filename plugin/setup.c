#include "setup.h"

#include "base/error.h"
#include "ports.h"

#include <stdlib.h>

/* The setup inputs while they are read. */
typedef struct given {
    const json *values[AGENT_INPUT_COUNT];
    uint64_t unknown;
} given;

static bool is_unknown(const given *in, int port)
{
    return in->unknown >> port & 1;
}

static tenon_status at_port(int port, tenon_status status, tenon_error *err)
{
    if (status != TENON_OK && status != TENON_NO_MEMORY) {
        error_under(err, str_of(ai_inputs[port].name));
        error_under(err, STR("/"));
    }
    return status;
}

static tenon_status open_routes(setup *s, const given *in, tenon_error *err)
{
    if (is_unknown(in, IN_PROVIDER))
        return TENON_OK;
    const json *names = in->values[IN_PROVIDER];
    bool is_list = json_is(names, JSON_ARRAY);
    size_t count = is_list ? json_count(names) : 1;
    if (!(s->routes = arena_alloc(&s->memory, count, sizeof *s->routes)))
        return error_no_memory(err);
    for (size_t i = 0; i < count; i++) {
        str name = json_string_copy(is_list ? json_at(names, i) : names, &s->memory);
        s->routes[i].index = s->route_count++;
        tenon_status status = route_open(&s->routes[i], &s->memory, s->host, s->node, name, err);
        if (status != TENON_OK)
            return names ? at_port(IN_PROVIDER, status, err) : status;
    }
    return TENON_OK;
}

static tenon_status find_hook(host_tool **out, setup *s, const given *in, int port,
                              tenon_error *err)
{
    if (!in->values[port])
        return TENON_OK;
    tenon_status status = s->turn_config
                              ? TENON_OK
                              : schema_compile(&s->turn_config, str_of(turn_config_schema), err);
    if (status == TENON_OK)
        status =
            toolbox_find(out, &s->toolbox, json_string_copy(in->values[port], &s->memory), err);
    if (status == TENON_OK)
        (*out)->offered = false;
    return at_port(port, status, err);
}

static tenon_status read_tools(setup *s, const given *in, tenon_error *err)
{
    tenon_status status = toolbox_open(&s->toolbox, s->host, s->node, s->route_count, err);
    if (status == TENON_OK)
        status = find_hook(&s->before_turn, s, in, IN_BEFORE_TURN, err);
    if (status == TENON_OK)
        status = find_hook(&s->before_step, s, in, IN_BEFORE_STEP, err);
    if (status != TENON_OK)
        return status;

    bool *allowed = arena_alloc(&s->memory, s->toolbox.count, sizeof *allowed);
    if (!allowed)
        return error_no_memory(err);
    s->settings.tools = allowed;
    for (size_t i = 0; !in->values[IN_ALLOWED_TOOLS] && i < s->toolbox.count; i++)
        allowed[i] = s->toolbox.tools[i].offered || is_unknown(in, IN_ALLOWED_TOOLS);
    status = toolbox_select(allowed, &s->toolbox, in->values[IN_ALLOWED_TOOLS], err);
    if (status != TENON_OK)
        return at_port(IN_ALLOWED_TOOLS, status, err);
    status = setup_tool_choice(&s->settings, s, in->values[IN_TOOL_CHOICE], err);
    return at_port(IN_TOOL_CHOICE, status, err);
}

tenon_status setup_tool_choice(turn_settings *settings, setup *s, const json *choice,
                               tenon_error *err)
{
    static const char *const words[] = {
        [CHOICE_AUTO] = "auto", [CHOICE_NONE] = "none", [CHOICE_REQUIRED] = "required"};
    if (!json_is_set(choice))
        return TENON_OK;
    for (settings->choice = 0; settings->choice < COUNT(words); settings->choice++)
        if (json_string_is(choice, words[settings->choice]))
            return TENON_OK;
    host_tool *tool = NULL;
    tenon_status status = toolbox_find(&tool, &s->toolbox, json_string(choice, setup_text(s)), err);
    if (status != TENON_OK)
        return status;
    settings->choice = CHOICE_NAMED;
    settings->chosen_tool = tool;
    if (!settings->tools[tool - s->toolbox.tools])
        return error_set(err, TENON_INVALID,
                         "\"%.*s\" is not among the allowed tools; add it to them",
                         STR_ARG(tool->name));
    return TENON_OK;
}

static tenon_status read_answer(setup *s, const given *in, tenon_error *err)
{
    static const char *const modes[] = {[MODE_AUTO] = "auto",
                                        [MODE_TOOL] = "tool",
                                        [MODE_NATIVE] = "native",
                                        [MODE_PROMPT] = "prompt"};
    for (size_t mode = 0; mode < COUNT(modes); mode++)
        if (json_string_is(in->values[IN_OUTPUT_MODE], modes[mode]))
            s->mode = (output_mode)mode;

    str type = STR("{\"type\":\"string\"}"), source = json_text(in->values[IN_OUTPUT_SCHEMA]);
    if (source.len) {
        tenon_status status = signature_of_answer(&s->answer, source, s->route_count, err);
        if (status != TENON_OK)
            return at_port(IN_OUTPUT_SCHEMA, status, err);
        type = json_text(schema_document(s->answer.schema));
    } else if (s->before_turn || is_unknown(in, IN_OUTPUT_SCHEMA) ||
               is_unknown(in, IN_BEFORE_TURN)) {
        return TENON_OK;
    }
    return s->host->type_output(s->node, OUT_OUTPUT, type) == TENON_OK ? TENON_OK
                                                                       : error_no_memory(err);
}

static tenon_status read_model(setup *s, const given *in, tenon_error *err)
{
    s->settings.model = json_string_copy(in->values[IN_MODEL], &s->memory);
    if (s->settings.model.len || s->before_turn || s->before_step || in->unknown)
        return TENON_OK;
    for (size_t i = 0; i < s->route_count; i++)
        if (!provider_model(s->routes[i].provider).len)
            return error_set(err, TENON_INVALID,
                             "no model is named: set `model` on this node or on provider \"%.*s\"",
                             STR_ARG(provider_name(s->routes[i].provider)));
    return TENON_OK;
}

static tenon_status read_inputs(setup *s, const str *inputs, uint64_t unknown, tenon_error *err)
{
    given in = {.unknown = unknown};
    tenon_status status = TENON_OK;
    for (int port = 0; port < (s->is_agent ? AGENT_INPUT_COUNT : CHAT_INPUT_COUNT); port++)
        if (status == TENON_OK && inputs[port].len && (ai_inputs[port].flags & TENON_PORT_SETUP))
            status = json_load(&in.values[port], &s->memory, inputs[port], err);
    if (status == TENON_OK)
        status = open_routes(s, &in, err);
    if (status == TENON_OK && s->is_agent)
        status = read_tools(s, &in, err);
    if (status == TENON_OK)
        status = read_answer(s, &in, err);
    if (status == TENON_OK)
        status = read_model(s, &in, err);
    return s->memory.failed ? error_no_memory(err) : status;
}

static tenon_status setup_new(void **prepared, setup start, const str *inputs, uint64_t unknown,
                              tenon_error *err)
{
    setup *s = malloc(sizeof *s);
    if (!s)
        return error_no_memory(err);
    *s = start;
    tenon_status status = read_inputs(s, inputs, unknown, err);
    if (status == TENON_OK)
        *prepared = s;
    else
        setup_free(s);
    return status;
}

tenon_status setup_chat(void **prepared, const tenon_api *host, tenon_node *node,
                        const tenon_str *inputs, uint64_t unknown, tenon_error *err)
{
    /* A second turn is for a model that calls a tool although it has none. */
    setup chat = {.host = host, .node = node, .settings.max_iterations = 2};
    return setup_new(prepared, chat, inputs, unknown, err);
}

tenon_status setup_agent(void **prepared, const tenon_api *host, tenon_node *node,
                         const tenon_str *inputs, uint64_t unknown, tenon_error *err)
{
    setup agent = {.host = host, .node = node, .is_agent = true};
    agent.settings.max_iterations = DEFAULT_MAX_ITERATIONS;
    return setup_new(prepared, agent, inputs, unknown, err);
}

buf *setup_text(setup *s)
{
    if (s->text.failed)
        buf_free(&s->text);
    s->text.len = 0;
    return &s->text;
}

void setup_free(void *prepared)
{
    setup *s = prepared;
    if (!s)
        return;
    for (size_t i = 0; i < s->route_count; i++)
        route_close(&s->routes[i]);
    toolbox_close(&s->toolbox);
    signature_free(&s->answer);
    schema_free(s->turn_config);
    arena_free(&s->memory);
    json_doc_free(&s->doc);
    salvaged_free(&s->salvaged);
    buf_free(&s->text);
    free(s);
}
