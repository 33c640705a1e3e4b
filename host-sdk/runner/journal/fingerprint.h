/* Digests that tie a journal to its job. Journals store them. */
#ifndef JOURNAL_FINGERPRINT_H
#define JOURNAL_FINGERPRINT_H

#include "runner/pipeline.h"

uint64_t fingerprint_mix(uint64_t digest, str text);

/* Of what a pipeline and the files that it uses say. Comments and layout do not count, nor does
 * what a user may have to change in order to go on: keys, limits and `idempotent`. The
 * list of faults that it was loaded with must still be there. */
uint64_t fingerprint_pipeline(const pipeline *p);

/* Sets the `fingerprint` of each of Tenon's own steps that call models, from all that the files say
 * of its requests. The list of faults must still be there. */
void fingerprint_steps(pipeline *p);

/* Of a regular file's bytes. False if it is none, or cannot be read. */
bool fingerprint_file(uint64_t *out, const char *path);

#endif
