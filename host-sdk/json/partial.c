#include "json/partial.h"

#include "json/scan.h"

#include <stdlib.h>

/* A key or a number that is cut off is read again from its start, and every patch repeats its
 * pointer. Bounding both keeps the time linear. */
enum { LONGEST_TOKEN = 1024, LONGEST_POINTER = 4096 };

enum { BEFORE_ROOT, BEFORE_CHILD, BEFORE_COLON, BEFORE_VALUE, IN_STRING, AFTER_VALUE, STOPPED };

struct partial_level {
    size_t pointer_len;
    size_t count;
    char closer;
};

typedef struct reader {
    json_partial *p;
    scanner scan;
    void (*on_patch)(const json_patch *patch, void *user);
    void *user;
} reader;

/* Each step returns where it ended, or NULL to wait for more text. */

static const char *stop(reader *r)
{
    r->p->state = STOPPED;
    return NULL;
}

static const char *wait_or_stop(reader *r, const char *token)
{
    return r->scan.fault_at == r->scan.end && r->scan.end - token < LONGEST_TOKEN ? NULL : stop(r);
}

static void patch(reader *r, bool append, str value)
{
    if (r->p->pointer.failed || r->p->scratch.failed || r->p->pointer.len > LONGEST_POINTER)
        stop(r);
    else
        r->on_patch(&(json_patch){append, buf_str(&r->p->pointer), value}, r->user);
}

static const char *read_string(reader *r, const char *at, bool append)
{
    const char *end = scan_string_rest(&r->scan, at);
    if (!end && r->scan.fault_at != r->scan.end)
        return stop(r);
    str piece = str_between(at, end ? end - 1 : r->scan.resume);
    r->p->state = end ? AFTER_VALUE : IN_STRING;
    if (append && !piece.len)
        return end;
    buf *quoted = &r->p->scratch;
    quoted->len = 0;
    buf_putc(quoted, '"');
    buf_add(quoted, piece);
    buf_putc(quoted, '"');
    patch(r, append, buf_str(quoted));
    return end ? end : str_end(piece);
}

static const char *open_container(reader *r, const char *at)
{
    json_partial *p = r->p;
    if (p->depth == JSON_MAX_DEPTH ||
        !array_grow(&p->levels, &p->capacity, p->depth, sizeof *p->levels))
        return stop(r);
    p->levels[p->depth++] = (struct partial_level){p->pointer.len, 0, *at == '{' ? '}' : ']'};
    p->state = BEFORE_CHILD;
    patch(r, false, *at == '{' ? STR("{}") : STR("[]"));
    return at + 1;
}

static const char *read_value(reader *r, const char *at)
{
    if (*at == '{' || *at == '[')
        return open_container(r, at);
    if (*at == '"')
        return read_string(r, at + 1, false);
    json_kind type;
    const char *end =
        is_digit(*at) || *at == '-' ? scan_number(&r->scan, at) : scan_word(&r->scan, at, &type);
    if (end == r->scan.end) /* more digits may follow */
        end = scan_fail(&r->scan, end, NULL);
    if (!end)
        return wait_or_stop(r, at);
    r->p->state = AFTER_VALUE;
    patch(r, false, str_between(at, end));
    return end;
}

static const char *start_child(reader *r, const char *at, struct partial_level *level)
{
    json_partial *p = r->p;
    p->pointer.len = level->pointer_len;
    if (level->closer == ']') {
        buf_putc(&p->pointer, '/');
        buf_add_uint(&p->pointer, level->count++);
        p->state = BEFORE_VALUE;
        return at;
    }
    if (*at != '"')
        return stop(r);
    r->scan.flags = 0;
    const char *end = scan_string_rest(&r->scan, at + 1);
    if (!end)
        return wait_or_stop(r, at);
    json key = {
        .text = at, .len = (unsigned)(end - at), .type = JSON_STRING, .flags = r->scan.flags};
    json_pointer_add(&p->pointer, json_string(&key, &p->scratch));
    p->state = BEFORE_COLON;
    return end;
}

static const char *read_inside(reader *r, const char *at)
{
    json_partial *p = r->p;
    struct partial_level *level = &p->levels[p->depth - 1];
    if (p->state == BEFORE_VALUE)
        return read_value(r, at);
    if (p->state == BEFORE_COLON)
        p->state = *at == ':' ? BEFORE_VALUE : STOPPED;
    else if (*at == level->closer)
        p->state = --p->depth ? AFTER_VALUE : STOPPED;
    else if (p->state == BEFORE_CHILD)
        return start_child(r, at, level);
    else
        p->state = *at == ',' ? BEFORE_CHILD : STOPPED;
    return at + 1;
}

static const char *step(reader *r, const char *at)
{
    if (r->p->state == IN_STRING)
        return read_string(r, at, true);
    if (r->p->state == BEFORE_ROOT)
        return *at == '{' || *at == '[' ? open_container(r, at) : at + 1;
    return is_space(*at) ? at + 1 : read_inside(r, at);
}

void json_partial_read(json_partial *p, str text,
                       void (*on_patch)(const json_patch *patch, void *user), void *user)
{
    reader r = {.p = p, .scan = {.end = str_end(text)}, .on_patch = on_patch, .user = user};
    while (p->at < text.len && p->state != STOPPED) {
        const char *next = step(&r, text.ptr + p->at);
        if (!next)
            return;
        p->at = (size_t)(next - text.ptr);
    }
}

void json_partial_free(json_partial *p)
{
    free(p->levels);
    buf_free(&p->pointer);
    buf_free(&p->scratch);
    *p = (json_partial){0};
}
