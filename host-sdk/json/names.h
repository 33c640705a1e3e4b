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

/* Whether one of them stands in `text`, whatever the case of ASCII letters. */
static inline bool str_mentions(str text, const char *const *names)
{
    while (*names && !str_contains_nocase(text, str_of(*names)))
        names++;
    return *names != NULL;
}

/* The member with the first of these names that `object` has, or NULL. */
static inline const json *json_get_any(const json *object, const char *const *names)
{
    const json *found = NULL;
    while (!found && *names)
        found = json_get(object, *names++);
    return found;
}

#endif
