#include "runner/encode.h"

#include "base/percent.h"

typedef enum url_part { URL_AUTHORITY, URL_PATH, URL_QUERY } url_part;

typedef struct joiner {
    buf *out;
    const text_piece *piece; /* the one being added */
    const text_piece *end;
    /* The segment that `out` ends in: where it starts, and the last value that has a part in it. */
    size_t segment;
    const text_piece *in_segment;
    url_part part;
    const text_piece *culprit;
} joiner;

static bool has_any(str text, str characters)
{
    for (size_t i = 0; i < characters.len; i++)
        if (text.len && memchr(text.ptr, characters.ptr[i], text.len))
            return true;
    return false;
}

static bool is_authors(const text_piece *piece)
{
    return !piece->from || piece->origin == ORIGIN_AUTHOR;
}

static str segment_of(const joiner *j)
{
    return str_after(buf_str(j->out), j->segment);
}

/* ---- URLs ---- */

static bool is_dot_segment(str segment)
{
    static const char *const forms[] = {"", ".", "..", "%2e", ".%2e", "%2e.", "%2e%2e"};
    for (size_t i = 0; i < COUNT(forms); i++)
        if (str_eq_nocase(segment, str_of(forms[i])))
            return true;
    return false;
}

static const char *end_url_segment(joiner *j)
{
    if (j->part == URL_PATH && j->in_segment && is_dot_segment(str_trim(segment_of(j)))) {
        j->culprit = j->in_segment;
        return "would make a part of the URL's path empty, \".\" or \"..\"";
    }
    j->in_segment = NULL;
    j->segment = j->out->len + 1;
    return NULL;
}

static const char *add_url_words(joiner *j, str words)
{
    for (size_t i = 0; i < words.len; i++) {
        char c = words.ptr[i];
        str before = buf_str(j->out);
        bool of_scheme = j->part == URL_AUTHORITY && c == '/' &&
                         (str_ends(before, STR(":")) || str_ends(before, STR(":/")));
        if ((c == '/' && !of_scheme && j->part != URL_QUERY) || c == '?' || c == '#') {
            const char *problem = end_url_segment(j);
            if (problem)
                return problem;
            j->part = c == '/' ? URL_PATH : URL_QUERY;
        }
        buf_putc(j->out, c);
    }
    return NULL;
}

static bool is_label_character(char c)
{
    return is_letter(c) || is_digit(c) || c == '-' || c == '_';
}

/* The first of `characters` in the author's words after this piece, or NUL. */
static char next_written(const joiner *j, const char *characters)
{
    for (const text_piece *piece = j->piece + 1; piece < j->end; piece++)
        for (size_t i = 0; !piece->from && i < piece->text.len; i++)
            if (piece->text.ptr[i] && strchr(characters, piece->text.ptr[i]))
                return piece->text.ptr[i];
    return '\0';
}

/* A value may fill a gap that the author left in the host: all of it, a label, or the port. It may
 * not run on from a name that is already whole. */
static const char *add_to_host(joiner *j)
{
    str value = j->piece->text, before = buf_str(j->out);
    bool opens = str_ends(before, STR("//"));
    bool has_suffix = next_written(j, "./?#") == '.';
    bool fits = value.len &&
                (opens || has_suffix || str_ends(before, STR(":")) || str_ends(before, STR(".")));
    for (size_t i = 0; i < value.len; i++) {
        char c = value.ptr[i];
        fits &= is_label_character(c) || (opens && (c == '.' || (c == ':' && !has_suffix)));
    }
    buf_add(j->out, value);
    return fits ? NULL : "would change the URL's host; to add to the path, write \"/\" before it";
}

static const char *add_to_url(joiner *j, bool opens)
{
    const text_piece *piece = j->piece;
    if (opens || !piece->from) {
        str base = opens && piece->from ? str_trim(piece->text) : piece->text;
        /* A base may be given with or without its last slash. */
        if (piece + 1 < j->end && !piece[1].from && str_starts(piece[1].text, STR("/")) &&
            str_ends(base, STR("/")))
            base.len--;
        return add_url_words(j, base);
    }
    if (j->part == URL_AUTHORITY && next_written(j, "@/?#") != '@')
        return is_authors(piece) ? add_url_words(j, piece->text) : add_to_host(j);
    j->in_segment = piece;
    percent_encode(j->out, piece->text);
    return NULL;
}

