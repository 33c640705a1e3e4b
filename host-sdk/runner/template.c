#include "runner/template.h"

enum { PLACE_FLAGS = TENON_PORT_URL | TENON_PORT_HEADERS | TENON_PORT_PATH | TENON_PORT_ARGUMENTS };

typedef struct compiler {
    reference_list *list;
    buf scratch;
} compiler;

static template *compile(compiler *c, const json *value, uint32_t flags, text_place place);

static template *new_template(compiler *c, template_kind kind, const json *at)
{
    template *t = arena_alloc(c->list->memory, 1, sizeof *t);
    if (t)
        *t = (template){.kind = kind, .at = at};
    return t;
}

static str keep_scratch(compiler *c)
{
    str kept = arena_copy(c->list->memory, buf_str(&c->scratch));
    c->scratch.len = 0;
    return kept;
}

/* Returns where the next child goes. */
static template **adopt(template *parent, template **tail, template *child)
{
    parent->varies |= child->varies;
    parent->faulty |= child->faulty;
    if (!parent->unset)
        parent->unset = child->unset;
    *tail = child;
    return &child->next;
}

/* Takes the text up to the next reference, with each "$${" read as "${". */
static str take_words(compiler *c, str *text)
{
    for (;;) {
        const char *opening = str_find(*text, STR("${"));
        str words = opening ? str_between(text->ptr, opening) : *text;
        buf_add(&c->scratch, words);
        *text = str_after(*text, words.len);
        if (!opening || !str_ends(words, STR("$")))
            return keep_scratch(c);
        buf_putc(&c->scratch, '{');
        *text = str_after(*text, 2);
    }
}

static template *compile_part(compiler *c, const json *at, str *text)
{
    bool is_reference = str_starts(*text, STR("${"));
    template *part = new_template(c, is_reference ? TEMPLATE_REFERENCE : TEMPLATE_WORDS, at);
    if (!part)
        return NULL;
    if (!is_reference) {
        part->text = take_words(c, text);
        json_write_escaped(&c->scratch, part->text);
        part->escaped = keep_scratch(c);
        return part;
    }
    const reference *r = part->reference = reference_read(c->list, at, text, false);
    part->faulty = !r;
    part->varies = r && r->varies;
    part->unset = r && r->unset ? r : NULL;
    return part;
}

static template *compile_string(compiler *c, const json *string, uint32_t flags, text_place place)
{
    template *t = new_template(c, TEMPLATE_TEXT, string);
    if (!t)
        return NULL;
    str text = json_string_copy(string, c->list->memory);
    if (place == PLACE_URL) /* a YAML block ends in a line break */
        text = str_trim(text);
    for (template **tail = &t->children; text.len && !t->faulty;) {
        template *part = compile_part(c, string, &text);
        if (!part)
            return NULL;
        tail = adopt(t, tail, part);
    }
    template *only = t->children && !t->children->next ? t->children : NULL;
    if (only && only->kind == TEMPLATE_WORDS) {
        json_write_string(&c->scratch, only->text);
        *t = (template){.kind = TEMPLATE_CONSTANT, .at = string, .text = keep_scratch(c)};
    } else if (only) {
        t = only;
        t->flags = flags & PLACE_FLAGS;
    }
    t->place = place;
    return t;
}

static text_place place_of(uint32_t flags)
{
    switch (flags & PLACE_FLAGS) {
    case TENON_PORT_URL:
        return PLACE_URL;
    case TENON_PORT_PATH:
    case TENON_PORT_PATH | TENON_PORT_URL:
        return PLACE_PATH;
    default:
        return PLACE_TEXT;
    }
}

/* In a port that holds maps, as attachments do, the key tells a URL from a path from other text. */
text_place place_of_member(uint32_t flags, const json *key)
{
    if (flags & TENON_PORT_HEADERS)
        return PLACE_HEADER;
    if (json_string_is(key, "url"))
        return place_of(flags & TENON_PORT_URL);
    return json_string_is(key, "path") ? place_of(flags & TENON_PORT_PATH) : PLACE_TEXT;
}

text_place place_of_item(uint32_t flags, text_place place, const json *previous)
{
    if (!previous)
        return flags & TENON_PORT_ARGUMENTS ? PLACE_ARGUMENT : place_of(flags);
    return place == PLACE_ARGUMENT && json_string_is(previous, "--") ? PLACE_OPERAND : place;
}

static template *compile_member(compiler *c, const json *member, uint32_t flags, text_place place)
{
    template *t = compile(c, member, flags, place);
    if (!t)
        return NULL;
    str key = json_string_copy(json_key(member), c->list->memory);
    str words = take_words(c, &key);
    if (key.len) {
        source_fault(c->list->source, json_key(member),
                     "a key cannot hold a reference (for a literal \"${\", write \"$${\")");
        t->faulty = true;
    }
    json_write_string(&c->scratch, words);
    t->key = keep_scratch(c);
    return t;
}

static template *compile_container(compiler *c, const json *value, uint32_t flags)
{
    bool is_map = json_is(value, JSON_OBJECT);
    template *t = new_template(c, is_map ? TEMPLATE_MAP : TEMPLATE_LIST, value);
    if (!t)
        return NULL;
    text_place place = place_of_item(flags, PLACE_TEXT, NULL);
    template **tail = &t->children;
    JSON_EACH (inner, value) {
        if (is_map && (flags & TENON_PORT_HEADERS) && json_is(inner, JSON_NULL))
            continue;
        template *child =
            is_map ? compile_member(c, inner, flags, place_of_member(flags, json_key(inner)))
                   : compile(c, inner, flags, place);
        if (!child)
            return NULL;
        tail = adopt(t, tail, child);
        place = place_of_item(flags, place, inner);
    }
    return t;
}

static template *compile(compiler *c, const json *value, uint32_t flags, text_place place)
{
    str written = json_text(value);
    bool is_headers = (flags & TENON_PORT_HEADERS) && json_is(value, JSON_OBJECT);
    if (is_headers || str_find(written, STR("$")) || str_find(written, STR("\\u0024")))
        return json_is(value, JSON_STRING) ? compile_string(c, value, flags, place)
                                           : compile_container(c, value, flags);
    template *t = new_template(c, TEMPLATE_CONSTANT, value);
    if (t) {
        json_write(&c->scratch, value);
        t->text = keep_scratch(c);
    }
    return t;
}

static template *finish(compiler *c, template *t)
{
    if (!t || c->scratch.failed || c->list->memory->failed) {
        source_no_memory(c->list->source);
        t = NULL;
    }
    buf_free(&c->scratch);
    return t;
}

template *template_compile(reference_list *list, const json *value, uint32_t flags)
{
    compiler c = {.list = list};
    return finish(&c, compile(&c, value, flags, place_of(flags)));
}

template *template_compile_member(reference_list *list, const json *member, uint32_t flags)
{
    compiler c = {.list = list};
    return finish(&c, compile_member(&c, member, flags, place_of(flags)));
}
