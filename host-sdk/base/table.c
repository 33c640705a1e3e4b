#include "base/table.h"

#include <stdlib.h>

struct table_slot {
    str name;
    void *value;
};

/* The slot that holds `name`, or the free one where it belongs. */
static struct table_slot *slot_for(const table *t, str name)
{
    size_t mask = t->capacity - 1, at = str_hash(name) & mask;
    while (t->slots[at].value && !str_eq(t->slots[at].name, name))
        at = (at + 1) & mask;
    return &t->slots[at];
}

static bool grow(table *t)
{
    table larger = {.count = t->count, .capacity = t->capacity ? t->capacity * 2 : 8};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < t->capacity; i++)
        if (t->slots[i].value)
            *slot_for(&larger, t->slots[i].name) = t->slots[i];
    free(t->slots);
    *t = larger;
    return true;
}

void *table_get(const table *t, str name)
{
    return t->count ? slot_for(t, name)->value : NULL;
}

bool table_put(table *t, str name, void *value)
{
    if (t->count * 2 >= t->capacity && !grow(t))
        return false;
    struct table_slot *slot = slot_for(t, name);
    t->count += !slot->value;
    *slot = (struct table_slot){name, value};
    return true;
}

void table_free(table *t)
{
    free(t->slots);
    *t = (table){0};
}
