/* Gemini's generateContent. */
#include "base/percent.h"
#include "providers/lower.h"
#include "providers/wire.h"

/* ---- The request ---- */

static void write_path(buf *out, const model_request *request)
{
    const str collection = STR("models/");
    str model = request->model;
    if (str_starts(model, collection))
        model = str_after(model, collection.len);
    buf_puts(out, "/models/");
    percent_encode(out, model);
    buf_puts(out, request->stream ? ":streamGenerateContent?alt=sse" : ":generateContent");
}

static void write_text(writer *w, str text, const json *extras)
{
    writer_item(w, "{");
    json_put_string(w->out, "text", text);
    write_members(w->out, extras, NULL);
    buf_putc(w->out, '}');
}

static void write_attachment(writer *w, const attachment *file)
{
    writer_item(w, file->base64.len ? "{\"inlineData\":{" : "{\"fileData\":{");
    if (file->media_type.len)
        json_put_string(w->out, "mimeType", file->media_type);
    if (file->base64.len)
        json_put_string(w->out, "data", file->base64);
    else
        json_put_string(w->out, "fileUri", file->url);
    buf_puts(w->out, "}}");
}

/* Results pair with calls by their order, so only an id that Gemini gave goes back. */
static void write_identity(writer *w, const tool_call *call)
{
    if (writer_owns_turn(w) && !call->id_is_ours)
        json_put_string(w->out, "id", call->id);
    json_put_string(w->out, "name", call->name);
}

static void write_call(writer *w, const tool_call *call, const json *extras)
{
    writer_item(w, "{\"functionCall\":{");
    write_identity(w, call);
    json_put_raw(w->out, "args", call->arguments);
    buf_putc(w->out, '}');
    write_members(w->out, extras, NULL);
    if (!extras && call == w->request->messages[w->list.turn].calls)
        buf_puts(w->out, ",\"thoughtSignature\":\"skip_thought_signature_validator\"");
    buf_putc(w->out, '}');
}

static void write_result(writer *w, const message *m)
{
    const char *key = m->failed ? "error" : "output";
    writer_item(w, "{\"functionResponse\":{");
    write_identity(w, m->answers);
    buf_puts(w->out, ",\"response\":{");
    /* Gemini reads a "$ref" in a result as the name of an attached part, but not inside a text. */
    if (m->text_is_json && !m->failed && !str_find(m->text, STR("\"$ref\"")))
        json_put_raw(w->out, key, m->text);
    else
        json_put_string(w->out, key, m->text);
    buf_puts(w->out, "}}}");
}

static void write_message(writer *w, const message *m)
{
    writer_open_group(w, m->role,
                      m->role == ROLE_ASSISTANT ? "{\"role\":\"model\",\"parts\":["
                                                : "{\"role\":\"user\",\"parts\":[");
    if (m->role == ROLE_ASSISTANT) {
        writer_add_turn(w, m, &(turn_parts){write_text, write_call});
    } else if (m->role == ROLE_TOOL) {
        write_result(w, m);
    } else {
        for (size_t i = 0; i < m->attachment_count; i++)
            write_attachment(w, &m->attachments[i]);
        if (user_text(m).len)
            write_text(w, user_text(m), NULL);
    }
}

static void write_tool(buf *out, str name, str description, const lowered_schema *parameters)
{
    buf_putc(out, '{');
    write_function(out, name, description, "parametersJsonSchema", parameters->text);
    buf_putc(out, '}');
}

static void write_tools(writer *w)
{
    const model_request *request = w->request;
    buf_puts(w->out, ",\"tools\":[{\"functionDeclarations\":[");
    writer_add_tools(w);
    buf_puts(w->out, "]}]");
    if (request->choice == CHOICE_AUTO)
        return;
    buf_puts(w->out, ",\"toolConfig\":{\"functionCallingConfig\":{");
    json_put_string(w->out, "mode", request->choice == CHOICE_NONE ? STR("NONE") : STR("ANY"));
    if (request->choice == CHOICE_NAMED) {
        buf_puts(w->out, ",\"allowedFunctionNames\":[");
        json_write_string(w->out, request->chosen_tool);
        buf_putc(w->out, ']');
    }
    buf_puts(w->out, "}}");
}

static void write_generation_config(writer *w)
{
    const model_request *request = w->request;
    /* A schema beside a forced call is refused, and such a turn could not use it. */
    bool native =
        request->native && (request->choice == CHOICE_AUTO || request->choice == CHOICE_NONE);
    if (!native && !request->temperature.len && !request->max_tokens)
        return;
    buf_puts(w->out, ",\"generationConfig\":{");
    writer_put_temperature(w);
    writer_put_max_tokens(w, "maxOutputTokens");
    if (native) {
        json_put_string(w->out, "responseMimeType", STR("application/json"));
        json_put_raw(w->out, "responseJsonSchema", request->native->text);
    }
    buf_putc(w->out, '}');
}

