#include "base/error.h"
#include "base/utf8.h"
#include "providers/wire.h"

enum { LONGEST_ID = 40, SHORT_ID = 9 };

bool attachment_is_pdf(const attachment *file)
{
    return str_eq_nocase(file->media_type, STR("application/pdf"));
}

/* Why the provider cannot take it, or NULL. */
static const char *attachment_fault(const writer *w, const attachment *file)
{
    bool by_url = file->base64.len == 0;
    if (attachment_is_pdf(file)) {
        if (writer_has(w, NO_PDF))
            return "takes no PDFs; send the text or images of the pages";
        return by_url && !writer_has(w, PDF_BY_URL) ? "takes no PDF by `url`; give `path` or `data`"
                                                    : NULL;
    }
    if (file->media_type.len && !str_starts(file->media_type, STR("image/")) &&
        !w->request->provider->wire->takes_any_media)
        return "takes only images and PDFs";
    return by_url && writer_has(w, INLINE_IMAGES_ONLY)
               ? "takes no image by `url`; give `path` or `data`"
               : NULL;
}

static tenon_status check_attachments(const writer *w, const message *m, tenon_error *err)
{
    for (size_t i = 0; i < m->attachment_count; i++) {
        const char *fault = attachment_fault(w, &m->attachments[i]);
        if (fault)
            return error_set(err, TENON_INVALID, "attachment %zu (%.*s): provider \"%.*s\" %s",
                             i + 1, STR_ARG(m->attachments[i].media_type),
                             STR_ARG(w->request->provider->name), fault);
    }
    return TENON_OK;
}

/* Such as a hosted tool's call in a turn that was paused. */
static bool ends_in_own_part(const json *echo)
{
    const json *last = json_is(echo, JSON_ARRAY) ? json_at(echo, json_count(echo) - 1) : NULL;
    return last && !json_get(last, "text") && !json_get(last, "call");
}

static tenon_status add_message(writer *w, json_doc *doc, bool with_echo, tenon_error *err)
{
    const provider *p = w->request->provider;
    const message *m = &w->request->messages[w->list.written];
    tenon_status status = check_attachments(w, m, err);
    if (status != TENON_OK)
        return status;
    w->echo = NULL;
    if (m->role == ROLE_ASSISTANT) {
        w->list.turn = w->list.written;
        if (with_echo && m->origin == p && m->echo.len) {
            w->echo = json_read(doc, m->echo, JSON_ENVELOPE);
            if (!w->echo)
                return json_error(doc, m->echo, err);
        }
        /* Most providers refuse a turn with nothing in it, or only reasoning. */
        if (!m->call_count && !str_trim(m->text).len && !ends_in_own_part(w->echo))
            return TENON_OK;
    }
    p->wire->write_message(w, m);
    return TENON_OK;
}

tenon_status writer_add_messages(writer *w, size_t first_echo, tenon_error *err)
{
    json_doc doc = {0};
    tenon_status status = TENON_OK;
    for (; status == TENON_OK && w->list.written < w->request->message_count; w->list.written++)
        status = add_message(w, &doc, w->list.written >= first_echo, err);
    json_doc_free(&doc);
    table_free(&w->first_turns);
    return status;
}

void writer_open_group(writer *w, message_role role, const char *opening)
{
    if (w->list.started && w->list.role == role)
        return;
    if (w->list.started)
        buf_puts(w->out, "]},");
    buf_puts(w->out, opening);
    w->list.started = true;
    w->list.role = role;
}

bool writer_owns_turn(const writer *w)
{
    return w->request->messages[w->list.turn].origin == w->request->provider;
}

static bool id_fits(const writer *w, str id)
{
    bool plain = writer_has(w, NINE_LETTER_IDS);
    if (plain ? id.len != SHORT_ID : id.len > LONGEST_ID)
        return false;
    for (size_t i = 0; i < id.len; i++) {
        char c = id.ptr[i];
        if (!is_letter(c) && !is_digit(c) && (plain || (c != '_' && c != '-')))
            return false;
    }
    return true;
}

