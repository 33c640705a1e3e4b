/* A value from a pipeline file with its references found: compiled once, rendered for each run. */
#ifndef RUNNER_TEMPLATE_H
#define RUNNER_TEMPLATE_H

#include "runner/reference.h"

typedef enum template_kind {
    TEMPLATE_CONSTANT,  /* `text` is its JSON */
    TEMPLATE_REFERENCE, /* a value of any type */
    TEMPLATE_TEXT,      /* a string, whose children are words and references */
    TEMPLATE_WORDS,     /* `text` is plain, and `escaped` fit for a JSON string */
    TEMPLATE_LIST,
    TEMPLATE_MAP,
} template_kind;

/* What a string is, which decides how the values in it are encoded. */
typedef enum text_place {
    PLACE_TEXT,
    PLACE_URL,
    PLACE_HEADER,
    PLACE_PATH,
    PLACE_ARGUMENT,
    PLACE_OPERAND, /* an argument that comes after "--" */
} text_place;

typedef struct template
{
    struct template *next; /* sibling */
    struct template *children;
    template_kind kind;
    text_place place;
    uint32_t flags; /* of a lone reference: those of its port that tell what its strings are */
    const json *at;
    str key; /* of a map's member, as a JSON string */
    str text;
    str escaped;
    const reference *reference;
    bool varies;            /* it holds a reference that varies */
    bool faulty;            /* it holds one that cannot be read */
    const reference *unset; /* the first one in it that is unset */
}
template;

/* `flags` are those of the port that it is for. NULL if memory ran out; faults go to the source. */
template *template_compile(reference_list *list, const json *value, uint32_t flags);

/* The same for a map's member, with its key. */
template *template_compile_member(reference_list *list, const json *member, uint32_t flags);

/* The place of a map's member, in a port with these flags. */
text_place place_of_member(uint32_t flags, const json *key);

/* The place of the item after `previous`, which was in `place`. NULL: of the first item. */
text_place place_of_item(uint32_t flags, text_place place, const json *previous);

/* Whether a value of any type becomes text there. */
static inline bool place_takes_only_text(text_place place)
{
    return place == PLACE_HEADER || place == PLACE_ARGUMENT || place == PLACE_OPERAND;
}

/* Whether it can be rendered before any run. */
static inline bool template_is_known(const template *t)
{
    return !t->varies && !t->faulty && !t->unset;
}

#endif
