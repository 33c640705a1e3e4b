/* The values of a run, and what references find among them. */
#ifndef RUNNER_FRAME_H
#define RUNNER_FRAME_H

#include "runner/lookup.h"
#include "runner/provenance.h"
#include "runner/reference.h"

typedef enum slot_state {
    SLOT_GIVEN,
    SLOT_WITHHELD, /* a failed node's result, or the error of one that succeeded */
    SLOT_SKIPPED,  /* its node did not run */
} slot_state;

/* A JSON value that references read. It is indexed once, when one first goes inside it. */
typedef struct slot {
    str text; /* on one line, unless it has a `root` */
    const json *root;
    slot_state state;
    value_origin origin; /* of what no mark covers */
    size_t readers_left;
    buf owned;
    buf marks;
    json_doc doc;
    lookup *lookup;
} slot;

enum { INPUTS_SLOT = 0 };

/* Makes `owned` the value. False if memory ran out while it or its marks were written. */
bool slot_use_owned(slot *s);
/* NULL if it is absent, or with `doc.status` set if it cannot be indexed. */
const json *slot_index(slot *s);
/* The value within it whose text is `part`. */
traced slot_trace(const slot *s, str part);
void slot_free(slot *s);

/* What references can see. */
typedef struct frame {
    slot *slots;
    const json *item; /* within the slot of its list */
    const json *args;
    bool for_outputs; /* what is absent or skipped gives null */
} frame;

/* A reference's value. Its text is empty if there is none. */
typedef struct referent {
    traced is;
    const json *value; /* set if it is indexed */
    slot *within;      /* NULL for an argument, a variable or a literal */
} referent;

/* Present and not null. */
static inline bool referent_is_set(const referent *value)
{
    return value->is.text.len && value->is.text.ptr[0] != 'n';
}

/* Fails only if a value cannot be indexed. Unless `indexed`, that is spared where it can be. */
tenon_status reference_find(referent *out, const reference *r, const frame *f, bool indexed,
                            tenon_error *err);

/* Whether every term of it reads something that was skipped, or a gap in a list. */
bool reference_is_skipped(const reference *r, const frame *f);

/* Whether that holds for any in the list. */
bool references_read_skipped(const reference_list *list, const frame *f);

#endif
