/* Hands the file's providers to the host. */
#include "runner/model.h"

/* What is passed for a field whose variable is unset, so that the others can still be checked. */
static const char *stand_in_for(const json *key)
{
    if (json_string_is(key, "apiKey"))
        return "\"\"";
    if (json_string_is(key, "baseUrl"))
        return "\"https://unset.invalid\"";
    return json_string_is(key, "headers") ? "{}" : NULL;
}

/* False if the field's value is not known. */
static bool write_field(buf *out, pipeline *p, provider *into, const json *member)
{
    const json *key = json_key(member);
    uint32_t flags = json_string_is(key, "headers") ? TENON_PORT_HEADERS : 0;
    const template *t = compile_setting(p, member, flags);
    if (!t)
        return false;
    str value = t->unset ? str_of(stand_in_for(key)) : json_text(evaluate(p, t));
    if (t->unset && json_string_is(key, "apiKey"))
        into->unset_key = t->unset->terms->name;
    else
        require_variables(p, t);
    if (value.len && !str_is(value, "null")) {
        json_write_comma(out);
        buf_add(out, json_text(key));
        buf_putc(out, ':');
        buf_add(out, value);
    }
    return value.len;
}

static bool add_provider(pipeline *p, provider *into, const json *definition)
{
    if (!json_is(definition, JSON_OBJECT)) {
        source_fault(&p->source, json_key(definition), "a provider must be a map with \"type\"");
        return false;
    }
    buf settings = {0};
    bool known = true;
    buf_putc(&settings, '{');
    JSON_EACH (member, definition)
        known &= write_field(&settings, p, into, member);
    buf_putc(&settings, '}');

    tenon_error err;
    tenon_status status = TENON_OK;
    if (settings.failed)
        source_no_memory(&p->source);
    else if (known)
        status = tenon_scope_add_provider(p->scope, into->name.ptr, buf_str(&settings), &err);
    if (status)
        source_error(&p->source, definition, status, &err);
    buf_free(&settings);
    return known && !status;
}

void providers_add(pipeline *p)
{
    const json *section = json_get(p->source.root, "providers");
    if (!source_expect(&p->source, section, JSON_OBJECT, "a map from names to providers")) {
        p->providers_unknown = json_is_set(section);
        return;
    }
    p->providers = pipeline_alloc(p, json_count(section), sizeof *p->providers);
    JSON_EACH (definition, p->providers ? section : NULL) {
        provider *added = &p->providers[p->provider_count++];
        added->name = json_string_copy(json_key(definition), &p->memory);
        p->providers_unknown |= !add_provider(p, added, definition);
    }
}

static const provider *find_provider(const pipeline *p, const template *given)
{
    const json *name = NULL;
    if (given && given->kind != TEMPLATE_CONSTANT)
        return NULL;
    if (given)
        name = json_is(given->at, JSON_ARRAY) && json_count(given->at) == 1 ? json_first(given->at)
                                                                            : given->at;
    for (size_t i = 0; i < p->provider_count; i++) {
        const provider *each = &p->providers[i];
        if (name ? json_string_eq(name, each->name)
                 : p->provider_count == 1 || str_is(each->name, "default"))
            return each;
    }
    return NULL;
}

const provider *providers_find_keyless(const step *s)
{
    for (size_t port = 0; port < s->type->input_count; port++) {
        if (!(s->type->inputs[port].flags & TENON_PORT_PROVIDERS))
            continue;
        const provider *used = find_provider(s->owner, s->given[port]);
        return used && used->unset_key.len ? used : NULL;
    }
    return NULL;
}
