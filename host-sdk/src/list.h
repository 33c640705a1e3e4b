/* A list whose links are members of its items. Start both from {0}. */
#ifndef SRC_LIST_H
#define SRC_LIST_H

#include <stdbool.h>
#include <stddef.h>

/* The struct of which `pointer` is the `member`. */
#define OWNER(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

typedef struct list_link {
    struct list_link *previous;
    struct list_link *next;
    struct list *list; /* NULL while it is in none */
} list_link;

typedef struct list {
    list_link *first;
    list_link *last;
} list;

static inline void list_append(list *l, list_link *link)
{
    *link = (list_link){l->last, NULL, l};
    *(l->last ? &l->last->next : &l->first) = link;
    l->last = link;
}

static inline void list_prepend(list *l, list_link *link)
{
    *link = (list_link){NULL, l->first, l};
    *(l->first ? &l->first->previous : &l->last) = link;
    l->first = link;
}

/* Takes a link out of whichever list it is in, if any. */
static inline void list_remove(list_link *link)
{
    if (!link->list)
        return;
    *(link->previous ? &link->previous->next : &link->list->first) = link->next;
    *(link->next ? &link->next->previous : &link->list->last) = link->previous;
    *link = (list_link){0};
}

/* Takes out the first link; NULL if there is none. */
static inline list_link *list_shift(list *l)
{
    list_link *link = l->first;
    if (!link)
        return NULL;
    l->first = link->next;
    *(link->next ? &link->next->previous : &l->last) = NULL;
    *link = (list_link){0};
    return link;
}

#endif
