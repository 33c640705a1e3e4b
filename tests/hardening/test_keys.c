/* A planted key comes back from the server in every way, and must show up nowhere. */
#include "support/program.h"
#include "support/server.h"
#include "support/test.h"

#include <glob.h>
#include <stdlib.h>

#define CORE "7fQ2planted9Zk41"
#define KEY "sk-a/b+" CORE "=="
#define SAYS(text) "{\"choices\":[{\"message\":{\"content\":\"" text "\"}}]}"
#define DELTA(text) "data: {\"choices\":[{\"delta\":{\"content\":\"" text "\"}}]}\n\n"
#define FIELDS ", outputSchema: [{name: n, type: int, required: true}]"

static const struct {
    const char *name, *inputs;
    server_reply reply;
    int exit_status;
} echoes[] = {
    {"in a 401", "", {401, .body = "{\"error\":{\"message\":\"Bad key " KEY "\"}}"}, 1},
    {"in a page", "", {502, .headers = "Retry-After: 0\r\n", .body = "<p>Bearer " KEY "</p>"}, 1},
    {"with its slash escaped", "", {400, .body = "{\"error\":\"sk-a\\/b+" CORE "==\"}"}, 1},
    {"with \\u escapes",
     "",
     {400, .body = "{\"error\":\"sk-a/b\\u002B" CORE "\\u003d\\u003d\"}"},
     1},
    {"percent-encoded", "", {404, .body = "no /v1?key=sk-a%2Fb%2B" CORE "%3D%3D here"}, 1},
    {"in a redirect", "", {307, .headers = "Location: /v2?key=" KEY "\r\n", .body = KEY}, 1},
    {"in an error inside a 200",
     "",
     {.body = "{\"error\":{\"code\":401,\"message\":\"" KEY "\"}}"},
     1},
    {"in a reply that is cut off", "", {.body = "{\"a\":\"" KEY, .ending = SERVER_CUT}, 1},
    {"in the answer", "", {.body = SAYS("It is " KEY)}, 0},
    {"in an invalid answer", FIELDS, {.body = SAYS("{\\\"n\\\":\\\"" KEY "\\\"}")}, 1},
    {"in a stream, a byte at a time",
     ", stream: true",
     {.body = DELTA(KEY) "data: [DONE]\n\n", .chunk = 1},
     0},
    {"in a tool call",
     ", maxIterations: 2",
     {.body = "{\"choices\":[{\"message\":{\"tool_calls\":[{\"id\":\"" KEY "\",\"function\":"
              "{\"name\":\"note\",\"arguments\":\"{\\\"text\\\":\\\"" KEY "\\\"}\"}}]}}]}"},
     1},
};

static const char *const credentials[] = {
    "apiKey: '${env.PLANTED}'",
    "apiKey: '" KEY "'",
    "headers: {Authorization: 'Bearer ${env.PLANTED}'}",
};

/* Standard output and error are files of the folder too. */
static void assert_no_key(const char *what, program *p)
{
    buf pattern = {0}, text = {0};
    glob_t found;
    buf_printf(&pattern, "%s/{.std*,kept*}", p->folder);
    ck_assert(glob(buf_cstr(&pattern), GLOB_BRACE, NULL, &found) == 0 && found.gl_pathc >= 2);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *name = strrchr(found.gl_pathv[i], '/') + 1;
        program_read(&text, p, name);
        ck_assert_msg(!str_find(buf_str(&text), STR(CORE)), "%s: the key is in %s", what, name);
    }
    globfree(&found);
    buf_free(&pattern);
    buf_free(&text);
}

START_TEST(a_key_that_a_server_echoes_is_written_nowhere)
{
    const char *name = echoes[_i].name;
    server *s = server_start(&echoes[_i].reply, 1);
    setenv("PLANTED", KEY, 1);
    for (size_t i = 0; i < COUNT(credentials); i++) {
        program p = program_open();
        buf file = {0};
        buf_printf(&file,
                   "providers: {p: {type: openai-compatible, model: m, baseUrl: '%s', "
                   "maxRetries: %d, %s}}\n"
                   "tools: {note: {uses: core/value, parameters: [{name: text, type: string}], "
                   "with: {value: '${args.text}'}}}\n"
                   "nodes: {a: {uses: ai/agent, with: {input: Hi%s}}}\n"
                   "outputs: {a: '${a.output}', messages: '${a.messages}'}\n",
                   server_url(s), echoes[_i].reply.status == 502, credentials[i],
                   echoes[_i].inputs);
        program_write(&p, "p.yaml", buf_cstr(&file));
        program_write(&p, "rows.jsonl", "{}\n");
        size_t first = server_request_count(s);
        PROGRAM_RUN(&p, "run", "p.yaml", "--report", "--events", "--record", "kept.json");
        assert_exit(name, &p, echoes[_i].exit_status);
        assert_text(name, server_header(server_request_at(s, first), "Authorization"),
                    "Bearer " KEY);
        assert_no_key(name, &p);
        PROGRAM_RUN(&p, "batch", "p.yaml", "--rows", "rows.jsonl", "--journal", "kept.db");
        assert_exit(name, &p, echoes[_i].exit_status);
        assert_no_key(name, &p);
        program_close(&p);
        buf_free(&file);
    }
    server_stop(s);
}
END_TEST

static const struct {
    const char *name, *provider;
} slips[] = {
    {"as the type", "{type: '${env.PLANTED}'}"},
    {"as the address", "{type: openai-compatible, model: m, baseUrl: '${env.PLANTED}'}"},
    {"as a number", "{type: openai, maxRetries: '${env.PLANTED}'}"},
    {"written out, beside a fault", "{type: opnai, apiKey: '" KEY "'}"},
    {"written out, under a wrong name", "{type: openai, api_key: '" KEY "'}"},
};

START_TEST(a_fault_in_the_file_does_not_show_the_key)
{
    program p = program_open();
    buf file = {0};
    setenv("PLANTED", KEY, 1);
    buf_printf(&file, "providers:\n  p: %s\nnodes: {}\n", slips[_i].provider);
    program_write(&p, "p.yaml", buf_cstr(&file));
    PROGRAM_RUN(&p, "check", "p.yaml");
    assert_exit(slips[_i].name, &p, 2);
    assert_no_key(slips[_i].name, &p);
    program_close(&p);
    buf_free(&file);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_key_that_a_server_echoes_is_written_nowhere, echoes);
    add_table_test(tests, a_fault_in_the_file_does_not_show_the_key, slips);
}
