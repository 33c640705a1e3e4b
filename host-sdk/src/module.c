#include "src/module.h"

#include "src/host.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

/* RTLD_NOW: a missing symbol should fail the load, not a run hours later. A sanitizer can name a
 * module's functions in its report only while the module is mapped. */
#ifdef TENON_SANITIZED
#define OPEN_FLAGS (RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)
#else
#define OPEN_FLAGS (RTLD_NOW | RTLD_LOCAL)
#endif

size_t port_find(const tenon_port *ports, size_t count, str name)
{
    size_t i = 0;
    while (i < count && !str_is(name, ports[i].name))
        i++;
    return i;
}

static const char *port_table_fault(const tenon_port *ports, size_t count)
{
    if (count > TENON_MAX_PORTS)
        return "more than 64 inputs or outputs";
    if (count && !ports)
        return "a port count but no port table";
    for (size_t i = 0; i < count; i++) {
        if (!ports[i].name || !ports[i].name[0])
            return "a port with no name";
        if (port_find(ports, i, str_of(ports[i].name)) < i)
            return "two ports with one name";
    }
    return NULL;
}

static tenon_status check_type(const registry *r, const module *mod, const tenon_node_type *type,
                               tenon_error *err)
{
    if (!type->name || !type->name[0])
        return error_set(err, TENON_BAD_MODULE, "%s has a node with no name", mod->path);
    const char *fault = type->start ? NULL : "no start function";
    if (!fault)
        fault = port_table_fault(type->inputs, type->input_count);
    if (!fault)
        fault = port_table_fault(type->outputs, type->output_count);
    if (fault)
        return error_set(err, TENON_BAD_MODULE, "the node \"%s\" in %s has %s", type->name,
                         mod->path, fault);
    for (size_t i = 0; i < r->kind_count; i++)
        if (strcmp(r->kinds[i]->type.name, type->name) == 0)
            return error_set(err, TENON_BAD_MODULE,
                             "the node name \"%s\" in %s is taken by %s; remove one of them",
                             type->name, mod->path, r->kinds[i]->module->path);
    return TENON_OK;
}

static tenon_status add_kind(registry *r, const module *mod, const tenon_node_type *given,
                             tenon_error *err)
{
    tenon_node_type type;
    copy_sized(&type, sizeof type, given);
    tenon_status status = check_type(r, mod, &type, err);
    if (status)
        return status;
    if (!array_grow(&r->kinds, &r->kind_capacity, r->kind_count, sizeof *r->kinds))
        return error_no_memory(err);
    size_t ports = type.input_count + type.output_count;
    node_kind *kind = calloc(1, sizeof *kind + ports * sizeof *kind->schemas);
    if (!kind)
        return error_no_memory(err);
    kind->type = type;
    kind->type.size = sizeof type;
    kind->module = mod;
    for (size_t i = 0; i < type.input_count; i++)
        if (type.inputs[i].flags & TENON_PORT_SETUP)
            kind->setup_inputs |= port_bit(i);
    r->kinds[r->kind_count++] = kind;
    return TENON_OK;
}

static tenon_status add_provider_types(registry *r, const module *mod, tenon_error *err)
{
    const tenon_provider_type *type;
    for (size_t i = 0; mod->entry.provider_type && (type = mod->entry.provider_type(i)); i++) {
        if (registry_find_provider_type(r, str_of(type->name)))
            continue;
        if (!array_grow(&r->provider_types, &r->provider_type_capacity, r->provider_type_count,
                        sizeof *r->provider_types))
            return error_no_memory(err);
        r->provider_types[r->provider_type_count++] = type;
    }
    return TENON_OK;
}

static void drop_kinds(registry *r, size_t keep)
{
    while (r->kind_count > keep) {
        node_kind *kind = r->kinds[--r->kind_count];
        for (size_t i = 0; i < kind->type.input_count + kind->type.output_count; i++)
            schema_free(kind->schemas[i]);
        free(kind);
    }
}

static void module_free(module *mod)
{
    schema_free(mod->provider_schema);
    if (mod->library)
        dlclose(mod->library);
    arena_free(&mod->memory);
    free(mod);
}

