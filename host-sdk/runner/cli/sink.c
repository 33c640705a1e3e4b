#include "runner/cli/sink.h"

#include "base/utf8.h"
#include "json/json.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

sink sink_on(int fd)
{
    return (sink){.fd = fd, .is_terminal = isatty(fd)};
}

/* JSON lets DEL and the C1 controls stand raw, and a terminal obeys them. They can occur only
 * inside strings, where the escape means the same. */
static void escape_controls(buf *text)
{
    buf safe = {0};
    str all = buf_str(text);
    for (size_t i = 0; i < all.len; i++) {
        unsigned char c = all.ptr[i], next = i + 1 < all.len ? all.ptr[i + 1] : 0xFF;
        if (c == 0xC2 && next < 0xA0)
            buf_printf(&safe, "\\u%04x", (unsigned char)all.ptr[++i]);
        else if (c == 0x7F)
            buf_puts(&safe, "\\u007f");
        else
            buf_putc(&safe, (char)c);
    }
    safe.failed |= text->failed;
    buf_free(text);
    *text = safe;
}

bool sink_flush(sink *s)
{
    if (s->is_terminal && s->text.len)
        escape_controls(&s->text);
    if (s->text.failed && !s->problem)
        s->problem = ENOMEM;
    for (str rest = buf_str(&s->text); rest.len && !s->problem;) {
        ssize_t count = write(s->fd, rest.ptr, rest.len);
        if (count >= 0)
            rest = str_after(rest, (size_t)count);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = s->fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            s->problem = errno;
    }
    s->text.len = 0;
    return !s->problem;
}

void sink_put_json(sink *s, const buf *value)
{
    json_doc doc = {0};
    bool reformat = s->is_terminal || str_find(buf_str(value), STR("\n"));
    const json *root = reformat ? json_read(&doc, buf_str(value), JSON_ENVELOPE) : NULL;
    if (!root)
        buf_add(&s->text, buf_str(value));
    else if (s->is_terminal)
        json_write_pretty(&s->text, root);
    else
        json_write(&s->text, root);
    buf_putc(&s->text, '\n');
    s->text.failed |= value->failed;
    json_doc_free(&doc);
}

void write_harmless(buf *out, str words)
{
    while (words.len) {
        size_t width = utf8_width(words.ptr, str_end(words));
        unsigned char c = words.ptr[0];
        if (is_space((char)c))
            buf_putc(out, ' ');
        else if (!width || c < ' ' || c == 0x7F ||
                 (c == 0xC2 && (unsigned char)words.ptr[1] < 0xA0))
            buf_puts(out, "\xEF\xBF\xBD");
        else
            buf_add(out, (str){words.ptr, width});
        words = str_after(words, width ? width : 1);
    }
}
