#include "runner/rows_cells.h"

#include "base/error.h"
#include "base/utf8.h"

#include <inttypes.h>
#include <stdlib.h>

static int is_blank(unsigned char c)
{
    return c == ' ';
}

static int is_nothing(unsigned char c)
{
    (void)c;
    return 0;
}

static void on_cell(void *text, size_t length, void *user)
{
    cells *c = user;
    buf_add(&c->text, (str){text, length});
    if (array_grow(&c->ends, &c->capacity, c->count, sizeof *c->ends))
        c->ends[c->count++] = c->text.len;
    else
        c->text.failed = true;
}

static void on_record(int ending, void *user)
{
    (void)ending;
    ((cells *)user)->ended = true;
}

void cells_begin(cells *c, cell_style style, bool strict)
{
    csv_free(&c->parser);
    csv_init(&c->parser, CSV_REPALL_NL | (strict ? CSV_STRICT : 0));
    csv_set_delim(&c->parser, (unsigned char)style.separator);
    csv_set_space_func(&c->parser, style.spaced ? is_blank : is_nothing);
    c->text.len = c->count = 0;
    c->ended = false;
}

cells_state cells_add(cells *c, str line)
{
    /* libcsv grows its buffer in steps of one size, which must keep pace with a long cell. */
    csv_set_blk_size(&c->parser, csv_get_buffer_size(&c->parser) + line.len + 2);
    if (line.len)
        csv_parse(&c->parser, line.ptr, line.len, on_cell, on_record, c);
    if (!csv_error(&c->parser))
        csv_parse(&c->parser, "\n", 1, on_cell, on_record, c);
    if (csv_error(&c->parser) == CSV_EPARSE)
        return CELLS_MISQUOTED;
    if (csv_error(&c->parser) || c->text.failed)
        return CELLS_NO_MEMORY;
    return c->ended ? CELLS_WHOLE : CELLS_OPEN;
}

str cells_at(const cells *c, size_t index)
{
    if (index >= c->count)
        return STR("");
    size_t start = index ? c->ends[index - 1] : 0;
    return (str){buf_str(&c->text).ptr + start, c->ends[index] - start};
}

size_t cells_filled(const cells *c)
{
    size_t count = c->count;
    while (count && !str_trim(cells_at(c, count - 1)).len)
        count--;
    return count;
}

void cells_free(cells *c)
{
    csv_free(&c->parser);
    buf_free(&c->text);
    free(c->ends);
}

bool cells_show_utf8(str text)
{
    return utf8_is_valid(text) && utf8_length(text) < text.len;
}

tenon_status cells_refuse_encoding(uint64_t line, tenon_error *err)
{
    return error_set(err, TENON_INVALID,
                     "line %" PRIu64 ": the rows are not UTF-8; in Excel choose File > Save As > "
                     "\"CSV UTF-8\", or for Windows-1252 run `iconv -f WINDOWS-1252 -t UTF-8`",
                     line);
}