static tenon_status read_provider_fields(module *mod, tenon_error *err)
{
    const json *root;
    tenon_error why;
    tenon_status status = json_load(&root, &mod->memory, str_of(mod->entry.provider_schema), &why);
    if (status == TENON_NO_MEMORY)
        return error_no_memory(err);
    if (status)
        return error_set(err, TENON_BAD_MODULE, "the provider_schema of %s is not JSON: %s",
                         mod->path, why.message);
    const json *fields = json_get(root, "properties");
    mod->provider_fields = json_is(fields, JSON_OBJECT) ? fields : NULL;
    return TENON_OK;
}

static tenon_status read_entry(module *mod, const tenon_module *entry, tenon_error *err)
{
    if (!entry)
        return error_set(err, TENON_BAD_MODULE,
                         "%s is not a Tenon module: it does not export tenon_module_entry",
                         mod->path);
    if (entry->abi != TENON_ABI)
        return error_set(err, TENON_BAD_MODULE,
                         "%s is built for ABI version %u, and this host has version %d; rebuild it",
                         mod->path, entry->abi, TENON_ABI);
    memcpy(&mod->entry, entry, entry->size < sizeof *entry ? entry->size : sizeof *entry);
    if (!mod->entry.nodes)
        return error_set(err, TENON_BAD_MODULE, "%s has no nodes; set `size` and `nodes`",
                         mod->path);
    return mod->entry.provider_schema ? read_provider_fields(mod, err) : TENON_OK;
}

static tenon_status open_library(module *mod, const char *path, tenon_error *err)
{
    mod->path = arena_copy(&mod->memory, str_of(path)).ptr;
    buf file = {0}; /* given a bare name, dlopen would search the system's folders */
    buf_printf(&file, "%s%s", strchr(path, '/') ? "" : "./", path);
    bool failed = file.failed || mod->memory.failed;
    if (!failed)
        mod->library = dlopen(buf_cstr(&file), OPEN_FLAGS);
    buf_free(&file);
    if (failed)
        return error_no_memory(err);
    if (!mod->library)
        return error_set(err, TENON_BAD_MODULE, "cannot load a module: %s", dlerror());
    return TENON_OK;
}

/* Takes over `mod`. */
static tenon_status admit(registry *r, module *mod, const tenon_module *entry, tenon_error *err)
{
    size_t kinds_before = r->kind_count, types_before = r->provider_type_count;
    tenon_status status = read_entry(mod, entry, err);
    for (size_t i = 0; !status && i < mod->entry.node_count; i++)
        status = add_kind(r, mod, mod->entry.nodes[i], err);
    if (!status)
        status = add_provider_types(r, mod, err);
    if (status) {
        r->provider_type_count = types_before;
        drop_kinds(r, kinds_before);
        module_free(mod);
        return status;
    }
    module **end = &r->modules;
    while (*end)
        end = &(*end)->next;
    *end = mod;
    buf_free(&r->provider_schema);
    return TENON_OK;
}

tenon_status registry_add(registry *r, const tenon_module *entry, tenon_error *err)
{
    module *mod = calloc(1, sizeof *mod);
    if (!mod)
        return error_no_memory(err);
    mod->path = "the program";
    return admit(r, mod, entry, err);
}

static tenon_status load_file(registry *r, const char *path, tenon_error *err)
{
    module *mod = calloc(1, sizeof *mod);
    if (!mod)
        return error_no_memory(err);
    tenon_status status = open_library(mod, path, err);
    const module *same = r->modules;
    while (same && same->library != mod->library)
        same = same->next;
    if (status || same) {
        module_free(mod);
        return status;
    }
    return admit(r, mod, dlsym(mod->library, "tenon_module_entry"), err);
}

static int is_module_name(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && str_ends(str_of(entry->d_name), STR(".so"));
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static tenon_status cannot_read(const char *path, tenon_error *err)
{
    if (errno == ENOMEM)
        return error_no_memory(err);
    return error_set(err, errno == ENOENT ? TENON_NOT_FOUND : TENON_SYSTEM,
                     "cannot load modules from %s: %s", path, uv_strerror(-errno));
}

static tenon_status load_folder(registry *r, const char *folder, tenon_error *err)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_module_name, by_name);
    if (count < 0)
        return cannot_read(folder, err);
    tenon_status status = TENON_OK;
    buf path = {0};
    for (int i = 0; i < count; i++) {
        path.len = 0;
        buf_printf(&path, "%s/%s", folder, entries[i]->d_name);
        if (!status)
            status = path.failed ? error_no_memory(err) : load_file(r, buf_cstr(&path), err);
        free(entries[i]);
    }
    free(entries);
    buf_free(&path);
    return status;
}

