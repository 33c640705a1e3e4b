/* Violations in words that a model or a person can act on. Each message reads on from its path. */
#include "base/error.h"
#include "base/suggest.h"
#include "base/utf8.h"
#include "schema/rule.h"

enum { QUOTED_VALUE = 60, QUOTED_SCHEMA = 300, LISTED_CHOICES = 40, LISTED_BRANCHES = 8 };

static void write_excerpt(buf *out, const json *value, size_t limit)
{
    size_t start = out->len;
    if (value->len <= limit * 4)
        json_write(out, value);
    else
        buf_add(out, utf8_cut(json_text(value), limit * 2));
    if (out->len - start <= limit)
        return;
    out->len = start + utf8_cut(str_after(buf_str(out), start), limit).len;
    buf_puts(out, "...");
}

/* What goes before entry `index` of a list such as "a, b or c". */
static void write_separator(buf *out, size_t index, size_t count)
{
    buf_puts(out, !index ? "" : index + 1 == count ? " or " : ", ");
}

void write_type_words(buf *out, unsigned types)
{
    static const struct {
        unsigned types;
        const char *words;
    } kinds[] = {
        {SCHEMA_STRING, "a string"},    {SCHEMA_FRACTION, "a number"},
        {SCHEMA_INTEGER, "an integer"}, {SCHEMA_BOOLEAN, "a boolean"},
        {SCHEMA_ARRAY, "an array"},     {SCHEMA_OBJECT, "an object"},
        {SCHEMA_NULL, "null"},
    };
    if (types & SCHEMA_FRACTION)
        types &= ~(unsigned)SCHEMA_INTEGER;
    if (!types)
        buf_puts(out, "absent");
    size_t written = 0;
    for (size_t i = 0; i < COUNT(kinds); i++) {
        if (types & kinds[i].types) {
            write_separator(out, written++, (size_t)__builtin_popcount(types));
            buf_puts(out, kinds[i].words);
        }
    }
}

static void write_instead(buf *out, const json *value)
{
    buf_puts(out, ", not ");
    if (value->type >= JSON_ARRAY)
        buf_puts(out, json_type_name(json_type_of(value)));
    else
        write_excerpt(out, value, QUOTED_VALUE);
}

/* ---- What a value could be instead: types, and single values ---- */

static bool offers_alternatives(const violation *v)
{
    return v->kind == VIOLATION_TYPE || v->kind == VIOLATION_ENUM || v->kind == VIOLATION_CONST;
}

typedef struct alternatives {
    unsigned types;
    const json *values[LISTED_CHOICES];
    size_t count; /* which may be more than are kept */
} alternatives;

static void add_value(alternatives *a, const json *value)
{
    if (a->count < LISTED_CHOICES)
        a->values[a->count] = value;
    a->count++;
}

static void add_alternatives(alternatives *a, const violation *v)
{
    const choice_rules *choices = v->rule->choices;
    if (!choices) {
        a->types |= v->types;
    } else if (choices->constant) {
        add_value(a, choices->constant);
    } else {
        JSON_EACH (choice, choices->listed.keyword)
            add_value(a, choice);
    }
}

static void write_alternatives(buf *out, const alternatives *a, const json *value)
{
    size_t kept = a->count < LISTED_CHOICES ? a->count : LISTED_CHOICES;
    size_t total = kept + (a->count > kept) + (a->types || !kept);
    buf_puts(out, "must be ");
    for (size_t i = 0; i < kept; i++) {
        write_separator(out, i, total);
        write_excerpt(out, a->values[i], QUOTED_SCHEMA);
    }
    if (a->count > kept) {
        write_separator(out, kept, total);
        buf_printf(out, "one of %zu more in the schema", a->count - kept);
    }
    if (a->types || !kept) {
        write_separator(out, total - 1, total);
        write_type_words(out, a->types);
    }
    write_instead(out, value);
}

/* ---- Single keywords ---- */

typedef enum ending { ENDS_THERE, ENDS_IN_VALUE, ENDS_IN_COUNT } ending;

