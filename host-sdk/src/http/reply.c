/* Taking in a reply, from libcurl or from the embedder's transport. Nothing here calls a node. */
#include "src/http/request.h"

enum {
    MAX_BODY_MIB = 64,
    MAX_STREAM_MIB = 256, /* a stream spends most of its bytes on envelopes, and is not held */
    MAX_HEADERS = 512,
    MAX_HEADER_KIB = 256,
};

void reply_clear(reply *r)
{
    buf_free(&r->headers);
    failure_free(r->refusal);
    *r = (reply){0};
}

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

/* The next header with this name at or after `from`, or NULL. */
static const char *find_header(const reply *r, const char *from, const char *name)
{
    for (const char *end = str_end(buf_str(&r->headers)); from < end; from = after(after(from)))
        if (strcmp(from, name) == 0)
            return from;
    return NULL;
}

str reply_header(const reply *r, const char *name)
{
    const char *found = r->headers.len ? find_header(r, r->headers.ptr, name) : NULL;
    return found ? str_of(after(found)) : STR("");
}

/* A JSON object, in which the values of a repeated header are joined. */
static void write_headers(buf *out, const reply *r)
{
    str all = buf_str(&r->headers);
    buf_putc(out, '{');
    for (const char *name = all.ptr; name < str_end(all); name = after(after(name))) {
        if (find_header(r, all.ptr, name) != name)
            continue;
        json_write_comma(out);
        json_write_string(out, str_of(name));
        buf_puts(out, ":\"");
        for (const char *same = name; same; same = find_header(r, after(after(same)), name)) {
            buf_puts(out, same == name ? "" : ", ");
            json_write_escaped(out, str_of(after(same)));
        }
        buf_putc(out, '"');
    }
    buf_putc(out, '}');
}

static void blank(const tenon_exchange *x, buf *text, size_t shortest)
{
    if (x->provider)
        secrets_blank(&x->provider->secrets, text, shortest);
}

static void publish_headers(tenon_exchange *x)
{
    if (!(x->flags & TENON_HTTP_HEADERS) || x->op.meta.len)
        return;
    write_headers(&x->op.meta, &x->reply);
    blank(x, &x->op.meta, SECRET_IN_FAILURE);
}

void tenon_exchange_status(tenon_exchange *x, int status)
{
    x->op.status = status;
    x->reply.headers.len = 0;
}

void tenon_exchange_header(tenon_exchange *x, tenon_str name, tenon_str value)
{
    reply *r = &x->reply;
    if (r->refusal)
        return;
    if (++r->header_count > MAX_HEADERS || r->headers.len + name.len + value.len > MAX_HEADER_KIB
                                                                                       << 10) {
        r->refusal = failure_new("limit_exceeded", false,
                                 "%s: the reply has more than %d headers or %d KiB of them",
                                 x->route->url.origin.ptr, MAX_HEADERS, MAX_HEADER_KIB);
        return;
    }
    if (op_is_2xx(&x->op) && !(x->flags & TENON_HTTP_HEADERS))
        return;
    if (!name.len || !is_header_value(name) || !is_header_value(value))
        return;
    for (size_t i = 0; i < name.len; i++)
        buf_putc(&r->headers, to_lower(name.ptr[i]));
    buf_putc(&r->headers, '\0');
    buf_add(&r->headers, str_trim(value));
    buf_putc(&r->headers, '\0');
    if (r->headers.failed) {
        buf_free(&r->headers);
        r->refusal = &failure_no_memory;
    }
}

bool tenon_exchange_data(tenon_exchange *x, tenon_str bytes)
{
    reply *r = &x->reply;
    buf *data = &x->op.data;
    int limit = op_streams(&x->op) ? MAX_STREAM_MIB : MAX_BODY_MIB;
    r->received += bytes.len;
    if (!r->refusal && r->received > (size_t)limit << 20)
        r->refusal =
            failure_new("limit_exceeded", false, "%s: the reply is over the limit of %d MiB",
                        x->route->url.origin.ptr, limit);
    if (r->refusal)
        return false;
    buf_add(data, bytes);
    if (data->failed) {
        r->refusal = &failure_no_memory;
        return false;
    }
    if (op_streams(&x->op)) {
        publish_headers(x);
        blank(x, data, SECRET_IN_SUCCESS);
        size_t held = x->provider
                          ? secrets_pending(&x->provider->secrets, buf_str(data), SECRET_IN_SUCCESS)
                          : 0;
        if (data->len > held)
            op_stream(&x->op, data->len - held);
    }
    return true;
}

static const tenon_failure *transport_failure(const tenon_exchange *x, const tenon_failure *cause)
{
    buf text = {0};
    buf_printf(&text, "%s: %.*s", x->route->url.origin.ptr, STR_ARG(cause->message));
    blank(x, &text, SECRET_IN_FAILURE);
    const tenon_failure *failure = text.failed
                                       ? &failure_no_memory
                                       : failure_new(cause->code ? cause->code : "network",
                                                     cause->retryable, "%s", buf_cstr(&text));
    buf_free(&text);
    return failure;
}

/* A provider's redirect is never followed: it would carry the key or the prompt elsewhere. */
static str redirect_of(const tenon_exchange *x)
{
    int code = x->op.status;
    bool moved = code == 301 || code == 302 || code == 303 || code == 307 || code == 308;
    return moved && !x->provider ? reply_header(&x->reply, "location") : STR("");
}

void tenon_exchange_end(tenon_exchange *x, const tenon_failure *cause)
{
    x->in_transport = false;
    const tenon_failure *failure = x->reply.refusal;
    x->reply.refusal = NULL;
    if (!failure && cause)
        failure = transport_failure(x, cause);
    if (!failure && redirect_of(x).len) {
        request_redirect(x, redirect_of(x));
        return;
    }
    publish_headers(x);
    if (op_streams(&x->op))
        op_stream(&x->op, x->op.data.len);
    else
        blank(x, &x->op.data, op_is_2xx(&x->op) ? SECRET_IN_SUCCESS : SECRET_IN_FAILURE);
    request_complete(x, failure);
}
