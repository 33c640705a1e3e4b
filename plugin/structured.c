/* The story of a run. Ask the model, with `respond` beside the host's tools. Run what it calls, and
 * ask again. When it answers, salvage and validate; then emit the typed output, or show the model
 * its mistakes, or fail with a FunctionError. ai/chat is the same loop with no tools. */
#include "structured.h"

#include "answer.h"
#include "asking.h"
#include "base/utf8.h"
#include "context.h"
#include "hooks.h"
#include "inputs.h"
#include "preview.h"
#include "tool_turn.h"

#include <stdlib.h>

static void next_turn(ai_run *run)
{
    preview_end(run, false);
    run->step = run->turn;
    hook_end_step(run);
    if (run->setup->before_step)
        hook_call(run, TAG_BEFORE_STEP);
    else
        ask_model(run);
}

static void begin(ai_run *run)
{
    if (run->setup->before_turn)
        hook_call(run, TAG_BEFORE_TURN);
    else
        next_turn(run);
}

/* Fails the run over a reply, with what the model wrote in the details. */
static void fail_over(ai_run *run, const model_reply *reply, const char *code, const char *words)
{
    buf *details = setup_text(run->setup);
    buf_putc(details, '{');
    json_put_string(details, "raw", answer_as_written(reply));
    buf_putc(details, '}');
    run->memory.failed |= details->failed;
    run_fail(run, code, false, buf_str(details), "%s%s%.*s", words, reply->reason.len ? ": " : "",
             STR_ARG(reply->reason));
}

static bool has_turns_left(ai_run *run)
{
    return run->iterations < run->step.max_iterations ||
           run_fail(run, "max_iterations", false, (str){0},
                    "the model gave no answer in %zu turns%s", (size_t)run->iterations,
                    run->setup->is_agent ? "; raise maxIterations" : "");
}

static void run_tools(ai_run *run, const model_reply *reply)
{
    /* With a schema there is always a terminal turn to come. Without one, nobody would read the
     * results, so the tools do not run. */
    if (!(run->asked.with_tools && run->answer) && !has_turns_left(run))
        return;
    /* A forced call is for one turn: held for all, it would leave no way to answer. */
    if (run->turn.choice != CHOICE_NONE)
        run->turn.choice = CHOICE_AUTO;
    if (tool_turn_start(run, reply) && !run->pending)
        next_turn(run);
}

/* Some servers fail to parse a call, and pass it on as text, where a loose schema would take it. */
static bool run_call_written_as_text(ai_run *run, const model_reply *reply)
{
    reply_call call = {0};
    bool is_call =
        run->asked.with_tools && !reply->call_count &&
        salvage_call(&call.name, &call.arguments, buf_str(&reply->text), run->answer->schema) &&
        offered_tool(run, buf_str(&call.name));
    bool no_memory = call.name.failed || call.arguments.failed;
    if (no_memory)
        run_check(run, TENON_NO_MEMORY, NULL, NULL);
    else if (is_call)
        run_tools(run, &(model_reply){.calls = &call, .call_count = 1});
    buf_free(&call.name);
    buf_free(&call.arguments);
    return is_call || no_memory;
}

/* Spends one of maxRepairs on the violations that salvage found. */
static void repair(ai_run *run, const model_reply *reply)
{
    if (run->repair_calls == run->max_repairs) {
        answer_give_up(run, reply);
        return;
    }
    run->repair_calls++;
    str violations = buf_str(&run->setup->salvaged.violations);
    json_write_comma(&run->repairs);
    buf_puts(&run->repairs, "{\"kind\":\"repair_call\",\"path\":\"\"");
    json_put_raw(&run->repairs, "violations", violations);
    buf_putc(&run->repairs, '}');
    buf *fields = run_event(run);
    if (fields) {
        json_put_raw(fields, "violations", violations);
        run_emit(run, "repair", fields);
    }
    answer_ask_again(run, reply, true);
    next_turn(run);
}

