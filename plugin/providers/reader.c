#include "providers/reader.h"
#include "providers/writer.h"

#include <stdlib.h>

void reader_reset(reader *r)
{
    for (size_t i = 0; i < r->reply.call_count; i++) {
        buf_free(&r->reply.calls[i].id);
        buf_free(&r->reply.calls[i].name);
        buf_free(&r->reply.calls[i].arguments);
        buf_free(&r->call_states[i].extra);
    }
    free(r->reply.calls);
    free(r->call_states);
    buf_free(&r->reply.text);
    buf_free(&r->reply.echo);
    buf_free(&r->reply.reason);
    buf_free(&r->own.held);
    buf_free(&r->own.reasoning);
    buf_free(&r->own.opaque);
    *r = (reader){.traits = r->traits, .asked = r->asked};
}

bool reader_lacks_memory(const reader *r)
{
    for (size_t i = 0; i < r->reply.call_count; i++) {
        const reply_call *call = &r->reply.calls[i];
        if (call->id.failed || call->name.failed || call->arguments.failed ||
            r->call_states[i].extra.failed)
            return true;
    }
    return r->out_of_memory || r->reply.text.failed || r->reply.echo.failed ||
           r->reply.reason.failed || r->own.held.failed || r->own.reasoning.failed ||
           r->own.opaque.failed;
}

reply_call *reader_add_call(reader *r, uint64_t key)
{
    model_reply *reply = &r->reply;
    size_t count = reply->call_count;
    if (count == MAX_CALLS_IN_REPLY) {
        reader_fail(r, "limit_exceeded", false, STR("the reply has more than 4096 tool calls"));
        return NULL;
    }
    if (!array_grow(&reply->calls, &r->call_capacity, count, sizeof *reply->calls) ||
        !array_grow(&r->call_states, &r->state_capacity, count, sizeof *r->call_states)) {
        r->out_of_memory = r->ended = true;
        return NULL;
    }
    r->call_states[count] = (call_state){.key = key};
    reply->calls[count] = (reply_call){0};
    return &reply->calls[reply->call_count++];
}

reply_call *reader_find_call(reader *r, uint64_t key)
{
    for (size_t i = r->reply.call_count; i-- > 0;)
        if (r->call_states[i].key == key)
            return &r->reply.calls[i];
    return NULL;
}

void name_call(reply_call *call, const json *id, const json *name)
{
    if (!call->id.len)
        json_decode(&call->id, id);
    if (!call->name.len)
        json_decode(&call->name, name);
}

void append_text_or_json(buf *out, const json *value)
{
    if (json_is(value, JSON_STRING))
        json_decode(out, value);
    else if (json_is_set(value))
        buf_add(out, json_text(value));
}

void update_count(uint64_t *count, const json *value)
{
    if (json_is(value, JSON_NUMBER))
        *count = json_to_count(value);
}

void reader_conclude(reader *r, reply_outcome outcome, const json *words, str otherwise)
{
    if (r->reply.outcome != REPLY_COMPLETE)
        return;
    r->reply.outcome = outcome;
    json_decode(&r->reply.reason, words);
    if (!r->reply.reason.len)
        buf_add(&r->reply.reason, otherwise);
}

static void open_piece(reader *r, const char *opening)
{
    buf_putc(&r->reply.echo, r->reply.echo.len ? ',' : '[');
    buf_puts(&r->reply.echo, opening);
}

static void close_piece(reader *r, const json *part, const char *const *except)
{
    buf *echo = &r->reply.echo;
    if (part) {
        buf_puts(echo, ",\"with\":{");
        size_t start = echo->len;
        write_members(echo, part, except);
        r->echo_matters |= echo->len > start;
        buf_putc(echo, '}');
    }
    buf_putc(echo, '}');
    r->echo_end = echo->len;
}

void echo_text(reader *r, const json *part, const char *const *except)
{
    size_t length = r->reply.text.len - r->echoed_text;
    if (!length && !part)
        return;
    r->echoed_text = r->reply.text.len;
    open_piece(r, "{\"text\":");
    buf_add_uint(&r->reply.echo, length);
    close_piece(r, part, except);
}

void echo_call(reader *r, const json *part, const char *const *except)
{
    echo_text(r, NULL, NULL);
    open_piece(r, "{\"call\":true");
    close_piece(r, part, except);
}

void echo_open_part(reader *r)
{
    echo_text(r, NULL, NULL);
    open_piece(r, "{\"with\":{");
    r->echo_matters = true;
}

void echo_close_part(reader *r, bool is_reasoning)
{
    buf_puts(&r->reply.echo, "}}");
    if (!is_reasoning)
        r->echo_end = r->reply.echo.len;
}

void echo_part(reader *r, const json *part, bool is_reasoning)
{
    echo_open_part(r);
    write_members(&r->reply.echo, part, NULL);
    echo_close_part(r, is_reasoning);
}

void echo_finish(reader *r)
{
    buf *echo = &r->reply.echo;
    if (r->echo_matters && str_trim(str_after(buf_str(&r->reply.text), r->echoed_text)).len)
        echo_text(r, NULL, NULL);
    echo->len = r->echo_matters ? r->echo_end : 0;
    if (echo->len)
        buf_putc(echo, ']');
}
