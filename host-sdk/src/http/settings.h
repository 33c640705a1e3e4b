/* What a provider's settings may hold: the host's own fields, and those of the modules. */
#ifndef HTTP_SETTINGS_H
#define HTTP_SETTINGS_H

#include "src/module.h"

/* Checks the settings, taking a null field as absent, and finds the type: that of `type`, or else
 * the one called `name`. Appends the object that nodes are shown to `for_nodes`. */
tenon_status settings_check(const tenon_provider_type **type, buf *for_nodes, registry *r, str name,
                            const json *settings, tenon_error *err);

/* Appends the JSON Schema of all fields. */
void settings_write_schema(buf *out, registry *r);

#endif
