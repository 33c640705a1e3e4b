#include "json/tree.h"
#include "support/random.h"
#include "support/test.h"

static const struct {
    const char *name, *text;
    const char *fault; /* NULL: it is valid */
} cases[] = {
    {"scalars", "[null,true,false,0,-0,1.10,1E2,1e999,\"\"]", NULL},
    {"outer space", " \r\n\t{} ", NULL},
    {"NUL in a key", "{\"a\":1,\"a\\u0000b\":2}", NULL},
    {"a pair", "\"\\ud836\\udc00\"", NULL},
    {"nothing", "  ", "no value"},
    {"cut off", "{\"a\":[1", "ends before"},
    {"cut off in a word", "[tru", "ends before"},
    {"NaN", "[NaN]", "expected a value"},
    {"leading zero", "007", "needless zero"},
    {"bare point", "[1.]", "lacks a digit"},
    {"bare exponent", "[1e]", "lacks a digit"},
    {"endless exponent", "1e1234567890123456", "15 digits"},
    {"trailing comma", "[1,]", "nothing follows"},
    {"two values", "{}{}", "more text"},
    {"single quotes", "{'a':1}", "double quotes"},
    {"comment", "[1 /* one */]", "expected a comma"},
    {"raw line break", "\"a\nb\"", "raw line break"},
    {"bad escape", "\"\\s\"", "backslash"},
    {"lone high surrogate", "\"\\ud83d!\"", "surrogate"},
    {"lone low surrogate", "\"\\ude00\"", "surrogate"},
    {"overlong UTF-8", "\"\xC0\xAF\"", "UTF-8"},
    {"encoded surrogate", "\"\xED\xA0\x80\"", "UTF-8"},
    {"repeated key", "{\"a\":1,\"b\":2,\"a\":1}", "twice"},
    {"repeated key, spelt otherwise", "{\"a\":1,\"\\u0061\":2}", "twice"},
};

START_TEST(reads_exactly_the_grammar)
{
    json_doc doc = {0};
    const json *root = json_read(&doc, str_of(cases[_i].text), JSON_STRICT);
    ck_assert_msg(!root == (cases[_i].fault != NULL), "%s: wrong verdict", cases[_i].name);
    if (cases[_i].fault)
        assert_contains(cases[_i].name, str_of(doc.fault), cases[_i].fault);
    json_doc_free(&doc);
}
END_TEST

START_TEST(a_fault_has_its_line_and_column)
{
    arena memory = {0};
    tenon_error err;
    const json *root = NULL;
    ck_assert_int_eq(json_load(&root, &memory, STR("{\n \"é\": x}"), &err), TENON_INVALID);
    assert_contains("message", str_of(err.message), "line 2, column 7");
    arena_free(&memory);
}
END_TEST

START_TEST(a_repeat_is_found_among_many_keys)
{
    buf text = {0};
    json_doc doc = {0};
    for (int i = 0; i < 50000; i++)
        buf_printf(&text, "%c\"k%d\":0", i ? ',' : '{', i);
    buf_puts(&text, "}");
    ck_assert_ptr_nonnull(json_read(&doc, buf_str(&text), JSON_STRICT));
    text.len--;
    buf_puts(&text, ",\"k777\":1}");
    ck_assert_ptr_null(json_read(&doc, buf_str(&text), JSON_STRICT));
    ck_assert_ptr_nonnull(json_read(&doc, buf_str(&text), JSON_ENVELOPE));
    json_doc_free(&doc);
    buf_free(&text);
}
END_TEST

START_TEST(nesting_has_a_limit)
{
    for (int depth = JSON_MAX_DEPTH; depth <= JSON_MAX_DEPTH + 1; depth++) {
        buf text = {0};
        json_doc doc = {0};
        for (int i = 0; i < 2 * depth; i++)
            buf_putc(&text, i < depth ? '[' : ']');
        json_read(&doc, buf_str(&text), JSON_STRICT);
        ck_assert_int_eq(doc.status, depth > JSON_MAX_DEPTH ? TENON_LIMIT : TENON_OK);
        json_doc_free(&doc);
        buf_free(&text);
    }
}
END_TEST

START_TEST(values_survive_printing_and_trees)
{
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        buf text = {0}, pretty = {0}, line = {0}, printed = {0};
        json_doc first = {0}, second = {0};
        random_value(&text, &seed, 4);
        const json *value = json_read(&first, buf_str(&text), JSON_STRICT);
        ck_assert_msg(value, "not read: %s", buf_cstr(&text));
        json_write_pretty(&pretty, value);
        json_write(&line, json_read(&second, buf_str(&pretty), JSON_STRICT));
        assert_text("back on one line", buf_str(&line), buf_cstr(&text));

        json_object *tree = NULL;
        if (json_to_tree(&tree, value) == TENON_OK) {
            json_write_tree(&printed, tree);
            assert_json("through a tree", buf_str(&printed), buf_cstr(&text));
            ck_assert(json_hash(json_read(&second, buf_str(&printed), 0)) == json_hash(value));
        } else {
            assert_contains("only a NUL in a key is refused", buf_str(&text), "\\u0000\":");
        }
        json_object_put(tree);
        json_doc_free(&first);
        json_doc_free(&second);
        buf_free(&text);
        buf_free(&pretty);
        buf_free(&line);
        buf_free(&printed);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, reads_exactly_the_grammar, cases);
    tcase_add_test(tests, a_fault_has_its_line_and_column);
    tcase_add_test(tests, a_repeat_is_found_among_many_keys);
    tcase_add_test(tests, nesting_has_a_limit);
    tcase_add_test(tests, values_survive_printing_and_trees);
}
