/* Prepares each step's node with the inputs that are known at load. */
#include "base/error.h"
#include "runner/model.h"

#include <stdio.h>
#include <stdlib.h>

static uint64_t bit(size_t port)
{
    return (uint64_t)1 << port;
}

static uint64_t ports_with(const tenon_node_type *type, uint32_t flag)
{
    uint64_t mask = 0;
    for (size_t port = 0; port < type->input_count; port++)
        mask |= type->inputs[port].flags & flag ? bit(port) : 0;
    return mask;
}

static uint64_t unknown_inputs(const step *s)
{
    uint64_t mask = s->owner->providers_unknown ? ports_with(s->type, TENON_PORT_PROVIDERS) : 0;
    for (size_t port = 0; port < s->type->input_count; port++)
        mask |= s->given[port] && !template_is_known(s->given[port]) ? bit(port) : 0;
    return mask;
}

static uint64_t unread_outputs(const step *s)
{
    uint64_t mask = 0;
    for (size_t port = 0; port < s->type->output_count; port++) {
        bool read = s->is_tool ? s->type->outputs[port].flags & TENON_PORT_MAIN
                               : s->owner->options.report || s->outputs[port].slot;
        mask |= read ? 0 : bit(port);
    }
    return mask;
}

/* The part of a list input that is tried, once the items before it have been told of. */
typedef struct list_tail {
    size_t port;
    str text; /* empty: every input is as written */
} list_tail;

static tenon_status write_constants(buf *out, const step *s, uint64_t unknown, list_tail tail,
                                    tenon_error *err)
{
    buf_putc(out, '{');
    for (size_t port = 0; port < s->type->input_count; port++) {
        if (!s->given[port] || (unknown & bit(port)))
            continue;
        json_write_key(out, s->type->inputs[port].name);
        if (tail.text.len && port == tail.port) {
            buf_putc(out, '[');
            buf_add(out, tail.text);
            continue;
        }
        tenon_status status = render(out, s->given[port], &(frame){0}, err);
        if (status) {
            out->len = 0;
            json_pointer_add(out, str_of(s->type->inputs[port].name));
            error_under(err, buf_str(out));
            return status;
        }
    }
    buf_putc(out, '}');
    return out->failed ? error_no_memory(err) : TENON_OK;
}

static tenon_status try_prepare(tenon_node **out, const step *s, uint64_t unknown, list_tail tail,
                                tenon_error *err)
{
    tenon_node_options options = {
        .size = sizeof options,
        .as_tool = s->is_tool,
        .late_inputs = unknown & ports_with(s->type, TENON_PORT_SETUP),
        .unread_outputs = unread_outputs(s),
    };
    buf constants = {0};
    tenon_status status = write_constants(&constants, s, unknown, tail, err);
    if (!status)
        status =
            tenon_node_new(out, s->owner->scope, s->type->name, buf_str(&constants), &options, err);
    buf_free(&constants);
    return status;
}

/* The input that a path starts at, or the count of them. */
static size_t input_at(const tenon_node_type *type, const char *path)
{
    str name = *path ? (str){path + 1, strcspn(path + 1, "/")} : STR("");
    size_t port = 0;
    while (port < type->input_count && !str_is(name, type->inputs[port].name))
        port++;
    return port;
}

/* Where the index stands in a path that leads into an item of this input; else NULL. */
static const char *index_in(const tenon_node_type *type, size_t port, const char *path)
{
    const char *slash = input_at(type, path) == port ? strchr(path + 1, '/') : NULL;
    return slash && is_digit(slash[1]) ? slash + 1 : NULL;
}

/* Tools and fields are right or wrong one by one, so the items after a faulty one can be tried
 * without it. `err` is the fault that has been told. */
static void check_later_items(const step *s, size_t port, uint64_t unknown, tenon_error err)
{
    pipeline *p = s->owner;
    const tenon_port *input = &s->type->inputs[port];
    const char *index = index_in(s->type, port, err.path);
    if (!index || !(input->flags & (TENON_PORT_TOOLS | TENON_PORT_SCHEMA)))
        return;
    const json *list = evaluate(p, s->given[port]);
    size_t start = strtoul(index, NULL, 10) + 1;
    for (const json *item; json_is(list, JSON_ARRAY) && (item = json_at(list, start)) &&
                           p->source.faults->count < FAULTS_LISTED;) {
        tenon_node *node = NULL;
        list_tail tail = {port, str_between(item->text, str_end(json_text(list)))};
        tenon_status status = try_prepare(&node, s, unknown, tail, &err);
        tenon_node_free(node);
        if (!status || !(index = index_in(s->type, port, err.path)))
            return;
        char *rest;
        start += strtoul(index, &rest, 10);
        tenon_error placed = err;
        snprintf(placed.path, sizeof placed.path, "/%s/%zu%s", input->name, start++, rest);
        source_error(&p->source, s->inputs.at, status, &placed);
    }
}

/* A node stops at its first fault. Taking that input as unknown brings out the next fault, and in
 * the end a node whose output types can be checked. */
static void prepare(step *s)
{
    if (!s->type || !s->outputs)
        return;
    s->keyless = providers_find_keyless(s);
    const json *base = json_is(s->inputs.at, JSON_OBJECT) ? s->inputs.at : json_key(s->definition);
    for (uint64_t unknown = unknown_inputs(s);;) {
        tenon_error err = {0};
        tenon_status status = try_prepare(&s->node, s, unknown, (list_tail){0}, &err);
        if (!status)
            return;
        source_error(&s->owner->source, base, status, &err);
        size_t culprit = input_at(s->type, err.path);
        if (culprit == s->type->input_count || (unknown & bit(culprit)))
            return;
        if (s->given[culprit])
            check_later_items(s, culprit, unknown, err);
        unknown |= bit(culprit);
    }
}

void steps_prepare(pipeline *p)
{
    for (size_t i = 0; i < p->tool_count; i++)
        prepare(&p->tools[i]);
    for (size_t i = 0; i < p->node_count; i++)
        prepare(&p->nodes[i]);
}
