/* The reference servers. The script `official` installs them in $MCP_SERVERS, and runs this. */
#include "scripted_model.h"
#include "support/program.h"
#include "support/test.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define EVERYTHING "node_modules/@modelcontextprotocol/server-everything/dist/index.js"
#define FILESYSTEM "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"
#define LOCAL(script, argument)                                                                    \
    "{command: node, args: ['${env.MCP_SERVERS}/" script "', " argument "]}"
#define REMOTE "{url: '${env.MCP_URL}'}"
#define ECHO                                                                                       \
    {                                                                                              \
        "s__echo", "{\"message\":\"caf\\u00e9\\n\"}"                                               \
    }
#define DONE                                                                                       \
    {                                                                                              \
        NULL, "done"                                                                               \
    }

/* Sets MCP_URL. The server lasts until the descriptor that is returned is closed. */
static int serve_http(const char *script)
{
    int ends[2];
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    if (fork() == 0) {
        dup2(ends[1], STDIN_FILENO);
        dup2(ends[1], STDOUT_FILENO);
        const char *folder = getenv("MCP_SERVERS");
        if (folder && chdir(folder) == 0)
            execvpe("node",
                    (char *[]){"node", "loopback.mjs", (char *)script, "streamableHttp", NULL},
                    (char *[]){NULL});
        _exit(127);
    }
    close(ends[1]);
    char url[64] = {0};
    ck_assert_msg(read(ends[0], url, sizeof url - 1) > 0, "%s did not start", script);
    url[strcspn(url, "\n")] = '\0';
    setenv("MCP_URL", url, 1);
    return ends[0];
}

typedef struct subject {
    const char *settings;
    const char *http_script;
} subject;

static program run_with(subject s, scripted_model *m)
{
    int remote = s.http_script ? serve_http(s.http_script) : -1;
    program p = program_open();
    buf text = {0};
    buf_printf(&text,
               MODEL_PROVIDER
               "mcpServers: {s: %s}\nnodes: {a: {uses: ai/agent, with: {input: Go}}}",
               s.settings);
    program_write(&p, "p.yaml", buf_cstr(&text));
    program_write(&p, "open/a.txt", "first");
    PROGRAM_RUN(&p, "run", "p.yaml", "--report");
    if (s.http_script) {
        close(remote);
        wait(NULL);
    }
    assert_exit(s.settings, &p, 0);
    assert_text("no tool is left out", buf_str(&p.err), "");
    buf_free(&text);
    model_stop(m);
    return p;
}

static const subject everything[] = {{LOCAL(EVERYTHING, "stdio"), NULL}, {REMOTE, EVERYTHING}};

START_TEST(server_everything)
{
    program p = run_with(everything[_i],
                         MODEL_START(ECHO, {"s__get-sum", "{\"a\":2,\"b\":\"40\"}"},
                                     {"s__get-structured-content", "{\"location\":\"Chicago\"}"},
                                     {"s__get-tiny-image", "{}"},
                                     {"s__get-resource-links", "{\"count\":1}"},
                                     {"s__trigger-long-running-operation",
                                      "{\"duration\":1,\"steps\":2}", .more_calls = 9},
                                     DONE));
    str report = buf_str(&p.out);
    assert_json_at("text", report, "/nodes/a/steps/0/result", "\"Echo: caf\\u00e9\\n\"");
    assert_contains("mended arguments", report, "The sum of 2 and 40 is 42");
    assert_json_at("structured", report, "/nodes/a/steps/2/result/humidity", "82");
    assert_contains("image", report, "[Not shown: image image/png]");
    assert_contains("link", report, "[Link: demo://");
    ck_assert_msg(!str_find(report, STR("\"error\"")), "%.2000s", buf_cstr(&p.out));
    program_close(&p);
}
END_TEST

START_TEST(server_filesystem)
{
    program p = run_with((subject){LOCAL(FILESYSTEM, "open"), NULL},
                         MODEL_START({"s__read_text_file", "{\"path\":\"a.txt\"}"},
                                     {"s__write_file", "{\"path\":\"b.txt\",\"content\":\"next\"}"},
                                     {"s__read_text_file", "{\"path\":\"../p.yaml\"}"}, DONE));
    assert_json_at("read", buf_str(&p.out), "/nodes/a/steps/0/result/content", "\"first\"");
    assert_contains("refusal", buf_str(&p.out), "\"error\":\"Access denied");
    program_read(&p.out, &p, "open/b.txt");
    assert_text("written", buf_str(&p.out), "next");
    program_close(&p);
}
END_TEST

static const subject stateless[] = {{LOCAL("stateless.mjs", "stdio"), NULL},
                                    {REMOTE, "stateless.mjs"}};

START_TEST(a_stateless_server_on_the_reference_sdk)
{
    program p = run_with(stateless[_i], MODEL_START(ECHO, DONE));
    assert_json_at("text", buf_str(&p.out), "/nodes/a/steps/0/result", "\"Echo: caf\\u00e9\\n\"");
    program_close(&p);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, server_everything, everything);
    tcase_add_test(tests, server_filesystem);
    add_table_test(tests, a_stateless_server_on_the_reference_sdk, stateless);
}
