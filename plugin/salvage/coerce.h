/* Mending single values where a violation leaves one reading: "42" for 42, an enum's letter case,
 * null for an optional member, JSON encoded as a string. */
#ifndef SALVAGE_COERCE_H
#define SALVAGE_COERCE_H

#include "salvage/fixes.h"
#include "schema/schema.h"

/* Appends `root` with those values mended. The result must be checked again. With `nulls_expected`
 * the model was told to write null for an absent member, so dropping one is not listed.
 * Fails: TENON_INVALID if some violation cannot be mended; TENON_NO_MEMORY. */
tenon_status coerce_value(buf *out, fixes *list, const json *root, const violation *violations,
                          bool nulls_expected);

#endif
