#include "json/partial.h"
#include "support/random.h"
#include "support/test.h"

/* One line for each value: its pointer, then its text. Appended strings join their line. */
static void record(const json_patch *patch, void *user)
{
    buf *lines = user;
    if (patch->append) {
        lines->len -= strlen("\"\n");
        buf_add(lines, str_after(patch->value, 1));
    } else {
        buf_add(lines, patch->pointer);
        buf_putc(lines, ' ');
        buf_add(lines, patch->value);
    }
    buf_putc(lines, '\n');
}

static void list_values(buf *lines, const json *root, const json *value)
{
    json_pointer_to(lines, root, value);
    buf_putc(lines, ' ');
    buf_add(lines, value->type == JSON_OBJECT  ? STR("{}")
                   : value->type == JSON_ARRAY ? STR("[]")
                                               : json_text(value));
    buf_putc(lines, '\n');
    JSON_EACH (child, value)
        list_values(lines, root, child);
}

static void feed(buf *lines, str text, uint64_t *seed)
{
    json_partial partial = {0};
    for (size_t len = 0; len < text.len;) {
        len += 1 + random_below(seed, 5);
        while (len < text.len && (text.ptr[len] & 0xC0) == 0x80)
            len++;
        json_partial_read(&partial, (str){text.ptr, len < text.len ? len : text.len}, record,
                          lines);
    }
    json_partial_free(&partial);
}

START_TEST(patches_add_up_to_the_value_however_it_is_split)
{
    uint64_t seed = 3;
    for (int round = 0; round < 2000; round++) {
        buf text = {0}, pretty = {0}, got = {0}, want = {0};
        json_doc doc = {0};
        (round % 2 ? random_object : random_array)(&text, &seed, 4);
        const json *root = json_read(&doc, buf_str(&text), JSON_STRICT);
        list_values(&want, root, root);
        json_write_pretty(&pretty, root);
        feed(&got, buf_str(round % 3 ? &text : &pretty), &seed);
        ck_assert_msg(str_eq(buf_str(&got), buf_str(&want)), "wrong patches for %.999s",
                      buf_cstr(&text));
        json_doc_free(&doc);
        buf_free(&text);
        buf_free(&pretty);
        buf_free(&got);
        buf_free(&want);
    }
}
END_TEST

static const struct {
    const char *name, *text, *want;
} cases[] = {
    {"prose first", "Here: ```json\n{\"a\":1}``` {\"b\":2}", " {}\n/a 1\n"},
    {"a number may not be whole yet", "[1,23", " []\n/0 1\n"},
    {"an escape is held back", "[\"a\\ud83d\\ude", " []\n/0 \"a\"\n"},
    {"stops at a fault", "{\"a\":1,'b':2,\"c\":3}", " {}\n/a 1\n"},
};

START_TEST(only_what_is_certain_is_shown)
{
    uint64_t seed = 4;
    buf got = {0};
    feed(&got, str_of(cases[_i].text), &seed);
    assert_text(cases[_i].name, buf_str(&got), cases[_i].want);
    buf_free(&got);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, patches_add_up_to_the_value_however_it_is_split);
    add_table_test(tests, only_what_is_certain_is_shown, cases);
}
