/* The limits of docs/limits.md, met by the real program with 1 GB of address space. */
#include "support/program.h"
#include "support/server.h"
#include "support/test.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { MIB = 1 << 20 };

/* `head`, then `count` of `unit`, `middle`, as many of `closer`, and `tail`. In a unit, each #
 * stands for its number and each + for the next. */
typedef struct big_text {
    const char *head, *unit;
    size_t count;
    const char *middle, *closer, *tail;
} big_text;

#define PROVIDER "providers: {p: {type: openai-compatible, model: m, baseUrl: '${env.URL}'}}\n"
#define NODE(type, with) "nodes: {a: {uses: " type ", with: {" with "}}}\n"
#define CHAT(with) PROVIDER NODE("ai/chat", "input: Hi, maxRepairs: 0, " with)
#define AGENT(with)                                                                                \
    PROVIDER "tools: {t: {uses: " with "}}\n" NODE("ai/agent", "input: Hi, maxIterations: 2")
#define READ(with) NODE("file/read", "path: data, " with)
#define GET NODE("http/request", "url: '${env.URL}'")
#define SAYS "{\"choices\":[{\"message\":{\"content\":\""
#define SAID "\"}}]}"
#define CALLS "{\"choices\":[{\"message\":{\"tool_calls\":["
#define CALL "{\"id\":\"c#\",\"function\":{\"name\":\"t\",\"arguments\":\"{}\"}}"
#define CALLED "]}}]}"
#define X16 "xxxxxxxxxxxxxxxx"

