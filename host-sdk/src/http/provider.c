#include "src/http/provider.h"

#include "src/failure.h"
#include "src/host.h"
#include "src/http/settings.h"

#include <math.h>
#include <stdlib.h>

enum { DEFAULT_RETRIES = 2 };

static tenon_status under(tenon_status status, const char *pointer, tenon_error *err)
{
    if (status)
        error_under(err, str_of(pointer));
    return status;
}

static void find_query_secrets(provider *p)
{
    for (const char *at = p->base.query.ptr; *at;) {
        const char *end = strchrnul(at, '&'), *equals = memchr(at, '=', (size_t)(end - at));
        if (equals)
            secrets_consider(&p->secrets, str_between(at, equals), str_between(equals + 1, end),
                             &p->memory);
        at = *end ? end + 1 : end;
    }
}

static tenon_status read_base(provider *p, const json *given, tenon_error *err)
{
    str text = json_is_set(given) ? str_trim(json_string_copy(given, &p->memory))
                                  : str_of(p->type->base_url);
    if (!json_is_set(given) && !text.len)
        return error_set(err, TENON_INVALID, "a provider of the type \"%s\" needs a baseUrl",
                         p->type->name);
    tenon_status status = url_read(&p->base, &p->memory, NULL, text, err);
    if (status)
        return under(status, "/baseUrl", err);
    secrets_add(&p->secrets, p->base.password, &p->memory);
    find_query_secrets(p);
    return TENON_OK;
}

/* Sets `has_credential` if one of them could stand in for a key. */
static tenon_status read_headers(provider *p, const json *given, bool *has_credential,
                                 tenon_error *err)
{
    p->headers = json_is_set(given) ? given : NULL;
    header_set headers = {0};
    tenon_status status = header_set_read(&headers, p->headers, &p->memory, err);
    for (size_t i = 0; i < headers.count; i++) {
        str name = str_of(headers.items[i].name);
        secrets_consider(&p->secrets, name, str_of(headers.items[i].value), &p->memory);
        *has_credential |=
            str_eq_nocase(name, STR("Authorization")) || str_contains_nocase(name, STR("api-key"));
    }
    return under(status, "/headers", err);
}

static bool is_at_own_origin(provider *p)
{
    url own;
    if (p->type->base_url)
        return !url_read(&own, &p->memory, NULL, str_of(p->type->base_url), NULL) &&
               str_eq(own.origin, p->base.origin);
    str domain = str_of(p->type->key_domain), host = p->base.host;
    if (!domain.len || !p->base.secure || !str_ends(host, domain))
        return false;
    return domain.ptr[0] == '.' || host.len == domain.len ||
           host.ptr[host.len - domain.len - 1] == '.';
}

static str key_from_environment(const tenon_provider_type *type)
{
    str key = {0};
    for (size_t i = 0; i < COUNT(type->key_variables) && !key.len; i++)
        if (type->key_variables[i])
            key = str_trim(str_of(getenv(type->key_variables[i])));
    return key;
}

static const tenon_failure *missing_key(const provider *p, bool given)
{
    const char *variable = p->type->key_variables[0];
    if (!variable)
        return failure_new("provider_auth", false, "the provider \"%s\" has no key; set its apiKey",
                           p->name.ptr);
    if (given)
        return failure_new("provider_auth", false,
                           "the apiKey of the provider \"%s\" is empty; fill it in, or leave it "
                           "out and set %s",
                           p->name.ptr, variable);
    return failure_new("provider_auth", false,
                       "the provider \"%s\" has no key; set %s, or give it an apiKey", p->name.ptr,
                       variable);
}

static void read_key(provider *p, const json *given, bool has_credential)
{
    bool own_origin = is_at_own_origin(p);
    if (json_is_set(given))
        p->key = str_trim(json_string_copy(given, &p->memory));
    else if (own_origin)
        p->key = arena_copy(&p->memory, key_from_environment(p->type));
    secrets_add(&p->secrets, p->key, &p->memory);
    if (!is_header_value(p->key))
        p->key_fault = failure_new("provider_auth", false,
                                   "the key of the provider \"%s\" has a line break or another "
                                   "control character in it",
                                   p->name.ptr);
    else if (!p->key.len && own_origin && p->type->key_required && !has_credential)
        p->key_fault = missing_key(p, json_is_set(given));
}

static double number_or(const json *settings, const char *name, double fallback)
{
    double number;
    return json_to_double(&number, json_get(settings, name)) ? number : fallback;
}

static void read_limits(provider *p, const json *settings, tenon_host *host)
{
    p->max_retries = (uint64_t)number_or(settings, "maxRetries", DEFAULT_RETRIES);
    p->idle_ms =
        (uint64_t)ceil(1000 * number_or(settings, "idleTimeout", DEFAULT_IDLE_MS / 1000.0));
    p->gate.loop = &host->loop;
    p->gate.max_inside = json_to_count(json_get(settings, "maxConcurrency"));
    if (host->transport.flags & TENON_TRANSPORT_NO_WAITS)
        return;
    p->gate.requests_per_minute = number_or(settings, "requestsPerMinute", 0);
    p->gate.tokens_per_minute = number_or(settings, "tokensPerMinute", 0);
}

