#include "schema/names.h"

bool names_init(names *set, size_t capacity, arena *memory, names **list)
{
    *set = (names){.items = arena_alloc(memory, capacity, sizeof *set->items), .next = *list};
    *list = set;
    return set->items != NULL;
}

size_t names_add(names *set, str name)
{
    size_t at = names_find(set, name);
    if (at < set->count)
        return at;
    set->items[set->count++] = name;
    for (size_t i = set->index.count; set->count > NAMES_FEW && i < set->count; i++)
        if (!table_put(&set->index, set->items[i], &set->items[i]))
            return SIZE_MAX;
    return at;
}

void names_free_all(names *list)
{
    for (; list; list = list->next)
        table_free(&list->index);
}