static void take_text(ai_run *run, const model_reply *reply)
{
    str text = buf_str(&reply->text);
    if (!utf8_is_valid(text)) {
        fail_over(run, reply, "provider_error", "the reply holds half of a surrogate pair");
        return;
    }
    buf *output = setup_text(run->setup);
    json_write_string(output, text);
    run_succeed(run, buf_str(output), text);
}

static void take_answer(ai_run *run, const model_reply *reply)
{
    const salvaged *got = &run->setup->salvaged;
    if (run_call_written_as_text(run, reply))
        return;
    bool has_json = str_find(buf_str(&reply->text), STR("{")) != NULL;
    tenon_status status = answer_read(run, reply);
    if (status == TENON_OK) {
        fixes_write(&run->repairs, &got->fixes);
        run_succeed(run, got->value, got->value);
    } else if (status == TENON_LIMIT) {
        fail_over(run, reply, "limit_exceeded", "the answer is too large or too costly to check");
    } else if (status != TENON_INVALID) {
        run_check(run, status, NULL, NULL);
    } else if (reply->outcome == REPLY_BAD_CALL) {
        repair(run, reply);
    } else if (run->asked.with_tools && got->is_call) {
        /* It still wants a tool, and made to answer now it would have to invent the result. */
        answer_ask_again(run, reply, true);
        next_turn(run);
    } else if (run->asked.with_tools && !reply->call_count &&
               !(run->asked.way == WAY_NATIVE && has_json)) {
        /* The loop ended in prose. One terminal turn coerces the answer, and is no repair. */
        run->wrapping_up = true;
        answer_ask_again(run, reply, has_json);
        next_turn(run);
    } else {
        run->wrapping_up = true;
        repair(run, reply);
    }
}

static bool calls_tools(const ai_run *run, const model_reply *reply)
{
    if (!run->answer)
        return reply->call_count > 0;
    for (size_t i = 0; run->asked.with_tools && i < reply->call_count; i++)
        if (!is_respond_call(&reply->calls[i]))
            return true;
    return false;
}

/* The provider threw out the model's call. What it kept of it may still be the answer. */
static void take_bad_call(ai_run *run, const model_reply *reply)
{
    /* Bare arguments could be those of any tool that was offered. */
    str kept = buf_str(&reply->text);
    bool says_whose = str_find(kept, STR(RESPOND)) || str_find(kept, STR("\"name\"")) ||
                      str_find(kept, STR("<function"));
    if (run->answer && kept.len && (says_whose || !run->asked.with_tools)) {
        take_answer(run, reply);
        return;
    }
    buf *problem = setup_text(run->setup);
    buf_printf(problem, "is a malformed tool call: %.*s", STR_ARG(reply->reason));
    salvage_refuse(&run->setup->salvaged, buf_str(problem));
    repair(run, reply);
}

static void take_reply(ai_run *run, const model_reply *reply)
{
    run->iterations++;
    if (reply->outcome == REPLY_TRUNCATED) {
        fail_over(run, reply, "truncated",
                  "the reply was cut off by its token limit; raise maxTokens");
    } else if (reply->outcome == REPLY_REFUSED) {
        fail_over(run, reply, "refused", "the model or its provider refused");
    } else if (reply->outcome == REPLY_BAD_CALL) {
        take_bad_call(run, reply);
    } else if (calls_tools(run, reply)) {
        run_tools(run, reply);
    } else if (reply->outcome == REPLY_PAUSED) {
        conversation_add_reply(&run->conversation, reply, run->route->provider, &run->setup->doc);
        if (has_turns_left(run))
            next_turn(run);
    } else if (run->answer) {
        take_answer(run, reply);
    } else {
        take_text(run, reply);
    }
}

/* The run may yet succeed, so this is the only trace of a dead key or a spent quota. */
static void fall_back(ai_run *run, const model_reply *reply)
{
    str name = provider_name(run->route->provider);
    buf *fields = run_event(run);
    if (fields) {
        json_put_string(fields, "provider", name);
        json_put_string(fields, "code", str_of(reply->code));
        json_put_string(fields, "message", buf_str(&reply->reason));
        run_emit(run, "fallback", fields);
    }
    buf *all = setup_text(run->setup);
    buf_printf(all, "%.*s; before that, provider \"%.*s\": %.*s", STR_ARG(run->earlier_failures),
               STR_ARG(name), STR_ARG(reply->reason));
    run->earlier_failures = arena_copy(&run->memory, buf_str(all));
    run->route++;
    run->stepped_down = false;
    ask_model(run);
}

