/* Anthropic's Messages. */
#include "providers/lower.h"
#include "providers/wire.h"

enum {
    /* Output tokens when the user sets no limit. Much more than the first needs a stream. */
    WHOLE_LIMIT = 16000,
    STREAM_LIMIT = 64000,
    UNKNOWN_MODEL_LIMIT = 8192,
    /* A prefix shorter than this is under the 1,024 tokens that the cache starts at. */
    CACHEABLE_BYTES = 2048,
};

#define CACHE_MARK ",\"cache_control\":{\"type\":\"ephemeral\"}"

/* ---- The request ---- */

static void write_text(writer *w, str text, const json *extras)
{
    if (!str_trim(text).len)
        return;
    writer_item(w, "{\"type\":\"text\"");
    json_put_string(w->out, "text", text);
    write_members(w->out, extras, NULL);
    buf_putc(w->out, '}');
}

static void write_attachment(writer *w, const attachment *file)
{
    writer_item(w, attachment_is_pdf(file) ? "{\"type\":\"document\"" : "{\"type\":\"image\"");
    if (file->base64.len) {
        buf_puts(w->out, ",\"source\":{\"type\":\"base64\"");
        json_put_string(w->out, "media_type", file->media_type);
        json_put_string(w->out, "data", file->base64);
    } else {
        buf_puts(w->out, ",\"source\":{\"type\":\"url\"");
        json_put_string(w->out, "url", file->url);
    }
    buf_puts(w->out, "}}");
}

static void write_call(writer *w, const tool_call *call, const json *extras)
{
    writer_item(w, "{\"type\":\"tool_use\"");
    writer_put_id(w, "id", call);
    json_put_string(w->out, "name", call->name);
    json_put_raw(w->out, "input", call->arguments);
    write_members(w->out, extras, NULL);
    buf_putc(w->out, '}');
}

static void write_result(writer *w, const message *m)
{
    writer_item(w, "{\"type\":\"tool_result\"");
    writer_put_id(w, "tool_use_id", m->answers);
    json_put_string(w->out, "content", m->failed && !m->text.len ? STR("failed") : m->text);
    buf_puts(w->out, m->failed ? ",\"is_error\":true}" : "}");
}

static void write_message(writer *w, const message *m)
{
    if (m->role == ROLE_ASSISTANT) {
        writer_open_group(w, ROLE_ASSISTANT, "{\"role\":\"assistant\",\"content\":[");
        writer_add_turn(w, m, &(turn_parts){write_text, write_call});
        return;
    }
    writer_open_group(w, ROLE_USER, "{\"role\":\"user\",\"content\":[");
    if (m->role == ROLE_TOOL) {
        write_result(w, m);
        return;
    }
    for (size_t i = 0; i < m->attachment_count; i++)
        write_attachment(w, &m->attachments[i]);
    write_text(w, user_text(m), NULL);
}

static void write_tool(buf *out, str name, str description, const lowered_schema *parameters)
{
    buf_putc(out, '{');
    write_function(out, name, description, "input_schema", parameters->text);
    buf_putc(out, '}');
}

/* The mark at the top level follows one conversation. A second, after the tools and the system
 * text, lets all of a node's runs share those. A user's own cache_control stands alone. */
static bool marks_prefix(const writer *w)
{
    const model_request *request = w->request;
    size_t size = request->system.len;
    for (size_t i = 0; i < request->tool_count; i++)
        size += request->tools[i].text.len;
    return writer_has(w, ASK_FOR_CACHE) && size >= CACHEABLE_BYTES &&
           !json_get(request->options, "cache_control");
}

static void write_tools(writer *w, bool marked)
{
    static const char *const choices[] = {
        [CHOICE_NONE] = "none", [CHOICE_REQUIRED] = "any", [CHOICE_NAMED] = "tool"};
    const model_request *request = w->request;
    buf_puts(w->out, ",\"tools\":[");
    writer_add_tools(w);
    if (marked && !w->out->failed) {
        w->out->len -= strlen("}");
        buf_puts(w->out, CACHE_MARK "}");
    }
    buf_putc(w->out, ']');
    if (request->choice == CHOICE_AUTO)
        return;
    buf_puts(w->out, ",\"tool_choice\":{");
    json_put_string(w->out, "type", str_of(choices[request->choice]));
    if (request->choice == CHOICE_NAMED)
        json_put_string(w->out, "name", request->chosen_tool);
    buf_putc(w->out, '}');
}

