#include "model.h"

static arena memory;

const char *q(const char *text)
{
    buf out = {0};
    for (; text && *text; text++)
        buf_add(&out, *text == '^' ? STR("\"") : *text == '`' ? STR("\\\"") : (str){text, 1});
    const char *kept = text ? arena_copy(&memory, buf_str(&out)).ptr : NULL;
    buf_free(&out);
    return kept;
}

void model_add_provider(fake_host *f, const char *name, const char *more)
{
    buf settings = {0};
    buf_printf(&settings,
               "{^type^:^openai-compatible^,^baseUrl^:^http://%s.test/v1^,^model^:^%s-model^%s}",
               name, name, more);
    fake_add_provider(f, name, q(buf_cstr(&settings)));
    buf_free(&settings);
}

fake_host *model_new(const char *more)
{
    fake_host *f = fake_host_new(NULL);
    model_add_provider(f, "main", more);
    return f;
}

static void add_message(fake_host *f, buf *members)
{
    buf body = {0};
    buf_printf(&body,
               q("{^choices^:[{^message^:{%s},^finish_reason^:^stop^}],"
                 "^usage^:{^prompt_tokens^:50,^completion_tokens^:10}}"),
               buf_cstr(members));
    fake_add_reply(f, (fake_reply){.body = buf_cstr(&body)});
    buf_free(&body);
    buf_free(members);
}

void model_says(fake_host *f, const char *text)
{
    buf members = {0};
    json_put_string(&members, "content", str_of(q(text)));
    add_message(f, &members);
}

void model_calls(fake_host *f, ...)
{
    buf members = {0};
    va_list args;
    va_start(args, f);
    json_put_raw(&members, "tool_calls", STR("["));
    for (const char *name; (name = va_arg(args, const char *));) {
        json_write_comma(&members);
        buf_printf(&members, q("{^id^:^same^,^function^:{^name^:^%s^"), name);
        json_put_string(&members, "arguments", str_of(q(va_arg(args, const char *))));
        buf_puts(&members, "}}");
    }
    va_end(args);
    buf_putc(&members, ']');
    add_message(f, &members);
}

void model_fails(fake_host *f, int status, const char *message)
{
    buf body = {0};
    buf_printf(&body, q("{^error^:{^message^:^%s^}}"), message);
    fake_add_reply(f, (fake_reply){.status = status, .body = buf_cstr(&body)});
    buf_free(&body);
}

static const tenon_failure *run(fake_host *f, const char *type, const char *inputs)
{
    buf object = {0};
    buf_printf(&object, "{%s}", q(inputs));
    const tenon_failure *failure = fake_run(f, type, buf_cstr(&object));
    buf_free(&object);
    return failure;
}

void expect_output(fake_host *f, const char *type, const char *inputs, const char *output)
{
    const tenon_failure *failure = run(f, type, inputs);
    if (failure)
        ck_abort_msg("%s: %.*s", failure->code, STR_ARG(failure->message));
    expect_port(f, "output", "", output);
}

const tenon_failure *expect_failure(fake_host *f, const char *type, const char *inputs,
                                    const char *code)
{
    const tenon_failure *failure = run(f, type, inputs);
    ck_assert_msg(failure != NULL, "it succeeded, and should end in %s", code);
    ck_assert_msg(strcmp(failure->code, code) == 0, "%s: %.*s", failure->code,
                  STR_ARG(failure->message));
    ck_assert_uint_eq(fake_output(f, "output").len, 0);
    return failure;
}

void expect_sent(fake_host *f, size_t request, const char *pointer, const char *want)
{
    assert_json_at("request", fake_request_at(f, request)->body, pointer, q(want));
}

void expect_port(fake_host *f, const char *port, const char *pointer, const char *want)
{
    assert_json_at(port, fake_output(f, port), pointer, q(want));
}

bool was_sent(fake_host *f, size_t request, const char *words)
{
    return str_find(fake_request_at(f, request)->body, str_of(q(words))) != NULL;
}

void expect_tools(fake_host *f, size_t request, const char *names)
{
    json_doc doc = {0};
    buf got = {0};
    JSON_EACH (tool,
               json_get(json_read(&doc, fake_request_at(f, request)->body, JSON_STRICT), "tools")) {
        json_decode(&got, json_find(tool, STR("/function/name")));
        buf_putc(&got, ' ');
    }
    assert_text("tools", buf_str(&got), names);
    buf_free(&got);
    json_doc_free(&doc);
}
