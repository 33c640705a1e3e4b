/* Checking a node's inputs against its ports. */
#include "src/node.h"

str value_on_one_line(const json *value, arena *memory)
{
    if (!(value->flags & JSON_SPACED))
        return json_text(value);
    buf text = {0};
    json_write(&text, value);
    memory->failed |= text.failed;
    str copy = arena_copy(memory, buf_str(&text));
    buf_free(&text);
    return copy;
}

static tenon_status unknown_input(const tenon_node_type *type, str name, tenon_error *err)
{
    suggestion near = {.wrong = name};
    for (size_t i = 0; i < type->input_count; i++)
        suggest_consider(&near, str_of(type->inputs[i].name));
    error_set(err, TENON_INVALID, "%s has no input \"%.*s\"" SUGGEST_FORMAT, type->name,
              STR_ARG(name), SUGGEST_ARG(near));
    return json_error_under(TENON_INVALID, name, err);
}

static tenon_status read_input(str *values, node_kind *kind, str name, const json *value,
                               arena *memory, tenon_error *err)
{
    const tenon_node_type *type = &kind->type;
    size_t port = port_find(type->inputs, type->input_count, name);
    if (port == type->input_count)
        return unknown_input(type, name, err);
    const schema *port_type = NULL;
    tenon_status status = kind_input_schema(&port_type, kind, port, err);
    if (status)
        return status;
    status = port_type ? schema_require(port_type, value, err) : TENON_OK;
    bool optional = !(type->inputs[port].flags & TENON_PORT_REQUIRED);
    if (status == TENON_INVALID && optional && json_is(value, JSON_NULL)) {
        values[port] = (str){0};
        return TENON_OK;
    }
    if (status)
        return json_error_under(status, name, err);
    values[port] = value_on_one_line(value, memory);
    return TENON_OK;
}

tenon_status inputs_read(str *values, const tenon_node *node, str text, arena *memory,
                         tenon_error *err)
{
    if (!text.len)
        return TENON_OK;
    json_doc *doc = &node->scope->host->doc;
    const json *root = json_read(doc, text, JSON_STRICT);
    if (!root) {
        tenon_error why;
        tenon_status status = json_error(doc, text, &why);
        return error_set(err, status, "cannot read the inputs as JSON: %s", why.message);
    }
    if (!json_is(root, JSON_OBJECT))
        return error_set(err, TENON_INVALID, "the inputs must be an object, not %s",
                         json_type_name(json_type_of(root)));
    tenon_status status = TENON_OK;
    buf scratch = {0};
    for (const json *value = json_first(root); value && !status; value = json_next(root, value)) {
        str name = json_string(json_key(value), &scratch);
        status = read_input(values, node->kind, name, value, memory, err);
    }
    if (scratch.failed || memory->failed)
        status = error_no_memory(err);
    buf_free(&scratch);
    return status;
}

tenon_status inputs_require(const str *values, const node_kind *kind, tenon_error *err)
{
    for (size_t i = 0; i < kind->type.input_count; i++) {
        const tenon_port *port = &kind->type.inputs[i];
        if (!values[i].len && port->flags & TENON_PORT_REQUIRED)
            return error_set(err, TENON_INVALID, "%s needs the input \"%s\"", kind->type.name,
                             port->name);
    }
    return TENON_OK;
}
