#include "rig.h"

static const struct {
    const char *source, *path, *words;
} faults[] = {
    {"{'type':", "", "not valid JSON"},
    {"'string'", "", "write {'type': 'string'}"},
    {"{'age':'integer'}", "/age", "not a JSON Schema keyword"},
    {"{'items':{'code':'string'}}", "/items/code", "not a JSON Schema keyword"},
    {"{'type':'object','code':{'type':'string'}}", "/code", "not a JSON Schema keyword"},
    {"{'type':'object','fields':[{'name':'a'}]}", "/fields", "not a JSON Schema keyword"},
    {"{'properties':{'a':{'type':'int'}}}", "/properties/a/type", "did you mean 'integer'"},
    {"{'type':['string',null]}", "/type/1", "in quotes"},
    {"{'type':'object','requried':['a']}", "/requried", "did you mean 'required'"},
    {"{'properties':{'a':{'required':true}}}", "/properties/a/required", "list of names"},
    {"{'required':[1]}", "/required/0", "must be a string"},
    {"{'minimum':0,'exclusiveMinimum':true}", "/exclusiveMinimum", "must be a number"},
    {"{'minLength':-1}", "/minLength", "whole number"},
    {"{'multipleOf':0}", "/multipleOf", "more than 0"},
    {"{'anyOf':[]}", "/anyOf", "at least one"},
    {"{'enum':'a'}", "/enum", "must be an array"},
    {"{'pattern':'a)(b'}", "/pattern", "closes no group"},
    {"{'pattern':'(*ACCEPT)x'}", "/pattern", "nothing to repeat"},
    {"{'pattern':'a\\\\Z'}", "/pattern", "write ^ and $"},
    {"{'patternProperties':{'[':true}}", "/patternProperties/[", "regular expression"},
    {"{'$ref':'https://a.example/s'}", "/$ref", "nothing is ever fetched"},
    {"{'items':{'$ref':'#/$defs/a'}}", "/items/$ref", "refers to nothing"},
    {"{'$ref':'#'}", "", "without end"},
    {"{'$defs':{'a':{'anyOf':[{'$ref':'#/$defs/a'}]}}}", "/$defs/a", "without end"},
    {"{'$defs':{'a':{'$anchor':'x'},'b':{'$anchor':'x'}}}", "/$defs/b/$anchor", "two different"},
    {"['a']", "/0", "a field is an object"},
    {"[{'type':'int'}]", "/0", "needs a 'name'"},
    {"[{'name':'a','type':'strnig'}]", "/0/type", "did you mean 'string'"},
    {"[{'name':'a','requred':true}]", "/0/requred", "did you mean 'required'"},
    {"[{'name':'a','required':'yes'}]", "/0/required", "true or false"},
    {"[{'name':'a'},{'name':'a'}]", "/1/name", "two fields"},
    {"[{'name':'a','type':'string','minimum':1}]", "/0/minimum", "does not apply"},
    {"[{'name':'a','type':'string','enum':['x',1]}]", "/0/enum", "must be a string, not 1"},
    {"[{'name':'a','required':true,'default':1}]", "/0/default", "cannot have a default"},
    {"[{'name':'a','type':'int','minimum':1,'default':0}]", "/0/default", "at least 1"},
    {"[{'name':'a','fields':[{'name':'b','type':'string','pattern':'('}]}]", "/0/fields/0/pattern",
     "regular expression"},
};

START_TEST(a_fault_is_placed_and_explained)
{
    rig r = {0};
    schema *s = NULL;
    tenon_error err;
    const char *source = rig_quote(&r, faults[_i].source);
    ck_assert_msg(schema_compile(&s, str_of(source), &err) == TENON_INVALID_SCHEMA, "%s", source);
    assert_text(source, str_of(err.path), faults[_i].path);
    assert_contains(source, str_of(err.message), rig_quote(&r, faults[_i].words));
    rig_free(&r);
}
END_TEST

START_TEST(a_field_list_is_shown_as_a_closed_object)
{
    rig r = {0};
    const schema *s =
        rig_schema(&r, "[{'name':'a','type':'[]float','required':true,'description':'d'}]");
    assert_text(
        "document", json_text(schema_document(s)),
        rig_quote(&r,
                  "{'type':'object','properties':{'a':{'type':'array','description':'d',"
                  "'items':{'type':'number'}}},'required':['a'],'additionalProperties':false}"));
    rig_free(&r);
}
END_TEST

START_TEST(a_long_chain_of_references_is_refused)
{
    rig r = {0};
    schema *s = NULL;
    tenon_error err;
    buf_puts(&r.text, "{\"$defs\":{");
    for (int i = 0; i < 50000; i++)
        buf_printf(&r.text, "\"d%d\":{\"$ref\":\"#/$defs/d%d\"},", i, i + 1);
    buf_puts(&r.text, "\"d50000\":true}}");
    ck_assert_int_eq(schema_compile(&s, buf_str(&r.text), &err), TENON_INVALID_SCHEMA);
    assert_contains("message", str_of(err.message), "chain of 500");
    rig_free(&r);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_fault_is_placed_and_explained, faults);
    tcase_add_test(tests, a_field_list_is_shown_as_a_closed_object);
    tcase_add_test(tests, a_long_chain_of_references_is_refused);
}
