#include "editor/keys.h"

#include "json/json.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

#define STAND_IN_PREFIX "hidden-key-"
enum {
    STAND_IN_LENGTH = sizeof STAND_IN_PREFIX - 1 + 16,
    SHORTEST_KEY = 8,
    SHORTEST_DOUBTFUL_KEY = 16,
};

typedef struct key {
    struct key *next;
    str value;
    str escaped; /* as it stands in a JSON string */
    char stand_in[STAND_IN_LENGTH + 1];
} key;

/* The length from which a value under this name is taken for a key; 0 if none is. */
static size_t shortest_key_for(str name)
{
    static const char *const endings[] = {"apikey",   "api-key",       "_key",   "token", "secret",
                                          "password", "authorization", "cookie", "key"};
    for (size_t i = 0; i < COUNT(endings); i++) {
        str ending = str_of(endings[i]);
        /* The last is also how `sortKey` and `issueKey` end. */
        if (name.len >= ending.len && str_eq_nocase(str_after(name, name.len - ending.len), ending))
            return i + 1 < COUNT(endings) ? SHORTEST_KEY : SHORTEST_DOUBTFUL_KEY;
    }
    return 0;
}

/* A dummy such as "not-needed", or a number, may well stand elsewhere with another meaning. */
static bool could_be_a_key(str value)
{
    bool has_letter = false, has_digit = false;
    for (size_t i = 0; i < value.len; i++) {
        has_letter |= is_letter(value.ptr[i]);
        has_digit |= is_digit(value.ptr[i]);
    }
    return has_letter && value.len >= (has_digit ? SHORTEST_KEY : SHORTEST_DOUBTFUL_KEY);
}

static void learn(keys *k, str value)
{
    if (!could_be_a_key(value) || table_get(&k->by_value, value))
        return;
    key *added = arena_alloc(&k->memory, 1, sizeof *added);
    if (!added)
        return;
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

    key **place = &k->longest_first;
    while (*place && (*place)->value.len > value.len)
        place = &(*place)->next;
    added->next = *place;
    *place = added;
}

void keys_learn_environment(keys *k)
{
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (equals && shortest_key_for(str_between(*entry, equals)))
            learn(k, str_of(equals + 1));
    }
}

static str skip_any(str text, const char *characters)
{
    while (text.len && strchr(characters, text.ptr[0]))
        text = str_after(text, 1);
    return text;
}

static str word_at(str text)
{
    size_t length = 0;
    while (length < text.len && text.ptr[length] > ' ' && !strchr("\"'\\,{}[]", text.ptr[length]))
        length++;
    return (str){text.ptr, length};
}

/* A YAML anchor, tag or block header, or the scheme in "Bearer abc". */
static bool comes_before_value(str word)
{
    return (word.len && strchr("&!|>", word.ptr[0])) || str_eq_nocase(word, STR("Bearer")) ||
           str_eq_nocase(word, STR("Basic")) || str_eq_nocase(word, STR("Token"));
}

/* Learns the value at the start of `text`, and returns what follows it. */
static str learn_value(keys *k, str text, size_t shortest)
{
    const str variable = STR("${env.");
    str word;
    do {
        text = skip_any(text, " \t\r\n\"'");
        word = word_at(text);
        if (str_starts(text, variable)) {
            text = str_after(text, variable.len);
            char name[256];
            snprintf(name, sizeof name, "%.*s", STR_ARG(word_at(text)));
            learn(k, str_of(getenv(name)));
            return text;
        }
        text = str_after(text, word.len);
    } while (comes_before_value(word));
    if (str_ends(word, STR(":"))) /* there is no value, and this is the next name */
        return str_between(word.ptr, str_end(text));
    if (word.len >= shortest && !str_ends(word, STR("$")))
        learn(k, word);
    return text;
}

bool keys_learn_text(keys *k, str text)
{
    const size_t limit = k->by_value.count + KEYS_MAX_IN_TEXT + 1;
    for (size_t at = 0; at < text.len && k->by_value.count < limit; at++) {
        if (text.ptr[at] != ':' && text.ptr[at] != '=')
            continue;
        str name = {text.ptr, at};
        while (name.len && strchr("\"' ", name.ptr[name.len - 1]))
            name.len--;
        size_t shortest = shortest_key_for(name);
        if (shortest)
            at = text.len - learn_value(k, str_after(text, at + 1), shortest).len - 1;
    }
    return k->by_value.count < limit;
}

static void replace(buf *text, str old, str new)
{
    buf changed = {.failed = text->failed};
    str rest = buf_str(text);
    for (const char *at; (at = str_find(rest, old));) {
        buf_add(&changed, str_between(rest.ptr, at));
        buf_add(&changed, new);
        rest = str_between(at + old.len, str_end(rest));
    }
    if (rest.len == text->len)
        return;
    buf_add(&changed, rest);
    buf_free(text);
    *text = changed;
}

void keys_hide(const keys *k, buf *json_text)
{
    json_text->failed |= k->memory.failed;
    for (const key *each = k->longest_first; each && !json_text->failed; each = each->next)
        replace(json_text, each->escaped, str_of(each->stand_in));
}

static bool is_stand_in(str text)
{
    size_t at = sizeof STAND_IN_PREFIX - 1;
    while (at < text.len && at < STAND_IN_LENGTH && hex_value(text.ptr[at]) >= 0)
        at++;
    return at == STAND_IN_LENGTH;
}

bool keys_restore(buf *out, const keys *k, str text)
{
    for (const char *at; (at = str_find(text, STR(STAND_IN_PREFIX)));) {
        buf_add(out, str_between(text.ptr, at));
        text = str_between(at, str_end(text));
        str written = is_stand_in(text) ? (str){at, STAND_IN_LENGTH} : STR(STAND_IN_PREFIX);
        const key *known = table_get(&k->by_stand_in, written);
        if (!known && written.len == STAND_IN_LENGTH)
            return false;
        buf_add(out, known ? known->value : written);
        text = str_after(text, written.len);
    }
    buf_add(out, text);
    return true;
}

void keys_free(keys *k)
{
    table_free(&k->by_value);
    table_free(&k->by_stand_in);
    arena_free(&k->memory);
}
