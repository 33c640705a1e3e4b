/* Malformed answers, each with its one right result. The cases are model-written. */
#include "salvage/salvage.h"
#include "support/test.h"

/* To spare escapes, ^ stands for a double quote in these tables. */
#define N "{^type^:^object^,^properties^:{^n^:{^type^:^integer^}},^required^:[^n^]}"
#define S "[{^name^:^s^,^type^:^string^,^required^:true}]"
#define OPTIONAL "{^type^:^object^,^properties^:{^a^:{^type^:^string^},^b^:{^type^:^number^}}}"
#define INTS "{^type^:^array^,^items^:{^type^:^integer^}}"
#define TEXTS "{^type^:^array^,^items^:{^type^:^string^}}"
#define PERSON                                                                                     \
    "{^type^:^object^,^properties^:{^name^:{^type^:^string^},^spouse^:{^$ref^:^#^}},^required^:[^" \
    "name^]}"
#define FIELD(schema) "{^type^:^object^,^properties^:{^v^:" schema "},^required^:[^v^]}"
#define PAIR(x, y) "{^properties^:{^x^:{^type^:^" x "^},^y^:{^type^:^" y "^}}}"

typedef struct salvage_case {
    const char *name, *schema, *answer;
    const char *want; /* the value, or NULL if it must be refused */
    const char *note; /* part of the fixes, or of the violations */
} salvage_case;

