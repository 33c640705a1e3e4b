#include "runner/rows.h"

#include "base/error.h"
#include "base/utf8.h"
#include "runner/rows_csv.h"

#include <stdlib.h>
#include <sys/stat.h>

typedef enum format { FORMAT_UNKNOWN, FORMAT_JSON_LINES, FORMAT_CSV } format;

struct rows {
    feed *feed;
    format format;
    csv *table;
    buf bytes;
    uint64_t dropped; /* the bytes of the file that came before `bytes` */
    size_t start;     /* of the next line */
    size_t searched;  /* no line break lies between `start` and here */
    uint64_t line;
    bool after_return; /* so that a line feed now is the rest of that line break */
    bool too_long;     /* the start of the next line has been dropped */
    bool at_end;
};

/* ---- Lines, which end in LF, CRLF or CR ---- */

static void make_room(rows *r)
{
    size_t pending = r->bytes.len - r->start;
    if (pending > ROW_MAX_BYTES) {
        r->too_long = true;
        pending = 0;
    }
    if (pending && r->start)
        memmove(r->bytes.ptr, r->bytes.ptr + r->start, pending);
    r->dropped += r->bytes.len - pending;
    r->bytes.len = r->searched = pending;
    r->start = 0;
}

static bool take_line(rows *r, str *out)
{
    str bytes = buf_str(&r->bytes);
    if (r->after_return && r->start < bytes.len) {
        r->searched = r->start += bytes.ptr[r->start] == '\n';
        r->after_return = false;
    }
    str rest = str_after(bytes, r->searched);
    const char *line_feed = memchr(rest.ptr, '\n', rest.len);
    const char *end = memchr(rest.ptr, '\r', line_feed ? (size_t)(line_feed - rest.ptr) : rest.len);
    r->after_return |= end != NULL;
    end = end ? end : line_feed;
    if (!end)
        return false;
    *out = str_between(bytes.ptr + r->start, end);
    r->start = r->searched = r->start + out->len + 1;
    return true;
}

static feed_state next_line(rows *r, str *out, void (*on_ready)(void *), void *user,
                            tenon_error *err)
{
    if (r->at_end)
        return FEED_END;
    while (!take_line(r, out)) {
        make_room(r);
        feed_state state = feed_read(r->feed, &r->bytes, on_ready, user, err);
        if (state == FEED_END) {
            r->at_end = true;
            *out = buf_str(&r->bytes);
            r->start = out->len;
            break;
        }
        if (state != FEED_READY)
            return state;
    }
    r->line++;
    r->too_long |= out->len > ROW_MAX_BYTES;
    return FEED_READY;
}

/* ---- Rows ---- */

static format format_by_name(const char *path)
{
    str extension = str_of(strrchr(path, '.'));
    if (str_eq_nocase(extension, STR(".csv")) || str_eq_nocase(extension, STR(".tsv")))
        return FORMAT_CSV;
    if (str_eq_nocase(extension, STR(".jsonl")) || str_eq_nocase(extension, STR(".ndjson")))
        return FORMAT_JSON_LINES;
    return FORMAT_UNKNOWN;
}

static tenon_status check_start(str text, tenon_error *err)
{
    if (str_starts(text, STR("PK\3\4")) || str_starts(text, STR("\xD0\xCF\x11\xE0")))
        return error_set(err, TENON_INVALID,
                         "the rows are in a workbook or an archive; save them as CSV UTF-8");
    if (memchr(text.ptr, '\0', text.len))
        return error_set(err, TENON_INVALID,
                         "the rows are no text, or UTF-32, or UTF-16 with no BOM; save them as "
                         "UTF-8");
    return TENON_OK;
}

/* FEED_LATER: the line gives no row. */
static feed_state read_line(rows *r, str text, row *out, tenon_error *err)
{
    if (r->line == 1 && check_start(text, err))
        return FEED_FAILED;
    /* Files joined with cat have a BOM on later lines too. */
    text = utf8_skip_bom(text);
    str content = str_trim(text);
    if (r->format == FORMAT_UNKNOWN && content.len)
        r->format = strchr("{[", content.ptr[0]) ? FORMAT_JSON_LINES : FORMAT_CSV;
    if (r->format == FORMAT_JSON_LINES && r->line == 1 && str_starts(content, STR("["))) {
        error_set(err, TENON_INVALID,
                  "the rows are a JSON array; write one object a line, as `jq -c '.[]'` does");
        return FEED_FAILED;
    }
    if (r->too_long) {
        r->too_long = false;
        *out = (row){r->line, {0}, "a row may be 64 MiB at most", TENON_LIMIT};
        if (r->format != FORMAT_CSV)
            return FEED_READY;
        error_set(err, out->status, "line %ju: %s", (uintmax_t)r->line, out->problem);
        return FEED_FAILED;
    }
    if (r->format == FORMAT_CSV)
        return csv_take_line(r->table, text, r->line, out, err);
    *out = (row){.line = r->line, .inputs = text};
    return content.len ? FEED_READY : FEED_LATER;
}

feed_state rows_next(rows *r, row *out, void (*on_ready)(void *user), void *user, tenon_error *err)
{
    for (;;) {
        str text = {0};
        feed_state state = next_line(r, &text, on_ready, user, err);
        if (state == FEED_END && csv_check_end(r->table, err))
            return FEED_FAILED;
        if (state != FEED_READY)
            return state;
        state = read_line(r, text, out, err);
        if (state != FEED_LATER)
            return state;
    }
}

double rows_share_read(const rows *r)
{
    uint64_t size = feed_size(r->feed);
    return size ? (double)(r->dropped + r->start) / (double)size : 0;
}

static tenon_status open_reader(rows **out, uv_loop_t *loop, const char *path, const pipeline *p,
                                tenon_error *err)
{
    rows *r = calloc(1, sizeof *r);
    if (!r)
        return error_no_memory(err);
    r->format = format_by_name(path);
    r->table = csv_new(p);
    tenon_status status = r->table ? feed_open(&r->feed, loop, path, err) : error_no_memory(err);
    if (status)
        rows_free(r);
    else
        *out = r;
    return status;
}

/* A fault that ends a CSV file halfway must come before any row is paid for, since a journal will
 * not go on with the mended file. */
static tenon_status survey(uv_loop_t *loop, const char *path, const pipeline *p, tenon_error *err)
{
    rows *r = NULL;
    tenon_status status = open_reader(&r, loop, path, p, err);
    feed_state state = FEED_READY;
    while (r && state == FEED_READY && r->format != FORMAT_JSON_LINES)
        state = rows_next(r, &(row){0}, NULL, NULL, err);
    rows_free(r);
    return state == FEED_FAILED ? TENON_INVALID : status;
}

tenon_status rows_open(rows **out, uv_loop_t *loop, const char *path, const pipeline *p,
                       tenon_error *err)
{
    struct stat about;
    bool is_file = strcmp(path, "-") != 0 && stat(path, &about) == 0 && S_ISREG(about.st_mode);
    tenon_status status = is_file ? survey(loop, path, p, err) : TENON_OK;
    return status ? status : open_reader(out, loop, path, p, err);
}

void rows_free(rows *r)
{
    if (!r)
        return;
    feed_free(r->feed);
    csv_delete(r->table);
    buf_free(&r->bytes);
    free(r);
}
