/* One record of a CSV file, split by libcsv. Start from {0}. */
#ifndef RUNNER_ROWS_CELLS_H
#define RUNNER_ROWS_CELLS_H

#include "base/buf.h"

#include <csv.h>

typedef struct cell_style {
    char separator; /* NUL: there is one column */
    bool spaced;    /* spaces around a cell are layout, not text */
} cell_style;

typedef struct cells {
    struct csv_parser parser;
    buf text;
    size_t *ends; /* of each cell in `text` */
    size_t count;
    size_t capacity;
    bool ended;
} cells;

typedef enum cells_state {
    CELLS_WHOLE,
    CELLS_OPEN,      /* a quoted cell goes on in the next line */
    CELLS_MISQUOTED, /* only if `strict` */
    CELLS_NO_MEMORY,
} cells_state;

/* Starts a record. Unless `strict`, a quote that is out of place is text. */
void cells_begin(cells *c, cell_style style, bool strict);
/* Adds a line, which lacks its line break. */
cells_state cells_add(cells *c, str line);
/* Empty past the last. */
str cells_at(const cells *c, size_t index);
/* How many there are up to the last that is not blank. */
size_t cells_filled(const cells *c);
void cells_free(cells *c);

/* It is valid UTF-8 and more than ASCII, which another encoding hardly ever is. */
bool cells_show_utf8(str text);
/* Bytes do not tell Windows-1252 from 1250, 1251 or Mac Roman, and a guess could garble them. */
tenon_status cells_refuse_encoding(uint64_t line, tenon_error *err);

#endif
