#include "editor/outline.h"

#include "runner/model.h"
#include "schema/shape.h"

#include <stdlib.h>

/* Fields below this have no port of their own. A reference can still reach them. */
enum { FIELD_DEPTH = 3 };

static void write_type(buf *out, shape of)
{
    buf name = {0};
    shape_write_name(&name, of);
    json_put_string(out, "type", buf_str(&name));
    out->failed |= name.failed;
    buf_free(&name);
}

static void write_fields(buf *out, shape of, const json *document, unsigned depth)
{
    buf scratch = {0};
    buf_putc(out, '[');
    JSON_EACH (property, depth ? json_get(document, "properties") : NULL) {
        str name = json_string(json_key(property), &scratch);
        shape field;
        shape_member(&field, of, name, NULL);
        json_write_comma(out);
        buf_putc(out, '{');
        json_put_string(out, "name", name);
        write_type(out, field);
        json_write_key(out, "fields");
        write_fields(out, field, property, depth - 1);
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
    out->failed |= scratch.failed;
    buf_free(&scratch);
}

/* Under `forEach` a port is a list of what `schema_text` describes. */
static void write_port(buf *out, str name, str schema_text, bool is_list)
{
    schema *type = NULL;
    out->failed |= schema_text.len && schema_compile(&type, schema_text, NULL);
    json_write_comma(out);
    buf_putc(out, '{');
    json_put_string(out, "name", name);
    write_type(out, is_list ? shape_list(shape_of(type)) : shape_of(type));
    json_put_raw(out, "schema", is_list ? STR("") : schema_text);
    json_write_key(out, "fields");
    write_fields(out, shape_of(type), type && !is_list ? schema_document(type) : NULL, FIELD_DEPTH);
    buf_putc(out, '}');
    schema_free(type);
}

void outline_write_outputs(buf *out, const tenon_node_type *type, const tenon_node *node)
{
    buf_putc(out, '[');
    for (const tenon_port *port = type->outputs; port < type->outputs + type->output_count; port++)
        write_port(out, str_of(port->name), tenon_node_output_type(node, port->name), false);
    buf_putc(out, ']');
}

static void write_inputs(buf *out, const pipeline *p)
{
    const schema *inputs = p ? p->input_schema : NULL;
    json_write_key(out, "inputs");
    write_fields(out, shape_of(inputs), inputs ? schema_document(inputs) : NULL, FIELD_DEPTH);
}

static void write_node(buf *out, const step *s)
{
    json_write_comma(out);
    json_write_string(out, s->id);
    buf_puts(out, ":{");
    if (s->type) {
        buf_puts(out, "\"inputs\":[");
        for (size_t i = 0; i < s->type->input_count; i++)
            write_port(out, str_of(s->type->inputs[i].name), str_of(s->type->inputs[i].schema),
                       false);
        buf_putc(out, ']');
    } else {
        write_inputs(out, s->child);
    }
    buf_puts(out, ",\"outputs\":[");
    for (size_t i = 0; i < s->output_count; i++) {
        str name = s->outputs[i].name;
        str type = s->node   ? tenon_node_output_type(s->node, name.ptr)
                   : s->type ? str_of(s->type->outputs[i].schema)
                             : STR("");
        write_port(out, name, type, s->each != NULL);
    }
    buf_puts(out, "]}");
}

void outline_write(buf *out, const pipeline *p)
{
    write_inputs(out, p);
    buf_puts(out, ",\"nodes\":{");
    for (size_t i = 0; p && i < p->node_count; i++)
        write_node(out, &p->nodes[i]);
    buf_putc(out, '}');
}

/* ---- One node and what it needs ---- */

/* The hooks that a step names. */
static void mark_hooks(bool *tools, const step *s)
{
    for (size_t port = 0; s->type && port < s->type->input_count; port++) {
        if (!(s->type->inputs[port].flags & TENON_PORT_HOOK) || !s->given[port])
            continue;
        const step *hook = table_get(&s->owner->tools_by_name, json_inner(s->given[port]->at));
        if (hook)
            tools[hook->index] = true;
    }
}

/* A hook whose node is left out must go too, or it would be offered to the models. */
static bool mark_needs(bool *nodes, bool *tools, const step *wanted)
{
    const pipeline *p = wanted->owner;
    const step **queue = malloc(p->node_count * sizeof *queue);
    if (!queue)
        return false;
    size_t count = 0;
    queue[count++] = wanted;
    nodes[wanted->index] = true;
    for (size_t i = 0; i < count; i++) {
        mark_hooks(tools, queue[i]);
        for (const edge *e = queue[i]->waits_for; e; e = e->next_from) {
            if (!nodes[e->to->index])
                queue[count++] = e->to;
            nodes[e->to->index] = true;
        }
    }
    for (size_t i = 0; i < p->tool_count; i++) {
        tools[i] |= !p->tools[i].is_hook;
        mark_hooks(tools, &p->tools[i]);
    }
    free(queue);
    return true;
}

static void write_marked(buf *out, const char *key, const step *steps, size_t count,
                         const bool *marks)
{
    json_write_key(out, key);
    buf_putc(out, '{');
    for (size_t i = 0; i < count; i++)
        if (marks[i])
            json_put_member(out, steps[i].definition);
    buf_putc(out, '}');
}

bool outline_write_part(buf *out, const pipeline *p, str node)
{
    const step *wanted = p ? table_get(&p->nodes_by_id, node) : NULL;
    if (!wanted)
        return false;
    bool *marks = calloc(p->node_count + p->tool_count, sizeof *marks);
    bool marked = marks && mark_needs(marks, marks + p->node_count, wanted);
    out->failed |= !marked;
    buf_putc(out, '{');
    JSON_EACH (section, marked ? p->source.root : NULL) {
        const json *key = json_key(section);
        if (json_string_is(key, "nodes"))
            write_marked(out, "nodes", p->nodes, p->node_count, marks);
        else if (json_string_is(key, "tools"))
            write_marked(out, "tools", p->tools, p->tool_count, marks + p->node_count);
        else if (!json_string_is(key, "outputs"))
            json_put_member(out, section);
    }
    buf_putc(out, '}');
    free(marks);
    return true;
}
