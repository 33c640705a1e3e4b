#include "runner/render.h"

#include "base/error.h"
#include "runner/encode.h"

typedef struct renderer {
    buf *out;
    buf *marks; /* NULL unless they are wanted */
    const frame *view;
    tenon_error *err;
} renderer;

static bool is_string(const traced *value)
{
    return str_starts(value->text, STR("\""));
}

static tenon_status refuse_unset(const renderer *r, const reference *from, const referent *value)
{
    return error_set(
        r->err, TENON_INVALID, "%.*s %s put in the text; give it a fallback, as in %.*s ?? \"\"}",
        STR_ARG(from->text), value->is.text.len ? "is null, which cannot be" : "has no value to",
        (int)from->text.len - 1, from->text.ptr);
}

static tenon_status find_for_text(referent *out, const renderer *r, const reference *from,
                                  bool indexed)
{
    tenon_status status = reference_find(out, from, r->view, indexed, r->err);
    return status || referent_is_set(out) ? status : refuse_unset(r, from, out);
}

static void write_referent(buf *out, const referent *value)
{
    if (value->value)
        json_write(out, value->value);
    else
        buf_add(out, value->is.text);
}

/* ---- Plain text ---- */

/* Appends a value as part of a JSON string: a string's own characters, or any other's JSON. */
static void write_inside_string(buf *out, const referent *value)
{
    if (is_string(&value->is)) {
        buf_add(out, (str){value->is.text.ptr + 1, value->is.text.len - 2});
        return;
    }
    buf line = {0};
    write_referent(&line, value);
    json_write_escaped(out, buf_str(&line));
    out->failed |= line.failed;
    buf_free(&line);
}

/* A built string that opens another keeps its parts. Further on, it is one value. */
static bool keeps_its_parts(const traced *value, bool opens)
{
    return opens && value->count && is_string(value);
}

static tenon_status render_text(const renderer *r, const template *t)
{
    buf *out = r->out;
    buf_putc(out, '"');
    for (const template *part = t->children; part && out->len <= JSON_MAX_BYTES;
         part = part->next) {
        if (part->kind == TEMPLATE_WORDS) {
            buf_add(out, part->escaped);
            continue;
        }
        referent value;
        tenon_status status = find_for_text(&value, r, part->reference, false);
        if (status)
            return status;
        size_t start = out->len;
        write_inside_string(out, &value);
        if (keeps_its_parts(&value.is, part == t->children))
            marks_copy(r->marks, start - 1, &value.is);
        else
            marks_add_part(r->marks, start, out->len, &value.is, part->reference);
    }
    buf_putc(out, '"');
    return TENON_OK;
}

/* ---- Text in a place that has rules ---- */

typedef struct piece_list {
    arena memory;
    buf pieces;
    size_t bytes;
} piece_list;

static void add_piece(piece_list *list, text_piece piece)
{
    list->bytes += piece.text.len;
    buf_add(&list->pieces, (str){(const char *)&piece, sizeof piece});
}

/* The plain text of the bytes from `start` to `end` of a JSON string. */
static str decode_between(piece_list *list, str string, size_t start, size_t end)
{
    json slice = {.text = string.ptr + start - 1,
                  .len = (unsigned)(end - start + 2) & JSON_MAX_BYTES,
                  .type = JSON_STRING,
                  .flags = JSON_ESCAPED};
    return json_string_copy(&slice, &list->memory);
}

static void add_parts(piece_list *list, const traced *string)
{
    size_t done = 1;
    for (size_t i = 0; i <= string->count; i++) {
        const origin_mark *m = i < string->count ? &string->marks[i] : NULL;
        size_t start = m ? m->start - string->start : string->text.len - 1;
        if (start > done)
            add_piece(list, (text_piece){.text = decode_between(list, string->text, done, start)});
        if (!m)
            return;
        done = start + m->len;
        add_piece(list, (text_piece){decode_between(list, string->text, start, done), m->from,
                                     m->origin, m->is_built});
    }
}

static void add_value(piece_list *list, const referent *value, const reference *from)
{
    if (keeps_its_parts(&value->is, !list->pieces.len)) {
        add_parts(list, &value->is);
        return;
    }
    buf text = {0};
    if (json_is(value->value, JSON_STRING))
        json_decode(&text, value->value);
    else
        json_write(&text, value->value);
    add_piece(list, (text_piece){arena_copy(&list->memory, buf_str(&text)), from,
                                 traced_origin(&value->is), value->is.count > 0});
    list->memory.failed |= text.failed;
    buf_free(&text);
}

static tenon_status write_pieces(const renderer *r, text_place place, const piece_list *list)
{
    if (list->memory.failed || list->pieces.failed)
        return error_no_memory(r->err);
    buf text = {0};
    const text_piece *culprit = NULL, *pieces = (const text_piece *)(const void *)list->pieces.ptr;
    const char *problem =
        encode_text(&text, place, pieces, list->pieces.len / sizeof *pieces, &culprit);
    json_write_string(r->out, buf_str(&text));
    r->out->failed |= text.failed;
    buf_free(&text);
    if (problem)
        return error_set(r->err, TENON_INVALID, "%.*s %s", STR_ARG(culprit->from->text), problem);
    return TENON_OK;
}

static void piece_list_free(piece_list *list)
{
    buf_free(&list->pieces);
    arena_free(&list->memory);
}

