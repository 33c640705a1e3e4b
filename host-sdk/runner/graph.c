/* Binds each reference to what it reads. That gives the slots of a run, and the edges. */
#include "base/suggest.h"
#include "runner/journal/mask.h"
#include "runner/model.h"

#include <stdlib.h>

bool graph_add_edge(step *from, step *to, const json *at, str written)
{
    edge *added = pipeline_alloc(from->owner, 1, sizeof *added);
    if (!added)
        return false;
    *added = (edge){from->waits_for, to->followers, from, to, at, written, false};
    from->waits_for = to->followers = added;
    from->wait_count++;
    return true;
}

static step *find_node(pipeline *p, str id, const json *at, str written)
{
    step *node = table_get(&p->nodes_by_id, id);
    if (node)
        return node;
    suggestion near = {.wrong = id};
    static const char *const roots[] = {"inputs", "env", "args", "item"};
    for (size_t i = 0; i < p->node_count && p->source.faults->count < FAULTS_LISTED; i++)
        suggest_consider(&near, p->nodes[i].id);
    for (size_t i = 0; i < COUNT(roots) && written.len; i++)
        suggest_consider(&near, str_of(roots[i]));
    source_fault_in(&p->source, at, written, "there is no node \"%.*s\"" SUGGEST_FORMAT,
                    STR_ARG(id), SUGGEST_ARG(near));
    return NULL;
}

/* NULL unless it has exactly one. */
static const char *main_output(const step *node)
{
    const char *found = NULL;
    for (size_t i = 0; node->type && i < node->type->output_count; i++) {
        if (!(node->type->outputs[i].flags & TENON_PORT_MAIN))
            continue;
        if (found)
            return NULL;
        found = node->type->outputs[i].name;
    }
    return found;
}

static void unknown_output(pipeline *p, const reference *r, const step *node, str name)
{
    suggestion near = {.wrong = name};
    buf names = {0};
    for (size_t i = 0; i < node->output_count; i++)
        suggest_consider(&near, node->outputs[i].name);
    for (size_t i = 0; i < node->output_count && !near.best.len; i++)
        buf_printf(&names, "%s%s", i ? ", " : "; it has ", node->outputs[i].name.ptr);
    if (!near.best.len && name.len && main_output(node))
        buf_printf(&names, " (for a field of its result, write ${%s.%s.%.*s})", node->id.ptr,
                   main_output(node), STR_ARG(name));
    if (str_is(name, "error"))
        REFERENCE_FAULT(&p->source, r, "give \"%s\" \"onError: continue\" to read its error",
                        node->id.ptr);
    else if (!name.len)
        REFERENCE_FAULT(&p->source, r, "name one of the outputs of \"%s\" after a dot%s",
                        node->id.ptr, buf_cstr(&names));
    else
        REFERENCE_FAULT(&p->source, r, "\"%s\" has no output \"%.*s\"" SUGGEST_FORMAT "%s",
                        node->id.ptr, STR_ARG(name), SUGGEST_ARG(near), buf_cstr(&names));
    buf_free(&names);
}

/* The last is its error. Past that, there is none of this name. */
static size_t find_output(const step *node, str name)
{
    const output *of_child = node->child ? table_get(&node->child->ports_by_name, name) : NULL;
    if (of_child)
        return (size_t)(of_child - node->child->ports);
    size_t port = node->child ? node->output_count : 0;
    while (port <= node->output_count && !str_eq(node->outputs[port].name, name))
        port++;
    return port;
}

static void bind_output(pipeline *p, const reference *r, term *t, step *node)
{
    str name = t->path ? t->path->name : STR("");
    size_t port = find_output(node, name);
    if (!t->path || port >= node->output_count + node->continues) {
        unknown_output(p, r, node, name);
        return;
    }
    if (!node->outputs[port].slot)
        node->outputs[port].slot = p->slot_count++;
    t->node = node;
    t->port = port;
    t->slot = node->outputs[port].slot;
    t->path = t->path->next;
}

/* Digits alone are left, as a name in the place of a number would break the JSON around it. */
static void note_secret(pipeline *p, const term *variable)
{
    str value = json_string_copy(variable->value, &p->memory);
    if (!mask_suits(variable->name, value) || mask_is_url(value) ||
        !value.ptr[strspn(value.ptr, "0123456789")])
        return;
    if (!p->secrets && !(p->secrets = pipeline_alloc(p, 1, sizeof *p->secrets)))
        return;
    for (const masked *known = p->secrets->first; known; known = known->next)
        if (str_eq(known->variable, variable->name))
            return;
    mask_add(p->secrets, variable->name, value);
    p->memory.failed |= p->secrets->memory.failed;
}

/* `reader` is NULL for the pipeline's outputs. */
static void bind_term(pipeline *p, step *reader, const reference *r, term *t)
{
    bool in_tool = reader && reader->is_tool;
    if (t->kind == TERM_ENV && reader)
        note_secret(p, t);
    if (t->kind == TERM_ARGS && !in_tool)
        REFERENCE_FAULT(&p->source, r, "only a tool has ${args}; a node reads ${inputs}");
    if (t->kind == TERM_ITEM && !(reader && reader->each))
        REFERENCE_FAULT(&p->source, r, "only a node with \"forEach\" has ${item}");
    else if (t->kind == TERM_ITEM)
        t->slot = reader->list_slot;
    step *node = t->kind == TERM_NODE ? find_node(p, t->name, r->at, r->text) : NULL;
    if (!node)
        return;
    if (in_tool) {
        REFERENCE_FAULT(&p->source, r,
                        "a tool cannot read a node; it can read ${args}, ${inputs} and ${env}");
        return;
    }
    if (reader)
        graph_add_edge(reader, node, r->at, r->text);
    if (node->outputs)
        bind_output(p, r, t, node);
}

