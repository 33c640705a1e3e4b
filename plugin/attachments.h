/* Images and PDFs, between the form that users write and the form that providers are sent. */
#ifndef PLUGIN_ATTACHMENTS_H
#define PLUGIN_ATTACHMENTS_H

#include "json/json.h"
#include "message.h"

/* Reads a JSON array, or NULL, that fits the `attachments` port. One given by `path` is left with
 * that path as its name, and waits for attachment_fill.
 * Fails: TENON_INVALID with the path of the fault; TENON_NO_MEMORY. */
tenon_status attachments_read(attachment **out, size_t *count, arena *memory, const json *list,
                              tenon_error *err);

static inline bool attachment_waits(const attachment *a)
{
    return !a->base64.len && !a->url.len;
}

/* Fails: TENON_INVALID if the file is empty or of no known kind; TENON_NO_MEMORY. */
tenon_status attachment_fill(attachment *a, arena *memory, str bytes, tenon_error *err);

/* Appends them as a JSON array. */
void attachments_write(buf *out, const attachment *list, size_t count);

#endif
