/* From a path to a pipeline: the file's top level, and the files that it uses. */
#include "base/error.h"
#include "runner/condition.h"
#include "runner/journal/mask.h"
#include "runner/mcp/launch.h"
#include "runner/mcp/servers.h"
#include "runner/model.h"

#include <errno.h>
#include <stdlib.h>

typedef struct loader {
    tenon_host *host;
    fault_list *faults;
    pipeline *first;
    pipeline *last;
    table files; /* by identity */
    size_t depth;
    bool starts_servers;
} loader;

static pipeline *load_child(void *user, pipeline *parent, const json *uses);

static void read_input_schema(pipeline *p)
{
    const json *inputs = json_get(p->source.root, "inputs");
    p->input_schema = read_schema(p, inputs);
    if (!p->input_schema || !json_is(inputs, JSON_OBJECT))
        return;
    const json *document = schema_document(p->input_schema);
    if (!(schema_types(p->input_schema) & SCHEMA_OBJECT))
        source_fault(&p->source, inputs, "the schema of the inputs must take an object");
    JSON_EACH (property, json_get(document, "properties"))
        p->fills_schema_defaults |= json_get(property, "default") != NULL;
}

static void read_outputs(pipeline *p)
{
    p->output_references = (reference_list){.source = &p->source, .memory = &p->memory};
    p->outputs = pipeline_alloc(p, 1, sizeof *p->outputs);
    const json *outputs = json_get(p->source.root, "outputs");
    if (!p->outputs)
        return;
    *p->outputs = (template){.kind = TEMPLATE_MAP, .at = outputs};
    if (!source_expect(&p->source, outputs, JSON_OBJECT, "a map from names to values"))
        return;
    p->ports = pipeline_alloc(p, json_count(outputs), sizeof *p->ports);
    if (!p->ports)
        return;
    template **tail = &p->outputs->children;
    JSON_EACH (member, outputs) {
        *tail = template_compile_member(&p->output_references, member, 0);
        if (!*tail)
            return;
        require_variables(p, *tail);
        output *port = &p->ports[p->port_count++];
        *port = (output){json_string_copy(json_key(member), &p->memory), .written = *tail};
        if (!table_put(&p->ports_by_name, port->name, port))
            source_no_memory(&p->source);
        tail = &(*tail)->next;
    }
}

static bool open_scope(pipeline *p)
{
    str path = p->source.path;
    const char *slash = memrchr(path.ptr, '/', path.len);
    p->folder = arena_copy(&p->memory, slash ? str_between(path.ptr, slash + 1) : STR(""));
    tenon_error err;
    tenon_status status = tenon_scope_new(&p->scope, p->host, slash ? p->folder.ptr : NULL, &err);
    if (status)
        source_error(&p->source, NULL, status, &err);
    return !status;
}

static void read_pipeline(loader *l, pipeline *p)
{
    static const char *const keys[] = {"name",  "description", "inputs",  "providers", "mcpServers",
                                       "tools", "nodes",       "outputs", "$schema",   NULL};
    const json *root = p->source.root;
    if (!json_is(root, JSON_OBJECT)) {
        source_fault(&p->source, root, "a pipeline is a map with \"nodes\", not %s",
                     json_type_name(json_type_of(root)));
        return;
    }
    source_check_keys(&p->source, root, keys);
    source_expect(&p->source, json_get(root, "description"), JSON_STRING, "text");
    if (!json_is_set(json_get(root, "nodes")))
        source_fault(&p->source, root, "a pipeline needs \"nodes\"");
    if (!open_scope(p))
        return;
    size_t file_number = l->files.count;
    read_input_schema(p);
    read_outputs(p);
    steps_read(&(child_finder){load_child, l}, p);
    graph_build(p);
    providers_add(p);
    mcp_read_servers(p, file_number);
    tools_add(p);
    (l->starts_servers ? mcp_add_tools : mcp_add_stand_ins)(p);
    steps_prepare(p);
    types_check(p);
}

static pipeline *load_file(loader *l, str path, str identity, pipeline_options options)
{
    pipeline *p = calloc(1, sizeof *p);
    if (!p) {
        source_no_memory(&(source){.path = path, .faults = l->faults});
        return NULL;
    }
    *p = (pipeline){.host = l->host, .options = options, .is_child = l->first, .loading = true};
    *(l->last ? &l->last->next_file : &l->first) = p;
    l->last = p;
    p->identity = arena_copy(&p->memory, identity);
    bool listed = table_put(&l->files, p->identity, p);

    l->depth++;
    if (source_read(&p->source, arena_copy(&p->memory, path).ptr, options.draft, l->faults))
        read_pipeline(l, p);
    l->depth--;
    if (!listed || p->memory.failed)
        source_no_memory(&p->source);
    p->loading = false;
    return p;
}

