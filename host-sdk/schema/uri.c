#include "schema/uri.h"

/* Cuts `text` at the first `mark`, and returns what came after it. */
static str take_after(str *text, char mark)
{
    const char *at = text->len ? memchr(text->ptr, mark, text->len) : NULL;
    if (!at)
        return (str){0};
    str after = str_between(at + 1, str_end(*text));
    *text = str_between(text->ptr, at);
    return after;
}

/* Takes all that comes before the next slash. */
static str take_segment(str *text)
{
    str segment = *text;
    take_after(&segment, '/');
    *text = str_after(*text, segment.len);
    return segment;
}

str uri_take_fragment(str *uri)
{
    return take_after(uri, '#');
}

uri_parts uri_split(str text)
{
    uri_parts parts = {.fragment = take_after(&text, '#')};
    parts.query = take_after(&text, '?');
    str rest = text, first = take_segment(&rest);
    if (take_after(&first, ':').ptr) {
        parts.scheme = first;
        text = str_after(text, first.len + 1);
    }
    if (str_starts(text, STR("//"))) {
        text = str_after(text, 2);
        parts.authority = take_segment(&text);
    }
    parts.path = text;
    return parts;
}

/* Adds the segments of `path` to the path that starts at `start`, obeying "." and "..". */
static void add_path(buf *out, size_t start, str path)
{
    while (path.len) {
        str segment = take_segment(&path);
        bool has_slash = path.len > 0;
        path = str_after(path, has_slash);
        if (str_is(segment, "..")) {
            out->len -= out->len > start + 1;
            while (out->len > start && out->ptr[out->len - 1] != '/')
                out->len--;
        } else if (!str_is(segment, ".")) {
            buf_add(out, (str){segment.ptr, segment.len + has_slash});
        }
    }
}

static void add_part(buf *out, const char *before, str part, const char *after)
{
    if (!part.ptr)
        return;
    buf_puts(out, before);
    buf_add(out, part);
    buf_puts(out, after);
}

void uri_resolve(buf *out, str base, str reference)
{
    uri_parts from = uri_split(base), to = uri_split(reference);
    bool is_relative = !to.scheme.ptr && !to.authority.ptr;
    add_part(out, "", to.scheme.ptr ? to.scheme : from.scheme, ":");
    add_part(out, "//", is_relative ? from.authority : to.authority, "");
    size_t start = out->len;
    if (is_relative && !to.path.len) {
        to.path = from.path;
        to.query = to.query.ptr ? to.query : from.query;
    } else if (is_relative && to.path.ptr[0] != '/') {
        while (from.path.len && from.path.ptr[from.path.len - 1] != '/')
            from.path.len--;
        buf_add(out, from.authority.ptr && !from.path.len ? STR("/") : from.path);
    }
    add_path(out, start, to.path);
    add_part(out, "?", to.query, "");
}

void uri_decode(buf *out, str text)
{
    while (text.len) {
        bool is_escape = uri_starts_escape(text);
        buf_putc(out, (char)(is_escape ? hex_value(text.ptr[1]) * 16 + hex_value(text.ptr[2])
                                       : text.ptr[0]));
        text = str_after(text, is_escape ? 3 : 1);
    }
}
