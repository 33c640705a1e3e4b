/* Digests that tie a journal to its job. Journals store them. */
#ifndef JOURNAL_FINGERPRINT_H
#define JOURNAL_FINGERPRINT_H

#include "runner/pipeline.h"

/* Of what a pipeline and the files that it uses say. Comments and layout do not count, nor does
 * what a user may have to change in order to go on: keys, limits and `idempotent`. The
 * list of faults that it was loaded with must still be there. */
uint64_t fingerprint_pipeline(const pipeline *p);

/* Of a regular file's bytes. False if it is none, or cannot be read. */
bool fingerprint_file(uint64_t *out, const char *path);

#endif
