#include "salvage/salvage.h"

#include "salvage/coerce.h"
#include "salvage/extract.h"
#include "salvage/wrapper.h"

/* Each round takes off one layer, of encoding or of wrapping, and reads the whole answer again. */
enum { MOST_ROUNDS = 6, MOST_VIOLATIONS_LISTED = 100 };

typedef struct attempt {
    salvaged *out;
    const expectation *want;
    const json *value;
    bool wrapped; /* `value` should still be inside want->wrapper */
    buf pointer;
} attempt;

/* Goes on with `text`, which it takes over, in place of the value so far. */
static tenon_status adopt(attempt *a, buf *text)
{
    buf_free(&a->out->text);
    a->out->text = *text;
    *text = (buf){0};
    if (a->out->text.failed)
        return TENON_NO_MEMORY;
    a->value = json_read(&a->out->doc, buf_str(&a->out->text), JSON_STRICT);
    return a->out->doc.status;
}

static bool is_other_tool(const attempt *a, str name)
{
    return a->want->other_tools && table_get(a->want->other_tools, name);
}

static bool is_for_another_tool(const attempt *a, const extraction *found)
{
    if (found->is_tagged_call)
        return !str_eq(found->callee, a->want->tool);
    return is_other_tool(a, found->callee) || markup_names_tool(found->lead, a->want->other_tools);
}

static tenon_status refuse_call(attempt *a)
{
    a->out->is_call = true;
    return salvage_refuse(a->out, STR("is a call to another tool, written as text"));
}

/* The choice of the root's enum that is all of the text, or NULL. */
static const json *bare_choice(const schema *root, str text)
{
    JSON_EACH (choice, json_get(schema_document(root), "enum"))
        if (json_inner(choice).len && json_string_eq(choice, text))
            return choice;
    return NULL;
}

static tenon_status read_value(attempt *a, str text)
{
    a->value = json_read(&a->out->doc, text, JSON_STRICT);
    if (a->out->doc.status != TENON_INVALID)
        return a->out->doc.status;
    if ((a->value = bare_choice(a->want->schema, str_trim(text)))) {
        fixes_add("quotes", STR(""), &a->out->fixes);
        return TENON_OK;
    }
    extraction found = {0};
    tenon_status status = extract_value(&found, &a->out->fixes, text, a->want->schema);
    if (status == TENON_OK && is_for_another_tool(a, &found))
        status = refuse_call(a);
    else if (status == TENON_OK)
        status = adopt(a, &found.value);
    else if (status == TENON_INVALID)
        salvage_refuse(a->out, buf_str(&found.problem));
    extraction_free(&found);
    return status;
}

static tenon_status check(const expectation *want, const json *value)
{
    tenon_status status = schema_check(want->schema, value);
    return status == TENON_OK && want->also ? schema_check(want->also, value) : status;
}

/* `kind` is NULL for the wrapper that was asked for. */
static void descend(attempt *a, const json *content, const char *kind)
{
    a->pointer.len = 0;
    json_pointer_to(&a->pointer, a->value, content);
    fixes_rebase(&a->out->fixes, buf_str(&a->pointer));
    if (kind)
        fixes_add(kind, STR(""), &a->out->fixes);
    a->value = content;
}

static const json *own_call_arguments(const attempt *a)
{
    const json *name = NULL, *arguments = call_arguments(a->value, &name);
    return arguments && str_eq(call_name(name), a->want->tool) ? arguments : NULL;
}

/* An open schema would take a call for an answer, unless it asks for one, as a plan's does. */
static const json *unasked_call(const json *value, const schema *root, const json **name)
{
    const json *arguments = call_arguments(value, name);
    return arguments && !schema_names(root, json_inner(json_key(arguments))) ? arguments : NULL;
}

static tenon_status take_out_of_call(attempt *a)
{
    const json *name = NULL, *arguments = unasked_call(a->value, a->want->schema, &name);
    if (arguments && is_other_tool(a, call_name(name)))
        return refuse_call(a);
    if (arguments && str_eq(call_name(name), a->want->tool))
        descend(a, arguments, "call_as_text");
    return TENON_OK;
}

