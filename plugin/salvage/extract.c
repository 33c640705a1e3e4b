/* One pass over the text sorts it into reasoning, markup, prose and candidates. Anything that may
 * be part of an answer and cannot be read whole is a doubt, and one doubt ends the search: a repair
 * call costs less than a wrong value. */
#include "salvage/extract.h"

#include "base/error.h"
#include "base/utf8.h"
#include "json/normalize.h"
#include "salvage/wrapper.h"

/* Each repeat is compared with the first, so their number is bounded to keep the time linear. */
enum { MOST_REPEATS = 32 };
/* Likewise: to know that a bracket is never closed takes a look at all the rest. */
enum { MOST_STRAY_BRACKETS = 8 };
/* And a key in the prose is looked for among all of the value's. */
enum { MOST_EXPLAINED_KEYS = 256 };

static const struct {
    const char *open, *close;
} reasoning_tags[] = {
    {"<think>", "</think>"},           {"<thinking>", "</thinking>"},
    {"<thought>", "</thought>"},       {"<reasoning>", "</reasoning>"},
    {"<reflection>", "</reflection>"}, {"<scratchpad>", "</scratchpad>"},
    {"<analysis>", "</analysis>"},     {"<seed:think>", "</seed:think>"},
    {"[THINK]", "[/THINK]"},           {"<|channel|>analysis", "<|channel|>final<|message|>"},
};

static const char *const call_tags[] = {"<tool_call>", "</tool_call>", "<|python_tag|>",
                                        "[TOOL_CALLS]"};

/* What has been seen since the text began, or since reasoning that began with it ended. */
typedef struct findings {
    size_t candidates;
    const char *value_end; /* of the last one, and of any spare brackets right after it */
    const char *doubt;
    bool unreadable; /* the doubt is `search.fault` */
    bool fence, prose, reasoning, call_tag;
} findings;

typedef struct search {
    str text;
    const schema *root;
    unsigned types;
    extraction *out;
    fixes *list;
    size_t fixes_before, stray_brackets, explained_keys;
    findings seen;
    json_doc doc, first, fault;
    buf repeat;
} search;

static const json *read_prefix(search *s, str text)
{
    const json *value = json_read(&s->doc, text, JSON_LENIENT | JSON_PREFIX);
    s->out->value.failed |= s->doc.status == TENON_NO_MEMORY;
    return value;
}

static str rest_from(const search *s, const char *at)
{
    return str_between(at, str_end(s->text));
}

static bool starts_with_tag(str rest, const char *tag)
{
    return rest.len > 1 && to_lower(rest.ptr[1]) == to_lower(tag[1]) && rest.len >= strlen(tag) &&
           str_eq_nocase((str){rest.ptr, strlen(tag)}, str_of(tag));
}

static void doubt(search *s, const char *problem)
{
    if (!s->seen.doubt)
        s->seen.doubt = problem;
}

/* The length of the tag that closes reasoning at `at`, or 0. */
static size_t reasoning_close(const search *s, const char *at)
{
    for (size_t i = 0; (*at == '<' || *at == '[') && i < COUNT(reasoning_tags); i++)
        if (starts_with_tag(rest_from(s, at), reasoning_tags[i].close))
            return strlen(reasoning_tags[i].close);
    return 0;
}

static const char *pass_reasoning(search *s, const char *at, const char *close)
{
    s->seen.reasoning = true;
    for (; at < str_end(s->text); at++)
        if (*at == *close && starts_with_tag(rest_from(s, at), close))
            return at + strlen(close);
    doubt(s, "ends inside its reasoning");
    return at;
}

/* Passes a tag, and any reasoning that it opens. NULL if there is none at `at`. */
static const char *pass_tag(search *s, const char *at)
{
    str rest = rest_from(s, at);
    size_t close = reasoning_close(s, at);
    if (close) {
        /* The chat template wrote the opening tag, so all before this was reasoning. */
        s->seen = (findings){.reasoning = true};
        s->list->count = s->fixes_before;
        s->list->unlisted = 0;
        return at + close;
    }
    for (size_t i = 0; i < COUNT(reasoning_tags); i++)
        if (starts_with_tag(rest, reasoning_tags[i].open))
            return pass_reasoning(s, at, reasoning_tags[i].close);
    for (size_t i = 0; i < COUNT(call_tags); i++) {
        if (starts_with_tag(rest, call_tags[i])) {
            s->seen.call_tag = true;
            return at + strlen(call_tags[i]);
        }
    }
    return NULL;
}

