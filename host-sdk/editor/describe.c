/* The calls that describe nodes and pipelines, and run nothing. */
#include "base/error.h"
#include "editor/draft.h"
#include "editor/outline.h"
#include "runner/catalog.h"

static const unsigned char openapi[] = {
#include "openapi.inc"
};

void answer_openapi(api_call *call)
{
    buf_add(&call->reply, (str){(const char *)openapi, sizeof openapi});
}

void answer_catalog(api_call *call)
{
    buf *out = &call->reply;
    buf_putc(out, '{');
    json_put_string(out, "version", str_of(tenon_version()));
    json_write_key(out, "nodes");
    catalog_write(out, call->api->host);
    json_put_raw(out, "provider", tenon_host_provider_schema(call->api->host));
    json_write_key(out, "file");
    pipeline_write_file_schema(out, call->api->host);
    buf_putc(out, '}');
}

static const tenon_node_type *find_type(const tenon_host *host, str name)
{
    const tenon_node_type *type;
    for (size_t i = 0; (type = tenon_host_node_type(host, i)) && !str_is(name, type->name); i++)
        continue;
    return type;
}

/* With no pipeline around it, a node's providers and tools cannot be known. */
static uint64_t write_known_inputs(buf *out, const tenon_node_type *type, const json *given)
{
    const uint32_t naming = TENON_PORT_PROVIDERS | TENON_PORT_TOOLS | TENON_PORT_HOOK;
    uint64_t unknown = 0;
    for (size_t i = 0; type && i < type->input_count; i++)
        unknown |= (uint64_t)((type->inputs[i].flags & naming) != 0) << i;
    buf_putc(out, '{');
    JSON_EACH (member, given) {
        bool known = true;
        for (size_t i = 0; type && i < type->input_count; i++)
            known &= !(unknown >> i & 1) || !json_string_is(json_key(member), type->inputs[i].name);
        if (known)
            json_put_member(out, member);
    }
    buf_putc(out, '}');
    return unknown;
}

void answer_ports(api_call *call)
{
    str uses = call_string(call, "uses");
    const tenon_node_type *type = find_type(call->api->host, uses);
    buf inputs = {0};
    tenon_node_options options = {
        .size = sizeof options,
        .late_inputs = write_known_inputs(&inputs, type, json_get(call->body, "with")),
    };
    tenon_error err;
    tenon_scope *scope = NULL;
    tenon_node *node = NULL;
    tenon_status status = inputs.failed ? error_no_memory(&err)
                                        : tenon_scope_new(&scope, call->api->host, NULL, &err);
    if (!status)
        status = tenon_node_new(&node, scope, uses.ptr, buf_str(&inputs), &options, &err);
    if (call_check(call, status, &err) && type) {
        buf_puts(&call->reply, "{\"outputs\":");
        outline_write_outputs(&call->reply, type, node);
        buf_putc(&call->reply, '}');
    }
    tenon_node_free(node);
    tenon_scope_free(scope);
    buf_free(&inputs);
}

void answer_check(api_call *call)
{
    draft d = {0};
    if (draft_read(&d, call)) {
        fault_list faults = {0};
        pipeline *p = draft_check(&d, call->api, &faults);
        if (learn_used_keys(call, p)) {
            buf_puts(&call->reply, "{\"faults\":");
            faults_write_json(&call->reply, &faults);
            outline_write(&call->reply, p);
            buf_putc(&call->reply, '}');
        }
        pipeline_free(p);
        faults_free(&faults);
    }
    draft_free(&d);
}
