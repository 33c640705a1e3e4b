#include "runner/provenance.h"

#include "runner/graph.h"

#include <stdlib.h>

/* The inputs of a pipeline that a model gives: all, the one that `key` names, or none. */
typedef struct given {
    bool all;
    const json *key;
} given;

static bool reads_model(const template *t)
{
    for (const term *of = t && t->reference ? t->reference->terms : NULL; of; of = of->next)
        if (of->kind == TERM_ARGS || of->from_model)
            return true;
    for (const template *child = t ? t->children : NULL; child; child = child->next)
        if (reads_model(child))
            return true;
    return false;
}

static bool gives_model(const step *node, size_t port)
{
    for (size_t i = 0; node->type && i < node->type->input_count; i++)
        if (node->type->inputs[i].flags & TENON_PORT_PROVIDERS)
            return true;
    const template *written = node->child ? node->child->outputs->children : NULL;
    for (; written && port; port--)
        written = written->next;
    return reads_model(written ? written : graph_passed_through(node));
}

/* Returns whether it marked any. `each` is what the items come from. */
static bool mark_terms(const reference_list *list, const template *each, given inputs)
{
    bool marked = false;
    for (const reference *r = list->first; r; r = r->next) {
        for (term *t = r->terms; t; t = t->next) {
            if (t->from_model)
                continue;
            if (t->kind == TERM_INPUTS)
                t->from_model =
                    inputs.all ||
                    (inputs.key && (!t->path || json_string_eq(inputs.key, t->path->name)));
            else if (t->kind == TERM_ITEM)
                t->from_model = reads_model(each);
            else if (t->node)
                t->from_model = gives_model(t->node, t->port);
            marked |= t->from_model;
        }
    }
    return marked;
}

static void mark_pipeline(pipeline *p, given inputs);

static void mark_child(const step *s)
{
    if (s->passes_args)
        mark_pipeline(s->child, (given){.all = true});
    for (const template *input = s->inputs.children; s->child && input; input = input->next)
        if (reads_model(input))
            mark_pipeline(s->child, (given){.key = json_key(input->at)});
}

static bool mark_step(const step *s, given inputs)
{
    bool marked = false;
    while (mark_terms(&s->references, s->each, inputs))
        marked = true;
    if (marked)
        mark_child(s);
    return marked;
}

static void mark_pipeline(pipeline *p, given inputs)
{
    /* A stack of the nodes to look at again, each of which is on it at most once. */
    struct pending {
        const step *node;
        bool is_listed; /* the node with this index */
    } *pending = calloc(p->node_count + 1, sizeof *pending);
    if (!pending) {
        source_no_memory(&p->source);
        return;
    }
    for (size_t i = 0; i < p->node_count; i++)
        pending[i] = (struct pending){&p->nodes[p->node_count - 1 - i], true};
    for (size_t count = p->node_count; count;) {
        const step *s = pending[--count].node;
        pending[s->index].is_listed = false;
        for (const edge *e = mark_step(s, inputs) ? s->followers : NULL; e; e = e->next_to) {
            if (!pending[e->from->index].is_listed)
                pending[count++].node = e->from;
            pending[e->from->index].is_listed = true;
        }
    }
    free(pending);
    for (size_t i = 0; i < p->tool_count; i++)
        mark_step(&p->tools[i], inputs);
    mark_terms(&p->output_references, NULL, inputs);
}

void provenance_mark(pipeline *p)
{
    for (size_t i = 0; i < p->tool_count; i++)
        mark_child(&p->tools[i]);
    mark_pipeline(p, (given){0});
}
