#include "providers/chat_reply.h"
#include "providers/writer.h"

/* own.held has the start of the content until it is known not to be a <think> block, and
 * own.position is how much of it has been searched. own.reasoning has reasoning_content, still
 * escaped, and own.opaque the pieces of reasoning_details as an open list. */

enum { AT_START, IN_THOUGHT, AFTER_THOUGHT, IN_ANSWER };

static void release_held(reader *r)
{
    buf_free(&r->reply.text);
    r->reply.text = r->own.held;
    r->own.held = (buf){0};
    r->own.state = IN_ANSWER;
}

static void sift_thought(reader *r)
{
    const str open = STR("<think>"), close = STR("</think>");
    str rest = str_after(buf_str(&r->own.held), r->own.position);
    if (r->own.state == AT_START) {
        while (rest.len && is_space(rest.ptr[0]))
            rest = str_after(rest, 1);
        if (str_starts(rest, open)) {
            r->own.state = IN_THOUGHT;
        } else if (!str_starts(open, rest)) {
            release_held(r);
            return;
        }
    }
    if (r->own.state == IN_THOUGHT) {
        const char *end = str_find(rest, close);
        if (end) {
            rest = str_between(end + close.len, str_end(rest));
            r->own.state = AFTER_THOUGHT;
        } else if (rest.len > close.len) {
            rest = str_after(rest, rest.len - close.len);
        }
    }
    if (r->own.state == AFTER_THOUGHT) {
        while (rest.len && is_space(rest.ptr[0]))
            rest = str_after(rest, 1);
        buf_add(&r->reply.text, rest);
        if (rest.len)
            r->own.state = IN_ANSWER;
    }
    r->own.position = r->own.held.len - rest.len;
}

static void add_text(reader *r, const json *text)
{
    if (r->own.state == IN_ANSWER) {
        json_decode(&r->reply.text, text);
    } else {
        json_decode(&r->own.held, text);
        sift_thought(r);
    }
}

/* Unlike an answer that was parsed into a list, each part has a known type, or a member named after
 * its type. */
static bool is_list_of_parts(const json *content)
{
    JSON_EACH (part, content) {
        const json *type = json_get(part, "type");
        if (!json_member(part, json_inner(type)) &&
            !json_string_among(type,
                               NAMES("output_text", "reasoning", "reasoning_text", "summary_text",
                                     "thinking", "redacted_thinking", "reference")))
            return false;
    }
    return true;
}

static void read_content(reader *r, const json *content)
{
    if (json_is(content, JSON_STRING)) {
        add_text(r, content);
    } else if (json_is(content, JSON_ARRAY) && is_list_of_parts(content)) {
        JSON_EACH (part, content) {
            if (json_string_among(json_get(part, "type"), NAMES("text", "output_text")))
                add_text(r, json_get(part, "text"));
            json_decode(&r->reply.reason, json_get(part, "refusal"));
        }
    } else {
        append_text_or_json(&r->reply.text, content);
    }
}

/* The call that a piece of a stream adds to, or NULL if it starts one. Some servers give no index,
 * and some give every call the same. */
static reply_call *continued_call(reader *r, const json *index, const json *id, const json *name)
{
    size_t count = r->reply.call_count;
    reply_call *call = json_is_set(index) ? reader_find_call(r, json_to_count(index))
                       : count            ? &r->reply.calls[count - 1]
                                          : NULL;
    if (!call || !call->name.len || !json_inner(name).len)
        return call;
    if (json_inner(id).len)
        return !call->id.len || json_string_eq(id, buf_str(&call->id)) ? call : NULL;
    return json_is_set(index) ? call : NULL;
}

static void read_call(reader *r, const json *piece, const json *function, bool streamed)
{
    const json *index = json_get(piece, "index"), *id = json_get(piece, "id");
    const json *name = json_get(function, "name");
    reply_call *call = streamed ? continued_call(r, index, id, name) : NULL;
    if (!call)
        call = reader_add_call(r, json_to_count(index));
    if (!call)
        return;
    name_call(call, id, name);
    append_text_or_json(&call->arguments, json_get(function, "arguments"));

    const json *extra = json_get(piece, "extra_content");
    buf *kept = &r->call_states[call - r->reply.calls].extra;
    if (json_is_set(extra) && !kept->len) {
        json_write(kept, extra);
        r->echo_matters = true;
    }
}

