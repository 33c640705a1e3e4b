#include "runner/cli/progress.h"

#include "base/utf8.h"
#include "runner/cli/words.h"

#include <stdlib.h>

enum { REDRAW_MS = 100, SHOWN_BYTES = 100 };
#define WIPE_LINE "\r\x1B[K"
#define NO_WRAP "\x1B[?7l"
#define WRAP "\x1B[?7h"

struct progress {
    buf *out;
    uv_timer_t timer;
    uint64_t started_ms;
    void (*write_status)(buf *out, void *user);
    void *user;
    buf doing;
    size_t running;
    json_doc doc;
    buf scratch;
};

static double seconds_of(const progress *p)
{
    return (double)(uv_now(p->timer.loop) - p->started_ms) / 1000;
}

static void redraw(uv_timer_t *timer)
{
    progress *p = timer->data;
    buf_printf(p->out, WIPE_LINE NO_WRAP "%5.1fs  ", seconds_of(p));
    if (p->write_status)
        p->write_status(p->out, p->user);
    else
        buf_add(p->out, buf_str(&p->doing));
    if (p->running > 1)
        buf_printf(p->out, " (%zu running)", p->running);
    buf_puts(p->out, WRAP);
}

static bool is_shown(const app *a)
{
    return a->err.is_terminal && !arguments_get(&a->args, OPTION_EVENTS) &&
           !str_is(str_of(getenv("TERM")), "dumb");
}

void progress_show_pause(app *a, const char *words)
{
    if (!is_shown(a))
        return;
    buf_printf(&a->err.text, NO_WRAP "%s" WRAP, words);
    sink_flush(&a->err);
    buf_puts(&a->err.text, WIPE_LINE);
}

progress *progress_new(app *a, void (*write_status)(buf *out, void *user), void *user)
{
    progress *p = is_shown(a) ? calloc(1, sizeof *p) : NULL;
    if (!p)
        return NULL;
    uv_update_time(&a->loop);
    *p = (progress){&a->err.text, .started_ms = uv_now(&a->loop), write_status, user};
    uv_timer_init(&a->loop, &p->timer);
    p->timer.data = p;
    uv_timer_start(&p->timer, redraw, REDRAW_MS, REDRAW_MS);
    return p;
}

/* Items and tool calls are numbered. There may be very many, so what happens within one gets no
 * line of its own. */
static bool is_within_numbered(str node)
{
    for (const char *at = node.ptr, *end = str_end(node); at < end;) {
        const char *start = at;
        while (at < end && is_digit(*at))
            at++;
        if (at > start && (at == end || *at == '/'))
            return true;
        while (at < end && *at++ != '/')
            continue;
    }
    return false;
}

static void write_field(progress *p, buf *out, const char *before, const json *value)
{
    str text = json_is(value, JSON_STRING) ? json_string(value, &p->scratch) : json_text(value);
    if (!text.len)
        return;
    buf_puts(out, before);
    write_harmless(out, utf8_cut(text, SHOWN_BYTES));
    if (text.len > SHOWN_BYTES)
        buf_puts(out, "...");
}

/* `code` is that of its failure, or empty. */
static void write_ending(buf *out, str code)
{
    buf_puts(out, code.len ? ": failed, " : ": done");
    write_harmless(out, code);
}

/* Words an event in `doing`. Returns whether it deserves a lasting line. */
static bool describe(progress *p, str event, const json *fields, bool nested)
{
    buf *out = &p->doing;
    const json *error = json_get(fields, "error");
    if (json_is(error, JSON_OBJECT))
        error = json_get(error, "code");
    if (str_is(event, "tool_call")) {
        write_field(p, out, ": calls ", json_get(fields, "tool"));
        write_field(p, out, " ", json_get(fields, "arguments"));
        return true;
    }
    if (str_is(event, "tool_result")) {
        write_field(p, out, ": ", json_get(fields, "tool"));
        write_field(p, out, " failed: ", error);
        buf_puts(out, error ? "" : " answered");
        return error != NULL;
    }
    if (str_is(event, "repair") || str_is(event, "retry")) {
        buf_printf(out, ": %.*s", STR_ARG(event));
        write_field(p, out, ", ", json_get(fields, "kind"));
        write_field(p, out, ", ", json_get(fields, "reason"));
        return true;
    }
    if (str_is(event, "node_end")) {
        write_ending(out, json_inner(json_get(fields, "code")));
        return !nested;
    }
    buf_puts(out, str_is(event, "model_call") ? ": asks the model" : ": running");
    return false;
}

static void keep_line(progress *p)
{
    buf_printf(p->out, WIPE_LINE "%5.1fs  %s\n", seconds_of(p), buf_cstr(&p->doing));
}

void progress_note_end(progress *p, const untold_end *end)
{
    p->doing.len = 0;
    write_harmless(&p->doing, end->node);
    if (end->skipped)
        buf_puts(&p->doing, ": skipped");
    else
        write_ending(&p->doing, str_of(end->cause ? end->cause->code : NULL));
    if (end->failed_items && !end->cause) {
        buf_puts(&p->doing, ", but ");
        words_write_count(&p->doing, end->failed_items, "item");
        buf_puts(&p->doing, " failed");
    }
    keep_line(p);
}

void progress_note(progress *p, const tenon_progress *event)
{
    str name = str_of(event->event);
    p->running += str_is(name, "node_start");
    p->running -= p->running && str_is(name, "node_end");
    p->doing.len = 0;
    write_harmless(&p->doing, event->node);
    if (str_is(name, "text_delta") || str_is(name, "partial_output")) {
        buf_puts(&p->doing, ": the model is answering");
        return;
    }
    const json *fields = json_read(&p->doc, event->fields, JSON_ENVELOPE);
    bool nested = str_find(event->node, STR("/")) != NULL;
    if (describe(p, name, fields, nested) && !is_within_numbered(event->node))
        keep_line(p);
}

static void on_closed(uv_handle_t *timer)
{
    free(timer->data);
}

void progress_free(progress *p)
{
    if (!p)
        return;
    buf_puts(p->out, WIPE_LINE);
    buf_free(&p->doing);
    buf_free(&p->scratch);
    json_doc_free(&p->doc);
    uv_close((uv_handle_t *)&p->timer, on_closed);
}
