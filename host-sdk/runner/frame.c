#include "runner/frame.h"

bool slot_use_owned(slot *s)
{
    bool failed = s->owned.failed || s->marks.failed;
    s->text = failed ? (str){0} : buf_str(&s->owned);
    s->root = NULL;
    lookup_free(s->lookup);
    s->lookup = NULL;
    return !failed;
}

const json *slot_index(slot *s)
{
    /* Whoever gave the value has checked it. */
    if (!s->root && s->text.len)
        s->root = json_read(&s->doc, s->text, JSON_ENVELOPE);
    return s->root;
}

traced slot_trace(const slot *s, str part)
{
    if (!s->marks.len)
        return (traced){.text = part, .origin = s->origin};
    traced whole = traced_at(s->text, 0, &s->marks);
    return traced_part(&whole, part);
}

void slot_free(slot *s)
{
    if (s->owned.ptr)
        buf_free(&s->owned);
    if (s->marks.ptr)
        buf_free(&s->marks);
    if (s->doc.values)
        json_doc_free(&s->doc);
    lookup_free(s->lookup);
    s->lookup = NULL;
    s->text = (str){0};
    s->root = NULL;
}

static slot *slot_of(const term *t, const frame *f)
{
    bool has_one = t->kind == TERM_NODE || t->kind == TERM_INPUTS || t->slot;
    return has_one ? &f->slots[t->slot] : NULL;
}

/* A condition can test what is withheld, and a gap: to it they are null. */
static bool term_is_skipped(const term *t, const frame *f, bool is_tested)
{
    const slot *s = slot_of(t, f);
    if (t->kind == TERM_NODE)
        return s->state == SLOT_SKIPPED || (s->state == SLOT_WITHHELD && !is_tested);
    return t->kind == TERM_ITEM && s && !is_tested && json_is(f->item, JSON_NULL) &&
           slot_trace(s, json_text(f->item)).origin == ORIGIN_GAP;
}

bool reference_is_skipped(const reference *r, const frame *f)
{
    for (const term *t = r->terms; t; t = t->next)
        if (!term_is_skipped(t, f, r->is_tested))
            return false;
    return true;
}

bool references_read_skipped(const reference_list *list, const frame *f)
{
    for (const reference *r = list->first; r; r = r->next)
        if (reference_is_skipped(r, f))
            return true;
    return false;
}

static const json *follow(const json *value, const selector *path, slot *within)
{
    for (; path && value; path = path->next) {
        if (!json_is(value, path->is_index ? JSON_ARRAY : JSON_OBJECT))
            return NULL;
        if (within)
            value = path->is_index ? lookup_item(&within->lookup, value, path->index)
                                   : lookup_member(&within->lookup, value, path->name);
        else
            value = path->is_index ? json_at(value, path->index) : json_member(value, path->name);
    }
    return value;
}

static tenon_status find_term(referent *out, const term *t, const frame *f, bool indexed,
                              tenon_error *err)
{
    slot *s = slot_of(t, f);
    const json *start = t->kind == TERM_ITEM ? f->item : t->kind == TERM_ARGS ? f->args : t->value;
    if (s && t->kind != TERM_ITEM) {
        if (!s->root && !t->path && !indexed) {
            *out = (referent){slot_trace(s, s->text), NULL, s};
            return TENON_OK;
        }
        start = slot_index(s);
        if (!start && s->text.len)
            return json_error(&s->doc, s->text, err);
    }
    const json *value = follow(start, t->path, s);
    *out = (referent){{.text = json_text(value)}, value, s};
    if (s)
        out->is = slot_trace(s, out->is.text);
    else if (t->kind != TERM_ITEM)
        out->is.origin = t->kind == TERM_ARGS ? ORIGIN_MODEL : ORIGIN_AUTHOR;
    return TENON_OK;
}

tenon_status reference_find(referent *out, const reference *r, const frame *f, bool indexed,
                            tenon_error *err)
{
    *out = (referent){0};
    for (const term *t = r->terms; t; t = t->next) {
        tenon_status status = find_term(out, t, f, indexed, err);
        if (status || referent_is_set(out))
            return status;
    }
    return TENON_OK;
}
