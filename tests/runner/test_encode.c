/* Templates, rendered with no host: a value stays text in its place. */
#include "runner/render.h"
#include "support/test.h"

#include <stdlib.h>

enum {
    URL = TENON_PORT_URL,
    PATH = TENON_PORT_PATH,
    HEADERS = TENON_PORT_HEADERS,
    COMMAND = TENON_PORT_ARGUMENTS,
};

/* JSON is written with single quotes. `x` is both ${args.x} and ${item.x}. */
static const struct {
    const char *name;
    uint32_t flags;
    const char *written, *x;
    const char *want; /* after "!", part of the error */
} cases[] = {
    {"keeps the type", 0, "'${args.x}'", "[1.10]", "[1.10]"},
    {"becomes text", 0, "'<${args.x}>'", "{'a': 'b'}", "'<{\\'a\\':\\'b\\'}>'"},
    {"is not expanded again", 0, "'a ${args.x}'", "'${env.HOME}'", "'a ${env.HOME}'"},
    {"escaped opening", 0, "{'$${k}':'$${a} $ {b} $$${c}'}", "0", "{'${k}':'${a} $ {b} $${c}'}"},
    {"paths", 0, "'${ args.x[1][\\'a b\\'] }'", "[0,{'a b':2}]", "2"},
    {"first present", 0, "'${args.no ?? args.x ?? 5}'", "false", "false"},
    {"null is not present", 0, "'${args.x ?? \\'}\\'}'", "null", "'}'"},
    {"absent", 0, "{'a':'${args.no}','b':['${args.no}']}", "0", "{'b':[null]}"},
    {"absent in text", 0, "'a ${args.no}'", "0", "!${args.no ?? \"\"}"},
    {"null in text", 0, "'a ${args.x}'", "null", "!is null"},

    {"segment", URL, "'http://h/a/${args.x}'", "'b/../é?#'", "'http://h/a/b%2F..%2F%C3%A9%3F%23'"},
    {"query", URL, "'http://h/?q=${args.x}&p=/'", "'a&b=c d'", "'http://h/?q=a%26b%3Dc%20d&p=/'"},
    {"empty query", URL, "'http://h/?q=/${args.x}'", "''", "'http://h/?q=/'"},
    {"dots", URL, "'http://h/a/${args.x}/b'", "'..'", "!path empty"},
    {"dots by halves", URL, "'http://h/a/.${args.x}?q'", "'.'", "!path empty"},
    {"dots before a line break", URL, "'http://h/a/${args.x}\\n'", "'..'", "!path empty"},
    {"nothing before a line break", URL, "'http://h/a/${args.x} \\n'", "''", "!path empty"},
    {"a block", URL, "' ${item.x}/a\\n'", "'http://h\\n'", "'http://h/a'"},
    {"null segment", URL, "'http://h/${args.x}'", "null", "!is null"},
    {"empty segment", URL, "'http://h/a/${args.x}'", "''", "!path empty"},
    {"dots in a name", URL, "'http://h/${args.x}.json'", "'..'", "'http://h/...json'"},
    {"base", URL, "'${item.x}/a'", "'http://h/v1/'", "'http://h/v1/a'"},
    {"runs on from the host", URL, "'http://h.example${args.x}'", "'.other.example'", "!host"},
    {"runs on from a base", URL, "'${env.BASE}${args.x}'", "'@other.example'", "!host"},
    {"label", URL, "'http://${args.x}.h.example/'", "'eu'", "'http://eu.h.example/'"},
    {"leaves its label", URL, "'http://${args.x}.h.example/'", "'other.example/'", "!host"},
    {"port", URL, "'http://h:${args.x}/'", "80", "'http://h:80/'"},
    {"leaves the port", URL, "'http://h:${args.x}/'", "'1@other.example'", "!host"},
    {"password", URL, "'http://u:${args.x}@h/'", "'a/@'", "'http://u:a%2F%40@h/'"},

    {"header", HEADERS, "{'a':'${args.x}','b':'${args.no}'}", "7", "{'a':'7'}"},
    {"null header", HEADERS, "{'a':'${args.x}','b':null,'c':'1'}", "null", "{'c':'1'}"},
    {"null constant", HEADERS, "{'b':null}", "0", "{}"},
    {"null among headers", HEADERS, "'${args.x}'", "{'a':null,'b':1}", "{'b':'1'}"},
    {"null in a header", HEADERS, "{'a':'Bearer ${args.x}'}", "null", "!is null"},
    {"line break", HEADERS, "{'a':'Bearer ${args.x}'}", "'k\\r\\nX: y'", "!line break"},

    {"below the folder", PATH, "'logs/${args.x}'", "'a/b..c'", "'logs/a/b..c'"},
    {"the author may go up", PATH, "'../logs/${item.x}'", "'a'", "'../logs/a'"},
    {"goes up", PATH, "'logs/${item.x}'", "'a/../../b'", "!leave the folder"},
    {"goes up by halves", PATH, "'logs/${item.x}./b'", "'.'", "!leave the folder"},
    {"an item names the folder", PATH, "'${item.x}/a'", "'/data/..'", "'/data/../a'"},
    {"a model does not", PATH, "'${args.x}'", "'/data'", "!leave the folder"},
    {"null name", PATH, "'logs/${item.x}'", "null", "!is null"},
    {"empty folder", PATH, "'${args.x}/a'", "''", "!another folder"},
    {"attachments", PATH | URL,
     "[{'path':'d/${args.x}','url':'http://h/${args.x}','data':'${args.x}'}]", "'a b'",
     "[{'path':'d/a b','url':'http://h/a%20b','data':'a b'}]"},

    {"one argument", COMMAND, "['p','${args.x}']", "['a','b']", "['p','[\\'a\\',\\'b\\']']"},
    {"option", COMMAND, "['p','${args.x}']", "'-rf'", "!for an option"},
    {"option from a row", COMMAND, "['p','${item.x}']", "'-rf'", "!for an option"},
    {"a row's negative number", COMMAND, "['p','${item.x}']", "-1.5", "['p','-1.5']"},
    {"negative number", COMMAND, "['p','${args.no ?? \\'\\'}${args.x}']", "-5", "!for an option"},
    {"after two dashes", COMMAND, "['p','--','${args.x}']", "'-rf'", "['p','--','-rf']"},
    {"an option's value", COMMAND, "['p','--n=${args.x}']", "'-5'", "['p','--n=-5']"},
    {"null argument", COMMAND, "['p','${args.x}']", "null", "!is null"},
    {"up from a folder", COMMAND, "['p','logs/${args.x}']", "'../a'", "!leave the folder"},
    {"up after two dashes", COMMAND, "['p','--','-d=a/${item.x}']", "'b/..'", "!leave the folder"},
    {"dots in free text", COMMAND, "['p','-m=${args.x}']", "'a/../b'", "['p','-m=a/../b']"},
    {"a whole command", COMMAND, "'${item.x}'", "['ls','-l']", "['ls','-l']"},
    {"absent argument", COMMAND, "['p','${args.no}']", "0", "!has no value"},
};

