/* "Did you mean": the known name nearest to a wrong one.
 *
 *     suggestion near = {.wrong = name};
 *     for (each known name) suggest_consider(&near, known);
 *     if (near.best.len) ... */
#ifndef BASE_SUGGEST_H
#define BASE_SUGGEST_H

#include "base/str.h"

typedef struct suggestion {
    str wrong;
    str best; /* empty while no name is near enough to be a likely slip */
    size_t distance;
} suggestion;

void suggest_consider(suggestion *s, str known);

/* For printf, after a sentence with no full stop: `; did you mean "x"?`, or nothing. */
#define SUGGEST_FORMAT "%s%.*s%s"
#define SUGGEST_ARG(s)                                                                             \
    ((s).best.len ? "; did you mean \"" : ""), STR_ARG((s).best), ((s).best.len ? "\"?" : "")

#endif
