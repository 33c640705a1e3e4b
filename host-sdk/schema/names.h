/* A fixed set of names, each with its position: an object's properties, or an enum's strings. */
#ifndef SCHEMA_NAMES_H
#define SCHEMA_NAMES_H

#include "base/arena.h"
#include "base/table.h"

/* Up to this many, comparing with each is quicker than hashing. */
enum { NAMES_FEW = 8 };

typedef struct names {
    str *items;
    size_t count;
    table index; /* empty while they are few */
    struct names *next;
} names;

/* Makes room for `capacity` names, and puts the set on the list that names_free_all takes. */
bool names_init(names *set, size_t capacity, arena *memory, names **list);
/* The position of `name`, which is added if it is new; SIZE_MAX if memory ran out. */
size_t names_add(names *set, str name);
void names_free_all(names *list);

/* The position of `name`, or the count of names if it is not among them. */
static inline size_t names_find(const names *set, str name)
{
    if (set->index.count) {
        const str *found = table_get(&set->index, name);
        return found ? (size_t)(found - set->items) : set->count;
    }
    size_t at = 0;
    while (at < set->count && !str_eq_key(set->items[at], name))
        at++;
    return at;
}

#endif
