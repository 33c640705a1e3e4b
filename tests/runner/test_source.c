#include "runner/source.h"
#include "support/program.h"
#include "support/random.h"
#include "support/test.h"

/* Reads `text` as a file, and gives its JSON or else its faults. */
static void read_as(buf *out, const char *name, str text)
{
    program p = program_open();
    program_write_bytes(&p, name, text);
    buf path = {0};
    buf_printf(&path, "%s/%s", p.folder, name);
    fault_list faults = {0};
    source file;
    if (source_read(&file, buf_cstr(&path), (str){0}, &faults) && !faults.count)
        json_write(out, file.root);
    for (size_t i = 0; i < faults.count; i++)
        fault_write_line(out, &faults.items[i]);
    source_free(&file);
    faults_free(&faults);
    buf_free(&path);
    program_close(&p);
}

static const struct {
    const char *name, *text, *want;
} readings[] = {
    {"YAML 1.1 words stay text", "[no, on, y, 1_000, 12:30]",
     "[\"no\",\"on\",\"y\",\"1_000\",\"12:30\"]"},
    {"core words", "[True, FALSE, ~, Null, '~']", "[true,false,null,null,\"~\"]"},
    {"numbers keep their digits", "- 1.10\n- 123456789012345678901234567890\n- 1E2",
     "[1.10,123456789012345678901234567890,1E2]"},
    {"numbers that JSON spells otherwise", "[+5, !!int 007, .5, 2., 0x1F, 0o17, -.5e1]",
     "[5,7,0.5,2.0,31,15,-0.5e1]"},
    {"almost numbers", "[1.2.3, 1e, ., 0x, +]", "[\"1.2.3\",\"1e\",\".\",\"0x\",\"+\"]"},
    {"tags", "[!!str 1, !!int '2', ! 3]", "[\"1\",2,\"3\"]"},
    {"keys are text", "1: a\ntrue: b", "{\"1\":\"a\",\"true\":\"b\"}"},
    {"a NUL survives", "a: \"x\\0y\"", "{\"a\":\"x\\u0000y\"}"},
    {"BOM and CRLF",
     "\xEF\xBB\xBF"
     "a: |\r\n  x\r\nb:\r\n",
     "{\"a\":\"x\\n\",\"b\":null}"},
    {"aliases", "a: &x [1]\nb: *x", "{\"a\":[1],\"b\":[1]}"},
    {"a merge yields to own keys", "a: &x {p: 1, q: 2}\nb: {<<: [*x, {r: 3, q: 4}], p: 5}",
     "{\"a\":{\"p\":1,\"q\":2},\"b\":{\"p\":5,\"q\":2,\"r\":3}}"},
    {"JSON that libyaml refuses", "{\"a\"\n:\"\\ud83d\\ude00\"}", "{\"a\":\"\\ud83d\\ude00\"}"},
};

START_TEST(yaml_is_read_exactly)
{
    buf got = {0};
    read_as(&got, "p.yaml", str_of(readings[_i].text));
    assert_text(readings[_i].name, buf_str(&got), readings[_i].want);
    buf_free(&got);
}
END_TEST

static const struct {
    const char *name, *file, *text, *want;
} refusals[] = {
    {"repeated key", "p.yaml", "é: 1\nb: {é: 1, é: 2}", ":2:11: the key \"é\" is given twice"},
    {"second document", "p.yaml", "a: 1\n---\nb: 2", ":2:1: a second document"},
    {"unknown tag", "p.yaml", "a: !important thing", ":1:4: unknown tag"},
    {"stray anchor", "p.yaml", "a: &more text", ":1:4: warning: &more"},
    {"comment eats a reference", "p.yaml", "a: Order #${id} is late", ":1:10: warning:"},
    {"reference in flow style", "p.yaml", "a: {b: ${x}}", "quote it: \"${...}\""},
    {"list type", "p.yaml", "type: []string", "quote it: \"[]string\""},
    {"colon in text", "p.yaml", "a: Note: this", "quote the whole text"},
    {"alias to itself", "p.yaml", "&a [*a]", "*a is inside"},
    {"unknown alias", "p.yaml", "a: *.txt", ":1:"},
    {"infinity", "p.yaml", "a: -.inf", ":1:4: JSON has no such number"},
    {"map as a key", "p.yaml", "a: {{x}}", "a key must be text"},
    {"merge of text", "p.yaml", "<<: x", "takes a map"},
    {"empty", "p.yaml", "# nothing\n", "the file is empty"},
    {"Latin-1", "p.yaml", "a: 1\nb: caf\xE9", ":2:7: the next byte is not valid UTF-8"},
    {"JSON is strict", "p.json", "{\n\"a\": 1,\n}", "p.json:"},
    {"alias bomb", "p.yaml",
     "a: &a [x,x,x,x,x,x,x,x,x]\nb: &b [*a,*a,*a,*a,*a,*a,*a,*a,*a]\n"
     "c: &c [*b,*b,*b,*b,*b,*b,*b,*b,*b]\nd: &d [*c,*c,*c,*c,*c,*c,*c,*c,*c]\n"
     "e: &e [*d,*d,*d,*d,*d,*d,*d,*d,*d]\nf: &f [*e,*e,*e,*e,*e,*e,*e,*e,*e]\n"
     "g: [*f,*f,*f,*f,*f,*f,*f,*f,*f]",
     "with its aliases written out"},
};

START_TEST(what_would_be_lost_is_told)
{
    buf got = {0};
    read_as(&got, refusals[_i].file, str_of(refusals[_i].text));
    assert_contains(refusals[_i].name, buf_str(&got), refusals[_i].want);
    buf_free(&got);
}
END_TEST

START_TEST(deep_nesting_is_refused)
{
    buf text = {0}, got = {0};
    for (int i = 0; i < 100000; i++)
        buf_putc(&text, '[');
    read_as(&got, "p.yaml", buf_str(&text));
    assert_contains("brackets", buf_str(&got), "nested over 128 deep");
    buf_free(&text);
    buf_free(&got);
}
END_TEST

START_TEST(utf16_is_converted)
{
    buf got = {0};
    read_as(&got, "p.yaml",
            STR("\xFF\xFE"
                "a\0:\0 \0\xE9\0"));
    assert_text("UTF-16", buf_str(&got), "{\"a\":\"é\"}");
    buf_free(&got);
}
END_TEST

START_TEST(json_is_untouched_under_either_name)
{
    uint64_t seed = (uint64_t)_i;
    buf text = {0}, got = {0};
    random_object(&text, &seed, 4);
    read_as(&got, _i % 2 ? "p.yaml" : "p.json", buf_str(&text));
    assert_json("random", buf_str(&got), buf_cstr(&text));
    buf_free(&text);
    buf_free(&got);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, yaml_is_read_exactly, readings);
    add_table_test(tests, what_would_be_lost_is_told, refusals);
    tcase_add_test(tests, deep_nesting_is_refused);
    tcase_add_test(tests, utf16_is_converted);
    tcase_add_loop_test(tests, json_is_untouched_under_either_name, 0, 20);
}