static const salvage_case mended[] = {
    {"fence", N, "```json\n{^n^: 1}\n```", "{^n^:1}", "fence"},
    {"fence never closed", N, "```json\n{^n^: 1}", "{^n^:1}", "fence"},
    {"tilde fence and CRLF", N, "~~~JSON\r\n{^n^: 1}\r\n~~~\r\n", "{^n^:1}", "fence"},
    {"inline code", N, "It is `{^n^: 1}`.", "{^n^:1}", "prose"},
    {"answer tags", N, "<answer>{^n^: 1}</answer>", "{^n^:1}", "prose"},
    {"apostrophes in prose", N, "Here's Bob's: {^n^: 1}. That's it.", "{^n^:1}", "prose"},
    {"an odd quote in prose", N, "For the 5^ nail: {^n^: 1}", "{^n^:1}", "prose"},
    {"placeholders and links", N, "See [docs](u), {x} and [1]: {^n^: 1}", "{^n^:1}", "prose"},
    {"a time in brackets", N, "[10:32] done {^n^: 1}", "{^n^:1}", "prose"},
    {"a list in prose", N, "Of [^a^, ^b^] I count {^n^: 2}", "{^n^:2}", "prose"},
    {"a spare closing brace", N, "{^n^: 1}}", "{^n^:1}", "prose"},
    {"an end token", N, "{^n^: 1}<|im_end|>", "{^n^:1}", "prose"},
    {"thinking", N, "<Thinking>{^n^: 9</Thinking>{^n^: 1}", "{^n^:1}", "reasoning"},
    {"bracketed thinking", N, "[THINK]{^n^: 9}[/THINK]{^n^: 1}", "{^n^:1}", "reasoning"},
    {"a broken draft, tag swallowed", N, "so {^n^: 9, hm </think> {^n^: 1}", "{^n^:1}",
     "reasoning"},
    {"a tag inside a string", S, "```\n{^s^: ^a </think> b^}\n```", "{^s^:^a </think> b^}",
     "fence"},
    {"block comment", N, "{/* count */ ^n^: 1}", "{^n^:1}", "comment"},
    {"hash comment", N, "{^n^: 1 # counted\n}", "{^n^:1}", "comment"},
    {"bare keys", N, "{n: 1,}", "{^n^:1}", "quotes"},
    {"curly quotes", S, "{“s”: “it's”}", "{^s^:^it's^}", "quotes"},
    {"escaped apostrophe", S, "{'s': 'it\\'s'}", "{^s^:^it's^}", "quotes"},
    {"raw tab", S, "{^s^: ^a\tb^}", "{^s^:^a\\tb^}", "line_break"},
    {"a member said twice", N, "{^n^: 1, ^n^: 1}", "{^n^:1}", "repeated"},
    {"twice, spelt otherwise", N, "{^n^: 1}\n```json\n{'n': 1}\n```", "{^n^:1}", "repeated"},
    {"encoded, in a fence", N, "```\n^{\\^n\\^: 1}^\n```", "{^n^:1}", "double_encoding"},
    {"encoded, then quoted number", N, "^{\\^n\\^: \\^1\\^}^", "{^n^:1}", "^/n^"},
    {"two wrappers", N, "{^data^: {^result^: {^n^: ^1^}}}", "{^n^:1}", "wrapper"},
    {"list of one", N, "[{^n^: 1}]", "{^n^:1}", "wrapper"},
    {"a key around a list", INTS, "{^items^: [1, 2]}", "[1,2]", "wrapper"},
    {"call with parameters", N, "{^name^: ^respond^, ^parameters^: {^n^: 1}}", "{^n^:1}",
     "call_as_text"},
    {"call in the wire's form", N,
     "{^type^: ^function^, ^function^: {^name^: ^respond^, ^arguments^: ^{\\^n\\^:1}^}}", "{^n^:1}",
     "call_as_text"},
    {"call in a list", N, "[TOOL_CALLS][{^name^: ^respond^, ^arguments^: {^n^: 1}}]", "{^n^:1}",
     "call_as_text"},
    {"call as code", N, "respond({^n^: 1})", "{^n^:1}", "prose"},
    {"a huge quoted integer", N, "{^n^: ^123456789012345678901^}", "{^n^:123456789012345678901}",
     "unquoted"},
    {"quoted items", INTS, "[^1^, 2, ^-3^]", "[1,2,-3]", "^/2^"},
    {"a citation beside a list", TEXTS, "As in [2]:\n[^a^]", "[^a^]", "prose"},
    {"a lone scalar", "{^type^:^boolean^}", "<think>no</think>\n```\nTrue\n```", "true",
     "python_literal"},
    {"nullable number", FIELD("{^anyOf^:[{^type^:^number^},{^type^:^null^}]}"), "{^v^: ^2.5^}",
     "{^v^:2.5}", "^/v^"},
    {"enum of numbers", FIELD("{^enum^:[1,2]}"), "{^v^: ^2^}", "{^v^:2}", "unquoted"},
    {"accented enum", FIELD("{^enum^:[^élevé^,^bas^]}"), "{^v^: ^ÉLEVÉ^}", "{^v^:^élevé^}",
     "enum_case"},
    {"the one branch that can fit", "{^oneOf^:[" N "," PERSON "]}", "{^n^: ^4^}", "{^n^:4}",
     "^/n^"},
    {"nulls at both ends", OPTIONAL, "{^a^: null, ^c^: 1, ^b^: null}", "{^c^:1}",
     "null_for_optional"},
    {"a stray bracket", N, "I took the { out of it:\n{^n^: 1}", "{^n^:1}", "prose"},
    {"an interval", N, "In [0, 5) it is {^n^: 1}", "{^n^:1}", "prose"},
    {"keys explained", N, "{^n^: 1}\n- ^n^: the count\n- ^n^: 1 as there is one", "{^n^:1}",
     "prose"},
    {"a mild word in a remark", N, "{^n^: 1 // seats remaining\n}", "{^n^:1}", "comment"},
    {"a list of the same twice", N, "[{^n^: 1}, {^n^: 1}]", "{^n^:1}", "wrapper"},
    {"a fence in a string", N, "^```json\\n{\\^n\\^: 1}\\n```^", "{^n^:1}", "double_encoding"},
    {"call in a namespace", N, "{^tool^: ^functions.respond^, ^args^: {^n^: 1}}", "{^n^:1}",
     "call_as_text"},
    {"call in a tag", N, "<function=respond>{^n^: 1}</function>", "{^n^:1}", "call_as_text"},
    {"a shouted boolean", FIELD("{^type^:^boolean^}"), "{^v^: ^TRUE^}", "{^v^:true}", "unquoted"},
    {"three decimals below one", OPTIONAL, "{^b^: ^0.125^}", "{^b^:0.125}", "unquoted"},
    {"a call that an open schema would take", PERSON,
     "{^name^: ^respond^, ^arguments^: {^name^: ^Al^}}", "{^name^:^Al^}", "call_as_text"},
    {"a key that names the whole", N, "{^tally^: {^n^: 1}}", "{^n^:1}", "wrapper"},
    {"a blank key around a scalar", "{^type^:^number^}", "{^Answer^: 90}", "90", "wrapper"},
    {"a bare choice", "{^enum^:[^low^,^high^]}", "high\n", "^high^", "quotes"},
    {"a brace in later prose", S, "{^s^: ^a^}\nI left the stray } in.", "{^s^:^a^}", "prose"},
    {"a default", "[{^name^:^n^,^type^:^int^,^default^:5}]", "{^n^: null}", "{^n^:5}", "default"},
};