static const char *pass_fence(search *s, const char *at)
{
    const char *end = str_end(s->text), *label = at;
    s->seen.fence = true;
    while (label < end && *label == *at)
        label++;
    for (at = label; at < end && is_word_character(*at) && is_letter(*label);)
        at++;
    return at;
}

/* The end of a quoted key: a quote with a colon after it. */
static bool ends_key(const search *s, const char *at)
{
    const char *end = str_end(s->text);
    if (*at != '"' && *at != '\'')
        return false;
    for (at++; at < end && *at == ' ';)
        at++;
    return at < end && *at == ':';
}

/* For a bracket that is never closed: whether words follow it, as in "the range [0, 5)", and not
 * the start of a broken value that the next bracket belongs to. */
static bool is_stray(search *s, const char *start)
{
    const char *end = str_end(s->text), *fault = start + s->doc.fault_at, *next = start + 1;
    while (next < end && !strchr("{[\"", *next))
        next++;
    str words = str_trim(str_between(start + 1, next));
    bool has_member = *start == '{' && memchr(start, ':', (size_t)(fault - start));
    return fault < next && !has_member && (next == end || *next != '"') &&
           !str_ends(words, STR(",")) && !str_find(words, STR("':")) &&
           s->stray_brackets++ < MOST_STRAY_BRACKETS;
}

/* Passes brackets that are not JSON, with all they hold: a whole value inside a broken one is only
 * a part of something. */
static const char *pass_unreadable(search *s, const char *start)
{
    const char *end = str_end(s->text), *fault = start + s->doc.fault_at, *at = start;
    bool could_be_root = *start == '{' || (s->types & SCHEMA_ARRAY);
    bool began_well = s->doc.count >= (*start == '{' ? 3U : 2U);
    bool like_json =
        fault == end || s->doc.status != TENON_INVALID || (could_be_root && began_well);
    bool in_string = false;
    size_t depth = 0;
    for (; at < end && (depth || at < fault); at++) {
        like_json |= ends_key(s, at) || (could_be_root && *start == '[' && *at == '"');
        if (in_string && *at == '\\' && at + 1 < end && !ends_key(s, at + 1))
            at++;
        else if (*at == '"')
            in_string = !in_string;
        else if (!in_string && at >= fault && at > start && reasoning_close(s, at))
            break;
        else if (!in_string && (*at == '{' || *at == '['))
            depth++;
        else if (!in_string && (*at == '}' || *at == ']') && depth)
            depth--;
    }
    s->seen.prose = true;
    bool is_interval = fault < end && *fault == ')';
    if (depth && at == end && (is_interval || !could_be_root || !began_well) && is_stray(s, start))
        return start + 1;
    if (like_json && !s->seen.doubt) {
        s->seen.doubt = s->doc.fault;
        s->seen.unreadable = true;
        s->fault = (json_doc){.status = s->doc.status,
                              .fault = s->doc.fault,
                              .fault_at = (size_t)(fault - s->text.ptr)};
    }
    return at;
}

static void ignore_fix(const char *kind, str pointer, void *user)
{
    (void)kind, (void)pointer, (void)user;
}

static str callee_before(const search *s, const char *value)
{
    str before = str_trim(str_between(s->text.ptr, value));
    if (!str_ends(before, STR("(")) && !str_ends(before, STR(">")))
        return STR("");
    const char *end = str_end(before) - 1, *start = end;
    while (start > before.ptr && is_word_character(start[-1]))
        start--;
    return str_between(start, end);
}

/* As in `{"a": {"b": 1}}, "c": 2}`, where a bracket too many closed the value early. */
static bool seems_to_go_on(const search *s, const char *at)
{
    str rest = rest_from(s, at);
    while (rest.len && is_space(*rest.ptr))
        rest = str_after(rest, 1);
    if (str_starts(rest, STR("...")) || str_starts(rest, STR("\xE2\x80\xA6")))
        return true;
    if (!str_starts(rest, STR(",")))
        return false;
    do
        rest = str_after(rest, 1);
    while (rest.len && is_space(*rest.ptr));
    return rest.len && (is_digit(*rest.ptr) || strchr("\"'-.", *rest.ptr));
}

