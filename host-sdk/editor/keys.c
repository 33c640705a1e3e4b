#include "editor/keys.h"

#include "base/secret.h"
#include "json/json.h"
#include "runner/key_finder.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

#define STAND_IN_PREFIX "hidden-key-"
enum { STAND_IN_LENGTH = sizeof STAND_IN_PREFIX - 1 + 16 };

typedef struct key {
    struct key *next;
    str value;
    str escaped; /* as it stands in a JSON string */
    char stand_in[STAND_IN_LENGTH + 1];
} key;

/* ---- Learning ---- */

/* NULL if memory ran out. */
static const key *learn(keys *k, str value)
{
    key *added = table_get(&k->by_value, value);
    if (added || !(added = arena_alloc(&k->memory, 1, sizeof *added)))
        return added;
    buf escaped = {0};
    uint64_t number = 0;
    json_write_escaped(&escaped, value);
    added->value = arena_copy(&k->memory, value);
    added->escaped = arena_copy(&k->memory, buf_str(&escaped));
    k->memory.failed |= escaped.failed || uv_random(NULL, NULL, &number, sizeof number, 0, NULL);
    buf_free(&escaped);
    snprintf(added->stand_in, sizeof added->stand_in, STAND_IN_PREFIX "%016" PRIx64, number);
    k->memory.failed |= !table_put(&k->by_value, added->value, added) ||
                        !table_put(&k->by_stand_in, str_of(added->stand_in), added);
    if (!is_distinctive(value))
        return added;

    key **place = &k->distinctive;
    while (*place && (*place)->value.len > value.len)
        place = &(*place)->next;
    added->next = *place;
    return *place = added;
}

static void note_if_plain(keys *k, plain_keys *plain, const key *known)
{
    if (!plain || !known || is_distinctive(known->value))
        return;
    for (size_t i = 0; i < plain->count; i++)
        if (plain->items[i] == known)
            return;
    const key **items =
        (const key **)reallocarray((void *)plain->items, plain->count + 1, sizeof *items);
    k->memory.failed |= !items;
    if (items)
        (plain->items = items)[plain->count++] = known;
    /* YAML reads 0123 as a number, which a fault quotes as 123. */
    str digits = known->value;
    while (digits.len > 1 && digits.ptr[0] == '0')
        digits = str_after(digits, 1);
    if (digits.len < known->value.len && is_digit(digits.ptr[0]))
        note_if_plain(k, plain, learn(k, digits));
}

typedef struct lesson {
    keys *keys;
    plain_keys *plain;
} lesson;

static void learn_found(str value, void *user)
{
    const lesson *l = user;
    if (value.len)
        note_if_plain(l->keys, l->plain, learn(l->keys, value));
}

bool keys_learn_text(keys *k, plain_keys *plain, str text)
{
    return find_keys(text, &(key_finder){learn_found, learn_found, &(lesson){k, plain}});
}

void keys_learn_environment(keys *k)
{
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        str value = str_of(equals ? equals + 1 : NULL);
        keys_learn_text(k, NULL, value); /* for the password in a URL */
        /* PWD and SSH_AUTH_SOCK are paths. */
        bool is_path = str_starts(value, STR("/")) && access(value.ptr, F_OK) == 0;
        if (is_distinctive(value) && !is_path && names_secret(str_between(*entry, equals)))
            learn(k, value);
    }
}

/* ---- Hiding ---- */

typedef struct marking {
    str text;
    bool *is_key; /* for each byte */
} marking;

static void mark(str found, void *user)
{
    const marking *m = user;
    memset(m->is_key + (found.ptr - m->text.ptr), true, found.len);
}

static void ignore(str value, void *user)
{
    (void)value, (void)user;
}

void keys_hide_in_text(buf *out, keys *k, str text)
{
    marking m = {text, calloc(text.len + 1, sizeof *m.is_key)};
    out->failed |= !m.is_key || !find_keys(text, &(key_finder){mark, ignore, &m});
    for (size_t start = 0, end = 0; start < text.len && !out->failed; start = end) {
        while (end < text.len && m.is_key[end] == m.is_key[start])
            end++;
        str part = {text.ptr + start, end - start};
        const key *known = m.is_key[start] ? learn(k, part) : NULL;
        out->failed |= k->memory.failed;
        buf_add(out, known ? str_of(known->stand_in) : part);
    }
    free(m.is_key);
}

/* Whether `at` is the letter of an escape, such as the n of \n. */
static bool is_escaped(str json_text, const char *at)
{
    const char *start = at;
    while (start > json_text.ptr && start[-1] == '\\')
        start--;
    return (at - start) % 2;
}

