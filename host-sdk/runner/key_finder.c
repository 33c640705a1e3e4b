#include "runner/key_finder.h"

#include "base/secret.h"

#include <stdio.h>
#include <stdlib.h>

enum { SHORTEST_WITH_DIGIT = 8, SHORTEST_DOUBTFUL = 16, LONGEST_NAME = 128 };

/* Each may cost a pass over the text. */
enum { MAX_NAMES = 4 * KEYS_MAX_IN_TEXT };

#define BLANKS " \t\r\n"
#define QUOTES "\"'"

typedef struct search {
    str text;
    const key_finder *finder;
    size_t count; /* of the keys, variables and aliases so far */
    size_t names;
} search;

bool is_distinctive(str key)
{
    bool has_letter = false, has_digit = false;
    for (size_t i = 0; i < key.len; i++) {
        has_letter |= is_letter(key.ptr[i]);
        has_digit |= is_digit(key.ptr[i]);
    }
    return has_letter && key.len >= (has_digit ? SHORTEST_WITH_DIGIT : SHORTEST_DOUBTFUL);
}

/* Other names of secrets are also those of harmless things: `sortKey`, `tokenUrl`, `pass`. */
static bool surely_names_key(str name)
{
    static const char *const endings[] = {"apikey", "api-key",  "api_key", "authorization",
                                          "token",  "password", "secret",  "cookie"};
    for (size_t i = 0; i < COUNT(endings); i++) {
        str ending = str_of(endings[i]);
        if (name.len >= ending.len && str_eq_nocase(str_after(name, name.len - ending.len), ending))
            return true;
    }
    return false;
}

/* ---- Slicing ---- */

static bool is_among(char c, const char *characters)
{
    return c && strchr(characters, c);
}

static bool opens_with(str text, const char *characters)
{
    return text.len && is_among(text.ptr[0], characters);
}

static bool closes_with(str text, const char *characters)
{
    return text.len && is_among(text.ptr[text.len - 1], characters);
}

static str skip(str text, const char *characters)
{
    while (opens_with(text, characters))
        text = str_after(text, 1);
    return text;
}

static str shorten(str text, const char *characters)
{
    while (closes_with(text, characters))
        text.len--;
    return text;
}

static str until(str text, const char *characters)
{
    size_t length = 0;
    while (length < text.len && !is_among(text.ptr[length], characters))
        length++;
    return (str){text.ptr, length};
}

/* What follows `part` in the whole text. */
static str past(const search *s, str part)
{
    return str_between(str_end(part), str_end(s->text));
}

static bool is_name_character(char c)
{
    return is_letter(c) || is_digit(c) || is_among(c, "_-.");
}

static str name_ending(str text)
{
    size_t length = 0;
    while (length < text.len && length < LONGEST_NAME &&
           is_name_character(text.ptr[text.len - length - 1]))
        length++;
    return str_after(text, text.len - length);
}

/* ---- Values ---- */

static void report(search *s, str key)
{
    if (key.len && ++s->count <= KEYS_MAX_IN_TEXT)
        s->finder->on_key(key, s->finder->user);
}

static str skip_scheme(str value)
{
    static const char *const schemes[] = {"Bearer", "Basic", "Token"};
    str word = until(value, BLANKS);
    for (size_t i = 0; i < COUNT(schemes); i++)
        if (word.len < value.len && str_eq_nocase(word, str_of(schemes[i])))
            return skip(str_after(value, word.len), " ");
    return value;
}

/* `inside` is between the braces: `env.A ?? env.B ?? "fallback"`. */
static void take_reference(search *s, str inside)
{
    while ((inside = skip(inside, "? ")).len) {
        str term = opens_with(inside, QUOTES "\\") ? inside : until(inside, "? ");
        inside = str_after(inside, term.len);
        if (str_starts(term, STR("env.")) && ++s->count <= KEYS_MAX_IN_TEXT) {
            char name[256];
            snprintf(name, sizeof name, "%.*s", STR_ARG(str_after(term, strlen("env."))));
            s->finder->on_variable(str_of(getenv(name)), s->finder->user);
        } else if (opens_with(term, QUOTES "\\")) {
            report(s, shorten(skip(term, QUOTES "\\"), QUOTES "\\ "));
        }
    }
}

