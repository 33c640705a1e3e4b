#include "src/http/settings.h"

#include "base/error.h"

static const char own_schema[] =
    "{\"properties\":{"
    "\"type\":{\"type\":\"string\",\"description\":\"A wire protocol, or a preset over one.\"},"
    "\"baseUrl\":{\"type\":\"string\",\"description\":"
    "\"Where requests go, with the version part, such as /v1.\"},"
    "\"apiKey\":{\"type\":\"string\",\"description\":"
    "\"The key. By default the type's usual variable, at the type's own origin only.\"},"
    "\"headers\":{\"type\":\"object\","
    "\"additionalProperties\":{\"type\":[\"string\",\"number\",\"boolean\",\"null\"]},"
    "\"description\":\"Added to every request.\"},"
    "\"maxRetries\":{\"type\":\"integer\",\"minimum\":0,\"maximum\":1000000,\"default\":2,"
    "\"description\":\"How many times a failed request is sent again.\"},"
    "\"maxConcurrency\":{\"type\":\"integer\",\"minimum\":1,"
    "\"description\":\"The most requests in flight at once.\"},"
    "\"requestsPerMinute\":{\"type\":\"number\",\"exclusiveMinimum\":0,"
    "\"description\":\"Requests are spaced evenly to stay within this rate.\"},"
    "\"tokensPerMinute\":{\"type\":\"number\",\"exclusiveMinimum\":0,"
    "\"description\":\"Requests are spaced by their tokens to stay within this rate.\"},"
    "\"idleTimeout\":{\"type\":\"number\",\"exclusiveMinimum\":0,\"maximum\":1000000,"
    "\"default\":600,\"description\":\"Seconds that the server may stay silent.\"}}}";

static tenon_status compile_once(schema **slot, const char *source, tenon_error *err)
{
    return *slot ? TENON_OK : schema_compile(slot, str_of(source), err);
}

static const json *own_fields(const registry *r)
{
    return json_get(schema_document(r->settings_schema), "properties");
}

/* The first module that declares a field. */
static const module *owner_of(const registry *r, str name)
{
    const module *mod = r->modules;
    while (mod && !json_member(mod->provider_fields, name))
        mod = mod->next;
    return mod;
}

static void consider_fields(suggestion *near, const json *fields)
{
    JSON_EACH (field, fields)
        suggest_consider(near, json_inner(json_key(field)));
}

static tenon_status check_names(const registry *r, const json *settings, tenon_error *err)
{
    JSON_EACH (field, settings) {
        suggestion near = {.wrong = json_inner(json_key(field))};
        if (json_member(own_fields(r), near.wrong) || owner_of(r, near.wrong))
            continue;
        consider_fields(&near, own_fields(r));
        for (const module *mod = r->modules; mod; mod = mod->next)
            consider_fields(&near, mod->provider_fields);
        error_set(err, TENON_INVALID, "a provider has no field \"%.*s\"" SUGGEST_FORMAT,
                  STR_ARG(near.wrong), SUGGEST_ARG(near));
        return json_error_under(TENON_INVALID, near.wrong, err);
    }
    return TENON_OK;
}

/* Checks the fields that belong to `owner`, or to the host if that is NULL. */
static tenon_status check_values(const registry *r, module *owner, const json *settings,
                                 tenon_error *err)
{
    buf text = {0};
    buf_putc(&text, '{');
    JSON_EACH (field, settings) {
        str name = json_inner(json_key(field));
        const module *mod = json_member(own_fields(r), name) ? NULL : owner_of(r, name);
        if (mod == owner && json_is_set(field))
            json_put_member(&text, field);
    }
    buf_putc(&text, '}');
    json_doc doc = {0};
    const json *part = text.failed ? NULL : json_read(&doc, buf_str(&text), JSON_STRICT);
    tenon_status status = part ? TENON_OK : error_no_memory(err);
    if (json_first(part) && owner)
        status = compile_once(&owner->provider_schema, owner->entry.provider_schema, err);
    if (json_first(part) && !status)
        status = schema_require(owner ? owner->provider_schema : r->settings_schema, part, err);
    json_doc_free(&doc);
    buf_free(&text);
    return status;
}

