#include "inputs.h"

#include "attachments.h"
#include "base/error.h"
#include "context.h"
#include "ports.h"

#include <math.h>

/* The value lasts until the next one is read. */
static const json *read_input(ai_run *run, const str *inputs, int port)
{
    if ((port >= CHAT_INPUT_COUNT && !run->setup->is_agent) || !inputs[port].len)
        return NULL;
    const json *value = json_read(&run->setup->doc, inputs[port], JSON_STRICT);
    run->memory.failed |= !value;
    return value;
}

static uint64_t read_count(ai_run *run, const str *inputs, int port, uint64_t if_absent)
{
    const json *value = read_input(run, inputs, port);
    int64_t count = INT64_MAX; /* a larger limit is never reached either */
    json_to_int(&count, value);
    return value ? (uint64_t)count : if_absent;
}

static void read_limits(ai_run *run, const str *inputs)
{
    run->max_tokens = read_count(run, inputs, IN_MAX_TOKENS, 0);
    run->max_repairs = read_count(run, inputs, IN_MAX_REPAIRS, DEFAULT_MAX_REPAIRS);
    run->max_result_bytes =
        read_count(run, inputs, IN_MAX_TOOL_RESULT_BYTES, DEFAULT_MAX_TOOL_RESULT_BYTES);
    run->turn.max_iterations = read_count(run, inputs, IN_MAX_ITERATIONS, run->turn.max_iterations);

    uint64_t context_tokens = read_count(run, inputs, IN_MAX_CONTEXT_TOKENS, 0);
    if (context_tokens)
        context_open(run, context_tokens,
                     json_string_is(read_input(run, inputs, IN_CONTEXT_STRATEGY), "summarize"));

    double seconds = 0;
    json_to_double(&seconds, read_input(run, inputs, IN_TIMEOUT));
    uint64_t total_tokens = read_count(run, inputs, IN_MAX_TOTAL_TOKENS, 0);
    if (seconds > 0 || total_tokens)
        run->setup->host->limit(run->handle, (uint64_t)ceil(fmin(seconds, 1e9) * 1000),
                                total_tokens);
}

tenon_status inputs_add_messages(ai_run *run, str *system, const json *messages, tenon_error *err)
{
    if (!messages)
        return TENON_OK;
    buf joined = {0};
    buf_add(&joined, *system);
    tenon_status status = conversation_read(&run->conversation, &joined, messages, err);
    if (joined.len != system->len)
        *system = arena_copy(&run->memory, buf_str(&joined));
    run->memory.failed |= joined.failed;
    buf_free(&joined);
    return status;
}

static tenon_status start_reading_files(ai_run *run, size_t count, tenon_error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (!attachment_waits(&run->attachments[i]))
            continue;
        const tenon_files *files = run->setup->host->extension(run->setup->node, TENON_FILES);
        if (!files)
            return error_set(err, TENON_INVALID, "this host lets no node read files; use `data`");
        tenon_status status =
            files->read(run->handle, TAG_ATTACHMENT + i * TAG_KINDS, run->attachments[i].name);
        if (status != TENON_OK)
            return status;
        run->pending++;
    }
    return TENON_OK;
}

static bool read_task(ai_run *run, const str *inputs)
{
    tenon_error err;
    message task = {.role = ROLE_USER};
    tenon_status status = attachments_read(&run->attachments, &task.attachment_count, &run->memory,
                                           read_input(run, inputs, IN_ATTACHMENTS), &err);
    if (status == TENON_OK)
        status = start_reading_files(run, task.attachment_count, &err);
    if (!run_check(run, status, "attachments", &err))
        return false;
    task.attachments = run->attachments;
    task.text = conversation_content(&run->conversation, read_input(run, inputs, IN_INPUT));
    if (task.text.len || task.attachment_count)
        conversation_add(&run->conversation, task);
    return true;
}

bool inputs_read(ai_run *run, const str *inputs)
{
    tenon_error err;
    read_limits(run, inputs);
    run->stream = str_is(inputs[IN_STREAM], "true");
    run->temperature = arena_copy(&run->memory, inputs[IN_TEMPERATURE]);
    run->turn.system = json_string_copy(read_input(run, inputs, IN_SYSTEM_PROMPT), &run->memory);
    if (inputs[IN_PROVIDER_OPTIONS].len)
        run->memory.failed |= json_load(&run->turn.options, &run->memory,
                                        inputs[IN_PROVIDER_OPTIONS], NULL) != TENON_OK;
    tenon_status status =
        inputs_add_messages(run, &run->turn.system, read_input(run, inputs, IN_MESSAGES), &err);
    return run_check(run, status, "messages", &err) && read_task(run, inputs);
}

bool inputs_take_file(ai_run *run, size_t index, const tenon_event *event)
{
    if (event->failure)
        return run_fail(run, event->failure->code, false, event->failure->details,
                        "attachments/%zu: %.*s", index, STR_ARG(event->failure->message));
    tenon_error err;
    attachment *file = &run->attachments[index];
    tenon_status status = attachment_fill(file, &run->memory, event->data, &err);
    if (status == TENON_INVALID)
        error_set(&err, status, "\"%.*s\" %s", STR_ARG(file->name), err.message);
    return run_check(run, status, "attachments", &err);
}