static void read_message(reader *r, const json *said, bool streamed)
{
    if (!json_is(said, JSON_OBJECT))
        return;
    JSON_EACH (member, said) {
        str key = json_inner(json_key(member));
        if (str_is(key, "content")) {
            read_content(r, member);
        } else if (str_is(key, "tool_calls") && json_is(member, JSON_ARRAY)) {
            JSON_EACH (piece, member)
                read_call(r, piece, json_get(piece, "function"), streamed);
        } else if (str_is(key, "function_call") && json_first(member) &&
                   !json_first(json_get(said, "tool_calls"))) {
            read_call(r, NULL, member, streamed);
        } else if (str_is(key, "refusal")) {
            json_decode(&r->reply.reason, member);
        } else if (r->traits & ECHO_REASONING_CONTENT && str_is(key, "reasoning_content")) {
            buf_add(&r->own.reasoning, json_inner(member));
        } else if (r->traits & ECHO_REASONING_DETAILS && str_is(key, "reasoning_details")) {
            JSON_EACH (piece, member) {
                buf_putc(&r->own.opaque, r->own.opaque.len ? ',' : '[');
                json_write(&r->own.opaque, piece);
            }
        }
    }
}

/* Gateways pass on the words of whichever provider is behind them. */
static void read_finish(reader *r, const json *reason)
{
    if (!json_is(reason, JSON_STRING))
        return;
    if (str_mentions(json_inner(reason), NAMES("length", "max_", "context_window")))
        reader_conclude(r, REPLY_TRUNCATED, NULL, STR("the token limit was reached"));
    else if (str_mentions(json_inner(reason),
                          NAMES("filter", "safety", "recitation", "refusal", "sensitive",
                                "guardrail", "prohibited", "blocklist")))
        reader_conclude(r, REPLY_REFUSED, NULL, STR("a content filter stopped the reply"));
    else if (json_string_among(reason, NAMES("error", "insufficient_system_resource", "abort")))
        reader_fail_finish(r, reason);
}

static void read_usage(reader *r, const json *usage)
{
    tenon_usage *to = &r->reply.usage;
    if (!json_is(usage, JSON_OBJECT))
        return;
    update_count(&to->prompt_tokens, json_get(usage, "prompt_tokens"));
    update_count(&to->completion_tokens, json_get(usage, "completion_tokens"));
    update_count(&to->reasoning_tokens,
                 json_get(json_get(usage, "completion_tokens_details"), "reasoning_tokens"));
    const json *cached = json_get(json_get(usage, "prompt_tokens_details"), "cached_tokens");
    for (const char *const *key =
             NAMES("prompt_cache_hit_tokens", "cached_tokens", "num_cached_tokens");
         *key && !json_to_count(cached); key++)
        cached = json_get(usage, *key);
    update_count(&to->cached_tokens, cached);
}

static void read_choice(reader *r, const json *choice, bool streamed)
{
    if (reader_take_error(r, choice))
        return;
    read_message(r, json_get(choice, streamed ? "delta" : "message"), streamed);
    read_finish(r, json_get(choice, "finish_reason"));
}

void chat_read_whole(reader *r, const json *body)
{
    const json *choice = json_first(json_get(body, "choices"));
    read_usage(r, json_get(body, "usage"));
    read_choice(r, choice, false);
    const json *said = json_get(choice, "message");
    bool wants_text = !r->asked.forced && !r->asked.native;
    bool says_nothing =
        !json_is_set(json_get(said, "content")) && !r->reply.call_count && !r->reply.reason.len;
    if (r->reply.outcome == REPLY_COMPLETE &&
        (!json_is(said, JSON_OBJECT) || (wants_text && says_nothing)))
        reader_fail(r, "provider_error", true, STR("the reply has no message"));
}