/* Appends the names of the provider types as JSON strings with `separator` between them. */
static void write_type_names(buf *out, const registry *r, const char *separator)
{
    const tenon_provider_type *type;
    for (size_t i = 0; (type = registry_provider_type(r, i)); i++) {
        buf_puts(out, i ? separator : "");
        json_write_string(out, str_of(type->name));
    }
}

static tenon_status unknown_type(const registry *r, const json *given, tenon_error *err)
{
    suggestion near = {.wrong = json_inner(given)};
    const tenon_provider_type *type;
    for (size_t i = 0; (type = registry_provider_type(r, i)); i++)
        suggest_consider(&near, str_of(type->name));
    buf known = {0};
    if (!registry_provider_type(r, 0)) {
        buf_puts(&known, "; no loaded module has any");
    } else if (!near.best.len || !json_is_set(given)) {
        buf_puts(&known, "; the types are ");
        write_type_names(&known, r, ", ");
    }
    if (json_is_set(given)) {
        error_set(err, TENON_INVALID, "there is no provider type \"%.*s\"%s" SUGGEST_FORMAT,
                  STR_ARG(near.wrong), buf_cstr(&known), SUGGEST_ARG(near));
        error_under(err, STR("/type"));
    } else {
        error_set(err, TENON_INVALID, "a provider needs a `type`%s", buf_cstr(&known));
    }
    buf_free(&known);
    return TENON_INVALID;
}

tenon_status settings_check(const tenon_provider_type **type, buf *for_nodes, registry *r, str name,
                            const json *settings, tenon_error *err)
{
    if (!json_is(settings, JSON_OBJECT))
        return error_set(err, TENON_INVALID, "a provider must be an object, not %s",
                         json_type_name(json_type_of(settings)));
    tenon_status status = compile_once(&r->settings_schema, own_schema, err);
    if (!status)
        status = check_names(r, settings, err);
    if (!status)
        status = check_values(r, NULL, settings, err);
    for (module *mod = r->modules; mod && !status; mod = mod->next)
        status = mod->provider_fields ? check_values(r, mod, settings, err) : TENON_OK;
    if (status)
        return status;

    const json *given = json_get(settings, "type");
    *type = registry_find_provider_type(r, json_is_set(given) ? json_inner(given) : name);
    if (!*type)
        return unknown_type(r, given, err);
    buf_putc(for_nodes, '{');
    json_put_string(for_nodes, "type", str_of((*type)->name));
    JSON_EACH (field, settings)
        if (json_is_set(field) && !json_member(own_fields(r), json_inner(json_key(field))))
            json_put_member(for_nodes, field);
    buf_putc(for_nodes, '}');
    return for_nodes->failed ? error_no_memory(err) : TENON_OK;
}

void settings_write_schema(buf *out, registry *r)
{
    if (compile_once(&r->settings_schema, own_schema, NULL)) {
        out->failed = true;
        return;
    }
    buf_puts(out, "{\"type\":\"object\",\"additionalProperties\":false,\"properties\":{");
    JSON_EACH (field, own_fields(r)) {
        json_put_member(out, field);
        if (json_string_is(json_key(field), "type") && registry_provider_type(r, 0) &&
            !out->failed) {
            out->len--; /* reopens the field's schema */
            buf_puts(out, ",\"enum\":[");
            write_type_names(out, r, ",");
            buf_puts(out, "]}");
        }
    }
    for (const module *mod = r->modules; mod; mod = mod->next) {
        JSON_EACH (field, mod->provider_fields) {
            str name = json_inner(json_key(field));
            if (!json_member(own_fields(r), name) && owner_of(r, name) == mod)
                json_put_member(out, field);
        }
    }
    buf_puts(out, "}}");
}
