#include "json/json.h"
#include "support/program.h"
#include "support/server.h"
#include "support/test.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define VALUE(id, more, value) "  " id ": {uses: core/value, " more " with: {value: " value "}}\n"
#define WHEN(id, lines) VALUE(id, "when: {" lines "},", id)
#define READ(id, more, path) "  " id ": {uses: file/read, " more " with: {path: " path "}}\n"
#define GET(id, more, path)                                                                        \
    "  " id ": {uses: http/request, " more " with: {url: '${env.SERVER}" path "'}}\n"

/* Each runs with these inputs, beside the files a.txt and lib/twice.yaml. */
static const char inputs[] =
    "{\"kind\":\"bug\",\"n\":2.0,\"names\":[\"a\",\"gone\",\"a\"],\"none\":[],"
    "\"nil\":null,\"five\":\"5\"}";

static const struct {
    const char *name, *nodes, *outputs, *pointer, *want;
} flows[] = {
    {"order comes from references",
     VALUE("b", "", "['${a.value.x}']") VALUE("a", "", "{x: '${inputs.n}'}"), "{b: '${b.value}'}",
     "/outputs", "{\"b\":[2.0]}"},
    {"branch and merge",
     VALUE("a", "when: {inputs.kind: idea},", "1")
         VALUE("b", "when: {inputs.kind: [bug, x], inputs.n: 2},", "2")
             VALUE("c", "", "'${a.value ?? b.value}'"),
     "{c: '${c.value}', a: '${a.value}', t: 'x${a.value}'}", "/outputs",
     "{\"c\":2,\"a\":null,\"t\":null}"},
    {"a schema as a condition", VALUE("a", "when: {inputs.n: {minimum: 3}},", "1"), "{}",
     "/nodes/a", "{\"status\":\"skipped\"}"},
    {"a schema passes only what it looks at",
     WHEN("a", "inputs.nil: {minimum: 100}") WHEN("b", "inputs.five: {minimum: 100}")
         WHEN("c", "inputs.five: {anyOf: [{minimum: 100}, {const: x}]}")
             WHEN("d", "inputs: {properties: {nil: {minimum: 100}}}")
                 WHEN("e", "inputs.nil: {not: {type: 'null'}}")
                     WHEN("f", "inputs.five: {not: {minimum: 100}}"),
     "{ran: '${a.value ?? b.value ?? c.value ?? d.value ?? e.value ?? f.value}'}", "/outputs/ran",
     "null"},
    {"and what it names",
     WHEN(
         "a",
         "inputs.nil: {type: [number, 'null'], minimum: 100}, inputs.absent: {enum: [null]}, "
         "inputs.n: {not: {const: x}}, inputs.gone: {not: {const: x}}, inputs.none: {maxItems: 0}"),
     "{ran: '${a.value}'}", "/outputs/ran", "\"a\""},
    {"a condition on an error",
     READ("ok", "onError: continue,", "a.txt") READ("bad", "onError: continue,", "gone")
         WHEN("a", "ok.error: null") WHEN("b", "bad.error: null") WHEN("c", "bad.content: null")
             WHEN("d", "b.value: null"),
     "{ran: ['${a.value}', '${b.value}', '${c.value}', '${d.value}']}", "/outputs/ran",
     "[\"a\",null,\"c\",null]"},
    {"a reference as a condition",
     VALUE("a", "when: {'inputs.names[0]': '${inputs.names[2]}'},", "1"), "{}", "/nodes/a",
     "{\"status\":\"success\",\"value\":1}"},
    {"skipping spreads",
     VALUE("a", "when: {inputs.absent: 1},", "1") VALUE("b", "", "'${a.value}'")
         VALUE("c", "needs: [b],", "1"),
     "{}", "/nodes/c/status", "\"skipped\""},
    {"inputs outlast the first node",
     VALUE("a", "", "1") VALUE("b", "needs: a,", "'${inputs.kind}'"), "{b: '${b.value}'}",
     "/outputs/b", "\"bug\""},
    {"an error is handled",
     READ("a", "onError: continue,", "gone") VALUE("b", "", "'${a.error.node}'")
         VALUE("c", "", "'${a.content}'"),
     "{b: '${b.value}', c: '${c.value}'}", "/outputs", "{\"b\":\"a\",\"c\":null}"},
    {"no error, no handler",
     READ("a", "onError: continue,", "a.txt") VALUE("b", "", "'x ${a.error.code}'"), "{}",
     "/nodes/b/status", "\"skipped\""},
    {"an error stops the run", READ("a", "", "gone") VALUE("b", "needs: a,", "1"), "{}",
     "/nodes/b/status", "\"skipped\""},
    {"absent in text", VALUE("a", "", "'x ${inputs.absent}'"), "{}", "/error/code",
     "\"invalid_input\""},
    {"forEach", VALUE("a", "forEach: '${inputs.names}',", "'<${item}>'"), "{a: '${a.value}'}",
     "/outputs/a", "[\"<a>\",\"<gone>\",\"<a>\"]"},
    {"forEach of nothing", VALUE("a", "forEach: '${inputs.none}',", "1"), "{a: '${a.value}'}",
     "/outputs/a", "[]"},
    {"forEach of no list", VALUE("a", "forEach: '${inputs.kind}',", "1"), "{}", "/error/node",
     "\"a\""},
    {"a condition on the item", VALUE("a", "forEach: [1, 2], when: {item: 2},", "'${item}'"),
     "{a: '${a.value}'}", "/outputs/a", "[null,2]"},
    {"a gap stays a gap",
     VALUE("a", "forEach: [1, 2], when: {item: 2},", "'${item}'")
         VALUE("b", "", "{l: '${a.value}'}") VALUE("c", "forEach: '${b.value.l}',", "'n${item}'")
             VALUE("d", "forEach: '${c.value}',", "'<${item ?? 0}>'"),
     "{c: '${c.value}', d: '${d.value}'}", "/outputs",
     "{\"c\":[null,\"n2\"],\"d\":[\"<0>\",\"<n2>\"]}"},
    {"a null that was given is no gap", VALUE("a", "forEach: ['${inputs.nil}'],", "'n${item}'"),
     "{}", "/error/code", "\"invalid_input\""},
    {"errors are always a list",
     READ("a", "forEach: [a.txt], onError: continue,", "'${item}'") VALUE("b", "", "'${a.error}'"),
     "{b: '${b.value}'}", "/outputs/b", "[null]"},
    {"an item fails", READ("a", "forEach: '${inputs.names}',", "'${item}.txt'"), "{}",
     "/error/node", "\"a\""},
    {"an item fails alone",
     READ("a", "forEach: '${inputs.names}', onError: continue,", "'${item}.txt'"),
     "{a: '${a.content}', e: ['${a.error[0]}', '${a.error[1].node}']}", "/outputs",
     "{\"a\":[\"top\",null,\"top\"],\"e\":[null,\"a\"]}"},
    {"a pipeline as a node", "  a: {uses: lib/twice.yaml, forEach: [1, 2], with: {n: '${item}'}}\n",
     "{a: '${a.pair}', b: '${a.text[0]}'}", "/outputs", "{\"a\":[[1,1],[2,2]],\"b\":\"below\"}"},
    {"a failure within it", "  a: {uses: lib/twice.yaml, with: {n: 1, file: gone}}\n", "{}",
     "/error/node", "\"a/read\""},
};

