/* Builds the index of a JSON text. Each step returns where it ended, or NULL after a fault. */
#include "base/error.h"
#include "base/utf8.h"
#include "json/scan.h"

#include <stdlib.h>

/* Up to this many keys, comparing each pair is quicker than sorting. */
enum { FEW_KEYS = 16 };

typedef struct reader {
    scanner scan;
    json_doc *doc;
} reader;

static const char *refuse(reader *r, const char *at, tenon_status status, const char *fault)
{
    r->doc->status = status;
    r->scan.fault = fault;
    r->scan.fault_at = at;
    return NULL;
}

static bool grow_index(reader *r, const char *at)
{
    json_doc *doc = r->doc;
    if (doc->count == JSON_MAX_VALUES)
        return refuse(r, at, TENON_LIMIT, "it holds more than 8,000,000 values");
    size_t capacity = doc->capacity ? doc->capacity * 2 : 60;
    capacity = capacity < JSON_MAX_VALUES ? capacity : JSON_MAX_VALUES;
    json *values = realloc(doc->values, capacity * sizeof *values);
    if (!values)
        return refuse(r, at, TENON_NO_MEMORY, "out of memory");
    doc->values = values;
    doc->capacity = capacity;
    return true;
}

/* Adds the token from `at` to `end`, unless it failed to scan. */
static inline const char *add_token(reader *r, json_kind type, const char *at, const char *end)
{
    json_doc *doc = r->doc;
    if (!end || (doc->count == doc->capacity && !grow_index(r, at)))
        return NULL;
    doc->values[doc->count++] = (json){
        .text = at, .len = (unsigned)(end - at), .type = type, .span = 1, .flags = r->scan.flags};
    return end;
}

/* Passes to the next token, which must be there, noting in `flags` what came between. */
static inline const char *next_token(reader *r, const char *at, unsigned *flags)
{
    scanner *s = &r->scan;
    if (at < s->end && (unsigned char)*at > ' ' && !(s->options & JSON_LENIENT))
        return at;
    const char *next = scan_space(at, s->end);
    if (s->options & JSON_LENIENT) {
        s->flags = 0;
        next = scan_comments(s, next);
        *flags |= s->flags;
    }
    if (next != at)
        *flags |= JSON_SPACED;
    return next == s->end ? scan_fail(s, next, NULL) : next;
}

static inline const char *read_string(reader *r, const char *at)
{
    const char *end = scan_plain(at + 1, r->scan.end);
    end = end < r->scan.end && *end == '"' ? end + 1 : scan_string_rest(&r->scan, end);
    return add_token(r, JSON_STRING, at, end);
}

static const char *read_key(reader *r, const char *at)
{
    r->scan.flags = 0;
    if (*at == '"')
        return read_string(r, at);
    if (!(r->scan.options & JSON_LENIENT))
        return scan_fail(&r->scan, at, "expected a key in double quotes");
    bool quoted = *at == '\'' || *at == OPENING_CURLY_QUOTE[0];
    const char *end = quoted ? scan_other_string(&r->scan, at) : scan_bare_key(&r->scan, at);
    return add_token(r, JSON_STRING, at, end);
}

/* One of 64 bits, the same for equal keys: most objects need no closer look than that. */
static uint64_t key_bits(const json *key)
{
    if (key->flags & JSON_ESCAPED)
        return UINT64_MAX;
    const unsigned char *text = (const unsigned char *)key->text;
    return (uint64_t)1 << ((key->len * 5U + text[key->len / 2] * 3U + text[key->len > 1]) & 63);
}

/* Lenient reading lets through a member that is repeated to the letter, since that loses nothing.
 */
static bool accept_pair(reader *r, const json *earlier, const json *later)
{
    if (json_compare_strings(earlier, later) != 0)
        return true;
    if (!(r->scan.options & JSON_LENIENT) || !str_eq(json_text(earlier + 1), json_text(later + 1)))
        return scan_fail(&r->scan, later->text, "a key appears twice in one object");
    r->doc->values[later - r->doc->values].flags |= JSON_REPEATED;
    return true;
}

static bool keys_differ(reader *r, const json *object)
{
    size_t count = json_count(object);
    bool differ = true;
    if (count <= FEW_KEYS) {
        JSON_EACH (later, object)
            for (const json *m = json_first(object); differ && m != later; m = json_next(object, m))
                differ = accept_pair(r, json_key(m), json_key(later));
        return differ;
    }
    const json **keys = json_sorted_keys(object, count);
    if (!keys)
        return refuse(r, object->text, TENON_NO_MEMORY, "out of memory");
    for (size_t i = 1; differ && i < count; i++)
        differ = accept_pair(r, keys[i - 1], keys[i]);
    free(keys);
    return differ;
}

static const char *read_container(reader *r, const char *start, unsigned depth);

static inline const char *read_value(reader *r, const char *at, unsigned depth)
{
    r->scan.flags = 0;
    if (*at == '"')
        return read_string(r, at);
    if (*at == '{' || *at == '[')
        return read_container(r, at, depth + 1);
    if (is_digit(*at) || *at == '-')
        return add_token(r, JSON_NUMBER, at, scan_number(&r->scan, at));
    if ((r->scan.options & JSON_LENIENT) && !is_letter(*at))
        return add_token(r, JSON_STRING, at, scan_other_string(&r->scan, at));
    json_kind type = JSON_ABSENT;
    const char *end = scan_word(&r->scan, at, &type);
    return add_token(r, type, at, end);
}

