/* Prepares each step's node with the inputs that are known at load. */
#include "base/error.h"
#include "runner/model.h"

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

static tenon_status write_constants(buf *out, const step *s, uint64_t unknown, tenon_error *err)
{
    buf_putc(out, '{');
    for (size_t port = 0; port < s->type->input_count; port++) {
        if (!s->given[port] || (unknown & bit(port)))
            continue;
        json_write_key(out, s->type->inputs[port].name);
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

static tenon_status try_prepare(step *s, uint64_t unknown, tenon_error *err)
{
    tenon_node_options options = {
        .size = sizeof options,
        .as_tool = s->is_tool,
        .late_inputs = unknown & ports_with(s->type, TENON_PORT_SETUP),
        .unread_outputs = unread_outputs(s),
    };
    buf constants = {0};
    tenon_status status = write_constants(&constants, s, unknown, err);
    if (!status)
        status = tenon_node_new(&s->node, s->owner->scope, s->type->name, buf_str(&constants),
                                &options, err);
    buf_free(&constants);
    return status;
}

/* The bit of the input that a path starts at, or 0. */
static uint64_t input_at(const tenon_node_type *type, const char *path)
{
    str name = *path ? (str){path + 1, strcspn(path + 1, "/")} : STR("");
    for (size_t port = 0; port < type->input_count; port++)
        if (str_is(name, type->inputs[port].name))
            return bit(port);
    return 0;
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
        tenon_status status = try_prepare(s, unknown, &err);
        if (!status)
            return;
        source_error(&s->owner->source, base, status, &err);
        uint64_t culprit = input_at(s->type, err.path);
        if (!culprit || (unknown & culprit))
            return;
        unknown |= culprit;
    }
}

void steps_prepare(pipeline *p)
{
    for (size_t i = 0; i < p->tool_count; i++)
        prepare(&p->tools[i]);
    for (size_t i = 0; i < p->node_count; i++)
        prepare(&p->nodes[i]);
}
