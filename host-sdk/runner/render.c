#include "runner/render.h"

#include "base/error.h"
#include "runner/encode.h"

/* A reference's value: `text` is empty if there is none, and `value` is set if it is indexed. */
typedef struct found {
    str text;
    const json *value;
    term_kind origin;
} found;

bool slot_use_owned(slot *s)
{
    s->text = s->owned.failed ? (str){0} : buf_str(&s->owned);
    s->root = NULL;
    return !s->owned.failed;
}

const json *slot_index(slot *s)
{
    /* Whoever gave the value has checked it. */
    if (!s->root && s->text.len)
        s->root = json_read(&s->doc, s->text, JSON_ENVELOPE);
    return s->root;
}

void slot_free(slot *s)
{
    if (s->owned.ptr)
        buf_free(&s->owned);
    if (s->doc.values)
        json_doc_free(&s->doc);
    s->text = (str){0};
    s->root = NULL;
}

bool reference_is_skipped(const reference *r, const frame *f)
{
    for (const term *t = r->terms; t; t = t->next)
        if (t->kind != TERM_NODE || !f->slots[t->slot].skipped)
            return false;
    return true;
}

static const json *follow(const json *value, const selector *path)
{
    for (; path && value; path = path->next) {
        if (!json_is(value, path->is_index ? JSON_ARRAY : JSON_OBJECT))
            return NULL;
        value = path->is_index ? json_at(value, path->index) : json_member(value, path->name);
    }
    return value;
}

static tenon_status find_term(found *out, const term *t, const frame *f, bool indexed,
                              tenon_error *err)
{
    term_kind origin = t->from_model ? TERM_ARGS : t->kind;
    const json *start = t->kind == TERM_ITEM ? f->item : t->kind == TERM_ARGS ? f->args : t->value;
    if (t->kind == TERM_NODE || t->kind == TERM_INPUTS) {
        slot *s = &f->slots[t->slot];
        if (!s->root && !t->path && !indexed) {
            *out = (found){s->text, NULL, origin};
            return TENON_OK;
        }
        start = slot_index(s);
        if (!start && s->text.len)
            return json_error(&s->doc, s->text, err);
    }
    const json *value = follow(start, t->path);
    *out = (found){json_text(value), value, origin};
    return TENON_OK;
}

static tenon_status find(found *out, const reference *r, const frame *f, bool indexed,
                         tenon_error *err)
{
    *out = (found){0};
    for (const term *t = r->terms; t; t = t->next) {
        tenon_status status = find_term(out, t, f, indexed, err);
        if (status || (out->text.len && out->text.ptr[0] != 'n'))
            return status;
    }
    return TENON_OK;
}

tenon_status reference_find(const json **out, const reference *r, const frame *f, tenon_error *err)
{
    found value;
    tenon_status status = find(&value, r, f, true, err);
    *out = value.value;
    return status;
}

static tenon_status find_for_text(found *out, const reference *r, const frame *f, bool indexed,
                                  tenon_error *err)
{
    tenon_status status = find(out, r, f, indexed, err);
    if (status || out->text.len)
        return status;
    return error_set(
        err, TENON_INVALID,
        "%.*s has no value to put in the text; give it a fallback, as in %.*s ?? \"\"}",
        STR_ARG(r->text), (int)r->text.len - 1, r->text.ptr);
}

static void write_found(buf *out, const found *value)
{
    if (value->value)
        json_write(out, value->value);
    else
        buf_add(out, value->text);
}

/* Appends a value as part of a JSON string: a string's own characters, or any other's JSON. */
static void write_inside_string(buf *out, const found *value)
{
    if (value->text.ptr[0] == '"') {
        buf_add(out, (str){value->text.ptr + 1, value->text.len - 2});
        return;
    }
    buf line = {0};
    write_found(&line, value);
    json_write_escaped(out, buf_str(&line));
    out->failed |= line.failed;
    buf_free(&line);
}

static tenon_status render_text(buf *out, const template *t, const frame *f, tenon_error *err)
{
    buf_putc(out, '"');
    for (const template *part = t->children; part && out->len <= JSON_MAX_BYTES;
         part = part->next) {
        if (part->kind == TEMPLATE_WORDS) {
            buf_add(out, part->escaped);
            continue;
        }
        found value;
        tenon_status status = find_for_text(&value, part->reference, f, false, err);
        if (status)
            return status;
        write_inside_string(out, &value);
    }
    buf_putc(out, '"');
    return TENON_OK;
}

static tenon_status make_piece(text_piece *out, arena *memory, const template *part, const frame *f,
                               tenon_error *err)
{
    *out = (text_piece){.text = part->text, .from = part->reference};
    if (part->kind == TEMPLATE_WORDS)
        return TENON_OK;
    found value;
    tenon_status status = find_for_text(&value, part->reference, f, true, err);
    if (status)
        return status;
    buf text = {0};
    if (json_is(value.value, JSON_STRING))
        json_decode(&text, value.value);
    else
        json_write(&text, value.value);
    out->text = arena_copy(memory, buf_str(&text));
    out->origin = value.origin;
    status = text.failed || memory->failed ? error_no_memory(err) : TENON_OK;
    buf_free(&text);
    return status;
}