static str with_double_quotes(arena *memory, const char *text)
{
    str copy = arena_copy(memory, str_of(text));
    for (char *at = (char *)copy.ptr; (at = strchr(at, '\''));)
        *at = '"';
    return copy;
}

START_TEST(values_stay_in_their_place)
{
    setenv("BASE", "http://h.example", 1);
    arena memory = {0};
    fault_list faults = {0};
    buf values = {0}, got = {0};
    source file = {.faults = &faults, .text = with_double_quotes(&memory, cases[_i].written)};
    file.root = json_read(&file.doc, file.text, JSON_STRICT);
    reference_list list = {.source = &file, .memory = &memory};
    const template *t = template_compile(&list, file.root, cases[_i].flags);
    ck_assert_msg(t && !faults.count, "%s: does not compile", cases[_i].name);

    frame view = {0};
    buf_printf(&values, "{\"x\":%s}", with_double_quotes(&memory, cases[_i].x).ptr);
    ck_assert_int_eq(json_load(&view.args, &memory, buf_str(&values), NULL), TENON_OK);
    view.item = view.args;
    tenon_error err = {0};
    render(&got, t, &view, &err);
    if (cases[_i].want[0] == '!') {
        assert_contains(cases[_i].name, str_of(err.message), cases[_i].want + 1);
    } else {
        assert_text(cases[_i].name, str_of(err.message), "");
        assert_text(cases[_i].name, buf_str(&got), with_double_quotes(&memory, cases[_i].want).ptr);
    }
    buf_free(&values);
    buf_free(&got);
    source_free(&file);
    faults_free(&faults);
    arena_free(&memory);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, values_stay_in_their_place, cases);
}
