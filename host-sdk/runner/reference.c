#include "runner/reference.h"

#include "base/utf8.h"

#include <stdlib.h>

typedef struct scanner {
    reference_list *list;
    str rest;
    const char *problem;
} scanner;

static bool is_name_character(char c)
{
    return is_letter(c) || is_digit(c) || c == '_' || c == '-' || (unsigned char)c >= 0x80;
}

bool reference_is_name(str name)
{
    for (size_t i = 0; i < name.len; i++)
        if (!is_name_character(name.ptr[i]))
            return false;
    return name.len && !is_digit(name.ptr[0]) && name.ptr[0] != '-';
}

term_kind reference_kind_of(str name)
{
    static const struct {
        const char *name;
        term_kind kind;
    } reserved[] = {
        {"env", TERM_ENV},      {"inputs", TERM_INPUTS}, {"args", TERM_ARGS},
        {"item", TERM_ITEM},    {"true", TERM_LITERAL},  {"false", TERM_LITERAL},
        {"null", TERM_LITERAL},
    };
    for (size_t i = 0; i < COUNT(reserved); i++)
        if (str_is(name, reserved[i].name))
            return reserved[i].kind;
    return TERM_NODE;
}

static void *refuse(scanner *s, const char *problem)
{
    if (!s->problem)
        s->problem = problem;
    return NULL;
}

static void *allocate(scanner *s, size_t size)
{
    void *room = arena_alloc(s->list->memory, 1, size);
    return room ? room : refuse(s, "out of memory");
}

static void skip_space(scanner *s)
{
    while (s->rest.len && is_space(s->rest.ptr[0]))
        s->rest = str_after(s->rest, 1);
}

static bool take(scanner *s, str token)
{
    if (!str_starts(s->rest, token))
        return false;
    s->rest = str_after(s->rest, token.len);
    return true;
}

static str peek_name(const scanner *s)
{
    str name = {s->rest.ptr, 0};
    while (name.len < s->rest.len && is_name_character(s->rest.ptr[name.len]))
        name.len++;
    return name;
}

static const json *keep_json(scanner *s, str text)
{
    const json *value = NULL;
    return json_load(&value, s->list->memory, text, NULL) ? refuse(s, "out of memory") : value;
}

static const json *keep_string(scanner *s, str text)
{
    buf quoted = {0};
    json_write_string(&quoted, text);
    const json *value = keep_json(s, quoted.failed ? STR("") : buf_str(&quoted));
    buf_free(&quoted);
    return value;
}

/* A JSON value, or text between single quotes, which suit a reference inside double ones. */
static const json *read_literal(scanner *s)
{
    if (take(s, STR("'"))) {
        const char *close = str_find(s->rest, STR("'"));
        if (!close)
            return refuse(s, "a quote is not closed");
        str text = str_between(s->rest.ptr, close);
        s->rest = str_after(s->rest, text.len + 1);
        return keep_string(s, text);
    }
    json_doc doc = {0};
    str text = json_text(json_read(&doc, s->rest, JSON_PREFIX));
    json_doc_free(&doc);
    if (!text.len)
        return refuse(s, "expected a name, or a value such as \"text\" or 0");
    s->rest = str_between(str_end(text), str_end(s->rest));
    return keep_json(s, text);
}

static selector *read_bracket(scanner *s, selector *into)
{
    static const char expected[] = "write [0] for an item, or [\"name\"] for a field";
    skip_space(s);
    const json *inside = reference_is_name(peek_name(s)) ? NULL : read_literal(s);
    int64_t index = 0;
    into->is_index = json_to_int(&index, inside) && index >= 0;
    into->index = (size_t)index;
    if (json_is(inside, JSON_STRING))
        into->name = json_string_copy(inside, s->list->memory);
    else if (!into->is_index)
        return refuse(s, expected);
    skip_space(s);
    return take(s, STR("]")) ? into : refuse(s, expected);
}

static selector *read_selector(scanner *s)
{
    selector *read = allocate(s, sizeof *read);
    if (!read)
        return NULL;
    if (take(s, STR("[")))
        return read_bracket(s, read);
    take(s, STR("."));
    read->name = peek_name(s);
    take(s, read->name);
    return read->name.len ? read : refuse(s, "a name must follow the dot");
}

static term *read_variable(scanner *s, term *t)
{
    if (!t->path || t->path->is_index || t->path->next)
        return refuse(s, "an environment variable is written env.NAME");
    t->name = arena_copy(s->list->memory, t->path->name);
    t->path = NULL;
    str value = str_of(getenv(t->name.ptr));
    if (!value.ptr)
        return t;
    if (!utf8_is_valid(value))
        return refuse(s, "the variable's value is not valid UTF-8");
    faults_hide(s->list->source->faults, t->name, value);
    t->value = keep_string(s, value);
    return t->value ? t : NULL;
}

static term *read_term(scanner *s)
{
    term *t = allocate(s, sizeof *t);
    if (!t)
        return NULL;
    t->name = peek_name(s);
    t->kind = reference_is_name(t->name) ? reference_kind_of(t->name) : TERM_LITERAL;
    if (t->kind == TERM_LITERAL) {
        t->value = read_literal(s);
        return t->value ? t : NULL;
    }
    take(s, t->name);
    for (selector **tail = &t->path; str_starts(s->rest, STR(".")) || str_starts(s->rest, STR("["));
         tail = &(*tail)->next) {
        *tail = read_selector(s);
        if (!*tail)
            return NULL;
    }
    return t->kind == TERM_ENV ? read_variable(s, t) : t;
}

static reference *read_terms(scanner *s, bool bare)
{
    reference *r = allocate(s, sizeof *r);
    if (!r)
        return NULL;
    r->unset = true;
    term **tail = &r->terms;
    do {
        skip_space(s);
        term *t = *tail = read_term(s);
        if (!t)
            return NULL;
        tail = &t->next;
        r->varies |= t->kind != TERM_LITERAL && t->kind != TERM_ENV;
        r->unset &= t->kind == TERM_ENV && !t->value;
        skip_space(s);
    } while (take(s, STR("??")));
    if (bare ? s->rest.len == 0 : take(s, STR("}")))
        return r;
    if (!s->rest.len)
        return refuse(s, "it has no closing \"}\"");
    return refuse(s,
                  "only \".name\", \"[0]\", \"[\\\"other name\\\"]\" and \"??\" can follow a name");
}

reference *reference_read(reference_list *list, const json *at, str *text, bool bare)
{
    scanner s = {.list = list, .rest = str_after(*text, bare ? 0 : 2)};
    reference *r = read_terms(&s, bare);
    if (!r) {
        source_fault_in(list->source, at, str_between(text->ptr, s.rest.ptr),
                        "cannot read this reference: %s%s", s.problem,
                        bare ? "" : " (for a literal \"${\", write \"$${\")");
        return NULL;
    }
    r->at = at;
    r->text = str_between(text->ptr, s.rest.ptr);
    *(list->last ? &list->last->next : &list->first) = r;
    list->last = r;
    *text = s.rest;
    return r;
}
