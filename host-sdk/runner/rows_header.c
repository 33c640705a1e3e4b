#include "runner/rows_header.h"

#include "base/error.h"
#include "base/utf8.h"
#include "runner/model.h"
#include "schema/shape.h"

#include <inttypes.h>

enum { MOST_TITLE_LINES = 50, MOST_HEADER_BYTES = 1024 * 1024, SHOWN_BYTES = 120 };
#define NO_COLUMN SIZE_MAX
#define SEPARATORS ",;\t|"

bool header_begin(csv_header *h, const pipeline *p)
{
    const json *document = p->input_schema ? schema_document(p->input_schema) : NULL;
    const json *properties = json_get(document, "properties");
    h->declared = json_first(properties) != NULL;
    h->columns = arena_alloc(&h->memory, json_count(properties) + 1, sizeof *h->columns);
    JSON_EACH (property, h->columns ? properties : NULL) {
        column *added = &h->columns[h->column_count++];
        shape type;
        added->name = json_string_copy(json_key(property), &h->memory);
        shape_member(&type, shape_of(p->input_schema), added->name, NULL);
        added->types = shape_types(type);
        JSON_EACH (name, json_get(document, "required"))
            added->required |= json_string_eq(name, added->name);
    }
    return !h->memory.failed;
}

void header_free(csv_header *h)
{
    arena_free(&h->memory);
    cells_free(&h->cells);
    buf_free(&h->text);
}

/* Excel's way to name the separator, which it quotes if it saves the line again. */
static bool read_stated_separator(csv_header *h, str line)
{
    line = str_after(line, str_starts(line, STR("\"")));
    if (line.len < 5 || !str_eq_nocase((str){line.ptr, 4}, STR("sep=")))
        return false;
    h->stated[0] = line.ptr[4];
    return true;
}

static bool has_name_beyond_ascii(const csv_header *h)
{
    for (size_t i = 0; i < h->column_count; i++)
        if (cells_show_utf8(h->columns[i].name))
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
static size_t try_separator(csv_header *h, char separator, cells_state *state)
{
    cells_begin(&h->cells, (cell_style){separator, .spaced = true}, false);
    *state = cells_add(&h->cells, buf_str(&h->text));
    size_t found = 0;
    for (size_t i = 0; h->declared && i < h->column_count; i++) {
        place(&h->columns[i], &h->cells);
        found += h->columns[i].index != NO_COLUMN;
    }
    for (size_t i = 0; !h->declared && i < h->cells.count; i++)
        found += cells_at(&h->cells, i).len > 0;
    return found;
}

/* Leaves the cells and columns as the best separator gives them. */
static size_t choose_separator(csv_header *h, char *out, cells_state *state)
{
    size_t most_found = 0, most_cells = 0;
    const char *choices = h->stated[0] ? h->stated : SEPARATORS;
    for (const char *each = choices; *each; each++) {
        size_t found = try_separator(h, *each, state);
        if (each == choices || found > most_found ||
            (found == most_found && h->cells.count > most_cells)) {
            *out = *each;
            most_found = found;
            most_cells = h->cells.count;
        }
    }
    return try_separator(h, *out, state);
}

static bool is_header(csv_header *h, size_t found, uint64_t line)
{
    /* A title fills one cell of its row. */
    if (!h->declared && found)
        return found > 1 || h->cells.count == 1;
    const column *missing = NULL;
    for (size_t i = h->column_count; i-- > 0;)
        if (h->columns[i].index == NO_COLUMN && (h->columns[i].required || (!found && !missing)))
            missing = &h->columns[i];
    size_t score = found * MOST_HEADER_BYTES + cells_filled(&h->cells);
    if (missing && score > h->nearest) {
        h->nearest = score;
        error_set(&h->no_header, TENON_INVALID,
                  "the rows have no column for the input \"%s\": the header seems to be line "
                  "%" PRIu64 ", which is %.*s",
                  missing->name.ptr, line, STR_ARG(utf8_cut(buf_str(&h->text), SHOWN_BYTES)));
    }
    return found && !missing;
}

static tenon_status name_columns(csv_header *h, tenon_error *err)
{
    h->columns = arena_alloc(&h->memory, h->cells.count, sizeof *h->columns);
    table seen = {0};
    for (size_t i = 0; h->columns && i < h->cells.count; i++) {
        str name = arena_copy(&h->memory, str_trim(cells_at(&h->cells, i)));
        if (!name.len)
            continue;
        h->columns[h->column_count++] =
            (column){name, SCHEMA_ANY, true, i, table_get(&seen, name) != NULL};
        h->memory.failed |= !table_put(&seen, name, h);
    }
    table_free(&seen);
    return h->memory.failed ? error_no_memory(err) : TENON_OK;
}

static tenon_status adopt_header(csv_header *h, char separator, uint64_t line, tenon_error *err)
{
    h->width = h->cells.count;
    h->style.spaced = str_find(buf_str(&h->text), (str){(char[]){separator, ' '}, 2}) != NULL;
    /* With one column there is no telling which separator went unquoted, so none is one. */
    h->style.separator = (char)(h->width == 1 && h->declared ? '\0' : separator);
    tenon_status status = h->declared ? TENON_OK : name_columns(h, err);
    for (size_t i = 0; i < h->column_count && !status; i++)
        if (h->columns[i].ambiguous)
            status = error_set(err, TENON_INVALID,
                               "line %" PRIu64 ": two columns give the input \"%s\"; rename one",
                               line, h->columns[i].name.ptr);
    return status;
}

tenon_status header_seek(csv_header *h, str text, uint64_t line, tenon_error *err)
{
    if (line == 1 && read_stated_separator(h, text))
        return TENON_OK;
    /* A column would go unmatched, and its input be left out. */
    if (!utf8_is_valid(text) && (!h->declared || has_name_beyond_ascii(h)))
        return cells_refuse_encoding(line, err);
    buf_puts(&h->text, h->text.len ? "\n" : "");
    buf_add(&h->text, text);
    if (!str_trim(buf_str(&h->text)).len) {
        h->text.len = 0;
        return TENON_OK;
    }
    if (h->text.len > MOST_HEADER_BYTES)
        return error_set(err, TENON_LIMIT, "line %" PRIu64 ": a header may be 1 MiB at most", line);
    char separator = ',';
    cells_state state;
    size_t found = choose_separator(h, &separator, &state);
    if (state == CELLS_NO_MEMORY || h->text.failed)
        return error_no_memory(err);
    if (state != CELLS_OPEN && is_header(h, found, line))
        return adopt_header(h, separator, line, err);
    if (state != CELLS_OPEN)
        h->text.len = 0;
    return ++h->titles > MOST_TITLE_LINES ? header_check_found(h, err) : TENON_OK;
}

static bool names_header_among_others(csv_header *h, str line)
{
    for (const char *each = SEPARATORS; *each; each++) {
        cells_begin(&h->cells, (cell_style){*each, .spaced = true}, false);
        cells_add(&h->cells, line);
        for (size_t i = 0; h->cells.count > 1 && i < h->cells.count; i++)
            if (is_alike(cells_at(&h->cells, i), buf_str(&h->text)))
                return true;
    }
    return false;
}

void header_reconsider(csv_header *h, str next_line)
{
    if (h->width == 1 && h->declared && names_header_among_others(h, next_line))
        h->width = h->text.len = 0;
}

tenon_status header_check_found(const csv_header *h, tenon_error *err)
{
    if (h->width || !h->titles)
        return TENON_OK;
    return error_set(err, TENON_INVALID, "%s",
                     h->nearest ? h->no_header.message
                                : "the rows have no header; their first line must name the inputs");
}
