/* The values of `format` that are asserted. */
#ifndef SCHEMA_FORMAT_H
#define SCHEMA_FORMAT_H

#include "base/str.h"

typedef struct format {
    const char *name;
    bool (*accepts)(str text);
    const char *words; /* read on from "must be" */
} format;

/* NULL for a format that is only a note. */
const format *format_named(str name);

#endif
