/* Chooses the dialect for a schema, and falls back where that cannot say it. */
#include "providers/lower.h"
#include "providers/wire.h"

static const dialect *tool_dialect(const provider *p)
{
    return p->preset->tools ? p->preset->tools : p->wire->tools;
}

static const dialect *first_choice(const provider *p, schema_use use)
{
    if (use == USE_NATIVE || (use == USE_RESPOND_TOOL && p->profile.traits & STRICT_TOOLS &&
                              p->profile.native == &dialect_openai_strict))
        return p->profile.native;
    return tool_dialect(p);
}

static void lower_to(lowering *l, const dialect *target)
{
    l->dialect = target;
    l->out.len = 0;
    l->result = (lowered_schema){0};
    if (target->keywords)
        lower_by_rewriting(l);
    else
        lower_by_copying(l);
}

tenon_status provider_lower(lowered_schema *out, arena *memory, const provider *p,
                            const json *document, schema_use use)
{
    lowering l = {.document = document, .use = use};
    bool ready = refs_prepare(&l);
    if (ready) {
        const dialect *first = first_choice(p, use), *loose = tool_dialect(p);
        lower_to(&l, first);
        if (l.result.inexpressible) {
            lower_to(&l, loose->keywords ? &dialect_as_written : loose);
            l.result.inexpressible = use == USE_NATIVE && !(first->rules & LOOSE_FALLBACK);
        } else {
            l.result.strict = use == USE_NATIVE || first->rules & CLOSED;
        }
        l.result.text = arena_copy(memory, buf_str(&l.out));
    }
    bool failed = !ready || l.out.failed || l.scratch.failed || l.memory.failed || memory->failed;
    if (!failed)
        *out = l.result;
    buf_free(&l.out);
    buf_free(&l.scratch);
    table_free(&l.targets);
    table_free(&l.definition_names);
    arena_free(&l.memory);
    return failed ? TENON_NO_MEMORY : TENON_OK;
}
