#include "runner/rows_csv.h"

#include "base/error.h"
#include "base/utf8.h"
#include "runner/model.h"
#include "runner/rows_cells.h"
#include "schema/shape.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_TITLE_LINES = 50, MOST_HEADER_BYTES = 1024 * 1024, SHOWN_BYTES = 120 };
#define NO_COLUMN SIZE_MAX
#define SEPARATORS ",;\t|"

/* An input, and where the file has it. */
typedef struct column {
    str name;
    unsigned types;
    bool required;
    size_t index;
    bool ambiguous;
} column;

struct csv {
    const pipeline *pipeline;
    arena memory;
    bool declared; /* the pipeline lists its inputs; else each named column is one */
    column *columns;
    size_t column_count;

    buf header;   /* or the lines that may yet prove to be it */
    size_t width; /* 0 until the header is found */
    size_t titles;
    tenon_error no_header; /* why the nearest line was none */
    size_t nearest;        /* its score */
    char stated[2];        /* the separator of a "sep=" line, or empty */
    cell_style style;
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

/* Bytes do not tell Windows-1252 from 1250, 1251 or Mac Roman, and a guess could garble them. */
static tenon_status refuse_encoding(uint64_t line, tenon_error *err)
{
    return error_set(err, TENON_INVALID,
                     "line %" PRIu64 ": the rows are not UTF-8; in Excel choose File > Save As > "
                     "\"CSV UTF-8\", or for Windows-1252 run `iconv -f WINDOWS-1252 -t UTF-8`",
                     line);
}

static bool is_valid(str text)
{
    return utf8_valid_prefix(text) == text.len;
}

static bool is_beyond_ascii(str text)
{
    return is_valid(text) && utf8_length(text) < text.len;
}

/* ---- The header ---- */

/* Excel's way to name the separator, which it quotes if it saves the line again. */
static bool read_stated_separator(csv *c, str line)
{
    line = str_after(line, str_starts(line, STR("\"")));
    if (line.len < 5 || !str_eq_nocase((str){line.ptr, 4}, STR("sep=")))
        return false;
    c->stated[0] = line.ptr[4];
    return true;
}

static bool has_name_beyond_ascii(const csv *c)
{
    for (size_t i = 0; i < c->column_count; i++)
        if (is_beyond_ascii(c->columns[i].name))
            return true;
    return false;
}

static str skip_spacing(str name)
{
    while (name.len && (is_space(name.ptr[0]) || name.ptr[0] == '_' || name.ptr[0] == '-'))
        name = str_after(name, 1);
    return name;
}

/* As "Ticket ID" is to ticket_id. */
static bool is_alike(str a, str b)
{
    for (;; a = str_after(a, 1), b = str_after(b, 1)) {
        a = skip_spacing(a);
        b = skip_spacing(b);
        if (!a.len || !b.len || to_lower(a.ptr[0]) != to_lower(b.ptr[0]))
            return !a.len && !b.len;
    }
}

static void place(column *wanted, const cells *names)
{
    wanted->index = NO_COLUMN;
    wanted->ambiguous = false;
    for (int exact = 1; exact >= 0 && wanted->index == NO_COLUMN; exact--) {
        for (size_t i = 0; i < names->count; i++) {
            str name = str_trim(cells_at(names, i));
            if (!name.len || !(exact ? str_eq : is_alike)(name, wanted->name))
                continue;
            wanted->ambiguous = wanted->index != NO_COLUMN;
            wanted->index = i;
        }
    }
}

/* Splits the would-be header, and returns how many of its cells name inputs. */
static size_t try_separator(csv *c, char separator, cells_state *state)
{
    cells_begin(&c->cells, (cell_style){separator, .spaced = true}, false);
    *state = cells_add(&c->cells, buf_str(&c->header));
    size_t found = 0;
    for (size_t i = 0; c->declared && i < c->column_count; i++) {
        place(&c->columns[i], &c->cells);
        found += c->columns[i].index != NO_COLUMN;
    }
    for (size_t i = 0; !c->declared && i < c->cells.count; i++)
        found += cells_at(&c->cells, i).len > 0;
    return found;
}

/* Leaves the cells and columns as the best separator gives them. */
static size_t choose_separator(csv *c, char *out, cells_state *state)
{
    size_t most_found = 0, most_cells = 0;
    const char *choices = c->stated[0] ? c->stated : SEPARATORS;
    for (const char *each = choices; *each; each++) {
        size_t found = try_separator(c, *each, state);
        if (each == choices || found > most_found ||
            (found == most_found && c->cells.count > most_cells)) {
            *out = *each;
            most_found = found;
            most_cells = c->cells.count;
        }
    }
    return try_separator(c, *out, state);
}

static bool is_header(csv *c, size_t found, uint64_t line)
{
    /* A title fills one cell of its row. */
    if (!c->declared && found)
        return found > 1 || c->cells.count == 1;
    const column *missing = NULL;
    for (size_t i = c->column_count; i-- > 0;)
        if (c->columns[i].index == NO_COLUMN && (c->columns[i].required || (!found && !missing)))
            missing = &c->columns[i];
    size_t score = found * MOST_HEADER_BYTES + cells_filled(&c->cells);
    if (missing && score > c->nearest) {
        c->nearest = score;
        error_set(&c->no_header, TENON_INVALID,
                  "the rows have no column for the input \"%s\": the header seems to be line "
                  "%" PRIu64 ", which is %.*s",
                  missing->name.ptr, line, STR_ARG(utf8_cut(buf_str(&c->header), SHOWN_BYTES)));
    }
    return found && !missing;
}

static tenon_status name_columns(csv *c, tenon_error *err)
{
    c->columns = arena_alloc(&c->memory, c->cells.count, sizeof *c->columns);
    table seen = {0};
    for (size_t i = 0; c->columns && i < c->cells.count; i++) {
        str name = arena_copy(&c->memory, str_trim(cells_at(&c->cells, i)));
        if (!name.len)
            continue;
        c->columns[c->column_count++] =
            (column){name, SCHEMA_ANY, true, i, table_get(&seen, name) != NULL};
        c->memory.failed |= !table_put(&seen, name, c);
    }
    table_free(&seen);
    return c->memory.failed ? error_no_memory(err) : TENON_OK;
}

static tenon_status adopt_header(csv *c, char separator, uint64_t line, tenon_error *err)
{
    c->width = c->cells.count;
    c->style.spaced = str_find(buf_str(&c->header), (str){(char[]){separator, ' '}, 2}) != NULL;
    /* With one column there is no telling which separator went unquoted, so none is one. */
    c->style.separator = (char)(c->width == 1 && c->declared ? '\0' : separator);
    tenon_status status = c->declared ? TENON_OK : name_columns(c, err);
    for (size_t i = 0; i < c->column_count && !status; i++)
        if (c->columns[i].ambiguous)
            status = error_set(err, TENON_INVALID,
                               "line %" PRIu64 ": two columns give the input \"%s\"; rename one",
                               line, c->columns[i].name.ptr);
    return status;
}

static tenon_status seek_header(csv *c, str text, uint64_t line, tenon_error *err)
{
    if (line == 1 && read_stated_separator(c, text))
        return TENON_OK;
    /* A column would go unmatched, and its input be left out. */
    if (!is_valid(text) && (!c->declared || has_name_beyond_ascii(c)))
        return refuse_encoding(line, err);
    buf_puts(&c->header, c->header.len ? "\n" : "");
    buf_add(&c->header, text);
    if (!str_trim(buf_str(&c->header)).len) {
        c->header.len = 0;
        return TENON_OK;
    }
    if (c->header.len > MOST_HEADER_BYTES)
        return error_set(err, TENON_LIMIT, "line %" PRIu64 ": a header may be 1 MiB at most", line);
    char separator = ',';
    cells_state state;
    size_t found = choose_separator(c, &separator, &state);
    if (state == CELLS_NO_MEMORY || c->header.failed)
        return error_no_memory(err);
    if (state != CELLS_OPEN && is_header(c, found, line))
        return adopt_header(c, separator, line, err);
    if (state != CELLS_OPEN)
        c->header.len = 0;
    return ++c->titles > MOST_TITLE_LINES ? csv_check_end(c, err) : TENON_OK;
}

/* ---- Rows ---- */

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
        (comma || c->has_decimal_commas || c->style.separator == ';'))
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
    if (!is_valid(text))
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
    bool commas_are_free = c->style.separator == ';' || c->style.separator == '\t';
    if (is_number && commas_are_free && read_decimal_comma(&text, c, wanted))
        return TENON_INVALID;
    return pipeline_write_input(&c->inputs, c->pipeline, wanted->name, text, &c->problem);
}

