/* The types on a pipeline's wires. A fault here is certain: no run could get past it. */
#include "runner/model.h"
#include "runner/sketch.h"
#include "schema/shape.h"

typedef struct kept_schema {
    struct kept_schema *next;
    schema *compiled;
} kept_schema;

typedef struct checker {
    pipeline *pipeline;
    arena memory;
    table by_text;  /* nodes of one type share the text of their ports' schemas */
    table sketches; /* by the address of their templates */
    kept_schema *schemas;
    lookup *members;
    buf why;
} checker;

static const char failure_schema[] =
    "{\"type\":\"object\",\"properties\":{\"type\":{\"type\":\"string\"},"
    "\"code\":{\"type\":\"string\"},\"node\":{\"type\":\"string\"},"
    "\"retryable\":{\"type\":\"boolean\"},\"message\":{\"type\":\"string\"},\"details\":{}}}";

/* NULL if memory ran out. A sketch that is too large to compile stays open. */
static kept_schema *keep_schema(checker *c, str text)
{
    kept_schema *kept = table_get(&c->by_text, text);
    if (kept || !(kept = arena_alloc(&c->memory, 1, sizeof *kept)))
        return kept;
    kept->next = c->schemas;
    c->schemas = kept;
    c->memory.failed |= schema_compile(&kept->compiled, text, NULL) == TENON_NO_MEMORY ||
                        !table_put(&c->by_text, arena_copy(&c->memory, text), kept);
    return kept;
}

static shape shape_of_text(checker *c, str text)
{
    const kept_schema *kept = text.len ? keep_schema(c, text) : NULL;
    return shape_of(kept ? kept->compiled : NULL);
}

static shape shape_of_sketch(checker *c, const template *of)
{
    uintptr_t address = (uintptr_t)of;
    str key = {(const char *)&address, sizeof address};
    kept_schema *kept = table_get(&c->sketches, key);
    if (!kept) {
        buf text = {0};
        sketch_write(&text, of);
        kept = text.failed ? NULL : keep_schema(c, buf_str(&text));
        c->memory.failed |= !kept || !table_put(&c->sketches, arena_copy(&c->memory, key), kept);
        buf_free(&text);
    }
    return shape_of(kept ? kept->compiled : NULL);
}

static const char *why(checker *c)
{
    const char *words = buf_cstr(&c->why);
    c->why.len = 0;
    return words;
}

/* ---- The shape of what is written ---- */

/* How far the shape of a value is traced through the outputs of pipelines. */
enum { TRACE_BUDGET = 64 };

typedef struct trace {
    checker *checker;
    unsigned budget;
} trace;

static shape shape_of_template(trace *t, const pipeline *p, const step *reader, const template *of);

static shape shape_of_output(trace *t, const step *node, size_t port)
{
    if (port == node->output_count)
        return shape_of_text(t->checker, str_of(failure_schema));
    /* Branches merge in such a node, and their types should not end there. */
    const template *passed = node->passes_through ? node->given[0] : NULL;
    if (passed)
        return shape_of_template(t, node->owner, node, passed);
    if (node->node)
        return shape_of_text(t->checker,
                             tenon_node_output_type(node->node, node->outputs[port].name.ptr));
    const template *written = node->outputs[port].written;
    if (!written)
        return shape_any();
    return shape_either(shape_of_template(t, node->child, NULL, written),
                        shape_of_types(SCHEMA_NULL));
}

static shape shape_of_args(const step *tool)
{
    if (!tool || tool->is_hook || !tool->is_tool)
        return shape_any();
    return shape_of(tool->parameters);
}

