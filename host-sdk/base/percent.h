/* Percent-encoding, as RFC 3986 has it. */
#ifndef BASE_PERCENT_H
#define BASE_PERCENT_H

#include "base/buf.h"

/* Appends text so that it stays one segment of a URL's path, or one name or value of its query.
 * Journals and recordings depend on this exact form. */
void percent_encode(buf *out, str text);

#endif
