#include "src/scope.h"

#include "src/http/provider.h"
#include "src/node.h"

#include <stdlib.h>

tenon_status tenon_scope_new(tenon_scope **out, tenon_host *host, const char *folder,
                             tenon_error *err)
{
    tenon_scope *scope = calloc(1, sizeof *scope);
    if (!scope)
        return error_no_memory(err);
    scope->host = host;
    scope->folder = arena_copy(&scope->memory, str_of(folder));
    if (scope->memory.failed) {
        tenon_scope_free(scope);
        return error_no_memory(err);
    }
    list_append(&host->scopes, &scope->link);
    *out = scope;
    return TENON_OK;
}

void tenon_scope_free(tenon_scope *scope)
{
    if (!scope)
        return;
    for (list_link *link; (link = list_shift(&scope->nodes));)
        tenon_node_free(OWNER(link, tenon_node, link));
    for (list_link *link; (link = list_shift(&scope->providers));)
        provider_free(OWNER(link, provider, link));
    list_remove(&scope->link);
    free(scope->tools);
    table_free(&scope->tools_by_name);
    arena_free(&scope->memory);
    free(scope);
}

void scope_write_path(buf *out, const tenon_scope *scope, str path)
{
    if (scope->folder.len && !str_starts(path, STR("/"))) {
        buf_add(out, scope->folder);
        buf_putc(out, '/');
    }
    buf_add(out, path);
}

/* ---- Providers ---- */

static provider *provider_named(const tenon_scope *scope, str name)
{
    for (list_link *link = scope->providers.first; link; link = link->next)
        if (str_eq(OWNER(link, provider, link)->name, name))
            return OWNER(link, provider, link);
    return NULL;
}

tenon_status tenon_scope_add_provider(tenon_scope *scope, const char *name, tenon_str settings,
                                      tenon_error *err)
{
    if (!name || !name[0])
        return error_set(err, TENON_INVALID, "a provider needs a name");
    provider *p = provider_named(scope, str_of(name));
    if (p)
        return error_set(err, TENON_INVALID, "there is already a provider named \"%s\"", name);
    tenon_status status = provider_new(&p, scope->host, str_of(name), settings, err);
    if (status)
        return status;
    p->declared = true;
    list_append(&scope->providers, &p->link);
    return TENON_OK;
}

static provider *default_provider(const tenon_scope *scope)
{
    provider *only = NULL;
    size_t count = 0;
    for (list_link *link = scope->providers.first; link; link = link->next) {
        if (OWNER(link, provider, link)->declared) {
            only = OWNER(link, provider, link);
            count++;
        }
    }
    return count == 1 ? only : provider_named(scope, STR("default"));
}

static tenon_status no_such_provider(const tenon_scope *scope, str name, tenon_error *err)
{
    suggestion near = {.wrong = name};
    buf names = {0};
    for (list_link *link = scope->providers.first; link; link = link->next) {
        const provider *p = OWNER(link, provider, link);
        if (p->declared) {
            buf_printf(&names, "%s\"%s\"", names.len ? ", " : "the providers are ", p->name.ptr);
            suggest_consider(&near, p->name);
        }
    }
    const tenon_provider_type *type;
    for (size_t i = 0; (type = registry_provider_type(&scope->host->registry, i)); i++)
        suggest_consider(&near, str_of(type->name));
    const char *known = names.len ? buf_cstr(&names) : "none is declared";
    if (name.len)
        error_set(err, TENON_NOT_FOUND,
                  "\"%.*s\" is neither a provider nor a provider type (%s)" SUGGEST_FORMAT,
                  STR_ARG(name), known, SUGGEST_ARG(near));
    else
        error_set(err, TENON_NOT_FOUND,
                  "there is no default provider (%s); set `provider` to a provider or a provider "
                  "type, or declare one named \"default\"",
                  known);
    buf_free(&names);
    return TENON_NOT_FOUND;
}

static tenon_status add_from_type(provider **out, tenon_scope *scope,
                                  const tenon_provider_type *type, tenon_error *err)
{
    if (!type->base_url)
        return error_set(err, TENON_NOT_FOUND,
                         "the provider type \"%s\" has no address of its own; declare a provider "
                         "of this type with a baseUrl",
                         type->name);
    tenon_status status = provider_new(out, scope->host, str_of(type->name), STR("{}"), err);
    if (!status)
        list_append(&scope->providers, &(*out)->link);
    return status;
}

tenon_status scope_find_provider(provider **out, tenon_scope *scope, str name, tenon_error *err)
{
    provider *p = name.len ? provider_named(scope, name) : default_provider(scope);
    if (p) {
        *out = p;
        return TENON_OK;
    }
    const tenon_provider_type *type = registry_find_provider_type(&scope->host->registry, name);
    return type ? add_from_type(out, scope, type, err) : no_such_provider(scope, name, err);
}

static bool scope_has_secret(const tenon_scope *scope, str text)
{
    for (list_link *link = scope->providers.first; link; link = link->next)
        if (secrets_include(&OWNER(link, provider, link)->secrets, text))
            return true;
    return false;
}

bool scopes_have_secret(const tenon_host *host, str text)
{
    for (list_link *link = host->scopes.first; link; link = link->next)
        if (scope_has_secret(OWNER(link, tenon_scope, link), text))
            return true;
    return false;
}

/* ---- Tools ---- */

static tenon_status check_tool(const tenon_scope *scope, const tenon_tool *tool, tenon_error *err)
{
    if (!tool->name || !tool->name[0])
        return error_set(err, TENON_INVALID, "a tool needs a name");
    if (!tool->call)
        return error_set(err, TENON_INVALID, "the tool \"%s\" has no call function", tool->name);
    if (table_get(&scope->tools_by_name, str_of(tool->name)))
        return error_set(err, TENON_INVALID, "there is already a tool named \"%s\"", tool->name);
    if (!tool->parameters)
        return TENON_OK;
    schema *parameters = NULL;
    tenon_status status = schema_compile(&parameters, str_of(tool->parameters), err);
    schema_free(parameters);
    return status;
}

tenon_status tenon_scope_add_tool(tenon_scope *scope, const tenon_tool *tool, tenon_error *err)
{
    tenon_tool given;
    copy_sized(&given, sizeof given, tool);
    tenon_status status = check_tool(scope, &given, err);
    if (status)
        return status;
    arena *memory = &scope->memory;
    scope_tool *added = arena_alloc(memory, 1, sizeof *added);
    tenon_tool_info info = {
        .size = sizeof info,
        .offered = !(given.flags & TENON_TOOL_HIDDEN),
        .name = arena_copy(memory, str_of(given.name)),
        .description = arena_copy(memory, str_of(given.description)),
        .parameters = arena_copy(memory, str_of(given.parameters)),
    };
    if (memory->failed ||
        !array_grow(&scope->tools, &scope->tool_capacity, scope->tool_count, sizeof added) ||
        !table_put(&scope->tools_by_name, info.name, added))
        return error_no_memory(err);
    given.name = info.name.ptr;
    given.description = info.description.ptr;
    given.parameters = info.parameters.ptr;
    *added = (scope_tool){given, info};
    scope->tools[scope->tool_count++] = added;
    return TENON_OK;
}