static shape shape_of_root(trace *t, const pipeline *p, const step *reader, const term *of)
{
    shape found = shape_any();
    if (!t->budget)
        return found;
    t->budget--;
    if (of->kind == TERM_INPUTS)
        return shape_of(p->input_schema);
    if (of->kind == TERM_ARGS)
        return shape_of_args(reader);
    if (of->kind == TERM_ITEM && reader && reader->each)
        shape_item(&found, shape_of_template(t, p, NULL, reader->each), SHAPE_ANY_INDEX);
    if (of->kind == TERM_ENV || of->kind == TERM_LITERAL)
        return shape_of_types(of->value ? schema_type_of(of->value) : SCHEMA_STRING);
    if (!of->node)
        return found;
    found = shape_of_output(t, of->node, of->port);
    if (!of->node->each)
        return found;
    bool has_gaps =
        of->node->continues || of->node->conditions || of->node->each->kind != TEMPLATE_CONSTANT;
    return shape_list(has_gaps ? shape_either(found, shape_of_types(SCHEMA_NULL)) : found);
}

/* Follows a path as far as it can lead. Returns the selector that cannot be, or NULL. */
static const selector *follow(shape *at, const selector *path, suggestion *near)
{
    for (; path; path = path->next) {
        shape inner;
        if ((path->is_index ? shape_item(&inner, *at, path->index)
                            : shape_member(&inner, *at, path->name, near)) == SHAPE_IMPOSSIBLE)
            return path;
        *at = inner;
    }
    return NULL;
}

static shape shape_of_reference(trace *t, const pipeline *p, const step *reader, const reference *r)
{
    shape all = shape_any();
    for (const term *of = r->terms; of; of = of->next) {
        shape one = shape_of_root(t, p, reader, of);
        if (!t->budget || follow(&one, of->path, NULL))
            return shape_any();
        all = of == r->terms ? one : shape_either(all, one);
    }
    return all;
}

static shape shape_of_template(trace *t, const pipeline *p, const step *reader, const template *of)
{
    if (of->faulty)
        return shape_any();
    if (of->kind == TEMPLATE_REFERENCE)
        return shape_of_reference(t, p, reader, of->reference);
    if (json_type_of(of->at) >= JSON_ARRAY)
        return shape_of_sketch(t->checker, of);
    return shape_of_types(schema_type_of(of->at));
}

static shape shape_here(checker *c, const step *reader, const template *of)
{
    /* Its parts are checked one by one, which places a fault better. */
    if (of->kind == TEMPLATE_LIST || of->kind == TEMPLATE_MAP)
        return shape_of_types(schema_type_of(of->at));
    return shape_of_template(&(trace){c, TRACE_BUDGET}, c->pipeline, reader, of);
}

/* ---- References to what cannot be there ---- */

static void refuse_selector(checker *c, const reference *r, const term *of, shape at,
                            const selector *wrong, const suggestion *near)
{
    source *file = &c->pipeline->source;
    unsigned types = shape_types(at);
    if (wrong->is_index && (types & SCHEMA_ARRAY)) {
        REFERENCE_FAULT(file, r, "%.*s: the list cannot have an item %zu", STR_ARG(r->text),
                        wrong->index);
    } else if (!wrong->is_index && (types & SCHEMA_OBJECT)) {
        const char *kind = wrong != of->path         ? "field"
                           : of->kind == TERM_INPUTS ? "input"
                           : of->kind == TERM_ARGS   ? "parameter"
                                                     : "field";
        REFERENCE_FAULT(file, r, "%.*s: there is no %s \"%.*s\"" SUGGEST_FORMAT, STR_ARG(r->text),
                        kind, STR_ARG(wrong->name), SUGGEST_ARG(*near));
    } else {
        shape_write_name(&c->why, at);
        REFERENCE_FAULT(file, r, "%.*s: a value of type %s has no %s%.*s%s", STR_ARG(r->text),
                        why(c), wrong->is_index ? "items" : "field \"", STR_ARG(wrong->name),
                        wrong->is_index        ? ""
                        : types & SCHEMA_ARRAY ? "\"; pick an item first, as with [0]"
                                               : "\"");
    }
}

static void check_references(checker *c, const step *reader, const reference *first)
{
    bool has_no_args = reader && reader->is_tool && !reader->is_hook &&
                       !json_is_set(json_get(reader->definition, "parameters"));
    for (const reference *r = first; r; r = r->next) {
        for (const term *of = r->terms; of; of = of->next) {
            shape at = shape_of_root(&(trace){c, TRACE_BUDGET}, c->pipeline, reader, of);
            suggestion near = {0};
            const selector *wrong = follow(&at, of->path, &near);
            if (wrong)
                refuse_selector(c, r, of, at, wrong, &near);
            else if (of->kind == TERM_ARGS && of->path && has_no_args && !of->next)
                REFERENCE_FAULT(&c->pipeline->source, r,
                                "%.*s: the tool has no \"parameters\", so no model can give this",
                                STR_ARG(r->text));
        }
    }
}

