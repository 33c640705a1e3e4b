/* URI references, as RFC 3986 has them. */
#ifndef SCHEMA_URI_H
#define SCHEMA_URI_H

#include "base/buf.h"

/* A part that is absent has no `ptr`. None includes its delimiter. */
typedef struct uri_parts {
    str scheme, authority, path, query, fragment;
} uri_parts;

uri_parts uri_split(str text);
/* Cuts the fragment off `uri`, and returns it. */
str uri_take_fragment(str *uri);
/* Appends what `reference` means under `base`, with no fragment. */
void uri_resolve(buf *out, str base, str reference);
/* Appends the text with its percent-escapes decoded. */
void uri_decode(buf *out, str text);

/* Whether `text` starts with a percent-escape. */
static inline bool uri_starts_escape(str text)
{
    return text.len >= 3 && text.ptr[0] == '%' && hex_value(text.ptr[1]) >= 0 &&
           hex_value(text.ptr[2]) >= 0;
}

#endif
