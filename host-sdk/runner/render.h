/* Filling in a template from the values of a run. */
#ifndef RUNNER_RENDER_H
#define RUNNER_RENDER_H

#include "runner/template.h"

/* A JSON value that references read. It is indexed once, when one first goes inside it. */
typedef struct slot {
    str text; /* on one line, unless it has a `root` */
    const json *root;
    bool skipped; /* there is none, as its node took another course */
    size_t readers_left;
    buf owned;
    json_doc doc;
} slot;

enum { INPUTS_SLOT = 0 };

/* Makes `owned` the value. False if memory ran out while it was written. */
bool slot_use_owned(slot *s);
/* NULL if it is absent, or with `doc.status` set if it cannot be indexed. */
const json *slot_index(slot *s);
void slot_free(slot *s);

/* What references can see. */
typedef struct frame {
    slot *slots;
    const json *item;
    const json *args;
    bool for_outputs; /* what is absent or skipped gives null */
} frame;

/* Whether every term of it reads something that was skipped. */
bool reference_is_skipped(const reference *r, const frame *f);

/* Finds a reference's value, which is NULL if it is absent. Fails if it cannot be indexed. */
tenon_status reference_find(const json **out, const reference *r, const frame *f, tenon_error *err);

/* Appends the JSON for a template, or nothing if it is absent. An absent member is left out, and an
 * absent item is null. A template that is known needs only an empty frame.
 * Fails: TENON_INVALID for a value that its place refuses; TENON_LIMIT; TENON_NO_MEMORY. */
tenon_status render(buf *out, const template *t, const frame *f, tenon_error *err);

#endif