static bool id_came_before(writer *w, str id)
{
    const message *messages = w->request->messages;
    /* Backwards, so that the first use of an id is the one that stays. */
    for (size_t i = w->first_turns.count ? 0 : w->request->message_count; i-- > 0;)
        for (size_t c = 0; c < messages[i].call_count; c++)
            if (!table_put(&w->first_turns, messages[i].calls[c].id, (void *)&messages[i]))
                w->out->failed = true;
    return table_get(&w->first_turns, id) != &messages[w->list.turn];
}

void writer_put_id(writer *w, const char *key, const tool_call *call)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    if ((writer_owns_turn(w) && !call->id_is_ours) ||
        (id_fits(w, call->id) && !(writer_has(w, UNIQUE_IDS) && id_came_before(w, call->id)))) {
        json_put_string(w->out, key, call->id);
        return;
    }
    char id[SHORT_ID];
    uint64_t hash = str_hash(call->id) + w->list.turn * 0x9E3779B97F4A7C15U;
    for (size_t i = 0; i < sizeof id; i++, hash /= sizeof letters - 1)
        id[i] = letters[hash % (sizeof letters - 1)];
    json_put_string(w->out, key, (str){id, sizeof id});
}

void writer_put_url(writer *w, const char *key, const attachment *file)
{
    if (!file->base64.len) {
        json_put_string(w->out, key, file->url);
        return;
    }
    json_write_key(w->out, key);
    buf_puts(w->out, "\"data:");
    json_write_escaped(w->out, file->media_type);
    buf_puts(w->out, ";base64,");
    json_write_escaped(w->out, file->base64);
    buf_putc(w->out, '"');
}

void writer_put_file_name(writer *w, const attachment *file)
{
    json_put_string(w->out, "filename", file->name.len ? file->name : STR("document.pdf"));
}

str user_text(const message *m)
{
    if (str_trim(m->text).len)
        return m->text;
    return m->attachment_count ? STR("") : STR("(empty)");
}

void writer_add_tools(writer *w)
{
    for (size_t i = 0; i < w->request->tool_count; i++) {
        json_write_comma(w->out);
        buf_add(w->out, w->request->tools[i].text);
    }
}

void writer_put_temperature(writer *w)
{
    if (!writer_has(w, NO_TEMPERATURE))
        json_put_raw(w->out, "temperature", w->request->temperature);
}

void writer_put_max_tokens(writer *w, const char *key)
{
    if (w->request->max_tokens)
        json_put_uint(w->out, key, w->request->max_tokens);
}

void write_members(buf *out, const json *object, const char *const *except)
{
    if (!json_is(object, JSON_OBJECT))
        return;
    JSON_EACH (member, object) {
        if (json_string_among(json_key(member), except))
            continue;
        json_put_member(out, member);
    }
}

void write_function(buf *out, str name, str description, const char *key, str schema)
{
    json_put_string(out, "name", name);
    if (description.len)
        json_put_string(out, "description", description);
    json_put_raw(out, key, schema);
}

/* The loop may have changed the text or the calls since the echo was made, so a place with nothing
 * left for it is passed over, and what has no place goes last. */
void writer_add_turn(writer *w, const message *m, const turn_parts *parts)
{
    str text = m->text;
    size_t calls = 0;
    JSON_EACH (piece, w->echo) {
        const json *length = json_get(piece, "text"), *extras = json_get(piece, "with");
        if (length) {
            str part = utf8_cut(text, json_to_count(length));
            text = str_after(text, part.len);
            if (part.len || extras)
                parts->text(w, part, extras);
        } else if (!json_get(piece, "call")) {
            json_write_comma(w->out);
            json_write(w->out, extras);
        } else if (calls < m->call_count) {
            parts->call(w, &m->calls[calls++], extras);
        }
    }
    if (text.len)
        parts->text(w, text, NULL);
    while (calls < m->call_count)
        parts->call(w, &m->calls[calls++], NULL);
}
