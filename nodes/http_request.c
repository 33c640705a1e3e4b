/* http/request: one HTTP request. */
#include "stock.h"

#include "base/percent.h"
#include "base/utf8.h"

enum { IN_URL, IN_METHOD, IN_QUERY, IN_HEADERS, IN_BODY, IN_FORMAT, IN_ALLOW_ERRORS, IN_TIMEOUT };
enum { OUT_STATUS, OUT_BODY, OUT_HEADERS };

/* How much of an error's body goes into the failure's message, and into its details. */
enum { BODY_IN_MESSAGE = 200, BODY_IN_DETAILS = 16 * 1024 };

#define SCALARS "\"string\",\"number\",\"boolean\",\"null\""

static const tenon_port inputs[] = {
    [IN_URL] = {"url", "{\"type\":\"string\"}", "An http or https URL.",
                TENON_PORT_REQUIRED | TENON_PORT_URL},
    [IN_METHOD] = {"method", "{\"type\":\"string\",\"default\":\"GET\"}", "Such as GET or POST.",
                   0},
    [IN_QUERY] = {"query",
                  "{\"type\":\"object\",\"additionalProperties\":{\"type\":[" SCALARS ",\"array\"],"
                  "\"items\":{\"type\":[" SCALARS "]}}}",
                  "Parameters to add to the URL. A list repeats its name; null is left out.", 0},
    [IN_HEADERS] = {"headers",
                    "{\"type\":\"object\",\"additionalProperties\":{\"type\":[" SCALARS "]}}",
                    "Request headers. Null is left out.", TENON_PORT_HEADERS},
    [IN_BODY] = {"body", NULL, "A string is sent as it is, and any other value as JSON.", 0},
    [IN_FORMAT] = {"format",
                   "{\"type\":\"string\",\"enum\":[\"auto\",\"text\",\"json\",\"base64\"],"
                   "\"default\":\"auto\"}",
                   "How to read the reply's body.", 0},
    [IN_ALLOW_ERRORS] = {"allowErrors", "{\"type\":\"boolean\",\"default\":false}",
                         "Take a status of 400 or more as a result, not a failure.", 0},
    [IN_TIMEOUT] = {"timeout", TIMEOUT_SCHEMA, "Seconds for the whole request.", 0},
};

static const tenon_port outputs[] = {
    [OUT_STATUS] = {"status", "{\"type\":\"integer\"}", "The HTTP status.",
                    TENON_PORT_MAIN | TENON_PORT_CHECKED},
    [OUT_BODY] = {"body", NULL, "The value, if the reply is JSON and says so; else its text.",
                  TENON_PORT_MAIN | TENON_PORT_CHECKED},
    [OUT_HEADERS] = {"headers",
                     "{\"type\":\"object\",\"additionalProperties\":{\"type\":\"string\"}}",
                     "The reply's headers, with names in lower case.", TENON_PORT_CHECKED},
};

typedef struct request {
    stock stock;
    str method;
    str host;
    str format;
    bool allow_errors;
} request;

/* ---- The request ---- */

static void add_parameter(stock *s, buf *url, const json *name, const json *value)
{
    if (!json_is_set(value))
        return;
    str so_far = buf_str(url);
    if (!str_find(so_far, STR("?")))
        buf_putc(url, '?');
    else if (!str_ends(so_far, STR("?")) && !str_ends(so_far, STR("&")))
        buf_putc(url, '&');
    percent_encode(url, stock_as_text(s, name));
    buf_putc(url, '=');
    percent_encode(url, stock_as_text(s, value));
}

static str make_url(stock *s, str given, const json *query)
{
    const char *fragment = str_find(given, STR("#"));
    buf url = {0};
    buf_add(&url, fragment ? str_between(given.ptr, fragment) : given);
    JSON_EACH (member, query) {
        if (!json_is(member, JSON_ARRAY))
            add_parameter(s, &url, json_key(member), member);
        JSON_EACH (item, member)
            add_parameter(s, &url, json_key(member), item);
    }
    return stock_keep(s, &url);
}

/* For messages, which show neither a password nor a query. `url` ends in NUL. */
static str host_of(str url)
{
    const char *start = strstr(url.ptr, "://");
    start = start ? start + 3 : url.ptr;
    size_t len = strcspn(start, "/?");
    const char *at = memrchr(start, '@', len);
    return str_between(at ? at + 1 : start, start + len);
}

static str make_headers(stock *s, const json *given, const json *body)
{
    if (!json_is_set(body))
        return json_text(given);
    buf headers = {0};
    buf_putc(&headers, '{');
    bool typed = false;
    JSON_EACH (header, given) {
        if (!json_is_set(header))
            continue;
        typed |= str_eq_nocase(stock_as_text(s, json_key(header)), STR("Content-Type"));
        json_write_comma(&headers);
        buf_add(&headers, str_between(json_key(header)->text, str_end(json_text(header))));
    }
    if (!typed)
        json_put_string(&headers, "Content-Type",
                        json_is(body, JSON_STRING) ? STR("text/plain; charset=utf-8")
                                                   : STR("application/json"));
    buf_putc(&headers, '}');
    return stock_keep(s, &headers);
}

static str upper_case(stock *s, str text)
{
    buf upper = {0};
    for (size_t i = 0; i < text.len; i++)
        buf_putc(&upper, is_letter(text.ptr[i]) ? (char)(text.ptr[i] & ~0x20) : text.ptr[i]);
    return stock_keep(s, &upper);
}

