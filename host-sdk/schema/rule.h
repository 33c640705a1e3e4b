/* A compiled schema. Each subschema is a rule, whose keywords are grouped by the type of value that
 * they look at; a group that it does not use is NULL. Private to this folder. */
#ifndef SCHEMA_RULE_H
#define SCHEMA_RULE_H

#include "schema/format.h"
#include "schema/names.h"
#include "schema/pattern.h"
#include "schema/schema.h"

typedef struct rule rule;

typedef struct rule_list {
    const json *keyword;
    rule **items;
    size_t count;
    /* In a union, branches may each fix the member `tag_name` to a string, their tag. */
    str tag_name;
    str *tags; /* one for each branch, with no `ptr` if it has none; or NULL */
} rule_list;

/* In these three, `keyword` is NULL where the schema sets no such thing. */
typedef struct number_limit {
    const json *keyword;
    json_decimal value;
} number_limit;

typedef struct count_limit {
    const json *keyword;
    uint64_t value;
} count_limit;

typedef struct choice_set {
    const json *keyword;
    names strings;
} choice_set;

typedef struct choice_rules {
    choice_set listed; /* enum */
    const json *constant;
} choice_rules;

typedef struct number_rules {
    number_limit minimum, above, maximum, below, multiple_of;
} number_rules;

/* The digits of a multipleOf must fit 128 bits, with room to multiply by ten. */
enum { MULTIPLE_OF_MAX_DIGITS = 37 };

typedef struct string_rules {
    count_limit min, max;
    const json *pattern_keyword, *format_keyword;
    const pattern *pattern;
    const format *format;
} string_rules;

typedef struct array_rules {
    count_limit min, max, min_contains, max_contains;
    rule_list prefix;
    rule *items, *contains, *unevaluated;
    const json *unique;
} array_rules;

typedef struct property {
    rule *rule;           /* NULL if only `required` names it */
    const json *required; /* its name in that list */
} property;

typedef struct pattern_property {
    struct pattern_property *next;
    const pattern *pattern;
    rule *rule;
} pattern_property;

/* What an object must also satisfy if it has the member `name`: one of the two. */
typedef struct dependency {
    struct dependency *next;
    str name;
    const json *required;
    rule *rule;
} dependency;

typedef struct object_rules {
    names names;
    property *properties; /* one for each name */
    size_t required_count;
    count_limit min, max;
    pattern_property *patterns;
    rule *additional, *keys, *unevaluated;
    dependency *dependencies;
} object_rules;

/* The keywords that apply other rules to the same value. */
typedef struct logic_rules {
    rule *ref, *dynamic_ref;
    str dynamic_anchor; /* empty if `dynamic_ref` is final */
    rule_list all_of, any_of, one_of;
    rule *negated, *condition, *then, *otherwise;
} logic_rules;

typedef struct dynamic_anchor {
    struct dynamic_anchor *next;
    str name;
    rule *rule;
} dynamic_anchor;

/* A schema with a base URI of its own. */
typedef struct resource {
    schema *owner;
    str uri;
    const json *root;
    bool is_draft7;
    dynamic_anchor *dynamic_anchors;
} resource;

enum { ALL_KINDS = (2 << JSON_OBJECT) - (1 << JSON_NULL) };

struct rule {
    uint8_t types;      /* by `type` alone; none for the schema `false` */
    uint8_t possible;   /* by all that can be told ahead */
    uint8_t free_kinds; /* bit N: every value of json_kind N passes */
    uint8_t visit;      /* for link.c */
    choice_rules *choices;
    number_rules *number;
    string_rules *string;
    array_rules *array;
    object_rules *object;
    logic_rules *logic;
    const json *source;
    resource *resource;
};

struct schema {
    arena memory;
    const json *document;
    rule *root;
    size_t rule_count;
    names *name_sets;
    pattern_set patterns;
    bool is_dynamic; /* some reference depends on the way to it */
    bool has_defaults;
};

/* schema_explain for any rule; with `out` NULL, schema_check. */
tenon_status rule_check(violation **out, arena *memory, const rule *r, const json *value);
/* schema_require for any rule. */
tenon_status rule_require(const rule *r, const json *value, tenon_error *err);

/* Appends words such as "a string or null". */
void write_type_words(buf *out, unsigned types);

/* The value that `const`, or an `enum` of one scalar, leaves to a rule; else NULL. */
static inline const json *rule_only_value(const rule *r)
{
    const choice_rules *c = r ? r->choices : NULL;
    if (!c || c->constant)
        return c ? c->constant : NULL;
    return c->listed.keyword->span == 2 ? json_first(c->listed.keyword) : NULL;
}

static inline unsigned type_of_value(const json *value)
{
    static const uint8_t types[] = {
        [JSON_NULL] = SCHEMA_NULL,     [JSON_BOOL] = SCHEMA_BOOLEAN, [JSON_NUMBER] = SCHEMA_INTEGER,
        [JSON_STRING] = SCHEMA_STRING, [JSON_ARRAY] = SCHEMA_ARRAY,  [JSON_OBJECT] = SCHEMA_OBJECT,
    };
    bool is_fraction = (value->flags & JSON_FRACTION) && !json_is_integer(value);
    return is_fraction ? SCHEMA_FRACTION : types[value->type];
}

/* Whether it is one of `types`. A number's digits are looked at only if they matter. */
static inline bool value_is_among(const json *value, unsigned types)
{
    bool is_any_number = value->type == JSON_NUMBER && (types & SCHEMA_NUMBER) == SCHEMA_NUMBER;
    return is_any_number || (types & type_of_value(value));
}

#endif
