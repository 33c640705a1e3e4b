/* One model call after another: queues each request, and reads what comes back. */
#include "base/error.h"
#include "base/sse.h"
#include "base/utf8.h"
#include "providers/body.h"
#include "providers/wire.h"

#include <stdlib.h>

enum { QUOTED_BYTES = 200 };

typedef enum framing { FRAMING_UNKNOWN, FRAMING_EVENTS, FRAMING_WHOLE } framing;

struct exchange {
    request_body body;

    reader reader;
    bool closed; /* no more bytes will come */
    bool done;   /* the reply has been handed over whole */
    framing framing;
    sse events;
    buf whole; /* a plain body that came in answer to a request for a stream */
    json_doc doc;
};

static void release_input(exchange *x)
{
    sse_free(&x->events);
    buf_free(&x->whole);
    json_doc_free(&x->doc);
    x->doc = (json_doc){0};
    x->framing = FRAMING_UNKNOWN;
}

static void release_reply(exchange *x)
{
    release_input(x);
    reader_reset(&x->reader);
    x->closed = x->done = false;
}

exchange *exchange_new(void)
{
    return calloc(1, sizeof(exchange));
}

void exchange_free(exchange *x)
{
    if (!x)
        return;
    release_reply(x);
    buf_free(&x->body.text);
    free(x);
}

/* ---- Sending ---- */

/* Puts the request in terms that the provider honours. */
static void adapt(model_request *request, unsigned traits)
{
    if (request->choice == CHOICE_NONE && traits & IGNORES_CHOICE_NONE)
        request->tool_count = 0;
    if (request->choice == CHOICE_REQUIRED && request->tool_count == 1 &&
        traits & FORCES_BY_NAME_ONLY) {
        request->choice = CHOICE_NAMED;
        request->chosen_tool = request->tools[0].name;
    }
    if (request->choice == CHOICE_NAMED && traits & IGNORES_NAMED_CHOICE) {
        for (size_t i = 0; i < request->tool_count; i++) {
            if (str_eq(request->tools[i].name, request->chosen_tool)) {
                request->tools += i;
                request->tool_count = 1;
                request->choice = CHOICE_REQUIRED;
            }
        }
    }
    if (!request->tool_count)
        request->choice = CHOICE_AUTO;
    if (request->native && traits & NATIVE_CANNOT_STREAM)
        request->stream = false;
}

static tenon_status queue(const exchange *x, const tenon_api *host, tenon_run *run, uint64_t tag,
                          const model_request *request, tenon_error *err)
{
    const provider *p = request->provider;
    const char *own_header = p->preset->key_header;
    buf path = {0};
    if (p->wire->write_path)
        p->wire->write_path(&path, request);
    tenon_http_request http = {
        .size = sizeof http,
        .flags = request->stream ? TENON_HTTP_STREAM : 0,
        .provider = p->name,
        .method = STR("POST"),
        .url = p->wire->path ? str_of(p->wire->path) : buf_str(&path),
        .headers = str_of(p->wire->headers),
        .body = buf_str(&x->body.text),
        .key_header = str_of(own_header ? own_header : p->wire->key_header),
        .key_prefix = str_of(own_header ? "" : p->wire->key_prefix),
    };
    tenon_status status = path.failed ? TENON_NO_MEMORY : host->http(run, tag, &http);
    buf_free(&path);
    if (status == TENON_NO_MEMORY)
        return error_no_memory(err);
    return status == TENON_OK ? status : error_set(err, status, "the run has ended");
}

tenon_status exchange_send(exchange *x, const tenon_api *host, tenon_run *run, uint64_t tag,
                           const model_request *request, tenon_error *err)
{
    model_request adapted = *request;
    writer w = {
        .out = &x->body.text,
        .request = &adapted,
        .profile = provider_profile(request->provider, request->model, request->options),
    };
    adapt(&adapted, w.profile.traits);
    tenon_status status = body_write(&x->body, &w, err);
    if (status == TENON_OK)
        status = queue(x, host, run, tag, &adapted, err);

    release_reply(x);
    x->reader.traits = w.profile.traits;
    const wire *protocol = request->provider->wire;
    x->reader.asked = (asking){
        .tools = adapted.tool_count > 0,
        .forced = adapted.choice == CHOICE_REQUIRED || adapted.choice == CHOICE_NAMED,
        .native = adapted.native != NULL,
        .untold_limit = protocol->untold_limit ? protocol->untold_limit(request) : 0,
    };
    return status;
}

/* ---- Receiving ---- */

static void fail_unreadable(exchange *x, str text, bool cut)
{
    reader *r = &x->reader;
    if (x->doc.status == TENON_NO_MEMORY) {
        r->out_of_memory = r->ended = true;
    } else if (x->doc.status == TENON_LIMIT) {
        reader_fail(r, "limit_exceeded", false, STR("the reply is too large to read: "));
        buf_puts(&r->reply.reason, x->doc.fault);
    } else if (cut) {
        reader_fail(r, "network", true, STR("the reply was cut short"));
    } else {
        str start = utf8_cut(str_trim(text), QUOTED_BYTES);
        reader_fail(r, "provider_error", true, STR("the reply is not JSON: "));
        buf_add(&r->reply.reason, (str){start.ptr, utf8_valid_prefix(start)});
    }
}

