/* The file of --out. Results cost money, so it is only ever added to. */
#ifndef CLI_RESULTS_H
#define CLI_RESULTS_H

#include "runner/cli/sink.h"
#include "runner/journal/overseer.h"

/* Points `out` at the file, which must be new, be empty, or hold the start of the journal's
 * results. A last line that a crash cut off is completed. Sets `*written` to the number of lines
 * there. Fails: TENON_INVALID, TENON_SYSTEM. */
tenon_status results_open(sink *out, uint64_t *written, const char *path, const oversight *shared,
                          tenon_error *err);

#endif
