#include "runner/rows_csv.h"

#include "base/error.h"
#include "base/utf8.h"
#include "runner/model.h"
#include "runner/rows_header.h"

#include <inttypes.h>
#include <stdlib.h>

struct csv {
    const pipeline *pipeline;
    csv_header header;
    bool has_data;
    bool has_decimal_commas;
    bool is_utf8; /* a line has shown that it is, with more than ASCII */

    cells cells;
    uint64_t open_line; /* where a record that is not yet whole starts, or 0 */
    size_t open_bytes;
    buf inputs;
    buf number;
    tenon_error problem;
};

/* Such as 1.234 or 1,234, which is a thousand times more in one country than in the next. */
static bool is_grouped_or_fraction(str text)
{
    text = str_after(text, str_starts(text, STR("-")));
    size_t digits = 0;
    for (size_t i = 0; i < text.len; i++)
        digits += is_digit(text.ptr[i]);
    return text.len >= 5 && text.len <= 7 && digits == text.len - 1 && text.ptr[0] != '0' &&
           strchr(".,", text.ptr[text.len - 4]);
}

/* Spreadsheets put semicolons between cells where the comma is the decimal mark, and tabs anywhere.
 */
static tenon_status read_decimal_comma(str *text, csv *c, const column *wanted)
{
    str number = str_trim(*text);
    const char *comma = str_find(number, STR(","));
    if (is_grouped_or_fraction(number) &&
        (comma || c->has_decimal_commas || c->header.style.separator == ';'))
        return error_set(&c->problem, TENON_INVALID,
                         "the input \"%s\" is %.*s, which in this file could be "
                         "thousands or a fraction; write it with no grouping, or add a final 0",
                         wanted->name.ptr, STR_ARG(number));
    if (comma && !str_find(number, STR("."))) {
        c->has_decimal_commas = true;
        c->number.len = 0;
        buf_printf(&c->number, "%.*s.%.*s", STR_ARG(str_between(number.ptr, comma)),
                   STR_ARG(str_between(comma + 1, str_end(number))));
        *text = buf_str(&c->number);
    }
    return TENON_OK;
}

static tenon_status write_cell(csv *c, const column *wanted)
{
    str text = cells_at(&c->cells, wanted->index);
    bool takes_text = wanted->types & SCHEMA_STRING;
    if (!utf8_is_valid(text))
        return error_set(&c->problem, TENON_INVALID, "the input \"%s\" is not valid UTF-8",
                         wanted->name.ptr);
    if (wanted->index >= c->cells.count ||
        (takes_text ? !text.len && !wanted->required : !str_trim(text).len))
        return TENON_OK;
    json_write_comma(&c->inputs);
    json_write_string(&c->inputs, wanted->name);
    buf_putc(&c->inputs, ':');
    if (wanted->types == SCHEMA_ANY) {
        json_write_string(&c->inputs, text);
        return TENON_OK;
    }
    bool is_number = !(wanted->types & ~(SCHEMA_NUMBER | SCHEMA_NULL));
    bool commas_are_free = c->header.style.separator == ';' || c->header.style.separator == '\t';
    if (is_number && commas_are_free && read_decimal_comma(&text, c, wanted))
        return TENON_INVALID;
    return pipeline_write_input(&c->inputs, c->pipeline, wanted->name, text, &c->problem);
}

static tenon_status write_inputs(csv *c)
{
    if (cells_filled(&c->cells) > c->header.width)
        return error_set(&c->problem, TENON_INVALID,
                         "the row has %zu cells and the header has %zu; a cell with \"%c\" in it "
                         "needs quotes",
                         cells_filled(&c->cells), c->header.width, c->header.style.separator);
    c->inputs.len = 0;
    buf_putc(&c->inputs, '{');
    tenon_status status = TENON_OK;
    for (size_t i = 0; i < c->header.column_count && !status; i++)
        status = write_cell(c, &c->header.columns[i]);
    buf_putc(&c->inputs, '}');
    return c->inputs.failed || c->number.failed ? error_no_memory(&c->problem) : status;
}