static tenon_status write_inputs(csv *c)
{
    if (cells_filled(&c->cells) > c->width)
        return error_set(&c->problem, TENON_INVALID,
                         "the row has %zu cells and the header has %zu; a cell with \"%c\" in it "
                         "needs quotes",
                         cells_filled(&c->cells), c->width, c->style.separator);
    c->inputs.len = 0;
    buf_putc(&c->inputs, '{');
    tenon_status status = TENON_OK;
    for (size_t i = 0; i < c->column_count && !status; i++)
        status = write_cell(c, &c->columns[i]);
    buf_putc(&c->inputs, '}');
    return c->inputs.failed || c->number.failed ? error_no_memory(&c->problem) : status;
}

/* In a file that is known to be UTF-8, a bad cell is the fault of its row alone. */
static bool shows_other_encoding(const csv *c)
{
    for (size_t i = 0; !c->is_utf8 && i < c->column_count; i++)
        if (!is_valid(cells_at(&c->cells, c->columns[i].index)))
            return true;
    return false;
}

/* A stray quote is text, as in 5" disk, so long as it does not take the next line with it. */
static cells_state begin_record(csv *c, str text)
{
    cells_begin(&c->cells, c->style, true);
    cells_state state = cells_add(&c->cells, text);
    if (state != CELLS_MISQUOTED)
        return state;
    cells_begin(&c->cells, c->style, false);
    state = cells_add(&c->cells, text);
    return state == CELLS_OPEN ? CELLS_MISQUOTED : state;
}

