/* Checking and splitting http and https URLs. */
#ifndef HTTP_URL_H
#define HTTP_URL_H

#include "base/arena.h"
#include "base/error.h"

/* Each text ends in NUL. */
typedef struct url {
    str whole;  /* less its fragment */
    str origin; /* such as https://example.com:8443, in lower case and with no default port */
    str host;
    str query;
    str password;
    bool secure;
} url;

/* Reads `text`, relative to `base` unless that is NULL. Spaces and bytes beyond ASCII in its path
 * and query are percent-encoded. The error's message reads on from "the URL", and quotes none of
 * it. Fails: TENON_INVALID, TENON_NO_MEMORY. */
tenon_status url_read(url *out, arena *memory, const url *base, str text, tenon_error *err);

bool url_is_loopback(const url *u);

#endif