/* No reply came. In order: try again, ask in a lesser way, ask the next provider, or fail. */
static void take_failure(ai_run *run, const model_reply *reply)
{
    setup *s = run->setup;
    preview_end(run, false);
    if (reply->retryable && s->host->retry(run->handle, reply->code, reply->wait_ms) == TENON_OK)
        return;
    if (ask_step_down(run, reply->rejects)) {
        ask_model(run);
    } else if (run->route->index + 1 < s->route_count && !failure_ends_run(reply->code)) {
        fall_back(run, reply);
    } else {
        str name = provider_name(run->route->provider);
        buf *details = setup_text(s);
        buf_putc(details, '{');
        json_put_string(details, "provider", name);
        if (reply->status)
            json_put_uint(details, "status", (uint64_t)reply->status);
        buf_putc(details, '}');
        run->memory.failed |= details->failed;
        run_fail(run, reply->code, reply->retryable, buf_str(details),
                 "provider \"%.*s\": %.*s%.*s", STR_ARG(name), STR_ARG(reply->reason),
                 STR_ARG(run->earlier_failures));
    }
}

static void on_model_event(ai_run *run, const tenon_event *event)
{
    const model_reply *reply = exchange_receive(run->exchange, event);
    bool is_summary = context_awaits_summary(run);
    if (!is_summary)
        preview_update(run, reply);
    if (event->kind != TENON_EVENT_DONE)
        return;
    event->host->spend(run->handle, &reply->usage);
    if (reply->outcome == REPLY_FAILED) {
        take_failure(run, reply);
        return;
    }
    context_take_reply(run, reply);
    if (is_summary)
        ask_model(run);
    else
        take_reply(run, reply);
}

void structured_on_event(void *state, const tenon_event *event)
{
    ai_run *run = state;
    size_t index = event->tag / TAG_KINDS;
    if (event->kind == TENON_EVENT_STOP) {
        run_report(run, (str){0});
        return;
    }
    switch (event->tag % TAG_KINDS) {
    case TAG_ATTACHMENT:
        if (inputs_take_file(run, index, event) && --run->pending == 0)
            begin(run);
        break;
    case TAG_BEFORE_TURN:
        if (hook_apply(run, event))
            next_turn(run);
        break;
    case TAG_BEFORE_STEP:
        if (hook_apply(run, event))
            ask_model(run);
        break;
    case TAG_TOOL:
        if (tool_turn_take_result(run, index, event) && --run->pending == 0)
            next_turn(run);
        break;
    default:
        on_model_event(run, event);
    }
}

void structured_start(void **state, void *prepared, const tenon_api *host, tenon_run *handle,
                      const tenon_str *inputs)
{
    setup *s = prepared;
    ai_run *run = *state = malloc(sizeof *run);
    if (!run) {
        host->finish(handle, &(tenon_failure){.size = sizeof(tenon_failure),
                                              .code = "internal",
                                              .message = STR("out of memory")});
        return;
    }
    *run = (ai_run){.setup = s,
                    .handle = handle,
                    .conversation.memory = &run->memory,
                    .exchange = exchange_new(),
                    .route = s->routes,
                    .turn = s->settings,
                    .answer = s->answer.schema ? &s->answer : NULL};
    run->memory.failed = !run->exchange;
    setup_text(s);
    if (inputs_read(run, inputs) && !run->pending)
        begin(run);
}

void structured_destroy(void *state)
{
    ai_run *run = state;
    preview_end(run, true);
    exchange_free(run->exchange);
    hook_end_step(run);
    conversation_free(&run->conversation);
    if (run->hook_answer)
        signature_free(run->hook_answer);
    free(run->hook_answer);
    free(run->steps);
    buf_free(&run->repairs);
    arena_free(&run->memory);
    free(run);
}
