/* What every stage of loading needs: memory, and the values that are fixed before any run. */
#include "runner/model.h"

void *pipeline_alloc(pipeline *p, size_t count, size_t item_size)
{
    void *room = arena_alloc(&p->memory, count, item_size);
    if (!room)
        source_no_memory(&p->source);
    return room;
}

void require_variables(pipeline *p, const template *t)
{
    if (t->unset && !p->options.check_only)
        REFERENCE_FAULT(&p->source, t->unset,
                        "the environment variable %.*s is not set; set it, or give a fallback "
                        "after \"??\"",
                        STR_ARG(t->unset->terms->name));
}

const template *compile_setting(pipeline *p, const json *value, uint32_t flags)
{
    reference_list found = {.source = &p->source, .memory = &p->memory};
    const template *t = template_compile(&found, value, flags);
    for (const reference *r = found.first; r; r = r->next)
        if (r->varies)
            REFERENCE_FAULT(&p->source, r,
                            "this is read once, before any run, so only ${env.NAME} can stand "
                            "here (for a literal \"${\", write \"$${\")");
    return t && !t->varies && !t->faulty ? t : NULL;
}

const json *evaluate(pipeline *p, const template *t)
{
    const json *value = NULL;
    tenon_error err;
    buf text = {0};
    tenon_status status = render(&text, t, &(frame){0}, &err);
    if (!status && text.len)
        status = json_load(&value, &p->memory, buf_str(&text), &err);
    if (status)
        source_error(&p->source, t->at, status, &err);
    buf_free(&text);
    return value;
}

const json *read_setting(pipeline *p, const json *value)
{
    const template *t = json_is_set(value) ? compile_setting(p, value, 0) : NULL;
    if (t)
        require_variables(p, t);
    return t && !t->unset ? evaluate(p, t) : NULL;
}

schema *read_schema(pipeline *p, const json *value)
{
    const json *setting = read_setting(p, value);
    schema *compiled = NULL;
    tenon_error err;
    tenon_status status = setting ? schema_compile(&compiled, json_text(setting), &err) : TENON_OK;
    if (status)
        source_error(&p->source, value, status, &err);
    return compiled;
}