/* ---- Paths ---- */

static const char leaves_folder[] = "would leave the folder that the path names";

static const char *end_path_segment(joiner *j)
{
    if (j->in_segment && str_is(segment_of(j), "..")) {
        j->culprit = j->in_segment;
        return leaves_folder;
    }
    j->in_segment = NULL;
    j->segment = j->out->len + 1;
    return NULL;
}

/* If `confined`, the piece may have no part in a ".." segment. */
static const char *add_segments(joiner *j, bool confined)
{
    const text_piece *piece = j->piece;
    if (confined)
        j->in_segment = piece;
    for (size_t i = 0; i < piece->text.len; i++) {
        const char *problem = piece->text.ptr[i] == '/' ? end_path_segment(j) : NULL;
        if (problem)
            return problem;
        if (confined)
            j->in_segment = piece;
        buf_putc(j->out, piece->text.ptr[i]);
    }
    return NULL;
}

/* A value that opens a path names the folder, unless a model gave it. */
static const char *add_to_path(joiner *j, bool opens)
{
    const text_piece *piece = j->piece;
    bool confined = !is_authors(piece) && (!opens || piece->origin == ORIGIN_MODEL);
    if (piece->from && has_any(piece->text, STR("\0")))
        return "holds a NUL, which a path cannot";
    if (confined && !j->out->len && str_starts(piece->text, STR("/")))
        return leaves_folder;
    if (opens && !is_authors(piece) && !piece->text.len && piece + 1 < j->end)
        return "is empty, so the path would start in another folder";
    return add_segments(j, confined);
}

/* ---- Headers and arguments ---- */

static const char *add_to_header(joiner *j)
{
    if (j->piece->from && has_any(j->piece->text, STR("\r\n\0")))
        return "holds a line break or a NUL, which a header cannot";
    buf_add(j->out, j->piece->text);
    return NULL;
}

static bool is_negative_number(str text)
{
    size_t at = 1;
    while (at < text.len && (is_digit(text.ptr[at]) || (at > 1 && text.ptr[at] == '.')))
        at++;
    return at > 1 && at == text.len;
}

/* After a slash, an argument is taken for a path. In a built value, that slash may be within it. */
static const char *add_to_argument(joiner *j, text_place place)
{
    const text_piece *piece = j->piece;
    if (place == PLACE_ARGUMENT && !is_authors(piece) && !j->out->len &&
        str_starts(piece->text, STR("-")) &&
        (piece->origin == ORIGIN_MODEL || !is_negative_number(piece->text)))
        return "starts with \"-\", so the program would take it for an option; put \"--\" before "
               "it, or join it to its option, as in --name=VALUE";
    return add_segments(j, !is_authors(piece) && (j->segment || piece->is_built));
}

/* Leaves out the white space that a YAML block puts around a URL. */
static const char *encode_url(joiner *j)
{
    while (j->piece + 1 < j->end && !j->piece->from && !str_trim(j->piece->text).len)
        j->piece++;
    const char *problem = NULL;
    for (const text_piece *first = j->piece; j->piece < j->end && !problem && !j->out->failed;
         j->piece++) {
        j->culprit = j->piece;
        problem = add_to_url(j, j->piece == first);
    }
    while (j->out->len > j->segment && is_space(j->out->ptr[j->out->len - 1]))
        j->out->len--;
    return problem || j->out->failed ? problem : end_url_segment(j);
}

static const char *encode_other(joiner *j, text_place place)
{
    const char *problem = NULL;
    for (const text_piece *first = j->piece; j->piece < j->end && !problem && !j->out->failed;
         j->piece++) {
        j->culprit = j->piece;
        problem = place == PLACE_PATH     ? add_to_path(j, j->piece == first)
                  : place == PLACE_HEADER ? add_to_header(j)
                                          : add_to_argument(j, place);
    }
    return problem || j->out->failed ? problem : end_path_segment(j);
}

const char *encode_text(buf *out, text_place place, const text_piece *pieces, size_t count,
                        const text_piece **culprit)
{
    joiner j = {.out = out, .piece = pieces, .end = pieces + count};
    const char *problem = place == PLACE_URL ? encode_url(&j) : encode_other(&j, place);
    *culprit = j.culprit;
    return problem;
}
