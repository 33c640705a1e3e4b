/* Turns the lines of a CSV file into a pipeline's inputs. libcsv splits the cells. */
#ifndef RUNNER_ROWS_CSV_H
#define RUNNER_ROWS_CSV_H

#include "runner/rows.h"

typedef struct csv csv;

/* NULL if memory ran out. */
csv *csv_new(const pipeline *p);
void csv_delete(csv *c);

/* `text` lacks its line break. FEED_LATER: this line ends no row. */
feed_state csv_take_line(csv *c, str text, uint64_t line, row *out, tenon_error *err);

/* Fails: TENON_INVALID if the lines have ended with no header, or inside quotes. */
tenon_status csv_check_end(const csv *c, tenon_error *err);

#endif
