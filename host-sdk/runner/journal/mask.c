#include "runner/journal/mask.h"

#include "base/percent.h"
#include "base/secret.h"
#include "json/json.h"

#define OPENING "${env."
/* Stands for an OPENING of the text's own, so that no reply can have a secret put into it. */
#define LITERAL OPENING "}"
#define BLANK "***"

static const char *const closings[] = {"}", "|json}", "|url}"};

bool mask_is_url(str value)
{
    return str_find(value, STR("://")) && !str_find(value, STR(" "));
}

static bool looks_like_token(str value)
{
    enum { SHORTEST_TOKEN = 12 };
    bool digit = false, letter = false;
    for (size_t i = 0; i < value.len; i++) {
        if (is_space(value.ptr[i]))
            return false;
        digit |= is_digit(value.ptr[i]);
        letter |= is_letter(value.ptr[i]);
    }
    return digit && letter && value.len >= SHORTEST_TOKEN;
}

bool mask_suits(str variable, str value)
{
    return value.len >= MASK_SHORTEST &&
           (names_secret(variable) || mask_is_url(value) ||
            (looks_like_token(value) && !name_has_word(variable, "model")));
}

void mask_add(mask *m, str variable, str value)
{
    masked *added = arena_alloc(&m->memory, 1, sizeof *added);
    if (!added || !value.len)
        return;
    buf forms[COUNT(added->forms)] = {0};
    buf_add(&forms[0], value);
    json_write_escaped(&forms[1], value);
    percent_encode(&forms[2], value);
    added->variable = arena_copy(&m->memory, variable);
    for (size_t i = 0; i < COUNT(forms); i++) {
        added->forms[i] = arena_copy(&m->memory, buf_str(&forms[i]));
        m->starts[(unsigned char)added->forms[i].ptr[0]] = true;
        m->memory.failed |= forms[i].failed;
        buf_free(&forms[i]);
    }
    masked **place = &m->first;
    while (*place && (*place)->forms[0].len > value.len)
        place = &(*place)->next;
    added->next = *place;
    *place = added;
}

void mask_free(mask *m)
{
    arena_free(&m->memory);
    *m = (mask){0};
}

/* Appends the marker for what `text` starts with, and returns how many bytes that stands for. */
static size_t write_marker(buf *out, const mask *m, str text, bool reversibly)
{
    for (const masked *secret = m->first; secret; secret = secret->next) {
        for (size_t i = 0; i < COUNT(closings); i++) {
            if (!str_starts(text, secret->forms[i]))
                continue;
            buf_printf(out, OPENING "%s%s", secret->variable.ptr, closings[reversibly ? i : 0]);
            return secret->forms[i].len;
        }
    }
    if (!reversibly || !str_starts(text, STR(OPENING)))
        return 0;
    buf_puts(out, LITERAL);
    return strlen(OPENING);
}

static void hide(buf *out, const mask *m, str text, bool reversibly)
{
    while (text.len) {
        size_t plain = 0;
        while (plain < text.len && text.ptr[plain] != '$' &&
               !m->starts[(unsigned char)text.ptr[plain]])
            plain++;
        buf_add(out, (str){text.ptr, plain});
        text = str_after(text, plain);
        size_t taken = text.len ? write_marker(out, m, text, reversibly) : 0;
        if (text.len && !taken)
            buf_putc(out, text.ptr[taken++]);
        text = str_after(text, taken);
    }
}

void mask_store(buf *out, const mask *m, str text)
{
    hide(out, m, text, true);
}

void mask_text(buf *out, const mask *m, str text)
{
    hide(out, m, text, false);
}

/* `rest` follows an OPENING. Appends what the marker stands for, and returns what follows it. */
static str write_meaning(buf *out, const mask *m, str rest)
{
    for (const masked *secret = m->first; secret; secret = secret->next) {
        for (size_t i = 0; i < COUNT(closings) && str_starts(rest, secret->variable); i++) {
            str closing = str_after(rest, secret->variable.len);
            if (!str_starts(closing, str_of(closings[i])))
                continue;
            buf_add(out, secret->forms[i]);
            return str_after(closing, strlen(closings[i]));
        }
    }
    buf_puts(out, OPENING);
    return str_after(rest, str_starts(rest, STR("}")));
}

void mask_restore(buf *out, const mask *m, str text)
{
    for (const char *at; (at = str_find(text, STR(OPENING)));) {
        buf_add(out, str_between(text.ptr, at));
        text = write_meaning(out, m, str_between(at + strlen(OPENING), str_end(text)));
    }
    buf_add(out, text);
}

/* Each appends some of the text, and returns the rest. */
static const char *blank_password(buf *out, const char *url)
{
    const char *host = strstr(url, "://");
    const char *sign = host ? memrchr(host + 3, '@', strcspn(host + 3, "/?#")) : NULL;
    if (!sign)
        return url;
    buf_add(out, str_between(url, host + 3));
    buf_puts(out, BLANK);
    return sign;
}

static const char *blank_parameter(buf *out, const char *pair)
{
    size_t name = strcspn(pair, "=&"), whole = name + strcspn(pair + name, "&");
    bool is_secret = name < whole && names_secret((str){pair, name});
    buf_add(out, (str){pair, is_secret ? name + 1 : whole});
    buf_puts(out, is_secret ? BLANK : "");
    return pair + whole;
}

void mask_url(buf *out, const mask *m, str text)
{
    buf url = {0};
    mask_text(&url, m, text);
    const char *rest = blank_password(out, buf_cstr(&url)), *query = strchrnul(rest, '?');
    buf_add(out, str_between(rest, query));
    while (*query) {
        buf_putc(out, *query);
        query = blank_parameter(out, query + 1);
    }
    out->failed |= url.failed;
    buf_free(&url);
}

void mask_members(buf *out, str object)
{
    json_doc doc = {0};
    const json *members = object.len ? json_read(&doc, object, JSON_ENVELOPE) : NULL;
    if (json_is(members, JSON_OBJECT)) {
        buf_putc(out, '{');
        JSON_EACH (member, members) {
            json_write_comma(out);
            buf_add(out, json_text(json_key(member)));
            buf_putc(out, ':');
            if (names_secret(json_inner(json_key(member))))
                json_write_string(out, STR(BLANK));
            else
                json_write(out, member);
        }
        buf_putc(out, '}');
    }
    out->failed |= doc.status == TENON_NO_MEMORY;
    json_doc_free(&doc);
}
