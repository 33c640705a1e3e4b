/* JSON Schema (draft 2020-12 and draft-07) and field lists: compiled once, then checked against the
 * index of a JSON text. A schema belongs to one thread. */
#ifndef SCHEMA_SCHEMA_H
#define SCHEMA_SCHEMA_H

#include "json/json.h"

typedef struct schema schema;

/* A set of JSON types. Every integer is a number too. */
enum {
    SCHEMA_NULL = 1 << 0,
    SCHEMA_BOOLEAN = 1 << 1,
    SCHEMA_INTEGER = 1 << 2,
    SCHEMA_FRACTION = 1 << 3, /* a number that is not an integer */
    SCHEMA_NUMBER = SCHEMA_INTEGER | SCHEMA_FRACTION,
    SCHEMA_STRING = 1 << 4,
    SCHEMA_ARRAY = 1 << 5,
    SCHEMA_OBJECT = 1 << 6,
    SCHEMA_ANY = (1 << 7) - 1,
};

/* Compiles JSON text: a field list if it is an array, else a JSON Schema. Nothing is fetched.
 * Fails: TENON_INVALID_SCHEMA, with the path of the fault in `source`; TENON_NO_MEMORY. */
tenon_status schema_compile(schema **out, str source, tenon_error *err);
void schema_free(schema *s);

/* The schema as JSON Schema on one line, a field list's too. Owns: the schema. */
const json *schema_document(const schema *s);

/* The types that a valid value may have. It may name too many, never too few. */
unsigned schema_types(const schema *s);

/* The one member of the set that a value belongs to. */
unsigned schema_type_of(const json *value);

typedef enum violation_kind {
    VIOLATION_TYPE,       /* `types` says what would do */
    VIOLATION_ENUM,       /* `keyword` is the list of choices */
    VIOLATION_CONST,      /* `keyword` is the one choice */
    VIOLATION_UNION,      /* no branch of an anyOf or oneOf fits; `branches` says why not */
    VIOLATION_MISSING,    /* `value` is an object that lacks the member that `keyword` names */
    VIOLATION_UNEXPECTED, /* `value` is a member or an item where none is allowed */
    VIOLATION_OTHER,
} violation_kind;

typedef struct violation {
    struct violation *next;
    violation_kind kind;
    const json *value;   /* in the instance */
    const json *keyword; /* the failed keyword's value, in schema_document */
    const struct rule *rule;
    unsigned types;
    /* `value` is a member that its object's `properties` names and `required` does not. */
    bool optional;
    struct violation **branches; /* one list for each branch; none if that took too much work */
    size_t branch_count;
} violation;

/* Returns TENON_OK, TENON_INVALID, TENON_NO_MEMORY, or TENON_LIMIT if a pattern or a chain of
 * references took too much work to give a verdict. */
tenon_status schema_check(const schema *s, const json *value);

/* The same, and after TENON_INVALID `*out` lists every violation. Those that only decide a `not`,
 * an `if`, a `contains` or a `propertyNames` are left out, in favour of that keyword's own. */
tenon_status schema_explain(violation **out, arena *memory, const schema *s, const json *value);

/* Appends a JSON array of {"path", "message"} for the violations of `root`, in words that a model
 * or a person can act on, such as {"path":"/priority","message":"is missing"}. Past `limit`
 * entries, a last one counts the rest. */
void schema_write_violations(buf *out, const violation *list, const json *root, size_t limit);

/* schema_check for a value that a person wrote: `err` gets the first violation. Its message reads
 * on from its path: "must be a string, not a number". */
tenon_status schema_require(const schema *s, const json *value, tenon_error *err);

/* A field list's defaults are part of its meaning; JSON Schema's `default` is only a note. */
bool schema_has_defaults(const schema *s);

/* Appends `value`, which is valid, on one line and with the defaults of absent fields filled in.
 * `on_fill`, unless NULL, gets the JSON Pointer of each. */
void schema_fill_defaults(buf *out, const schema *s, const json *value,
                          void (*on_fill)(str pointer, void *user), void *user);

#endif
