/* What a job has done so far, in an SQLite file. docs/batches.md has the format.
 *
 * Writes gather in a transaction until journal_commit. After the first failure nothing more is read
 * or written, and journal_commit says so: a caller commits before it acts on anything. */
#ifndef JOURNAL_JOURNAL_H
#define JOURNAL_JOURNAL_H

#include "runner/journal/deed.h"

typedef struct journal journal;

/* Opens or makes the file, and locks it against other processes. `path` outlives it.
 * Fails: TENON_INVALID for a file that is no journal or is a later release's; TENON_SYSTEM. */
tenon_status journal_open(journal **out, const char *path, tenon_error *err);
/* What is not committed is dropped. */
void journal_free(journal *j);

bool journal_commit(journal *j);
/* Why it has failed, or NULL. */
const char *journal_problem(const journal *j);
void journal_lacks_memory(journal *j);

/* Ties it to a part of its job, such as "pipeline". False if it is tied to another digest. */
bool journal_bind(journal *j, const char *part, uint64_t digest);

/* ---- Operations ---- */

typedef enum journal_finding {
    JOURNAL_UNKNOWN,
    JOURNAL_ENDED,
    JOURNAL_IN_FLIGHT, /* it began, and no result was kept */
    JOURNAL_DIFFERS,   /* another that is not repeatable has its place */
} journal_finding;

/* Looks among what earlier processes did; each entry is found once. A model's answer is found by
 * its basis too. Sets `*entry`, and after JOURNAL_ENDED `*out`. */
journal_finding journal_find(deed_result *out, int64_t *entry, journal *j, const deed *d);

/* Notes that an operation begins, and returns its entry. */
int64_t journal_begin(journal *j, const deed *d);

/* `entry` is 0 if it has none yet. A `setback` is a failure that another try might not meet. */
void journal_end(journal *j, int64_t entry, const deed *d, const deed_result *r, bool setback);

/* Forgets the setbacks that made a row's node fail, so that the next process tries again. */
void journal_forget_setbacks(journal *j, uint64_t row, str node);

/* ---- Rows ---- */

typedef struct journal_row {
    uint64_t inputs; /* a digest */
    str line;        /* masked. From journal_get_row it lasts until the next call */
    uint64_t digest; /* of the line as it was printed */
    bool failed;
    bool may_retry;
    tenon_usage usage; /* not filled in by journal_get_row */
} journal_row;

bool journal_get_row(journal_row *out, journal *j, uint64_t row);
/* Drops the row's operations, unless it may be tried again. */
void journal_put_row(journal *j, uint64_t row, const journal_row *ended);
/* Has the rows after `row` that may be tried again count as not ended. */
void journal_reopen_rows(journal *j, uint64_t row);
/* Returns how many rows have ended, and sets what they spent. */
uint64_t journal_sum_rows(tenon_usage *out, journal *j);

/* ---- Approvals ---- */

typedef enum verdict { VERDICT_NONE, VERDICT_APPROVED, VERDICT_DENIED } verdict;

/* False if no call with this id has ever waited. */
bool journal_get_verdict(verdict *out, journal *j, str id);
void journal_put_verdict(journal *j, str id, verdict v);

#endif
