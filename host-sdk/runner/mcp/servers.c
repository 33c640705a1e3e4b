#include "runner/mcp/servers.h"

#include "base/error.h"
#include "base/suggest.h"
#include "runner/journal/recording.h"
#include "runner/model.h"

#include <uv.h>

#define SEPARATOR "__"

typedef struct served_tool {
    const struct mcp_servers *servers;
    size_t server;
    const json *described;
} served_tool;

static bool is_served_by(const mcp_settings *server, str tool)
{
    return str_starts(tool, server->name) &&
           str_starts(str_after(tool, server->name.len), STR(SEPARATOR));
}

static const json *section_of(const pipeline *p)
{
    return json_get(p->source.root, "mcpServers");
}

void mcp_read_servers(pipeline *p, size_t file_number)
{
    const json *section = section_of(p);
    if (!source_expect(&p->source, section, JSON_OBJECT, "a map from names to servers"))
        return;
    struct mcp_servers *all =
        pipeline_alloc(p, 1, sizeof *all + json_count(section) * sizeof *all->items);
    JSON_EACH (definition, all ? section : NULL) {
        const mcp_settings *server = &all->items[all->count];
        if (!mcp_settings_read(&all->items[all->count], p, definition))
            continue;
        all->count++;
        for (size_t i = 0; i < p->tool_count; i++)
            if (is_served_by(server, p->tools[i].id))
                source_fault(&p->source, json_key(p->tools[i].definition),
                             "names that start with \"%s" SEPARATOR "\" belong to the MCP server",
                             server->name.ptr);
    }
    if (all && all->count) {
        all->file_number = file_number;
        p->mcp = all;
    }
}

void mcp_free(pipeline *p)
{
    if (!p->mcp || p->mcp->borrowed)
        return;
    mcp_worker_free(p->mcp->worker);
    p->mcp->worker = NULL;
    for (size_t i = 0; p->mcp->listings && i < p->mcp->count; i++) {
        buf_free(&p->mcp->listings[i].tools);
        buf_free(&p->mcp->listings[i].problem);
    }
}

static void call_tool(tenon_call *call, str arguments, void *user)
{
    const served_tool *tool = user;
    if (tool && tool->servers->worker)
        mcp_worker_call(tool->servers->worker, tool->server, tool->described, call, arguments);
    else
        tenon_call_fail(call, "internal", STR("the MCP server has not been started"));
}

static void cancel_tool(tenon_call *call, void *user)
{
    const served_tool *tool = user;
    if (tool->servers->worker)
        mcp_worker_cancel(tool->servers->worker, tool->server, call);
}

/* ---- The names that steps give ---- */

typedef void name_visitor(pipeline *p, str name, void *user);

/* `toolChoice` has no flag of its own, so with TENON_PORT_SETUP some of these name no tool. */
static void visit_step(const step *s, uint32_t flags, name_visitor *visit, void *user)
{
    pipeline *p = s->owner;
    for (size_t port = 0; s->type && port < s->type->input_count; port++) {
        const template *given = s->given[port];
        uint32_t has = s->type->inputs[port].flags;
        if (!(has & flags) || (has & TENON_PORT_SCHEMA) || !given || !template_is_known(given))
            continue;
        const json *value = evaluate(p, given);
        visit(p, json_string_copy(value, &p->memory), user);
        JSON_EACH (item, value)
            visit(p, json_string_copy(item, &p->memory), user);
    }
}

static void visit_names(pipeline *p, uint32_t flags, name_visitor *visit, void *user)
{
    for (size_t i = 0; i < p->node_count; i++)
        visit_step(&p->nodes[i], flags, visit, user);
    for (size_t i = 0; i < p->tool_count; i++)
        visit_step(&p->tools[i], flags, visit, user);
}

/* A pattern such as "fs__read*" matches a stand-in of that very name. One that is taken will do. */
static void add_stand_in(pipeline *p, str name, void *user)
{
    (void)user;
    tenon_tool tool = {.size = sizeof tool, .name = name.ptr, .call = call_tool};
    for (size_t i = 0; i < p->mcp->count; i++)
        if (is_served_by(&p->mcp->items[i], name))
            tenon_scope_add_tool(p->scope, &tool, NULL);
}

