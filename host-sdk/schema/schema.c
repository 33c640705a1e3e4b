#include "base/error.h"
#include "schema/compile.h"
#include "schema/field_list.h"

#include <stdlib.h>

/* A value that a field's author wrote, which must pass that field's own rule. */
static bool check_written(compiler *c, const rule *r, const json *value, const char *what)
{
    tenon_error cause;
    tenon_status status = rule_require(r, value, &cause);
    if (status == TENON_NO_MEMORY)
        return compile_no_memory(c);
    return !status || compile_fault(c, value, "%s%s%s %s", what, cause.path[0] ? " at " : "",
                                    cause.path, cause.message);
}

static bool check_field(compiler *c, const rule *r)
{
    rule unlisted = *r;
    unlisted.choices = NULL;
    JSON_EACH (choice, r->choices ? r->choices->listed.keyword : NULL)
        if (!check_written(c, &unlisted, choice, "each value of the enum"))
            return false;
    const json *fallback = json_get(r->source, "default");
    c->schema->has_defaults |= fallback != NULL;
    return !fallback || check_written(c, r, fallback, "the default");
}

static tenon_status load_document(schema *s, str text, tenon_error *err)
{
    tenon_status status = json_load(&s->document, &s->memory, text, err);
    return status && status != TENON_NO_MEMORY ? TENON_INVALID_SCHEMA : status;
}

static tenon_status compile_fields(compiler *c, const json *fields)
{
    schema *s = c->schema;
    field_list list = {0};
    tenon_status status = field_list_convert(&list, fields, c->err);
    if (!status)
        status = load_document(s, buf_str(&list.text), c->err);
    if (!status && compile_document(c))
        for (size_t i = 0; i < s->document->span && !c->status; i++)
            if (c->rules[i])
                check_field(c, c->rules[i]);
    if (c->fault_at)
        json_error_at(c->status, fields,
                      field_list_origin(&list, (size_t)(c->fault_at->text - s->document->text)),
                      c->err);
    field_list_free(&list);
    return status ? status : c->status;
}

static tenon_status compile_json_schema(compiler *c)
{
    schema *s = c->schema;
    if (s->document->flags & JSON_SPACED) {
        json_write(&c->scratch, s->document);
        if (c->scratch.failed || load_document(s, buf_str(&c->scratch), c->err))
            return error_no_memory(c->err);
    }
    if (!compile_document(c) && c->fault_at)
        json_error_at(c->status, s->document, c->fault_at, c->err);
    return c->status;
}

tenon_status schema_compile(schema **out, str source, tenon_error *err)
{
    schema *s = calloc(1, sizeof *s);
    if (!s)
        return error_no_memory(err);
    compiler c = {.schema = s, .err = err};
    tenon_status status = load_document(s, source, err);
    if (!status)
        status = json_is(s->document, JSON_ARRAY) ? compile_fields(&c, s->document)
                                                  : compile_json_schema(&c);
    compiler_free(&c);
    if (status)
        schema_free(s);
    else
        *out = s;
    return status;
}

void schema_free(schema *s)
{
    if (!s)
        return;
    names_free_all(s->name_sets);
    pattern_set_free(&s->patterns);
    arena_free(&s->memory);
    free(s);
}

const json *schema_document(const schema *s)
{
    return s->document;
}

unsigned schema_types(const schema *s)
{
    return s->root->possible;
}

unsigned schema_type_of(const json *value)
{
    return type_of_value(value);
}

tenon_status schema_check(const schema *s, const json *value)
{
    return rule_check(NULL, NULL, s->root, value);
}

tenon_status schema_explain(violation **out, arena *memory, const schema *s, const json *value)
{
    return rule_check(out, memory, s->root, value);
}

tenon_status schema_require(const schema *s, const json *value, tenon_error *err)
{
    return rule_require(s->root, value, err);
}
