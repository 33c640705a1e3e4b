#include "rig.h"

#include <stdlib.h>

const char *rig_quote(rig *r, const char *text)
{
    char *copy = (char *)arena_copy(&r->memory, str_of(text)).ptr;
    for (char *at = copy; *at; at++)
        *at = *at == '\'' ? '"' : *at == '`' ? '\'' : *at;
    return copy;
}

static const json *load_members(rig *r, const char *members)
{
    const json *object;
    r->text.len = 0;
    buf_printf(&r->text, "{%s}", rig_quote(r, members));
    if (json_load(&object, &r->memory, buf_str(&r->text), &r->error) != TENON_OK)
        abort();
    return object;
}

static str text_of(rig *r, const json *object, const char *key)
{
    return json_string_copy(json_get(object, key), &r->memory);
}

tenon_status rig_open(rig *r, const char *settings)
{
    *r = (rig){.exchange = exchange_new()};
    tenon_provider_info info = {sizeof info, STR("main"), json_text(load_members(r, settings))};
    return provider_open(&r->provider, &info, &r->error);
}

void rig_close(rig *r)
{
    exchange_free(r->exchange);
    provider_free(r->provider);
    buf_free(&r->text);
    arena_free(&r->memory);
}

static void add_message(rig *r, message m)
{
    if (r->message_count == RIG_MAX_MESSAGES)
        abort();
    r->messages[r->message_count++] = m;
}

static void add_turn(rig *r, message turn)
{
    turn.role = ROLE_ASSISTANT;
    add_message(r, turn);
    for (size_t i = 0; i < turn.call_count; i++)
        add_message(r, (message){ROLE_TOOL, STR("done"), .answers = &turn.calls[i]});
}

static void add_described(rig *r, const json *described)
{
    const json *files = json_get(described, "attachments"), *ids = json_get(described, "calls");
    size_t count = 0;
    if (json_get(described, "user")) {
        attachment *list = arena_alloc(&r->memory, json_count(files) + 1, sizeof *list);
        JSON_EACH (file, files)
            list[count++] = (attachment){text_of(r, file, "type"), text_of(r, file, "data"),
                                         text_of(r, file, "url"), text_of(r, file, "name")};
        add_message(r, (message){ROLE_USER, text_of(r, described, "user"), .attachments = list,
                                 .attachment_count = count});
        return;
    }
    tool_call *calls = arena_alloc(&r->memory, json_count(ids) + 1, sizeof *calls);
    JSON_EACH (id, ids)
        calls[count++] = (tool_call){json_string_copy(id, &r->memory), STR("f"), STR("{}"), false};
    add_turn(
        r,
        (message){.text = text_of(r, described, "assistant"), .calls = calls, .call_count = count});
}

static void add_tools(rig *r, model_request *request, const json *names)
{
    tool_definition *tools = arena_alloc(&r->memory, json_count(names) + 1, sizeof *tools);
    lowered_schema parameters = {.text = STR("{\"type\":\"object\"}")};
    JSON_EACH (name, names) {
        r->text.len = 0;
        provider_write_tool(&r->text, r->provider, json_inner(name), STR(""), &parameters);
        tools[request->tool_count++] =
            (tool_definition){json_inner(name), arena_copy(&r->memory, buf_str(&r->text))};
    }
    request->tools = tools;
}

static tenon_status take_request(tenon_run *run, uint64_t tag, const tenon_http_request *request)
{
    rig *r = (rig *)run;
    (void)tag;
    r->sent = *request;
    r->sent.url = arena_copy(&r->memory, request->url);
    return TENON_OK;
}

static void end_stream(tenon_run *run)
{
    ((rig *)run)->stream_ended = true;
}

static const tenon_api host = {.size = sizeof host, .http = take_request, .end_stream = end_stream};

tenon_status rig_send(rig *r, const char *request)
{
    const json *given = load_members(r, request), *choice = json_get(given, "choice");
    JSON_EACH (described, json_get(given, "add"))
        add_described(r, described);
    if (!r->message_count)
        add_message(r, (message){ROLE_USER, .text = STR("Hi")});
    model_request call = {
        .provider = r->provider,
        .model =
            json_get(given, "model") ? text_of(r, given, "model") : provider_model(r->provider),
        .system = text_of(r, given, "system"),
        .messages = r->messages,
        .message_count = r->message_count,
        .revision = (unsigned)json_to_count(json_get(given, "revision")),
        .choice = !choice                              ? CHOICE_AUTO
                  : json_string_is(choice, "none")     ? CHOICE_NONE
                  : json_string_is(choice, "required") ? CHOICE_REQUIRED
                                                       : CHOICE_NAMED,
        .chosen_tool = json_inner(choice),
        .temperature = json_text(json_get(given, "temperature")),
        .max_tokens = json_to_count(json_get(given, "maxTokens")),
        .options = json_get(given, "options"),
        .stream = json_is_true(json_get(given, "stream")),
    };
    add_tools(r, &call, json_get(given, "tools"));
    lowered_schema native;
    if (json_get(given, "native") &&
        provider_lower(&native, &r->memory, r->provider, json_get(given, "native"), USE_NATIVE) ==
            TENON_OK)
        call.native = &native;
    return exchange_send(r->exchange, &host, (tenon_run *)r, 1, &call, &r->error);
}