/* Undoes the lowering of a schema whose root is not an object. */
static void take_out_of_wrapper(attempt *a)
{
    const json *arguments = own_call_arguments(a);
    if (arguments)
        descend(a, arguments, "call_as_text");
    /* Where any string would do, the wrapper encoded as one would pass for the answer. */
    if (a->value->type == JSON_STRING) {
        buf decoded = {0};
        json_doc doc = {0};
        json_decode(&decoded, a->value);
        const json *inner = json_read(&doc, buf_str(&decoded), JSON_STRICT);
        if (only_child(inner) && json_member(inner, a->want->wrapper)) {
            fixes_add("double_encoding", STR(""), &a->out->fixes);
            a->pointer.failed |= adopt(a, &decoded) != TENON_OK;
        }
        json_doc_free(&doc);
        buf_free(&decoded);
    }
    if (only_child(a->value) && json_member(a->value, a->want->wrapper)) {
        descend(a, only_child(a->value), NULL);
        a->wrapped = false;
    }
}

static tenon_status explain(violation **out, arena *memory, const attempt *a)
{
    tenon_status status = schema_explain(out, memory, a->want->schema, a->value);
    if (!a->want->also || (status != TENON_OK && status != TENON_INVALID))
        return status;
    while (*out)
        out = &(*out)->next;
    tenon_status second = schema_explain(out, memory, a->want->also, a->value);
    return second == TENON_OK ? status : second;
}

/* For an answer that is a string, whose text needs more than decoding: it is fenced, or encoded
 * once more. */
static tenon_status read_within_string(attempt *a)
{
    buf decoded = {0};
    extraction found = {0};
    json_decode(&decoded, a->value);
    tenon_status status =
        decoded.failed ? TENON_NO_MEMORY
                       : extract_value(&found, &a->out->fixes, buf_str(&decoded), a->want->schema);
    if (status == TENON_OK &&
        (found.has_prose || found.callee.len || !strchr("{[\"", found.value.ptr[0])))
        status = TENON_INVALID;
    if (status == TENON_OK) {
        fixes_add("double_encoding", STR(""), &a->out->fixes);
        status = adopt(a, &found.value);
    }
    extraction_free(&found);
    buf_free(&decoded);
    return status;
}

static const json *unasked_wrapper_content(const attempt *a)
{
    const json *content = wrapper_content(a->value, a->want->schema);
    bool has_key = content && a->value->type == JSON_OBJECT;
    return has_key && is_other_tool(a, json_inner(json_key(content))) ? NULL : content;
}

/* One step towards a valid value, or TENON_INVALID if there is none to take. */
static tenon_status mend(attempt *a, bool tell_violations)
{
    arena memory = {0};
    buf mended = {0};
    violation *violations = NULL;
    tenon_status status = explain(&violations, &memory, a);
    if (status == TENON_INVALID && tell_violations) {
        a->out->violations.len = 0;
        schema_write_violations(&a->out->violations, violations, a->value, MOST_VIOLATIONS_LISTED);
    }
    if (status == TENON_INVALID)
        status =
            coerce_value(&mended, &a->out->fixes, a->value, violations, a->want->nulls_expected);
    arena_free(&memory);
    if (status == TENON_OK)
        return adopt(a, &mended);
    buf_free(&mended);
    if (status != TENON_INVALID)
        return status;

    if (a->value->type == JSON_STRING && !(schema_types(a->want->schema) & SCHEMA_STRING))
        return read_within_string(a);

    const json *arguments = own_call_arguments(a);
    const json *content = arguments ? arguments : unasked_wrapper_content(a);
    if (content)
        descend(a, content, arguments ? "call_as_text" : "wrapper");
    return content ? TENON_OK : TENON_INVALID;
}