/* The keyword's value stands between `before` and `after`, unless `after` is NULL. */
static const struct {
    const char *keyword, *before, *after;
    ending ending;
} phrases[] = {
    {"minimum", "must be at least ", "", ENDS_IN_VALUE},
    {"maximum", "must be at most ", "", ENDS_IN_VALUE},
    {"exclusiveMinimum", "must be more than ", "", ENDS_IN_VALUE},
    {"exclusiveMaximum", "must be less than ", "", ENDS_IN_VALUE},
    {"multipleOf", "must be a multiple of ", "", ENDS_IN_VALUE},
    {"minLength", "must have a length of at least ", "", ENDS_IN_COUNT},
    {"maxLength", "must have a length of at most ", "", ENDS_IN_COUNT},
    {"pattern", "must match the regular expression ", "", ENDS_IN_VALUE},
    {"minItems", "must have at least ", " item(s)", ENDS_IN_COUNT},
    {"maxItems", "must have at most ", " item(s)", ENDS_IN_COUNT},
    {"uniqueItems", "must not have the same item twice", NULL, ENDS_THERE},
    {"contains", "must have an item that fits ", "", ENDS_THERE},
    {"minContains", "must have at least ", " item(s) that fit \"contains\"", ENDS_THERE},
    {"maxContains", "must have at most ", " item(s) that fit \"contains\"", ENDS_THERE},
    {"minProperties", "must have at least ", " field(s)", ENDS_IN_COUNT},
    {"maxProperties", "must have at most ", " field(s)", ENDS_IN_COUNT},
    {"propertyNames", "must have a name that fits ", "", ENDS_THERE},
    {"not", "must not fit ", "", ENDS_THERE},
    {"oneOf", "must fit exactly one choice of \"oneOf\", but fits several", NULL, ENDS_THERE},
};

static void write_size(buf *out, const json *value)
{
    buf scratch = {0};
    buf_printf(out, ", not %zu",
               value->type == JSON_STRING ? utf8_length(json_string(value, &scratch))
                                          : json_count(value));
    buf_free(&scratch);
}

static void write_keyword(buf *out, const violation *v)
{
    size_t i = 0;
    while (i < COUNT(phrases) && !json_string_is(json_key(v->keyword), phrases[i].keyword))
        i++;
    if (i == COUNT(phrases)) {
        buf_printf(out, "must be %s", v->rule->string->format->words);
        write_instead(out, v->value);
        return;
    }
    buf_puts(out, phrases[i].before);
    if (phrases[i].after) {
        write_excerpt(out, v->keyword, QUOTED_SCHEMA);
        buf_puts(out, phrases[i].after);
    }
    if (phrases[i].ending == ENDS_IN_VALUE)
        write_instead(out, v->value);
    else if (phrases[i].ending == ENDS_IN_COUNT)
        write_size(out, v->value);
}

static void write_unexpected(buf *out, const violation *v)
{
    const object_rules *o = v->rule->object;
    suggestion near = {.wrong = o ? json_inner(json_key(v->value)) : STR("")};
    for (size_t i = 0; o && i < o->names.count; i++)
        suggest_consider(&near, o->names.items[i]);
    buf_printf(out, "is not allowed" SUGGEST_FORMAT, SUGGEST_ARG(near));
}

/* ---- Unions ---- */

static bool is_member_of(const json *object, const json *value)
{
    JSON_EACH (member, json_is(object, JSON_OBJECT) ? object : NULL)
        if (member >= value)
            return member == value;
    return false;
}

static bool is_tag(const violation *v)
{
    return offers_alternatives(v) && rule_only_value(v->rule);
}

/* What shows that a branch was not the one meant: the value is of another kind altogether, or a
 * member with one fixed value, its tag, has another. NULL if there is no such sign. */
static const violation *sign_against(const violation *branch, const json *value)
{
    for (const violation *v = branch; v; v = v->next)
        if (v->value == value ? offers_alternatives(v) : is_tag(v) && is_member_of(value, v->value))
            return v;
    return NULL;
}

/* The violations of the one branch that can have been meant, or NULL. */
static const violation *meant_branch(const violation *v)
{
    const violation *meant = NULL;
    for (size_t i = 0; i < v->branch_count; i++) {
        if (sign_against(v->branches[i], v->value))
            continue;
        if (meant)
            return NULL;
        meant = v->branches[i];
    }
    return meant;
}

/* Where every branch has a sign against it, gathers what would do for the innermost of them, and
 * returns the value that they are about. */
static const json *gather_signs(alternatives *a, const violation *v)
{
    const json *subject = NULL;
    for (size_t i = 0; i < v->branch_count; i++) {
        const violation *sign = sign_against(v->branches[i], v->value);
        if (!sign)
            return NULL;
        if (!subject || (subject == v->value && sign->value != subject)) {
            *a = (alternatives){0};
            subject = sign->value;
        }
        if (sign->value == subject)
            add_alternatives(a, sign);
        else if (sign->value != v->value)
            return NULL;
    }
    return subject;
}

typedef struct wording {
    const json *root;
    buf path, message;
} wording;