/* The host judges the rest of a URL, when it is sent. */
static tenon_status prepare(void **prepared, const tenon_api *host, tenon_node *node,
                            const tenon_str *in, uint64_t unknown, tenon_error *err)
{
    (void)prepared, (void)host, (void)node, (void)unknown;
    if (!in[IN_URL].len || str_contains_nocase(in[IN_URL], STR("http:")) ||
        str_contains_nocase(in[IN_URL], STR("https:")))
        return TENON_OK;
    error_set(err, TENON_INVALID, "must start with http:// or https://");
    error_under(err, STR("/url"));
    return TENON_INVALID;
}

static void start(void **state, void *prepared, const tenon_api *host, tenon_run *run,
                  const tenon_str *in)
{
    (void)prepared;
    request *r = stock_start(state, sizeof *r, host, run);
    if (!r)
        return;
    stock *s = &r->stock;
    const json *body = stock_input(s, in[IN_BODY]), *query = stock_input(s, in[IN_QUERY]);
    const json *headers = stock_input(s, in[IN_HEADERS]);
    stock_note_secrets(s, headers);
    stock_note_secrets(s, query);
    tenon_http_request http = {
        .size = sizeof http,
        .flags = TENON_HTTP_HEADERS,
        .method = upper_case(s, stock_string(s, in[IN_METHOD], "GET")),
        .url = make_url(s, str_trim(stock_string(s, in[IN_URL], "")), query),
        .headers = make_headers(s, headers, body),
        .body = json_is_set(body) ? stock_as_text(s, body) : STR(""),
    };
    r->method = http.method;
    r->host = host_of(http.url);
    r->format = stock_string(s, in[IN_FORMAT], "auto");
    r->allow_errors = str_is(in[IN_ALLOW_ERRORS], "true");
    stock_limit_time(s, in[IN_TIMEOUT]);
    if (stock_ready(s))
        stock_queued(s, host->http(run, 0, &http));
}

/* ---- The reply ---- */

/* NULL for UTF-8, or if the content type does not say. It ends in NUL. */
static const char *charset_of(stock *s, str content_type)
{
    const char *name = strcasestr(content_type.ptr, "charset=");
    if (!name)
        return NULL;
    name += strlen("charset=");
    name += *name == '"';
    str charset = {name, strcspn(name, "\";/, ")};
    if (!charset.len || str_eq_nocase(charset, STR("utf-8")))
        return NULL;
    return arena_copy(&s->memory, charset).ptr;
}

static tenon_status read_body(buf *out, stock *s, const tenon_event *event, str format,
                              tenon_error *err)
{
    str type = json_string_copy(json_get(stock_input(s, event->meta), "content-type"), &s->memory);
    const char *charset = charset_of(s, type);
    if (!str_is(format, "auto"))
        return stock_decode(out, event->data, format, charset, err);
    tenon_status status = TENON_INVALID;
    /* JSON is UTF-8, whatever charset a server's defaults claim for it. */
    if (str_contains_nocase(type, STR("/json")) || str_contains_nocase(type, STR("+json")))
        status = stock_decode(out, event->data, STR("json"), NULL, err);
    return status == TENON_INVALID ? stock_decode(out, event->data, STR("text"), charset, err)
                                   : status;
}

static void fail_with_status(request *r, const tenon_event *event)
{
    stock *s = &r->stock;
    buf details = {0};
    buf_putc(&details, '{');
    json_put_uint(&details, "status", (uint64_t)event->status);
    json_write_key(&details, "body");
    if (event->data.len > BODY_IN_DETAILS || read_body(&details, s, event, STR("auto"), NULL))
        json_write_string(&details, utf8_cut(event->data, BODY_IN_DETAILS));
    buf_putc(&details, '}');

    str said = stock_quote(s, utf8_cut(event->data, BODY_IN_MESSAGE));
    int code = event->status;
    stock_fail(s, "http_error", code == 408 || code == 429 || code >= 500, stock_keep(s, &details),
               "%.*s answered %s with status %d%s", STR_ARG(r->host), r->method.ptr, code,
               said.ptr);
}

static void on_event(void *state, const tenon_event *given)
{
    request *r = state;
    stock *s = &r->stock;
    if (!stock_has_result(s, given))
        return;
    tenon_event reply = *given, *event = &reply;
    if (reply.status >= 400)
        reply.data = stock_blank(s, reply.data);
    s->host->output(s->run, OUT_HEADERS, event->meta);
    if (event->status >= 400 && !r->allow_errors) {
        fail_with_status(r, event);
        return;
    }
    buf value = {0};
    buf_add_uint(&value, (uint64_t)event->status);
    stock_output(s, OUT_STATUS, &value);
    tenon_error err;
    tenon_status status = read_body(&value, s, event, r->format, &err);
    if (status) {
        stock_fail(s, status == TENON_INVALID ? "http_error" : error_code(status), false, STR(""),
                   "the reply of %.*s %s; `format: base64` takes any bytes", STR_ARG(r->host),
                   err.message);
        return;
    }
    stock_output(s, OUT_BODY, &value);
    stock_succeed(s);
}

static const tenon_node_type http_request = {
    .size = sizeof(tenon_node_type),
    .name = "http/request",
    .description = "Sends an HTTP request.",
    .inputs = inputs,
    .input_count = COUNT(inputs),
    .outputs = outputs,
    .output_count = COUNT(outputs),
    .prepare = prepare,
    .start = start,
    .on_event = on_event,
    .destroy = stock_destroy,
};

STOCK_MODULE(http_request);