static uint64_t default_limit(const writer *w)
{
    const json *budget = json_get(json_get(w->request->options, "thinking"), "budget_tokens");
    uint64_t ceiling = w->profile.output_ceiling;
    if (!ceiling)
        return json_to_count(budget) + UNKNOWN_MODEL_LIMIT;
    uint64_t limit = json_to_count(budget) + (w->request->stream ? STREAM_LIMIT : WHOLE_LIMIT);
    return limit < ceiling ? limit : ceiling;
}

static void write_settings(writer *w)
{
    const model_request *request = w->request;
    buf *out = w->out;
    bool marked = marks_prefix(w), has_system = str_trim(request->system).len > 0;
    json_put_string(out, "model", request->model);
    json_put_uint(out, "max_tokens", request->max_tokens ? request->max_tokens : default_limit(w));
    if (has_system && marked) {
        buf_puts(out, ",\"system\":[{\"type\":\"text\"");
        json_put_string(out, "text", request->system);
        buf_puts(out, CACHE_MARK "}]");
    } else if (has_system) {
        json_put_string(out, "system", request->system);
    }
    if (request->tool_count)
        write_tools(w, marked && !has_system);
    if (request->native) {
        buf_puts(out, ",\"output_config\":{\"format\":{\"type\":\"json_schema\"");
        json_put_raw(out, "schema", request->native->text);
        buf_puts(out, "}}");
    }
    writer_put_temperature(w);
    if (writer_has(w, ASK_FOR_CACHE))
        buf_puts(out, CACHE_MARK);
    if (request->stream)
        buf_puts(out, ",\"stream\":true");
}

/* ---- The reply ----
 * own.state is the kind of block that a stream has open. Its thinking and signature gather, still
 * escaped, in own.reasoning and own.opaque. own.held has a block's input: as the block's start gave
 * it for a call, and as it arrives for a hosted tool. */

enum { IN_TEXT, IN_CALL, IN_THINKING, IN_HOSTED_CALL };

static bool is_reasoning(const json *type)
{
    return json_string_among(type, NAMES("thinking", "redacted_thinking"));
}

static reply_call *read_call(reader *r, const json *block, uint64_t index)
{
    reply_call *call = reader_add_call(r, index);
    if (call)
        name_call(call, json_get(block, "id"), json_get(block, "name"));
    echo_call(r, NULL, NULL);
    return call;
}

static void read_block(reader *r, const json *block)
{
    const json *type = json_get(block, "type");
    if (json_string_is(type, "text")) {
        json_decode(&r->reply.text, json_get(block, "text"));
    } else if (json_string_is(type, "tool_use")) {
        reply_call *call = read_call(r, block, 0);
        if (call)
            append_text_or_json(&call->arguments, json_get(block, "input"));
    } else if (type) {
        echo_part(r, block, is_reasoning(type));
    }
}

static void read_stop(reader *r, const json *holder)
{
    const json *reason = json_get(holder, "stop_reason");
    if (json_string_among(reason, NAMES("max_tokens", "model_context_window_exceeded")))
        reader_conclude(r, REPLY_TRUNCATED, reason, STR(""));
    else if (json_string_is(reason, "refusal"))
        reader_conclude(r, REPLY_REFUSED, json_get(json_get(holder, "stop_details"), "explanation"),
                        STR("the model refused"));
    else if (json_string_is(reason, "pause_turn"))
        reader_conclude(r, REPLY_PAUSED, reason, STR(""));
    else if (json_string_is(reason, "schema_enforcement_failed"))
        reader_fail_finish(r, reason); /* none of it may be used, and its calls must not run */
}

/* Until `finish` adds them up, prompt_tokens has only those that the cache had no part in. */
static void read_usage(reader *r, const json *usage)
{
    tenon_usage *to = &r->reply.usage;
    update_count(&to->prompt_tokens, json_get(usage, "input_tokens"));
    update_count(&to->cached_tokens, json_get(usage, "cache_read_input_tokens"));
    update_count(&r->own.cache_writes, json_get(usage, "cache_creation_input_tokens"));
    update_count(&to->completion_tokens, json_get(usage, "output_tokens"));
    update_count(&to->reasoning_tokens,
                 json_get(json_get(usage, "output_tokens_details"), "thinking_tokens"));
}

static void read_message(reader *r, const json *body)
{
    JSON_EACH (block, json_get(body, "content"))
        read_block(r, block);
    read_stop(r, body);
    read_usage(r, json_get(body, "usage"));
}

static void read_whole(reader *r, const json *body)
{
    read_message(r, body);
    if (r->reply.outcome == REPLY_COMPLETE && !json_is(json_get(body, "content"), JSON_ARRAY))
        reader_fail(r, "provider_error", true, STR("the reply has no content"));
}

