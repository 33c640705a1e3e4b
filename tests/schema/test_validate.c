#include "rig.h"
#include "support/random.h"

#define DRAFT7 "'$schema':'http://json-schema.org/draft-07/schema#',"

/* `valid` and `invalid` are lists of values. */
static const struct {
    const char *name, *schema, *valid, *invalid;
} verdicts[] = {
    {"integers by value", "{'type':'integer'}", "[1.0,1e30,-0,12345678901234567890123]",
     "[1.5,1e-1,'1']"},
    {"bounds past a double", "{'exclusiveMinimum':0.1,'maximum':9007199254740992}",
     "[0.10000000000000000001,9007199254740992,'a']", "[0.1,9007199254740993,1e400]"},
    {"cents", "{'multipleOf':0.01}", "[19.99,0,-1e999,0.070]", "[0.001,19.991,1e-999]"},
    {"multiples of many twos", "{'multipleOf':1024}", "[1e10,2048,1e999999]", "[1e9,1023]"},
    {"multiples of three", "{'multipleOf':3}", "[3e500,111111111111111111111111111111111111111111]",
     "[1e500]"},
    {"length in characters", "{'minLength':2,'maxLength':3}", "['🐲🐲🐲','a\\u0000','éé']",
     "['🐲','abcd','\\n']"},
    {"enum by value", "{'enum':[1,'a',{'x':[1],'y':2},null]}",
     "[1.0,'\\u0061',{'y':2,'x':[1]},null]", "[true,'A',{'x':[1]}]"},
    {"a long enum", "{'enum':['a','b','c','d','e','f','g','h','i','j','a']}", "['a','j']",
     "['k','',1]"},
    {"$ is the very end", "{'pattern':'^abc$'}", "['abc']", "['abc\\n','xabc']"},
    {"an anchored alternative", "{'pattern':'^a|b$'}", "['ax','xb']", "['xa']"},
    {"an optional start", "{'pattern':'^a?b'}", "['ab','b']", "['','c']"},
    {"the dot", "{'pattern':'^.$'}", "['🐲','\\u0085']", "['\\r','\\u2028']"},
    {"spaces", "{'pattern':'^[\\\\S][^\\\\S]\\\\s$'}", "['a\\u00a0\\ufeff']",
     "['\\u00a0  ','aa ']"},
    {"a hyphen beside a set", "{'pattern':'^[\\\\w-.]+$'}", "['a-b.c']", "['a/b','é']"},
    {"a surrogate pair", "{'pattern':'^\\\\ud83d\\\\ude00+$'}", "['😀😀']", "['a']"},
    {"long property names", "{'pattern':'^\\\\p{General_Category=Uppercase_Letter}\\\\P{L}$'}",
     "['É1']", "['é1']"},
    {"no POSIX classes", "{'pattern':'^[[:alpha:]]$'}", "['a]',':]']", "['b']"},
    {"dates", "{'format':'date'}", "['2000-02-29',1]", "['1900-02-29','2024-1-01','2024-00-10']"},
    {"times", "{'format':'date-time'}", "['2016-12-31T18:59:60-05:00']",
     "['2016-12-31T23:59:00','2016-12-30 10:00:00Z']"},
    {"durations", "{'format':'duration'}", "['P2W','PT5M']", "['P','P1DT','5 minutes']"},
    {"emails", "{'format':'email'}", "['a+b@c.example','a@[10.0.0.1]']",
     "['a@','a@b..c','a b@c.d','a@-b.c']"},
    {"URIs", "{'format':'uri'}", "['https://u@[::1]:80/a?b#c','urn:a:b']",
     "['a.example','http://a/ b','http://a:x']"},
    {"UUIDs", "{'format':'uuid'}", "['123e4567-e89b-12d3-a456-426614174000']", "['123e4567']"},
    {"pointers", "{'format':'json-pointer'}", "['','/a~0/~1']", "['a','/~2']"},
    {"an unknown format", "{'format':'colour'}", "['x']", "[]"},
    {"tuples", "{'prefixItems':[{'type':'string'}],'items':false}", "[[],['a']]", "[[1],['a',1]]"},
    {"unique by value", "{'uniqueItems':true}",
     "[[1,'1',[1]],[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17]]",
     "[[{'a':1,'b':2},{'b':2,'a':1.0}],[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,3.0]]"},
    {"contains", "{'contains':{'const':1},'maxContains':2}", "[[1],[1,2,1]]", "[[],[2],[1,1,1]]"},
    {"members in any order",
     "{'properties':{'a':{'const':1},'b':{'const':2}},'required':['b','c','b']}",
     "[{'c':0,'b':2,'a':1},{'\\u0062':2,'c':0}]", "[{'b':2},{'a':2,'b':2,'c':0}]"},
    {"members by name",
     "{'patternProperties':{'^x':{'type':'null'}},'additionalProperties':{'type':'string'},'"
     "propertyNames':{'maxLength':2}}",
     "[{'x1':null,'y':'a'}]", "[{'x':'a'},{'y':null},{'yyy':'a'}]"},
    {"dependencies",
     "{'dependentRequired':{'a':['b']},'dependentSchemas':{'c':{'maxProperties':1}}}",
     "[{'a':1,'b':1},{'c':1}]", "[{'a':1},{'b':1,'c':1}]"},
    {"exactly one", "{'oneOf':[{'minimum':2},{'type':'integer'}]}", "[1,2.5]", "[3,1.5]"},
    {"conditions", "{'if':{'type':'string'},'then':{'minLength':1},'else':{'not':{'const':0}}}",
     "['a',1]", "['',0]"},
    {"a failed branch evaluates nothing",
     "{'anyOf':[{'properties':{'a':true},'required':['z']},{'properties':{'b':true}}],'"
     "unevaluatedProperties':false}",
     "[{'b':1}]", "[{'a':1,'b':1}]"},
    {"unevaluated items",
     "{'allOf':[{'prefixItems':[true]}],'contains':{'const':7},'unevaluatedItems':false}",
     "[[1,7]]", "[[1,7,2]]"},
    {"recursion", "{'type':'array','items':{'$ref':'#'}}", "[[[[]],[]]]", "[[[[1]]]]"},
    {"escaped pointers", "{'$defs':{'a/b c':{'const':1}},'$ref':'#/$defs/a~1b%20c'}", "[1]", "[2]"},
    {"relative ids and anchors",
     "{'$id':'https://a.example/x/y','$ref':'../z/w#n','$defs':{'d':{'$id':'/z/./"
     "w','$defs':{'e':{'$anchor':'n','const':1}}}}}",
     "[1]", "[2]"},
    {"dynamic references",
     "{'$ref':'list','$defs':{'mine':{'$dynamicAnchor':'item','type':'string'},"
     "'list':{'$id':'list','items':{'$dynamicRef':'#item'},'$defs':{'any':{'$dynamicAnchor':'item'}"
     "}}}}",
     "[['a']]", "[[1]]"},
    {"draft-07 tuples", "{" DRAFT7 "'items':[{'const':1}],'additionalItems':{'const':2}}",
     "[[1,2,2]]", "[[2],[1,1]]"},
    {"draft-07 references",
     "{" DRAFT7 "'$ref':'#n','maximum':0,'definitions':{'n':{'$id':'#n','type':'integer'}}}", "[5]",
     "['a']"},
    {"draft-07 dependencies", "{" DRAFT7 "'dependencies':{'a':['b'],'c':false}}", "[{'a':1,'b':1}]",
     "[{'a':1},{'c':1}]"},
    {"OpenAPI's nullable", "{'nullable':true,'type':'string'}", "[null,'a']", "[1]"},
    {"a field list",
     "[{'name':'a','type':'[]Int','required':true,'minimum':1,'maxItems':2},{'name':'b','enum':['x'"
     ",1]}]",
     "[{'a':[]},{'a':[1,2],'b':1}]",
     "[{},{'a':[0]},{'a':[1,1,1]},{'a':[],'b':'y'},{'a':[],'c':1}]"},
    {"nested fields",
     "[{'name':'rows','type':'array','fields':[{'name':'m','type':'map','required':true}]}]",
     "[{'rows':[{'m':{'k':1}}]}]", "[{'rows':[{}]},{'rows':[{'m':{},'x':1}]},{'rows':{}}]"},
};

