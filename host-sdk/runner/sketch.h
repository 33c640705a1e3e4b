/* The JSON Schema of a value that a pipeline file builds. */
#ifndef RUNNER_SKETCH_H
#define RUNNER_SKETCH_H

#include "runner/template.h"

/* Appends a schema with the fields and types that are written out. What a reference gives, and
 * what lies deep, is left open. */
void sketch_write(buf *out, const template *t);

#endif