/* The data is freed at once, so that a sanitizer sees any later use of it. */
void rig_deliver(rig *r, tenon_event event)
{
    buf copy = {0};
    buf_add(&copy, event.data);
    event.data = buf_str(&copy);
    event.host = &host;
    event.run = (tenon_run *)r;
    r->reply = exchange_receive(r->exchange, &event);
    buf_free(&copy);
}

void rig_answer(rig *r, int status, str body, size_t first, size_t step)
{
    r->stream_ended = false;
    if (status == 200 && r->sent.flags & TENON_HTTP_STREAM) {
        for (size_t size = first; body.len && !r->stream_ended; size = step) {
            str piece = {body.ptr, size < body.len ? size : body.len};
            rig_deliver(r, (tenon_event){.kind = TENON_EVENT_DATA, .data = piece});
            body = str_after(body, piece.len);
        }
        body = STR("");
    }
    rig_deliver(r, (tenon_event){.kind = TENON_EVENT_DONE, .status = status, .data = body});
}

void rig_reply(rig *r, int status, const char *body)
{
    rig_answer(r, status, str_of(rig_quote(r, body)), SIZE_MAX, SIZE_MAX);
}

static str kept(rig *r, const buf *text)
{
    return arena_copy(&r->memory, buf_str(text));
}

void rig_keep_reply(rig *r)
{
    const model_reply *reply = r->reply;
    tool_call *calls = arena_alloc(&r->memory, reply->call_count + 1, sizeof *calls);
    for (size_t i = 0; i < reply->call_count; i++) {
        const reply_call *call = &reply->calls[i];
        const json *arguments = NULL;
        json_load(&arguments, &r->memory, buf_str(&call->arguments), NULL);
        r->text.len = 0;
        buf_printf(&r->text, "ours%zu", i);
        calls[i] = (tool_call){kept(r, call->id.len ? &call->id : &r->text), kept(r, &call->name),
                               json_is(arguments, JSON_OBJECT) ? json_text(arguments) : STR("{}"),
                               !call->id.len};
    }
    add_turn(r, (message){.text = kept(r, &reply->text),
                          .calls = calls,
                          .call_count = reply->call_count,
                          .echo = kept(r, &reply->echo),
                          .origin = r->provider});
}

static void describe_calls(buf *out, const model_reply *reply)
{
    json_write_key(out, "calls");
    buf_putc(out, '[');
    for (size_t i = 0; i < reply->call_count; i++) {
        const buf *parts[] = {&reply->calls[i].id, &reply->calls[i].name,
                              &reply->calls[i].arguments};
        json_write_comma(out);
        buf_putc(out, '[');
        for (size_t p = 0; p < COUNT(parts); p++) {
            json_write_comma(out);
            json_write_string(out, buf_str(parts[p]));
        }
        buf_putc(out, ']');
    }
    buf_putc(out, ']');
}

str rig_describe(rig *r)
{
    static const char *const outcomes[] = {NULL, "truncated", "refused", "bad call", "paused"};
    static const char *const rejections[] = {NULL, "forcing", "tools", "native", "both"};
    const model_reply *reply = r->reply;
    const tenon_usage *usage = &reply->usage;
    bool failed = reply->outcome == REPLY_FAILED;
    buf *out = &r->text;
    out->len = 0;
    buf_putc(out, '{');
    if (reply->outcome != REPLY_COMPLETE)
        json_put_string(out, "is", str_of(failed ? reply->code : outcomes[reply->outcome]));
    if (reply->retryable)
        json_put_bool(out, "retry", true);
    if (reply->wait_ms)
        json_put_uint(out, "wait", reply->wait_ms);
    if (reply->rejects)
        json_put_string(out, "rejects", str_of(rejections[reply->rejects]));
    if (reply->text.len && !failed)
        json_put_string(out, "text", buf_str(&reply->text));
    if (reply->call_count && !failed)
        describe_calls(out, reply);
    if (usage->prompt_tokens) {
        json_write_key(out, "usage");
        buf_printf(out, "[%zu,%zu,%zu,%zu]", (size_t)usage->prompt_tokens,
                   (size_t)usage->completion_tokens, (size_t)usage->cached_tokens,
                   (size_t)usage->reasoning_tokens);
    }
    buf_putc(out, '}');
    return buf_str(out);
}
