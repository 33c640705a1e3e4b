#include "src/node.h"

#include "src/run.h"

#include <stdlib.h>

enum { MAX_VARIANTS = 16 };

static tenon_node *node_alloc(tenon_scope *scope, node_kind *kind)
{
    tenon_node *node = calloc(1, sizeof *node);
    if (!node)
        return NULL;
    node->scope = scope;
    node->kind = kind;
    node->inputs = arena_alloc(&node->memory, kind->type.input_count, sizeof *node->inputs);
    node->output_types =
        arena_alloc(&node->memory, kind->type.output_count, sizeof *node->output_types);
    if (node->memory.failed) {
        arena_free(&node->memory);
        free(node);
        return NULL;
    }
    return node;
}

static tenon_status prepare(tenon_node *node, tenon_error *err)
{
    if (node->memory.failed)
        return error_no_memory(err);
    const tenon_node_type *type = &node->kind->type;
    if (!type->prepare)
        return TENON_OK;
    tenon_error why = {.message = "the node refuses these inputs"};
    tenon_status status = type->prepare(&node->prepared, &host_api, node, node->inputs,
                                        node->options.late_inputs, &why);
    node->is_prepared = !status;
    if (status && err)
        *err = why;
    return status;
}

tenon_status tenon_node_new(tenon_node **out, tenon_scope *scope, const char *type,
                            tenon_str inputs, const tenon_node_options *options, tenon_error *err)
{
    node_kind *kind = registry_find_kind(&scope->host->registry, type, err);
    if (!kind)
        return TENON_NOT_FOUND;
    tenon_node *node = node_alloc(scope, kind);
    if (!node)
        return error_no_memory(err);
    copy_sized(&node->options, sizeof node->options, options);
    node->options.late_inputs &= kind->setup_inputs;
    node->tool_count = scope->tool_count;
    str text = arena_copy(&node->memory, inputs);
    tenon_status status = inputs_read(node->inputs, node, text, &node->memory, err);
    if (!status)
        status = prepare(node, err);
    if (status) {
        tenon_node_free(node);
        return status;
    }
    list_append(&scope->nodes, &node->link);
    *out = node;
    return TENON_OK;
}

void tenon_node_free(tenon_node *node)
{
    if (!node)
        return;
    for (list_link *link; (link = list_shift(&node->variants));)
        node_release(OWNER(link, tenon_node, link));
    const tenon_node_type *type = &node->kind->type;
    if (node->is_prepared && type->release)
        type->release(node->prepared);
    for (size_t i = 0; i < type->output_count; i++)
        schema_free(node->output_types[i]);
    list_remove(&node->link);
    arena_free(&node->memory);
    free(node);
}

tenon_str tenon_node_output_type(const tenon_node *node, const char *port)
{
    const tenon_node_type *type = &node->kind->type;
    size_t i = port_find(type->outputs, type->output_count, str_of(port));
    if (i == type->output_count)
        return (str){0};
    if (node->output_types[i])
        return json_text(schema_document(node->output_types[i]));
    return str_of(type->outputs[i].schema ? type->outputs[i].schema : "{}");
}

static bool has_setup(const tenon_node *node, const str *inputs)
{
    for (uint64_t left = node->kind->setup_inputs; left; left &= left - 1) {
        int i = __builtin_ctzll(left);
        str own = node->inputs[i];
        if (own.len != inputs[i].len || (own.ptr != inputs[i].ptr && !str_eq(own, inputs[i])))
            return false;
    }
    return true;
}

static tenon_status add_variant(tenon_node *node, const str *inputs, tenon_error *err)
{
    tenon_node *variant = node_alloc(node->scope, node->kind);
    if (!variant)
        return error_no_memory(err);
    variant->options = node->options;
    variant->options.late_inputs = 0;
    variant->tool_count = node->tool_count;
    for (size_t i = 0; i < node->kind->type.input_count; i++) {
        bool given = node->kind->setup_inputs & port_bit(i) && inputs[i].ptr != node->inputs[i].ptr;
        variant->inputs[i] = given ? arena_copy(&variant->memory, inputs[i]) : node->inputs[i];
    }
    tenon_status status = prepare(variant, err);
    if (status) {
        tenon_node_free(variant);
        return status;
    }
    if (node->variant_count == MAX_VARIANTS) {
        tenon_node *oldest = OWNER(node->variants.last, tenon_node, link);
        list_remove(&oldest->link);
        node_release(oldest);
    } else {
        node->variant_count++;
    }
    variant->holds = 1;
    list_prepend(&node->variants, &variant->link);
    return TENON_OK;
}

tenon_status node_acquire(tenon_node **out, tenon_node *node, const str *inputs, tenon_error *err)
{
    if (!node->options.late_inputs && has_setup(node, inputs)) {
        *out = node;
        return TENON_OK;
    }
    list_link *link = node->variants.first;
    while (link && !has_setup(OWNER(link, tenon_node, link), inputs))
        link = link->next;
    if (link) {
        list_remove(link);
        list_prepend(&node->variants, link);
    } else {
        tenon_status status = add_variant(node, inputs, err);
        if (status)
            return status;
    }
    *out = OWNER(node->variants.first, tenon_node, link);
    (*out)->holds++;
    return TENON_OK;
}

void node_release(tenon_node *node)
{
    if (node->holds && --node->holds == 0)
        tenon_node_free(node);
}