static tenon_status write_pieces(buf *out, text_place place, const text_piece *pieces, size_t count,
                                 tenon_error *err)
{
    buf text = {0};
    const text_piece *culprit = NULL;
    const char *problem = encode_text(&text, place, pieces, count, &culprit);
    json_write_string(out, buf_str(&text));
    out->failed |= text.failed;
    buf_free(&text);
    if (problem)
        return error_set(err, TENON_INVALID, "%.*s %s", STR_ARG(culprit->from->text), problem);
    return TENON_OK;
}

/* A text, or a lone reference, as a string in a place that has rules. */
static tenon_status render_encoded(buf *out, const template *t, const frame *f, tenon_error *err)
{
    const template *part = t->kind == TEMPLATE_TEXT ? t->children : t;
    size_t count = 1;
    for (const template *other = part->next; other && part != t; other = other->next)
        count++;
    arena memory = {0};
    text_piece *pieces = arena_alloc(&memory, count, sizeof *pieces);
    tenon_status status = pieces ? TENON_OK : error_no_memory(err);
    for (size_t i = 0; i < count && !status; i++, part = part->next)
        status = make_piece(&pieces[i], &memory, part, f, err);
    if (!status)
        status = write_pieces(out, t->place, pieces, count, err);
    arena_free(&memory);
    return status;
}

/* For a list of attachments or the like that a model gave whole. */
static tenon_status confine_paths(const reference *r, const frame *f, tenon_error *err)
{
    const json *whole = NULL;
    tenon_status status = reference_find(&whole, r, f, err);
    buf name = {0}, unused = {0};
    for (size_t i = 0; whole && i < whole->span && !status; i++) {
        const json *path = json_get(&whole[i], "path");
        text_piece piece = {json_string(path, &name), r, TERM_ARGS};
        status = path ? write_pieces(&unused, PLACE_PATH, &piece, 1, err) : TENON_OK;
    }
    if (name.failed || unused.failed)
        status = error_no_memory(err);
    buf_free(&name);
    buf_free(&unused);
    return status;
}

static tenon_status render_reference(buf *out, const template *t, const frame *f, tenon_error *err)
{
    found value;
    tenon_status status = find(&value, t->reference, f, false, err);
    if (status)
        return status;
    /* Headers and arguments are always text. An absent header is left out, but leaving out an
     * argument would change the meaning of the others. */
    bool is_string = str_starts(value.text, STR("\""));
    if (t->place == PLACE_ARGUMENT || t->place == PLACE_OPERAND ||
        (t->place == PLACE_HEADER && value.text.len) || (t->place == PLACE_PATH && is_string))
        return render_encoded(out, t, f, err);
    write_found(out, &value);
    bool may_hold_paths = t->place == PLACE_PATH && value.origin == TERM_ARGS;
    return may_hold_paths ? confine_paths(t->reference, f, err) : TENON_OK;
}

static bool reads_skipped(const template *text, const frame *f)
{
    for (const template *part = text->children; part; part = part->next)
        if (part->reference && reference_is_skipped(part->reference, f))
            return true;
    return false;
}

static tenon_status render_container(buf *out, const template *t, const frame *f, tenon_error *err)
{
    bool is_map = t->kind == TEMPLATE_MAP;
    buf_putc(out, is_map ? '{' : '[');
    for (const template *child = t->children; child; child = child->next) {
        size_t start = out->len;
        json_write_comma(out);
        if (is_map) {
            buf_add(out, child->key);
            buf_putc(out, ':');
        }
        size_t value_start = out->len;
        tenon_status status = render(out, child, f, err);
        if (status)
            return status;
        if (out->len == value_start && is_map && !f->for_outputs)
            out->len = start;
        else if (out->len == value_start)
            buf_add(out, STR("null"));
    }
    buf_putc(out, is_map ? '}' : ']');
    return TENON_OK;
}

static tenon_status render_kind(buf *out, const template *t, const frame *f, tenon_error *err)
{
    switch (t->kind) {
    case TEMPLATE_REFERENCE:
        return render_reference(out, t, f, err);
    case TEMPLATE_TEXT:
        if (f->for_outputs && reads_skipped(t, f))
            return TENON_OK;
        return t->place == PLACE_TEXT ? render_text(out, t, f, err)
                                      : render_encoded(out, t, f, err);
    case TEMPLATE_LIST:
    case TEMPLATE_MAP:
        return render_container(out, t, f, err);
    default:
        buf_add(out, t->text);
        return TENON_OK;
    }
}

tenon_status render(buf *out, const template *t, const frame *f, tenon_error *err)
{
    tenon_status status = render_kind(out, t, f, err);
    if (!status && out->failed)
        return error_no_memory(err);
    if (!status && out->len > JSON_MAX_BYTES)
        return error_set(err, TENON_LIMIT, "a value would be over 256 MiB");
    return status;
}
