/* What a model call rests on, apart from the words that Tenon puts around it. Two requests with one
 * basis ask the same, so a reply that one release stored can answer another release.
 *
 * Journals and recordings store these digests, so the way to make them must never change. */
#ifndef JOURNAL_BASIS_H
#define JOURNAL_BASIS_H

#include "runner/journal/deed.h"

/* Of one run. It stays {0} unless the node is one of Tenon's own that call models. */
typedef struct basis {
    uint64_t given;  /* its definition and its inputs */
    uint64_t learnt; /* what tools, files and servers have told it, in any order */
} basis;

struct step;

/* `inputs` are those that were rendered for this run. */
basis basis_start(const struct step *s, str inputs, const mask *m);

/* The run is told the outcome of an operation other than a model call. */
void basis_learn(basis *b, uint32_t number, const tenon_outcome *outcome, bool denied,
                 const mask *m);

/* Of the model call that it makes now, or 0 if that has none. */
uint64_t basis_digest(const basis *b, const deed *call);

#endif
