/* An operation as journals and recordings know it: with no secret in it. */
#ifndef JOURNAL_DEED_H
#define JOURNAL_DEED_H

#include "runner/journal/mask.h"

#include <tenon/host.h>

typedef struct deed {
    uint64_t row; /* 0 outside a batch */
    tenon_operation_kind kind;
    uint32_t number;
    bool repeatable;
    uint64_t basis; /* of a model call, or 0: see basis.h */
    buf path;
    buf target;
    buf settings;
    buf body;
} deed;

/* False if memory ran out. Free it either way. */
bool deed_describe(deed *out, uint64_t row, const tenon_operation_info *info, const mask *m);
void deed_free(deed *d);

/* Of what it asks. Journals store it. */
uint64_t deed_digest(const deed *d);

/* Such as "model". Recordings store it. */
const char *deed_kind_name(tenon_operation_kind kind);

/* An outcome that owns its texts. Start from {0}. */
typedef struct deed_result {
    int32_t status;
    bool retryable;
    buf data;
    buf meta;
    buf code; /* empty unless it is a failure */
    buf message;
    buf details;
} deed_result;

/* Fills in `out` with the secrets masked. False if memory ran out. */
bool result_store(deed_result *out, const tenon_outcome *outcome, const mask *m);

/* Answers an operation with a stored result, the secrets put back. */
void result_answer(tenon_operation *operation, const deed_result *stored, const mask *m);

/* Makes it a failure that no retry mends. */
void result_fail(deed_result *out, const char *code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void result_free(deed_result *r);

#endif
