#include "run.h"

#include "base/error.h"
#include "ports.h"

void run_write_steps(buf *out, const ai_run *run)
{
    buf_putc(out, '[');
    for (size_t i = 0; i < run->step_count; i++) {
        const step *s = &run->steps[i];
        json_write_comma(out);
        buf_putc(out, '{');
        json_put_string(out, "tool", s->tool);
        json_put_raw(out, "arguments", s->arguments);
        json_put_raw(out, "result", s->result);
        if (!s->result.len)
            json_put_string(out, "error", s->error);
        json_put_raw(out, "repairs", s->repairs);
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
}

static void write_messages(buf *out, const ai_run *run, str last_turn)
{
    buf_putc(out, '[');
    conversation_write(out, &run->conversation);
    if (last_turn.ptr) {
        json_write_comma(out);
        buf_puts(out, "{\"role\":\"assistant\"");
        json_put_string(out, "content", last_turn);
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
}

static void write_port(buf *out, const ai_run *run, size_t port, str last_turn)
{
    tenon_usage usage;
    switch (port) {
    case OUT_USAGE:
        run->setup->host->spent(run->handle, &usage);
        json_write_usage(out, &usage);
        break;
    case OUT_REPAIRS:
        buf_putc(out, '[');
        buf_add(out, buf_str(&run->repairs));
        buf_putc(out, ']');
        out->failed |= run->repairs.failed;
        break;
    case OUT_MESSAGES:
        write_messages(out, run, last_turn);
        break;
    case OUT_STEPS:
        run_write_steps(out, run);
        break;
    default:
        if (last_turn.ptr)
            buf_puts(out, run->forced_at_limit ? "\"max_iterations\"" : "\"answered\"");
    }
}

void run_report(ai_run *run, str last_turn)
{
    const tenon_api *host = run->setup->host;
    size_t count = run->setup->is_agent ? AGENT_OUTPUT_COUNT : CHAT_OUTPUT_COUNT;
    buf value = {0};
    for (size_t port = OUT_OUTPUT + 1; port < count; port++) {
        /* Once memory has run out, only the usage is sure to be whole. */
        if (!host->wanted(run->handle, port) || (run->memory.failed && port != OUT_USAGE))
            continue;
        value.len = 0;
        write_port(&value, run, port, last_turn);
        run->memory.failed |= value.failed;
        if (value.len && !value.failed)
            host->output(run->handle, port, buf_str(&value));
    }
    buf_free(&value);
}

void run_succeed(ai_run *run, str output, str text)
{
    run_report(run, text.ptr ? text : STR(""));
    if (!run_check(run, TENON_OK, NULL, NULL))
        return;
    run->setup->host->output(run->handle, OUT_OUTPUT, output);
    run->setup->host->finish(run->handle, NULL);
}

bool run_fail(ai_run *run, const char *code, bool retryable, str details, const char *format, ...)
{
    buf words = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&words, format, args);
    va_end(args);
    run_report(run, (str){0});
    tenon_failure failure = {sizeof failure, retryable, code, buf_str(&words), details};
    if (words.failed || run->memory.failed)
        failure = (tenon_failure){sizeof failure, false, "internal", STR("out of memory"), {0}};
    run->setup->host->finish(run->handle, &failure);
    buf_free(&words);
    return false;
}

bool run_check(ai_run *run, tenon_status status, const char *source, const tenon_error *err)
{
    run->memory.failed |= status == TENON_NO_MEMORY || run->setup->text.failed;
    if (status == TENON_OK && !run->memory.failed)
        return true;
    if (run->memory.failed || status == TENON_ENDED || !err)
        return run_fail(run, error_code(status), false, (str){0}, "the run could not go on");
    if (!source)
        return run_fail(run, error_code(status), false, (str){0}, "%s", err->message);
    return run_fail(run, error_code(status), false, (str){0}, "%s%s: %s", source, err->path,
                    err->message);
}

buf *run_event(ai_run *run)
{
    if (!run->setup->host->observed(run->handle))
        return NULL;
    buf *fields = setup_text(run->setup);
    buf_putc(fields, '{');
    return fields;
}

void run_emit(ai_run *run, const char *event, buf *fields)
{
    buf_putc(fields, '}');
    if (!fields->failed)
        run->setup->host->emit(run->handle, event, buf_str(fields));
}

bool failure_ends_run(const char *code)
{
    static const char *const codes[] = {"budget_exceeded", "cancelled", "interrupted",
                                        "replay_mismatch", "internal"};
    for (size_t i = 0; i < COUNT(codes); i++)
        if (strcmp(code, codes[i]) == 0)
            return true;
    return false;
}