static tenon_status configure(provider *p, tenon_host *host, str text, tenon_error *err)
{
    const json *settings;
    tenon_status status = json_load(&settings, &p->memory, text, err);
    if (status)
        return status;
    buf for_nodes = {0};
    status = settings_check(&p->type, &for_nodes, &host->registry, p->name, settings, err);
    p->node_settings = arena_copy(&p->memory, buf_str(&for_nodes));
    buf_free(&for_nodes);
    bool has_credential = false;
    if (!status)
        status = read_base(p, json_get(settings, "baseUrl"), err);
    if (!status)
        status = read_headers(p, json_get(settings, "headers"), &has_credential, err);
    if (status)
        return status;
    read_key(p, json_get(settings, "apiKey"), has_credential);
    read_limits(p, settings, host);
    return TENON_OK;
}

tenon_status provider_new(provider **out, tenon_host *host, str name, str settings,
                          tenon_error *err)
{
    provider *p = calloc(1, sizeof *p);
    if (!p)
        return error_no_memory(err);
    p->name = arena_copy(&p->memory, name);
    tenon_status status = configure(p, host, settings, err);
    if (p->memory.failed)
        status = error_no_memory(err);
    if (status)
        provider_free(p);
    else
        *out = p;
    return status;
}

void provider_free(provider *p)
{
    for (size_t i = 0; i < KEPT_ROUTES; i++)
        route_release(p->routes[i].route);
    gate_close(&p->gate);
    failure_free(p->key_fault);
    arena_free(&p->memory);
    free(p);
}

/* ---- Routes ---- */

static bool has_parameter(str query, str name)
{
    for (const char *at; (at = str_find(query, name));) {
        if (at == query.ptr || at[-1] == '&')
            return true;
        query = str_between(at + 1, str_end(query));
    }
    return false;
}

/* The base's path then the request's, and the base's query then what the request's adds to it. */
static void write_address(buf *out, const url *base, str asked)
{
    const char *mark = str_find(asked, STR("?"));
    str path = mark ? str_between(asked.ptr, mark) : asked;
    str root = str_between(base->whole.ptr, strchrnul(base->whole.ptr, '?'));
    while (path.len && str_ends(root, STR("/")))
        root.len--;
    buf_add(out, root);
    if (path.len && path.ptr[0] != '/')
        buf_putc(out, '/');
    buf_add(out, path);
    char separator = '?';
    if (base->query.len) {
        buf_putc(out, separator);
        buf_add(out, base->query);
        separator = '&';
    }
    while (mark) {
        str rest = str_between(mark + 1, str_end(asked));
        mark = str_find(rest, STR("&"));
        str pair = mark ? str_between(rest.ptr, mark) : rest;
        const char *equals = str_find(pair, STR("="));
        if (equals && has_parameter(base->query, str_between(pair.ptr, equals + 1)))
            continue;
        buf_putc(out, separator);
        buf_add(out, pair);
        separator = '&';
    }
}

/* Where two have one name, the user's header wins over the key, and that over the node's. */
static tenon_status build_route(route *r, const provider *p, const tenon_http_request *request,
                                tenon_error *err)
{
    buf credential = {0}, address = {0};
    buf_add(&credential, request->key_prefix);
    buf_add(&credential, p->key);
    write_address(&address, &p->base, request->url);
    header_set headers = {.items = {{"Content-Type", "application/json"}}, .count = 1};
    tenon_status status = credential.failed || address.failed
                              ? error_no_memory(err)
                              : route_read_headers(r, &headers, request->headers, err);
    if (!status && p->key.len && request->key_header.len)
        status =
            header_set_put(&headers, request->key_header, buf_str(&credential), &r->memory, err);
    if (!status)
        status = header_set_read(&headers, p->headers, &r->memory, err);
    if (!status)
        status = route_set(r, request->method, buf_str(&address), &headers, err);
    buf_free(&credential);
    buf_free(&address);
    return status;
}

static bool is_route_for(const struct kept_route *kept, const struct kept_route *wanted)
{
    for (size_t i = 0; i < COUNT(kept->asked); i++)
        if (!str_eq(kept->asked[i], wanted->asked[i]))
            return false;
    return true;
}

tenon_status provider_route(route **out, provider *p, const tenon_http_request *request,
                            tenon_error *err)
{
    struct kept_route wanted = {.asked = {request->url, request->method, request->headers,
                                          request->key_header, request->key_prefix}};
    for (size_t i = 0; i < KEPT_ROUTES && p->routes[i].route; i++) {
        if (is_route_for(&p->routes[i], &wanted)) {
            *out = route_hold(p->routes[i].route);
            return TENON_OK;
        }
    }
    route *r = wanted.route = route_new();
    if (!r)
        return error_no_memory(err);
    for (size_t i = 0; i < COUNT(wanted.asked); i++)
        wanted.asked[i] = arena_copy(&r->memory, wanted.asked[i]);
    tenon_status status = build_route(r, p, request, err);
    if (status) {
        route_release(r);
        return status;
    }
    route_release(p->routes[p->next_route].route);
    p->routes[p->next_route] = wanted;
    p->next_route = (p->next_route + 1) % KEPT_ROUTES;
    *out = route_hold(r);
    return TENON_OK;
}
