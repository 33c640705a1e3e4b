/* What can be known about a value before there is one, for checking wires ahead of a run. A shape
 * may take in more values than its schema does, never fewer, so "cannot" is always certain. There
 * are two exceptions, both for slips. An object that lists `properties`, and says nothing of other
 * members, is taken to have only those. And a list does not fit merely because it could be empty.
 */
#ifndef SCHEMA_SHAPE_H
#define SCHEMA_SHAPE_H

#include "base/suggest.h"
#include "schema/schema.h"

enum { SHAPE_MAX_CHOICES = 8 };

/* Passed by value and never freed. It borrows from its schemas. The members are private. */
typedef struct shape {
    unsigned short lists; /* arrays around the rest */
    unsigned short count;
    unsigned types;                                /* any value of these types, */
    const struct rule *choices[SHAPE_MAX_CHOICES]; /* or one that passes one of these */
} shape;

/* NULL gives shape_any(). */
shape shape_of(const schema *s);
shape shape_any(void);
/* Any value of a set of types, such as SCHEMA_STRING. */
shape shape_of_types(unsigned types);
/* An array of `item`. */
shape shape_list(shape item);
/* A value of one or the other. */
shape shape_either(shape a, shape b);

/* SCHEMA_NULL and the like. */
unsigned shape_types(shape s);

typedef enum shape_presence {
    SHAPE_FOUND,      /* the schema describes it */
    SHAPE_POSSIBLE,   /* it may exist, and nothing is known of it: `*out` is shape_any() */
    SHAPE_IMPOSSIBLE, /* it cannot exist: `*out` is shape_any() */
} shape_presence;

/* `near`, unless NULL, is filled in whole: after SHAPE_IMPOSSIBLE it has the nearest name. */
shape_presence shape_member(shape *out, shape s, str name, suggestion *near);

/* True only if the schema itself calls the member optional, and gives it no default. */
bool shape_may_lack(shape s, str name);

#define SHAPE_ANY_INDEX SIZE_MAX
shape_presence shape_item(shape *out, shape s, size_t index);

/* False only if no value of `from` is valid for `to`. Then `why`, unless NULL, gets words that read
 * on from the value's name: `is a string, but must be an integer`, or
 * `has no "id", which is required`. */
bool shape_fits(shape from, shape to, buf *why);

/* False only if `value` is not one of the shape's. Then `why`, unless NULL, gets words that read on
 * from the value's name: `must be "low" or "high", not "hihg"`. */
bool shape_allows(shape s, const json *value, buf *why);

/* Appends a short name: `int`, `[]string`, `"low" | "high"`, `object`, `any`. */
void shape_write_name(buf *out, shape s);

#endif