static void close_block(reader *r)
{
    buf *echo = &r->reply.echo;
    if (r->own.state == IN_THINKING) {
        buf_puts(echo, "\"type\":\"thinking\",\"thinking\":\"");
        buf_add(echo, buf_str(&r->own.reasoning));
        buf_puts(echo, "\",\"signature\":\"");
        buf_add(echo, buf_str(&r->own.opaque));
        buf_putc(echo, '"');
        echo_close_part(r, true);
    } else if (r->own.state == IN_HOSTED_CALL) {
        json_doc doc = {0};
        const json *input = json_read(&doc, buf_str(&r->own.held), JSON_ENVELOPE);
        r->out_of_memory |= !input && doc.status == TENON_NO_MEMORY;
        json_put_raw(echo, "input", input ? json_text(input) : STR("{}"));
        echo_close_part(r, false);
        json_doc_free(&doc);
    } else if (r->own.state == IN_CALL) {
        buf *arguments = &r->reply.calls[r->reply.call_count - 1].arguments;
        if (!arguments->len)
            buf_add(arguments, buf_str(&r->own.held));
    }
    r->own.state = IN_TEXT;
    r->own.held.len = r->own.reasoning.len = r->own.opaque.len = 0;
}

static void open_block(reader *r, const json *block, uint64_t index)
{
    const json *type = json_get(block, "type"), *input = json_get(block, "input");
    close_block(r);
    if (json_string_is(type, "thinking")) {
        r->own.state = IN_THINKING;
        echo_open_part(r);
        buf_add(&r->own.reasoning, json_inner(json_get(block, "thinking")));
        buf_add(&r->own.opaque, json_inner(json_get(block, "signature")));
    } else if (json_string_is(type, "tool_use")) {
        r->own.state = read_call(r, block, index) ? IN_CALL : IN_TEXT;
        if (json_is(input, JSON_OBJECT))
            buf_add(&r->own.held, json_text(input));
    } else if (input && !json_first(input)) {
        r->own.state = IN_HOSTED_CALL;
        echo_open_part(r);
        write_members(&r->reply.echo, block, NAMES("input"));
    } else {
        read_block(r, block);
    }
}

static void read_delta(reader *r, const json *event)
{
    const json *delta = json_get(event, "delta");
    str type = json_inner(json_get(delta, "type"));
    if (str_is(type, "text_delta")) {
        json_decode(&r->reply.text, json_get(delta, "text"));
    } else if (str_is(type, "input_json_delta")) {
        reply_call *call = reader_find_call(r, json_to_count(json_get(event, "index")));
        json_decode(call ? &call->arguments : &r->own.held, json_get(delta, "partial_json"));
    } else if (str_is(type, "thinking_delta")) {
        buf_add(&r->own.reasoning, json_inner(json_get(delta, "thinking")));
    } else if (str_is(type, "signature_delta")) {
        buf_add(&r->own.opaque, json_inner(json_get(delta, "signature")));
    }
}

static void read_event(reader *r, const json *event)
{
    str type = json_inner(json_get(event, "type"));
    if (str_is(type, "content_block_delta")) {
        read_delta(r, event);
    } else if (str_is(type, "content_block_start")) {
        open_block(r, json_get(event, "content_block"), json_to_count(json_get(event, "index")));
    } else if (str_is(type, "content_block_stop")) {
        close_block(r);
    } else if (str_is(type, "message_start")) {
        read_message(r, json_get(event, "message"));
    } else if (str_is(type, "message_delta")) {
        read_stop(r, json_get(event, "delta"));
        read_usage(r, json_get(event, "usage"));
    } else if (str_is(type, "message_stop")) {
        r->complete = r->ended = true;
    }
}

static void finish(reader *r)
{
    close_block(r);
    echo_finish(r);
    r->reply.usage.prompt_tokens += r->reply.usage.cached_tokens + r->own.cache_writes;
}

const wire wire_anthropic = {
    .name = "anthropic",
    .traits = PDF_BY_URL,
    .native = &dialect_anthropic,
    .tools = &dialect_anthropic_tools,
    .path = "/messages",
    .headers = "{" JSON_CONTENT ",\"anthropic-version\":\"2023-06-01\"}",
    .key_header = "x-api-key",
    .key_prefix = "",
    .messages_key = "messages",
    .write_message = write_message,
    .groups_parts = true,
    .write_settings = write_settings,
    .write_tool = write_tool,
    .read_whole = read_whole,
    .read_event = read_event,
    .finish = finish,
};
