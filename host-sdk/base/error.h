/* Filling in a tenon_error. `err` may be NULL, and text that does not fit is cut short. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/str.h"

/* Sets the message, clears the path and returns `status`. */
tenon_status error_set(tenon_error *err, tenon_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

static inline tenon_status error_no_memory(tenon_error *err)
{
    error_set(err, TENON_NO_MEMORY, "out of memory");
    return TENON_NO_MEMORY;
}

/* Puts a JSON Pointer in front of the path, as the error travels outwards. */
void error_under(tenon_error *err, str pointer);

/* The FunctionError code for a status. */
const char *error_code(tenon_status status);

#endif
