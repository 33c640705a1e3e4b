/* Pipelines with AI nodes, against a scripted model. */
#include "support/program.h"
#include "support/server.h"
#include "support/test.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define PROVIDER(more)                                                                             \
    "  main: {type: openai-compatible, baseUrl: '${env.SERVER}/v1', model: m" more "}\n"
#define REPLY(message)                                                                             \
    {                                                                                              \
        .body = "{\"choices\":[{\"finish_reason\":\"stop\",\"message\":{\"role\":"                 \
                "\"assistant\"," message                                                           \
                "}}],\"usage\":{\"prompt_tokens\":10,\"completion_tokens\":2}}"                    \
    }
#define SAYS(text) REPLY("\"content\":\"" text "\"")
#define CALLS(tool, text)                                                                          \
    REPLY("\"tool_calls\":[{\"id\":\"c\",\"type\":\"function\",\"function\":{\"name\":\"" tool     \
          "\",\"arguments\":\"{\\\"text\\\":\\\"" text "\\\"}\"}}]")

static const char team[] = "providers:\n" PROVIDER(
    ", price: {input: 1000, output: 1000}") "tools:\n"
                                            "  echo:\n"
                                            "    uses: core/value\n"
                                            "    parameters: [{name: text, type: string}]\n"
                                            "    with: {value: '${inputs.user}: ${args.text}'}\n"
                                            "  helper:\n"
                                            "    uses: ai/agent\n"
                                            "    parameters: [{name: text, type: string}]\n"
                                            "    with: {input: '${args.text}', allowedTools: "
                                            "[echo]}\n"
                                            "  shout: {uses: ./shout.yaml}\n"
                                            "  read:\n"
                                            "    uses: file/read\n"
                                            "    parameters: [{name: text, type: string}]\n"
                                            "    with: {path: 'notes/${args.text}'}\n"
                                            "  hook: {uses: core/value, with: {value: {system: "
                                            "'For ${inputs.user}'}}}\n"
                                            "nodes:\n"
                                            "  lead: {uses: ai/agent, with: {input: Go, "
                                            "beforeTurn: hook}}\n"
                                            "outputs: {answer: '${lead.output}'}\n";

static server *set_up(program *p, const char *text, const server_reply *replies, size_t count)
{
    server *s = server_start(replies, count);
    setenv("SERVER", server_url(s), 1);
    *p = program_open();
    program_write(p, "p.yaml", text);
    program_write(p, "shout.yaml",
                  "description: Adds a mark.\ninputs: [{name: text, type: string}]\nnodes: {}\n"
                  "outputs: {loud: '${inputs.text}!'}");
    return s;
}

START_TEST(agents_and_pipelines_serve_as_tools)
{
    static const server_reply script[] = {
        CALLS("helper", "dig"), CALLS("echo", "hi"),        SAYS("found"),
        CALLS("shout", "a"),    CALLS("read", "../p.yaml"), SAYS("done"),
    };
    program p;
    server *s = set_up(&p, team, script, COUNT(script));
    PROGRAM_RUN(&p, "run", "p.yaml", "--set", "user=ada", "--report", "--events");
    assert_exit("run", &p, 0);
    str report = buf_str(&p.out), first = server_request_at(s, 0)->body;
    assert_json_at("answer", report, "/outputs/answer", "\"done\"");
    assert_json_at("usage rolls up", report, "/usage/calls", "6");
    assert_json_at("agent", report, "/nodes/lead/steps/0/result", "\"found\"");
    assert_json_at("pipeline", report, "/nodes/lead/steps/1/result", "{\"loud\":\"a!\"}");
    assert_contains("hook", first, "For ada");
    assert_contains("a pipeline describes itself", first, "Adds a mark.");
    ck_assert_msg(!str_find(first, STR("\"hook\"")), "the model was offered a hook");
    assert_contains("inputs, two tools down", server_request_at(s, 2)->body, "ada: hi");
    assert_contains("refusal", server_request_at(s, 5)->body, "would leave the folder");
    assert_json_at("event", line_at(&p.err, 0), "/event", "\"node_start\"");
    assert_json_at("event", line_at(&p.err, 0), "/node", "\"lead\"");
    server_stop(s);
    program_close(&p);
}
END_TEST

START_TEST(ctrl_c_within_a_tool_reports_what_was_spent)
{
    static const server_reply script[] = {CALLS("helper", "dig"), {.ending = SERVER_STALL}};
    program p;
    server *s = set_up(&p, team, script, COUNT(script));
    PROGRAM_START(&p, "run", "p.yaml", "--set", "user=ada");
    while (server_request_count(s) < 2)
        usleep(5000);
    kill(p.pid, SIGINT);
    program_wait(&p);
    assert_exit("run", &p, 1);
    assert_contains("failure", buf_str(&p.err), "cancelled in lead");
    assert_contains("usage", buf_str(&p.err),
                    "1 model call, 12 tokens (10 in, 2 out), cost 0.0120");
    assert_text("stdout", buf_str(&p.out), "");
    server_stop(s);
    program_close(&p);
}
END_TEST

START_TEST(a_terminal_gets_progress_and_no_control_from_a_model)
{
    static const server_reply script[] = {CALLS("echo", "\xC2\x9B"
                                                        "2J"),
                                          SAYS("\\u001b[2J\xC2\x9B")};
    program p;
    server *s = set_up(&p, team, script, COUNT(script));
    p.output = PROGRAM_TO_TERMINAL;
    PROGRAM_RUN(&p, "run", "p.yaml", "--set", "user=ada");
    assert_exit("run", &p, 0);
    assert_contains("tool", buf_str(&p.err), "lead: calls echo");
    assert_contains("node", buf_str(&p.err), "lead: done");
    assert_contains("usage", buf_str(&p.err), "2 model calls");
    assert_contains("indented", buf_str(&p.err), "  \"answer\": \"\\u001b[2J\\u009b\"");
    ck_assert_ptr_null(strstr(buf_cstr(&p.err), "\xC2\x9B"));
    server_stop(s);
    program_close(&p);
}
END_TEST

static const struct {
    const char *provider, *pointer, *want;
    size_t requests;
} keyless[] = {
    {"main", "/status", "\"success\"", 1},
    {"spare", "/error/code", "\"provider_auth\"", 0},
};

START_TEST(an_unset_key_matters_only_if_it_is_used)
{
    static const server_reply script[] = {SAYS("hi")};
    buf text = {0};
    buf_printf(
        &text,
        "providers:\n" PROVIDER("") "  spare: {type: vllm, baseUrl: '${env.SERVER}/v1', model: m, "
                                    "apiKey: '${env.UNSET_KEY}'}\n"
                                    "nodes: {a: {uses: ai/chat, with: {input: hi, provider: %s}}}",
        keyless[_i].provider);
    program p;
    server *s = set_up(&p, buf_cstr(&text), script, COUNT(script));
    PROGRAM_RUN(&p, "run", "p.yaml", "--report");
    assert_json_at(keyless[_i].provider, buf_str(&p.out), keyless[_i].pointer, keyless[_i].want);
    ck_assert_uint_eq(server_request_count(s), keyless[_i].requests);
    buf_free(&text);
    server_stop(s);
    program_close(&p);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, agents_and_pipelines_serve_as_tools);
    tcase_add_test(tests, ctrl_c_within_a_tool_reports_what_was_spent);
    tcase_add_test(tests, a_terminal_gets_progress_and_no_control_from_a_model);
    add_table_test(tests, an_unset_key_matters_only_if_it_is_used, keyless);
}
