/* Joins an author's words and a run's values so that each value stays within its place. */
#ifndef RUNNER_ENCODE_H
#define RUNNER_ENCODE_H

#include "runner/provenance.h"
#include "runner/template.h"

typedef struct text_piece {
    str text;
    const reference *from; /* NULL for the author's words */
    value_origin origin;
    bool is_built; /* it was itself joined from words and values */
} text_piece;

/* Appends the plain text to `out`, which is empty. Returns NULL, or else why `*culprit` is refused,
 * in words that read on from its name. */
const char *encode_text(buf *out, text_place place, const text_piece *pieces, size_t count,
                        const text_piece **culprit);

#endif
