/* Look-ups in JSON that is read again and again. Each is a scan, until those have cost enough for
 * an index to pay; if memory runs out, they stay scans. Start from NULL. The values that it has
 * been asked about must last until lookup_free. */
#ifndef RUNNER_LOOKUP_H
#define RUNNER_LOOKUP_H

#include "json/json.h"

typedef struct lookup lookup;

/* Like json_member and json_at, and NULL for a value of another type. */
const json *lookup_member(lookup **l, const json *object, str name);
const json *lookup_item(lookup **l, const json *array, size_t index);

/* Whether an item of the array equals `value`. */
bool lookup_contains(lookup **l, const json *array, const json *value);

void lookup_free(lookup *l);

#endif
