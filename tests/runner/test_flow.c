#include "support/program.h"
#include "support/server.h"
#include "support/test.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define VALUE(id, more, value) "  " id ": {uses: core/value, " more " with: {value: " value "}}\n"
#define READ(id, more, path) "  " id ": {uses: file/read, " more " with: {path: " path "}}\n"
#define GET(id, more, path)                                                                        \
    "  " id ": {uses: http/request, " more " with: {url: '${env.SERVER}" path "'}}\n"

/* Each runs with these inputs, beside the files a.txt and lib/twice.yaml. */
static const char inputs[] =
    "{\"kind\":\"bug\",\"n\":2.0,\"names\":[\"a\",\"gone\",\"a\"],\"none\":[]}";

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

void add_tests(TCase *tests)
{
    add_table_test(tests, flows_take_their_course, flows);
    tcase_add_test(tests, items_run_side_by_side_within_their_bound);
    tcase_add_test(tests, a_failure_cancels_the_rest);
    tcase_add_test(tests, ctrl_c_is_not_an_error_to_continue_from);
    tcase_add_test(tests, long_chains_and_lists_need_no_deep_stack);
}
