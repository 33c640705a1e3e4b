#include "src/http/route.h"

#include <stdlib.h>

static bool is_token(str text)
{
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (!is_letter(c) && !is_digit(c) && !(c && strchr("!#$%&'*+-.^_`|~", c)))
            return false;
    }
    return text.len > 0;
}

bool is_header_value(str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (((unsigned char)text.ptr[i] < ' ' && text.ptr[i] != '\t') || text.ptr[i] == 0x7F)
            return false;
    return true;
}

static size_t header_index(const header_set *set, str name)
{
    size_t i = 0;
    while (i < set->count && !str_eq_nocase(str_of(set->items[i].name), name))
        i++;
    return i;
}

tenon_status header_set_put(header_set *set, str name, str value, arena *memory, tenon_error *err)
{
    if (!is_token(name))
        return error_set(err, TENON_INVALID,
                         "a header's name may hold only letters, digits and marks such as \"-\"");
    if (!is_header_value(value))
        return error_set(err, TENON_INVALID,
                         "the header %.*s has a line break or another control character",
                         STR_ARG(name));
    if (str_eq_nocase(name, STR("Content-Length")) || str_eq_nocase(name, STR("Transfer-Encoding")))
        return error_set(err, TENON_INVALID, "the header %.*s follows from the body; leave it out",
                         STR_ARG(name));
    size_t i = header_index(set, name);
    if (i == MAX_REQUEST_HEADERS)
        return error_set(err, TENON_LIMIT, "a request can have at most %d headers",
                         MAX_REQUEST_HEADERS);
    set->items[i].name = arena_copy(memory, name).ptr;
    set->items[i].value = arena_copy(memory, str_trim(value)).ptr;
    set->count += i == set->count;
    return memory->failed ? error_no_memory(err) : TENON_OK;
}

tenon_status header_set_read(header_set *set, const json *object, arena *memory, tenon_error *err)
{
    if (object && !json_is(object, JSON_OBJECT))
        return error_set(err, TENON_INVALID, "the headers must be an object of strings");
    tenon_status status = TENON_OK;
    buf name_text = {0}, value_text = {0};
    for (const json *item = json_first(object); item && !status; item = json_next(object, item)) {
        str name = json_string(json_key(item), &name_text);
        str value = json_is(item, JSON_STRING) ? json_string(item, &value_text) : json_text(item);
        if (name_text.failed || value_text.failed)
            status = error_no_memory(err);
        else if (json_type_of(item) > JSON_STRING)
            status =
                error_set(err, TENON_INVALID, "the header %.*s must be a string", STR_ARG(name));
        else if (json_is_set(item))
            status = header_set_put(set, name, value, memory, err);
    }
    buf_free(&name_text);
    buf_free(&value_text);
    return status;
}

route *route_new(void)
{
    route *r = calloc(1, sizeof *r);
    return r ? route_hold(r) : NULL;
}

void route_release(route *r)
{
    if (!r || --r->holds)
        return;
    arena_free(&r->memory);
    free(r);
}

tenon_status route_read_headers(route *r, header_set *set, str text, tenon_error *err)
{
    const json *object = NULL;
    tenon_status status = text.len ? json_load(&object, &r->memory, text, err) : TENON_OK;
    return status ? status : header_set_read(set, object, &r->memory, err);
}

tenon_status route_set(route *r, str method, str address, header_set *headers, tenon_error *err)
{
    if (method.len && !is_token(method))
        return error_set(err, TENON_INVALID, "the method must be one word, such as GET or POST");
    tenon_error why;
    tenon_status status = url_read(&r->url, &r->memory, NULL, address, &why);
    if (status)
        return error_set(err, status, "%s%s", status == TENON_INVALID ? "the URL " : "",
                         why.message);
    if (header_index(headers, STR("User-Agent")) == headers->count)
        status = header_set_put(headers, STR("User-Agent"), STR("tenon/" TENON_VERSION), &r->memory,
                                err);
    r->method = method.len ? arena_copy(&r->memory, method).ptr : "GET";
    tenon_header *copy = arena_alloc(&r->memory, headers->count, sizeof *copy);
    if (r->memory.failed)
        return error_no_memory(err);
    r->headers = memcpy(copy, headers->items, headers->count * sizeof *copy);
    r->header_count = headers->count;
    return status;
}

static tenon_status hand_over(route **out, route *r, tenon_status status)
{
    if (status)
        route_release(r);
    else
        *out = r;
    return status;
}

tenon_status route_plain(route **out, const tenon_http_request *request, tenon_error *err)
{
    route *r = route_new();
    if (!r)
        return error_no_memory(err);
    header_set headers = {0};
    tenon_status status = route_read_headers(r, &headers, request->headers, err);
    if (!status)
        status = route_set(r, request->method, request->url, &headers, err);
    return hand_over(out, r, status);
}

/* Any other header may be a credential, whatever its name. */
static bool may_cross_origins(str name)
{
    return str_eq_nocase(name, STR("Accept")) || str_eq_nocase(name, STR("Content-Type")) ||
           str_eq_nocase(name, STR("User-Agent"));
}

tenon_status route_redirect(route **out, const route *from, str location, bool as_get,
                            tenon_error *err)
{
    route *r = route_new();
    if (!r)
        return error_no_memory(err);
    url to;
    tenon_error why;
    tenon_status status = url_read(&to, &r->memory, &from->url, location, &why);
    if (status) {
        error_set(err, status, "%s redirects to a URL that %s", from->url.origin.ptr, why.message);
        return hand_over(out, r, status);
    }
    header_set headers = {0};
    for (size_t i = 0; i < from->header_count && !status; i++) {
        str name = str_of(from->headers[i].name);
        if ((str_eq(to.origin, from->url.origin) || may_cross_origins(name)) &&
            !(as_get && str_eq_nocase(name, STR("Content-Type"))))
            status =
                header_set_put(&headers, name, str_of(from->headers[i].value), &r->memory, err);
    }
    if (!status)
        status = route_set(r, str_of(as_get ? "GET" : from->method), to.whole, &headers, err);
    return hand_over(out, r, status);
}

bool route_only_reads(const route *r)
{
    return strcmp(r->method, "GET") == 0 || strcmp(r->method, "HEAD") == 0;
}
