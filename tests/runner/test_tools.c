/* What a model's calls can and cannot do through a pipeline's tools. */
#include "scripted_model.h"
#include "support/program.h"
#include "support/test.h"

#include <stdlib.h>

#define READ(path) "{uses: file/read, with: {path: '" path "'}}"
#define SECRET "{\"text\":\"../secret\"}"

static const struct {
    const char *name, *with, *nodes, *arguments, *want;
} passed_on[] = {
    {"a path", "", "a: " READ("${inputs.text}"), SECRET, "would leave the folder"},
    {"an option", "", "a: {uses: process/run, with: {command: [echo, '${inputs.text}']}}",
     "{\"text\":\"-n\"}", "take it for an option"},
    {"through values and items", "",
     "a: {uses: file/read, forEach: '${b.value}', with: {path: '${item}'}}, "
     "b: {uses: core/value, with: {value: ['${inputs.text}']}}",
     SECRET, "would leave the folder"},
    {"two files down", ", with: {text: '${args.text}'}",
     "a: {uses: ./inner.yaml, with: {file: '${inputs.text}'}}", SECRET, "would leave the folder"},
    {"the author's own input", ", with: {text: '${args.text}', folder: ..}",
     "a: " READ("${inputs.folder}/${inputs.text}"), "{\"text\":\"secret\"}", "\"result\":{}"},
};

START_TEST(an_argument_stays_confined_in_another_pipeline)
{
    scripted_model *m = MODEL_START({"t", passed_on[_i].arguments}, {NULL, "done"});
    program p = program_open();
    buf text = {0};
    buf_printf(&text,
               MODEL_PROVIDER "tools: {t: {uses: sub/tool.yaml, parameters: [{name: text, type: "
                              "string}]%s}}\nnodes: {a: {uses: ai/agent, with: {input: Go}}}",
               passed_on[_i].with);
    program_write(&p, "p.yaml", buf_cstr(&text));
    text.len = 0;
    buf_printf(&text, "nodes: {%s}", passed_on[_i].nodes);
    program_write(&p, "sub/tool.yaml", buf_cstr(&text));
    program_write(&p, "sub/inner.yaml", "nodes: {a: " READ("${inputs.file}") "}");
    program_write(&p, "secret", "x");
    PROGRAM_RUN(&p, "run", "p.yaml", "--report");
    assert_exit(passed_on[_i].name, &p, 0);
    assert_contains(passed_on[_i].name, buf_str(&p.out), passed_on[_i].want);
    buf_free(&text);
    program_close(&p);
    model_stop(m);
}
END_TEST

#define ASK "ask: {uses: ai/chat, with: {input: Go, outputSchema: [{name: path, type: string}]}}"

static const char *const reading_an_answer[] = {
    "a: " READ("${ask.output.path}") ", " ASK,
    "a: " READ("${b.value}") ", b: {uses: core/value, with: {value: '${c.value}'}}, "
                             "c: {uses: core/value, with: {value: '${ask.output.path}'}}, " ASK,
    "a: " READ("${b.chosen}") ", b: {uses: ./ask.yaml}",
    "a: {uses: ./read.yaml, with: {file: '${ask.output.path}'}}, " ASK,
    "a: {uses: ai/chat, with: {input: Go, attachments: ['${ask.output}']}}, " ASK,
};

START_TEST(an_answer_is_confined_like_an_argument)
{
    scripted_model *m = MODEL_START({"respond", "{\"path\":\"../secret\"}"});
    program p = program_open();
    buf text = {0};
    buf_printf(&text, MODEL_PROVIDER "nodes: {%s}", reading_an_answer[_i]);
    program_write(&p, "sub/p.yaml", buf_cstr(&text));
    program_write(&p, "sub/read.yaml", "nodes: {a: " READ("${inputs.file}") "}");
    program_write(&p, "sub/ask.yaml",
                  MODEL_PROVIDER "nodes: {" ASK "}\noutputs: {chosen: '${ask.output.path}'}");
    program_write(&p, "secret", "x");
    PROGRAM_RUN(&p, "run", "sub/p.yaml");
    assert_exit(reading_an_answer[_i], &p, 1);
    assert_contains(reading_an_answer[_i], buf_str(&p.err), "would leave the folder");
    buf_free(&text);
    program_close(&p);
    model_stop(m);
}
END_TEST

START_TEST(a_program_can_be_a_hook)
{
    scripted_model *m = MODEL_START({NULL, "done"});
    program p = program_open();
    program_write(&p, "hook.sh",
                  "grep -q '\"content\":\"Go\"' && echo '{\"system\":\"Heard Go\"}'");
    program_write(
        &p, "p.yaml",
        MODEL_PROVIDER
        "tools: {h: {uses: process/run, with: {command: [sh, hook.sh], stdin: '${args}', "
        "format: json}}}\nnodes: {a: {uses: ai/agent, with: {input: Go, beforeStep: h}}}");
    PROGRAM_RUN(&p, "run", "p.yaml");
    assert_exit("run", &p, 0);
    assert_contains("system", model_request(m, 0), "Heard Go");
    program_close(&p);
    model_stop(m);
}
END_TEST

