#include "signature.h"

#include "base/error.h"

struct route_forms {
    tool_form tool;
    lowered_schema native;
    bool has_tool, has_native;
};

tenon_status signature_compile(signature *s, str source, tenon_error *err)
{
    s->forms = arena_alloc(&s->memory, s->route_count, sizeof *s->forms);
    return s->forms ? schema_compile(&s->schema, source, err) : error_no_memory(err);
}

tenon_status signature_of_answer(signature *s, str source, size_t route_count, tenon_error *err)
{
    *s = (signature){.name = STR(RESPOND),
                     .description = STR("Give your final answer. Call this once, on its own."),
                     .use = USE_RESPOND_TOOL,
                     .route_count = route_count};
    return signature_compile(s, source, err);
}

static tenon_status lower(lowered_schema *out, signature *s, const route *r, schema_use use,
                          tenon_error *err)
{
    tenon_status status =
        provider_lower(out, &s->memory, r->provider, schema_document(s->schema), use);
    return status == TENON_OK ? status : error_no_memory(err);
}

tenon_status signature_as_tool(const tool_form **out, signature *s, const route *r,
                               tenon_error *err)
{
    struct route_forms *forms = &s->forms[r->index];
    if (!forms->has_tool) {
        tenon_status status = lower(&forms->tool.parameters, s, r, s->use, err);
        if (status != TENON_OK)
            return status;
        buf text = {0};
        provider_write_tool(&text, r->provider, s->name, s->description, &forms->tool.parameters);
        forms->tool.definition = (tool_definition){s->name, arena_copy(&s->memory, buf_str(&text))};
        forms->has_tool = !text.failed && forms->tool.definition.text.len;
        buf_free(&text);
    }
    *out = &forms->tool;
    return forms->has_tool ? TENON_OK : error_no_memory(err);
}

tenon_status signature_as_native(const lowered_schema **out, signature *s, const route *r,
                                 tenon_error *err)
{
    struct route_forms *forms = &s->forms[r->index];
    tenon_status status =
        forms->has_native ? TENON_OK : lower(&forms->native, s, r, USE_NATIVE, err);
    forms->has_native = status == TENON_OK;
    *out = &forms->native;
    return status;
}

void signature_free(signature *s)
{
    schema_free(s->schema);
    arena_free(&s->memory);
}
