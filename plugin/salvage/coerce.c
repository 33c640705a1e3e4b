#include "salvage/coerce.h"

#include "base/utf8.h"
#include "json/normalize.h"

#include <locale.h>
#include <stdlib.h>
#include <wctype.h>

/* A string to replace, or a null member to drop. */
typedef struct edit {
    const json *value;
    str text; /* read leniently; empty to drop */
    const char *kind;
} edit;

typedef struct coercion {
    edit *edits;
    size_t count, capacity;
    arena memory; /* its `failed` stands for all of this */
    json_doc doc;
    buf given, choice;
    locale_t unicode;

    buf *out;
    buf pointer;
    fixes *list;
    bool nulls_expected;
    size_t written;
} coercion;

static void add_edit(coercion *c, const json *value, str text, const char *kind)
{
    if (array_grow(&c->edits, &c->capacity, c->count, sizeof *c->edits))
        c->edits[c->count++] = (edit){value, arena_copy(&c->memory, text), kind};
    else
        c->memory.failed = true;
}

/* Much of the world writes a thousand as 1.000, and a model that quotes a number may be copying. */
static bool could_be_thousands(str number)
{
    number = str_after(number, number.ptr[0] == '-');
    return number.len >= 5 && number.len <= 7 && number.ptr[0] != '0' &&
           number.ptr[number.len - 4] == '.';
}

/* The JSON value that a string spells, if it is sure to be meant as one. */
static const json *spelt_value(coercion *c, str text)
{
    text = str_is(text, "TRUE") ? STR("true") : str_is(text, "FALSE") ? STR("false") : text;
    const json *value = json_read(&c->doc, text, JSON_LENIENT);
    c->memory.failed |= c->doc.status == TENON_NO_MEMORY;
    if (json_is(value, JSON_STRING) || str_is(json_text(value), "None"))
        return NULL;
    return json_is(value, JSON_NUMBER) && could_be_thousands(json_text(value)) ? NULL : value;
}

static void decode_as(coercion *c, const json *string, const json *spelt)
{
    add_edit(c, string, json_text(spelt),
             spelt->type >= JSON_ARRAY ? "double_encoding" : "unquoted");
}

static wint_t take_lower_case(const coercion *c, str *text)
{
    size_t width = utf8_width(text->ptr, str_end(*text));
    wint_t letter = (unsigned char)text->ptr[0] & (width > 1 ? 0xFFU >> (width + 1) : 0xFF);
    for (size_t i = 1; i < width; i++)
        letter = letter << 6 | (text->ptr[i] & 0x3F);
    *text = str_after(*text, width ? width : 1);
    return c->unicode ? towlower_l(letter, c->unicode) : letter;
}

static bool same_but_for_case(coercion *c, str a, str b)
{
    if (str_eq_nocase(a, b))
        return true;
    /* Loading the locale reads a file, and only letters beyond ASCII need it. */
    if (utf8_length(a) == a.len || utf8_length(b) == b.len)
        return false;
    if (!c->unicode)
        c->unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    while (a.len && b.len)
        if (take_lower_case(c, &a) != take_lower_case(c, &b))
            return false;
    return !a.len && !b.len;
}

/* Each choice that the string could stand for gets an edit, so two of them conflict. */
static void match_choice(coercion *c, const json *string, str given, const json *choice)
{
    if (choice->type == JSON_STRING) {
        if (same_but_for_case(c, given, json_string(choice, &c->choice)))
            add_edit(c, string, json_text(choice), "enum_case");
        return;
    }
    const json *spelt = choice->type < JSON_STRING ? spelt_value(c, given) : NULL;
    if (spelt && json_equal(spelt, choice))
        decode_as(c, string, spelt);
}

static void propose_for_string(coercion *c, const violation *v)
{
    str given = json_string(v->value, &c->given);
    if (v->kind == VIOLATION_TYPE) {
        const json *spelt = spelt_value(c, given);
        if (spelt && (schema_type_of(spelt) & v->types))
            decode_as(c, v->value, spelt);
    } else if (v->kind == VIOLATION_CONST) {
        match_choice(c, v->value, given, v->keyword);
    } else if (v->kind == VIOLATION_ENUM) {
        JSON_EACH (choice, v->keyword)
            match_choice(c, v->value, given, choice);
    }
}

static int by_position(const void *left, const void *right)
{
    const edit *a = left, *b = right;
    return (a->value > b->value) - (a->value < b->value);
}

static bool same_edit(const edit *a, const edit *b)
{
    return a->value == b->value && str_eq(a->text, b->text);
}

