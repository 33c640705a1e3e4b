/* Builds the index of a JSON text. Each step returns where it ended, or NULL after a fault. */
#include "base/error.h"
#include "base/utf8.h"
#include "json/scan.h"

#include <limits.h>
#include <stdlib.h>

/* Up to this many keys, comparing each pair is quicker than sorting. */
enum { FEW_KEYS = 16 };

typedef struct reader {
    scanner scan;
    json_doc *doc;
    json *next, *limit; /* in doc->values */
    /* A byte above this starts a token. In lenient reading it could start a comment. */
    unsigned char gap;
} reader;

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define INLINED __attribute__((always_inline)) static inline

static const char *refuse(reader *r, const char *at, tenon_status status, const char *fault)
{
    r->doc->status = status;
    r->scan.fault = fault;
    r->scan.fault_at = at;
    return NULL;
}

__attribute__((cold)) static bool grow_index(reader *r, const char *at)
{
    json_doc *doc = r->doc;
    size_t count = doc->capacity;
    if (count == JSON_MAX_VALUES)
        return refuse(r, at, TENON_LIMIT, "it holds more than 8,000,000 values");
    size_t capacity = count ? count * 2 : 60;
    capacity = capacity < JSON_MAX_VALUES ? capacity : JSON_MAX_VALUES;
    json *values = realloc(doc->values, capacity * sizeof *values);
    if (!values)
        return refuse(r, at, TENON_NO_MEMORY, "out of memory");
    doc->values = values;
    doc->capacity = capacity;
    r->next = values + count;
    r->limit = values + capacity;
    return true;
}

/* Adds the token from `at` to `end`, unless it failed to scan. */
static inline const char *add_entry(reader *r, json_kind type, const char *at, const char *end,
                                    unsigned flags)
{
    if (!LIKELY(end && (r->next != r->limit || grow_index(r, at))))
        return NULL;
    *r->next++ =
        (json){.text = at, .len = (unsigned)(end - at), .type = type, .span = 1, .flags = flags};
    return end;
}

/* The same, with the flags that the scanner noted, which it clears. */
static inline const char *add_token(reader *r, json_kind type, const char *at, const char *end)
{
    unsigned flags = r->scan.flags;
    r->scan.flags = 0;
    return add_entry(r, type, at, end, flags);
}

/* Notes in the container's entry what it passed. */
__attribute__((noinline)) static const char *pass_gap(reader *r, const char *at, size_t container)
{
    scanner *s = &r->scan;
    const char *next = scan_space(at, s->end);
    if (s->options & JSON_LENIENT)
        next = scan_comments(s, next);
    r->doc->values[container].flags |= s->flags | (next != at ? JSON_SPACED : 0);
    s->flags = 0;
    return next == s->end ? scan_fail(s, next, NULL) : next;
}

/* Passes to the next token, which must be there. */
static inline const char *next_token(reader *r, const char *at, size_t container)
{
    if (!LIKELY(at < r->scan.end && (unsigned char)*at > r->gap))
        return pass_gap(r, at, container);
    return at;
}

static inline const char *read_string(reader *r, const char *at)
{
    const char *end = scan_plain(at + 1, r->scan.end);
    if (LIKELY(end < r->scan.end && *end == '"'))
        return add_entry(r, JSON_STRING, at, end + 1, 0);
    return add_token(r, JSON_STRING, at, scan_string_rest(&r->scan, end));
}

static const char *read_unusual_key(reader *r, const char *at)
{
    if (!(r->scan.options & JSON_LENIENT))
        return scan_fail(&r->scan, at, "expected a key in double quotes");
    bool quoted = *at == '\'' || *at == OPENING_CURLY_QUOTE[0];
    const char *end = quoted ? scan_other_string(&r->scan, at) : scan_bare_key(&r->scan, at);
    return add_token(r, JSON_STRING, at, end);
}

/* Two of 64 bits, the same for equal keys. A key with a bit that no earlier key had is new, so most
 * objects need no closer look than that. */
static inline uint64_t key_bits(const char *start, const char *end)
{
    const unsigned char *text = (const unsigned char *)start;
    size_t len = (size_t)(end - start);
    if (len < 3)
        return 1;
    uint64_t hash =
        (len << 24 | text[1] << 16 | text[len / 2] << 8 | text[len - 2]) * 0x9E3779B97F4A7C15U;
    return (uint64_t)1 << (hash >> 58) | (uint64_t)1 << (hash >> 52 & 63);
}

/* Lenient reading lets through a member that is repeated to the letter, since that loses nothing.
 */
