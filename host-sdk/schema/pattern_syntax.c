/* Rewrites what ECMA-262 and PCRE2 spell alike but mean differently. */
#include "schema/pattern.h"

#define SPACES "\\t-\\r \\u00a0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000\\ufeff"
#define NON_SPACES                                                                                 \
    "\\u0000-\\u0008\\u000e-\\u001f!-\\u009f\\u00a1-\\u167f\\u1681-\\u1fff\\u200b-\\u2027"         \
    "\\u202a-\\u202e\\u2030-\\u205e\\u2060-\\u2fff\\u3001-\\ufefe\\uff00-\\u{10ffff}"

/* Unicode's general categories: each long name, after the short one that PCRE2 knows. */
static const char categories[] =
    "L=Letter,LC=Cased_Letter,Lu=Uppercase_Letter,Ll=Lowercase_Letter,Lt=Titlecase_Letter,"
    "Lm=Modifier_Letter,Lo=Other_Letter,M=Mark,M=Combining_Mark,Mn=Nonspacing_Mark,Mc=Spacing_Mark,"
    "Me=Enclosing_Mark,N=Number,Nd=Decimal_Number,Nd=digit,Nl=Letter_Number,No=Other_Number,"
    "P=Punctuation,P=punct,Pc=Connector_Punctuation,Pd=Dash_Punctuation,Ps=Open_Punctuation,"
    "Pe=Close_Punctuation,Pi=Initial_Punctuation,Pf=Final_Punctuation,Po=Other_Punctuation,"
    "S=Symbol,Sm=Math_Symbol,Sc=Currency_Symbol,Sk=Modifier_Symbol,So=Other_Symbol,Z=Separator,"
    "Zs=Space_Separator,Zl=Line_Separator,Zp=Paragraph_Separator,C=Other,Cc=Control,Cc=cntrl,"
    "Cf=Format,Cs=Surrogate,Co=Private_Use,Cn=Unassigned,";

typedef struct translation {
    buf *out;
    str rest;
    bool in_class;
    bool after_set; /* the last item was one such as \w, which cannot start a range */
    size_t open_groups;
    const char *fault;
} translation;

static bool is_among(str text, size_t at, const char *characters)
{
    return at < text.len && text.ptr[at] && strchr(characters, text.ptr[at]);
}

static bool starts_set(str text)
{
    return is_among(text, 0, "\\") && is_among(text, 1, "dDsSwWpP");
}

static void replace(translation *t, size_t count, str text)
{
    buf_add(t->out, text);
    t->rest = str_after(t->rest, count);
}

static void copy(translation *t, size_t count)
{
    replace(t, count, (str){t->rest.ptr, count});
}

static str short_property_name(str name)
{
    if (str_starts(name, STR("gc=")) || str_starts(name, STR("General_Category=")))
        name = str_between((const char *)memchr(name.ptr, '=', name.len) + 1, str_end(name));
    for (const char *row = categories; *row; row = strchr(row, ',') + 1) {
        const char *equals = strchr(row, '=');
        if (str_eq(name, str_between(equals + 1, strchr(row, ','))))
            return str_between(row, equals);
    }
    return name;
}

static void translate_property(translation *t)
{
    const char *end = memchr(t->rest.ptr, '}', t->rest.len);
    if (!is_among(t->rest, 2, "{") || !end) {
        t->fault = "\\p needs a name in braces, as in \\p{Letter}";
        return;
    }
    copy(t, 3);
    str name = str_between(t->rest.ptr, end);
    replace(t, name.len, short_property_name(name));
    copy(t, 1);
}

/* The value of a \uXXXX at the start of `text`, or 0. */
static unsigned code_unit(str text)
{
    unsigned unit = 0;
    if (text.len < 6 || !str_starts(text, STR("\\u")))
        return 0;
    for (size_t i = 2; i < 6; i++) {
        if (hex_value(text.ptr[i]) < 0)
            return 0;
        unit = unit << 4 | (unsigned)hex_value(text.ptr[i]);
    }
    return unit;
}

static void translate_unicode(translation *t)
{
    unsigned high = code_unit(t->rest), low = high ? code_unit(str_after(t->rest, 6)) : 0;
    if ((high & 0xFC00) != 0xD800 || (low & 0xFC00) != 0xDC00) {
        copy(t, 2);
        return;
    }
    buf_printf(t->out, "\\u{%x}", 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF)));
    replace(t, 12, STR(""));
}

static void translate_escape(translation *t)
{
    if (t->rest.len < 2)
        t->fault = "it ends in a backslash";
    else if (is_among(t->rest, 1, "s"))
        replace(t, 2, t->in_class ? STR(SPACES) : STR("[" SPACES "]"));
    else if (is_among(t->rest, 1, "S"))
        replace(t, 2, t->in_class ? STR(NON_SPACES) : STR("[^" SPACES "]"));
    else if (is_among(t->rest, 1, "v"))
        replace(t, 2, STR("\\u000b"));
    else if (is_among(t->rest, 1, "pP"))
        translate_property(t);
    else if (is_among(t->rest, 1, "u"))
        translate_unicode(t);
    else if (is_letter(t->rest.ptr[1]) && !is_among(t->rest, 1, "bBdDwWfnrtcxk"))
        t->fault = "it has an escape that ECMA-262 lacks (for \\A and \\Z, write ^ and $)";
    else
        copy(t, 2);
}

static void translate_in_class(translation *t)
{
    bool is_plain_hyphen =
        is_among(t->rest, 0, "-") && (t->after_set || starts_set(str_after(t->rest, 1)));
    /* PCRE2 reads [:alpha:], [.a.] and [=a=] as POSIX does. */
    if (is_plain_hyphen || is_among(t->rest, 0, "[:.="))
        buf_putc(t->out, '\\');
    t->in_class = !is_among(t->rest, 0, "]");
    copy(t, 1);
}

static void translate_outside_class(translation *t)
{
    char c = t->rest.ptr[0];
    if (str_starts(t->rest, STR("(*")))
        t->fault = "a * has nothing to repeat";
    else if (c == ')' && !t->open_groups)
        t->fault = "a ) closes no group";
    else if (c == '.')
        replace(t, 1, STR("[^\\n\\r\\u2028\\u2029]"));
    else if (str_starts(t->rest, STR("{,")))
        replace(t, 1, STR("\\{"));
    else
        copy(t, 1);
    t->in_class = c == '[';
    t->open_groups += (size_t)((c == '(') - (c == ')'));
}

const char *pattern_translate(buf *out, str source)
{
    translation t = {.out = out, .rest = source};
    while (t.rest.len && !t.fault) {
        bool is_set = starts_set(t.rest);
        if (t.rest.ptr[0] == '\\')
            translate_escape(&t);
        else if (t.in_class)
            translate_in_class(&t);
        else
            translate_outside_class(&t);
        t.after_set = is_set;
    }
    return t.fault;
}
