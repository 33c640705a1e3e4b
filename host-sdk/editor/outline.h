/* What an editor needs to know of a pipeline that was loaded with `keep_faulty`. */
#ifndef EDITOR_OUTLINE_H
#define EDITOR_OUTLINE_H

#include "runner/pipeline.h"

/* Appends the members `inputs` and `nodes`, with the ports' types, to an object that is open. */
void outline_write(buf *out, const pipeline *p);

/* Appends the array of a node's output ports, as prepared. */
void outline_write_outputs(buf *out, const tenon_node_type *type, const tenon_node *node);

/* Appends, as JSON, the pipeline cut down to one node and what that needs, with no outputs.
 * False if there is no such node. */
bool outline_write_part(buf *out, const pipeline *p, str node);

#endif