/* ---- Values that cannot fit their place ---- */

static void check_fit(checker *c, const step *reader, const template *t, shape to);

static void check_children(checker *c, const step *reader, const template *t, shape to)
{
    size_t index = 0;
    for (const template *child = t->children; child; child = child->next) {
        shape inner;
        if (t->kind == TEMPLATE_MAP)
            shape_member(&inner, to, json_string_copy(json_key(child->at), &c->memory), NULL);
        else
            shape_item(&inner, to, index++);
        check_fit(c, reader, child, inner);
    }
}

static void check_fit(checker *c, const step *reader, const template *t, shape to)
{
    source *file = &c->pipeline->source;
    if (t->faulty || place_takes_only_text(t->place))
        return;
    if (t->kind == TEMPLATE_CONSTANT) {
        const json *value = evaluate(c->pipeline, t);
        if (json_is_set(value) && !shape_allows(to, value, &c->why))
            source_fault(file, t->at, "this %s", why(c));
    } else if (shape_fits(shape_here(c, reader, t), to, &c->why)) {
        if (t->kind == TEMPLATE_LIST || t->kind == TEMPLATE_MAP)
            check_children(c, reader, t, to);
    } else if (t->kind == TEMPLATE_REFERENCE) {
        REFERENCE_FAULT(file, t->reference, "%.*s %s", STR_ARG(t->reference->text), why(c));
    } else {
        source_fault(file, t->at, "this %s", why(c));
    }
}

static void check_child_inputs(checker *c, const step *s)
{
    source *file = &c->pipeline->source;
    const schema *wanted = s->child->input_schema;
    if (!wanted || s->passes_args)
        return;
    for (const template *given = s->inputs.children; given; given = given->next) {
        const json *key = json_key(given->at);
        suggestion near;
        shape inner;
        if (shape_member(&inner, shape_of(wanted), json_string_copy(key, &c->memory), &near) ==
            SHAPE_IMPOSSIBLE)
            source_fault(file, key, "%.*s has no input \"%.*s\"" SUGGEST_FORMAT,
                         STR_ARG(s->child->source.path), STR_ARG(near.wrong), SUGGEST_ARG(near));
        else
            check_fit(c, s, given, inner);
    }
    JSON_EACH (name, json_get(schema_document(wanted), "required"))
        if (!lookup_member(&c->members, s->inputs.at, json_string_copy(name, &c->memory)))
            source_fault(file, json_key(s->definition),
                         "\"%s\" needs %.*s under \"with\", as %.*s requires it", s->id.ptr,
                         STR_ARG(json_text(name)), STR_ARG(s->child->source.path));
}

static void check_choice(checker *c, const condition *test, shape subject, const template *choice,
                         const json *value)
{
    /* Null stands for absent too. */
    if (json_is_set(value) && !shape_allows(subject, value, &c->why))
        source_fault(&c->pipeline->source, choice ? choice->at : value,
                     "this can never hold: %.*s %s", STR_ARG(test->subject->text), why(c));
}

static void check_condition(checker *c, const step *s, const condition *test)
{
    shape subject = shape_of_reference(&(trace){c, TRACE_BUDGET}, c->pipeline, s, test->subject);
    /* Any subject may turn out absent, which a rule that names null can pass. */
    if (test->rule && !(schema_types(test->rule) & SCHEMA_NULL) &&
        !shape_fits(subject, shape_of(test->rule), &c->why))
        source_fault(&c->pipeline->source, test->subject->at, "this can never hold: %.*s %s",
                     STR_ARG(test->subject->text), why(c));
    if (!test->known || test->expected->kind != TEMPLATE_CONSTANT)
        return;
    if (!json_is(test->expected->at, JSON_ARRAY)) {
        check_choice(c, test, subject, test->expected, test->known);
        return;
    }
    if (!json_first(test->expected->at))
        source_fault(&c->pipeline->source, test->expected->at,
                     "this can never hold: a list gives the values to choose from, and this has "
                     "none; to test for an empty list, write {maxItems: 0}");
    JSON_EACH (choice, test->expected->at)
        check_choice(c, test, subject, NULL, choice);
}

