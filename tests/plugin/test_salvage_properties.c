#include "salvage/salvage.h"
#include "support/random.h"
#include "support/test.h"

enum { ROUNDS = 3000 };

static salvaged got;
static schema *current;

static void use_schema(const char *text)
{
    schema_free(current);
    ck_assert_int_eq(schema_compile(&current, str_of(text), NULL), TENON_OK);
}

static tenon_status try_text(str text)
{
    return salvage(&got, text, &(expectation){.schema = current, .tool = STR("respond")});
}

START_TEST(a_valid_answer_is_untouched)
{
    uint64_t seed = 11;
    use_schema("{}");
    for (int round = 0; round < ROUNDS; round++) {
        buf text = {0};
        random_value(&text, &seed, 4);
        ck_assert_int_eq(try_text(buf_str(&text)), TENON_OK);
        assert_text("value", got.value, buf_cstr(&text));
        ck_assert_uint_eq(got.fixes.count, 0);
        buf_free(&text);
    }
}
END_TEST

static void write_in_single_quotes(buf *out, const json *string)
{
    str inner = json_inner(string);
    buf_putc(out, '\'');
    for (size_t i = 0; i < inner.len; i++) {
        buf_puts(out, inner.ptr[i] == '\'' ? "\\" : "");
        buf_putc(out, inner.ptr[i]);
    }
    buf_putc(out, '\'');
}

/* Writes a value with liberties that each have one reading. */
static void write_sloppily(buf *out, const json *value, uint64_t *seed)
{
    static const char *const gaps[] = {"", "", " ", "\n  ", " /* note */ ", " // note\n"};
    bool sloppy = random_below(seed, 2);
    if (sloppy && value->type == JSON_STRING)
        write_in_single_quotes(out, value);
    else if (sloppy && value->type < JSON_NUMBER)
        buf_puts(out, value->type == JSON_NULL ? "None" : json_is_true(value) ? "True" : "False");
    else
        buf_add(out, value->type < JSON_ARRAY ? json_text(value) : (str){value->text, 1});
    JSON_EACH (child, value) {
        buf_puts(out, RANDOM_ITEM(seed, gaps));
        if (value->type == JSON_OBJECT) {
            write_sloppily(out, json_key(child), seed);
            buf_putc(out, ':');
        }
        write_sloppily(out, child, seed);
        buf_puts(out, sloppy || !child->last ? "," : "");
    }
    if (value->type >= JSON_ARRAY)
        buf_putc(out, value->text[value->len - 1]);
}

static void corrupt(buf *out, const json *value, uint64_t *seed)
{
    static const char *const frames[][2] = {
        {"", ""},
        {"```json\n", "\n```"},
        {"Sorry! Here's the {result}:\n", "\nAnything else?"},
        {"<think>maybe {\"draft\": [</think>\n", ""},
        {"\xEF\xBB\xBF", "\n"},
    };
    size_t frame = random_below(seed, COUNT(frames));
    buf_puts(out, frames[frame][0]);
    write_sloppily(out, value, seed);
    buf_puts(out, frames[frame][1]);
}

START_TEST(a_safe_corruption_is_undone_exactly)
{
    uint64_t seed = 12;
    use_schema("{\"type\":[\"object\",\"array\"]}");
    for (int round = 0; round < ROUNDS; round++) {
        buf text = {0}, spoilt = {0};
        json_doc doc = {0};
        (round % 2 ? random_object : random_array)(&text, &seed, 4);
        if (round % 7)
            corrupt(&spoilt, json_read(&doc, buf_str(&text), JSON_STRICT), &seed);
        else
            json_write_string(&spoilt, buf_str(&text));
        ck_assert_msg(try_text(buf_str(&spoilt)) == TENON_OK, "refused %.999s: %s",
                      buf_cstr(&spoilt), buf_cstr(&got.violations));
        assert_text("value", got.value, buf_cstr(&text));
        json_doc_free(&doc);
        buf_free(&text);
        buf_free(&spoilt);
    }
}
END_TEST

