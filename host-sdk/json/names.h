/* Lists of names, each ending in NULL. */
#ifndef JSON_NAMES_H
#define JSON_NAMES_H

#include "json/json.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `names` may be NULL. */
static inline bool json_string_among(const json *string, const char *const *names)
{
    for (; names && *names; names++)
        if (json_string_is(string, *names))
            return true;
    return false;
}

#endif