/* clang-format off */
static const struct limit {
    const char *row; /* how its row in the table starts */
    int exit_status;
    const char *words; /* in the report or the error */
    big_text pipeline, data, body, headers;
    int status;
    bool data_is_rows;
} limits[] = {
    {"A pipeline file | 64 MiB", 2, "64 MiB", .pipeline = {"nodes: {}\n#", X16, 4 * MIB}},
    {"YAML nesting | 128", 2, "128 deep", .pipeline = {"nodes: ", "[", 100000, "", "]"}},
    {"YAML values, with aliases written out | 2,000,000", 2, "aliases",
     .pipeline = {"a0: &a0 [x]\n", "a+: &a+ [*a#, *a#]\n", 60}},
    {"Pipelines that use pipelines | 32 deep", 2, "32 deep", .pipeline = {"nodes: {a: {uses: ./0.yaml}}"}},
    {"A message from an MCP server | 64 MiB", 2, "64 MiB",
     .pipeline = {"mcpServers: {s: {command: cat, args: [data, '-']}}\n" NODE("core/value", "value: 1")},
     .data = {"x", X16, 4 * MIB}},
    {"A row of a batch | 64 MiB", 1, "64 MiB", {"nodes: {}"}, {"{\"a\":\"", X16, 4 * MIB, "\"}\n"},
     .data_is_rows = true},

    {"JSON nesting | 256", 0, "success", {READ("format: json")}, .data = {"", "[", 250, "", "]"}},
    {"JSON nesting | 256", 1, "256 deep", {READ("format: json")}, .data = {"", "[", 257, "", "]"}},
    {"JSON values, keys included | 8,000,000", 1, "8,000,000", {READ("format: json")},
     .data = {"[", "0,", 8000000, "0]"}},
    {"A JSON text | 256 MiB", 1, "256 MiB",
     {"nodes: {a: {uses: file/read, with: {path: data}}, b: {uses: core/value, with: {value: '",
      "${a.content}", 100, "'}}}"}, .data = {"", X16, MIB}},
    {"A JSON text | 256 MiB", 1, "256 MiB",
     {"nodes: {a: {uses: file/read, with: {path: data}}, b: {uses: core/value, with: {value: [",
      "'${a.content}', ", 100, "]}}}"}, .data = {"", X16, MIB}},
    {"A file that a node reads | 64 MiB", 1, "64 MiB", {READ("")}, .data = {"x", X16, 4 * MIB}},
    {"Each output of a program | 64 MiB", 1, "64 MiB", .pipeline = {NODE("process/run", "command: ['yes']")}},

    {"A reply's body | 64 MiB", 0, "success", {CHAT("")}, .body = {SAYS, X16, 4 * MIB - 16, SAID}},
    {"A reply's body | 64 MiB", 1, "64 MiB", {CHAT("")}, .body = {SAYS, X16, 4 * MIB, SAID}},
    {"A streamed reply | 256 MiB", 1, "256 MiB", {CHAT("stream: true")},
     .body = {"\n", ":" X16 X16 X16 "xxxxxxxxxxxxxx\n", 4 * MIB}},
    {"One event of a stream | 64 MiB", 1, "limit_exceeded", {CHAT("stream: true")},
     .body = {"data: ", X16, 4 * MIB + 1}},
    {"A reply's headers | 512", 1, "512 headers", {GET}, .headers = {"", "A#: b\r\n", 513}},
    {"A request's headers | 128", 1, "128",
     .pipeline = {"nodes: {a: {uses: http/request, with: {url: '${env.URL}', headers: {", "a#: b, ", 129, "}}}}"}},
    {"Redirects | 10", 1, "10 redirects", {GET}, .headers = {"Location: /\r\n"}, .status = 302},
    {"A wait before a retry | 120 s", 1, "rate_limited", {CHAT("")},
     .headers = {"Retry-After: 121\r\n"}, .status = 429},

    {"JSON nesting | 256", 1, "limit_exceeded", {CHAT("outputSchema: {type: array}")},
     .body = {SAYS, "[", 1000000, "", "]", SAID}},
    {"JSON values, keys included | 8,000,000", 0, "success",
     {CHAT("outputSchema: {type: array, items: {type: integer}}")}, .body = {SAYS "[", "0,", 7999000, "0]" SAID}},
    {"JSON values, keys included | 8,000,000", 1, "schema_mismatch",
     {CHAT("outputSchema: {type: array, items: {type: object}}")}, .body = {SAYS "[", "0,", 7999000, "0]" SAID}},
    {"Tool calls in one reply | 4,096", 1, "4096", {AGENT("core/value, with: {value: 1}")},
     .body = {CALLS, CALL ",", 4096, CALL CALLED}},
    {"Tool calls run in one turn | 256", 1, "too many calls", {AGENT("core/value, with: {value: 1}")},
     .body = {CALLS, CALL ",", 256, CALL CALLED}},
    {"A tool's result, as the model sees it | 100,000 bytes", 1, "100000",
     {AGENT("file/read, with: {path: data}")}, {"", X16, 6251}, .body = {CALLS CALL CALLED}},
    {"Tool calls within tool calls, such as sub-agents | 8 deep", 1, "8 deep",
     {PROVIDER "nodes: {a: {uses: ai/agent, with: {input: Hi, beforeTurn: t0}}}\ntools:\n",
      "  t#: {uses: ai/agent, with: {input: Hi, beforeTurn: t+}}\n", 8,
      "  t8: {uses: core/value, with: {value: null}}"}, .body = {SAYS SAID}},

    {"Work for one `pattern` | 1,000,000 steps", 1, "limit_exceeded",
     {CHAT("outputSchema: {type: string, pattern: '^(a|aa)*$'}")}, .body = {SAYS "\\\"", "a", 100, "b\\\"" SAID}},
    {"A chain of `$ref` | 500", 2, "500",
     .pipeline = {"nodes: {}\ninputs: {$ref: 'urn:0', $defs: {", "d#: {$id: 'urn:#', $ref: 'urn:+'}, ", 600,
      "end: {$id: 'urn:600'}}}"}},
    {"Work for one value against a schema | 1,000,000 steps", 0, "success",
     {PROVIDER "nodes: {a: {uses: ai/chat, with: {input: Hi, outputMode: prompt, outputSchema: {$ref: 'urn:0', $defs: {",
      "d#: {$id: 'urn:#', allOf: [{$ref: 'urn:+'}, {$ref: 'urn:+'}]}, ", 60, "end: {$id: 'urn:60'}}}}}}"},
     .body = {SAYS "{}" SAID}},
    {"Subschemas within subschemas, for one value | 1,024", 1, "limit_exceeded",
     {CHAT("outputSchema: {allOf: [{allOf: [{allOf: [{allOf: [{items: {$ref: 'urn:a'}}]}]}]}], $id: 'urn:a'}")},
     .body = {SAYS, "[", 250, "", "]", SAID}},
};
/* clang-format on */

