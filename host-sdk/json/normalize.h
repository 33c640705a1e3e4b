/* From what JSON_LENIENT reads to strict JSON. */
#ifndef JSON_NORMALIZE_H
#define JSON_NORMALIZE_H

#include "json/json.h"

/* Appends the value on one line. `on_fix` hears of each liberty that was taken: its kind, and where
 * as a JSON Pointer appended to `pointer`. Keys in different quotes may still repeat, so read the
 * result strictly. */
void json_normalize(buf *out, const json *value, buf *pointer,
                    void (*on_fix)(const char *kind, str pointer, void *user), void *user);

#endif