static inline bool accept_pair(reader *r, const json *earlier, const json *later)
{
    if (!json_strings_equal(earlier, later))
        return true;
    if (!(r->scan.options & JSON_LENIENT) || !str_eq(json_text(earlier + 1), json_text(later + 1)))
        return scan_fail(&r->scan, later->text, "a key appears twice in one object");
    r->doc->values[later - r->doc->values].flags |= JSON_REPEATED;
    return true;
}

__attribute__((noinline)) static bool keys_differ(reader *r, const json *object)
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

INLINED const char *read_value(reader *r, const char *at, unsigned depth)
{
    if (*at == '"')
        return read_string(r, at);
    if (is_digit(*at) || *at == '-')
        return add_token(r, JSON_NUMBER, at, scan_number(&r->scan, at));
    if (*at == '{' || *at == '[')
        return read_container(r, at, depth + 1);
    if ((r->scan.options & JSON_LENIENT) && !is_letter(*at))
        return add_token(r, JSON_STRING, at, scan_other_string(&r->scan, at));
    json_kind type = JSON_ABSENT;
    const char *end = scan_word(&r->scan, at, &type);
    return add_entry(r, type, at, end, 0);
}

/* From a key to the start of its value. `*seen` has the bits of the keys so far, and all bits once
 * a key may have come twice. */
static inline const char *read_key(reader *r, const char *start, size_t object, uint64_t *seen)
{
    const char *at = LIKELY(*start == '"') ? read_string(r, start) : read_unusual_key(r, start);
    if (!at)
        return NULL;
    uint64_t more = *seen | key_bits(start, at);
    *seen = more == *seen || r->next[-1].flags ? UINT64_MAX : more;
    if (!(at = next_token(r, at, object)))
        return NULL;
    if (!LIKELY(*at == ':'))
        return scan_fail(&r->scan, at, "expected a colon after the key");
    return next_token(r, at + 1, object);
}

/* From the end of a child to the start of the next one, or to the closing bracket. */
static inline const char *read_separator(reader *r, const char *at, char closer, size_t container)
{
    if (!(at = next_token(r, at, container)))
        return NULL;
    if (*at != ',')
        return LIKELY(*at == closer)
                   ? at
                   : scan_fail(&r->scan, at,
                               closer == '}' ? "expected a comma or }" : "expected a comma or ]");
    const char *next = next_token(r, at + 1, container);
    if (!next || LIKELY(*next != closer))
        return next;
    r->doc->values[container].flags |= JSON_TRAILING_COMMA;
    return r->scan.options & JSON_LENIENT ? next
                                          : scan_fail(&r->scan, at, "nothing follows this comma");
}

/* Inlined twice, so that the loop need not ask which kind it reads. */
INLINED const char *read_children(reader *r, const char *start, unsigned depth, json_kind kind)
{
    char closer = kind == JSON_OBJECT ? '}' : ']';
    size_t self = (size_t)(r->next - r->doc->values), child = self;
    unsigned inner_flags = 0;
    uint64_t seen_keys = 0;

    const char *at = add_entry(r, kind, start, start + 1, 0);
    at = at ? next_token(r, at, self) : NULL;
    while (at && *at != closer) {
        if (kind == JSON_OBJECT && !(at = read_key(r, at, self, &seen_keys)))
            return NULL;
        child = (size_t)(r->next - r->doc->values);
        if (!(at = read_value(r, at, depth)))
            return NULL;
        inner_flags |= r->doc->values[child].flags;
        at = read_separator(r, at, closer, self);
    }
    if (!at)
        return NULL;

    json *container = &r->doc->values[self];
    *container = (json){.text = start,
                        .len = (unsigned)(at + 1 - start),
                        .type = kind,
                        .span = (unsigned)(r->next - container),
                        .flags = container->flags | (inner_flags & JSON_SPACED)};
    r->doc->values[child].last = child != self;
    if (seen_keys == UINT64_MAX && !(r->scan.options & JSON_ENVELOPE) && !keys_differ(r, container))
        return NULL;
    return at + 1;
}

static const char *read_container(reader *r, const char *start, unsigned depth)
{
    if (depth > JSON_MAX_DEPTH)
        return refuse(r, start, TENON_LIMIT, "it is nested more than 256 deep");
    return *start == '{' ? read_children(r, start, depth, JSON_OBJECT)
                         : read_children(r, start, depth, JSON_ARRAY);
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
    reader r = {.scan = {.end = str_end(text), .options = options},
                .doc = doc,
                .next = doc->values,
                .limit = doc->values ? doc->values + doc->capacity : NULL,
                .gap = options & JSON_LENIENT ? UCHAR_MAX : ' '};
    doc->status = TENON_INVALID;
    bool is_whole = read_root(&r, text);
    doc->count = (size_t)(r.next - doc->values);
    if (!is_whole) {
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
