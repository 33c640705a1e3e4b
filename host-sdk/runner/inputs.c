/* A run's inputs, from a command line, a row or another pipeline. */
#include "base/error.h"
#include "base/utf8.h"
#include "runner/model.h"
#include "runner/yaml_reader.h"
#include "schema/shape.h"

#include <stdlib.h>

static tenon_status unknown_input(const pipeline *p, str name, tenon_error *err)
{
    shape ignored;
    suggestion near;
    shape_member(&ignored, shape_of(p->input_schema), name, &near);
    return error_set(err, TENON_INVALID, "the pipeline has no input \"%.*s\"" SUGGEST_FORMAT,
                     STR_ARG(name), SUGGEST_ARG(near));
}

static tenon_status reread(const json **root, pipeline *p, const buf *text, tenon_error *err)
{
    if (text->failed)
        return error_no_memory(err);
    *root = json_read(&p->inputs_doc, buf_str(text), JSON_STRICT);
    return *root ? TENON_OK : json_error(&p->inputs_doc, buf_str(text), err);
}

static void write_member(buf *out, const json *key, const json *value)
{
    json_write_comma(out);
    buf_add(out, json_text(key));
    buf_putc(out, ':');
    json_write(out, value);
}

/* Writes the inputs less those that count as absent. */
static tenon_status write_kept(buf *out, pipeline *p, const json *root, bool ignore_extra,
                               tenon_error *err)
{
    enum { KEEP, EXTRA, EMPTY };
    arena memory = {0};
    violation *list = NULL;
    tenon_status status = TENON_OK;
    char *fates = arena_alloc(&memory, root->span, 1);
    if (!fates || schema_explain(&list, &memory, p->input_schema, root) == TENON_NO_MEMORY)
        status = error_no_memory(err);
    for (const violation *v = list; v && !status; v = v->next) {
        if (v->kind == VIOLATION_UNEXPECTED)
            fates[v->value - root] = EXTRA;
        else if (v->optional && json_is(v->value, JSON_NULL))
            fates[v->value - root] = EMPTY;
    }
    buf_putc(out, '{');
    JSON_EACH (member, status ? NULL : root) {
        if (fates[member - root] == KEEP)
            write_member(out, json_key(member), member);
        else if (fates[member - root] == EXTRA && !ignore_extra && !status)
            status = unknown_input(p, json_inner(json_key(member)), err);
    }
    buf_putc(out, '}');
    arena_free(&memory);
    return status;
}

static tenon_status require(const pipeline *p, const json *root, tenon_error *err)
{
    tenon_error cause;
    tenon_status status = schema_require(p->input_schema, root, &cause);
    if (status == TENON_INVALID && cause.path[0])
        return error_set(err, status, "the input \"%s\" %s", cause.path + 1, cause.message);
    if (status)
        return error_set(err, status, "%s%s", status == TENON_INVALID ? "the inputs " : "",
                         cause.message);
    return TENON_OK;
}

/* To a validator JSON Schema's `default` is a note, but on an input it is meant. */
static void write_with_schema_defaults(buf *out, const pipeline *p, const json *root)
{
    buf name = {0};
    lookup *given = NULL;
    json_write(out, root);
    out->len -= !out->failed;
    JSON_EACH (property, json_get(schema_document(p->input_schema), "properties")) {
        const json *fallback = json_get(property, "default");
        if (fallback && !lookup_member(&given, root, json_string(json_key(property), &name)))
            write_member(out, json_key(property), fallback);
    }
    buf_putc(out, '}');
    out->failed |= name.failed;
    lookup_free(given);
    buf_free(&name);
}

static buf *cleared(buf *b)
{
    b->len = 0;
    b->failed = false;
    return b;
}

static tenon_status conform(const json **root, pipeline *p, bool ignore_extra, tenon_error *err)
{
    if (schema_check(p->input_schema, *root) != TENON_OK) {
        buf *kept = cleared(&p->mended_inputs[0]);
        tenon_status status = write_kept(kept, p, *root, ignore_extra, err);
        if (!status)
            status = reread(root, p, kept, err);
        if (!status)
            status = require(p, *root, err);
        if (status)
            return status;
    }
    buf *filled = cleared(&p->mended_inputs[1]);
    if (p->fills_schema_defaults)
        write_with_schema_defaults(filled, p, *root);
    else if (schema_has_defaults(p->input_schema))
        schema_fill_defaults(filled, p->input_schema, *root, NULL, NULL);
    else
        return TENON_OK;
    return reread(root, p, filled, err);
}

tenon_status pipeline_read_inputs(const json **out, pipeline *p, str text, bool ignore_extra,
                                  tenon_error *err)
{
    const json *root = json_read(&p->inputs_doc, text, JSON_STRICT);
    if (!root)
        return error_set(err, p->inputs_doc.status,
                         "the inputs are not valid JSON: %s, at byte %zu", p->inputs_doc.fault,
                         p->inputs_doc.fault_at + 1);
    if (!json_is(root, JSON_OBJECT))
        return error_set(err, TENON_INVALID, "the inputs must be a JSON object, not %s",
                         json_type_name(json_type_of(root)));
    tenon_status status = p->input_schema ? conform(&root, p, ignore_extra, err) : TENON_OK;
    if (!status)
        *out = root;
    return status;
}

/* Appends the value that `text` spells, if it is one of `types` and no string. */
static bool write_spelled(buf *out, str text, unsigned types)
{
    json_doc doc = {0};
    buf plain = {0};
    const json *value = json_read(&doc, text, JSON_STRICT);
    /* Where text would not do, TRUE, +5 and 007 have one meaning. */
    if (!value && !(types & SCHEMA_STRING) && !yaml_write_plain(&plain, str_trim(text)))
        value = json_read(&doc, buf_str(&plain), JSON_STRICT);
    unsigned spelled = types & SCHEMA_STRING ? types & ~(SCHEMA_STRING | SCHEMA_NULL) : types;
    bool fits = value && (schema_type_of(value) & spelled);
    if (fits)
        json_write(out, value);
    buf_free(&plain);
    json_doc_free(&doc);
    return fits;
}

tenon_status pipeline_write_input(buf *out, const pipeline *p, str name, str text, tenon_error *err)
{
    shape wanted;
    if (shape_member(&wanted, shape_of(p->input_schema), name, NULL) == SHAPE_IMPOSSIBLE)
        return unknown_input(p, name, err);
    if (!utf8_is_valid(text))
        return error_set(err, TENON_INVALID, "the input \"%.*s\" is not valid UTF-8",
                         STR_ARG(name));
    if (write_spelled(out, text, shape_types(wanted)))
        return TENON_OK;
    if (shape_types(wanted) & SCHEMA_STRING) {
        json_write_string(out, text);
        return TENON_OK;
    }
    buf type = {0};
    shape_write_name(&type, wanted);
    error_set(err, TENON_INVALID, "the input \"%.*s\" is of type %s, which \"%.*s\" is not%s",
              STR_ARG(name), buf_cstr(&type), STR_ARG(utf8_cut(text, 80)),
              shape_types(wanted) & (SCHEMA_ARRAY | SCHEMA_OBJECT) ? "; write it as JSON" : "");
    buf_free(&type);
    return TENON_INVALID;
}
