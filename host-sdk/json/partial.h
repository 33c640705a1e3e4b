/* Reading a JSON object or array while its text still grows. Each byte is read once, and what is
 * new comes as patches, so a whole stream takes linear time. */
#ifndef JSON_PARTIAL_H
#define JSON_PARTIAL_H

#include "json/json.h"

typedef struct json_patch {
    /* False: `value` is new at `pointer`, and a container starts empty.
     * True: `value` is a string to put at the end of the one at `pointer`. */
    bool append;
    str pointer;
    str value; /* JSON text */
} json_patch;

/* Start from {0}. */
typedef struct json_partial {
    size_t at;
    int state;
    struct partial_level *levels;
    size_t depth;
    size_t capacity;
    buf pointer;
    buf scratch;
} json_partial;

/* `text` is all the text so far. Whatever comes before its first bracket is passed over. Patches
 * stop for good at the value's end, at anything that is not strict JSON, or if memory runs out:
 * they are a preview, and no verdict. */
void json_partial_read(json_partial *p, str text,
                       void (*on_patch)(const json_patch *patch, void *user), void *user);

/* Leaves it as {0}. */
void json_partial_free(json_partial *p);

#endif