static void word(wording *w, const violation *v, bool nested);

static void write_branches(wording *w, const violation *v)
{
    buf_printf(&w->message, "must fit one choice of %.*s",
               STR_ARG(json_text(json_key(v->keyword))));
    wording inner = {.root = w->root};
    size_t listed = 0;
    for (size_t i = 0; i < v->branch_count && listed < LISTED_BRANCHES; i++) {
        if (!v->branches[i] ||
            (v->branch_count > LISTED_BRANCHES && sign_against(v->branches[i], v->value)))
            continue;
        buf_printf(&w->message, "%s for choice %zu,", listed++ ? ";" : ":", i + 1);
        size_t told = 0;
        for (const violation *part = v->branches[i]; part && told < 3; part = part->next) {
            word(&inner, part, true);
            buf_printf(&w->message, "%s %s %s", told++ ? " and" : "",
                       inner.path.len ? buf_cstr(&inner.path) : "it", buf_cstr(&inner.message));
        }
    }
    w->message.failed |= inner.path.failed || inner.message.failed;
    buf_free(&inner.path);
    buf_free(&inner.message);
}

/* Replaces the path and the message with those of one violation. */
static void word(wording *w, const violation *v, bool nested)
{
    alternatives instead = {0};
    const json *subject = v->kind == VIOLATION_UNION ? gather_signs(&instead, v) : NULL;
    if (offers_alternatives(v)) {
        add_alternatives(&instead, v);
        subject = v->value;
    }
    w->path.len = w->message.len = 0;
    json_pointer_to(&w->path, w->root, subject ? subject : v->value);
    if (subject) {
        write_alternatives(&w->message, &instead, subject);
        /* Or a model would make one up. */
        if (v->optional && subject->type == JSON_NULL)
            buf_puts(&w->message, "; with no value, leave it out");
    } else if (v->kind == VIOLATION_MISSING) {
        json_pointer_add(&w->path, json_string(v->keyword, &w->message));
        w->message.len = 0;
        buf_puts(&w->message, "is missing");
    } else if (v->kind == VIOLATION_UNEXPECTED) {
        write_unexpected(&w->message, v);
    } else if (v->kind == VIOLATION_OTHER) {
        write_keyword(&w->message, v);
    } else if (nested) {
        buf_puts(&w->message, "fits none of its choices");
    } else {
        write_branches(w, v);
    }
}

/* Writes up to `limit` entries in all. `count` counts those past it too. */
static void write_list(buf *out, wording *w, const violation *list, size_t limit, size_t *count)
{
    for (const violation *v = list; v; v = v->next) {
        const violation *meant = *count < limit ? meant_branch(v) : NULL;
        if (meant) {
            write_list(out, w, meant, limit, count);
        } else if ((*count)++ < limit) {
            word(w, v, false);
            json_write_comma(out);
            buf_putc(out, '{');
            json_put_string(out, "path", buf_str(&w->path));
            json_put_string(out, "message", buf_str(&w->message));
            buf_putc(out, '}');
        }
    }
}

void schema_write_violations(buf *out, const violation *list, const json *root, size_t limit)
{
    wording w = {.root = root};
    size_t count = 0;
    buf_putc(out, '[');
    write_list(out, &w, list, limit, &count);
    if (count > limit) {
        json_write_comma(out);
        buf_printf(out, "{\"path\":\"\",\"message\":\"has %zu more violation(s)\"}", count - limit);
    }
    buf_putc(out, ']');
    out->failed |= w.path.failed || w.message.failed;
    buf_free(&w.path);
    buf_free(&w.message);
}

/* The first violation, within the branch that was meant of each union on the way. */
static const violation *first_cause(const violation *list)
{
    for (const violation *meant; (meant = meant_branch(list));)
        list = meant;
    return list;
}

tenon_status rule_require(const rule *r, const json *value, tenon_error *err)
{
    arena memory = {0};
    violation *list = NULL;
    wording w = {.root = value};
    tenon_status status = rule_check(&list, &memory, r, value);
    if (status == TENON_INVALID) {
        word(&w, first_cause(list), false);
        error_set(err, status, "%s", buf_cstr(&w.message));
        error_under(err, buf_str(&w.path));
    } else if (status == TENON_LIMIT) {
        error_set(err, status, "takes too much work to check against its schema");
    }
    if (status == TENON_NO_MEMORY || w.path.failed || w.message.failed)
        status = error_no_memory(err);
    buf_free(&w.path);
    buf_free(&w.message);
    arena_free(&memory);
    return status;
}
