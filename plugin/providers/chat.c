/* OpenAI's Chat Completions, which most other servers speak too: the request. */
#include "providers/chat_reply.h"
#include "providers/lower.h"
#include "providers/wire.h"

static void write_system(writer *w)
{
    if (!w->request->system.len)
        return;
    buf_puts(w->out, "{\"role\":\"system\",\"content\":");
    json_write_string(w->out, w->request->system);
    buf_putc(w->out, '}');
}

static void write_attachment(writer *w, const attachment *file)
{
    if (!attachment_is_pdf(file)) {
        writer_item(w, "{\"type\":\"image_url\",\"image_url\":{");
        writer_put_url(w, "url", file);
        buf_putc(w->out, '}');
    } else if (writer_has(w, PDF_AS_DOCUMENT_URL)) {
        writer_item(w, "{\"type\":\"document_url\"");
        writer_put_url(w, "document_url", file);
    } else {
        writer_item(w, "{\"type\":\"file\",\"file\":{");
        writer_put_file_name(w, file);
        writer_put_url(w, "file_data", file);
        buf_putc(w->out, '}');
    }
    buf_putc(w->out, '}');
}

static void write_user(writer *w, const message *m)
{
    if (writer_has(w, NO_USER_AFTER_TOOL) && w->list.role == ROLE_TOOL)
        writer_item(w, "{\"role\":\"assistant\",\"content\":\"OK\"}");
    writer_item(w, "{\"role\":\"user\",\"content\":");
    if (!m->attachment_count) {
        json_write_string(w->out, m->text);
        return;
    }
    buf_putc(w->out, '[');
    if (m->text.len) {
        buf_puts(w->out, "{\"type\":\"text\"");
        json_put_string(w->out, "text", m->text);
        buf_putc(w->out, '}');
    }
    for (size_t i = 0; i < m->attachment_count; i++)
        write_attachment(w, &m->attachments[i]);
    buf_putc(w->out, ']');
}

static void write_calls(writer *w, const message *m)
{
    const json *extras = json_get(w->echo, "calls"), *extra = json_first(extras);
    buf_puts(w->out, ",\"tool_calls\":[");
    for (const tool_call *call = m->calls; call < m->calls + m->call_count; call++) {
        writer_item(w, "{");
        writer_put_id(w, "id", call);
        buf_puts(w->out, ",\"type\":\"function\",\"function\":{");
        json_put_string(w->out, "name", call->name);
        json_put_string(w->out, "arguments", call->arguments);
        buf_putc(w->out, '}');
        if (json_is_set(extra))
            json_put_raw(w->out, "extra_content", json_text(extra));
        extra = extra ? json_next(extras, extra) : NULL;
        buf_putc(w->out, '}');
    }
    buf_putc(w->out, ']');
}

static void write_assistant(writer *w, const message *m)
{
    writer_item(w, "{\"role\":\"assistant\",\"content\":");
    if (m->text.len || writer_has(w, NO_NULL_CONTENT))
        json_write_string(w->out, m->text);
    else
        buf_puts(w->out, "null");
    write_members(w->out, w->echo, NAMES("calls"));
    if (writer_has(w, ECHO_REASONING_CONTENT) && !json_get(w->echo, "reasoning_content"))
        buf_puts(w->out, ",\"reasoning_content\":\"\"");
    if (m->call_count)
        write_calls(w, m);
}

static void write_message(writer *w, const message *m)
{
    bool only_text = m->role != ROLE_TOOL && !m->attachment_count && !m->call_count && !w->echo;
    if (writer_has(w, ALTERNATING_ROLES) && only_text && w->list.only_text &&
        w->list.role == m->role && !w->out->failed) {
        w->out->len -= strlen("\"}");
        buf_puts(w->out, "\\n\\n");
        json_write_escaped(w->out, m->text);
        buf_putc(w->out, '"');
    } else if (m->role == ROLE_USER) {
        write_user(w, m);
    } else if (m->role == ROLE_ASSISTANT) {
        write_assistant(w, m);
    } else {
        writer_item(w, "{\"role\":\"tool\"");
        writer_put_id(w, "tool_call_id", m->answers);
        json_put_string(w->out, "content", m->text);
    }
    buf_putc(w->out, '}');
    w->list.started = true;
    w->list.role = m->role;
    w->list.only_text = only_text;
}

static void write_tool(buf *out, str name, str description, const lowered_schema *parameters)
{
    buf_puts(out, "{\"type\":\"function\",\"function\":{");
    write_function(out, name, description, "parameters", parameters->text);
    buf_puts(out, parameters->strict ? ",\"strict\":true}}" : "}}");
}

static void write_choice(writer *w)
{
    const model_request *request = w->request;
    const char *required = request->provider->preset->required_choice;
    if (request->choice == CHOICE_NONE) {
        buf_puts(w->out, ",\"tool_choice\":\"none\"");
    } else if (request->choice == CHOICE_REQUIRED) {
        json_put_string(w->out, "tool_choice", str_of(required ? required : "required"));
    } else if (request->choice == CHOICE_NAMED) {
        buf_puts(w->out, ",\"tool_choice\":{\"type\":\"function\",\"function\":{");
        json_put_string(w->out, "name", request->chosen_tool);
        buf_puts(w->out, "}}");
    }
}

static void write_settings(writer *w)
{
    const model_request *request = w->request;
    const char *limit = request->provider->preset->limit_field;
    buf *out = w->out;
    json_put_string(out, "model", request->model);
    if (request->tool_count) {
        buf_puts(out, ",\"tools\":[");
        writer_add_tools(w);
        buf_putc(out, ']');
        write_choice(w);
    }
    if (request->native) {
        buf_puts(out, ",\"response_format\":{\"type\":\"json_schema\",\"json_schema\":{"
                      "\"name\":\"answer\"");
        json_put_bool(out, "strict", request->native->strict);
        json_put_raw(out, "schema", request->native->text);
        buf_puts(out, "}}");
    }
    writer_put_temperature(w);
    writer_put_max_tokens(w, limit ? limit : "max_tokens");
    if (request->stream)
        buf_puts(out, ",\"stream\":true");
    if (request->stream && !writer_has(w, STREAMS_USAGE_UNASKED))
        buf_puts(out, ",\"stream_options\":{\"include_usage\":true}");
    if (request->native && writer_has(w, ASK_FOR_EXACT_ROUTE))
        buf_puts(out, ",\"provider\":{\"require_parameters\":true}");
    if (writer_has(w, ASK_FOR_CACHE))
        buf_puts(out, ",\"cache_control\":{\"type\":\"ephemeral\"}");
}

const wire wire_chat = {
    .name = "openai-compatible",
    .native = &dialect_openai_strict,
    .tools = &dialect_as_written,
    .path = "/chat/completions",
    .headers = "{" JSON_CONTENT "}",
    .key_header = "Authorization",
    .key_prefix = "Bearer ",
    .messages_key = "messages",
    .write_preamble = write_system,
    .write_message = write_message,
    .write_settings = write_settings,
    .write_tool = write_tool,
    .read_whole = chat_read_whole,
    .read_event = chat_read_event,
    .ends_with_done = true,
    .finish = chat_finish,
};
