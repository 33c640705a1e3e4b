/* Who wrote which bytes of a value. This goes along with the value through core/value, forEach and
 * other pipelines, so that a string built in one step can be encoded where a later one uses it. */
#ifndef RUNNER_PROVENANCE_H
#define RUNNER_PROVENANCE_H

#include "json/json.h"

typedef enum value_origin {
    ORIGIN_DATA,   /* a run's inputs, a file, a server or a program */
    ORIGIN_MODEL,  /* an answer, or a tool's arguments */
    ORIGIN_AUTHOR, /* a pipeline file, or the environment */
    ORIGIN_GAP,    /* the null in the place of a forEach item that gave nothing */
} value_origin;

/* A whole value within a JSON text, or what one reference put inside a string. The marks of a text
 * are kept in a buf, in order, and do not overlap. */
typedef struct origin_mark {
    uint32_t start;
    uint32_t len;
    value_origin origin;
    /* Only of one inside a string. */
    bool is_built; /* the value had marks of its own */
    const struct reference *from;
} origin_mark;

/* A JSON value with its marks, all borrowed. If it has any, the rest of it is the author's. */
typedef struct traced {
    str text;
    const origin_mark *marks;
    uint32_t count;
    uint32_t start;      /* where `text` starts, as the marks count */
    value_origin origin; /* of all of it, if it has no marks */
} traced;

/* The value that stands at `start` of a text that the author wrote, but for `marks`. */
traced traced_at(str value, size_t start, const buf *marks);

/* The value within `whole` whose text is `part`. */
traced traced_part(const traced *whole, str part);

/* The least trusted origin in it. */
value_origin traced_origin(const traced *value);

/* A copy that lasts as long as the arena. */
traced traced_keep(const traced *value, arena *memory);

/* Adds the marks for a copy of `value` that starts at `start`. `marks` may be NULL, here and in the
 * next two. */
void marks_copy(buf *marks, size_t start, const traced *value);

/* Adds one mark for a value that has become the bytes from `start` to `end` of a string. */
void marks_add_part(buf *marks, size_t start, size_t end, const traced *value,
                    const struct reference *from);

/* Appends a value as it is, and its marks. */
void traced_write(buf *out, buf *marks, const traced *value);

/* Adds the marks for `to`, which is `from` with members dropped or defaults filled in. */
void marks_carry_over(buf *marks, const traced *from, const json *to);

#endif