static void read_event(exchange *x, const sse_event *event)
{
    const wire *protocol = x->body.provider->wire;
    reader *r = &x->reader;
    const json *data = json_read(&x->doc, event->data, JSON_ENVELOPE);
    if (event->is_error) {
        reader_classify(r, 0, data, event->data);
    } else if (data) {
        if (!reader_take_error(r, data))
            protocol->read_event(r, data);
    } else if (str_is(str_trim(event->data), "[DONE]")) {
        r->complete |= protocol->ends_with_done;
        if (protocol->ends_with_done && !r->streamed_choice)
            reader_fail(r, "provider_error", true, STR("the reply has no message"));
        r->ended = true;
    } else if (str_trim(event->data).len) {
        fail_unreadable(x, event->data, x->closed);
    }
}

static void read_events(exchange *x, str bytes)
{
    reader *r = &x->reader;
    sse_event event;
    while (!r->ended && sse_next(&x->events, &bytes, &event))
        read_event(x, &event);
    if (x->events.too_long)
        reader_fail(r, "limit_exceeded", false, STR("an event of the stream is over 64 MiB"));
    else if (sse_failed(&x->events))
        r->out_of_memory = r->ended = true;
}

/* Returns `bytes` less what comes before the first that tells the framing. */
static str detect_framing(exchange *x, str bytes)
{
    while (x->framing == FRAMING_UNKNOWN && bytes.len) {
        char first = bytes.ptr[0];
        if (is_space(first) || memchr(UTF8_BOM, first, sizeof UTF8_BOM - 1))
            bytes = str_after(bytes, 1);
        else
            x->framing =
                first == '{' || first == '[' || first == '<' ? FRAMING_WHOLE : FRAMING_EVENTS;
    }
    return bytes;
}

static void read_data(exchange *x, str bytes)
{
    bytes = detect_framing(x, bytes);
    if (x->framing == FRAMING_EVENTS)
        read_events(x, bytes);
    else
        buf_add(&x->whole, bytes);
}

static void read_whole(exchange *x, str text)
{
    reader *r = &x->reader;
    text = utf8_skip_bom(text);
    const json *body = json_read(&x->doc, text, JSON_ENVELOPE);
    if (!body)
        fail_unreadable(x, text, x->doc.fault_at >= text.len);
    else if (json_string_is(json_get(body, "object"), "error") ||
             json_first(json_get(body, "errors")))
        reader_classify(r, 0, body, text);
    else if (!reader_take_error(r, body))
        x->body.provider->wire->read_whole(r, body);
    r->complete = true;
}

/* Some servers stream though they were not asked to. */
static bool looks_like_events(str body)
{
    body = str_trim(body);
    return str_starts(body, STR("data:")) || str_starts(body, STR("event:")) ||
           str_starts(body, STR(":"));
}

static void read_end(exchange *x, const tenon_event *event)
{
    reader *r = &x->reader;
    const tenon_failure *failure = event->failure;
    if (failure) {
        if (!r->complete)
            reader_fail(r, failure->code, failure->retryable, failure->message);
    } else if (event->status < 200 || event->status > 299) {
        reader_classify(r, event->status, json_read(&x->doc, event->data, JSON_ENVELOPE),
                        event->data);
    } else if (x->framing == FRAMING_EVENTS || looks_like_events(event->data)) {
        read_events(x, event->data);
        x->closed = true;
        read_events(x, STR("\n\n"));
    } else if (x->whole.len) {
        buf_add(&x->whole, event->data);
        read_whole(x, buf_str(&x->whole));
    } else {
        read_whole(x, event->data);
    }
}

static void charge(tenon_usage *usage, const provider *p)
{
    uint64_t cached = usage->cached_tokens;
    uint64_t fresh = usage->prompt_tokens > cached ? usage->prompt_tokens - cached : 0;
    usage->calls = 1;
    usage->priced = p->priced;
    usage->cost = ((double)fresh * p->input_price + (double)cached * p->cached_price +
                   (double)usage->completion_tokens * p->output_price) /
                  1e6;
}

static void check_window(exchange *x)
{
    reader *r = &x->reader;
    uint64_t tokens = r->reply.usage.prompt_tokens;
    if (!x->body.provider->preset->drops_excess_input ||
        !window_overflowed(&x->body.window, tokens))
        return;
    reader_fail(r, "context_overflow", false, STR(""));
    buf_printf(&r->reply.reason,
               "the server read only %zu tokens of the prompt, and dropped what did not fit its "
               "context window; enlarge the window (OLLAMA_CONTEXT_LENGTH), or send less",
               (size_t)tokens);
}

static void conclude(exchange *x)
{
    reader *r = &x->reader;
    reply_outcome outcome = r->reply.outcome;
    /* An error that is a refusal or a bad call ends a stream as well as its marker does. */
    if (!r->complete && outcome != REPLY_FAILED && !r->reply.status)
        reader_fail(r, "network", true, STR("the stream ended before the reply was complete"));
    if (r->reply.outcome != REPLY_FAILED)
        x->body.provider->wire->finish(r);
    if (r->reply.outcome != REPLY_FAILED)
        check_window(x);
    if (x->whole.failed || reader_lacks_memory(r)) {
        reader_reset(r);
        reader_fail(r, "internal", false, STR("out of memory"));
    }
    if (r->reply.outcome == REPLY_FAILED)
        r->reply.usage = (tenon_usage){0};
    else
        charge(&r->reply.usage, x->body.provider);
    release_input(x);
    x->done = true;
}

const model_reply *exchange_receive(exchange *x, const tenon_event *event)
{
    reader *r = &x->reader;
    if (x->done)
        release_reply(x);
    if (event->kind != TENON_EVENT_DATA) {
        if (!r->ended)
            read_end(x, event);
        conclude(x);
    } else if (!r->ended) {
        read_data(x, event->data);
        if (r->ended)
            event->host->end_stream(event->run);
    }
    return &r->reply;
}
