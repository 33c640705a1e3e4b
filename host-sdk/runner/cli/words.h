/* Faults, failures, usage and events, worded for stderr. */
#ifndef CLI_WORDS_H
#define CLI_WORDS_H

#include "runner/failure.h"
#include "runner/fault.h"

#include <tenon/host.h>

/* Each with its source line and a caret. */
void words_write_faults(buf *out, const fault_list *faults);

void words_write_failure(buf *out, const failure *f);

/* Such as "2 model calls, 310 tokens (280 in, 30 out), cost 0.0012", with no line break. */
void words_write_usage(buf *out, const tenon_usage *usage);

/* Such as "1 row" or "2 rows". */
void words_write_count(buf *out, uint64_t count, const char *noun);

/* A line of --events. `row` is 0 outside a batch. */
void words_write_event(buf *out, uint64_t row, const tenon_progress *progress);

#endif