/* From a key to the start of its value. */
static inline const char *read_key_and_colon(reader *r, const char *at, unsigned *flags)
{
    at = read_key(r, at);
    at = at ? next_token(r, at, flags) : NULL;
    if (at && *at != ':')
        return scan_fail(&r->scan, at, "expected a colon after the key");
    return at ? next_token(r, at + 1, flags) : NULL;
}

/* From the end of a child to the start of the next one, or to the closing bracket. */
static inline const char *read_separator(reader *r, const char *at, char closer, unsigned *flags)
{
    at = next_token(r, at, flags);
    if (!at || *at == closer)
        return at;
    if (*at != ',')
        return scan_fail(&r->scan, at,
                         closer == '}' ? "expected a comma or }" : "expected a comma or ]");
    const char *next = next_token(r, at + 1, flags);
    if (!next || *next != closer)
        return next;
    *flags |= JSON_TRAILING_COMMA;
    return r->scan.options & JSON_LENIENT ? next
                                          : scan_fail(&r->scan, at, "nothing follows this comma");
}

static const char *read_container(reader *r, const char *start, unsigned depth)
{
    if (depth > JSON_MAX_DEPTH)
        return refuse(r, start, TENON_LIMIT, "it is nested more than 256 deep");
    json_doc *doc = r->doc;
    bool is_object = *start == '{';
    char closer = is_object ? '}' : ']';
    size_t self = doc->count, child = self;
    unsigned flags = 0;
    uint64_t seen_keys = 0, clashes = 0;

    const char *at = add_token(r, is_object ? JSON_OBJECT : JSON_ARRAY, start, start + 1);
    at = at ? next_token(r, at, &flags) : NULL;
    while (at && *at != closer) {
        if (is_object) {
            if (!(at = read_key_and_colon(r, at, &flags)))
                return NULL;
            uint64_t bits = key_bits(&doc->values[doc->count - 1]);
            clashes |= seen_keys & bits;
            seen_keys |= bits;
        }
        child = doc->count;
        if (!(at = read_value(r, at, depth)))
            return NULL;
        flags |= r->scan.flags & JSON_SPACED;
        at = read_separator(r, at, closer, &flags);
    }
    if (!at)
        return NULL;

    json *container = &doc->values[self];
    container->len = (unsigned)(at + 1 - start);
    container->span = (unsigned)(doc->count - self);
    container->flags = r->scan.flags = flags;
    doc->values[child].last = child != self;
    if (clashes && !(r->scan.options & JSON_ENVELOPE) && !keys_differ(r, container))
        return NULL;
    return at + 1;
}

static const char *read_root(reader *r, str text)
{
    if (text.len > JSON_MAX_BYTES)
        return refuse(r, text.ptr, TENON_LIMIT, "it is larger than 256 MiB");
    const char *at = scan_space(text.ptr, r->scan.end);
    if (at == r->scan.end)
        return refuse(r, at, TENON_INVALID, "there is no value");
    at = read_value(r, at, 0);
    if (!at || (r->scan.options & JSON_PREFIX))
        return at;
    at = scan_space(at, r->scan.end);
    return at == r->scan.end ? at : scan_fail(&r->scan, at, "more text follows the value");
}

const json *json_read(json_doc *doc, str text, unsigned options)
{
    if (!text.len)
        text = STR("");
    reader r = {.scan = {.end = str_end(text), .options = options}, .doc = doc};
    doc->count = 0;
    doc->status = TENON_INVALID;
    if (!read_root(&r, text)) {
        doc->fault = r.scan.fault;
        doc->fault_at = (size_t)(r.scan.fault_at - text.ptr);
        return NULL;
    }
    doc->status = TENON_OK;
    doc->values[0].last = true;
    return doc->values;
}

tenon_status json_error(const json_doc *doc, str text, tenon_error *err)
{
    if (doc->status == TENON_NO_MEMORY)
        return error_no_memory(err);
    size_t line = 1, line_start = 0;
    for (size_t i = 0; i < doc->fault_at; i++) {
        if (text.ptr[i] == '\n') {
            line++;
            line_start = i + 1;
        }
    }
    size_t column = 1 + utf8_length(str_after((str){text.ptr, doc->fault_at}, line_start));
    return error_set(err, doc->status, "not valid JSON at line %zu, column %zu: %s", line, column,
                     doc->fault);
}

tenon_status json_load(const json **out, arena *memory, str text, tenon_error *err)
{
    str copy = arena_copy(memory, text);
    if (copy.len != text.len)
        return error_no_memory(err);
    json_doc doc = {0};
    tenon_status status =
        json_read(&doc, copy, JSON_STRICT) ? TENON_OK : json_error(&doc, copy, err);
    if (doc.status == TENON_OK) {
        json *index = arena_alloc(memory, doc.count, sizeof *index);
        if (index)
            *out = memcpy(index, doc.values, doc.count * sizeof *index);
        else
            status = error_no_memory(err);
    }
    json_doc_free(&doc);
    return status;
}

void json_doc_free(json_doc *doc)
{
    free(doc->values);
    *doc = (json_doc){0};
}