START_TEST(no_proper_prefix_is_accepted)
{
    uint64_t seed = 13;
    use_schema("{}");
    for (int round = 0; round < ROUNDS / 4; round++) {
        buf text = {0}, spoilt = {0};
        json_doc doc = {0};
        (round % 2 ? random_object : random_array)(&text, &seed, 3);
        buf_puts(&spoilt, round % 3 ? "" : "Here:\n```json\n");
        write_sloppily(&spoilt, json_read(&doc, buf_str(&text), JSON_STRICT), &seed);
        for (size_t len = 0; len < text.len; len++)
            if (try_text((str){text.ptr, len}) != TENON_INVALID)
                ck_abort_msg("took %.*s", (int)len, text.ptr);
        for (size_t len = 0; len < spoilt.len; len++)
            if (try_text((str){spoilt.ptr, len}) != TENON_INVALID)
                ck_abort_msg("took %.*s", (int)len, spoilt.ptr);
        ck_assert_int_eq(try_text(buf_str(&text)), TENON_OK);
        json_doc_free(&doc);
        buf_free(&text);
        buf_free(&spoilt);
    }
}
END_TEST

START_TEST(whatever_is_accepted_validates)
{
    static const char *const pieces[] = {
        "{",        "}",     "[",    "]",        ",",      "\"n\":", "\"t\":",    "'n':",
        "1",        "\"2\"", "2.5",  "null",     "\"A\"",  "\"a\"",  "{\"n\":1}", "{\"n\":\"3\"",
        ",\"t\":[", "```",   " so ", "</think>", "\"x\":", "\"",     "\\",        "//",
        "\n"};
    uint64_t seed = 14;
    size_t accepted = 0;
    use_schema("[{\"name\":\"n\",\"type\":\"int\",\"required\":true},"
               "{\"name\":\"t\",\"type\":\"[]string\",\"enum\":[\"a\"]}]");
    for (int round = 0; round < ROUNDS * 20; round++) {
        buf text = {0};
        json_doc doc = {0};
        for (size_t n = 1 + random_below(&seed, 7); n > 0; n--)
            buf_puts(&text, RANDOM_ITEM(&seed, pieces));
        if (try_text(buf_str(&text)) == TENON_OK) {
            const json *value = json_read(&doc, got.value, JSON_STRICT);
            ck_assert_msg(value && schema_check(current, value) == TENON_OK, "%s", buf_cstr(&text));
            accepted++;
        }
        json_doc_free(&doc);
        buf_free(&text);
    }
    ck_assert_uint_gt(accepted, 1000);
}
END_TEST

/* Quadratic time on 10 MB would take hours, so finishing at all shows that it is not. */
static const char *const floods[] = {
    "[",
    "{",
    "]",
    "\"",
    "'",
    "```",
    "```json\n",
    "[]",
    "[1] ",
    "{a}",
    "[/*]",
    "[' ] ",
    "\\",
    "{\"a\":",
    "<think>",
    "\"</think>",
    "{}</think>",
    "{\"n\":1}",
    "[\xE2\x80\x9C]",
    "1</think>",
    "{ a b ",
    "[// ...] ",
    "\"a\": b ",
};

START_TEST(a_flood_is_refused)
{
    buf text = {0};
    while (text.len < 10 * 1000 * 1000)
        buf_puts(&text, floods[_i]);
    use_schema("{\"type\":[\"object\",\"array\"],\"required\":[\"x\"],\"minItems\":2}");
    tenon_status status = try_text(buf_str(&text));
    ck_assert(status == TENON_INVALID || status == TENON_LIMIT);
    buf_free(&text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_valid_answer_is_untouched);
    tcase_add_test(tests, a_safe_corruption_is_undone_exactly);
    tcase_add_test(tests, no_proper_prefix_is_accepted);
    tcase_add_test(tests, whatever_is_accepted_validates);
    add_table_test(tests, a_flood_is_refused, floods);
}
