#include "runner/fault.h"

#include "json/json.h"

/* A message may quote only the start of a long value. This much of it is taken for a quotation. */
enum { TELLING_PREFIX = 8 };

static int compare_places(const fault *a, const fault *b)
{
    int files = str_compare(a->file, b->file);
    if (files)
        return files;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return (a->column > b->column) - (a->column < b->column);
}

static bool is_listed(const fault_list *list, const fault *f)
{
    for (size_t i = 0; i < list->count; i++) {
        const fault *other = &list->items[i];
        if (!compare_places(other, f) && !other->code == !f->code &&
            str_eq(other->pointer, f->pointer))
            return true;
    }
    return false;
}

static bool insert(fault_list *list, const fault *f)
{
    if (!list->items)
        list->items = arena_alloc(&list->memory, FAULTS_LISTED, sizeof *list->items);
    /* Warnings leave room for errors. */
    if (!list->items || list->count >= (f->code ? FAULTS_LISTED : FAULTS_LISTED / 2))
        return false;
    fault copy = *f;
    copy.file = arena_copy(&list->memory, f->file);
    copy.pointer = arena_copy(&list->memory, f->pointer);
    copy.message = arena_copy(&list->memory, f->message);
    copy.excerpt = arena_copy(&list->memory, f->excerpt);
    if (list->memory.failed)
        return false;
    size_t at = list->count++;
    for (; at > 0 && compare_places(&list->items[at - 1], &copy) > 0; at--)
        list->items[at] = list->items[at - 1];
    list->items[at] = copy;
    return true;
}

void faults_add(fault_list *list, const fault *f)
{
    if (is_listed(list, f))
        return;
    bool listed = insert(list, f);
    if (f->code) {
        list->errors++;
        list->unlisted += !listed;
    }
}

void faults_hide(fault_list *list, str variable, str value)
{
    for (const struct secret *known = list->secrets; known; known = known->next)
        if (str_eq(known->variable, variable))
            return;
    struct secret *added = arena_alloc(&list->memory, 1, sizeof *added);
    if (!added)
        return;
    *added = (struct secret){list->secrets, variable, value};
    list->secrets = added;
}

static bool is_word_character(char c)
{
    return is_letter(c) || is_digit(c);
}

/* How many bytes at `at` quote `value`. A short value counts only as a word of its own. */
static size_t quoted_length(str words, size_t at, str value)
{
    size_t same = 0;
    while (same < value.len && at + same < words.len && words.ptr[at + same] == value.ptr[same])
        same++;
    /* Every URL starts with its scheme, and so may a message about URLs. */
    const char *scheme_end = str_find((str){value.ptr, same}, STR("://"));
    size_t common = scheme_end ? (size_t)(scheme_end - value.ptr) + strlen("://") : 0;
    if (same > common && same >= TELLING_PREFIX + (same < value.len ? common : 0))
        return same;
    bool joined = (at > 0 && is_word_character(words.ptr[at - 1])) ||
                  (at + same < words.len && is_word_character(words.ptr[at + same]));
    return same == value.len && !joined ? same : 0;
}

void faults_mask(buf *out, const fault_list *list, str words)
{
    if (list->memory.failed) {
        out->failed = true;
        return;
    }
    for (size_t at = 0; at < words.len;) {
        size_t longest = 0;
        str variable = {0};
        for (const struct secret *known = list->secrets; known; known = known->next) {
            size_t length = quoted_length(words, at, known->value);
            if (length > longest) {
                longest = length;
                variable = known->variable;
            }
        }
        if (longest)
            buf_printf(out, "${env.%.*s}", STR_ARG(variable));
        else
            buf_putc(out, words.ptr[at]);
        at += longest ? longest : 1;
    }
}

void fault_write_line(buf *out, const fault *f)
{
    buf_add(out, f->file);
    if (f->line)
        buf_printf(out, ":%zu:%zu", f->line, f->column);
    buf_puts(out, f->code ? ": " : ": warning: ");
    buf_add(out, f->message);
}

void faults_write_json(buf *out, const fault_list *list)
{
    buf_putc(out, '[');
    for (size_t i = 0; i < list->count; i++) {
        const fault *f = &list->items[i];
        json_write_comma(out);
        buf_putc(out, '{');
        json_put_string(out, "file", f->file);
        json_put_uint(out, "line", f->line);
        json_put_uint(out, "column", f->column);
        json_put_string(out, "path", f->pointer);
        json_put_string(out, "severity", f->code ? STR("error") : STR("warning"));
        json_put_string(out, "message", f->message);
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
}

void faults_free(fault_list *list)
{
    arena_free(&list->memory);
    *list = (fault_list){0};
}