/* What was taken for the header of one column may have been a title that is an input's name. */
static bool is_truer_header(csv *c, str text)
{
    if (c->has_data || c->width > 1 || !c->declared)
        return false;
    for (const char *each = SEPARATORS; *each; each++) {
        cells_begin(&c->cells, (cell_style){*each, .spaced = true}, false);
        cells_add(&c->cells, text);
        for (size_t i = 0; c->cells.count > 1 && i < c->cells.count; i++)
            if (is_alike(cells_at(&c->cells, i), buf_str(&c->header)))
                return true;
    }
    return false;
}

feed_state csv_take_line(csv *c, str text, uint64_t line, row *out, tenon_error *err)
{
    c->is_utf8 = c->is_utf8 || is_beyond_ascii(text);
    if (c->width && !c->open_line && is_truer_header(c, text))
        c->width = c->header.len = 0;
    if (!c->width)
        return seek_header(c, text, line, err) ? FEED_FAILED : FEED_LATER;
    /* Files joined with cat repeat their header. */
    if (!c->open_line && c->width > 1 && str_eq(text, buf_str(&c->header)))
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
        refuse_encoding(out->line, err);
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
    if (c->width || !c->titles)
        return TENON_OK;
    return error_set(err, TENON_INVALID, "%s",
                     c->nearest ? c->no_header.message
                                : "the rows have no header; their first line must name the inputs");
}

csv *csv_new(const pipeline *p)
{
    csv *c = calloc(1, sizeof *c);
    if (!c)
        return NULL;
    const json *document = p->input_schema ? schema_document(p->input_schema) : NULL;
    const json *properties = json_get(document, "properties");
    c->pipeline = p;
    c->declared = json_first(properties) != NULL;
    c->columns = arena_alloc(&c->memory, json_count(properties) + 1, sizeof *c->columns);
    JSON_EACH (property, c->columns ? properties : NULL) {
        column *added = &c->columns[c->column_count++];
        shape type;
        added->name = json_string_copy(json_key(property), &c->memory);
        shape_member(&type, shape_of(p->input_schema), added->name, NULL);
        added->types = shape_types(type);
        JSON_EACH (name, json_get(document, "required"))
            added->required |= json_string_eq(name, added->name);
    }
    if (!c->memory.failed)
        return c;
    csv_delete(c);
    return NULL;
}

void csv_delete(csv *c)
{
    if (!c)
        return;
    arena_free(&c->memory);
    cells_free(&c->cells);
    buf_free(&c->header);
    buf_free(&c->inputs);
    buf_free(&c->number);
    free(c);
}