START_TEST(flows_take_their_course)
{
    program p = program_open();
    buf text = {0};
    buf_printf(&text, "nodes:\n%soutputs: %s", flows[_i].nodes, flows[_i].outputs);
    program_write(&p, "p.yaml", buf_cstr(&text));
    program_write(&p, "a.txt", "top");
    program_write(&p, "lib/a.txt", "below");
    program_write(
        &p, "lib/twice.yaml",
        "inputs: [{name: n, type: int}, {name: file, type: string, default: a.txt}]\n"
        "nodes:\n" READ("read", "", "'${inputs.file}'") "outputs: {pair: ['${inputs.n}', "
                                                        "'${inputs.n}'], text: '${read.content}'}");
    PROGRAM_RUN(&p, "run", "p.yaml", "--input", inputs, "--report");
    assert_exit(flows[_i].name, &p, str_starts(buf_str(&p.out), STR("{\"status\":\"error\"")));
    assert_json_at(flows[_i].name, buf_str(&p.out), flows[_i].pointer, flows[_i].want);
    buf_free(&text);
    program_close(&p);
}
END_TEST

/* /stall never answers, /fail fails, and /N gives N after a delay that falls as N grows. */
static server_reply reply_by_path(const server_request *request, void *user)
{
    (void)user;
    if (str_is(request->target, "/stall"))
        return (server_reply){.ending = SERVER_STALL};
    if (str_is(request->target, "/fail"))
        return (server_reply){.status = 404, .body = "{}", .delay_ms = 50};
    const char *number = request->target.ptr + 1;
    return (server_reply){.body = number, .delay_ms = 300 - 30 * (int)strtol(number, NULL, 10)};
}

static server *start(program *p, const char *text)
{
    server *s = server_start_with(reply_by_path, NULL);
    setenv("SERVER", server_url(s), 1);
    *p = program_open();
    program_write(p, "p.yaml", text);
    PROGRAM_START(p, "run", "p.yaml", "--report");
    return s;
}

