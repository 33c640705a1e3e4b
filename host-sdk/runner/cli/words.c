#include "runner/cli/words.h"

#include "base/utf8.h"
#include "json/json.h"
#include "runner/cli/sink.h"

#include <inttypes.h>

static void write_fault(buf *out, const fault *f)
{
    buf line = {0};
    fault_write_line(&line, f);
    write_harmless(out, buf_str(&line));
    buf_free(&line);
    buf_putc(out, '\n');
    if (!f->excerpt.len)
        return;
    buf_printf(out, "%5zu | ", f->line);
    write_harmless(out, f->excerpt);
    buf_printf(out, "\n      | %*s^\n", (int)utf8_length((str){f->excerpt.ptr, f->caret}), "");
}

void words_write_faults(buf *out, const fault_list *faults)
{
    for (size_t i = 0; i < faults->count; i++)
        write_fault(out, &faults->items[i]);
    if (faults->unlisted) {
        buf_puts(out, "and ");
        words_write_count(out, faults->unlisted, "more fault");
        buf_putc(out, '\n');
    }
}

static void write_cut(buf *out, str text)
{
    enum { SHOWN_BYTES = 600 };
    write_harmless(out, utf8_cut(text, SHOWN_BYTES));
    buf_puts(out, text.len > SHOWN_BYTES ? "... (--report has it all)\n" : "\n");
}

static void write_details(buf *out, const json *details)
{
    buf text = {0};
    JSON_EACH (detail, details) {
        bool are_violations = json_string_is(json_key(detail), "violations");
        JSON_EACH (violation, are_violations ? detail : NULL) {
            buf_puts(out, "  - ");
            write_harmless(out, json_string(json_get(violation, "path"), &text));
            buf_putc(out, ' ');
            write_cut(out, json_string(json_get(violation, "message"), &text));
        }
        if (are_violations || json_string_is(detail, ""))
            continue;
        buf_puts(out, "  ");
        write_harmless(out, json_inner(json_key(detail)));
        buf_puts(out, ": ");
        write_cut(out,
                  json_is(detail, JSON_STRING) ? json_string(detail, &text) : json_text(detail));
    }
    buf_free(&text);
}

void words_write_failure(buf *out, const failure *f)
{
    buf_printf(out, "tenon: %s", f->code);
    if (f->node.len) {
        buf_puts(out, " in ");
        write_harmless(out, f->node);
    }
    buf_puts(out, ": ");
    write_harmless(out, f->message);
    buf_putc(out, '\n');
    json_doc doc = {0};
    write_details(out, f->details.len ? json_read(&doc, f->details, JSON_ENVELOPE) : NULL);
    json_doc_free(&doc);
}

void words_write_count(buf *out, uint64_t count, const char *noun)
{
    buf_printf(out, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

void words_write_usage(buf *out, const tenon_usage *usage)
{
    words_write_count(out, usage->calls, "model call");
    buf_printf(out, ", %" PRIu64 " tokens (%" PRIu64 " in, %" PRIu64 " out)",
               usage->prompt_tokens + usage->completion_tokens, usage->prompt_tokens,
               usage->completion_tokens);
    /* The program never leaves the C locale. */
    if (usage->priced)
        buf_printf(out, ", cost %.*f", usage->cost < 0.01 ? 6 : 4, usage->cost);
}

void words_write_event(buf *out, uint64_t row, const tenon_progress *progress)
{
    buf_add(out, STR("{\"event\":"));
    json_write_string(out, str_of(progress->event));
    buf_add(out, STR(",\"node\":"));
    json_write_string(out, progress->node);
    if (row) {
        buf_add(out, STR(",\"row\":"));
        buf_add_uint(out, row);
    }
    str members = progress->fields.len ? str_trim(str_after(progress->fields, 1)) : STR("}");
    if (members.len > 1)
        buf_putc(out, ',');
    buf_add(out, members);
    buf_putc(out, '\n');
}
