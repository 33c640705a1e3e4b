#include "asking.h"

#include "base/error.h"
#include "context.h"

#include <stdlib.h>

/* A fallback provider has its own model, and another type's options would be a 400. */
static str model_of(const ai_run *run)
{
    str own = provider_model(run->route->provider);
    return run->step.model.len && (run->route->index == 0 || !own.len) ? run->step.model : own;
}

static const json *options_of(const ai_run *run)
{
    return str_eq(run->route->type, run->setup->routes[0].type) ? run->step.options : NULL;
}

static abilities abilities_of(const ai_run *run)
{
    return route_abilities(run->route, model_of(run), options_of(run));
}

static bool is_available(const ai_run *run, const host_tool *tool)
{
    return run->step.choice != CHOICE_NONE && run->step.tools[tool - run->setup->toolbox.tools];
}

static bool has_tools(const ai_run *run)
{
    for (size_t i = 0; i < run->setup->toolbox.count; i++)
        if (is_available(run, &run->setup->toolbox.tools[i]))
            return true;
    return false;
}

bool ask_offered(const ai_run *run, const host_tool *tool)
{
    /* Where a choice cannot be forced, the nearest thing is to offer nothing else. */
    bool alone = run->step.choice == CHOICE_NAMED && !run->asked.forcing;
    return run->asked.with_tools && is_available(run, tool) &&
           (!alone || tool == run->step.chosen_tool);
}

static bool must_call_host_tool(const ai_run *run, bool with_tools)
{
    return with_tools && (run->step.choice == CHOICE_REQUIRED || run->step.choice == CHOICE_NAMED);
}

static bool native_can_say_it(ai_run *run)
{
    const lowered_schema *native = NULL;
    tenon_status status = signature_as_native(&native, run->answer, run->route, NULL);
    run->memory.failed |= status == TENON_NO_MEMORY;
    return status == TENON_OK && !native->inexpressible;
}

static answer_way choose_way(ai_run *run, abilities can, bool with_tools)
{
    output_mode mode = run->setup->mode;
    if (run->answer && mode == MODE_PROMPT)
        return WAY_PROMPT;
    if (!run->answer || must_call_host_tool(run, with_tools))
        return WAY_TEXT;
    /* Where the native mode would strip or forbid tools, the schema waits for the terminal turn. */
    bool native_fits = !with_tools || can.native_schema_with_tools;
    if (mode == MODE_NATIVE && native_can_say_it(run))
        return native_fits ? WAY_NATIVE : WAY_TEXT;
    bool native_is_better = mode == MODE_AUTO && can.prefers_native && can.native_schema;
    if (can.force_tool && (can.tools || mode == MODE_TOOL) && !native_is_better)
        return WAY_FORCED;
    if (mode != MODE_TOOL && can.native_schema && native_fits && native_can_say_it(run))
        return WAY_NATIVE;
    return can.tools || mode == MODE_TOOL ? WAY_OFFERED : WAY_PROMPT;
}

static bool offers_respond(answer_way way)
{
    return way == WAY_FORCED || way == WAY_OFFERED;
}

static void add_paragraph(buf *system, const char *words, str schema_text)
{
    buf_puts(system, system->len ? "\n\n" : "");
    buf_puts(system, words);
    buf_add(system, schema_text);
}

/* The user's system text, and what the model would not otherwise learn of the answer. */
static str system_text(buf *system, const ai_run *run, abilities can)
{
    const asked *how = &run->asked;
    bool in_words = how->way == WAY_PROMPT || (how->way == WAY_NATIVE && can.native_is_unseen);
    bool second_schema = run->hook_answer && run->hook_answer != run->answer;
    if (!in_words && !second_schema && how->way != WAY_OFFERED)
        return run->step.system;
    buf_add(system, run->step.system);
    if (how->way == WAY_OFFERED)
        add_paragraph(system, "Give your final answer by calling the `" RESPOND "` tool.", STR(""));
    if (in_words)
        add_paragraph(system,
                      "Give your final answer as one JSON value, with no other text. Write a value "
                      "that is valid for this JSON Schema, not the schema itself:\n",
                      how->lowered ? how->lowered->text
                                   : json_text(schema_document(run->answer->schema)));
    if (second_schema)
        add_paragraph(system, "Your final answer must also be valid for this JSON Schema:\n",
                      json_text(schema_document(run->hook_answer->schema)));
    return buf_str(system);
}

/* `tools` has room for all of the toolbox and one more. */
static tenon_status add_tools(model_request *request, tool_definition *tools, ai_run *run,
                              tenon_error *err)
{
    const toolbox *box = &run->setup->toolbox;
    const tool_form *form = NULL;
    tenon_status status = TENON_OK;
    for (size_t i = 0; i < box->count; i++) {
        if (!ask_offered(run, &box->tools[i]))
            continue;
        if ((status = host_tool_form(&form, &box->tools[i], run->route, err)) != TENON_OK)
            return status;
        tools[request->tool_count++] = form->definition;
    }
    if (offers_respond(run->asked.way)) {
        if ((status = signature_as_tool(&form, run->answer, run->route, err)) != TENON_OK)
            return status;
        tools[request->tool_count++] = form->definition;
        run->asked.lowered = &form->parameters;
    }
    request->tools = tools;
    request->choice = run->asked.forcing ? CHOICE_REQUIRED : CHOICE_AUTO;
    if (run->asked.forcing && run->asked.with_tools && run->step.choice == CHOICE_NAMED) {
        request->choice = CHOICE_NAMED;
        request->chosen_tool = run->step.chosen_tool->signature.name;
    }
    return TENON_OK;
}