void mcp_add_stand_ins(pipeline *p)
{
    if (!p->mcp)
        return;
    visit_names(p, TENON_PORT_SETUP, add_stand_in, NULL);
    /* These are what "fs*" matches, and what a misspelt server's name comes near to. */
    for (size_t i = 0; i < p->mcp->count; i++) {
        buf all = {0};
        buf_printf(&all, "%s" SEPARATOR "*", p->mcp->items[i].name.ptr);
        add_stand_in(p, str_of(buf_cstr(&all)), NULL);
        buf_free(&all);
    }
}

/* ---- The real tools ---- */

static void note_hook(pipeline *p, str name, void *hooks)
{
    if (!table_put(hooks, name, p))
        source_no_memory(&p->source);
}

static bool selects(const json *selection, const json *name)
{
    JSON_EACH (item, selection)
        if (json_equal(item, name))
            return true;
    return selection && !json_is(selection, JSON_ARRAY);
}

/* A slip in `approval` would leave a tool unguarded. */
static void check_selection(pipeline *p, const json *selection, const json *tools)
{
    JSON_EACH (item, selection) {
        suggestion near = {.wrong = json_inner(item)};
        bool found = false;
        JSON_EACH (tool, tools) {
            const json *name = json_get(tool, "name");
            if (!name)
                continue;
            found |= json_equal(name, item);
            suggest_consider(&near, json_inner(name));
        }
        if (!found)
            source_fault(&p->source, item, "the server has no tool \"%.*s\"" SUGGEST_FORMAT,
                         STR_ARG(near.wrong), SUGGEST_ARG(near));
    }
}

static tenon_status add_tool(pipeline *p, served_tool *served, const table *hooks, tenon_error *err)
{
    const mcp_settings *server = &p->mcp->items[served->server];
    const json *name = json_get(served->described, "name");
    const json *parameters = json_get(served->described, "inputSchema");
    if (!json_inner(name).len)
        return error_set(err, TENON_INVALID, "it has no name");
    if (json_is_set(parameters) && !json_is(parameters, JSON_OBJECT))
        return error_set(err, TENON_INVALID, "its inputSchema is not an object");
    buf full = {0}, description = {0};
    buf_printf(&full, "%s" SEPARATOR, server->name.ptr);
    json_decode(&full, name);
    json_decode(&description, json_get(served->described, "description"));
    tenon_tool tool = {
        .size = sizeof tool,
        .flags = (table_get(hooks, buf_str(&full)) ? TENON_TOOL_HIDDEN : 0) |
                 (selects(server->approval, name) ? TENON_TOOL_NEEDS_APPROVAL : 0) |
                 (selects(server->idempotent, name) ? TENON_TOOL_IDEMPOTENT : 0),
        .name = buf_cstr(&full),
        .description = buf_cstr(&description),
        .parameters =
            json_is_set(parameters) ? arena_copy(&p->memory, json_text(parameters)).ptr : NULL,
        .call = call_tool,
        .cancel = cancel_tool,
        .user = served,
    };
    tenon_status status = full.failed || description.failed
                              ? error_no_memory(err)
                              : tenon_scope_add_tool(p->scope, &tool, err);
    buf_free(&full);
    buf_free(&description);
    return status;
}

static void refuse_server(pipeline *p, const mcp_settings *server, str problem)
{
    buf masked = {0};
    faults_mask(&masked, p->source.faults, problem);
    source_fault(&p->source, json_key(server->definition), "the MCP server \"%s\" %s",
                 server->name.ptr, buf_cstr(&masked));
    buf_free(&masked);
}