/* Leaves the references as they are, since the page draws its wires from them. */
static void take_line(search *s, str line)
{
    line = skip_scheme(str_trim(line));
    for (const char *at; (at = str_find(line, STR("${")));) {
        str literal = str_trim(str_between(line.ptr, at));
        if (skip(literal, ":;=/-_.$").len)
            report(s, literal);
        line = str_between(at + strlen("${"), str_end(line));
        str inside = until(line, "}");
        take_reference(s, inside);
        line = str_after(line, inside.len + (inside.len < line.len));
    }
    report(s, str_trim(line));
}

static void take_lines(search *s, str value)
{
    while ((value = skip(value, BLANKS)).len) {
        str line = until(value, "\r\n");
        take_line(s, line);
        value = str_after(value, line.len);
    }
}

/* Between the quotes that open `text`; the rest of the line if they do not close. */
static str quoted(str text)
{
    char quote = text.ptr[0];
    text = str_after(text, 1);
    for (size_t i = 0; i < text.len; i++) {
        bool escapes =
            quote == '"' ? text.ptr[i] == '\\' : str_starts(str_after(text, i), STR("''"));
        if (escapes)
            i++;
        else if (text.ptr[i] == quote)
            return (str){text.ptr, i};
    }
    return until(text, "\r\n");
}

/* The lines after the one that `text` starts in, as long as they are indented past `column`. */
static str deeper_lines(str text, size_t column)
{
    text = str_after(text, until(text, "\n").len);
    str rest = text;
    while (rest.len) {
        str line = until(str_after(rest, 1), "\n"), content = skip(line, BLANKS);
        if (content.len && line.len - content.len <= column)
            break;
        rest = str_after(rest, 1 + line.len);
    }
    return (str){text.ptr, text.len - rest.len};
}

static str without_comment(str line)
{
    const char *comment = str_find(line, STR(" #"));
    return str_trim(comment ? str_between(line.ptr, comment) : line);
}

/* Such as the schema of a field that is called `password`. */
static bool is_collection(str line)
{
    return opens_with(line, "{[") || str_starts(line, STR("- ")) || str_ends(line, STR(":")) ||
           str_find(line, STR(": "));
}

static bool is_constant(str line)
{
    return str_is(line, "null") || str_is(line, "~") || str_is(line, "true") ||
           str_is(line, "false");
}

/* Where the name of a member of a YAML map stands. */
typedef struct member {
    size_t column;
    bool in_braces;
    bool in_comment;
} member;

/* The place after the anchor that an alias names, and what kind of place that is. */
static str find_anchor(search *s, str alias, member *m)
{
    str name = until(str_after(alias, 1), BLANKS ",]}"), rest = {s->text.ptr, 0};
    str before = str_between(s->text.ptr, alias.ptr);
    const char *at;
    if (++s->count > KEYS_MAX_IN_TEXT)
        return rest;
    while (before.len && (at = memrchr(before.ptr, '&', before.len))) {
        before = str_between(before.ptr, at);
        str after = str_between(at + 1, str_end(s->text));
        if (!str_starts(after, name) || !opens_with(str_after(after, name.len), BLANKS))
            continue;
        const char *newline = before.len ? memrchr(before.ptr, '\n', before.len) : NULL;
        str line = newline ? str_between(newline + 1, at) : before;
        *m = (member){line.len - skip(line, " -").len, until(line, "{[").len < line.len, false};
        return str_after(after, name.len);
    }
    return rest;
}

/* Takes the whole scalar at the start of `text`, if there is one. Returns where it ends. */
static const char *take_scalar(search *s, str text, member m)
{
    const char *start = text.ptr;
    text = skip(text, " \t");
    if (opens_with(text, "*")) {
        str anchored = find_anchor(s, text, &m);
        if (!opens_with(skip(anchored, " \t"), "*"))
            take_scalar(s, anchored, m);
        return start;
    }
    while (opens_with(text, "&!"))
        text = skip(str_after(text, until(text, BLANKS).len), " \t");
    str below = m.in_braces || m.in_comment ? (str){text.ptr, 0} : deeper_lines(text, m.column);
    bool is_block = opens_with(text, "|>") && !m.in_braces;
    while (opens_with(text, "#\r\n") && (m.in_braces || text.ptr < str_end(below)))
        text = skip(str_after(text, until(text, "\n").len), BLANKS);
    if (!m.in_braces && below.len && text.ptr >= str_end(below))
        return start;

    str value = is_block ? below : opens_with(text, QUOTES) ? quoted(text) : (str){0};
    if (!value.ptr) {
        value = without_comment(until(text, m.in_braces ? ",]}\r\n" : "\r\n"));
        if (opens_with(text, "#") || is_collection(value) || is_constant(value))
            return start;
        take_line(s, value);
        if (!value.len || !below.len || str_end(value) >= str_end(below))
            return value.len ? str_end(value) : start;
        value = str_between(str_end(until(text, "\n")), str_end(below));
        if (opens_with(skip(value, BLANKS), "#"))
            return value.ptr;
    }
    take_lines(s, value);
    return str_end(value);
}

