/* Which references may read what a model wrote, as a tool's arguments or as an answer. It stays a
 * model's through core/value, forEach and other pipelines, so that a path can confine it. */
#ifndef RUNNER_PROVENANCE_H
#define RUNNER_PROVENANCE_H

#include "runner/model.h"

/* Sets `from_model` on the terms of a pipeline whose references are bound, and of those it uses. */
void provenance_mark(pipeline *p);

#endif
