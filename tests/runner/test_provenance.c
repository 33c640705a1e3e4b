/* A string fares the same whether it is written where it is used or built some steps before. */
#include "json/json.h"
#include "support/program.h"
#include "support/server.h"
#include "support/test.h"

#include <stdlib.h>

/* USE stands for the string, which is WRITTEN. Its node is `end`, which gives `got`. */
static const struct {
    const char *node, *written, *got;
} places[] = {
    {"uses: http/request, with: {url: USE}", "\"${env.SERVER}/é/${item}?q=${item}\"", "body"},
    {"uses: http/request, with: {url: USE}", "\" ${env.SERVER}/a/${item}\\n\"", "body"},
    {"uses: file/read, with: {path: USE}", "\"logs/${item}\"", "content"},
    {"uses: process/run, with: {command: [echo, USE]}", "\"logs/${item}\"", "stdout"},
    {"uses: process/run, with: {command: USE}", "[echo, \"-x=${item}\", \"${item}\"]", "stdout"},
};

/* Each is the file route.yaml, which gets the string as `s`. */
static const char *const routes[] = {
    "nodes: {end: {NODE}}",
    "inputs: [{name: before, type: string, default: x}, {name: s, type: any}]\n"
    "nodes: {end: {NODE}}",
    "nodes: {a: {uses: core/value, with: {value: {x: [1, '${inputs.s}'], y: '${inputs}'}}},\n"
    "  b: {uses: ./same.yaml, forEach: '${a.value.x}', with: {v: '${item}'}}, end: {NODE}}",
};
static const char *const uses[] = {"'${inputs.s}'", "'${inputs.s}'", "'${b.v[1]}'"};

static const char values[] =
    "{\"values\":[\"a\",\"..\",\"\",\"../secret\",\"../admin?x=1\",\"a \\\"\\u00e9\\\\\",\"-n\","
    "\"a/../../secret\",7,null]}";

static server_reply echo_target(const server_request *request, void *user)
{
    (void)user;
    return (server_reply){.body = request->target.ptr};
}

static void add_replacing(buf *out, const char *text, const char *word, const char *with)
{
    const char *at = strstr(text, word);
    buf_printf(out, "%.*s%s%s", (int)(at - text), text, with, at + strlen(word));
}

START_TEST(a_string_is_encoded_where_it_is_used)
{
    server *s = server_start_with(echo_target, NULL);
    setenv("SERVER", server_url(s), 1);
    program p = program_open();
    program_write(&p, "logs/a", "log");
    program_write(&p, "secret", "hidden");
    program_write(&p, "same.yaml", "nodes: {}\noutputs: {v: '${inputs.v}'}");
    buf text = {0}, node = {0}, direct = {0};
    add_replacing(&node, places[_i].node, "USE", places[_i].written);
    buf_printf(&text,
               "nodes: {end: {forEach: '${inputs.values}', onError: continue, %s}}\n"
               "outputs: {got: '${end.%s}'}",
               buf_cstr(&node), places[_i].got);
    program_write(&p, "p.yaml", buf_cstr(&text));
    PROGRAM_RUN(&p, "run", "p.yaml", "--input", values);
    assert_exit("direct", &p, 0);
    buf_add(&direct, buf_str(&p.out));
    assert_contains("one passes", buf_str(&direct), "{\"got\":[\"");
    assert_contains("one is refused", buf_str(&direct), "null");

    text.len = 0;
    buf_printf(&text,
               "nodes: {end: {forEach: '${inputs.values}', onError: continue, uses: ./route.yaml, "
               "with: {s: %s}}}\noutputs: {got: '${end.got}'}",
               places[_i].written);
    program_write(&p, "p.yaml", buf_cstr(&text));
    for (size_t route = 0; route < COUNT(routes); route++) {
        text.len = node.len = 0;
        add_replacing(&node, places[_i].node, "USE", uses[route]);
        add_replacing(&text, routes[route], "NODE", buf_cstr(&node));
        buf_printf(&text, "\noutputs: {got: '${end.%s}'}", places[_i].got);
        program_write(&p, "route.yaml", buf_cstr(&text));
        PROGRAM_RUN(&p, "run", "p.yaml", "--input", values);
        assert_text(buf_cstr(&text), buf_str(&p.out), buf_cstr(&direct));
    }
    buf_free(&text);
    buf_free(&node);
    buf_free(&direct);
    program_close(&p);
    server_stop(s);
}
END_TEST

static const struct {
    const char *first, *second, *x, *want;
} joined[] = {
    {"${env.SERVER}/a/${inputs.x}", "${a.value}/${inputs.x}", "b/c", "/a/b%2Fc/b%2Fc"},
    {"${env.SERVER}/${inputs.x}/", "${a.value}/c", "b", "/b/c"},
    {"a&${inputs.x}", "${env.SERVER}/?q=${a.value}", "b c", "/?q=a%26b%20c"},
};

START_TEST(only_an_opening_string_keeps_its_parts)
{
    server *s = server_start_with(echo_target, NULL);
    setenv("SERVER", server_url(s), 1);
    program p = program_open();
    buf text = {0};
    buf_printf(&text,
               "inputs: [{name: x, type: string, default: '%s'}]\n"
               "nodes: {a: {uses: core/value, with: {value: '%s'}}, "
               "get: {uses: http/request, with: {url: '%s'}}}\noutputs: {got: '${get.body}'}",
               joined[_i].x, joined[_i].first, joined[_i].second);
    program_write(&p, "p.yaml", buf_cstr(&text));
    PROGRAM_RUN(&p, "run", "p.yaml");
    text.len = 0;
    json_write_string(&text, str_of(joined[_i].want));
    assert_json_at(joined[_i].second, buf_str(&p.out), "/got", buf_cstr(&text));
    buf_free(&text);
    program_close(&p);
    server_stop(s);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_string_is_encoded_where_it_is_used, places);
    add_table_test(tests, only_an_opening_string_keeps_its_parts, joined);
}
