/* Failures that own their texts. Making one cannot fail: it turns into "out of memory". */
#ifndef SRC_FAILURE_H
#define SRC_FAILURE_H

#include "base/error.h"

extern const tenon_failure failure_no_memory;

const tenon_failure *failure_copy(const tenon_failure *failure);
const tenon_failure *failure_new(const char *code, bool retryable, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Its message starts with the error's path. */
const tenon_failure *failure_from_error(tenon_status status, const tenon_error *err);
void failure_free(const tenon_failure *failure);

/* For printf: a time in seconds, such as 1.5, whatever the locale. */
typedef struct seconds_text {
    char text[32];
} seconds_text;

seconds_text seconds_of(uint64_t ms);

#endif
