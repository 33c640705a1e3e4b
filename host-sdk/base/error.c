#include "base/error.h"

#include "base/utf8.h"

#include <stdio.h>

/* snprintf may have cut the last character in two. */
static void drop_broken_end(char *text)
{
    text[utf8_valid_prefix(str_of(text))] = '\0';
}

tenon_status error_set(tenon_error *err, tenon_status status, const char *format, ...)
{
    if (!err)
        return status;
    char message[sizeof err->message]; /* an argument may be err->message itself */
    va_list args;
    va_start(args, format);
    int len = vsnprintf(message, sizeof message, format, args);
    va_end(args);
    if (len >= (int)sizeof message)
        drop_broken_end(message);
    memcpy(err->message, message, strlen(message) + 1);
    err->path[0] = '\0';
    return status;
}

void error_under(tenon_error *err, str pointer)
{
    if (!err)
        return;
    char path[sizeof err->path];
    if (snprintf(path, sizeof path, "%.*s%s", STR_ARG(pointer), err->path) >= (int)sizeof path)
        drop_broken_end(path);
    memcpy(err->path, path, strlen(path) + 1);
}

const char *error_code(tenon_status status)
{
    switch (status) {
    case TENON_INVALID:
    case TENON_NOT_FOUND:
        return "invalid_input";
    case TENON_INVALID_SCHEMA:
        return "invalid_schema";
    case TENON_LIMIT:
        return "limit_exceeded";
    case TENON_ENDED:
        return "cancelled";
    default:
        return "internal";
    }
}
