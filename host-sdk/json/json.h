/* Exact JSON. The reader indexes a text without copying it; no number is rounded, and no key or
 * character is dropped. Every accessor takes NULL for "absent", so look-ups chain. */
#ifndef JSON_JSON_H
#define JSON_JSON_H

#include "base/arena.h"
#include "base/buf.h"

enum {
    JSON_MAX_BYTES = (1 << 28) - 1,
    JSON_MAX_VALUES = 8 * 1000 * 1000, /* keys count too */
    JSON_MAX_DEPTH = 256,
};

typedef enum json_kind {
    JSON_ABSENT,
    JSON_NULL,
    JSON_BOOL,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT,
} json_kind;

enum {
    JSON_ESCAPED = 1 << 0,  /* a string with a backslash */
    JSON_FRACTION = 1 << 1, /* a number written with a point or an exponent */
    JSON_SPACED = 1 << 2,   /* a container with white space between its tokens, at any depth */
    /* Only under JSON_LENIENT. */
    JSON_RAW_CONTROL = 1 << 3,    /* a string with a raw line break or tab */
    JSON_COMMENTED = 1 << 4,      /* a container with a comment directly inside */
    JSON_TRAILING_COMMA = 1 << 5, /* a container */
    JSON_REPEATED = 1 << 6,       /* a key that came before */
};

/* One value in the index. The index is in document order: a container is followed by all that it
 * holds, and an object's member is its key followed by its value. */
typedef struct json {
    const char *text; /* as written, quotes and brackets included */
    unsigned len : 28;
    unsigned type : 3;
    unsigned last : 1;  /* no sibling follows */
    unsigned span : 24; /* entries that it takes up, its own included */
    unsigned flags : 8;
} json;

/* Start from {0}. Reading again reuses the memory. */
typedef struct json_doc {
    json *values; /* the root comes first */
    size_t count;
    size_t capacity;
    /* After a failure: TENON_INVALID, TENON_LIMIT or TENON_NO_MEMORY; the cause; and its offset,
     * which is the text's length if the text is cut off. */
    tenon_status status;
    const char *fault;
    size_t fault_at;
} json_doc;

enum {
    /* RFC 8259 in valid UTF-8, with no repeated key and no lone surrogate. */
    JSON_STRICT = 0,
    /* For a provider's reply, whose parts are checked where they are used: keys may repeat (the
     * first is found), and a string may hold half of a surrogate pair. */
    JSON_ENVELOPE = 1 << 0,
    /* Also comments, trailing commas, other quotes, bare keys, Python's literals, raw line breaks
     * and repeated keys. The index is then good for json_normalize alone. */
    JSON_LENIENT = 1 << 1,
    /* Stop after the first value, whatever follows it. */
    JSON_PREFIX = 1 << 2,
};

/* Returns the root, or NULL with the fault in `doc`. `text` must outlive the index. */
const json *json_read(json_doc *doc, str text, unsigned options);
/* Reads strictly into an arena, which gets the index and a copy of the text. The error's message
 * gives the cause and the line and column. */
tenon_status json_load(const json **out, arena *memory, str text, tenon_error *err);
/* Words the fault of a failed read of `text` like json_load, and returns its status. */
tenon_status json_error(const json_doc *doc, str text, tenon_error *err);
void json_doc_free(json_doc *doc);

/* ---- Walking ---- */

static inline json_kind json_type_of(const json *value)
{
    return value ? (json_kind)value->type : JSON_ABSENT;
}

static inline bool json_is(const json *value, json_kind type)
{
    return json_type_of(value) == type;
}

/* Present and not null. */
static inline bool json_is_set(const json *value)
{
    return json_type_of(value) > JSON_NULL;
}

static inline bool json_is_true(const json *value)
{
    return json_is(value, JSON_BOOL) && value->len == 4;
}

static inline str json_text(const json *value)
{
    return value ? (str){value->text, value->len} : (str){0};
}

/* The first item of an array, or the first member's value of an object. */
static inline const json *json_first(const json *container)
{
    if (!container || container->span == 1)
        return NULL;
    return container + (container->type == JSON_OBJECT ? 2 : 1);
}

static inline const json *json_next(const json *container, const json *child)
{
    return child->last ? NULL : child + child->span + (container->type == JSON_OBJECT);
}