/* Such a run fails only for some rows, or after a model has been paid. */
static void warn_of_optional(checker *c, const step *s, const reference *r)
{
    const term *of = r->terms;
    shape at = shape_of_root(&(trace){c, TRACE_BUDGET}, c->pipeline, s, of);
    for (const selector *path = of->next ? NULL : of->path; path && !path->is_index;
         path = path->next) {
        if (shape_may_lack(at, path->name)) {
            source_warn(&c->pipeline->source, r->at,
                        "\"%.*s\" is optional, and this text cannot be made without it; make it "
                        "required, or write %.*s ?? \"\"}",
                        STR_ARG(path->name), (int)r->text.len - 1, r->text.ptr);
            return;
        }
        shape_member(&at, at, path->name, NULL);
    }
}

static void check_texts(checker *c, const step *s, const template *t)
{
    for (const template *part = t->faulty ? NULL : t->children; part; part = part->next) {
        if (t->kind == TEMPLATE_TEXT && part->reference)
            warn_of_optional(c, s, part->reference);
        check_texts(c, s, part);
    }
}

/* Other tools write {{ inputs.x }} or {node.output}, which here would reach a model unfilled. */
static bool looks_like_a_reference(const pipeline *p, str text)
{
    for (size_t at = 0; at < text.len; at++) {
        if (text.ptr[at] != '{' || (at && text.ptr[at - 1] == '$'))
            continue;
        size_t start = at + 1 + (at + 1 < text.len && text.ptr[at + 1] == ' '), end = start;
        while (end < text.len && !strchr(".{} ", text.ptr[end]))
            end++;
        str name = {text.ptr + start, end - start};
        if (end < text.len && text.ptr[end] == '.' &&
            (str_is(name, "inputs") || str_is(name, "args") || table_get(&p->nodes_by_id, name)))
            return true;
    }
    return false;
}

static void warn_of_other_syntax(pipeline *p, const json *within)
{
    for (size_t i = 0; within && i < within->span; i++)
        if (looks_like_a_reference(p, json_inner(&within[i])))
            source_warn(&p->source, &within[i],
                        "what is in braces here stays as it is; a reference is written ${...}");
}

static void check_step(checker *c, const step *s)
{
    check_references(c, s, s->references.first);
    warn_of_other_syntax(c->pipeline, s->inputs.at);
    for (size_t port = 0; s->type && port < s->type->input_count; port++)
        if (s->given[port] && s->given[port]->varies)
            check_fit(c, s, s->given[port], shape_of_text(c, str_of(s->type->inputs[port].schema)));
    if (s->child)
        check_child_inputs(c, s);
    if (s->each)
        check_fit(c, s, s->each, shape_of_types(SCHEMA_ARRAY));
    for (const condition *test = s->conditions; test; test = test->next)
        check_condition(c, s, test);
    if (!s->conditions) /* which may see to it that the value is there */
        check_texts(c, s, &s->inputs);
}

void types_check(pipeline *p)
{
    checker c = {.pipeline = p};
    for (size_t i = 0; i < p->tool_count; i++)
        check_step(&c, &p->tools[i]);
    for (size_t i = 0; i < p->node_count; i++)
        check_step(&c, &p->nodes[i]);
    check_references(&c, NULL, p->output_references.first);
    warn_of_other_syntax(p, json_get(p->source.root, "outputs"));
    for (const kept_schema *kept = c.schemas; kept; kept = kept->next)
        schema_free(kept->compiled);
    if (c.memory.failed)
        source_no_memory(&p->source);
    table_free(&c.by_text);
    table_free(&c.sketches);
    lookup_free(c.members);
    buf_free(&c.why);
    arena_free(&c.memory);
}