START_TEST(a_failed_list_of_agents_reports_its_steps)
{
    scripted_model *m = MODEL_START({"t", "{}"}, {"t", "{}"}, {"t", "{}"});
    program p = program_open();
    program_write(&p, "p.yaml",
                  MODEL_PROVIDER
                  "tools: {t: {uses: core/value, with: {value: 1}}}\nnodes: {a: {uses: "
                  "ai/agent, forEach: [1], with: {input: Go, maxIterations: 2}}}");
    PROGRAM_RUN(&p, "run", "p.yaml", "--report");
    assert_exit("run", &p, 1);
    assert_json_at("steps", buf_str(&p.out), "/nodes/a/steps/0/0/tool", "\"t\"");
    assert_json_at("no output", buf_str(&p.out), "/nodes/a/output", NULL);
    assert_contains("one usage", buf_str(&p.out), "\"usage\":{");
    program_close(&p);
    model_stop(m);
}
END_TEST

START_TEST(each_use_of_a_pipeline_is_judged_by_itself)
{
    scripted_model *m =
        MODEL_START({"t", "{\"n\":\"a.txt\"}"}, {"t", "{\"n\":\"../secret\"}"}, {NULL, "done"});
    program p = program_open();
    program_write(&p, "sub/p.yaml",
                  MODEL_PROVIDER
                  "tools: {t: {uses: ./read.yaml, parameters: [{name: n, type: string}], with: "
                  "{file: '../logs/${args.n}'}}}\nnodes: {a: {uses: ai/agent, with: {input: Go}}, "
                  "b: {uses: ./read.yaml, with: {file: ../secret}}}");
    program_write(&p, "sub/read.yaml",
                  "nodes: {a: " READ("${inputs.file}") "}\noutputs: {text: '${a.content}'}");
    program_write(&p, "logs/a.txt", "log");
    program_write(&p, "secret", "x");
    PROGRAM_RUN(&p, "run", "sub/p.yaml", "--report");
    assert_json_at("within", buf_str(&p.out), "/nodes/a/steps/0/result/text", "\"log\"");
    assert_contains("outside", buf_str(&p.out), "${args.n} would leave the folder");
    assert_json_at("the author's", buf_str(&p.out), "/nodes/b/text", "\"x\"");
    program_close(&p);
    model_stop(m);
}
END_TEST

#define KEY "made-up-0123456789-abcdefghij"
#define SHELL(script, more) "process/run, with: {command: [sh, -c, '" script "'" more "}"

static server_reply refuse_and_quote(const server_request *request, void *user)
{
    (void)request, (void)user;
    return (server_reply){.status = 401, .body = "{\"error\":\"bad key " KEY "\"}"};
}

/* PLAIN and API_TOKEN both hold KEY. */
static const char *const quoting_a_key[] = {
    "http/request, with: {url: '${env.API}', headers: {Authorization: 'Bearer ${env.PLAIN}'}}",
    "http/request, with: {url: '${env.API}', query: {key: '${env.PLAIN}'}, allowErrors: true}",
    "http/request, with: {url: '${env.API}/bot${env.API_TOKEN}'}",
    "./get.yaml, with: {url: '${env.API}/bot${env.API_TOKEN}'}",
    SHELL("echo bad key $TOKEN >&2; exit 1", "], env: {TOKEN: '${env.PLAIN}'}"),
    SHELL("echo bad key $0 >&2; exit 1", ", '${env.API_TOKEN}']"),
};

START_TEST(a_key_that_a_tool_quotes_reaches_nobody)
{
    scripted_model *m = MODEL_START({"t", "{}"}, {NULL, "done"});
    server *api = server_start_with(refuse_and_quote, NULL);
    setenv("API", server_url(api), 1);
    setenv("PLAIN", KEY, 1);
    setenv("API_TOKEN", KEY, 1);
    program p = program_open();
    buf text = {0};
    buf_printf(&text,
               MODEL_PROVIDER
               "tools: {t: {uses: %s}}\nnodes: {a: {uses: ai/agent, with: {input: Go}}}",
               quoting_a_key[_i]);
    program_write(&p, "p.yaml", buf_cstr(&text));
    program_write(&p, "get.yaml", "nodes: {a: {uses: http/request, with: {url: '${inputs.url}'}}}");
    PROGRAM_RUN(&p, "run", "p.yaml", "--report", "--events", "--record", "r.json");
    assert_exit(quoting_a_key[_i], &p, 0);
    assert_contains(quoting_a_key[_i], model_request(m, 1), "bad key ");
    const str seen[] = {model_request(m, 1), buf_str(&p.out), buf_str(&p.err)};
    for (size_t i = 0; i < COUNT(seen); i++)
        ck_assert_msg(!str_find(seen[i], STR(KEY)), "%s: shown in %zu", quoting_a_key[_i], i);
    unsetenv("PLAIN");
    unsetenv("API_TOKEN");
    PROGRAM_RUN(&p, "run", "p.yaml", "--replay", "r.json");
    assert_exit(quoting_a_key[_i], &p, 0);
    buf_free(&text);
    program_close(&p);
    server_stop(api);
    model_stop(m);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, an_argument_stays_confined_in_another_pipeline, passed_on);
    add_table_test(tests, an_answer_is_confined_like_an_argument, reading_an_answer);
    add_table_test(tests, a_key_that_a_tool_quotes_reaches_nobody, quoting_a_key);
    tcase_add_test(tests, a_failed_list_of_agents_reports_its_steps);
    tcase_add_test(tests, each_use_of_a_pipeline_is_judged_by_itself);
    tcase_add_test(tests, a_program_can_be_a_hook);
}
