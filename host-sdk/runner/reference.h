/* What stands between "${" and "}": one or more terms, joined by "??". */
#ifndef RUNNER_REFERENCE_H
#define RUNNER_REFERENCE_H

#include "runner/source.h"

/* One step into a value: .name, ["name"] or [index]. */
typedef struct selector {
    struct selector *next;
    bool is_index;
    str name;
    size_t index;
} selector;

typedef enum term_kind {
    TERM_LITERAL,
    TERM_ENV,
    TERM_INPUTS,
    TERM_ARGS,
    TERM_ITEM,
    TERM_NODE
} term_kind;

typedef struct term {
    struct term *next;
    term_kind kind;
    str name;          /* of the node, or of the environment variable */
    selector *path;    /* once a node's term is bound, what follows the port */
    const json *value; /* of a literal, or of a variable that is set */
    /* Set by binding. */
    struct step *node;
    size_t port;
    size_t slot; /* of the node's output, or of the item's list */
} term;

typedef struct reference {
    struct reference *next; /* among those of one node, one tool or the outputs */
    term *terms;
    const json *at; /* the string that holds it */
    str text;       /* as written */
    bool varies;    /* its value is known only in a run */
    bool unset;     /* it has only environment variables, and none is set */
    bool is_tested; /* it is a key of `when` */
} reference;

/* Where references are read from and gathered. */
typedef struct reference_list {
    source *source;
    arena *memory;
    reference *first;
    reference *last;
} reference_list;

/* Reads the reference at the start of `*text`, which lies in the list's arena, and moves `*text`
 * past it. If `bare`, it has no "${" and "}" and is all of the text. NULL after a fault. */
reference *reference_read(reference_list *list, const json *at, str *text, bool bare);

/* Whether a reference can start with this name. */
bool reference_is_name(str name);
/* What a term that starts with this name is. */
term_kind reference_kind_of(str name);

#define REFERENCE_FAULT(source, r, ...) source_fault_in(source, (r)->at, (r)->text, __VA_ARGS__)

#endif