static tenon_status plan_turn(ai_run *run, abilities can, tenon_error *err)
{
    bool with_tools = !run->wrapping_up && has_tools(run);
    if (with_tools && run->answer && run->iterations + 1 >= run->step.max_iterations) {
        run->wrapping_up = run->forced_at_limit = true;
        with_tools = false;
    }
    str provider_called = provider_name(run->route->provider);
    if (!model_of(run).len)
        return error_set(err, TENON_INVALID,
                         "no model is named: set `model` on this node or on provider \"%.*s\"",
                         STR_ARG(provider_called));
    if (with_tools && !can.tools)
        return error_set(err, TENON_INVALID,
                         "model \"%.*s\" of provider \"%.*s\" takes no tools; choose another, or "
                         "set allowedTools to []",
                         STR_ARG(model_of(run)), STR_ARG(provider_called));
    if (!run_shown(run)->count)
        return error_set(err, TENON_INVALID,
                         "there is nothing to ask: `input` is empty or missing");
    if (with_tools && run->step.choice == CHOICE_NAMED && !is_available(run, run->step.chosen_tool))
        return error_set(err, TENON_INVALID,
                         "toolChoice names \"%.*s\", which is not in activeTools",
                         STR_ARG(run->step.chosen_tool->name));

    answer_way way = choose_way(run, can, with_tools);
    bool forcing = way == WAY_FORCED || (must_call_host_tool(run, with_tools) && can.force_tool);
    run->asked = (asked){.way = way, .with_tools = with_tools, .forcing = forcing};
    return way == WAY_NATIVE
               ? signature_as_native(&run->asked.lowered, run->answer, run->route, err)
               : TENON_OK;
}

static void announce(ai_run *run, const model_request *request, bool is_summary)
{
    static const char *const ways[] = {[WAY_TEXT] = "text",
                                       [WAY_FORCED] = "tool",
                                       [WAY_OFFERED] = "tool",
                                       [WAY_NATIVE] = "native",
                                       [WAY_PROMPT] = "prompt"};
    buf *fields = run_event(run);
    if (!fields)
        return;
    json_put_string(fields, "provider", provider_name(request->provider));
    json_put_string(fields, "model", request->model);
    json_put_string(fields, "mode", str_of(is_summary ? "summary" : ways[run->asked.way]));
    json_put_uint(fields, "iteration", run->iterations + 1);
    run_emit(run, "model_call", fields);
}

void ask_model(ai_run *run)
{
    tenon_error err;
    buf system = {0};
    abilities can = abilities_of(run);
    model_request request = {.provider = run->route->provider,
                             .model = model_of(run),
                             .temperature = run->temperature,
                             .max_tokens = run->max_tokens,
                             .options = options_of(run),
                             .stream = run->stream};
    tool_definition *tools = malloc((run->setup->toolbox.count + 1) * sizeof *tools);
    tenon_status status = tools ? plan_turn(run, can, &err) : TENON_NO_MEMORY;
    if (status == TENON_OK)
        status = add_tools(&request, tools, run, &err);
    if (status == TENON_OK) {
        request.native = run->asked.way == WAY_NATIVE ? run->asked.lowered : NULL;
        request.system = system_text(&system, run, can);
        run->memory.failed |= system.failed;
    }
    if (run_check(run, status, NULL, &err) && context_fill(run, &request)) {
        announce(run, &request, context_awaits_summary(run));
        status =
            exchange_send(run->exchange, run->setup->host, run->handle, TAG_MODEL, &request, &err);
        run_check(run, status, NULL, &err);
    }
    buf_free(&system);
    free(tools);
}

bool ask_step_down(ai_run *run, rejection rejected)
{
    const asked *how = &run->asked;
    bool may_change_mode = run->setup->mode == MODE_AUTO;
    bool was_tried[] = {
        [REJECTS_NOTHING] = false,
        [REJECTS_FORCING] = how->forcing,
        [REJECTS_TOOLS] = may_change_mode && offers_respond(how->way) && !how->with_tools,
        [REJECTS_NATIVE] = may_change_mode && how->way == WAY_NATIVE,
        [REJECTS_NATIVE_WITH_TOOLS] = how->way == WAY_NATIVE && how->with_tools,
    };
    if (run->stepped_down || context_awaits_summary(run) || !was_tried[rejected])
        return false;
    run->stepped_down = true;
    run->memory.failed |= !route_learn(run->route, model_of(run), options_of(run), rejected);
    return true;
}

expectation ask_expectation(const ai_run *run)
{
    const lowered_schema *lowered = run->asked.lowered;
    bool second_schema = run->hook_answer && run->hook_answer != run->answer;
    return (expectation){.schema = run->answer->schema,
                         .also = second_schema ? run->hook_answer->schema : NULL,
                         .tool = STR(RESPOND),
                         .other_tools = &run->setup->toolbox.by_model_name,
                         .wrapper = lowered && lowered->wrapped ? STR(LOWERED_WRAPPER) : STR(""),
                         .nulls_expected = lowered && lowered->nulls_omitted};
}

const char *ask_for_answer(ai_run *run)
{
    return offers_respond(choose_way(run, abilities_of(run), false))
               ? "Call `" RESPOND "` now, once, with your complete final answer."
               : "Reply now with your complete final answer as one JSON value, and no other text.";
}