static const salvage_case refused[] = {
    {"prose alone", OPTIONAL, "I found nothing.", NULL, "no JSON"},
    {"a correction", N, "{^n^: 1} Sorry, I meant {^n^: 2}", NULL, "more than one"},
    {"a correction that is invalid", N, "{^n^: 1} no: {^n^: ^many^}", NULL, "more than one"},
    {"a second, cut off", N, "{^n^: 1} or rather {^n^: 2", NULL, "ends before"},
    {"a broken first", N, "{^n^: 1 2} {^n^: 1}", NULL, "line 1, column 9"},
    {"only in reasoning", N, "<think>{^n^: 1}</think>", NULL, "no JSON"},
    {"reasoning never ends", N, "<think>{^n^: 1}", NULL, "reasoning"},
    {"closed too early", OPTIONAL, "{^a^: ^x^}, ^b^: 2}", NULL, "goes on"},
    {"a list closed too early", INTS, "[1, 2], 3]", NULL, "goes on"},
    {"the start is missing", PERSON, "^name^: ^Al^, ^spouse^: {^name^: ^Bo^}}", NULL, "outside"},
    {"a child of a broken parent", PERSON, "{name: Al, spouse: {^name^: ^Bo^}}", NULL,
     "valid JSON"},
    {"an item of a cut-off list", N, "[{^n^: 1}, {", NULL, "ends before"},
    {"a named part", PERSON, "{^spouse^: {^name^: ^Bo^}}", NULL, "/name"},
    {"an error that fits", S, "{^error^: {^s^: ^no access^}}", NULL, "/s"},
    {"a wrapper with a sibling", N, "{^result^: {^n^: 1}, ^sure^: false}", NULL, "/n"},
    {"a call to another tool", N, "{^name^: ^add^, ^arguments^: {^n^: 1}}", NULL, "/n"},
    {"a gap in a comment", INTS, "[1, 2, // ... 40 others\n]", NULL, "left out"},
    {"a citation that fits", INTS, "See note [2].", NULL, "brackets"},
    {"a number in a sentence", "{^type^:^integer^}", "3 of them, or 4", NULL, "no JSON"},
    {"an apostrophe ends the string", S, "{'s': 'it's'}", NULL, "valid JSON"},
    {"unescaped quotes", S, "{^s^: ^a ^b^ c^}", NULL, "valid JSON"},
    {"keys differ only in quotes", N, "{^n^: 1, 'n': 2}", NULL, "twice"},
    {"half a pair", S, "{^s^: ^\\ud83d^}", NULL, "surrogate"},
    {"arithmetic", N, "{^n^: 2 + 3}", NULL, "valid JSON"},
    {"leading zeros", N, "{^n^: ^007^}", NULL, "/n"},
    {"a European thousand", N, "{^n^: ^1.000^}", NULL, "/n"},
    {"a unit", N, "{^n^: ^12 kg^}", NULL, "/n"},
    {"a number for text", S, "{^s^: 2134}", NULL, "/s"},
    {"yes for true", FIELD("{^type^:^boolean^}"), "{^v^: ^yes^}", NULL, "/v"},
    {"one for true", FIELD("{^type^:^boolean^}"), "{^v^: ^1^}", NULL, "/v"},
    {"text for a list", FIELD(TEXTS), "{^v^: ^a, b^}", NULL, "/v"},
    {"null in a map", "{^additionalProperties^:{^type^:^number^}}", "{^a^: null, ^b^: 1}", NULL,
     "/a"},
    {"null in a list", INTS, "[1, null]", NULL, "/1"},
    {"two branches, two readings",
     "{^anyOf^:[" PAIR("integer", "string") "," PAIR("string", "integer") "]}",
     "{^x^: ^1^, ^y^: ^2^}", NULL, "path"},
    {"a member corrected in prose", N, "{^n^: 1} Make that ^n^: 2", NULL, "outside"},
    {"a child of a parent never closed", PERSON, "{name: Al, spouse: {^name^: ^Bo^}", NULL,
     "valid JSON"},
    {"an item of a list never closed", N, "[first one, {^n^: 1}", NULL, "valid JSON"},
    {"a mild word for a gap", INTS, "[1, 2 // and 40 more\n]", NULL, "left out"},
    {"a tagged call to another tool", N, "<function=add>{^n^: 1}</function>", NULL, "another tool"},
    {"three decimals, or thousands", OPTIONAL, "{^b^: ^1.234^}", NULL, "/b"},
    {"prose in a string", N, "^not {\\^n\\^: 1}^", NULL, "object"},
    {"a quote lets a brace close it", S, "{^s^: ^puts(^} + x);^}", NULL, "goes on"},
    {"the same, cut off", S, "{^s^: ^rm -r ^}build", NULL, "goes on"},
    {"the same in a list", TEXTS, "[^ls^, ^row[^] done^, ^pwd^]", NULL, "goes on"},
    {"closed too early, with bare keys", OPTIONAL, "{c: {d: 1}}, b: 2}", NULL, "goes on"},
    {"a key that is a unit", "{^type^:^number^}", "{^minutes^: 90}", NULL, "number"},
    {"a key that is a field's value", "[{^name^:^who^},{^name^:^age^}]", "{^Ada^: {^age^: 3}}",
     NULL, "/Ada"},
    {"the schema itself", OPTIONAL, OPTIONAL, NULL, "schema itself"},
};

