#include "base/error.h"
#include "base/utf8.h"
#include "runner/rows.h"

#include <stdlib.h>

typedef struct json_lines {
    rows base;
    feed *feed;
    buf bytes;
    size_t start;    /* of the next line */
    size_t searched; /* no line break lies between `start` and here */
    uint64_t line;
    bool too_long; /* the start of the next line has been dropped */
    bool at_end;
} json_lines;

static feed_state refill(json_lines *j, tenon_error *err)
{
    size_t pending = j->bytes.len - j->start;
    if (pending > ROW_MAX_BYTES) {
        j->too_long = true;
        pending = 0;
    }
    if (pending && j->start)
        memmove(j->bytes.ptr, j->bytes.ptr + j->start, pending);
    j->bytes.len = j->searched = pending;
    j->start = 0;
    return feed_read(j->feed, &j->bytes, j->base.on_ready, j->base.user, err);
}

static feed_state next_line(json_lines *j, str *out, tenon_error *err)
{
    while (!j->at_end) {
        str bytes = buf_str(&j->bytes);
        const char *end = memchr(bytes.ptr + j->searched, '\n', bytes.len - j->searched);
        if (end) {
            *out = str_between(bytes.ptr + j->start, end);
            j->start = j->searched = j->start + out->len + 1;
            return FEED_READY;
        }
        feed_state state = refill(j, err);
        if (state == FEED_END) {
            j->at_end = true;
            *out = buf_str(&j->bytes);
            return FEED_READY;
        }
        if (state != FEED_READY)
            return state;
    }
    return FEED_END;
}

static feed_state next_row(rows *self, row *out, tenon_error *err)
{
    json_lines *j = (json_lines *)self;
    str text = {0};
    do {
        feed_state state = next_line(j, &text, err);
        if (state != FEED_READY)
            return state;
        if (++j->line == 1 &&
            (str_starts(text, STR("\xFF\xFE")) || str_starts(text, STR("\xFE\xFF")))) {
            error_set(err, TENON_INVALID, "the rows are in UTF-16; save them as UTF-8");
            return FEED_FAILED;
        }
        /* Files joined with cat have a BOM on later lines too. */
        text = utf8_skip_bom(text);
    } while (!str_trim(text).len && !j->too_long);

    *out = (row){.line = j->line, .inputs = text};
    if (j->too_long || text.len > ROW_MAX_BYTES)
        *out = (row){j->line, {0}, "a row may be 64 MiB at most", TENON_LIMIT};
    j->too_long = false;
    return FEED_READY;
}

static void free_rows(rows *self)
{
    json_lines *j = (json_lines *)self;
    feed_free(j->feed);
    buf_free(&j->bytes);
    free(j);
}

tenon_status rows_open_json_lines(rows **out, uv_loop_t *loop, const char *path, tenon_error *err)
{
    json_lines *j = calloc(1, sizeof *j);
    if (!j)
        return error_no_memory(err);
    j->base = (rows){.next = next_row, .free = free_rows};
    tenon_status status = feed_open(&j->feed, loop, path, err);
    if (status)
        free(j);
    else
        *out = &j->base;
    return status;
}
