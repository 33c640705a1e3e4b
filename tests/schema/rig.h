/* Schemas and values for tables of cases, in which ' stands for a double quote. */
#ifndef SCHEMA_RIG_H
#define SCHEMA_RIG_H

#include "schema/schema.h"
#include "support/test.h"

/* Start from {0}. Owns all that the functions below return. */
typedef struct rig {
    arena memory;
    schema *schemas[2];
    size_t count;
    buf text;
} rig;

const char *rig_quote(rig *r, const char *text);
const schema *rig_schema(rig *r, const char *text);
const json *rig_value(rig *r, const char *text);
void rig_free(rig *r);

#endif
