/* Putting violations into words, for a model and for a person. */
#ifndef PLUGIN_FEEDBACK_H
#define PLUGIN_FEEDBACK_H

#include "base/buf.h"

/* Appends the first `limit` of a JSON array of violations, as "/priority is missing", with
 * `separator` between them. One that concerns the whole value is said of `whole`. */
void feedback_list(buf *out, str violations, const char *whole, const char *separator,
                   size_t limit);

/* Appends what is wrong with `written`. A call's arguments stay in the conversation only if they
 * are a JSON object; otherwise pass `quote`, so that the model still sees what it wrote. */
void feedback_for_model(buf *out, str violations, const char *whole, str quote);

#endif