static tenon_status render_encoded(const renderer *r, const template *t)
{
    piece_list list = {0};
    tenon_status status = TENON_OK;
    for (const template *part = t->children; part && !status && list.bytes <= JSON_MAX_BYTES;
         part = part->next) {
        referent value;
        if (part->kind == TEMPLATE_WORDS)
            add_piece(&list, (text_piece){.text = part->text});
        else if (!(status = find_for_text(&value, r, part->reference, true)))
            add_value(&list, &value, part->reference);
    }
    if (!status)
        status = write_pieces(r, t->place, &list);
    piece_list_free(&list);
    return status;
}

/* ---- A whole value in a place that has rules ---- */

static tenon_status write_placed(const renderer *r, const template *t, const referent *value,
                                 text_place place);

/* Headers, a command or attachments that were put together elsewhere. */
static tenon_status write_placed_container(const renderer *r, const template *t,
                                           const referent *whole)
{
    bool is_map = json_is(whole->value, JSON_OBJECT);
    text_place place = place_of_item(t->flags, PLACE_TEXT, NULL);
    buf_putc(r->out, is_map ? '{' : '[');
    JSON_EACH (inner, whole->value) {
        size_t start = r->out->len;
        json_write_comma(r->out);
        if (is_map) {
            buf_add(r->out, json_text(json_key(inner)));
            buf_putc(r->out, ':');
            place = place_of_member(t->flags, json_key(inner));
        }
        size_t value_start = r->out->len;
        referent part = {traced_part(&whole->is, json_text(inner)), inner, whole->within};
        tenon_status status = write_placed(r, t, &part, place);
        if (status)
            return status;
        if (r->out->len == value_start)
            r->out->len = start;
        if (part.is.origin == ORIGIN_AUTHOR)
            place = place_of_item(t->flags, place, inner);
    }
    buf_putc(r->out, is_map ? '}' : ']');
    return TENON_OK;
}

static tenon_status write_placed(const renderer *r, const template *t, const referent *value,
                                 text_place place)
{
    /* Headers and arguments are always text. A header with no value is left out, but leaving out an
     * argument would change the meaning of the others. */
    if (place_takes_only_text(place) && !referent_is_set(value))
        return place == PLACE_HEADER ? TENON_OK : refuse_unset(r, t->reference, value);
    if (place_takes_only_text(place) || (place != PLACE_TEXT && is_string(&value->is))) {
        piece_list list = {0};
        add_value(&list, value, t->reference);
        tenon_status status = write_pieces(r, place, &list);
        piece_list_free(&list);
        return status;
    }
    /* Whoever gives a whole command chooses its options too. */
    bool is_whole_command = (t->flags & TENON_PORT_ARGUMENTS) && !value->is.count;
    if (json_type_of(value->value) >= JSON_ARRAY && !is_whole_command)
        return write_placed_container(r, t, value);
    write_referent(r->out, value);
    return TENON_OK;
}

/* ---- Templates of each kind ---- */

static tenon_status render_reference(const renderer *r, const template *t)
{
    referent value;
    tenon_status status = reference_find(&value, t->reference, r->view, t->flags != 0, r->err);
    if (status || t->flags)
        return status ? status : write_placed(r, t, &value, t->place);
    str text = value.is.text;
    if (r->marks && !value.value && (str_starts(text, STR("[")) || str_starts(text, STR("{"))))
        status = reference_find(&value, t->reference, r->view, true, r->err);
    if (status)
        return status;
    size_t start = r->out->len;
    write_referent(r->out, &value);
    str written = str_after(buf_str(r->out), start);
    if (written.len != text.len)
        value.is = (traced){.text = written, .origin = traced_origin(&value.is)};
    marks_copy(r->marks, start, &value.is);
    return TENON_OK;
}

static bool reads_skipped(const template *text, const frame *f)
{
    for (const template *part = text->children; part; part = part->next)
        if (part->reference && reference_is_skipped(part->reference, f))
            return true;
    return false;
}

static tenon_status render_container(const renderer *r, const template *t)
{
    buf *out = r->out;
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
        tenon_status status = render_traced(out, r->marks, child, r->view, r->err);
        if (status)
            return status;
        if (out->len == value_start && is_map && !r->view->for_outputs)
            out->len = start;
        else if (out->len == value_start)
            buf_add(out, STR("null"));
    }
    buf_putc(out, is_map ? '}' : ']');
    return TENON_OK;
}

static tenon_status render_kind(const renderer *r, const template *t)
{
    switch (t->kind) {
    case TEMPLATE_REFERENCE:
        return render_reference(r, t);
    case TEMPLATE_TEXT:
        if (r->view->for_outputs && reads_skipped(t, r->view))
            return TENON_OK;
        return t->place == PLACE_TEXT ? render_text(r, t) : render_encoded(r, t);
    case TEMPLATE_LIST:
    case TEMPLATE_MAP:
        return render_container(r, t);
    default:
        buf_add(r->out, t->text);
        return TENON_OK;
    }
}

tenon_status render_traced(buf *out, buf *marks, const template *t, const frame *f,
                           tenon_error *err)
{
    tenon_status status = render_kind(&(renderer){out, marks, f, err}, t);
    if (!status && (out->failed || (marks && marks->failed)))
        return error_no_memory(err);
    if (!status && (out->len > JSON_MAX_BYTES || (marks && marks->len > JSON_MAX_BYTES)))
        return error_set(err, TENON_LIMIT, "a value would be over 256 MiB");
    return status;
}

tenon_status render(buf *out, const template *t, const frame *f, tenon_error *err)
{
    return render_traced(out, NULL, t, f, err);
}