START_TEST(items_run_side_by_side_within_their_bound)
{
    program p;
    server *s =
        start(&p, "nodes:\n" GET("a", "forEach: [1, 2, 3, 4, 5, 6], concurrency: 3,", "/${item}")
                      GET("b", "", "/0") "outputs: {a: '${a.body}'}");
    program_wait(&p);
    assert_json_at("in order", buf_str(&p.out), "/outputs/a", "[1,2,3,4,5,6]");
    assert_json_at("both statuses", buf_str(&p.out), "/nodes/b/statusOutput", "200");
    ck_assert_uint_eq(server_peak(s), 4);
    server_stop(s);
    program_close(&p);
}
END_TEST

START_TEST(a_failure_cancels_the_rest)
{
    program p;
    server *s = start(&p, "nodes:\n" GET("a", "onError: continue,", "/stall")
                              GET("b", "forEach: [stall, fail],", "/${item}"));
    program_wait(&p);
    assert_exit("run", &p, 1);
    assert_json_at("the first failure", buf_str(&p.out), "/error/code", "\"http_error\"");
    assert_contains("its item", buf_str(&p.out), "item 1: ");
    assert_json_at("the other", buf_str(&p.out), "/nodes/a/error/code", "\"cancelled\"");
    server_stop(s);
    program_close(&p);
}
END_TEST

START_TEST(ctrl_c_is_not_an_error_to_continue_from)
{
    program p;
    server *s = start(&p, "nodes:\n" GET("a", "onError: continue,", "/stall"));
    while (!server_request_count(s))
        usleep(5000);
    kill(p.pid, SIGINT);
    program_wait(&p);
    assert_exit("run", &p, 1);
    assert_json_at("code", buf_str(&p.out), "/error/code", "\"cancelled\"");
    server_stop(s);
    program_close(&p);
}
END_TEST

START_TEST(long_chains_and_lists_need_no_deep_stack)
{
    enum { NODES = 5000, ITEMS = 100000 };
    program p = program_open();
    buf text = {0};
    buf_puts(&text, "outputs: {end: '${n0.value}'}\nnodes:\n");
    for (int i = 0; i < NODES; i++)
        buf_printf(&text, VALUE("n%d", "", "'${n%d.value}'"), i, i + 1);
    buf_printf(&text, VALUE("n%d", "", "'${all.value[%d]}'"), NODES, ITEMS - 1);
    buf_puts(&text, "  all: {uses: core/value, with: {value: '${item}'}, forEach: [");
    for (int i = 0; i < ITEMS; i++)
        buf_printf(&text, "%d,\n    ", i);
    buf_puts(&text, "]}\n");
    program_write(&p, "p.yaml", buf_cstr(&text));
    PROGRAM_RUN(&p, "run", "p.yaml");
    assert_exit("run", &p, 0);
    assert_text("outputs", buf_str(&p.out), "{\"end\":99999}\n");
    buf_free(&text);
    program_close(&p);
}
END_TEST

START_TEST(large_values_are_searched_by_index)
{
    enum { SIZE = 300 };
    program p = program_open();
    buf text = {0}, given = {0}, want = {0};
    buf_puts(&given, "{\"even\":[");
    buf_puts(&want, "[");
    buf_puts(&text, "nodes:\n" VALUE("a", "forEach: '${b.value}', when: {item: '${inputs.even}'},",
                                     "'${item}'") "  b: {uses: core/value, with: {value: [");
    for (int i = 0; i < SIZE; i++) {
        buf_printf(&given, "%s%d.0", i ? "," : "", 2 * i);
        buf_printf(&text, "'${inputs.k%d}', ", i);
        json_write_comma(&want);
        buf_printf(&want, i % 2 ? "null" : "%d", i);
    }
    buf_puts(&given, "]");
    buf_puts(&text, "]}}\noutputs: {a: '${a.value}', last: [");
    for (int i = 0; i < SIZE; i++) {
        buf_printf(&given, ",\"k%d\":%d", i, i);
        buf_printf(&text, "'${inputs.even[%d]}', ", i + 1);
    }
    buf_puts(&given, "}");
    buf_puts(&want, "]");
    buf_puts(&text, "]}");
    program_write(&p, "p.yaml", buf_cstr(&text));
    PROGRAM_RUN(&p, "run", "p.yaml", "--input", buf_cstr(&given));
    assert_json_at("by name and value", buf_str(&p.out), "/a", buf_cstr(&want));
    assert_json_at("by position", buf_str(&p.out), "/last/298", "598.0");
    assert_json_at("past the end", buf_str(&p.out), "/last/299", "null");
    buf_free(&text);
    buf_free(&given);
    buf_free(&want);
    program_close(&p);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, flows_take_their_course, flows);
    tcase_add_test(tests, items_run_side_by_side_within_their_bound);
    tcase_add_test(tests, a_failure_cancels_the_rest);
    tcase_add_test(tests, ctrl_c_is_not_an_error_to_continue_from);
    tcase_add_test(tests, large_values_are_searched_by_index);
    tcase_add_test(tests, long_chains_and_lists_need_no_deep_stack);
}
