#include "feedback.h"

#include "base/utf8.h"
#include "json/json.h"

enum { LONGEST_QUOTE = 32 * 1024 };

void feedback_list(buf *out, str violations, const char *whole, const char *separator, size_t limit)
{
    json_doc doc = {0};
    const json *list = json_read(&doc, violations, JSON_STRICT);
    size_t count = 0;
    out->failed |= !list;
    JSON_EACH (item, list) {
        if (count++ >= limit)
            continue;
        const json *path = json_get(item, "path");
        buf_puts(out, count > 1 ? separator : "");
        json_decode(out, path);
        buf_puts(out, json_inner(path).len ? "" : whole);
        buf_putc(out, ' ');
        json_decode(out, json_get(item, "message"));
    }
    if (count > limit)
        buf_printf(out, " (and %zu more)", count - limit);
    json_doc_free(&doc);
}

void feedback_for_model(buf *out, str violations, const char *whole, str quote)
{
    buf_puts(out, "That was not accepted:\n- ");
    feedback_list(out, violations, whole, "\n- ", SIZE_MAX);
    if (quote.len) {
        buf_puts(out, quote.len > LONGEST_QUOTE ? "\nWhat you wrote began:\n" : "\nYou wrote:\n");
        buf_add(out, utf8_cut(quote, LONGEST_QUOTE));
    }
    buf_putc(out, '\n');
}