static void add_unit(buf *out, const char *unit, size_t number)
{
    for (; *unit; unit++) {
        if (*unit == '#' || *unit == '+')
            buf_add_uint(out, number + (*unit == '+'));
        else
            buf_putc(out, *unit);
    }
}

static str spell_out(buf *out, const big_text *text)
{
    str unit = str_of(text->unit);
    bool is_numbered = text->unit && strpbrk(text->unit, "#+");
    out->len = 0;
    buf_puts(out, text->head);
    for (size_t i = 0; i < text->count; i++) {
        if (is_numbered)
            add_unit(out, text->unit, i);
        else
            buf_add(out, unit);
    }
    buf_puts(out, text->middle);
    for (size_t i = 0; text->closer && i < text->count; i++)
        buf_puts(out, text->closer);
    buf_puts(out, text->tail);
    buf_cstr(out);
    return buf_str(out);
}

static void write_chain_of_files(const program *p)
{
    for (int i = 0; i < 32; i++) {
        char name[16], text[64];
        snprintf(name, sizeof name, "%d.yaml", i);
        snprintf(text, sizeof text, "nodes: {a: {uses: ./%d.yaml}}", i + 1);
        program_write(p, name, i < 31 ? text : "nodes: {}");
    }
}

/* A sanitizer reserves terabytes of address space, so under one there can be no cap. */
static void cap_memory(pid_t pid)
{
    const rlim_t cap = 1000 * 1000 * 1000;
    bool is_sanitized = dlsym(RTLD_DEFAULT, "__sanitizer_get_current_allocated_bytes");
    ck_assert(is_sanitized || prlimit(pid, RLIMIT_AS, &(struct rlimit){cap, cap}, NULL) == 0 ||
              errno == ESRCH);
}

START_TEST(past_a_limit_the_program_says_which)
{
    const struct limit *l = &limits[_i];
    buf text = {0}, headers = {0};
    program p = program_open();
    program_write_bytes(&p, "p.yaml", spell_out(&text, &l->pipeline));
    program_write_bytes(&p, l->data_is_rows ? "rows.jsonl" : "data", spell_out(&text, &l->data));
    write_chain_of_files(&p);
    server_reply reply = {l->status, .headers = spell_out(&headers, &l->headers).ptr,
                          .body = spell_out(&text, &l->body).ptr, .chunk = MIB};
    server *s = server_start(&reply, 1);
    setenv("URL", server_url(s), 1);

    if (l->data_is_rows)
        PROGRAM_START(&p, "batch", "p.yaml", "--rows", "rows.jsonl");
    else
        PROGRAM_START(&p, "run", "p.yaml", "--report");
    cap_memory(p.pid);
    program_wait(&p);
    assert_exit(l->row, &p, l->exit_status);
    buf_add(&p.out, buf_str(&p.err));
    assert_contains(l->row, buf_str(&p.out), l->words);
    server_stop(s);
    program_close(&p);
    buf_free(&text);
    buf_free(&headers);
}
END_TEST

START_TEST(the_manual_states_each_limit_that_is_tested)
{
    buf page = {0};
    FILE *file = fopen(SOURCE_DIR "/docs/limits.md", "r");
    ck_assert_ptr_nonnull(file);
    for (int c; (c = getc(file)) != EOF;)
        buf_putc(&page, (char)c);
    fclose(file);
    for (size_t i = 0; i < COUNT(limits); i++)
        assert_contains("docs/limits.md", buf_str(&page), limits[i].row);
    buf_free(&page);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, past_a_limit_the_program_says_which, limits);
    tcase_add_test(tests, the_manual_states_each_limit_that_is_tested);
}