void chat_read_event(reader *r, const json *event)
{
    if (!json_is(event, JSON_OBJECT))
        return;
    JSON_EACH (member, event) {
        str key = json_inner(json_key(member));
        if (str_is(key, "choices")) {
            JSON_EACH (choice, member) {
                if (json_to_count(json_get(choice, "index")) > 0)
                    continue;
                r->streamed_choice = true;
                read_choice(r, choice, true);
                /* Moonshot */
                read_usage(r, json_get(choice, "usage"));
            }
        } else if (str_is(key, "usage")) {
            read_usage(r, member);
        } else if (str_is(key, "x_groq") && !reader_take_error(r, member)) {
            read_usage(r, json_get(member, "usage"));
        } else if (str_is(key, "object") && json_string_is(member, "error")) {
            reader_classify(r, 0, event, json_text(event));
        }
    }
}

/* The member of a piece of reasoning_details that a stream sends bit by bit, or NULL. */
static const char *streamed_member(const json *piece)
{
    const json *type = json_get(piece, "type");
    if (json_string_is(type, "reasoning.text"))
        return "text";
    return json_string_is(type, "reasoning.summary") ? "summary" : NULL;
}

static bool continues(const json *piece, const json *next)
{
    return next && !json_inner(json_get(piece, "signature")).len &&
           str_eq(json_text(json_get(piece, "type")), json_text(json_get(next, "type"))) &&
           str_eq(json_text(json_get(piece, "index")), json_text(json_get(next, "index")));
}

/* Joins the pieces that start at `first` and make one block. Returns the last of them. */
static const json *write_joined(buf *out, const json *pieces, const json *first, const char *key)
{
    const json *last = first;
    buf_putc(out, '{');
    json_write_key(out, key);
    buf_putc(out, '"');
    buf_add(out, json_inner(json_get(first, key)));
    while (continues(last, json_next(pieces, last))) {
        last = json_next(pieces, last);
        buf_add(out, json_inner(json_get(last, key)));
    }
    buf_putc(out, '"');
    write_members(out, first, NAMES(key, "signature"));
    json_put_raw(out, "signature", json_text(json_get(last, "signature")));
    buf_putc(out, '}');
    return last;
}

static void echo_details(reader *r)
{
    buf *echo = &r->reply.echo;
    json_doc doc = {0};
    buf_putc(&r->own.opaque, ']');
    const json *pieces = json_read(&doc, buf_str(&r->own.opaque), JSON_ENVELOPE);
    r->out_of_memory |= !pieces;
    json_write_key(echo, "reasoning_details");
    buf_putc(echo, '[');
    JSON_EACH (piece, pieces) {
        const char *key = r->streamed_choice ? streamed_member(piece) : NULL;
        json_write_comma(echo);
        if (key)
            piece = write_joined(echo, pieces, piece, key);
        else
            json_write(echo, piece);
    }
    buf_putc(echo, ']');
    json_doc_free(&doc);
}

static void write_echo(reader *r)
{
    buf *echo = &r->reply.echo;
    buf_puts(echo, "{\"calls\":[");
    for (size_t i = 0; i < r->reply.call_count; i++) {
        const buf *extra = &r->call_states[i].extra;
        json_write_comma(echo);
        buf_add(echo, extra->len ? buf_str(extra) : STR("null"));
    }
    buf_putc(echo, ']');
    if (r->own.reasoning.len) {
        buf_puts(echo, ",\"reasoning_content\":\"");
        buf_add(echo, buf_str(&r->own.reasoning));
        buf_putc(echo, '"');
    }
    if (r->own.opaque.len)
        echo_details(r);
    buf_putc(echo, '}');
}

void chat_finish(reader *r)
{
    model_reply *reply = &r->reply;
    if (reply->reason.len && reply->outcome == REPLY_COMPLETE)
        reply->outcome = REPLY_REFUSED;
    /* A tag that a finished reply never closes was not the start of reasoning. */
    if (r->own.held.len &&
        (r->own.state == AT_START ||
         (r->own.state == IN_THOUGHT && reply->outcome == REPLY_COMPLETE && !reply->call_count)))
        release_held(r);
    if (r->own.state == AFTER_THOUGHT && reply->outcome == REPLY_COMPLETE && !reply->call_count &&
        !r->asked.forced && !r->asked.native)
        reader_fail(r, "provider_error", true, STR("the reply has reasoning but no answer"));
    if (r->traits & REASONING_COUNTED_APART)
        reply->usage.completion_tokens += reply->usage.reasoning_tokens;
    if ((r->echo_matters || r->own.reasoning.len || r->own.opaque.len) &&
        (reply->text.len || reply->call_count))
        write_echo(r);
}
