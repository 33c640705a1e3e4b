#include "tool_turn.h"

#include "answer.h"
#include "asking.h"
#include "base/utf8.h"
#include "feedback.h"

/* Far above real use; a model caught in a loop can ask for thousands. */
enum { MOST_CALLS_IN_A_TURN = 256 };

host_tool *offered_tool(const ai_run *run, str name)
{
    host_tool *tool = table_get(&run->setup->toolbox.by_model_name, name);
    if (!tool)
        tool = table_get(&run->setup->toolbox.by_name, name);
    return tool && ask_offered(run, tool) ? tool : NULL;
}

bool arguments_were_replaced(const message *result, str written)
{
    return !str_eq(result->answers->arguments, str_trim(written));
}

static void announce(ai_run *run, const char *event, const step *s, const char *key, str value)
{
    buf *fields = run_event(run);
    if (!fields)
        return;
    json_put_string(fields, "tool", s->tool);
    json_put_uint(fields, "step", (uint64_t)(s - run->steps));
    if (value.len)
        json_put_raw(fields, key, value);
    else
        json_put_string(fields, "error", s->error);
    run_emit(run, event, fields);
}

/* What the model reads of a result: `text` itself if it is short enough. */
static str within_cap(ai_run *run, str text)
{
    if (text.len <= run->max_result_bytes)
        return text;
    buf *cut = setup_text(run->setup);
    buf_add(cut, utf8_cut(text, run->max_result_bytes));
    buf_printf(cut, "\n[Cut off: these are the first %zu of %zu bytes.]", cut->len, text.len);
    return arena_copy(&run->memory, buf_str(cut));
}

/* `error` must be in the run's memory already. */
static void fail_step(ai_run *run, step *s, str error, str for_model)
{
    s->error = error;
    conversation_set_result(&run->conversation, s->message, for_model, true, false);
    announce(run, "tool_result", s, NULL, (str){0});
}

static void refuse_step(ai_run *run, step *s, const buf *why)
{
    str error = arena_copy(&run->memory, buf_str(why));
    run->memory.failed |= why->failed;
    announce(run, "tool_call", s, "arguments", s->arguments);
    fail_step(run, s, error, error);
}

static void refuse_unknown_tool(ai_run *run, step *s)
{
    const toolbox *box = &run->setup->toolbox;
    buf *why = setup_text(run->setup);
    buf_printf(why, "There is no tool \"%.*s\".", STR_ARG(s->tool));
    size_t before = why->len;
    for (size_t i = 0; i < box->count; i++) {
        if (ask_offered(run, &box->tools[i])) {
            buf_puts(why, why->len == before ? " You can call: " : ", ");
            buf_add(why, box->tools[i].signature.name);
        }
    }
    buf_puts(why, why->len == before ? " Answer without one." : ".");
    refuse_step(run, s, why);
}

static tenon_status read_arguments(ai_run *run, host_tool *tool, str written)
{
    const tool_form *form = NULL;
    tenon_status status = host_tool_form(&form, tool, run->route, NULL);
    if (status != TENON_OK)
        return status;
    expectation want = {.schema = tool->signature.schema,
                        .tool = tool->signature.name,
                        .wrapper = form->parameters.wrapped ? STR(LOWERED_WRAPPER) : STR(""),
                        .nulls_expected = form->parameters.nulls_omitted};
    salvaged *got = &run->setup->salvaged;
    bool gives_none = !str_trim(written).len || str_is(written, "null");
    status = salvage(got, gives_none ? STR("{}") : written, &want);
    if (status == TENON_LIMIT)
        return salvage_refuse(got, STR("is too large to check"));
    if (status == TENON_OK && got->value.ptr[0] != '{')
        return salvage_refuse(got, STR("must be a JSON object"));
    return status;
}

