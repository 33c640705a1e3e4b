/* OpenAI's Responses. Nothing is stored at the provider, so reasoning travels in the echo. */
#include "providers/lower.h"
#include "providers/wire.h"

enum { LOWEST_LIMIT = 16 };

/* ---- The request ---- */

static void write_attachment(writer *w, const attachment *file)
{
    if (!attachment_is_pdf(file)) {
        writer_item(w, "{\"type\":\"input_image\",\"detail\":\"auto\"");
        writer_put_url(w, "image_url", file);
    } else {
        writer_item(w, "{\"type\":\"input_file\"");
        if (file->base64.len)
            writer_put_file_name(w, file);
        writer_put_url(w, file->base64.len ? "file_data" : "file_url", file);
    }
    buf_putc(w->out, '}');
}

static void write_user(writer *w, const message *m)
{
    writer_item(w, "{\"role\":\"user\",\"content\":");
    if (m->attachment_count) {
        buf_putc(w->out, '[');
        if (m->text.len) {
            buf_puts(w->out, "{\"type\":\"input_text\"");
            json_put_string(w->out, "text", m->text);
            buf_putc(w->out, '}');
        }
        for (size_t i = 0; i < m->attachment_count; i++)
            write_attachment(w, &m->attachments[i]);
        buf_putc(w->out, ']');
    } else {
        json_write_string(w->out, m->text);
    }
    buf_putc(w->out, '}');
}

static void write_text(writer *w, str text, const json *extras)
{
    writer_item(w, "{\"type\":\"message\",\"role\":\"assistant\"");
    if (!extras) {
        json_put_string(w->out, "content", text);
        buf_putc(w->out, '}');
        return;
    }
    write_members(w->out, extras, NULL);
    buf_puts(w->out, ",\"content\":[{\"type\":\"output_text\",\"annotations\":[]");
    json_put_string(w->out, "text", text);
    buf_puts(w->out, "}]}");
}

static void write_call(writer *w, const tool_call *call, const json *extras)
{
    writer_item(w, "{\"type\":\"function_call\"");
    write_members(w->out, extras, NULL);
    writer_put_id(w, "call_id", call);
    json_put_string(w->out, "name", call->name);
    json_put_string(w->out, "arguments", call->arguments);
    buf_putc(w->out, '}');
}

static void write_message(writer *w, const message *m)
{
    if (m->role == ROLE_USER) {
        write_user(w, m);
    } else if (m->role == ROLE_ASSISTANT) {
        writer_add_turn(w, m, &(turn_parts){write_text, write_call});
    } else {
        writer_item(w, "{\"type\":\"function_call_output\"");
        writer_put_id(w, "call_id", m->answers);
        json_put_string(w->out, "output", m->text);
        buf_putc(w->out, '}');
    }
}

static void write_tool(buf *out, str name, str description, const lowered_schema *parameters)
{
    buf_puts(out, "{\"type\":\"function\"");
    write_function(out, name, description, "parameters", parameters->text);
    json_put_bool(out, "strict", parameters->strict);
    buf_putc(out, '}');
}

static void write_tools(writer *w)
{
    const model_request *request = w->request;
    buf_puts(w->out, ",\"tools\":[");
    writer_add_tools(w);
    buf_putc(w->out, ']');
    if (request->choice == CHOICE_NAMED) {
        buf_puts(w->out, ",\"tool_choice\":{\"type\":\"function\"");
        json_put_string(w->out, "name", request->chosen_tool);
        buf_putc(w->out, '}');
    } else if (request->choice != CHOICE_AUTO) {
        json_put_string(w->out, "tool_choice",
                        request->choice == CHOICE_NONE ? STR("none") : STR("required"));
    }
}

static uint64_t output_limit(const model_request *request)
{
    uint64_t wanted = request->max_tokens;
    return wanted && wanted < LOWEST_LIMIT ? LOWEST_LIMIT : wanted;
}

static uint64_t untold_limit(const model_request *request)
{
    if (!request->provider->preset->never_incomplete)
        return 0;
    const json *option = json_get(request->options, "max_output_tokens");
    return option ? json_to_count(option) : output_limit(request);
}

static void write_settings(writer *w)
{
    const model_request *request = w->request;
    buf *out = w->out;
    json_put_string(out, "model", request->model);
    if (request->system.len)
        json_put_string(out, "instructions", request->system);
    if (request->tool_count)
        write_tools(w);
    if (request->native) {
        buf_puts(out, ",\"text\":{\"format\":{\"type\":\"json_schema\",\"name\":\"answer\"");
        json_put_bool(out, "strict", request->native->strict);
        json_put_raw(out, "schema", request->native->text);
        buf_puts(out, "}}");
    }
    writer_put_temperature(w);
    if (request->max_tokens)
        json_put_uint(out, "max_output_tokens", output_limit(request));
    buf_puts(out, ",\"store\":false");
    if (!writer_has(w, NEVER_THINKS))
        buf_puts(out, ",\"include\":[\"reasoning.encrypted_content\"]");
    if (request->stream)
        buf_puts(out, ",\"stream\":true");
}

/* ---- The reply ----
 * own.position is the number of output items that have been read whole. */

enum { IN_ANSWER, IN_COMMENTARY };

static bool is_commentary(const json *item)
{
    return json_string_is(json_get(item, "phase"), "commentary");
}

