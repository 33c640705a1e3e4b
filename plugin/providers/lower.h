/* Lowering: from a user's JSON Schema to one that a provider accepts. */
#ifndef PROVIDERS_LOWER_H
#define PROVIDERS_LOWER_H

#include "base/table.h"
#include "providers/preset.h"

typedef enum dialect_rule {
    /* For a dialect that takes any keyword. */
    ITEMS_REQUIRED = 1 << 0,
    MODERN_TUPLES = 1 << 1,    /* prefixItems, not a list under items */
    PLAIN_ROOT_NAMES = 1 << 2, /* the root's properties fit [A-Za-z0-9_.-]{1,64} */

    /* For one that lists its keywords. */
    CLOSED = 1 << 3, /* every value has a type, and every object all its properties */
    ALL_REQUIRED = 1 << 4,
    NO_CYCLES = 1 << 5,
    OPTIONAL_CYCLES = 1 << 6, /* a cycle passes through a property that is not required */
    INLINE_REFS = 1 << 7,
    TUPLES = 1 << 8,
    CONST_AS_ENUM = 1 << 9,
    ENUM_OF_STRINGS_AND_NUMBERS = 1 << 10,
    ONE_TYPE_EACH = 1 << 11,
    BARE_ANY = 1 << 12,       /* a schema for any value has no description */
    LOOSE_FALLBACK = 1 << 13, /* what it cannot say may go as written, and is not enforced */
} dialect_rule;

typedef struct keyword_rule {
    const char *name;
    bool (*takes)(const json *value); /* NULL: any */
} keyword_rule;

/* What a request's schemas may hold in all. 0: no limit. */
typedef struct schema_size {
    size_t properties;
    size_t optional_properties;
    size_t unions;
    size_t enum_values;
    size_t name_bytes; /* of properties and enum values */
    size_t depth;
} schema_size;

struct dialect {
    /* The bounds and annotations that it takes, up to an entry with no name. The others go into
     * the description. NULL: it takes every keyword, and the schema is copied. */
    const keyword_rule *keywords;
    unsigned rules;
    schema_size limits;
};

extern const dialect dialect_as_written, dialect_openai_tools, dialect_openai_strict,
    dialect_anthropic_tools, dialect_anthropic, dialect_gemini, dialect_moonshot, dialect_grammar;

typedef struct lowering {
    const json *document;
    const dialect *dialect;
    schema_use use;
    buf out;
    lowered_schema result;
    arena memory;
    buf scratch;
    struct node_facts *facts; /* one for each entry of the document's index */
    table targets;            /* from a $ref's text to what it means at the top level */
    bool has_resources;       /* some part has an $id of its own */

    /* While rewriting. */
    const json **definitions;
    size_t definition_count;
    table definition_names;
    bool in_definition;
    size_t nesting;
    size_t depth;
    size_t steps;
    schema_size size;
} lowering;

static inline bool lowering_has(const lowering *l, dialect_rule rule)
{
    return l->dialect->rules & rule;
}

static inline bool is_false(const json *value)
{
    return json_is(value, JSON_BOOL) && !json_is_true(value);
}

#define WRAPPER_OPENING "{\"type\":\"object\",\"properties\":{\"" LOWERED_WRAPPER "\":"
#define WRAPPER_CLOSING "},\"required\":[\"" LOWERED_WRAPPER "\"],\"additionalProperties\":false"

/* Each writes l->out and sets the flags of l->result. */
void lower_by_copying(lowering *l);
void lower_by_rewriting(lowering *l);

/* ---- lower_refs.c ---- */

/* False if memory ran out. */
bool refs_prepare(lowering *l);
/* The schema that a $ref's value means, or NULL if that is not plain from the document. */
const json *ref_target(lowering *l, const json *ref);
/* The innermost schema with an $id that holds `node`, or else the document. */
const json *resource_around(const lowering *l, const json *node);
bool reaches_cycle(lowering *l, const json *schema);
/* It fits [A-Za-z0-9_.-]{1,64}. */
bool is_plain_name(str name);
/* The name of a target under $defs. Asking for it first adds the target to l->definitions. */
str definition_name(lowering *l, const json *target);

/* ---- lower_view.c ---- */

enum {
    TYPE_STRING = 1 << 0,
    TYPE_INTEGER = 1 << 1,
    TYPE_FRACTION = 1 << 2,
    TYPE_BOOLEAN = 1 << 3,
    TYPE_ARRAY = 1 << 4,
    TYPE_OBJECT = 1 << 5,
    TYPE_NULL = 1 << 6,
    TYPE_NUMBER = TYPE_INTEGER | TYPE_FRACTION,
    TYPE_ANY = (1 << 7) - 1,
};

enum { MAX_PARTS = 24 };

/* Schemas that a value must pass all of, read as one. Where several give a keyword the first is
 * taken, which can only allow more. */
typedef struct view {
    const json *parts[MAX_PARTS];
    size_t count;
    size_t followed;   /* parts whose $ref has been added */
    size_t described;  /* parts whose description has been written further out */
    uint32_t branched; /* a bit for each part whose anyOf or oneOf has been chosen from */
    unsigned excluded; /* types */
} view;

/* Adds a schema, which may be NULL, and those under its allOf. */
void view_add(lowering *l, view *v, const json *schema);
/* Adds what the parts refer to. */
void view_follow_refs(lowering *l, view *v);
/* The target of its one $ref if it asserts nothing else, or NULL. */
const json *view_sole_target(lowering *l, const view *v);
const json *view_get(const view *v, const char *keyword);
const json *view_description(const view *v);
/* An anyOf or oneOf that has not been chosen from, which it marks as chosen; or NULL. */
const json *view_take_branches(view *v);
/* The types that it allows or, if it names none, that its keywords are meant for. */
unsigned view_types(const view *v);
unsigned type_of_value(const json *value);
/* The first of them that has a name of its own, or 0. */
unsigned first_type(unsigned types);
/* The value of "type". */
void write_types(buf *out, unsigned types);
/* The schema has a keyword that is neither an annotation, a definition nor one of `except`. */
bool schema_asserts(const json *schema, const char *const *except);

#endif
