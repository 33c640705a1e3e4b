#include "runner/lookup.h"

#include "base/table.h"

#include <stdlib.h>

enum { SMALL_SPAN = 128, SCANS_BEFORE_INDEX = 16 };

typedef enum key_kind { BY_NAME, BY_POSITION, BY_HASH, KEY_KINDS } key_kind;

/* The children of one large container. */
typedef struct children {
    struct children *next;
    uintptr_t container;
    size_t scans[KEY_KINDS];
    table by[KEY_KINDS];
} children;

struct lookup {
    arena memory;
    table by_container;
    children *first;
};

#define BYTES_OF(variable) ((str){(const char *)&(variable), sizeof(variable)})

static children *children_of(lookup *l, const json *container)
{
    uintptr_t address = (uintptr_t)container;
    children *c = table_get(&l->by_container, BYTES_OF(address));
    if (c || !(c = arena_alloc(&l->memory, 1, sizeof *c)))
        return c;
    *c = (children){.next = l->first, .container = address};
    l->first = c;
    return table_put(&l->by_container, BYTES_OF(c->container), c) ? c : NULL;
}

static void fill(table *index, arena *memory, const json *container, key_kind kind)
{
    uint64_t position = 0;
    JSON_EACH (child, container) {
        uint64_t number = kind == BY_HASH ? json_hash(child) : position++;
        str key = kind == BY_NAME ? json_string_copy(json_key(child), memory)
                                  : arena_copy(memory, BYTES_OF(number));
        if (memory->failed || (!table_get(index, key) && !table_put(index, key, (void *)child))) {
            table_free(index);
            return;
        }
    }
}

/* NULL: scan it. */
static const table *index_of(lookup **l, const json *container, key_kind kind)
{
    if (container->span < SMALL_SPAN || (!*l && !(*l = calloc(1, sizeof **l))))
        return NULL;
    children *c = children_of(*l, container);
    if (c && c->scans[kind]++ == SCANS_BEFORE_INDEX)
        fill(&c->by[kind], &(*l)->memory, container, kind);
    return c && c->by[kind].count ? &c->by[kind] : NULL;
}

const json *lookup_member(lookup **l, const json *object, str name)
{
    if (!json_is(object, JSON_OBJECT))
        return NULL;
    const table *index = index_of(l, object, BY_NAME);
    return index ? table_get(index, name) : json_member(object, name);
}

const json *lookup_item(lookup **l, const json *array, size_t index)
{
    if (!json_is(array, JSON_ARRAY))
        return NULL;
    uint64_t position = index;
    const table *items = index < SMALL_SPAN ? NULL : index_of(l, array, BY_POSITION);
    return items ? table_get(items, BYTES_OF(position)) : json_at(array, index);
}

bool lookup_contains(lookup **l, const json *array, const json *value)
{
    const table *index = index_of(l, array, BY_HASH);
    if (index) {
        uint64_t hash = json_hash(value);
        const json *alike = table_get(index, BYTES_OF(hash));
        if (!alike || json_equal(alike, value))
            return alike != NULL;
    }
    JSON_EACH (item, array)
        if (json_equal(item, value))
            return true;
    return false;
}

void lookup_free(lookup *l)
{
    if (!l)
        return;
    for (children *c = l->first; c; c = c->next)
        for (size_t kind = 0; kind < KEY_KINDS; kind++)
            table_free(&c->by[kind]);
    table_free(&l->by_container);
    arena_free(&l->memory);
    free(l);
}
