/* Filling in a template from the values of a run. */
#ifndef RUNNER_RENDER_H
#define RUNNER_RENDER_H

#include "runner/frame.h"
#include "runner/template.h"

/* Appends the JSON for a template, or nothing if it is absent. An absent member is left out, and an
 * absent item is null. A template that is known needs only an empty frame.
 * Fails: TENON_INVALID for a value that its place refuses; TENON_LIMIT; TENON_NO_MEMORY. */
tenon_status render(buf *out, const template *t, const frame *f, tenon_error *err);

/* The same for a value that is passed on, with its marks. It has no space between its tokens, so
 * writing it again moves none of them. */
tenon_status render_traced(buf *out, buf *marks, const template *t, const frame *f,
                           tenon_error *err);

#endif
