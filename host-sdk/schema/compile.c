#include "schema/compile.h"

#include "base/error.h"

#include <stdlib.h>

bool compile_fault(compiler *c, const json *at, const char *words, ...)
{
    if (c->status)
        return false;
    buf message = {0};
    va_list args;
    va_start(args, words);
    buf_vprintf(&message, words, args);
    va_end(args);
    c->fault_at = at;
    c->status = error_set(c->err, TENON_INVALID_SCHEMA, "%s", buf_cstr(&message));
    /* Memory that ran out earlier leaves empty texts, which then look like faults. */
    if (message.failed || c->scratch.failed || c->schema->memory.failed || c->temporary.failed)
        compile_no_memory(c);
    buf_free(&message);
    return false;
}

bool compile_no_memory(compiler *c)
{
    c->fault_at = NULL;
    c->status = error_no_memory(c->err);
    return false;
}

void *compile_alloc(compiler *c, size_t count, size_t item_size)
{
    void *room = arena_alloc(&c->schema->memory, count, item_size);
    if (!room)
        compile_no_memory(c);
    return room;
}

str compile_text(compiler *c, const json *string)
{
    return string->flags & JSON_ESCAPED ? json_string_copy(string, &c->schema->memory)
                                        : json_inner(string);
}

static unsigned free_kinds(const rule *r)
{
    if (r->choices || r->logic)
        return 0;
    bool takes_any_number = (r->types & SCHEMA_NUMBER) == SCHEMA_NUMBER;
    return !!(r->types & SCHEMA_NULL) << JSON_NULL | !!(r->types & SCHEMA_BOOLEAN) << JSON_BOOL |
           (takes_any_number && !r->number) << JSON_NUMBER |
           (r->types & SCHEMA_STRING && !r->string) << JSON_STRING |
           (r->types & SCHEMA_ARRAY && !r->array) << JSON_ARRAY |
           (r->types & SCHEMA_OBJECT && !r->object) << JSON_OBJECT;
}

static bool refuse_other_value(compiler *c, const json *source)
{
    if (types_named(json_inner(source)))
        return compile_fault(c, source, "a schema is an object: write {\"type\": %.*s}",
                             STR_ARG(json_text(source)));
    return compile_fault(c, source, "a schema must be an object, true or false, not %s",
                         json_type_name(json_type_of(source)));
}

rule *compile_rule(compiler *c, const json *source, resource *within)
{
    rule **slot = &c->rules[source - c->schema->document];
    if (*slot)
        return *slot;
    if (!json_is(source, JSON_OBJECT) && !json_is(source, JSON_BOOL)) {
        refuse_other_value(c, source);
        return NULL;
    }
    rule *r = *slot = compile_alloc(c, 1, sizeof *r);
    if (!r)
        return NULL;
    c->schema->rule_count++;
    r->source = source;
    r->types = json_is(source, JSON_BOOL) && !json_is_true(source) ? 0 : SCHEMA_ANY;
    if (!link_identify(c, r, within) || !compile_keywords(c, r))
        return NULL;
    r->free_kinds = free_kinds(r);
    return r;
}

bool compile_document(compiler *c)
{
    schema *s = c->schema;
    c->rules = calloc(s->document->span, sizeof *c->rules);
    if (!c->rules)
        return compile_no_memory(c);
    s->root = compile_rule(c, s->document, NULL);
    if (!s->root || !link_rules(c))
        return false;
    return s->memory.failed || c->temporary.failed || c->scratch.failed ? compile_no_memory(c)
                                                                        : true;
}

void compiler_free(compiler *c)
{
    free(c->rules);
    table_free(&c->named);
    buf_free(&c->scratch);
    arena_free(&c->temporary);
}