/* As in `{"code": "puts("}")`, where an unescaped quote let a bracket in a string close the value.
 */
static bool ends_within_string(const search *s, const json *value)
{
    const char *end = str_end(json_text(value));
    if (value->type < JSON_ARRAY || end == str_end(s->text) || (end[-2] != '"' && end[-2] != '\''))
        return false;
    bool is_quoted_whole = value->text > s->text.ptr && value->text[-1] == *end;
    return is_word_character(*end) || ((*end == '"' || *end == '\'') && !is_quoted_whole);
}

/* For a closing bracket that nothing opened, after a value. If it follows what could end a member,
 * it is the value's real end, and the one that was taken for that came too early. */
static void pass_spare_bracket(search *s, const char *at)
{
    str before = str_between(s->seen.value_end, at);
    while (before.len && is_space(str_end(before)[-1]))
        before.len--;
    if (!before.len)
        s->seen.value_end = at + 1;
    else if (is_digit(str_end(before)[-1]) || strchr("\"']},", str_end(before)[-1]) ||
             str_ends(before, STR("ull")) || str_ends(before, STR("rue")) ||
             str_ends(before, STR("alse")) || str_ends(before, STR("None")))
        doubt(s, "goes on after its closing bracket");
}

static void add_candidate(search *s, const json *value)
{
    s->seen.value_end = str_end(json_text(value));
    if (seems_to_go_on(s, s->seen.value_end) || ends_within_string(s, value))
        doubt(s, "goes on after its closing bracket");
    if (s->seen.candidates++ > MOST_REPEATS)
        doubt(s, "holds more than one JSON value; give exactly one");
    if (s->seen.doubt)
        return;
    bool first = s->seen.candidates == 1;
    buf *normal = first ? &s->out->value : &s->repeat, pointer = {0};
    json_doc *doc = first ? &s->first : &s->doc;
    if (first) {
        s->out->lead = str_between(s->text.ptr, value->text);
        str callee = s->out->callee = callee_before(s, value->text);
        s->out->is_tagged_call =
            callee.len && str_ends(str_between(s->text.ptr, callee.ptr), STR("<function="));
    }
    normal->len = 0;
    json_normalize(normal, value, &pointer, first ? fixes_add : ignore_fix, s->list);
    buf_free(&pointer);
    if (!json_read(doc, buf_str(normal), JSON_STRICT))
        doubt(s, "has a key that appears twice in one object");
    else if (!json_equal(s->first.values, doc->values))
        doubt(s, "holds more than one JSON value; give exactly one");
    s->out->value.failed |= normal->failed || doc->status == TENON_NO_MEMORY;
}

static bool holds_object(const json *value)
{
    for (size_t i = 0; i < value->span; i++)
        if (value[i].type == JSON_OBJECT)
            return true;
    return false;
}

static bool shares_line_with_words(const search *s, const json *value)
{
    const char *before = value->text, *after = str_end(json_text(value));
    while (before > s->text.ptr && before[-1] == ' ')
        before--;
    while (after < str_end(s->text) && *after == ' ')
        after++;
    return (before > s->text.ptr && !strchr("\n`>", before[-1])) ||
           (after < str_end(s->text) && !strchr("\r\n`<", *after));
}

/* "See note [2]" and "- [ ] to do" read as arrays, and may not be meant as any. */
static bool looks_like_a_mark(const search *s, const json *array)
{
    return (array->span == 1 || (array->span == 2 && array[1].type == JSON_NUMBER)) &&
           shares_line_with_words(s, array);
}

static const char *read_brackets(search *s, const char *at)
{
    const json *value = read_prefix(s, rest_from(s, at));
    if (!value)
        return pass_unreadable(s, at);
    const char *end = str_end(json_text(value));
    bool can_be_root = s->types & SCHEMA_ARRAY;
    if (holds_object(value) || (can_be_root && !looks_like_a_mark(s, value)))
        add_candidate(s, value);
    else if (can_be_root && !s->seen.doubt && schema_check(s->root, value) != TENON_INVALID)
        doubt(s,
              "has brackets among its words that may or may not be the value; give the JSON alone");
    else
        s->seen.prose = true;
    return end;
}

