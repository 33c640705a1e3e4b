#include "salvage/fixes.h"

#include "base/utf8.h"

#include <stdlib.h>

/* Without bounds, the list for a hostile answer would be far larger than the answer. */
enum { MOST_LISTED = 10000, LONGEST_POINTER = 1024 };

struct fix {
    const char *kind;
    str pointer;
};

void fixes_add(const char *kind, str pointer, void *list)
{
    fixes *f = list;
    const struct fix *last = f->count ? &f->items[f->count - 1] : NULL;
    pointer = utf8_cut(pointer, LONGEST_POINTER);
    if (last && strcmp(last->kind, kind) == 0 && str_eq(last->pointer, pointer))
        return;
    if (f->count == MOST_LISTED)
        f->unlisted++;
    else if (array_grow(&f->items, &f->capacity, f->count, sizeof *f->items))
        f->items[f->count++] = (struct fix){kind, arena_copy(&f->memory, pointer)};
    else
        f->memory.failed = true;
}

void fixes_rebase(fixes *list, str pointer)
{
    for (size_t i = 0; i < list->count; i++) {
        str *own = &list->items[i].pointer;
        bool within =
            str_starts(*own, pointer) && str_starts(str_after(*own, pointer.len), STR("/"));
        *own = within ? str_after(*own, pointer.len) : STR("");
    }
}

void fixes_write(buf *out, const fixes *list)
{
    for (size_t i = 0; i < list->count; i++) {
        json_write_comma(out);
        buf_putc(out, '{');
        json_put_string(out, "kind", str_of(list->items[i].kind));
        json_put_string(out, "path", list->items[i].pointer);
        buf_putc(out, '}');
    }
    if (list->unlisted)
        buf_printf(out, ",{\"kind\":\"more\",\"path\":\"\",\"count\":%zu}", list->unlisted);
}

void fixes_free(fixes *list)
{
    free(list->items);
    arena_free(&list->memory);
    *list = (fixes){0};
}