static tenon_status call_tool(ai_run *run, step *s, host_tool *tool, str written)
{
    const salvaged *got = &run->setup->salvaged;
    tenon_status status = read_arguments(run, tool, written);
    buf *text = setup_text(run->setup);
    if (status == TENON_INVALID) {
        bool unseen = arguments_were_replaced(&run->conversation.messages[s->message], written);
        feedback_for_model(text, buf_str(&got->violations), "the input",
                           unseen ? written : STR(""));
        buf_puts(text, "The tool did not run. Call it again with corrected arguments.");
        refuse_step(run, s, text);
        return TENON_OK;
    }
    if (status != TENON_OK)
        return status;
    s->arguments = arena_copy(&run->memory, got->value);
    if (got->fixes.count) {
        buf_putc(text, '[');
        fixes_write(text, &got->fixes);
        buf_putc(text, ']');
        s->repairs = arena_copy(&run->memory, buf_str(text));
    }
    if (run->memory.failed || text->failed)
        return TENON_NO_MEMORY;
    announce(run, "tool_call", s, "arguments", s->arguments);
    run->pending++;
    uint64_t tag = TAG_TOOL + (uint64_t)(s - run->steps) * TAG_KINDS;
    return run->setup->host->call_tool(run->handle, tag, tool->name, s->arguments);
}

static tenon_status start_call(ai_run *run, const reply_call *call, size_t result)
{
    const message *open = &run->conversation.messages[result];
    if (run->answer && is_respond_call(call)) {
        str early = STR("Not taken: you gave this answer before you had the results of your other "
                        "calls. Read them, then answer again.");
        conversation_set_result(&run->conversation, result, early, true, false);
        return TENON_OK;
    }
    if (!array_grow(&run->steps, &run->step_capacity, run->step_count, sizeof *run->steps))
        return TENON_NO_MEMORY;
    host_tool *tool = offered_tool(run, buf_str(&call->name));
    step *s = &run->steps[run->step_count++];
    *s = (step){.tool = tool ? tool->name : arena_copy(&run->memory, buf_str(&call->name)),
                .arguments = open->answers->arguments,
                .error = open->text,
                .message = result};
    if (tool && run->pending < MOST_CALLS_IN_A_TURN)
        return call_tool(run, s, tool, buf_str(&call->arguments));
    if (tool)
        fail_step(run, s, STR("too many calls in one turn"),
                  STR("Not run: too many calls in one turn."));
    else
        refuse_unknown_tool(run, s);
    return TENON_OK;
}

bool tool_turn_start(ai_run *run, const model_reply *reply)
{
    size_t first =
        conversation_add_reply(&run->conversation, reply, run->route->provider, &run->setup->doc);
    tenon_status status = run->memory.failed ? TENON_NO_MEMORY : TENON_OK;
    for (size_t i = 0; status == TENON_OK && i < reply->call_count; i++)
        status = start_call(run, &reply->calls[i], first + i);
    return run_check(run, status, NULL, NULL);
}

static void take_value(ai_run *run, step *s, str value)
{
    str text = s->result = arena_copy(&run->memory, value);
    bool is_json = !str_starts(value, STR("\""));
    if (!is_json) {
        const json *string = json_read(&run->setup->doc, value, JSON_STRICT);
        run->memory.failed |= !string;
        text = json_string_copy(string, &run->memory);
    }
    str shown = within_cap(run, text);
    conversation_set_result(&run->conversation, s->message, shown, false,
                            is_json && shown.ptr == text.ptr);
    announce(run, "tool_result", s, "result", s->result);
}

bool tool_turn_take_result(ai_run *run, size_t index, const tenon_event *event)
{
    step *s = &run->steps[index];
    const tenon_failure *failure = event->failure;
    if (!failure) {
        take_value(run, s, event->data);
        return run_check(run, TENON_OK, NULL, NULL);
    }
    buf *told = setup_text(run->setup);
    buf_puts(told, "The tool failed: ");
    buf_add(told, failure->message);
    buf_puts(told, failure->details.len ? "\n" : "");
    buf_add(told, failure->details);
    run->memory.failed |= told->failed;
    str for_model = within_cap(run, arena_copy(&run->memory, buf_str(told)));
    fail_step(run, s, arena_copy(&run->memory, failure->message), for_model);
    /* A sub-agent may have spent only its own budget. If it was ours, the next call will say so. */
    if (failure_ends_run(failure->code) && strcmp(failure->code, "budget_exceeded") != 0)
        return run_fail(run, failure->code, failure->retryable, failure->details,
                        "tool \"%.*s\": %.*s", STR_ARG(s->tool), STR_ARG(failure->message));
    return run_check(run, TENON_OK, NULL, NULL);
}
