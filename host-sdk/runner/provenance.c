#include "runner/provenance.h"

#include "runner/lookup.h"

traced traced_at(str value, size_t start, const buf *marks)
{
    traced all = {
        .text = value,
        .start = (uint32_t)start,
        .marks = (const origin_mark *)(const void *)marks->ptr,
        .count = (uint32_t)(marks->len / sizeof(origin_mark)),
        .origin = ORIGIN_AUTHOR,
    };
    return traced_part(&all, value);
}

/* How many of the marks start before `offset`. */
static uint32_t count_before(const traced *value, size_t offset)
{
    uint32_t low = 0, high = value->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (value->marks[middle].start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

traced traced_part(const traced *whole, str part)
{
    if (!whole->count || !part.len)
        return (traced){.text = part, .origin = whole->origin};
    size_t start = whole->start + (size_t)(part.ptr - whole->text.ptr), end = start + part.len;
    uint32_t first = count_before(whole, start + 1);
    const origin_mark *around = first ? &whole->marks[first - 1] : NULL;
    if (around && around->start + around->len >= end)
        return (traced){.text = part, .origin = around->origin};
    return (traced){part, whole->marks + first, count_before(whole, end) - first, (uint32_t)start,
                    ORIGIN_AUTHOR};
}

value_origin traced_origin(const traced *value)
{
    value_origin least = value->origin;
    for (uint32_t i = 0; i < value->count && least != ORIGIN_MODEL; i++)
        if (value->marks[i].origin == ORIGIN_MODEL || value->marks[i].origin == ORIGIN_DATA)
            least = value->marks[i].origin;
    return least;
}

traced traced_keep(const traced *value, arena *memory)
{
    traced kept = *value;
    kept.text = arena_copy(memory, value->text);
    origin_mark *marks = value->count ? arena_alloc(memory, value->count, sizeof *marks) : NULL;
    if (marks)
        memcpy(marks, value->marks, value->count * sizeof *marks);
    kept.marks = marks;
    kept.count = marks ? value->count : 0;
    return kept;
}

static void add_mark(buf *marks, origin_mark added)
{
    if (marks)
        buf_add(marks, (str){(const char *)&added, sizeof added});
}

void marks_add_part(buf *marks, size_t start, size_t end, const traced *value,
                    const struct reference *from)
{
    if (marks)
        add_mark(marks, (origin_mark){(uint32_t)start, (uint32_t)(end - start),
                                      traced_origin(value), value->count > 0, from});
}

void marks_copy(buf *marks, size_t start, const traced *value)
{
    if (value->origin != ORIGIN_AUTHOR && value->text.len)
        add_mark(marks, (origin_mark){(uint32_t)start, (uint32_t)value->text.len, value->origin,
                                      false, NULL});
    for (uint32_t i = 0; marks && i < value->count; i++) {
        origin_mark moved = value->marks[i];
        moved.start = (uint32_t)start + (moved.start - value->start);
        add_mark(marks, moved);
    }
}

void traced_write(buf *out, buf *marks, const traced *value)
{
    marks_copy(marks, out->len, value);
    buf_add(out, value->text);
}

typedef struct carrier {
    buf *marks;
    const traced *from;
    const char *to_start;
    lookup *members;
    buf name;
} carrier;

static void carry(carrier *c, const json *before, const json *after)
{
    traced was = traced_part(c->from, json_text(before));
    bool is_container = json_type_of(after) >= JSON_ARRAY && before->type == after->type;
    if (!str_eq(was.text, json_text(after))) {
        if (is_container) {
            const json *item = json_first(before);
            JSON_EACH (inner, after) {
                const json *match =
                    json_is(after, JSON_OBJECT)
                        ? lookup_member(&c->members, before, json_string(json_key(inner), &c->name))
                        : item;
                if (match)
                    carry(c, match, inner);
                item = item ? json_next(before, item) : NULL;
            }
            return;
        }
        was = (traced){.text = json_text(after), .origin = traced_origin(&was)};
    }
    marks_copy(c->marks, (size_t)(after->text - c->to_start), &was);
}

void marks_carry_over(buf *marks, const traced *from, const json *to)
{
    if (str_eq(from->text, json_text(to))) {
        marks_copy(marks, 0, from);
        return;
    }
    json_doc doc = {0};
    carrier c = {.marks = marks, .from = from, .to_start = to->text};
    const json *before = json_read(&doc, from->text, JSON_ENVELOPE);
    if (before)
        carry(&c, before, to);
    marks->failed |= !before || c.name.failed;
    lookup_free(c.members);
    buf_free(&c.name);
    json_doc_free(&doc);
}
