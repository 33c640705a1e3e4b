/* process/run: runs a program, with no shell. */
#include "stock.h"

enum { IN_COMMAND, IN_STDIN, IN_ENV, IN_CWD, IN_FORMAT, IN_ALLOW_ERRORS, IN_TIMEOUT };
enum { OUT_STDOUT, OUT_STDERR, OUT_EXIT_CODE };

/* How much of the end of each stream goes into a failure's message, and into its details. */
enum { TAIL_IN_MESSAGE = 200, TAIL_IN_DETAILS = 16 * 1024 };

#define SCALARS "\"string\",\"number\",\"boolean\""

static const tenon_port inputs[] = {
    [IN_COMMAND] = {"command",
                    "{\"type\":\"array\",\"minItems\":1,\"items\":{\"type\":[" SCALARS "]}}",
                    "The program, then its arguments. No shell reads them.",
                    TENON_PORT_REQUIRED | TENON_PORT_ARGUMENTS},
    [IN_STDIN] = {"stdin", NULL, "Its input: a string as it is, any other value as JSON.", 0},
    [IN_ENV] = {"env",
                "{\"type\":\"object\",\"additionalProperties\":{\"type\":[" SCALARS ",\"null\"]}}",
                "Environment variables to add. Null is left out.", 0},
    [IN_CWD] = {"cwd", "{\"type\":\"string\"}", "Its working directory.", TENON_PORT_PATH},
    [IN_FORMAT] = {"format",
                   "{\"type\":\"string\",\"enum\":[\"text\",\"json\",\"base64\"],"
                   "\"default\":\"text\"}",
                   "How to read its output.", 0},
    [IN_ALLOW_ERRORS] = {"allowErrors", "{\"type\":\"boolean\",\"default\":false}",
                         "Take an exit code other than 0 as a result, not a failure.", 0},
    [IN_TIMEOUT] = {"timeout", TIMEOUT_SCHEMA, "Seconds after which it is killed.", 0},
};

static const tenon_port outputs[] = {
    [OUT_STDOUT] = {"stdout", NULL, "Its standard output.", TENON_PORT_MAIN | TENON_PORT_CHECKED},
    [OUT_STDERR] = {"stderr", "{\"type\":\"string\"}", "Its standard error.", TENON_PORT_CHECKED},
    [OUT_EXIT_CODE] = {"exitCode", "{\"type\":\"integer\"}",
                       "Its exit code, or 128 + N after signal N.", TENON_PORT_CHECKED},
};

typedef struct process {
    stock stock;
    str program;
    str format;
    bool allow_errors;
} process;

static tenon_status prepare(void **prepared, const tenon_api *host, tenon_node *node,
                            const tenon_str *in, uint64_t unknown, tenon_error *err)
{
    (void)in, (void)unknown;
    return stock_need(prepared, host, node, TENON_PROCESSES, "run programs", err);
}

/* An array or an object of scalars, with each as a string and without its nulls. */
static str as_strings(stock *s, const json *given)
{
    if (!given)
        return STR("");
    bool object = json_is(given, JSON_OBJECT);
    buf text = {0};
    buf_putc(&text, object ? '{' : '[');
    JSON_EACH (item, given) {
        if (!json_is_set(item))
            continue;
        json_write_comma(&text);
        if (object)
            buf_add(&text, str_between(json_key(item)->text, item->text));
        json_write_string(&text, stock_as_text(s, item));
    }
    buf_putc(&text, object ? '}' : ']');
    return stock_keep(s, &text);
}

static void start(void **state, void *prepared, const tenon_api *host, tenon_run *run,
                  const tenon_str *in)
{
    const tenon_processes *processes = prepared;
    process *p = stock_start(state, sizeof *p, host, run);
    if (!p)
        return;
    stock *s = &p->stock;
    const json *command = stock_input(s, in[IN_COMMAND]), *input = stock_input(s, in[IN_STDIN]);
    const json *environment = stock_input(s, in[IN_ENV]);
    stock_note_secrets(s, environment);
    tenon_process_request request = {
        .size = sizeof request,
        .arguments = as_strings(s, command),
        .environment = as_strings(s, environment),
        .folder = stock_string(s, in[IN_CWD], ""),
        .input = json_is_set(input) ? stock_as_text(s, input) : STR(""),
    };
    p->program = stock_as_text(s, json_first(command));
    p->format = stock_string(s, in[IN_FORMAT], "text");
    p->allow_errors = str_is(in[IN_ALLOW_ERRORS], "true");
    stock_limit_time(s, in[IN_TIMEOUT]);
    if (stock_ready(s))
        stock_queued(s, processes->run(run, 0, &request));
}

/* At most `limit` bytes from the end, starting between characters. */
static str tail(str text, size_t limit)
{
    if (text.len <= limit)
        return text;
    text = str_after(text, text.len - limit);
    while (text.len && (text.ptr[0] & 0xC0) == 0x80)
        text = str_after(text, 1);
    return text;
}

static void fail_with_status(process *p, const tenon_event *event)
{
    buf details = {0};
    buf_putc(&details, '{');
    json_put_uint(&details, "exitCode", (uint64_t)event->status);
    json_put_string(&details, "stdout", tail(event->data, TAIL_IN_DETAILS));
    json_put_string(&details, "stderr", tail(event->meta, TAIL_IN_DETAILS));
    buf_putc(&details, '}');
    str said = stock_quote(&p->stock, tail(str_trim(event->meta), TAIL_IN_MESSAGE));
    stock_fail(&p->stock, "process_failed", false, stock_keep(&p->stock, &details),
               "%.*s exited with code %d%s", STR_ARG(p->program), event->status, said.ptr);
}

static void on_event(void *state, const tenon_event *given)
{
    process *p = state;
    stock *s = &p->stock;
    if (!stock_has_result(s, given))
        return;
    tenon_event ending = *given, *event = &ending;
    if (ending.status) {
        ending.data = stock_blank(s, ending.data);
        ending.meta = stock_blank(s, ending.meta);
    }
    buf value = {0};
    buf_add_uint(&value, (uint64_t)event->status);
    stock_output(s, OUT_EXIT_CODE, &value);
    json_write_string(&value, event->meta);
    stock_output(s, OUT_STDERR, &value);
    if (event->status && !p->allow_errors) {
        fail_with_status(p, event);
        return;
    }
    tenon_error err;
    tenon_status status = stock_decode(&value, event->data, p->format, NULL, &err);
    if (status) {
        stock_fail(s, status == TENON_INVALID ? "process_failed" : error_code(status), false,
                   STR(""), "the output of %.*s %s; `format: base64` takes any bytes",
                   STR_ARG(p->program), err.message);
        return;
    }
    stock_output(s, OUT_STDOUT, &value);
    stock_succeed(s);
}

static const tenon_node_type process_run = {
    .size = sizeof(tenon_node_type),
    .name = "process/run",
    .description = "Runs a program.",
    .inputs = inputs,
    .input_count = COUNT(inputs),
    .outputs = outputs,
    .output_count = COUNT(outputs),
    .prepare = prepare,
    .start = start,
    .on_event = on_event,
    .destroy = stock_destroy,
};

STOCK_MODULE(process_run);