static const char *with_quotes(arena *memory, const char *text)
{
    char *copy = memcpy(arena_alloc(memory, strlen(text) + 1, 1), text, strlen(text) + 1);
    for (char *at = copy; (at = strchr(at, '^'));)
        *at = '"';
    return copy;
}

static void try_case(const salvage_case *c, str wrapper)
{
    arena memory = {0};
    schema *s = NULL;
    salvaged got = {0};
    buf fixed = {0};
    ck_assert_int_eq(schema_compile(&s, str_of(with_quotes(&memory, c->schema)), NULL), TENON_OK);
    expectation want = {.schema = s, .tool = STR("respond"), .wrapper = wrapper};
    tenon_status status = salvage(&got, str_of(with_quotes(&memory, c->answer)), &want);
    ck_assert_msg(status == (c->want ? TENON_OK : TENON_INVALID), "%s: got '%.*s' %s", c->name,
                  STR_ARG(got.value), buf_cstr(&got.violations));
    fixes_write(&fixed, &got.fixes);
    if (c->want)
        assert_text(c->name, got.value, with_quotes(&memory, c->want));
    if (c->note)
        assert_contains(c->name, buf_str(c->want ? &fixed : &got.violations),
                        with_quotes(&memory, c->note));
    else
        assert_text(c->name, buf_str(&fixed), "");
    buf_free(&fixed);
    salvaged_free(&got);
    schema_free(s);
    arena_free(&memory);
}

START_TEST(mends_what_has_one_reading)
{
    try_case(&mended[_i], STR(""));
}
END_TEST

START_TEST(refuses_to_guess)
{
    try_case(&refused[_i], STR(""));
}
END_TEST

static const salvage_case wrapped[] = {
    {"as asked", INTS, "{^value^: [1]}", "[1]", NULL},
    {"left out", INTS, "[1]", "[1]", NULL},
    {"taken off once", "{}", "{^value^: {^value^: 1}}", "{^value^:1}", NULL},
    {"paths start inside it", INTS, "{^value^: [^1^,]}", "[1]", "^path^:^/0^"},
    {"encoded", "{^type^:^string^}", "^{\\^value\\^: \\^a\\^}^", "^a^", "double_encoding"},
    {"with a sibling", INTS, "{^value^: [1], ^more^: [2]}", NULL, "array"},
};

START_TEST(undoes_the_wrapper_that_was_asked_for)
{
    try_case(&wrapped[_i], STR("value"));
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, mends_what_has_one_reading, mended);
    add_table_test(tests, refuses_to_guess, refused);
    add_table_test(tests, undoes_the_wrapper_that_was_asked_for, wrapped);
}
