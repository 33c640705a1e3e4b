#include "providers/body.h"

#include "base/error.h"
#include "providers/wire.h"

enum { ROOM_FOR_SETTINGS = 256 };

static uint64_t hash_prefix(const model_request *request)
{
    uint64_t hash = str_hash(request->system);
    for (size_t i = 0; i < request->tool_count; i++)
        hash = hash * 31 + str_hash(request->tools[i].text);
    return hash;
}

static void write_opening(writer *w)
{
    const wire *protocol = w->request->provider->wire;
    buf_putc(w->out, '{');
    json_write_key(w->out, protocol->messages_key);
    buf_putc(w->out, '[');
    if (protocol->write_preamble)
        protocol->write_preamble(w);
}

/* Compares by writing it again behind the messages, so that no copy of the system text is held. */
static bool opening_is_same(request_body *b, writer *w)
{
    b->text.len = b->list_end;
    write_opening(w);
    str body = buf_str(&b->text);
    return str_eq((str){body.ptr, b->preamble_end}, str_after(body, b->list_end));
}

static size_t estimate_size(const model_request *request)
{
    size_t size = ROOM_FOR_SETTINGS + request->system.len;
    for (size_t i = 0; i < request->tool_count; i++)
        size += request->tools[i].text.len;
    for (size_t i = 0; i < request->message_count; i++)
        size += request->messages[i].text.len;
    return size + size / 16 + (request->native ? request->native->text.len : 0);
}

/* Leaves the body with as much of the last one as still holds. False if none does. */
static bool rewind_body(request_body *b, writer *w)
{
    const model_request *request = w->request;
    bool bound = writer_has(w, THINKING_IS_BOUND);
    uint64_t prefix = bound ? hash_prefix(request) : 0;
    if (b->list_end && b->provider == request->provider && b->revision == request->revision &&
        b->traits == w->profile.traits && b->bound_prefix == prefix &&
        b->list.written <= request->message_count && opening_is_same(b, w)) {
        b->text.len = b->list_end;
        w->list = b->list;
        return true;
    }
    b->first_echo = bound && b->provider ? request->message_count : 0;
    b->provider = request->provider;
    b->revision = request->revision;
    b->traits = w->profile.traits;
    b->bound_prefix = prefix;
    b->text.len = 0;
    b->text.failed = false;
    buf_reserve(&b->text, estimate_size(request));
    write_opening(w);
    b->preamble_end = b->text.len;
    return false;
}

static tenon_status write_body(request_body *b, writer *w, tenon_error *err)
{
    const wire *protocol = w->request->provider->wire;
    const json *options = w->request->options;
    if (json_get(options, protocol->messages_key))
        return error_set(err, TENON_INVALID,
                         "providerOptions cannot set \"%s\"; use the node's `messages` input",
                         protocol->messages_key);
    bool continues = rewind_body(b, w);
    if (b->provider->preset->drops_excess_input)
        window_note_request(&b->window, w->request, continues);
    tenon_status status = writer_add_messages(w, b->first_echo, err);
    if (status != TENON_OK)
        return status;
    b->list = w->list;
    b->list_end = b->text.len;

    buf_puts(&b->text, protocol->groups_parts && w->list.started ? "]}]" : "]");
    size_t settings = b->text.len;
    protocol->write_settings(w);
    if (json_first(options))
        status = merge_options(&b->text, settings, options, err);
    buf_putc(&b->text, '}');
    return status == TENON_OK && b->text.failed ? error_no_memory(err) : status;
}

tenon_status body_write(request_body *b, writer *w, tenon_error *err)
{
    tenon_status status = write_body(b, w, err);
    if (status != TENON_OK)
        b->list_end = 0;
    return status;
}
