#include "rig.h"
#include "support/test.h"

#define OBJECT(properties, required)                                                               \
    "{'type':'object','properties':{" properties "},'required':[" required "]"
#define SHUT ",'additionalProperties':false}"
#define ONE(schema) OBJECT("'a':" schema, "'a'") "}"
#define A "/properties/a"
#define VALUE "/properties/value"
#define LIST "{'type':'object','properties':{'next':{'$ref':'#'}},'required':['next']}"
#define MAP "{'type':'object','additionalProperties':{'type':'integer'}}"

/* `flags` has a letter for each of strict, wrapped, nulls omitted and inexpressible. */
/* clang-format off */
static const struct {
    const char *name, *settings;
    schema_use use;
    const char *schema, *flags, *pointer, *want;
} lowering_cases[] = {
    {"as written", CHAT, USE_RESPOND_TOOL, ONE("{'not':{'const':1.10}}"), "", "",
     ONE("{'not':{'const':1.10}}")},
    {"a tool with no type", CHAT, USE_HOST_TOOL, "{}", "", "", "{'type':'object'}"},
    {"any answer", CHAT, USE_RESPOND_TOOL, "true", "W", VALUE, "{}"},
    {"references follow the root", CHAT, USE_RESPOND_TOOL,
     "{'anyOf':[{'items':{'$ref':'#'}},{'$ref':'#/$defs/n'},{'const':{'$ref':'#'}}],"
     "'$defs':{'n':{'$ref':'#/anyOf/0'}}}", "W", "",
     OBJECT("'value':{'anyOf':[{'items':{'$ref':'#/properties/value'}},{'$ref':'#/$defs/n'},"
            "{'const':{'$ref':'#'}}]}", "'value'")
     ",'$defs':{'n':{'$ref':'#/properties/value/anyOf/0'}}" SHUT},
    {"a root that only refers", CHAT, USE_RESPOND_TOOL,
     "{'$ref':'#/definitions/o','definitions':{'o':" ONE("{}") "}}", "", "/required", "['a']"},
    {"an array needs items", RESPONSES, USE_HOST_TOOL, ONE("{'type':'array'}"), "", A,
     "{'type':'array','items':{}}"},
    {"an old tuple", ANTHROPIC, USE_HOST_TOOL, ONE("{'items':[{}],'additionalItems':false}"), "", A,
     "{'prefixItems':[{}],'items':false}"},
    {"a name that cannot be at the root", ANTHROPIC, USE_RESPOND_TOOL, OBJECT("'a b':{}", "") "}",
     "W", VALUE "/properties", "{'a b':{}}"},

    {"optional members", RESPONSES, USE_RESPOND_TOOL,
     OBJECT("'a':{'type':'string'},'b':{'enum':['x']},'c':false", "") "}", "SN", "",
     OBJECT("'a':{'type':['string','null']},"
            "'b':{'anyOf':[{'type':'string','enum':['x']},{'type':'null'}]}", "'a','b'") SHUT},
    {"bounds", RESPONSES, USE_NATIVE,
     ONE("{'type':'string','description':'D','minLength':2,'pattern':'(?=a)','format':'uuid'}"),
     "S", A, "{'type':'string','format':'uuid',"
     "'description':'D (pattern: \\'(?=a)\\', minLength: 2)'}"},
    {"allOf", RESPONSES, USE_NATIVE,
     "{'allOf':[{'$ref':'#/$defs/b%20c'},{'properties':{'a':{'minimum':1}}}],"
     "'$defs':{'b c':" ONE("{'type':'integer'}") "}}", "S", "",
     OBJECT("'a':{'type':'integer','minimum':1}", "'a'") SHUT},
    {"oneOf beside properties", RESPONSES, USE_NATIVE,
     OBJECT("'a':{'type':'string'}", "'a'") ",'oneOf':[{'properties':{'b':{'const':1}},"
     "'required':['b']},{'type':'string'}]}", "SW", VALUE,
     "{'anyOf':[" OBJECT("'a':{'type':'string'},'b':{'type':'integer','const':1}", "'a','b'") SHUT
     "]}"},
    {"recursion", RESPONSES, USE_NATIVE, LIST, "S", "/$defs/root/properties/next",
     "{'$ref':'#/$defs/root'}"},
    {"an anchor", RESPONSES, USE_NATIVE,
     "{'items':{'$ref':'#n'},'definitions':{'k':{'$id':'#n','type':'number'}}}", "SW", "/$defs",
     "{'k':{'type':'number'}}"},
    {"a tuple as a union", RESPONSES, USE_NATIVE, ONE("{'items':[{'type':'null'}]}"), "S",
     A "/items", "{'anyOf':[{'type':'null'}]}"},
    {"a tuple that needs more items", RESPONSES, USE_NATIVE,
     ONE("{'type':'array','prefixItems':[{'type':'null'}],'minItems':2}"), "", A "/items", "{}"},
    {"a map is not closed", RESPONSES, USE_RESPOND_TOOL, ONE(MAP), "", A, MAP},
    {"nor is an open object", RESPONSES, USE_NATIVE, ONE("{'type':'object'}"), "", A,
     "{'type':'object'}"},
    {"nor one with a member that it only requires", RESPONSES, USE_NATIVE,
     OBJECT("'a':{'type':'null'}", "'b'") "}", "", "/required", "['b']"},

    {"optional members stay so", ANTHROPIC, USE_NATIVE,
     OBJECT("'a':{'type':'number','maximum':9}", "") "}", "S", "",
     OBJECT("'a':{'type':'number','description':'maximum: 9'}", "") SHUT},
    {"one type each", ANTHROPIC, USE_NATIVE, ONE("{'type':['string','null'],'enum':['x',null]}"),
     "S", A, "{'anyOf':[{'type':'string','enum':['x']},{'type':'null'}]}"},
    {"no recursion", ANTHROPIC, USE_NATIVE, LIST, "I", "", LIST},
    {"no map", ANTHROPIC, USE_NATIVE, MAP, "I", "", MAP},

    {"const", GEMINI, USE_HOST_TOOL, ONE("{'const':'x'}"), "", A, "{'type':'string','enum':['x']}"},
    {"an enum of booleans", GEMINI, USE_NATIVE, ONE("{'const':true}"), "S", A,
     "{'type':'boolean','description':'const: true'}"},
    {"a cycle is optional", GEMINI, USE_NATIVE, LIST, "S", "/$defs/root/required", "[]"},
    {"a map", GEMINI, USE_NATIVE, MAP, "S", "", MAP},
    {"members by pattern", GEMINI, USE_NATIVE, "{'patternProperties':{'^a':{}}" SHUT, "S",
     "/additionalProperties", "true"},
    {"no type beside anyOf", TYPE("moonshot"), USE_HOST_TOOL,
     ONE("{'type':'integer','anyOf':[{'maximum':1},{'minimum':5}]}"), "", A,
     "{'anyOf':[{'type':'integer','maximum':1},{'type':'integer','minimum':5}]}"},

    {"references are written out", TYPE("ollama"), USE_HOST_TOOL,
     "{'properties':{'a':{'$ref':'#/$defs/s'}},'$defs':{'s':{'type':'string','maxLength':9000}}}",
     "", "", OBJECT("'a':{'type':'string','description':'maxLength: 9000'}", "") "}"},
    {"a grammar keeps an object open", TYPE("llamacpp"), USE_NATIVE,
     ONE("{'type':'object','properties':{}}"), "S", A,
     "{'type':'object','additionalProperties':true}"},
    {"any value", TYPE("llamacpp"), USE_NATIVE, ONE("{'description':'D'}"), "S", A, "{}"},
};
/* clang-format on */

