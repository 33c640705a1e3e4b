#include "hooks.h"

#include "base/error.h"
#include "inputs.h"
#include "json/tree.h"

#include <stdlib.h>

static void write_messages(buf *out, const ai_run *run)
{
    buf_putc(out, '[');
    conversation_write(out, &run->conversation);
    buf_putc(out, ']');
}

void hook_call(ai_run *run, uint64_t tag)
{
    setup *s = run->setup;
    const host_tool *hook = tag == TAG_BEFORE_TURN ? s->before_turn : s->before_step;
    buf *arguments = setup_text(s);
    buf_puts(arguments, "{\"messages\":");
    write_messages(arguments, run);
    json_write_key(arguments, "steps");
    run_write_steps(arguments, run);
    buf_putc(arguments, '}');
    if (run_check(run, TENON_OK, NULL, NULL))
        run_check(run, s->host->call_tool(run->handle, tag, hook->name, buf_str(arguments)), NULL,
                  NULL);
}

/* A TurnConfig while it is applied. */
typedef struct override {
    ai_run *run;
    turn_settings *settings;
    bool before_turn;
} override;

static tenon_status set_model(const override *o, const json *value, tenon_error *err)
{
    (void)err;
    o->settings->model = json_string_copy(value, &o->run->memory);
    return TENON_OK;
}

static tenon_status set_system(const override *o, const json *value, tenon_error *err)
{
    (void)err;
    o->settings->system = json_string_copy(value, &o->run->memory);
    return TENON_OK;
}

static tenon_status set_max_steps(const override *o, const json *value, tenon_error *err)
{
    (void)err;
    uint64_t count = json_to_count(value);
    o->settings->max_iterations = count ? count : UINT64_MAX;
    return TENON_OK;
}

/* How many messages at the start of `given` are as the hook got them. */
static size_t count_unchanged(ai_run *run, const json *given, bool *all)
{
    buf *text = setup_text(run->setup);
    json_doc doc = {0};
    write_messages(text, run);
    const json *current = json_read(&doc, buf_str(text), JSON_STRICT);
    const json *ours = json_first(current), *theirs = json_first(given);
    size_t count = 0;
    for (; ours && json_equal(ours, theirs); count++) {
        ours = json_next(current, ours);
        theirs = json_next(given, theirs);
    }
    *all = !ours && !theirs;
    run->memory.failed |= !current;
    json_doc_free(&doc);
    return count;
}

/* Messages that come back as they were keep their reasoning. And a hook does not see a repair that
 * is under way, so it cannot mean to drop it. */
static void carry_over(conversation *to, const conversation *from, size_t unchanged)
{
    for (size_t i = 0, at = 0; i < from->count && at < unchanged && at < to->count; i++) {
        if (from->messages[i].aside)
            continue;
        to->messages[at].echo = from->messages[i].echo;
        to->messages[at++].origin = from->messages[i].origin;
    }
    size_t repair = from->count;
    while (repair && from->messages[repair - 1].aside)
        repair--;
    while (repair < from->count)
        conversation_add(to, from->messages[repair++]);
}

static tenon_status set_messages(const override *o, const json *value, tenon_error *err)
{
    ai_run *run = o->run;
    bool all_unchanged;
    size_t unchanged = count_unchanged(run, value, &all_unchanged);
    if (all_unchanged)
        return TENON_OK;
    conversation old = run->conversation;
    run->conversation = (conversation){.memory = old.memory, .revision = old.revision + 1};
    tenon_status status = inputs_add_messages(run, &o->settings->system, value, err);
    carry_over(&run->conversation, &old, unchanged);
    if (!o->before_turn && (run->stand_in = arena_alloc(&run->memory, 1, sizeof old))) {
        *run->stand_in = run->conversation;
        run->conversation = old;
    } else {
        conversation_free(&old);
    }
    return status;
}

void hook_end_step(ai_run *run)
{
    if (!run->stand_in)
        return;
    run->conversation.revision = run->stand_in->revision + 1;
    conversation_free(run->stand_in);
    run->stand_in = NULL;
}