static bool is_word_character(char c)
{
    return is_letter(c) || is_digit(c) || c == '-';
}

static bool stands_alone(str json_text, str part)
{
    const char *before = part.ptr - 1, *after = str_end(part);
    return (part.ptr == json_text.ptr || !is_word_character(*before) ||
            is_escaped(json_text, before)) &&
           (after == str_end(json_text) || !is_word_character(*after));
}

static void replace(buf *json_text, const key *hidden)
{
    buf changed = {.failed = json_text->failed};
    str whole = buf_str(json_text), rest = whole;
    const char *copied = whole.ptr;
    for (const char *at; (at = str_find(rest, hidden->escaped));) {
        str found = {at, hidden->escaped.len};
        bool counts =
            !is_escaped(whole, at) && (is_distinctive(hidden->value) || stands_alone(whole, found));
        rest = str_between(counts ? str_end(found) : at + 1, str_end(whole));
        if (counts) {
            buf_add(&changed, str_between(copied, at));
            buf_puts(&changed, hidden->stand_in);
            copied = rest.ptr;
        }
    }
    if (copied == whole.ptr)
        return;
    buf_add(&changed, str_between(copied, str_end(whole)));
    buf_free(json_text);
    *json_text = changed;
}

/* Copies the text from `*copied` up to the end of the last string of a failure within `value`. */
static void hide_in_failures(buf *out, const char **copied, const plain_keys *plain,
                             const json *value, bool is_failure)
{
    if (is_failure && json_is(value, JSON_STRING)) {
        buf words = {0};
        buf_add(&words, json_inner(value));
        for (size_t i = 0; i < plain->count; i++)
            replace(&words, plain->items[i]);
        buf_add(out, str_between(*copied, json_inner(value).ptr));
        buf_add(out, buf_str(&words));
        out->failed |= words.failed;
        *copied = str_end(json_inner(value));
        buf_free(&words);
    }
    JSON_EACH (child, value) {
        const json *name = json_is(value, JSON_OBJECT) ? json_key(child) : NULL;
        hide_in_failures(out, copied, plain, child,
                         is_failure || json_string_is(name, "message") ||
                             json_string_is(name, "details") || json_string_is(name, "reason") ||
                             (json_string_is(name, "error") && json_is(child, JSON_STRING)));
    }
}

static void hide_plain(const plain_keys *plain, buf *json_text)
{
    json_doc doc = {0};
    str whole = buf_str(json_text);
    const char *copied = whole.ptr;
    const json *root = json_read(&doc, whole, JSON_ENVELOPE);
    buf changed = {.failed = !root};
    hide_in_failures(&changed, &copied, plain, root, false);
    buf_add(&changed, str_between(copied, str_end(whole)));
    json_doc_free(&doc);
    buf_free(json_text);
    *json_text = changed;
}

void keys_hide(const keys *k, const plain_keys *plain, buf *json_text)
{
    json_text->failed |= k->memory.failed;
    for (const key *each = k->distinctive; each && !json_text->failed; each = each->next)
        replace(json_text, each);
    bool has_plain = false;
    for (size_t i = 0; i < plain->count && !has_plain; i++)
        has_plain = str_find(buf_str(json_text), plain->items[i]->escaped);
    if (has_plain && !json_text->failed)
        hide_plain(plain, json_text);
}

/* ---- Restoring ---- */

static bool is_stand_in(str text)
{
    size_t at = sizeof STAND_IN_PREFIX - 1;
    while (at < text.len && at < STAND_IN_LENGTH && hex_value(text.ptr[at]) >= 0)
        at++;
    return at == STAND_IN_LENGTH;
}

bool keys_restore(buf *out, keys *k, plain_keys *plain, str text)
{
    for (const char *at; (at = str_find(text, STR(STAND_IN_PREFIX)));) {
        buf_add(out, str_between(text.ptr, at));
        text = str_between(at, str_end(text));
        str written = is_stand_in(text) ? (str){at, STAND_IN_LENGTH} : STR(STAND_IN_PREFIX);
        const key *known = table_get(&k->by_stand_in, written);
        if (!known && written.len == STAND_IN_LENGTH)
            return false;
        note_if_plain(k, plain, known);
        buf_add(out, known ? known->value : written);
        text = str_after(text, written.len);
    }
    buf_add(out, text);
    return true;
}

void plain_keys_free(plain_keys *plain)
{
    free((void *)plain->items);
    *plain = (plain_keys){0};
}

void keys_free(keys *k)
{
    table_free(&k->by_value);
    table_free(&k->by_stand_in);
    arena_free(&k->memory);
}
