#include "conversation.h"

#include "attachments.h"
#include "base/error.h"
#include "base/utf8.h"
#include "toolbox.h"

#include <stdio.h>
#include <stdlib.h>

void conversation_add(conversation *c, message m)
{
    /* Most runs wait with one message, so the first takes room for itself alone. */
    if (!c->capacity && (c->messages = malloc(sizeof m)))
        c->capacity = 1;
    if (!array_grow(&c->messages, &c->capacity, c->count, sizeof m)) {
        c->memory->failed = true;
        return;
    }
    if (m.role == ROLE_USER && !m.aside)
        c->task = c->count;
    c->messages[c->count++] = m;
}

void conversation_add_aside(conversation *c, str text)
{
    conversation_add(
        c, (message){.role = ROLE_USER, .text = arena_copy(c->memory, text), .aside = true});
}

/* Some providers want ids to be unique in the whole conversation, and some repeat them. */
static void give_id(conversation *c, tool_call *call, str id)
{
    char made[32];
    bool unusable = !id.len || !utf8_is_valid(id);
    for (size_t n = c->call_ids.count + 1; unusable || table_get(&c->call_ids, id); n++) {
        id = (str){made, (size_t)snprintf(made, sizeof made, "call_tenon_%zu", n)};
        call->id_is_ours = true;
        unusable = false;
    }
    call->id = arena_copy(c->memory, id);
    c->memory->failed |= !table_put(&c->call_ids, call->id, call);
}

/* Adds an assistant message, and an open result for each of its calls. */
static size_t add_turn(conversation *c, message turn)
{
    conversation_add(c, turn);
    size_t first_result = c->count;
    for (size_t i = 0; i < turn.call_count; i++)
        conversation_add(c, (message){.role = ROLE_TOOL,
                                      .answers = &turn.calls[i],
                                      .failed = true,
                                      .text = STR("The call did not finish.")});
    return first_result;
}

size_t conversation_add_reply(conversation *c, const model_reply *reply, const provider *origin,
                              json_doc *scratch)
{
    tool_call *calls = arena_alloc(c->memory, reply->call_count, sizeof *calls);
    for (size_t i = 0; calls && i < reply->call_count; i++) {
        const reply_call *made = &reply->calls[i];
        give_id(c, &calls[i], buf_str(&made->id));
        calls[i].name = safe_tool_name(c->memory, arena_copy(c->memory, buf_str(&made->name)));
        /* Servers read the arguments of earlier calls again, and reject what is not an object. */
        const json *arguments = json_read(scratch, buf_str(&made->arguments), JSON_STRICT);
        c->memory->failed |= scratch->status == TENON_NO_MEMORY;
        calls[i].arguments = json_is(arguments, JSON_OBJECT)
                                 ? arena_copy(c->memory, json_text(arguments))
                                 : STR("{}");
    }
    return add_turn(c, (message){.role = ROLE_ASSISTANT,
                                 .text = arena_copy(c->memory, buf_str(&reply->text)),
                                 .calls = calls,
                                 .call_count = calls ? reply->call_count : 0,
                                 .echo = arena_copy(c->memory, buf_str(&reply->echo)),
                                 .origin = origin});
}

void conversation_set_result(conversation *c, size_t index, str text, bool failed, bool is_json)
{
    if (index >= c->count) /* memory ran out */
        return;
    c->messages[index].text = text;
    c->messages[index].failed = failed;
    c->messages[index].text_is_json = is_json;
}

str conversation_content(conversation *c, const json *content)
{
    if (json_is_set(content) && content->type != JSON_STRING)
        return arena_copy(c->memory, json_text(content));
    return json_string_copy(content, c->memory);
}

/* The providers' own SDKs write a message as a list of parts. Text parts are joined. */
static tenon_status read_content(str *out, conversation *c, const json *item, tenon_error *err)
{
    const json *content = json_get(item, "content");
    bool has_text = false, has_other = false;
    JSON_EACH (part, json_is(content, JSON_ARRAY) ? content : NULL) {
        str type = json_inner(json_get(part, "type"));
        bool is_text = (str_is(type, "text") || str_ends(type, STR("put_text"))) &&
                       json_is(json_get(part, "text"), JSON_STRING);
        has_text |= is_text;
        has_other |= !is_text;
    }
    if (has_text && has_other)
        return error_set(err, TENON_INVALID,
                         "has a part that is not text; give it under \"attachments\"");
    buf joined = {0};
    JSON_EACH (part, has_text ? content : NULL) {
        buf_puts(&joined, joined.len ? "\n" : "");
        json_decode(&joined, json_get(part, "text"));
    }
    *out = has_text ? arena_copy(c->memory, buf_str(&joined)) : conversation_content(c, content);
    c->memory->failed |= joined.failed;
    buf_free(&joined);
    return TENON_OK;
}

static bool has_role(const json *item, const char *role)
{
    return json_string_is(json_get(item, "role"), role);
}