static void assert_verdict(rig *r, const char *name, const schema *s, const json *value,
                           tenon_status want)
{
    violation *list = NULL;
    ck_assert_msg(schema_check(s, value) == want, "%s: wrong verdict on %.*s", name,
                  STR_ARG(json_text(value)));
    ck_assert_int_eq(schema_explain(&list, &r->memory, s, value), want);
    ck_assert_msg((list != NULL) == (want == TENON_INVALID), "%s: violations disagree", name);
    ck_assert(want != TENON_OK || (schema_types(s) & schema_type_of(value)));
    r->text.len = 0;
    schema_write_violations(&r->text, list, value, 10);
    assert_json_at(name, buf_str(&r->text), "/11", NULL);
}

START_TEST(values_get_their_verdicts)
{
    rig r = {0};
    const schema *s = rig_schema(&r, verdicts[_i].schema);
    JSON_EACH (value, rig_value(&r, verdicts[_i].valid))
        assert_verdict(&r, verdicts[_i].name, s, value, TENON_OK);
    JSON_EACH (value, rig_value(&r, verdicts[_i].invalid))
        assert_verdict(&r, verdicts[_i].name, s, value, TENON_INVALID);
    rig_free(&r);
}
END_TEST

START_TEST(explaining_and_negating_agree_with_the_verdict)
{
    rig r = {0};
    buf text = {0};
    uint64_t seed = (uint64_t)_i;
    const schema *s = rig_schema(&r, verdicts[_i].schema);
    buf_printf(&text, "{'not':%s}", verdicts[_i].schema);
    bool can_nest = verdicts[_i].schema[0] == '{' && !strstr(verdicts[_i].schema, "$ref");
    const schema *negated = can_nest ? rig_schema(&r, buf_cstr(&text)) : NULL;
    for (int i = 0; i < 100; i++) {
        const json *value = NULL;
        text.len = 0;
        random_value(&text, &seed, 3);
        ck_assert_int_eq(json_load(&value, &r.memory, buf_str(&text), NULL), TENON_OK);
        assert_verdict(&r, verdicts[_i].name, s, value, schema_check(s, value));
        ck_assert(!negated || schema_check(negated, value) != schema_check(s, value));
    }
    buf_free(&text);
    rig_free(&r);
}
END_TEST