/* A string, number or literal counts only where it is all that the text says. */
static const char *read_lone_scalar(search *s, const char *at)
{
    const json *value = read_prefix(s, rest_from(s, at));
    const char *end = value ? str_end(json_text(value)) : NULL;
    for (const char *after = end; value && after < str_end(s->text); after++)
        if (!is_space(*after) && *after != '`' && *after != '~')
            return NULL;
    if (value)
        add_candidate(s, value);
    return end;
}

/* For a quoted key among the prose: whether a value follows that is news. Explanations such as
 * `"age": the years since then` are common, and so are those that repeat a member of the answer. */
static bool starts_stray_member(search *s, const char *key_end)
{
    const char *key = key_end, *colon = memchr(key_end, ':', rest_from(s, key_end).len);
    while (key > s->text.ptr && key[-1] != '"')
        key--;
    str rest = rest_from(s, colon + 1);
    const json *value = read_prefix(s, rest);
    if (!value)
        return s->doc.fault_at >= rest.len || !is_letter(rest.ptr[s->doc.fault_at]) || s->doc.count;
    bool may_be_known = s->seen.candidates && s->explained_keys++ < MOST_EXPLAINED_KEYS;
    const json *known =
        may_be_known ? json_member(s->first.values, str_between(key, key_end)) : NULL;
    return value->type >= JSON_ARRAY || !str_eq(json_text(known), json_text(value));
}

static const char *read_next(search *s, const char *at)
{
    str rest = rest_from(s, at);
    const char *next = *at == '<' || *at == '[' ? pass_tag(s, at) : NULL;
    if (next || is_space(*at))
        return next ? next : at + 1;
    if (str_starts(rest, STR("```")) || str_starts(rest, STR("~~~")))
        return pass_fence(s, at);
    if (*at == '{' || *at == '[')
        return read_brackets(s, at);
    if (!s->seen.prose && !s->seen.candidates && (next = read_lone_scalar(s, at)))
        return next;
    if ((*at == '}' || *at == ']') && s->seen.candidates)
        pass_spare_bracket(s, at);
    if (*at == '"' && !s->seen.doubt && ends_key(s, at) && starts_stray_member(s, at))
        doubt(s, "has a key outside any object; check its brackets");
    s->seen.prose = true;
    return at + 1;
}

static tenon_status conclude(search *s)
{
    const findings *seen = &s->seen;
    if (s->out->value.failed)
        return TENON_NO_MEMORY;
    if (seen->unreadable) {
        tenon_error err;
        tenon_status status = json_error(&s->fault, s->text, &err);
        buf_printf(&s->out->problem, "is %s", err.message);
        return status;
    }
    if (seen->doubt || !seen->candidates) {
        const char *nothing = str_trim(s->text).len ? "holds no JSON value" : "is empty";
        buf_puts(&s->out->problem, seen->doubt ? seen->doubt : nothing);
        return TENON_INVALID;
    }
    const struct {
        bool needed;
        const char *kind;
    } removed[] = {{seen->reasoning, "reasoning"},
                   {seen->prose && !s->out->is_tagged_call, "prose"},
                   {seen->fence, "fence"},
                   {seen->call_tag || s->out->is_tagged_call, "call_as_text"},
                   {seen->candidates > 1, "repeated"}};
    for (size_t i = 0; i < COUNT(removed); i++)
        if (removed[i].needed)
            fixes_add(removed[i].kind, STR(""), s->list);
    s->out->has_call_tag = seen->call_tag;
    s->out->has_prose = seen->prose && !seen->call_tag && !s->out->is_tagged_call;
    return TENON_OK;
}

tenon_status extract_value(extraction *out, fixes *list, str text, const schema *root)
{
    search s = {.text = utf8_skip_bom(text), .root = root, .out = out, .list = list};
    if (s.text.len < text.len)
        fixes_add("byte_order_mark", STR(""), list);
    s.types = root ? schema_types(root) : SCHEMA_OBJECT;
    s.fixes_before = list->count;
    for (const char *at = s.text.ptr; s.text.len && at < str_end(s.text) && !out->value.failed;)
        at = read_next(&s, at);
    tenon_status status = conclude(&s);
    json_doc_free(&s.doc);
    json_doc_free(&s.first);
    buf_free(&s.repeat);
    return status;
}

void extraction_free(extraction *found)
{
    buf_free(&found->value);
    buf_free(&found->problem);
}