static tenon_status select_tools(const override *o, const json *names, bool narrow,
                                 tenon_error *err)
{
    const toolbox *box = &o->run->setup->toolbox;
    bool *set = arena_alloc(&o->run->memory, box->count, sizeof *set);
    tenon_status status = set ? toolbox_select(set, box, names, err) : error_no_memory(err);
    for (size_t i = 0; set && i < box->count; i++)
        set[i] = narrow ? set[i] && o->settings->tools[i] : set[i] || o->settings->tools[i];
    if (status == TENON_OK)
        o->settings->tools = set;
    return status;
}

static tenon_status add_tools(const override *o, const json *value, tenon_error *err)
{
    return select_tools(o, value, false, err);
}

static tenon_status narrow_tools(const override *o, const json *value, tenon_error *err)
{
    return select_tools(o, value, true, err);
}

static tenon_status set_tool_choice(const override *o, const json *value, tenon_error *err)
{
    return setup_tool_choice(o->settings, o->run->setup, value, err);
}

static tenon_status merge_options(const override *o, const json *value, tenon_error *err)
{
    if (!o->settings->options)
        return json_load(&o->settings->options, &o->run->memory, json_text(value), err);
    json_object *merged = NULL;
    buf *text = setup_text(o->run->setup);
    tenon_status status = json_to_tree(&merged, o->settings->options);
    if (status == TENON_OK)
        status = json_tree_merge(merged, value);
    json_write_tree(text, merged);
    json_object_put(merged);
    if (status != TENON_OK)
        return error_set(err, status, "has a key with a NUL in it");
    return json_load(&o->settings->options, &o->run->memory, buf_str(text), err);
}

static tenon_status set_output(const override *o, const json *value, tenon_error *err)
{
    ai_run *run = o->run;
    if (!o->before_turn)
        return error_set(err, TENON_INVALID, "only beforeTurn may give a schema");
    if (run->hook_answer)
        return error_set(err, TENON_INVALID, "is another name for `output`; give only one");
    if (!(run->hook_answer = malloc(sizeof *run->hook_answer)))
        return error_no_memory(err);
    if (!run->answer)
        run->answer = run->hook_answer;
    return signature_of_answer(run->hook_answer, json_text(value), run->setup->route_count, err);
}

/* In the order they take effect. */
static const struct {
    const char *name;
    tenon_status (*apply)(const override *o, const json *value, tenon_error *err);
} fields[] = {
    {"model", set_model},          {"system", set_system},
    {"messages", set_messages},    {"tools", add_tools},
    {"activeTools", narrow_tools}, {"toolChoice", set_tool_choice},
    {"maxSteps", set_max_steps},   {"providerOptions", merge_options},
    {"output", set_output},        {"experimental_output", set_output},
};

static tenon_status apply_config(const override *o, const json *config, tenon_error *err)
{
    tenon_status status = schema_require(o->run->setup->turn_config, config, err);
    for (size_t i = 0; status == TENON_OK && i < COUNT(fields); i++) {
        const json *value = json_get(config, fields[i].name);
        if (json_is_set(value) && (status = fields[i].apply(o, value, err)) != TENON_OK)
            json_error_at(status, config, value, err);
    }
    return status;
}

bool hook_apply(ai_run *run, const tenon_event *event)
{
    bool before_turn = event->tag == TAG_BEFORE_TURN;
    const char *name = before_turn ? "beforeTurn" : "beforeStep";
    if (event->failure)
        return run_fail(
            run, failure_ends_run(event->failure->code) ? event->failure->code : "tool_error",
            event->failure->retryable, event->failure->details, "%s failed: %.*s", name,
            STR_ARG(event->failure->message));
    tenon_error err;
    json_doc doc = {0};
    const json *config = json_read(&doc, event->data, JSON_STRICT);
    override o = {run, before_turn ? &run->turn : &run->step, before_turn};
    tenon_status status =
        config ? apply_config(&o, config, &err) : json_error(&doc, event->data, &err);
    json_doc_free(&doc);
    return run_check(run, status,
                     before_turn ? "beforeTurn's TurnConfig" : "beforeStep's TurnConfig", &err);
}
