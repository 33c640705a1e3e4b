#include "rig.h"
#include "schema/shape.h"

#define HAS(name, type)                                                                            \
    "{'type':'object','properties':{'" name "':{'type':'" type "'}},'required':['" name "']}"
#define LIST(type) "{'type':'array','items':{'type':'" type "'}}"

static const struct {
    const char *schema;
    shape_presence presence;
    const char *name; /* of the member "id" */
} members[] = {
    {HAS("id", "integer"), SHAPE_FOUND, "int"},
    {HAS("ids", "integer"), SHAPE_IMPOSSIBLE, "any"},
    {"{'type':'string'}", SHAPE_IMPOSSIBLE, "any"},
    {"{'type':'object'}", SHAPE_POSSIBLE, "any"},
    {"{'properties':{'a':true},'additionalProperties':true}", SHAPE_POSSIBLE, "any"},
    {"{'additionalProperties':" LIST("number") "}", SHAPE_FOUND, "[]float"},
    {"{'anyOf':[" HAS("id", "string") "," HAS("id", "null") "," HAS("x", "number") "]}",
     SHAPE_FOUND, "string | null"},
    {"{'anyOf':[" HAS("id", "string") ",{}]}", SHAPE_FOUND, "any"},
    {"{'properties':{'a':true},'$ref':'#/$defs/d','$defs':{'d':" HAS("id", "boolean") "}}",
     SHAPE_FOUND, "bool"},
    {"{'properties':{'a':true},'if':true,'then':" HAS("id", "string") "}", SHAPE_FOUND, "any"},
    {"[{'name':'id','enum':['a','b']}]", SHAPE_FOUND, "'a' | 'b'"},
};

START_TEST(members_are_found_through_references_and_unions)
{
    rig r = {0};
    shape member;
    shape whole = shape_of(rig_schema(&r, members[_i].schema));
    ck_assert_int_eq(shape_member(&member, whole, STR("id"), NULL), members[_i].presence);
    shape_write_name(&r.text, member);
    assert_text(members[_i].schema, buf_str(&r.text), rig_quote(&r, members[_i].name));
    rig_free(&r);
}
END_TEST

static const struct {
    const char *from, *to, *why; /* empty if it fits */
} wires[] = {
    {"{'type':'number'}", "{'type':'integer'}", ""},
    {"{}", HAS("id", "string"), ""},
    {"{'items':{'$ref':'#'},'type':'array'}", "{'items':{'$ref':'#'}}", ""},
    {"{'type':'string'}", "{'type':'integer'}", "is a string, but must be an integer"},
    {LIST("string"), LIST("number"),
     "is a list whose every item is a string, but must be a number"},
    {HAS("x", "string"), HAS("id", "string"), "has no 'id', which is required"},
    {HAS("id", "boolean"), HAS("id", "string"),
     "has a field 'id' that is a boolean, but must be a string"},
    {"{'enum':['a','b']}", "{'enum':['b','c']}", ""},
    {"{'enum':['a']}", "{'enum':['b','c']}", "is 'a', but must be 'b' | 'c'"},
};

START_TEST(only_a_certain_misfit_is_refused)
{
    rig r = {0};
    shape from = shape_of(rig_schema(&r, wires[_i].from)),
          to = shape_of(rig_schema(&r, wires[_i].to));
    ck_assert_int_eq(shape_fits(from, to, &r.text), !wires[_i].why[0]);
    assert_text(wires[_i].from, buf_str(&r.text), rig_quote(&r, wires[_i].why));
    rig_free(&r);
}
END_TEST

START_TEST(a_list_allows_what_its_items_do)
{
    rig r = {0};
    shape item =
        shape_either(shape_of(rig_schema(&r, "{'enum':['a']}")), shape_of_types(SCHEMA_NULL));
    ck_assert(shape_allows(shape_list(item), rig_value(&r, "['a',null]"), NULL));
    ck_assert(!shape_allows(shape_list(item), rig_value(&r, "'a'"), NULL));
    ck_assert(!shape_allows(shape_list(item), rig_value(&r, "['b']"), &r.text));
    assert_text("why", buf_str(&r.text), "has an item that must be \"a\", not \"b\"");
    rig_free(&r);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, members_are_found_through_references_and_unions, members);
    add_table_test(tests, only_a_certain_misfit_is_refused, wires);
    tcase_add_test(tests, a_list_allows_what_its_items_do);
}
