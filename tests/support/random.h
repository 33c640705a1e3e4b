/* Seeded randomness for property tests: the same seed gives the same case everywhere. */
#ifndef SUPPORT_RANDOM_H
#define SUPPORT_RANDOM_H

#include "base/buf.h"

/* A number from 0 to bound - 1. `seed` may start as anything. */
size_t random_below(uint64_t *seed, size_t bound);

#define RANDOM_ITEM(seed, array) ((array)[random_below(seed, COUNT(array))])

/* Append valid JSON on one line, rich in what readers get wrong: huge numbers, escapes, and strings
 * that look like syntax. */
void random_value(buf *out, uint64_t *seed, int depth);
void random_object(buf *out, uint64_t *seed, int depth);
void random_array(buf *out, uint64_t *seed, int depth);

#endif