/* Sorts the edits from `first` on, and drops repeats. False if two change one value differently. */
static bool settle(coercion *c, size_t first)
{
    if (c->count == first)
        return true;
    qsort(c->edits + first, c->count - first, sizeof *c->edits, by_position);
    size_t kept = first + 1;
    for (size_t i = kept; i < c->count; i++) {
        if (c->edits[i].value != c->edits[kept - 1].value)
            c->edits[kept++] = c->edits[i];
        else if (!same_edit(&c->edits[i], &c->edits[kept - 1]))
            return false;
    }
    c->count = kept;
    return true;
}

static bool propose(coercion *c, const violation *violations);

/* A union is mended only if all the branches that could be agree on how. */
static bool propose_for_union(coercion *c, const violation *v)
{
    size_t first = c->count, agreed = 0;
    for (size_t branch = 0; branch < v->branch_count; branch++) {
        size_t start = c->count;
        if (!propose(c, v->branches[branch])) {
            c->count = start;
        } else if (!agreed) {
            agreed = c->count - first;
        } else {
            bool same = c->count - start == agreed;
            for (size_t i = 0; same && i < agreed; i++)
                same = same_edit(&c->edits[first + i], &c->edits[start + i]);
            c->count = same ? start : first;
            if (!same)
                return false;
        }
    }
    return agreed > 0;
}

/* Adds edits for a list of violations. True if each has one, and none conflict. */
static bool propose(coercion *c, const violation *violations)
{
    size_t first = c->count;
    for (const violation *v = violations; v; v = v->next) {
        if (v->optional && v->value->type == JSON_NULL)
            add_edit(c, v->value, STR(""), "null_for_optional");
        else if (v->kind == VIOLATION_UNION && !propose_for_union(c, v))
            return false;
        else if (v->value->type == JSON_STRING)
            propose_for_string(c, v);
    }
    if (!settle(c, first) || c->count == first)
        return false;
    /* A fault of a whole container, such as uniqueItems, is for the next check to judge. */
    for (const violation *v = violations; v; v = v->next) {
        bool needs_edit = v->value->type < JSON_ARRAY ||
                          (v->kind != VIOLATION_OTHER && v->kind != VIOLATION_UNION);
        if (needs_edit && !bsearch(&(edit){.value = v->value}, c->edits + first, c->count - first,
                                   sizeof *c->edits, by_position))
            return false;
    }
    return true;
}

/* The next edit, if it is to `value` or to something within it. */
static const edit *edit_within(const coercion *c, const json *value)
{
    const edit *next = c->written < c->count ? &c->edits[c->written] : NULL;
    return next && next->value < value + value->span ? next : NULL;
}

static void write_edit(coercion *c, const edit *e)
{
    c->written++;
    if (e->text.len || !c->nulls_expected)
        fixes_add(e->kind, buf_str(&c->pointer), c->list);
    const json *replacement = e->text.len ? json_read(&c->doc, e->text, JSON_LENIENT) : NULL;
    if (replacement)
        json_normalize(c->out, replacement, &c->pointer, fixes_add, c->list);
    c->memory.failed |= e->text.len && !replacement;
}

static void write_value(coercion *c, const json *value)
{
    const edit *e = edit_within(c, value);
    if (!e || e->value == value) {
        if (e)
            write_edit(c, e);
        else
            json_write(c->out, value);
        return;
    }
    size_t depth = c->pointer.len, index = 0;
    buf_putc(c->out, value->text[0]);
    JSON_EACH (child, value) {
        e = edit_within(c, child);
        if (e)
            json_pointer_step(&c->pointer, value, child, index);
        bool dropped = e && e->value == child && !e->text.len;
        if (!dropped)
            json_write_comma(c->out);
        if (!dropped && value->type == JSON_OBJECT) {
            json_write(c->out, json_key(child));
            buf_putc(c->out, ':');
        }
        write_value(c, child);
        c->pointer.len = depth;
        index++;
    }
    buf_putc(c->out, value->text[value->len - 1]);
}

tenon_status coerce_value(buf *out, fixes *list, const json *root, const violation *violations,
                          bool nulls_expected)
{
    coercion c = {.out = out, .list = list, .nulls_expected = nulls_expected};
    bool mendable = propose(&c, violations);
    if (mendable && !c.memory.failed)
        write_value(&c, root);
    bool failed =
        c.memory.failed || c.given.failed || c.choice.failed || c.pointer.failed || out->failed;
    free(c.edits);
    arena_free(&c.memory);
    json_doc_free(&c.doc);
    buf_free(&c.given);
    buf_free(&c.choice);
    buf_free(&c.pointer);
    if (c.unicode)
        freelocale(c.unicode);
    return failed ? TENON_NO_MEMORY : mendable ? TENON_OK : TENON_INVALID;
}
