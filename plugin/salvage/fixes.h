/* The local fixes that an answer needed, in the order they were made. */
#ifndef SALVAGE_FIXES_H
#define SALVAGE_FIXES_H

#include "json/json.h"

/* Start from {0}. */
typedef struct fixes {
    struct fix *items;
    size_t count; /* may be lowered, to take back the latest */
    size_t capacity;
    size_t unlisted;
    arena memory; /* its `failed` stands for the whole list */
} fixes;

/* `kind` is a literal. `list` is a fixes, so that this can serve as a callback. */
void fixes_add(const char *kind, str pointer, void *list);

/* The value has become the part of it at `pointer`: makes the pointers so far start from there. */
void fixes_rebase(fixes *list, str pointer);

/* Appends each as an item of a JSON array: {"kind", "path"}. */
void fixes_write(buf *out, const fixes *list);

/* Leaves it as {0}. */
void fixes_free(fixes *list);

#endif
