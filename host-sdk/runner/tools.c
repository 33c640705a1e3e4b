/* Which steps name which tools, and the tools' entry into the scope. */
#include "runner/model.h"

static void note_use(step *user, step *tool, const json *at, uint32_t flags)
{
    tool->is_hook |= (flags & TENON_PORT_HOOK) != 0;
    if (user->is_tool)
        graph_add_edge(user, tool, at, STR(""));
}

/* A name that is no tool's is for the node to refuse, as the scope may hold others. */
static void note_name(step *user, const json *name, const json *at, uint32_t flags)
{
    pipeline *p = user->owner;
    str text = json_string_copy(name, &p->memory);
    if (!(flags & TENON_PORT_TOOLS) || !str_ends(text, STR("*"))) {
        step *tool = table_get(&p->tools_by_name, text);
        if (tool)
            note_use(user, tool, at, flags);
        return;
    }
    text.len--;
    for (size_t i = 0; i < p->tool_count; i++)
        if (str_starts(p->tools[i].id, text) && !p->tools[i].is_hook)
            note_use(user, &p->tools[i], at, flags);
}

static void note_names(step *user, uint32_t flag)
{
    for (size_t port = 0; user->type && port < user->type->input_count; port++) {
        const template *given = user->given[port];
        if (!(user->type->inputs[port].flags & flag) || !given || !template_is_known(given))
            continue;
        const json *names = evaluate(user->owner, given);
        if (!json_is(names, JSON_ARRAY)) {
            note_name(user, names, given->at, flag);
            continue;
        }
        JSON_EACH (name, names)
            note_name(user, name, given->at, flag);
    }
}

static void note_all(pipeline *p, uint32_t flag)
{
    for (size_t i = 0; i < p->node_count; i++)
        note_names(&p->nodes[i], flag);
    for (size_t i = 0; i < p->tool_count; i++)
        note_names(&p->tools[i], flag);
}

/* As written, since a field list means more than its JSON Schema does. */
static const char *parameters_of(step *s)
{
    pipeline *from = s->owner;
    const json *written = s->parameters ? json_get(s->definition, "parameters") : NULL;
    if (!written && s->passes_args && s->child->input_schema) {
        from = s->child;
        written = json_get(from->source.root, "inputs");
    }
    const json *value = read_setting(from, written);
    return value ? arena_copy(&s->owner->memory, json_text(value)).ptr : NULL;
}

static const char *description_of(step *s)
{
    const json *value = read_setting(s->owner, json_get(s->definition, "description"));
    if (!value && s->child)
        value = json_get(s->child->source.root, "description");
    return json_string_copy(value, &s->owner->memory).ptr;
}

static void add_tool(step *s)
{
    tenon_tool tool = {
        .size = sizeof tool,
        .flags = TENON_TOOL_COMPOSED | (s->is_hook ? TENON_TOOL_HIDDEN : 0) |
                 (s->idempotent ? TENON_TOOL_IDEMPOTENT : 0) |
                 (s->needs_approval ? TENON_TOOL_NEEDS_APPROVAL : 0),
        .name = s->id.ptr,
        .description = description_of(s),
        .parameters = parameters_of(s),
        .call = tools_call,
        .user = s,
    };
    tenon_error err;
    tenon_status status = tenon_scope_add_tool(s->owner->scope, &tool, &err);
    if (status)
        source_error(&s->owner->source, s->definition, status, &err);
}

void tools_add(pipeline *p)
{
    note_all(p, TENON_PORT_HOOK);
    note_all(p, TENON_PORT_TOOLS);
    graph_refuse_cycles(p, p->tools, p->tool_count);
    for (size_t i = 0; i < p->tool_count; i++)
        add_tool(&p->tools[i]);
}