static void write_settings(writer *w)
{
    const model_request *request = w->request;
    buf *out = w->out;
    if (request->system.len) {
        buf_puts(out, ",\"systemInstruction\":{\"parts\":[");
        write_text(w, request->system, NULL);
        buf_puts(out, "]}");
    }
    if (request->tool_count)
        write_tools(w);
    write_generation_config(w);
}

/* ---- The reply ---- */

static void read_part(reader *r, const json *part)
{
    const json *text = json_get(part, "text"), *function = json_get(part, "functionCall");
    bool is_signed = json_is_set(json_get(part, "thoughtSignature"));
    if (json_is_true(json_get(part, "thought")) && !function) {
        if (is_signed)
            echo_part(r, part, true);
    } else if (json_is_set(function)) {
        reply_call *call = reader_add_call(r, 0);
        if (!call)
            return;
        name_call(call, json_get(function, "id"), json_get(function, "name"));
        append_text_or_json(&call->arguments, json_get(function, "args"));
        buf_puts(&call->arguments, call->arguments.len ? "" : "{}");
        echo_call(r, part, NAMES("functionCall"));
        r->echo_matters = true; /* it says that the call had no signature, too */
    } else if (text) {
        if (is_signed)
            echo_text(r, NULL, NULL);
        json_decode(&r->reply.text, text);
        if (is_signed)
            echo_text(r, part, NAMES("text"));
    } else if (json_is(part, JSON_OBJECT) && json_count(part) > is_signed) {
        echo_part(r, part, false);
    }
}

static void read_finish(reader *r, const json *candidate, const json *reason)
{
    const json *words = json_get(candidate, "finishMessage");
    if (json_string_among(reason, NAMES("MAX_TOKENS", "CONTINUATION"))) {
        reader_conclude(r, REPLY_TRUNCATED, words, json_inner(reason));
    } else if (json_string_among(reason, NAMES("SAFETY", "RECITATION", "BLOCKLIST", "SPII",
                                               "PROHIBITED_CONTENT", "LANGUAGE", "MODEL_ARMOR",
                                               "ESCALATION", "PUP_LIMITED_DISABLED")) ||
               str_starts(json_inner(reason), STR("IMAGE_"))) {
        reader_conclude(r, REPLY_REFUSED, words, json_inner(reason));
    } else if (json_string_among(reason,
                                 NAMES("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL"))) {
        reader_conclude(r, REPLY_BAD_CALL, words, json_inner(reason));
        if (!r->reply.text.len)
            json_decode(&r->reply.text, words);
    } else if (!json_string_is(reason, "STOP")) {
        reader_fail_finish(r, reason);
        buf_puts(&r->reply.reason, json_inner(words).len ? ": " : "");
        json_decode(&r->reply.reason, words);
    }
}

static void read_usage(tenon_usage *to, const json *usage)
{
    update_count(&to->prompt_tokens, json_get(usage, "promptTokenCount"));
    update_count(&to->cached_tokens, json_get(usage, "cachedContentTokenCount"));
    update_count(&to->completion_tokens, json_get(usage, "candidatesTokenCount"));
    update_count(&to->reasoning_tokens, json_get(usage, "thoughtsTokenCount"));
}

static void read_event(reader *r, const json *event)
{
    const json *candidate = json_first(json_get(event, "candidates"));
    const json *usage = json_get(event, "usageMetadata");
    const json *feedback = json_get(event, "promptFeedback");
    const json *blocked = json_get(feedback, "blockReason");
    read_usage(&r->reply.usage, usage);
    if (json_inner(blocked).len) {
        reader_conclude(r, REPLY_REFUSED, json_get(feedback, "blockReasonMessage"),
                        json_inner(blocked));
        r->complete = r->ended = true;
    }
    if (json_to_count(json_get(candidate, "index")) > 0)
        return;
    JSON_EACH (part, json_get(json_get(candidate, "content"), "parts"))
        read_part(r, part);

    const json *reason = json_get(candidate, "finishReason");
    if (json_inner(reason).len && !json_string_is(reason, "FINISH_REASON_UNSPECIFIED")) {
        read_finish(r, candidate, reason);
        r->complete = true;
    }
    /* The last counts may follow the finish reason. */
    r->ended |= r->complete && json_get(usage, "candidatesTokenCount");
}

static void read_whole(reader *r, const json *body)
{
    read_event(r, body);
    if (!r->complete && !r->reply.text.len && !r->reply.call_count)
        reader_fail(r, "provider_error", true, STR("the reply has no candidate"));
}

static void finish(reader *r)
{
    echo_finish(r);
    r->reply.usage.completion_tokens += r->reply.usage.reasoning_tokens;
}

const wire wire_gemini = {
    .name = "gemini",
    .traits = PDF_BY_URL,
    .native = &dialect_gemini,
    .tools = &dialect_gemini,
    .write_path = write_path,
    .headers = "{" JSON_CONTENT "}",
    .key_header = "x-goog-api-key",
    .key_prefix = "",
    .messages_key = "contents",
    .write_message = write_message,
    .groups_parts = true,
    .write_settings = write_settings,
    .write_tool = write_tool,
    .takes_any_media = true,
    .read_whole = read_whole,
    .read_event = read_event,
    .finish = finish,
};