/* A value within a longer text, as in "?key=abc&n=1" or "send Authorization: Bearer abc". */
static const char *take_word(search *s, str text, bool sure, size_t shortest)
{
    text = skip(text, " \t" QUOTES "\\");
    str value = skip_scheme((str){text.ptr, text.len < LONGEST_NAME ? text.len : LONGEST_NAME});
    sure |= value.ptr != text.ptr;
    value = str_between(value.ptr, str_end(text));
    if (str_starts(value, STR("${"))) {
        str inside = until(str_after(value, strlen("${")), "}\n");
        if (sure || shortest < SHORTEST_DOUBTFUL || !str_find(inside, STR("??")))
            take_reference(s, inside);
        return str_end(inside);
    }
    str word = shorten(until(value, BLANKS QUOTES "\\,&{}[]"), "$");
    if (sure || (word.len >= shortest && is_distinctive(word) && !str_find(word, STR("://"))))
        report(s, word);
    return sure ? str_end(word) : text.ptr;
}

/* ---- Names ---- */

/* Whether a name that follows `before` is a member's, and not a word in a text. */
static bool is_member(member *out, str before)
{
    str lead = shorten(before, " \t-#");
    if (str_is(lead, "\xEF\xBB\xBF"))
        lead = str_after(lead, lead.len);
    size_t column = (size_t)(str_end(before) - str_end(lead));
    *out = (member){column, closes_with(shorten(before, BLANKS), "{,"),
                    column && memchr(str_end(lead), '#', column)};
    return !lead.len || closes_with(lead, "\n") || out->in_braces;
}

/* `sign` points at a colon or an equals sign. Each of these returns where to go on from. */
static const char *take_named(search *s, const char *sign)
{
    str before = shorten(str_between(s->text.ptr, sign), " ");
    str value = str_between(sign + 1, str_end(s->text));
    bool is_quoted = closes_with(before, QUOTES);
    before = shorten(before, QUOTES "\\");
    str name = name_ending(before);
    if (!names_secret(name))
        return value.ptr;
    s->names++;
    before.len -= name.len;
    before.len -= is_quoted && closes_with(before, QUOTES);
    bool sure = surely_names_key(name);
    member m;
    if (sure && *sign == ':' && is_member(&m, before))
        return take_scalar(s, value, m);
    return take_word(s, value, sure && *sign == '=', sure ? 0 : SHORTEST_DOUBTFUL);
}

/* As in "postgres://me:abc@host". */
static const char *take_password(search *s, str rest)
{
    str authority = until(rest, BLANKS QUOTES "/?#"), user = until(authority, ":");
    const char *sign = authority.len ? memrchr(authority.ptr, '@', authority.len) : NULL;
    if (!sign || sign <= str_end(user))
        return rest.ptr;
    take_line(s, str_between(str_end(user) + 1, sign));
    return sign;
}

/* As in [--api-key, abc], also as the lines of a list. */
static const char *take_option(search *s, str rest)
{
    str name = until(rest, BLANKS QUOTES ",=:");
    if (!surely_names_key(name) || opens_with(past(s, name), "=:"))
        return str_end(name);
    str value = skip(past(s, name), " \t" QUOTES ",");
    if (opens_with(value, "\r\n") && !opens_with(value = skip(value, BLANKS), "-" QUOTES))
        return str_end(name);
    value = skip(str_starts(value, STR("- ")) ? str_after(value, 1) : value, " " QUOTES);
    return opens_with(value, "-") ? value.ptr : take_word(s, value, true, 0);
}

static bool is_within_limits(const search *s)
{
    return s->count <= KEYS_MAX_IN_TEXT && s->names <= MAX_NAMES;
}

bool find_keys(str text, const key_finder *finder)
{
    search s = {.text = text, .finder = finder};
    for (str rest = text; rest.len && is_within_limits(&s);) {
        const char *next = rest.ptr + 1;
        if (str_starts(rest, STR("://")))
            next = take_password(&s, str_after(rest, strlen("://")));
        else if (opens_with(rest, ":="))
            next = take_named(&s, rest.ptr);
        else if (str_starts(rest, STR("--")))
            next = take_option(&s, rest);
        rest = str_between(next, str_end(text));
    }
    return is_within_limits(&s);
}