static lowered_schema lower(rig *r, const char *schema, schema_use use)
{
    const json *document;
    lowered_schema lowered;
    ck_assert_int_eq(json_load(&document, &r->memory, str_of(rig_quote(r, schema)), NULL),
                     TENON_OK);
    ck_assert_int_eq(provider_lower(&lowered, &r->memory, r->provider, document, use), TENON_OK);
    return lowered;
}

START_TEST(schemas_fit_the_provider)
{
    rig r;
    const char *name = lowering_cases[_i].name;
    rig_open(&r, lowering_cases[_i].settings);
    lowered_schema got = lower(&r, lowering_cases[_i].schema, lowering_cases[_i].use);
    assert_json_at(name, got.text, lowering_cases[_i].pointer,
                   rig_quote(&r, lowering_cases[_i].want));
    r.text.len = 0;
    buf_printf(&r.text, "%s%s%s%s", got.strict ? "S" : "", got.wrapped ? "W" : "",
               got.nulls_omitted ? "N" : "", got.inexpressible ? "I" : "");
    assert_text(name, buf_str(&r.text), lowering_cases[_i].flags);
    rig_close(&r);
}
END_TEST

START_TEST(a_schema_past_the_provider_s_limit_is_asked_for_another_way)
{
    rig r;
    buf schema = {0};
    rig_open(&r, ANTHROPIC);
    buf_puts(&schema, "{'properties':{");
    for (int count = 1; count <= 25; count++) {
        json_write_comma(&schema);
        buf_printf(&schema, "'p%d':{'type':'string'}}}", count);
        ck_assert(lower(&r, buf_cstr(&schema), USE_NATIVE).inexpressible == (count > 24));
        schema.len -= strlen("}}");
    }
    buf_free(&schema);
    rig_close(&r);
}
END_TEST

START_TEST(references_that_double_at_each_level_stay_small)
{
    rig r;
    buf schema = {0};
    rig_open(&r, TYPE("ollama"));
    buf_puts(&schema, "{'$ref':'#/$defs/d0','$defs':{'d40':{'type':'null'}");
    for (int i = 0; i < 40; i++)
        buf_printf(&schema,
                   ",'d%d':{'properties':{'a':{'$ref':'#/$defs/d%d'},'b':{'$ref':'#/$defs/d%d'}}}",
                   i, i + 1, i + 1);
    buf_puts(&schema, "}}");
    lowered_schema got = lower(&r, buf_cstr(&schema), USE_NATIVE);
    assert_json_at("root", got.text, "/properties/b", "{\"$ref\":\"#/$defs/d1\"}");
    ck_assert_uint_lt(got.text.len, 64 * 1024);
    buf_free(&schema);
    rig_close(&r);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, schemas_fit_the_provider, lowering_cases);
    tcase_add_test(tests, a_schema_past_the_provider_s_limit_is_asked_for_another_way);
    tcase_add_test(tests, references_that_double_at_each_level_stay_small);
}