/* The loader's name for this library may be relative, to a working directory that has since
 * changed, and may be a link. `out` has room for PATH_MAX bytes. */
static bool find_own_file(char *out)
{
    static const char anchor = 0; /* any address within this library */
    Dl_info info;
    void *library = NULL;
    char origin[PATH_MAX];
    if (!dladdr1(&anchor, &info, &library, RTLD_DL_LINKMAP) || !strchr(info.dli_fname, '/') ||
        dlinfo(library, RTLD_DI_ORIGIN, origin) != 0)
        return false;
    const char *name = strrchr(info.dli_fname, '/');
    return strlen(origin) + strlen(name) < sizeof origin && stpcpy(origin + strlen(origin), name) &&
           realpath(origin, out);
}

static tenon_status load_own_folder(registry *r, tenon_error *err)
{
    char file[PATH_MAX];
    if (!find_own_file(file))
        return error_set(err, TENON_NOT_FOUND,
                         "cannot tell where libtenon is; name the folder of its modules");
    buf folder = {0};
    buf_add(&folder, str_between(file, strrchr(file, '/')));
    buf_puts(&folder, "/tenon");
    tenon_status status =
        folder.failed ? error_no_memory(err) : load_folder(r, buf_cstr(&folder), err);
    buf_free(&folder);
    return status;
}

tenon_status registry_load(registry *r, const char *path, tenon_error *err)
{
    if (!path)
        return load_own_folder(r, err);
    struct stat info;
    if (stat(path, &info) != 0)
        return cannot_read(path, err);
    return S_ISDIR(info.st_mode) ? load_folder(r, path, err) : load_file(r, path, err);
}

void registry_free(registry *r)
{
    drop_kinds(r, 0);
    free(r->kinds);
    free(r->provider_types);
    for (module *mod = r->modules, *next; mod; mod = next) {
        next = mod->next;
        module_free(mod);
    }
    buf_free(&r->provider_schema);
    schema_free(r->settings_schema);
}

node_kind *registry_find_kind(const registry *r, const char *name, tenon_error *err)
{
    suggestion near = {.wrong = str_of(name)};
    for (size_t i = 0; i < r->kind_count; i++)
        if (str_is(near.wrong, r->kinds[i]->type.name))
            return r->kinds[i];
    for (size_t i = 0; i < r->kind_count; i++)
        suggest_consider(&near, str_of(r->kinds[i]->type.name));
    error_set(err, TENON_NOT_FOUND, "there is no node type \"%.*s\"%s" SUGGEST_FORMAT,
              STR_ARG(near.wrong), r->modules ? "" : ": no module is loaded", SUGGEST_ARG(near));
    return NULL;
}

const tenon_provider_type *registry_provider_type(const registry *r, size_t index)
{
    return index < r->provider_type_count ? r->provider_types[index] : NULL;
}

const tenon_provider_type *registry_find_provider_type(const registry *r, str name)
{
    const tenon_provider_type *type;
    for (size_t i = 0; (type = registry_provider_type(r, i)); i++)
        if (str_is(name, type->name))
            break;
    return type;
}

static tenon_status port_schema(const schema **out, schema **slot, const node_kind *kind,
                                const tenon_port *port, tenon_error *err)
{
    if (port->schema && !*slot) {
        tenon_error why;
        tenon_status status = schema_compile(slot, str_of(port->schema), &why);
        if (status == TENON_NO_MEMORY)
            return error_no_memory(err);
        if (status)
            return error_set(err, TENON_BAD_MODULE,
                             "the port \"%s\" of %s has a faulty schema: %s %s", port->name,
                             kind->type.name, why.path, why.message);
    }
    *out = *slot;
    return TENON_OK;
}

tenon_status kind_input_schema(const schema **out, node_kind *kind, size_t port, tenon_error *err)
{
    return port_schema(out, &kind->schemas[port], kind, &kind->type.inputs[port], err);
}

tenon_status kind_output_schema(const schema **out, node_kind *kind, size_t port, tenon_error *err)
{
    return port_schema(out, &kind->schemas[kind->type.input_count + port], kind,
                       &kind->type.outputs[port], err);
}
