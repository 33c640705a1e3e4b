/* The lines of `when`: what a schema means there, and whether a line holds. */
#ifndef RUNNER_CONDITION_H
#define RUNNER_CONDITION_H

#include "runner/model.h"

/* Compiles the JSON Schema at `value`, made to mean what it seems to: {minimum: 100} takes only
 * numbers, and null passes only where it is named. NULL where read_schema gives that. */
schema *condition_read_rule(pipeline *p, const json *value);

/* What is absent counts as null. Fails: as render does; TENON_LIMIT for too costly a schema. */
tenon_status condition_test(bool *holds, condition *c, const frame *view, tenon_error *err);

/* Frees what a list of them holds outside the pipeline's arena. */
void conditions_free(condition *first);

#endif