/* The key of a value that is an object's member. */
static inline const json *json_key(const json *member)
{
    return member - 1;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `child` is declared */
#define JSON_EACH(child, container)                                                                \
    for (const json *child##_in = (container), *child = json_first(child##_in); child;             \
         child = json_next(child##_in, child))
/* NOLINTEND(bugprone-macro-parentheses) */

/* These three take time in proportion to the number of children. */
size_t json_count(const json *container);
const json *json_at(const json *array, size_t index);
const json *json_member(const json *object, str key);

static inline const json *json_get(const json *object, const char *key)
{
    return json_member(object, str_of(key));
}

/* Follows a JSON Pointer. */
const json *json_find(const json *root, str pointer);
/* Appends the JSON Pointer from `root` to a value or key within it. */
void json_pointer_to(buf *out, const json *root, const json *value);
/* Puts that pointer in front of an error's path, and returns `status`. */
tenon_status json_error_at(tenon_status status, const json *root, const json *value,
                           tenon_error *err);
/* The same for one step, to the member `key`. */
tenon_status json_error_under(tenon_status status, str key, tenon_error *err);
/* Appends the step from a container to its child at `index`. */
void json_pointer_step(buf *out, const json *container, const json *child, size_t index);
/* Appends "/" and one escaped step. */
void json_pointer_add(buf *out, str key);
/* Such as "a string" or "null", for messages. */
const char *json_type_name(json_kind type);

/* ---- Strings. A value of another type is taken as the empty string, and equals none. ---- */

/* Between the quotes, with escapes as written. */
static inline str json_inner(const json *string)
{
    return json_is(string, JSON_STRING) ? (str){string->text + 1, string->len - 2U} : STR("");
}

/* Appends the decoded text. Under JSON_ENVELOPE a lone surrogate gives three bytes that are not
 * valid UTF-8; if the next string appended starts with its other half, the two are joined. */
void json_decode(buf *out, const json *string);
/* The decoded text: a slice of the source if it has no escape, else all of `scratch`. */
str json_string(const json *string, buf *scratch);
/* The decoded text as a copy, with a NUL after it. */
str json_string_copy(const json *string, arena *memory);
bool json_string_eq(const json *string, str text);

static inline bool json_string_is(const json *string, const char *text)
{
    return json_string_eq(string, str_of(text));
}

/* ---- Numbers, exact at any size ---- */

/* The value is 0.DIGITS times ten to the `exponent`, where DIGITS is `head` then `tail` with no
 * zero at either end. Zero has no digits and no sign. */
typedef struct json_decimal {
    bool negative;
    str head;
    str tail;
    int64_t exponent;
} json_decimal;

json_decimal json_to_decimal(const json *number);

static inline size_t json_digit_count(const json_decimal *d)
{
    return d->head.len + d->tail.len;
}

/* 0 past the last. */
static inline int json_digit_at(const json_decimal *d, size_t i)
{
    if (i >= json_digit_count(d))
        return 0;
    return (i < d->head.len ? d->head.ptr[i] : d->tail.ptr[i - d->head.len]) - '0';
}

int json_compare_decimals(const json_decimal *a, const json_decimal *b);
int json_compare_numbers(const json *a, const json *b);
/* A number with a whole value, such as 3 or 3.0. */
bool json_is_integer(const json *value);
/* False unless it is an integer that fits. */
bool json_to_int(int64_t *out, const json *value);
/* A count: 0 unless it is an integer from 0 to INT64_MAX. */
uint64_t json_to_count(const json *value);
/* The nearest double, in any locale. False unless it is a number whose nearest is finite. */
bool json_to_double(double *out, const json *value);

/* ---- Equality by value: 1 equals 1.0, and the order of members does not matter ---- */

bool json_equal(const json *a, const json *b);
/* Equal values have equal hashes. */
uint64_t json_hash(const json *value);

/* ---- Writing ---- */

/* Plain text as a string. A byte that is not valid UTF-8 becomes U+FFFD: where that would be a
 * loss, check first. */
void json_write_string(buf *out, str text);
/* The same without the quotes, to build a string from parts. */
void json_write_escaped(buf *out, str text);
/* A value on one line, with its strings and numbers as they were written. Absent gives null. */
void json_write(buf *out, const json *value);
/* The same, indented for people. */
void json_write_pretty(buf *out, const json *value);
/* To 15 significant digits, in any locale. Not finite gives null. */
void json_write_double(buf *out, double number);

/* A comma, unless `out` is empty or ends where none belongs: in a bracket that opens, a colon or a
 * comma. Call it before each item. */
static inline void json_write_comma(buf *out)
{
    char last = (char)(out->len ? out->ptr[out->len - 1] : ',');
    if (last != '[' && last != '{' && last != ':' && last != ',')
        buf_putc(out, ',');
}

/* A comma if one is due, then `"key":`. The key needs no escape. */
static inline void json_write_key(buf *out, const char *key)
{
    json_write_comma(out);
    buf_putc(out, '"');
    buf_puts(out, key);
    buf_add(out, STR("\":"));
}

/* Whole members, each after a comma if one is due. */
void json_put_string(buf *out, const char *key, str text);
void json_put_uint(buf *out, const char *key, uint64_t number);
void json_put_bool(buf *out, const char *key, bool value);
/* `value` is JSON text. Nothing is written if it is absent. */
void json_put_raw(buf *out, const char *key, str value);
/* A member of another object, with its key as it was written. */
void json_put_member(buf *out, const json *member);

/* The object that users see as `usage`. */
void json_write_usage(buf *out, const tenon_usage *usage);

#endif
