#include "runner/condition.h"

#include "base/error.h"
#include "json/names.h"

/* ---- Schemas ---- */

/* To JSON Schema, a keyword passes every value of a type that it does not look at. */
static void write_implied_type(buf *out, const json *rule)
{
    const struct {
        const char *type;
        const char *const *keywords;
    } looked_at[] = {
        {"number",
         NAMES("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")},
        {"string", NAMES("minLength", "maxLength", "pattern", "format")},
        {"array", NAMES("minItems", "maxItems", "uniqueItems", "items", "prefixItems", "contains",
                        "unevaluatedItems")},
        {"object", NAMES("required", "properties", "patternProperties", "additionalProperties",
                         "minProperties", "maxProperties", "propertyNames", "dependentRequired",
                         "dependentSchemas", "dependencies", "unevaluatedProperties")},
    };
    if (json_get_any(rule, NAMES("type", "const", "enum")))
        return;
    size_t start = out->len;
    json_write_key(out, "type");
    buf_putc(out, '[');
    size_t empty = out->len;
    for (size_t i = 0; i < COUNT(looked_at); i++) {
        if (!json_get_any(rule, looked_at[i].keywords))
            continue;
        json_write_comma(out);
        json_write_string(out, str_of(looked_at[i].type));
    }
    if (out->len > empty)
        buf_putc(out, ']');
    else if (json_get_any(rule, NAMES("allOf", "anyOf", "oneOf", "not", "$ref")))
        out->len = start;
    else
        buf_puts(out, "\"boolean\",\"number\",\"string\",\"array\",\"object\"]");
}

static void write_rule(buf *out, const json *rule);

/* A list or a map of schemas. */
static void write_rules(buf *out, const json *rules)
{
    bool is_map = json_is(rules, JSON_OBJECT);
    buf_putc(out, is_map ? '{' : '[');
    JSON_EACH (rule, rules) {
        json_write_comma(out);
        if (is_map) {
            buf_add(out, json_text(json_key(rule)));
            buf_putc(out, ':');
        }
        write_rule(out, rule);
    }
    buf_putc(out, is_map ? '}' : ']');
}

/* What is under `not` stays as it is: to narrow that would let more values pass. */
static void write_rule(buf *out, const json *rule)
{
    if (!json_is(rule, JSON_OBJECT)) {
        json_write(out, rule);
        return;
    }
    buf_putc(out, '{');
    JSON_EACH (value, rule) {
        const json *key = json_key(value);
        json_write_comma(out);
        buf_add(out, json_text(key));
        buf_putc(out, ':');
        if (json_string_among(key, NAMES("allOf", "anyOf", "oneOf", "prefixItems", "properties",
                                         "patternProperties", "$defs", "definitions")))
            write_rules(out, value);
        else if (json_string_among(
                     key, NAMES("if", "then", "else", "items", "contains", "additionalProperties")))
            write_rule(out, value);
        else
            json_write(out, value);
    }
    write_implied_type(out, rule);
    buf_putc(out, '}');
}

schema *condition_read_rule(pipeline *p, const json *value)
{
    schema *as_written = read_schema(p, value), *narrowed = NULL;
    if (!as_written)
        return NULL;
    buf text = {0};
    write_rule(&text, schema_document(as_written));
    tenon_error err;
    tenon_status status =
        text.failed ? error_no_memory(&err) : schema_compile(&narrowed, buf_str(&text), &err);
    if (status)
        source_error(&p->source, value, status, &err);
    buf_free(&text);
    schema_free(as_written);
    return narrowed;
}

/* ---- Testing ---- */

static bool matches(const json *subject, const json *expected, lookup **choices)
{
    if (json_is(expected, JSON_ARRAY))
        return lookup_contains(choices, expected, subject);
    return expected && json_equal(subject, expected);
}

static tenon_status compare(bool *holds, condition *c, const json *subject, const frame *view,
                            tenon_error *err)
{
    if (c->known) {
        *holds = matches(subject, c->known, &c->choices);
        return TENON_OK;
    }
    /* A long list is searched where it lies, so that one index serves every item. */
    referent list = {0};
    tenon_status status = c->expected->kind == TEMPLATE_REFERENCE
                              ? reference_find(&list, c->expected->reference, view, true, err)
                              : TENON_OK;
    if (status || list.within) {
        *holds = !status && matches(subject, list.value, &list.within->lookup);
        return status;
    }
    slot expected = {0};
    status = render(&expected.owned, c->expected, view, err);
    if (!status && slot_use_owned(&expected) && expected.text.len && !slot_index(&expected))
        status = json_error(&expected.doc, expected.text, err);
    *holds = !status && matches(subject, expected.root, &expected.lookup);
    slot_free(&expected);
    return status;
}

tenon_status condition_test(bool *holds, condition *c, const frame *view, tenon_error *err)
{
    static const json null = {.text = "null", .len = 4, .type = JSON_NULL, .last = 1, .span = 1};
    referent tested;
    tenon_status status = reference_find(&tested, c->subject, view, true, err);
    if (status)
        return status;
    const json *subject = tested.value ? tested.value : &null;
    if (!c->rule)
        return compare(holds, c, subject, view, err);
    status = schema_check(c->rule, subject);
    *holds = status == TENON_OK;
    if (status == TENON_OK || status == TENON_INVALID)
        return TENON_OK;
    return error_set(err, status, "the condition on %.*s took too much work or memory to test",
                     STR_ARG(c->subject->text));
}

void conditions_free(condition *first)
{
    for (condition *c = first; c; c = c->next) {
        schema_free(c->rule);
        lookup_free(c->choices);
    }
}