static void bind_all(pipeline *p, step *reader, const reference_list *list)
{
    for (const reference *r = list->first; r; r = r->next)
        for (term *t = r->terms; t; t = t->next)
            bind_term(p, reader, r, t);
}

static void count_readers(pipeline *p, const reference_list *list)
{
    for (const reference *r = list->first; r; r = r->next)
        for (const term *t = r->terms; t; t = t->next)
            p->slot_readers[t->slot] += t->kind == TERM_INPUTS || t->node;
}

static void add_need(step *s, const json *name)
{
    pipeline *p = s->owner;
    if (!json_is(name, JSON_STRING)) {
        source_fault(&p->source, name, "\"needs\" is a list of the ids of nodes");
        return;
    }
    step *needed = find_node(p, json_string_copy(name, &p->memory), name, STR(""));
    if (needed && graph_add_edge(s, needed, name, STR("")))
        s->waits_for->is_need = true;
}

static void read_needs(step *s)
{
    const json *needs = json_get(s->definition, "needs");
    if (json_is(needs, JSON_ARRAY)) {
        JSON_EACH (name, needs)
            add_need(s, name);
    } else if (json_is_set(needs)) {
        add_need(s, needs);
    }
}

/* ---- Cycles ---- */

typedef struct visit {
    const edge *next;   /* the next of its edges to follow */
    const step *parent; /* the step that led here */
    const step *child;  /* the step that it has led to */
    enum { UNSEEN, OPEN, DONE } state;
} visit;

static void refuse_cycle(pipeline *p, const visit *visits, const edge *closing)
{
    enum { SHOWN = 8 };
    buf chain = {0};
    const step *s = closing->to;
    for (size_t i = 0; s != closing->from && i < SHOWN; i++, s = visits[s->index].child)
        buf_printf(&chain, "%s -> ", s->id.ptr);
    source_fault_in(&p->source, closing->at, closing->written, "%s in a cycle: %s -> %s%s%s",
                    closing->from->is_tool ? "tools call each other" : "nodes wait for each other",
                    closing->from->id.ptr, buf_cstr(&chain), s == closing->from ? "" : "... -> ",
                    closing->from->id.ptr);
    buf_free(&chain);
}

/* Depth first, with the path kept in `visits`, as a chain may be longer than the stack is deep. */
static void explore(pipeline *p, visit *visits, const step *start)
{
    visits[start->index] = (visit){.next = start->waits_for, .state = OPEN};
    for (const step *at = start; at;) {
        visit *here = &visits[at->index];
        const edge *e = here->next;
        if (!e) {
            here->state = DONE;
            at = here->parent;
            continue;
        }
        here->next = e->next_from;
        visit *there = &visits[e->to->index];
        if (there->state == OPEN) {
            refuse_cycle(p, visits, e);
        } else if (there->state == UNSEEN) {
            *there = (visit){.next = e->to->waits_for, .parent = at, .state = OPEN};
            at = here->child = e->to;
        }
    }
}

void graph_refuse_cycles(pipeline *p, step *steps, size_t count)
{
    visit *visits = calloc(count + 1, sizeof *visits);
    if (!visits) {
        source_no_memory(&p->source);
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (visits[i].state == UNSEEN)
            explore(p, visits, &steps[i]);
    free(visits);
}

/* ---- The whole graph ---- */

/* So that they start in the file's order. */
static void reverse_followers(step *s)
{
    edge *rest = s->followers;
    s->followers = NULL;
    for (edge *e; (e = rest); s->followers = e) {
        rest = e->next_to;
        e->next_to = s->followers;
    }
}

void graph_build(pipeline *p)
{
    p->slot_count = INPUTS_SLOT + 1;
    for (size_t i = 0; i < p->node_count; i++) {
        if (p->nodes[i].each)
            p->nodes[i].list_slot = p->slot_count++;
        bind_all(p, &p->nodes[i], &p->nodes[i].references);
        read_needs(&p->nodes[i]);
    }
    for (size_t i = 0; i < p->node_count; i++)
        reverse_followers(&p->nodes[i]);
    for (size_t i = 0; i < p->tool_count; i++)
        bind_all(p, &p->tools[i], &p->tools[i].references);
    bind_all(p, NULL, &p->output_references);
    graph_refuse_cycles(p, p->nodes, p->node_count);

    p->slot_readers = pipeline_alloc(p, p->slot_count, sizeof *p->slot_readers);
    if (!p->slot_readers)
        return;
    for (size_t i = 0; i < p->node_count; i++)
        count_readers(p, &p->nodes[i].references);
    for (size_t i = 0; i < p->tool_count; i++)
        count_readers(p, &p->tools[i].references);
    count_readers(p, &p->output_references);
}
