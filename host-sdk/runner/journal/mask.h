/* Keeps the secrets that a pipeline reads from its environment out of what is stored. */
#ifndef JOURNAL_MASK_H
#define JOURNAL_MASK_H

#include "base/arena.h"
#include "base/buf.h"

/* A shorter value would be found where it stands by chance. */
enum { MASK_SHORTEST = 8 };

typedef struct masked {
    struct masked *next;
    str variable;
    str forms[3]; /* as it is, in a JSON string, and in a URL */
} masked;

/* Start from {0}. */
typedef struct mask {
    arena memory;
    masked *first; /* the longest value first */
    bool starts[256];
} mask;

/* Whether a variable seems to hold a secret, by its name or by the look of its value. */
bool mask_suits(str variable, str value);
bool mask_is_url(str value);

/* Running out of memory sets `memory.failed`. */
void mask_add(mask *m, str variable, str value);
void mask_free(mask *m);

/* Appends text with each secret as ${env.NAME}, such that mask_restore gives it back. */
void mask_store(buf *out, const mask *m, str text);
void mask_restore(buf *out, const mask *m, str text);

/* These append parts of a request, for good. They come out the same whatever the secrets are. */
void mask_text(buf *out, const mask *m, str text);
/* Also blanks a password, and query parameters whose names suggest a secret. */
void mask_url(buf *out, const mask *m, str text);

/* Appends a JSON object, such as headers, with the members whose names suggest a secret blanked. */
void mask_members(buf *out, str object);

#endif