/* In a file that is known to be UTF-8, a bad cell is the fault of its row alone. */
static bool shows_other_encoding(const csv *c)
{
    for (size_t i = 0; !c->is_utf8 && i < c->header.column_count; i++)
        if (!utf8_is_valid(cells_at(&c->cells, c->header.columns[i].index)))
            return true;
    return false;
}

/* A stray quote is text, as in 5" disk, so long as it does not take the next line with it. */
static cells_state begin_record(csv *c, str text)
{
    cells_begin(&c->cells, c->header.style, true);
    cells_state state = cells_add(&c->cells, text);
    if (state != CELLS_MISQUOTED)
        return state;
    cells_begin(&c->cells, c->header.style, false);
    state = cells_add(&c->cells, text);
    return state == CELLS_OPEN ? CELLS_MISQUOTED : state;
}

feed_state csv_take_line(csv *c, str text, uint64_t line, row *out, tenon_error *err)
{
    c->is_utf8 = c->is_utf8 || cells_show_utf8(text);
    if (!c->has_data && !c->open_line)
        header_reconsider(&c->header, text);
    if (!c->header.width)
        return header_seek(&c->header, text, line, err) ? FEED_FAILED : FEED_LATER;
    /* Files joined with cat repeat their header. */
    if (!c->open_line && c->header.width > 1 && str_eq(text, buf_str(&c->header.text)))
        return FEED_LATER;

    *out = (row){.line = c->open_line ? c->open_line : line};
    c->open_bytes = (c->open_line ? c->open_bytes : 0) + text.len + 1;
    cells_state state = c->open_line ? cells_add(&c->cells, text) : begin_record(c, text);
    if (state == CELLS_NO_MEMORY) {
        error_no_memory(err);
        return FEED_FAILED;
    }
    /* There is no telling where the next row starts. */
    if (c->open_line && (state == CELLS_MISQUOTED || c->open_bytes > ROW_MAX_BYTES)) {
        csv_check_end(c, err);
        return FEED_FAILED;
    }
    c->open_line = state == CELLS_OPEN ? out->line : 0;
    if (state == CELLS_OPEN || (state == CELLS_WHOLE && !cells_filled(&c->cells)))
        return FEED_LATER;
    if (shows_other_encoding(c)) {
        cells_refuse_encoding(out->line, err);
        return FEED_FAILED;
    }
    c->has_data = true;
    out->status =
        state == CELLS_WHOLE
            ? write_inputs(c)
            : error_set(&c->problem, TENON_INVALID,
                        "a quote is out of place; write a quote within a quoted cell twice");
    out->problem = out->status ? c->problem.message : NULL;
    out->inputs = out->status ? STR("") : buf_str(&c->inputs);
    return FEED_READY;
}

tenon_status csv_check_end(const csv *c, tenon_error *err)
{
    if (c->open_line)
        return error_set(err, TENON_INVALID, "line %" PRIu64 ": %s", c->open_line,
                         c->open_bytes > ROW_MAX_BYTES
                             ? "a row may be 64 MiB at most; a quote may not be closed"
                             : "a quoted cell is not closed, or a quote after it is out of place; "
                               "write a quote within a quoted cell twice");
    return header_check_found(&c->header, err);
}

csv *csv_new(const pipeline *p)
{
    csv *c = calloc(1, sizeof *c);
    if (!c)
        return NULL;
    c->pipeline = p;
    if (header_begin(&c->header, p))
        return c;
    csv_delete(c);
    return NULL;
}

void csv_delete(csv *c)
{
    if (!c)
        return;
    header_free(&c->header);
    cells_free(&c->cells);
    buf_free(&c->inputs);
    buf_free(&c->number);
    free(c);
}
