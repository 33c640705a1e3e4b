/* The table of functions that nodes are given. */
#include "src/call.h"
#include "src/extensions.h"
#include "src/http/request.h"

static const void *extension(tenon_node *node, const char *name)
{
    uint32_t allow = node->scope->host->allow;
    if (allow & TENON_ALLOW_FILES && strcmp(name, TENON_FILES) == 0)
        return &files_extension;
    if (allow & TENON_ALLOW_PROCESSES && strcmp(name, TENON_PROCESSES) == 0)
        return &processes_extension;
    return NULL;
}

/* Fills in as much of a node's struct as its `size` has room for. */
static void fill_sized(void *out, const void *filled, size_t size)
{
    uint32_t room;
    memcpy(&room, out, sizeof room);
    memcpy(out, filled, room && room < size ? room : size);
    memcpy(out, &room, sizeof room);
}

static tenon_status find_provider(tenon_node *node, str name, tenon_provider_info *out,
                                  tenon_error *err)
{
    provider *p;
    tenon_status status = scope_find_provider(&p, node->scope, name, err);
    if (status)
        return status;
    tenon_provider_info info = {.name = p->name, .settings = p->node_settings};
    fill_sized(out, &info, sizeof info);
    return TENON_OK;
}

static bool describe_tool(tenon_node *node, size_t index, tenon_tool_info *out)
{
    if (index >= node->tool_count)
        return false;
    tenon_tool_info info = node->scope->tools[index]->info;
    info.offered &= !node->options.as_tool;
    fill_sized(out, &info, sizeof info);
    return true;
}

static tenon_status type_output(tenon_node *node, size_t port, str source)
{
    if (port >= node->kind->type.output_count)
        return TENON_INVALID;
    schema *type;
    tenon_status status = schema_compile(&type, source, NULL);
    if (status)
        return status;
    schema_free(node->output_types[port]);
    node->output_types[port] = type;
    return TENON_OK;
}

static void limit(tenon_run *run, uint64_t timeout_ms, uint64_t max_tokens)
{
    tenon_group *group = &run->group;
    if (max_tokens && (!group->max_tokens || max_tokens < group->max_tokens))
        group->max_tokens = max_tokens;
    if (!group_set_timeout(group, timeout_ms)) {
        run_fail(run, &failure_no_memory);
        run_finish(run, NULL);
    }
}

static void spend(tenon_run *run, const tenon_usage *usage)
{
    tenon_group_spend(&run->group, usage);
    request_spend(run, usage);
}

static void spent(tenon_run *run, tenon_usage *out)
{
    *out = run->group.usage;
}

static bool observed(tenon_run *run)
{
    return run->group.observed;
}

static void emit(tenon_run *run, const char *event, str fields)
{
    group_emit(&run->group, event, fields.len ? fields : STR("{}"));
}

static bool wanted(tenon_run *run, size_t port)
{
    return port < run->node->kind->type.output_count &&
           !(run->node->options.unread_outputs & port_bit(port));
}

static tenon_status check_output(const json **out, tenon_run *run, size_t port, str value,
                                 tenon_error *err)
{
    json_doc *doc = &run->group.host->doc;
    *out = json_read(doc, value, JSON_STRICT);
    if (!*out)
        return json_error(doc, value, err);
    const schema *type = run->node->output_types[port];
    tenon_status status = type ? TENON_OK : kind_output_schema(&type, run->node->kind, port, err);
    return !status && type ? schema_require(type, *out, err) : status;
}

static void set_unchecked_output(tenon_run *run, size_t port, str value)
{
    const tenon_node_type *type = &run->node->kind->type;
    const json *root;
    tenon_error err;
    if (check_output(&root, run, port, value, &err))
        run_fail(run, failure_new("internal", false, "%s gave a wrong output: %s%s: %s", type->name,
                                  type->outputs[port].name, err.path, err.message));
    else if (root->flags & JSON_SPACED)
        run->outputs[port] = value_on_one_line(root, &run->memory);
    else
        run->outputs[port] = arena_copy(&run->memory, json_text(root));
}

static void output(tenon_run *run, size_t port, str value)
{
    const tenon_node_type *type = &run->node->kind->type;
    if (run->phase == RUN_FINISHED)
        return;
    if (port >= type->output_count)
        run_fail(run, failure_new("internal", false, "%s has no output %zu", type->name, port));
    else if (type->outputs[port].flags & TENON_PORT_CHECKED)
        run->outputs[port] = arena_copy(&run->memory, value);
    else
        set_unchecked_output(run, port, value);
    if (run->memory.failed)
        run_fail(run, &failure_no_memory);
}

const tenon_api host_api = {
    .size = sizeof(tenon_api),
    .extension = extension,
    .provider = find_provider,
    .tool = describe_tool,
    .type_output = type_output,
    .http = request_queue,
    .end_stream = request_end_stream,
    .retry = request_retry,
    .call_tool = call_queue,
    .limit = limit,
    .spend = spend,
    .spent = spent,
    .observed = observed,
    .emit = emit,
    .wanted = wanted,
    .output = output,
    .finish = run_finish,
};