static void add_listed(pipeline *p, size_t index, str list, const table *hooks)
{
    const mcp_settings *server = &p->mcp->items[index];
    const json *tools = NULL;
    tenon_error err;
    if (json_load(&tools, &p->memory, list, &err)) {
        source_fault(&p->source, json_key(server->definition),
                     "cannot read the tools of the MCP server \"%s\": %s", server->name.ptr,
                     err.message);
        return;
    }
    check_selection(p, server->approval, tools);
    check_selection(p, server->idempotent, tools);
    served_tool *served = pipeline_alloc(p, json_count(tools), sizeof *served);
    buf left_out = {0};
    JSON_EACH (described, served ? tools : NULL) {
        *served = (served_tool){p->mcp, index, described};
        tenon_status status = add_tool(p, served++, hooks, &err);
        if (status == TENON_NO_MEMORY)
            source_no_memory(&p->source);
        else if (status)
            buf_printf(&left_out, "%sthe tool \"%.*s\" is left out: %s%s%s",
                       left_out.len ? "; " : "", STR_ARG(json_inner(json_get(described, "name"))),
                       err.path, *err.path ? ": " : "", err.message);
    }
    if (left_out.len)
        source_warn(&p->source, json_key(server->definition), "%s", buf_cstr(&left_out));
    buf_free(&left_out);
}

static void take_listing(pipeline *p, size_t index, const table *hooks)
{
    const mcp_listing *listing = p->mcp->listings ? &p->mcp->listings[index] : &(mcp_listing){0};
    const mcp_settings *server = &p->mcp->items[index];
    recording *record = p->options.recording;
    buf name = {0};
    buf_printf(&name, "mcp/%zu/%s", p->mcp->file_number, server->name.ptr);
    str list = recording_replays(record) ? recording_recall(record, buf_str(&name))
                                         : buf_str(&listing->tools);
    if (name.failed || listing->tools.failed || listing->problem.failed) {
        source_no_memory(&p->source);
    } else if (listing->problem.len || !list.len) {
        refuse_server(p, server,
                      listing->problem.len ? buf_str(&listing->problem)
                                           : STR("is not in the recording; record it again"));
    } else {
        recording_keep(record, buf_str(&name), list);
        add_listed(p, index, list, hooks);
    }
    buf_free(&name);
}

tenon_status mcp_start(pipeline *p, mcp_signal listed, tenon_error *err)
{
    struct mcp_servers *all = p->mcp;
    all->listings = arena_alloc(&p->memory, all->count, sizeof *all->listings);
    tenon_status status = all->listings
                              ? mcp_worker_start(&all->worker, all->items, all->count, err)
                              : error_no_memory(err);
    if (!status)
        mcp_worker_list(all->worker, all->listings, listed);
    return status;
}

static void post(void *semaphore)
{
    uv_sem_post(semaphore);
}

static bool start_and_wait(pipeline *p)
{
    tenon_error err;
    uv_sem_t listed;
    uv_sem_init(&listed, 0);
    tenon_status status = mcp_start(p, (mcp_signal){post, &listed}, &err);
    if (status)
        source_error(&p->source, section_of(p), status, &err);
    for (size_t i = 0; !status && i < p->mcp->count; i++)
        uv_sem_wait(&listed);
    uv_sem_destroy(&listed);
    return !status;
}

static bool borrow(pipeline *p)
{
    const pipeline *earlier = p->options.servers_from;
    while (earlier && !str_eq(earlier->identity, p->identity))
        earlier = earlier->next_file;
    if (!earlier || !earlier->mcp ||
        !str_eq(json_text(section_of(earlier)), json_text(section_of(p)))) {
        source_fault(&p->source, section_of(p), "this changed while the servers were starting");
        return false;
    }
    p->mcp->worker = earlier->mcp->worker;
    p->mcp->listings = earlier->mcp->listings;
    return p->mcp->borrowed = true;
}

void mcp_add_tools(pipeline *p)
{
    if (!p->mcp || p->options.leave_servers) {
        mcp_add_stand_ins(p);
        return;
    }
    if (!recording_replays(p->options.recording) &&
        !(p->options.servers_from ? borrow(p) : start_and_wait(p)))
        return;
    table hooks = {0};
    visit_names(p, TENON_PORT_HOOK, note_hook, &hooks);
    for (size_t i = 0; i < p->mcp->count; i++)
        take_listing(p, i, &hooks);
    table_free(&hooks);
}