static void read_message(reader *r, const json *item)
{
    bool streamed = r->reply.text.len > r->echoed_text;
    JSON_EACH (part, json_get(item, "content")) {
        const json *type = json_get(part, "type");
        if (json_string_is(type, "refusal"))
            reader_conclude(r, REPLY_REFUSED, json_get(part, "refusal"), STR("the model refused"));
        else if (!streamed && json_string_among(type, NAMES("output_text", "text")))
            json_decode(&r->reply.text, json_get(part, "text"));
    }
    echo_text(r, item, NAMES("type", "role", "content"));
}

static reply_call *call_at(reader *r, uint64_t index, const json *item)
{
    const json *id = json_get(item, "call_id");
    reply_call *call = reader_find_call(r, index);
    if (!call || (call->id.len && !json_string_eq(id, buf_str(&call->id))))
        call = reader_add_call(r, index);
    if (call)
        name_call(call, id, json_get(item, "name"));
    return call;
}

static void read_item(reader *r, const json *item, uint64_t index)
{
    const json *type = json_get(item, "type");
    r->own.position++;
    r->own.state = IN_ANSWER;
    if (json_string_is(type, "function_call")) {
        reply_call *call = call_at(r, index, item);
        if (call && !call->arguments.len)
            append_text_or_json(&call->arguments, json_get(item, "arguments"));
        echo_call(r, item, NAMES("type", "call_id", "name", "arguments"));
    } else if (json_string_is(type, "message") && !is_commentary(item)) {
        read_message(r, item);
    } else if (type) {
        echo_part(r, item, json_string_is(type, "reasoning"));
    }
}

static void read_usage(tenon_usage *to, const json *usage)
{
    update_count(&to->prompt_tokens, json_get(usage, "input_tokens"));
    update_count(&to->completion_tokens, json_get(usage, "output_tokens"));
    update_count(&to->cached_tokens,
                 json_get(json_get(usage, "input_tokens_details"), "cached_tokens"));
    update_count(&to->reasoning_tokens,
                 json_get(json_get(usage, "output_tokens_details"), "reasoning_tokens"));
}

static void read_incomplete(reader *r, const json *response)
{
    const json *reason = json_get(json_get(response, "incomplete_details"), "reason");
    if (json_string_is(reason, "content_filter"))
        reader_conclude(r, REPLY_REFUSED, NULL, STR("a content filter stopped the reply"));
    else
        reader_conclude(r, REPLY_TRUNCATED, reason, STR("the reply is incomplete"));
}

static void read_response(reader *r, const json *response)
{
    const json *status = json_get(response, "status");
    size_t index = 0;
    JSON_EACH (item, json_get(response, "output")) {
        if (index >= r->own.position)
            read_item(r, item, index);
        index++;
    }
    read_usage(&r->reply.usage, json_get(response, "usage"));
    if (json_string_is(status, "incomplete"))
        read_incomplete(r, response);
    else if (json_is_set(status) && !json_string_is(status, "completed"))
        reader_fail_finish(r, status);
    else if (r->asked.untold_limit && r->reply.usage.completion_tokens >= r->asked.untold_limit)
        reader_conclude(r, REPLY_TRUNCATED, NULL, STR("it used every token allowed"));
}

static void read_whole(reader *r, const json *body)
{
    read_response(r, body);
    if (r->reply.outcome == REPLY_COMPLETE && !r->own.position)
        reader_fail(r, "provider_error", true, STR("the reply has no output"));
}

static void read_end(reader *r, const json *type, const json *response)
{
    r->complete = r->ended = true;
    if (reader_take_error(r, response))
        return;
    read_response(r, response);
    if (json_string_is(type, "response.incomplete"))
        read_incomplete(r, response);
    else if (json_string_is(type, "response.failed"))
        reader_fail_finish(r, type);
}

static uint64_t output_index(const reader *r, const json *event)
{
    const json *index = json_get(event, "output_index");
    return index ? json_to_count(index) : r->own.position;
}

static void read_event(reader *r, const json *event)
{
    const json *type = json_get(event, "type");
    str name = json_inner(type);
    if (str_is(name, "response.output_text.delta")) {
        if (r->own.state == IN_ANSWER)
            json_decode(&r->reply.text, json_get(event, "delta"));
    } else if (str_is(name, "response.function_call_arguments.delta")) {
        reply_call *call = reader_find_call(r, output_index(r, event));
        if (call)
            json_decode(&call->arguments, json_get(event, "delta"));
    } else if (str_is(name, "response.output_item.added")) {
        const json *item = json_get(event, "item");
        r->own.state = is_commentary(item) ? IN_COMMENTARY : IN_ANSWER;
        if (json_string_is(json_get(item, "type"), "function_call"))
            call_at(r, output_index(r, event), item);
    } else if (str_is(name, "response.output_item.done")) {
        read_item(r, json_get(event, "item"), output_index(r, event));
    } else if (str_is(name, "error")) {
        reader_classify(r, 0, event, json_text(event));
    } else if (json_string_among(
                   type, NAMES("response.completed", "response.incomplete", "response.failed"))) {
        read_end(r, type, json_get(event, "response"));
    }
}

const wire wire_responses = {
    .name = "openai-responses",
    .traits = PDF_BY_URL,
    .native = &dialect_openai_strict,
    .tools = &dialect_as_written,
    .path = "/responses",
    .headers = "{" JSON_CONTENT "}",
    .key_header = "Authorization",
    .key_prefix = "Bearer ",
    .messages_key = "input",
    .write_message = write_message,
    .write_settings = write_settings,
    .write_tool = write_tool,
    .untold_limit = untold_limit,
    .read_whole = read_whole,
    .read_event = read_event,
    .finish = echo_finish,
};