static pipeline *find_or_load(loader *l, pipeline *parent, const json *uses, str path, str identity)
{
    pipeline *child = table_get(&l->files, identity);
    if (child && child->loading) {
        source_fault(&parent->source, uses,
                     "%.*s leads back to this file; pipelines cannot use each other in a cycle",
                     STR_ARG(path));
        return NULL;
    }
    if (l->depth + (child ? child->height : 0) >= PIPELINE_MAX_NESTING) {
        source_fault(&parent->source, uses, "pipelines may use each other %d deep at most",
                     PIPELINE_MAX_NESTING);
        return NULL;
    }
    pipeline_options options = parent->options;
    options.report = false;
    options.draft = (str){0};
    if (!child)
        child = load_file(l, path, identity, options);
    if (child && parent->height <= child->height)
        parent->height = child->height + 1;
    return child && child->outputs ? child : NULL;
}

static pipeline *load_child(void *user, pipeline *parent, const json *uses)
{
    loader *l = user;
    str name = json_string_copy(uses, &parent->memory);
    buf path = {0};
    if (!str_starts(name, STR("/")))
        buf_add(&path, parent->folder);
    buf_add(&path, str_starts(name, STR("./")) ? str_after(name, 2) : name);

    pipeline *child = NULL;
    char *identity = realpath(buf_cstr(&path), NULL);
    if (path.failed)
        source_no_memory(&parent->source);
    else if (!identity)
        source_fault(&parent->source, uses, "cannot read %s: %s", buf_cstr(&path), strerror(errno));
    else if (!str_starts(str_of(identity), parent->options.within))
        source_fault(&parent->source, uses, "%s is outside the folder that is served",
                     buf_cstr(&path));
    else
        child = find_or_load(l, parent, uses, buf_str(&path), str_of(identity));
    free(identity);
    buf_free(&path);
    return child;
}

static pipeline *load_all(loader l, const char *path, pipeline_options options)
{
    size_t errors = l.faults->errors;
    char *identity = realpath(path, NULL);
    load_file(&l, str_of(path), str_of(identity ? identity : path), options);
    free(identity);
    table_free(&l.files);
    if (l.faults->errors == errors || options.keep_faulty)
        return l.first;
    pipeline_free(l.first);
    return NULL;
}

/* No server is started for a faulty pipeline, and no agent can be prepared until its servers have
 * listed their tools. So a pipeline with servers is loaded twice. */
pipeline *pipeline_load(tenon_host *host, const char *path, pipeline_options options,
                        fault_list *faults)
{
    loader l = {.host = host, .faults = faults};
    struct secret *known = faults->secrets;
    pipeline *checked = load_all(l, path, options);
    if (options.check_only || !mcp_launch_is_needed(checked))
        return checked;
    faults->secrets = known; /* those found since borrow from `checked` */
    l.starts_servers = true;
    options.draft = checked->source.text;
    pipeline *connected = load_all(l, path, options);
    pipeline_free(checked);
    return connected;
}

static void free_steps(step *steps, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        tenon_node_free(steps[i].node);
        schema_free(steps[i].parameters);
        conditions_free(steps[i].conditions);
    }
}

void pipeline_free(pipeline *p)
{
    for (pipeline *file = p; file; file = file->next_file)
        tools_abandon_calls(file);
    for (pipeline *next; p; p = next) {
        next = p->next_file;
        mcp_free(p);
        free_steps(p->nodes, p->node_count);
        free_steps(p->tools, p->tool_count);
        tenon_scope_free(p->scope);
        schema_free(p->input_schema);
        if (p->secrets)
            mask_free(p->secrets);
        table_free(&p->nodes_by_id);
        table_free(&p->tools_by_name);
        table_free(&p->ports_by_name);
        buf_free(&p->rendered);
        buf_free(&p->mended_inputs[0]);
        buf_free(&p->mended_inputs[1]);
        json_doc_free(&p->inputs_doc);
        source_free(&p->source);
        arena_free(&p->memory);
        free(p);
    }
}