/* Each branch looks at the child before the tag, so a plain walk would take 3^depth steps. */
START_TEST(nested_unions_get_a_verdict)
{
#define BRANCH(tag) "{'properties':{'child':{'$ref':'#'},'tag':{'const':" #tag "}}}"
    rig r = {0};
    buf text = {0};
    const schema *s = rig_schema(&r, "{'oneOf':[" BRANCH(1) "," BRANCH(2) "," BRANCH(3) "]}");
    for (int level = 0; level < 100; level++)
        buf_puts(&text, "{'child':");
    buf_printf(&text, "{'tag':%d}", _i ? 4 : 1);
    for (int level = 0; level < 100; level++)
        buf_puts(&text, ",'tag':3}");
    assert_verdict(&r, "nested", s, rig_value(&r, buf_cstr(&text)), _i ? TENON_INVALID : TENON_OK);
    buf_free(&text);
    rig_free(&r);
}
END_TEST

static const char *const costly[] = {"{'pattern':'^(a+)+$'}", "{'not':{'pattern':'[a-z]+[0-9]'}}"};

START_TEST(a_runaway_pattern_gives_no_verdict)
{
    rig r = {0};
    buf_putc(&r.text, '\'');
    for (int i = 0; i < 40000; i++)
        buf_putc(&r.text, 'a');
    buf_puts(&r.text, "!'");
    const json *value = rig_value(&r, buf_cstr(&r.text));
    ck_assert_int_eq(schema_check(rig_schema(&r, costly[_i]), value), TENON_LIMIT);
    rig_free(&r);
}
END_TEST

static void note_fill(str pointer, void *pointers)
{
    buf_printf(pointers, "%.*s;", STR_ARG(pointer));
}

START_TEST(defaults_are_filled_at_every_depth)
{
    rig r = {0};
    buf pointers = {0};
    const schema *s = rig_schema(
        &r,
        "[{'name':'a','type':'int','default':1},"
        "{'name':'b','default':{},'fields':[{'name':'c','default':'x'}]},"
        "{'name':'d','type':'[]object','fields':[{'name':'e/f','type':'bool','default':false}]}]");
    schema_fill_defaults(&r.text, s, rig_value(&r, "{'a':2,'d':[{'e/f':true},{}]}"), note_fill,
                         &pointers);
    assert_json("filled", buf_str(&r.text),
                rig_quote(&r, "{'a':2,'d':[{'e/f':true},{'e/f':false}],'b':{'c':'x'}}"));
    assert_text("pointers", buf_str(&pointers), "/d/1/e~1f;/b;/b/c;");
    ck_assert(!schema_has_defaults(rig_schema(&r, "{'properties':{'a':{'default':1}}}")));
    buf_free(&pointers);
    rig_free(&r);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, values_get_their_verdicts, verdicts);
    add_table_test(tests, explaining_and_negating_agree_with_the_verdict, verdicts);
    tcase_add_loop_test(tests, nested_unions_get_a_verdict, 0, 2);
    add_table_test(tests, a_runaway_pattern_gives_no_verdict, costly);
    tcase_add_test(tests, defaults_are_filled_at_every_depth);
}
