#include "base/sse.h"

/* False if the input ends first. The line is in `input` or in s->line. */
static bool next_line(sse *s, str *input, str *line)
{
    const char *end = memchr(input->ptr, '\n', input->len);
    *line = end ? str_between(input->ptr, end) : *input;
    *input = str_after(*input, line->len + (end != NULL));
    if (line->len + s->line.len + (s->has_data ? s->kept.len : 0) > SSE_MAX_EVENT_BYTES) {
        s->too_long = true;
        return false;
    }
    if (s->line.len || !end) {
        buf_add(&s->line, *line);
        if (!end)
            return false;
        *line = buf_str(&s->line);
        s->line.len = 0;
    }
    if (line->len && line->ptr[line->len - 1] == '\r')
        line->len--;
    return !s->line.failed;
}

static bool take_field(str *line, str name)
{
    if (!str_starts(*line, name))
        return false;
    *line = str_after(*line, name.len);
    if (line->len && line->ptr[0] == ' ')
        *line = str_after(*line, 1);
    return true;
}

static bool deliver(sse *s, str data, sse_event *out)
{
    *out = (sse_event){data, s->is_error};
    s->has_data = s->is_error = false;
    return !s->kept.failed;
}

bool sse_next(sse *s, str *input, sse_event *out)
{
    str line;
    while (input->len && !sse_failed(s) && next_line(s, input, &line)) {
        if (!line.len) {
            if (s->has_data)
                return deliver(s, buf_str(&s->kept), out);
            s->is_error = false;
            continue;
        }
        if (take_field(&line, STR("event:"))) {
            s->is_error = str_is(line, "error");
            continue;
        }
        /* llama.cpp has sent its errors in a field of their own. */
        if (take_field(&line, STR("error:")))
            s->is_error = true;
        else if (!take_field(&line, STR("data:")))
            continue;

        if (s->has_data) {
            buf_putc(&s->kept, '\n');
        } else if (str_starts(*input, STR("\n")) || str_starts(*input, STR("\r\n"))) {
            *input = str_after(*input, input->ptr[0] == '\n' ? 1 : 2);
            return deliver(s, line, out);
        } else {
            s->kept.len = 0;
        }
        buf_add(&s->kept, line);
        s->has_data = true;
    }
    return false;
}

void sse_free(sse *s)
{
    buf_free(&s->line);
    buf_free(&s->kept);
    *s = (sse){0};
}
