#include "rig.h"

#define PET(kind, field)                                                                           \
    "{'properties':{'kind':{'const':'" kind "'},'" field                                           \
    "':{'type':'integer'}},'required':['" field "']}"
#define PETS "{'oneOf':[" PET("cat", "lives") "," PET("dog", "tricks") "]}"

/* `words` has each violation as its path, a space, its message and a semicolon. */
static const struct {
    const char *schema, *value, *words;
} cases[] = {
    {"[{'name':'title','required':true},{'name':'n','type':'int'}]", "{'n':1.5,'titel':1}",
     "/n must be an integer, not 1.5;/titel is not allowed; did you mean 'title'?;/title is "
     "missing;"},
    {"{'items':{'type':'string','enum':['a','b','c']}}", "['d',1]",
     "/0 must be 'a', 'b' or 'c', not 'd';/1 must be 'a', 'b' or 'c', not 1;"},
    {"[{'name':'a','type':'int'}]", "{'a':null}",
     "/a must be an integer, not null; with no value, leave it out;"},
    {"{'maximum':5,'multipleOf':2}", "7",
     " must be at most 5, not 7; must be a multiple of 2, not 7;"},
    {"{'maxLength':2}", "'été'", " must have a length of at most 2, not 3;"},
    {"{'format':'date'}", "'May 5'", " must be a real date, written like 2024-01-31, not 'May 5';"},
    {"{'propertyNames':{'maxLength':1}}", "{'a/b':1}",
     "/a~1b must have a name that fits {'maxLength':1};"},
    {"{'anyOf':[{'type':'string'},{'type':'null'}]}", "[]",
     " must be a string or null, not an array;"},
    {"{'anyOf':[{'type':'string','minLength':2},{'type':'null'}]}", "'a'",
     " must have a length of at least 2, not 1;"},
    {PETS, "{'kind':'dog','tricks':'two'}", "/tricks must be an integer, not 'two';"},
    {PETS, "{'kind':'fish'}", "/kind must be 'cat' or 'dog', not 'fish';"},
    {PETS, "{}",
     " must fit one choice of 'oneOf': for choice 1, /lives is missing; for choice 2, /tricks is "
     "missing;"},
    {PETS, "{'lives':1,'tricks':1}", " must fit exactly one choice of 'oneOf', but fits several;"},
    {"{'items':false}", "[1,2,3,4,5]",
     "/0 is not allowed;/1 is not allowed;/2 is not allowed; has 2 more violation(s);"},
};

START_TEST(violations_say_what_to_change)
{
    rig r = {0};
    buf words = {0};
    violation *list = NULL;
    const json *value = rig_value(&r, cases[_i].value), *written = NULL;
    schema_explain(&list, &r.memory, rig_schema(&r, cases[_i].schema), value);
    schema_write_violations(&r.text, list, value, 3);
    ck_assert_int_eq(json_load(&written, &r.memory, buf_str(&r.text), NULL), TENON_OK);
    JSON_EACH (entry, written) {
        json_decode(&words, json_get(entry, "path"));
        buf_putc(&words, ' ');
        json_decode(&words, json_get(entry, "message"));
        buf_putc(&words, ';');
    }
    assert_text(cases[_i].value, buf_str(&words), rig_quote(&r, cases[_i].words));
    buf_free(&words);
    rig_free(&r);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, violations_say_what_to_change, cases);
}
