/* The loaded node types and their ports, as data. */
#ifndef RUNNER_CATALOG_H
#define RUNNER_CATALOG_H

#include "base/buf.h"

#include <tenon/host.h>

/* Appends a JSON array of {name, description, inputs, outputs}. A port is {name, description,
 * schema, required, flags}, where `flags` has names such as "url" and "main". */
void catalog_write(buf *out, const tenon_host *host);

#endif
