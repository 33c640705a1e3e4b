/* Finds the header among the first lines of a CSV file, and the column of each input. */
#ifndef RUNNER_ROWS_HEADER_H
#define RUNNER_ROWS_HEADER_H

#include "base/arena.h"
#include "runner/pipeline.h"
#include "runner/rows_cells.h"

/* An input, and where the file has it. */
typedef struct column {
    str name;
    unsigned types;
    bool required;
    size_t index; /* past every cell if the file lacks it */
    bool ambiguous;
} column;

typedef struct csv_header {
    size_t width; /* 0 until it is found */
    buf text;     /* or the lines that may yet prove to be it */
    cell_style style;
    column *columns;
    size_t column_count;

    arena memory;
    bool declared; /* the pipeline lists its inputs; else each named column is one */
    cells cells;
    size_t titles;
    tenon_error no_header; /* why the nearest line was none */
    size_t nearest;        /* its score */
    char stated[2];        /* the separator of a "sep=" line, or empty */
} csv_header;

/* Start from {0}. False if memory ran out; it must still be freed. */
bool header_begin(csv_header *h, const pipeline *p);
void header_free(csv_header *h);

/* Takes the next line, while `width` is 0. Fails if the file can have no header of use. */
tenon_status header_seek(csv_header *h, str text, uint64_t line, tenon_error *err);

/* What was taken for the header of one column may have been a title that is an input's name. If the
 * first line after it shows so, the search begins again. */
void header_reconsider(csv_header *h, str next_line);

/* Fails: TENON_INVALID if there have been lines, and none was the header. */
tenon_status header_check_found(const csv_header *h, tenon_error *err);

#endif
