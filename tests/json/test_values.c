#include "json/tree.h"
#include "support/random.h"
#include "support/test.h"

static arena memory;

static const json *value_of(const char *text)
{
    const json *value = NULL;
    ck_assert_msg(json_load(&value, &memory, str_of(text), NULL) == TENON_OK, "not JSON: %s", text);
    return value;
}

static const struct {
    const char *a, *b;
    int order;
} comparisons[] = {
    {"1", "1.0", 0},         {"0", "-0.0e7", 0},
    {"100", "1e2", 0},       {"0.05", "5E-2", 0},
    {"10.01", "1001e-2", 0}, {"0.1", "0.10000000000000000001", -1},
    {"-2", "-10", 1},        {"9007199254740993", "9007199254740992", 1},
    {"-1e-999", "0", -1},    {"1e999", "99e997", 1},
};

START_TEST(numbers_compare_exactly)
{
    const json *a = value_of(comparisons[_i].a), *b = value_of(comparisons[_i].b);
    ck_assert_int_eq(json_compare_numbers(a, b), comparisons[_i].order);
    ck_assert_int_eq(json_compare_numbers(b, a), -comparisons[_i].order);
    ck_assert(comparisons[_i].order || json_hash(a) == json_hash(b));
}
END_TEST

START_TEST(conversions_neither_round_nor_clamp)
{
    int64_t whole = 0;
    double real = 0;
    ck_assert(json_to_int(&whole, value_of("-9223372036854775808")) && whole == INT64_MIN);
    ck_assert(json_to_int(&whole, value_of("1.5e1")) && whole == 15);
    ck_assert(!json_to_int(&whole, value_of("9223372036854775808")));
    ck_assert(!json_to_int(&whole, value_of("2.9")));
    ck_assert(!json_to_int(&whole, value_of("\"2\"")));
    ck_assert(json_to_double(&real, value_of("-0.0125e1")) && real == -0.125);
    ck_assert(!json_to_double(&real, value_of("1e999")));
}
END_TEST

START_TEST(any_text_survives_escaping)
{
    static const char *const parts[] = {
        "plain text of some length", "\"", "\\", "\n", "\x01", "é", "🚲", "/"};
    uint64_t seed = 2;
    for (int round = 0; round < 2000; round++) {
        buf text = {0}, quoted = {0}, back = {0};
        for (size_t n = random_below(&seed, 60); n > 0; n--)
            buf_puts(&text, RANDOM_ITEM(&seed, parts));
        json_write_string(&quoted, buf_str(&text));
        const json *string = value_of(buf_cstr(&quoted));
        json_decode(&back, string);
        assert_text("decoded", buf_str(&back), buf_cstr(&text));
        ck_assert(json_string_eq(string, buf_str(&text)));
        buf_free(&text);
        buf_free(&quoted);
        buf_free(&back);
    }
}
END_TEST

/* Long strings are read and written in blocks, so each piece must work at each offset in one. */
START_TEST(long_strings_are_exact_at_every_offset)
{
    static const struct {
        const char *written, *meant;
    } pieces[] = {
        {"a", "a"},
        {"n", "n"},
        {"0123456789", "0123456789"},
        {"\\\"", "\""},
        {"\\\\", "\\"},
        {"\\n", "\n"},
        {"\\/", "/"},
        {"é", "é"},
        {"\\u00e9", "é"},
        {"\\ud83d\\ude00", "😀"},
    };
    uint64_t seed = 1;
    json_doc doc = {0};
    for (int round = 0; round < 5000; round++) {
        buf written = {0}, meant = {0}, decoded = {0};
        size_t kinds = 1 + random_below(&seed, COUNT(pieces));
        buf_puts(&written, "[\"");
        for (size_t count = random_below(&seed, 80); count--;) {
            size_t piece = random_below(&seed, kinds);
            buf_puts(&written, pieces[piece].written);
            buf_puts(&meant, pieces[piece].meant);
        }
        buf_puts(&written, "\",\"\\\"and what follows it\"]");
        json_decode(&decoded, json_first(json_read(&doc, buf_str(&written), JSON_STRICT)));
        ck_assert_msg(doc.count == 3 && str_eq(buf_str(&decoded), buf_str(&meant)), "%s",
                      buf_cstr(&written));
        written.len = 0;
        json_write_string(&written, buf_str(&meant));
        ck_assert(json_string_eq(json_read(&doc, buf_str(&written), JSON_STRICT), buf_str(&meant)));
        buf_free(&written);
        buf_free(&meant);
        buf_free(&decoded);
    }
    json_doc_free(&doc);
}
END_TEST

START_TEST(a_pair_split_between_strings_is_joined)
{
    json_doc doc = {0};
    buf text = {0};
    JSON_EACH (part, json_read(&doc, STR("[\"a\\ud83d\",\"\\udeb2b\"]"), JSON_ENVELOPE))
        json_decode(&text, part);
    assert_text("joined", buf_str(&text), "a🚲b");
    buf_free(&text);
    json_doc_free(&doc);
}
END_TEST

START_TEST(every_value_is_found_by_its_pointer)
{
    const json *root = value_of("{\"a/b\":[0,{\"~\":[]}],\"\":{\"\\u00e9\":1}}");
    for (const json *value = root; value < root + root->span; value++) {
        buf pointer = {0};
        json_pointer_to(&pointer, root, value);
        ck_assert(json_find(root, buf_str(&pointer)) == value + (value->type == JSON_STRING));
        buf_free(&pointer);
    }
    ck_assert_ptr_nonnull(json_find(root, STR("/a~1b/1/~0")));
    ck_assert_ptr_null(json_find(root, STR("/a~1b/01")));
}
END_TEST

START_TEST(a_merge_is_deep_and_null_removes)
{
    json_object *tree = NULL;
    buf text = {0};
    json_to_tree(&tree, value_of("{\"a\":{\"x\":1.10,\"y\":2},\"b\":1}"));
    json_tree_merge(tree, value_of("{\"a\":{\"y\":[3]},\"b\":null,\"c\":123456789012345678901}"));
    json_write_tree(&text, tree);
    assert_text("merged", buf_str(&text),
                "{\"a\":{\"x\":1.10,\"y\":[3]},\"c\":123456789012345678901}");
    json_object_put(tree);
    buf_free(&text);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, numbers_compare_exactly, comparisons);
    tcase_add_test(tests, conversions_neither_round_nor_clamp);
    tcase_add_test(tests, any_text_survives_escaping);
    tcase_add_test(tests, long_strings_are_exact_at_every_offset);
    tcase_add_test(tests, a_pair_split_between_strings_is_joined);
    tcase_add_test(tests, every_value_is_found_by_its_pointer);
    tcase_add_test(tests, a_merge_is_deep_and_null_removes);
}