/* Reads an assistant message and the results that follow it, which may come in any order. Leaves
 * `*item` at the last message that it read. */
static tenon_status read_assistant(conversation *c, const json *list, const json **item, str text,
                                   tenon_error *err)
{
    const json *given = json_get(*item, "toolCalls");
    size_t count = json_count(given), at = 0;
    tool_call *calls = arena_alloc(c->memory, count, sizeof *calls);
    if (!calls)
        return error_no_memory(err);
    table open = {0};
    JSON_EACH (call, given) {
        const json *arguments = json_get(call, "arguments");
        str id = json_string_copy(json_get(call, "id"), c->memory);
        c->memory->failed |= !table_put(&open, id, &calls[at]);
        give_id(c, &calls[at], id);
        calls[at].name =
            safe_tool_name(c->memory, json_string_copy(json_get(call, "name"), c->memory));
        calls[at++].arguments = arguments ? arena_copy(c->memory, json_text(arguments)) : STR("{}");
    }
    size_t first = add_turn(
        c, (message){.role = ROLE_ASSISTANT, .text = text, .calls = calls, .call_count = count});

    tool_call answered;
    for (at = 0; at < count; at++) {
        const json *result = json_next(list, *item), *content = json_get(result, "content");
        str id = json_string_copy(json_get(result, "toolCallId"), c->memory);
        const tool_call *call = has_role(result, "tool") ? table_get(&open, id) : NULL;
        if (!call || call == &answered)
            break;
        c->memory->failed |= !table_put(&open, id, &answered);
        conversation_set_result(c, first + (size_t)(call - calls), conversation_content(c, content),
                                json_is_true(json_get(result, "isError")),
                                json_is_set(content) && content->type != JSON_STRING);
        *item = result;
    }
    table_free(&open);
    if (at == count)
        return TENON_OK;
    return error_set(err, TENON_INVALID,
                     "must be followed by one \"tool\" message for each of the turn's toolCalls, "
                     "with that call's id as its toolCallId");
}

static tenon_status read_message(conversation *c, buf *system, const json *list, const json **item,
                                 tenon_error *err)
{
    if (has_role(*item, "tool"))
        return error_set(err, TENON_INVALID, "is a tool result that answers no call");
    message m = {.role = ROLE_USER};
    if (read_content(&m.text, c, *item, err) != TENON_OK)
        return TENON_INVALID;
    if (has_role(*item, "assistant"))
        return read_assistant(c, list, item, m.text, err);
    if (has_role(*item, "system")) {
        buf_puts(system, system->len ? "\n\n" : "");
        buf_add(system, m.text);
        return TENON_OK;
    }
    attachment *files = NULL;
    tenon_status status = attachments_read(&files, &m.attachment_count, c->memory,
                                           json_get(*item, "attachments"), err);
    if (status != TENON_OK) {
        error_under(err, STR("/attachments"));
        return status;
    }
    m.attachments = files;
    conversation_add(c, m);
    return TENON_OK;
}

tenon_status conversation_read(conversation *c, buf *system, const json *messages, tenon_error *err)
{
    JSON_EACH (item, messages) {
        tenon_status status = read_message(c, system, messages, &item, err);
        if (c->memory->failed || system->failed)
            return error_no_memory(err);
        if (status != TENON_OK)
            return json_error_at(status, messages, item, err);
    }
    return TENON_OK;
}

static void write_calls(buf *out, const message *m)
{
    json_doc doc = {0};
    json_put_raw(out, "toolCalls", STR("["));
    for (size_t i = 0; i < m->call_count; i++) {
        json_write_comma(out);
        buf_putc(out, '{');
        json_put_string(out, "id", m->calls[i].id);
        json_put_string(out, "name", m->calls[i].name);
        json_write_key(out, "arguments");
        json_write(out, json_read(&doc, m->calls[i].arguments, JSON_STRICT));
        out->failed |= doc.status != TENON_OK;
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
    json_doc_free(&doc);
}

void conversation_write(buf *out, const conversation *c)
{
    static const char *const roles[] = {
        [ROLE_USER] = "user", [ROLE_ASSISTANT] = "assistant", [ROLE_TOOL] = "tool"};
    for (size_t i = 0; i < c->count; i++) {
        const message *m = &c->messages[i];
        if (m->aside)
            continue;
        json_write_comma(out);
        buf_putc(out, '{');
        json_put_string(out, "role", str_of(roles[m->role]));
        json_put_string(out, "content", m->text);
        if (m->attachment_count) {
            json_write_key(out, "attachments");
            attachments_write(out, m->attachments, m->attachment_count);
        }
        if (m->call_count)
            write_calls(out, m);
        if (m->answers)
            json_put_string(out, "toolCallId", m->answers->id);
        if (m->failed)
            json_put_bool(out, "isError", true);
        buf_putc(out, '}');
    }
}

void conversation_free(conversation *c)
{
    free(c->messages);
    table_free(&c->call_ids);
}
