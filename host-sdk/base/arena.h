/* Memory that is freed all at once. Start from {0}. What it hands out never moves. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/str.h"

typedef struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left;
    size_t block_size;
    bool failed; /* memory ran out at some point */
} arena;

/* Zeroed room for `count` items, or NULL if memory ran out. */
void *arena_alloc(arena *a, size_t count, size_t item_size);
/* A copy with a NUL after it; the empty string if memory ran out. */
str arena_copy(arena *a, str text);
/* Leaves it as {0}. */
void arena_free(arena *a);

#endif
