#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>

/* The first block is small because every waiting run holds an arena. */
enum { FIRST_BLOCK = 256, LARGEST_BLOCK = 64 * 1024 };

struct arena_block {
    struct arena_block *next;
    alignas(max_align_t) char bytes[];
};

static char *add_block(arena *a, size_t size)
{
    struct arena_block *block = malloc(sizeof *block + size);
    if (!block) {
        a->failed = true;
        return NULL;
    }
    block->next = a->blocks;
    a->blocks = block;
    return block->bytes;
}

/* Takes more than `size` bytes, so there is always room for a NUL. */
static char *take(arena *a, size_t size)
{
    size = (size | (alignof(max_align_t) - 1)) + 1;
    if (size > a->left) {
        size_t block_size = a->block_size ? a->block_size : FIRST_BLOCK;
        if (size > block_size / 2)
            return add_block(a, size);
        char *bytes = add_block(a, block_size);
        if (!bytes)
            return NULL;
        a->next = bytes;
        a->left = block_size;
        a->block_size = block_size < LARGEST_BLOCK ? block_size * 2 : block_size;
    }
    char *start = a->next;
    a->next += size;
    a->left -= size;
    return start;
}

void *arena_alloc(arena *a, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 2) {
        a->failed = true;
        return NULL;
    }
    char *start = take(a, size ? size - 1 : 0);
    return start ? memset(start, 0, size) : NULL;
}

str arena_copy(arena *a, str text)
{
    char *start = text.len ? take(a, text.len) : NULL;
    if (!start)
        return STR("");
    memcpy(start, text.ptr, text.len);
    start[text.len] = '\0';
    return (str){start, text.len};
}

void arena_free(arena *a)
{
    for (struct arena_block *block = a->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *a = (arena){0};
}