static tenon_status make_valid(attempt *a)
{
    bool guessed = false;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (a->wrapped)
            take_out_of_wrapper(a);
        if (take_out_of_call(a) != TENON_OK)
            return TENON_INVALID;
        if (is_schema_echo(a->value, a->want->schema))
            return salvage_refuse(a->out, STR("is the schema itself; give a value that fits it"));
        tenon_status status = a->pointer.failed ? TENON_NO_MEMORY : check(a->want, a->value);
        if (status != TENON_INVALID)
            return status;
        /* If taking off a wrapper does not help, it was none: tell the model of the whole. */
        bool is_wrapper = !own_call_arguments(a) && wrapper_content(a->value, a->want->schema);
        if ((status = mend(a, !guessed)) != TENON_OK)
            return status;
        guessed |= is_wrapper;
    }
    return TENON_INVALID;
}

static void note_default(str pointer, void *list)
{
    fixes_add("default", pointer, list);
}

static tenon_status fill_defaults(attempt *a, const schema *s)
{
    if (!s || !schema_has_defaults(s))
        return TENON_OK;
    buf filled = {0};
    schema_fill_defaults(&filled, s, a->value, note_default, &a->out->fixes);
    tenon_status status = adopt(a, &filled);
    return status == TENON_OK && a->want->also ? make_valid(a) : status;
}

static tenon_status put_on_one_line(attempt *a)
{
    a->out->value = json_text(a->value);
    if (a->value->type < JSON_ARRAY || !(a->value->flags & JSON_SPACED))
        return TENON_OK;
    buf line = {0};
    buf_reserve(&line, a->value->len);
    json_write(&line, a->value);
    buf_free(&a->out->text);
    a->out->text = line;
    a->out->value = buf_str(&line);
    return line.failed ? TENON_NO_MEMORY : TENON_OK;
}

tenon_status salvage(salvaged *out, str text, const expectation *want)
{
    fixes_free(&out->fixes);
    buf_free(&out->violations);
    out->value = (str){0};
    out->is_call = false;
    attempt a = {.out = out, .want = want, .wrapped = want->wrapper.len > 0};
    tenon_status status = read_value(&a, text);
    if (status == TENON_OK)
        status = make_valid(&a);
    a.wrapped = false;
    if (status == TENON_OK)
        status = fill_defaults(&a, want->schema);
    if (status == TENON_OK)
        status = fill_defaults(&a, want->also);
    if (status == TENON_OK)
        status = put_on_one_line(&a);
    buf_free(&a.pointer);
    return out->fixes.memory.failed || out->violations.failed ? TENON_NO_MEMORY : status;
}

tenon_status salvage_refuse(salvaged *out, str problem)
{
    out->violations.len = 0;
    buf_puts(&out->violations, "[{\"path\":\"\"");
    json_put_string(&out->violations, "message", problem);
    buf_puts(&out->violations, "}]");
    return TENON_INVALID;
}

bool salvage_call(buf *name, buf *arguments, str text, const schema *answer)
{
    extraction found = {0};
    fixes list = {0};
    json_doc doc = {0};
    const json *value = NULL, *called = NULL;
    if (extract_value(&found, &list, text, NULL) == TENON_OK && !found.has_prose)
        value = json_read(&doc, buf_str(&found.value), JSON_STRICT);
    const json *given =
        found.is_tagged_call
            ? value
            : call_arguments(json_is(value, JSON_ARRAY) ? only_child(value) : value, &called);
    if (given && called && !found.has_call_tag && !unasked_call(value, answer, &called) &&
        schema_check(answer, value) == TENON_OK)
        given = NULL;
    if (given) {
        buf_add(name, called ? call_name(called) : found.callee);
        json_write(arguments, given);
    }
    name->failed |= found.value.failed || doc.status == TENON_NO_MEMORY;
    json_doc_free(&doc);
    fixes_free(&list);
    extraction_free(&found);
    return given && !name->failed && !arguments->failed;
}

void salvaged_free(salvaged *s)
{
    fixes_free(&s->fixes);
    buf_free(&s->violations);
    json_doc_free(&s->doc);
    buf_free(&s->text);
}
