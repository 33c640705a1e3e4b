/* A hash table from borrowed names to pointers. Start from {0}. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include "base/str.h"

typedef struct table {
    struct table_slot *slots;
    size_t count;
    size_t capacity;
} table;

/* NULL if the name is not there. */
void *table_get(const table *t, str name);
/* Adds or replaces. `value` is not NULL, and `name` outlives the table. False if memory ran out. */
bool table_put(table *t, str name, void *value);
/* Leaves it as {0}. */
void table_free(table *t);

#endif
