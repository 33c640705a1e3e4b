/* A FunctionError: why a node, a run or a row failed. */
#ifndef RUNNER_FAILURE_H
#define RUNNER_FAILURE_H

#include "base/buf.h"

typedef struct failure {
    const char *code;
    str node; /* ids joined by "/", down through pipelines used as nodes; empty for no node */
    str message;
    str details; /* a JSON object, or absent */
    bool retryable;
} failure;

/* Borrows the error's message. */
failure failure_of_error(tenon_status status, const tenon_error *err);

/* A copy, with the id `under` put before its node and `prefix` before its message. Never NULL: if
 * memory runs out, it is a failure that says so. */
const failure *failure_keep(const failure *cause, str under, str prefix);
void failure_free(const failure *kept);

/* Whether a provider will refuse other requests too: for a bad key, or a spent quota. A 403 does
 * not count, as it may be about one request, such as one that a moderator has flagged. */
bool failure_shuts_provider(const failure *f);

/* Appends the object that users see. */
void failure_write(buf *out, const failure *f);

#endif
