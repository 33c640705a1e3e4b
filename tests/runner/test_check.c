#include "support/program.h"
#include "support/test.h"

#include <stdlib.h>

#define PROVIDER "providers: {main: {type: openai, model: m}}\n"
/* Lines 1 to 4; what follows starts on line 5. */
#define ASK                                                                                        \
    PROVIDER "nodes:\n  ask: {uses: ai/chat, with: {input: hi, outputSchema: [\n"                  \
             "    {name: priority, type: string, enum: [low, high]}, {name: tags, type: "          \
             "'[]string'}]}}\n"
#define VALUE(text) "{uses: core/value, with: {value: " text "}}"
#define AGENT(more) "{uses: ai/agent, with: {input: hi, " more "}}"

static const struct {
    const char *name, *text, *want;
} faulty[] = {
    {"top key", "nodes: {}\noutput: {}",
     "p.yaml:2:1: unknown key \"output\"; did you mean \"outputs\"?"},
    {"fence", "```yaml\nnodes: {}\n```", "remove the Markdown fence"},
    {"no-break space", "name:\xC2\xA0x\nnodes: {}", "no-break space"},
    {"no nodes", "name: x", "needs \"nodes\""},
    {"not a map", "[1]", "a pipeline is a map"},
    {"node type", "nodes: {a: {uses: core/valeu}}",
     "1:19: unknown node type \"core/valeu\"; did you mean \"core/value\"?"},
    {"no type", "nodes: {a: {with: {}}}", "needs \"uses\""},
    {"input name", "nodes: {a: {uses: core/value, with: {vlaue: 1}}}", "did you mean \"value\"?"},
    {"required input", "nodes: {a: {uses: http/request}}", "needs \"url\" under \"with\""},
    {"constant's type", PROVIDER "nodes:\n  a: " AGENT("maxTokens: lots"),
     "p.yaml:3:52: maxTokens"},
    {"reserved id", "nodes: {env: " VALUE("1") "}", "another id"},
    {"node", ASK "outputs: {a: 'x ${aks.output}'}",
     "5:17: there is no node \"aks\"; did you mean \"ask\"?"},
    {"port", ASK "outputs: {a: '${ask.ouput}'}", "did you mean \"output\"?"},
    {"no port", ASK "outputs: {a: '${ask}'}", "name one of the outputs"},
    {"field", ASK "outputs: {a: '${ask.output.prority}'}", "did you mean \"priority\"?"},
    {"field without its port", ASK "outputs: {a: '${ask.priority}'}",
     "write ${ask.output.priority}"},
    {"through a merge",
     ASK "  b: " VALUE("'${ask.output ?? ask.output}'") "\noutputs: {a: '${b.value.tag}'}",
     "did you mean \"tags\"?"},
    {"every unknown tool",
     PROVIDER "tools: {t: " VALUE("1") "}\nnodes: {a: " AGENT("allowedTools: [u, t, v, t, w]") "}",
     "3:74: allowedTools/4: there is no tool \"w\""},
    {"every faulty field",
     PROVIDER
     "nodes: {a: " AGENT("outputSchema: [{name: a, type: strng}, {name: b, type: itn}]") "}",
     "outputSchema/1/type: unknown type \"itn\""},
    {"address", "nodes: {a: {uses: http/request, with: {url: example.test/x}}}",
     "url: must start with http"},
    {"field of a list", ASK "outputs: {a: '${ask.output.tags.x}'}", "pick an item first"},
    {"field of an item",
     ASK "  b: {uses: core/value, forEach: '${ask.output.tags}', with: {value: '${item.x}'}}",
     "has no field \"x\""},
    {"pipeline input",
     "inputs: [{name: ticket, type: string}]\nnodes: {a: " VALUE("'${inputs.tiket}'") "}",
     "no input \"tiket\"; did you mean \"ticket\"?"},
    {"inputs as a map", "inputs: {ticket: string}\nnodes: {}", "Write a list of fields"},
    {"input's type", "inputs:\n  - {name: a, type: strng}\nnodes: {}", "p.yaml:2:21:"},
    {"wire", ASK "  b: {uses: ai/chat, with: {input: hi, maxTokens: '${ask.output.priority}'}}",
     "must be an integer"},
    {"forEach of text",
     ASK "  b: {uses: core/value, forEach: '${ask.output.priority}', with: {value: 1}}", "5:35:"},
    {"when outside the enum",
     ASK "  b: {uses: core/value, when: {ask.output.priority: [low, hihg]}, with: {value: 1}}",
     "5:59: this can never hold"},
    {"when of another type",
     ASK "  b: {uses: core/value, when: {ask.output.priority: {minimum: 1}}, with: {value: 1}}",
     "this can never hold"},
    {"when among none", "nodes: {a: {uses: core/value, when: {inputs.list: []}, with: {value: 1}}}",
     "write {maxItems: 0}"},
    {"field of a built value",
     "nodes: {o: " VALUE("{in: {name: '${inputs.x}'}}") "}\noutputs: {a: '${o.value.in.nmae}'}",
     "did you mean \"name\"?"},
    {"field of a written item",
     "nodes: {a: {uses: core/value, forEach: [{name: a}, {n: 1}], with: {value: '${item.nmae}'}}}",
     "did you mean \"name\"?"},
    {"an output called error",
     "nodes: {a: {uses: ./child.yaml, onError: continue, with: {count: 1}}}",
     "both its failure and its output"},
    {"when as text", ASK "  b: {uses: core/value, when: a == b, with: {value: 1}}",
     "a map from references"},
    {"error without continue", ASK "outputs: {a: '${ask.error}'}", "onError: continue"},
    {"item without forEach", "nodes: {a: " VALUE("'${item}'") "}", "only a node with \"forEach\""},
    {"args in a node", "nodes: {a: " VALUE("'${args.x}'") "}", "only a tool"},
    {"unclosed", "nodes: {a: " VALUE("'${inputs.x'") "}", "no closing"},
    {"arithmetic", "nodes: {a: " VALUE("'${inputs.x + 1}'") "}", "cannot read this reference"},
    {"cycle",
     "nodes: {a: " VALUE("'${b.value}'") ", b: {uses: core/value, needs: [a], with: {value: 1}}}",
     "cycle: b -> a -> b"},
    {"uses itself", "nodes: {a: {uses: ./p.yaml}}", "in a cycle"},
    {"missing file", "nodes: {a: {uses: ./gone.yaml}}", "cannot read gone.yaml"},
    {"child's input", "nodes: {a: {uses: ./child.yaml, with: {count: many}}}",
     "must be an integer"},
    {"child's required input", "nodes: {a: {uses: ./child.yaml}}", "needs \"count\""},
    {"child's output",
     "nodes: {a: {uses: ./child.yaml, with: {count: 1}}}\noutputs: {b: '${a.same.x}'}",
     "has no field \"x\""},
    {"tool",
     PROVIDER "tools: {lookup: " VALUE("1") "}\nnodes: {a: " AGENT("allowedTools: [lokup]") "}",
     "did you mean \"lookup\"?"},
    {"tool cycle", PROVIDER "tools: {t: " AGENT("allowedTools: [t]") "}\nnodes: {}",
     "cycle: t -> t"},
    {"tool reads a node", "tools: {t: " VALUE("'${a.value}'") "}\nnodes: {a: " VALUE("1") "}",
     "a tool cannot read a node"},
    {"tool parameter",
     "tools: {t: {uses: core/value, parameters: [{name: id, type: int}], with: {value: "
     "'${args.ids}'}}}\nnodes: {}",
     "no parameter \"ids\""},
    {"provider field", "providers:\n  main: {type: openai, modle: m}\nnodes: {}", "p.yaml:2:"},
    {"provider reads a run", "providers: {main: {type: openai, model: '${inputs.m}'}}\nnodes: {}",
     "only ${env.NAME}"},
};

START_TEST(faults_are_placed_and_explained)
{
    program p = program_open();
    program_write(&p, "p.yaml", faulty[_i].text);
    program_write(&p, "child.yaml",
                  "inputs: [{name: count, type: int, required: true}]\nnodes: {}\n"
                  "outputs: {same: '${inputs.count}', error: 0}");
    PROGRAM_RUN(&p, "check", "p.yaml");
    assert_exit(faulty[_i].name, &p, 2);
    assert_contains(faulty[_i].name, buf_str(&p.err), faulty[_i].want);
    program_close(&p);
}
END_TEST

static const struct {
    const char *name, *text;
} sound[] = {
    {"unset variables",
     "providers: {main: {type: '${env.UNSET_A}', model: '${env.UNSET_B}', apiKey: "
     "'${env.UNSET_C}'}}\n"
     "nodes: {a: {uses: http/request, with: {url: '${env.UNSET_D}/x'}}, b: " AGENT("") "}"},
    {"unset address",
     "providers: {main: {type: openai-compatible, model: m, baseUrl: '${env.UNSET_A}'}}\n"
     "nodes: {b: " AGENT("") "}"},
    {"braces in text", "nodes: {a: " VALUE("'{x.y} {a} $${inputs.x} {'") "}"},
    {"undeclared inputs", "nodes: {a: " VALUE("'${inputs.any.thing[3]}'") "}"},
    {"a schema known only in a run", PROVIDER
     "nodes: {a: " AGENT("outputSchema: '${inputs.s}'") "}\noutputs: {x: '${a.output.x}'}"},
    {"a field of some items, and below a reference",
     "nodes: {a: {uses: core/value, forEach: [{n: 1}, {m: '${inputs.x}'}], with: {value: "
     "'${item.m.deep}'}}}"},
    {"a condition that names null",
     ASK "  b: {uses: core/value, when: {ask.output.priority: {type: 'null'}}, with: {value: 1}}"},
    {"one fallback fits",
     ASK "  b: {uses: ai/chat, with: {input: hi, maxTokens: '${ask.output.priority ?? 5}'}}"},
    {"a hook's arguments",
     PROVIDER "tools: {h: " VALUE("{messages: '${args.messages}'}") "}\nnodes: {a: " AGENT(
         "beforeStep: h") "}"},
};

START_TEST(what_could_run_raises_no_alarm)
{
    program p = program_open();
    program_write(&p, "p.yaml", sound[_i].text);
    PROGRAM_RUN(&p, "check", "p.yaml");
    assert_exit(sound[_i].name, &p, 0);
    assert_text(sound[_i].name, buf_str(&p.err), "");
    program_close(&p);
}
END_TEST

static const struct {
    const char *text, *want;
} doubtful[] = {
    {"nodes: {a: " VALUE("'Sort {{ inputs.ticket }}'") "}", "a reference is written ${...}"},
    {"nodes: {a: " VALUE("1") "}\noutputs: {b: '{a.value}'}", "a reference is written ${...}"},
    {"inputs: [{name: note}]\nnodes: {a: " VALUE("'Note: ${inputs.note}'") "}",
     "\"note\" is optional"},
    {"nodes: {a: " VALUE("01234") "}", "the number 1234; quote it"},
};

START_TEST(a_likely_slip_gets_a_warning)
{
    program p = program_open();
    program_write(&p, "p.yaml", doubtful[_i].text);
    PROGRAM_RUN(&p, "check", "p.yaml");
    assert_exit(doubtful[_i].text, &p, 0);
    assert_contains(doubtful[_i].text, buf_str(&p.err), doubtful[_i].want);
    program_close(&p);
}
END_TEST

START_TEST(all_faults_come_at_once_in_order)
{
    program p = program_open();
    program_write(&p, "p.yaml",
                  "outputs:\r\n  é: ${a.nope}\r\nnodes:\r\n  a:\r\n    uses: http/request\r\n"
                  "    with: {url: 5, timeout: soon}\r\n");
    PROGRAM_RUN(&p, "check", "p.yaml");
    assert_text("source line", line_at(&p.err, 1), "    2 |   é: ${a.nope}");
    assert_text("caret", line_at(&p.err, 2), "      |      ^");
    PROGRAM_RUN(&p, "check", "p.yaml", "--json");
    assert_exit("json", &p, 2);
    assert_json_at("first", buf_str(&p.out), "/0/column", "6");
    assert_json_at("second", buf_str(&p.out), "/1/path", "\"/nodes/a/with/url\"");
    assert_json_at("third", buf_str(&p.out), "/2/path", "\"/nodes/a/with/timeout\"");
    assert_json_at("no more", buf_str(&p.out), "/3", NULL);
    program_close(&p);
}
END_TEST

START_TEST(a_fault_never_shows_a_variable)
{
    setenv("PRIVATE", "hunter2-hunter2", 1);
    program p = program_open();
    program_write(&p, "p.yaml",
                  "providers: {main: {type: '${env.PRIVATE}'}}\n"
                  "nodes: {a: {uses: file/read, with: {path: x, format: '${env.PRIVATE}'}}}");
    PROGRAM_RUN(&p, "run", "p.yaml", "--report");
    assert_exit("run", &p, 2);
    assert_json_at("code", buf_str(&p.out), "/error/code", "\"invalid_input\"");
    ck_assert_ptr_null(strstr(buf_cstr(&p.err), "hunter2"));
    ck_assert_ptr_null(strstr(buf_cstr(&p.out), "hunter2"));
    program_close(&p);
}
END_TEST

START_TEST(a_faulty_schema_has_its_own_code)
{
    program p = program_open();
    program_write(&p, "p.yaml", PROVIDER "nodes: {a: " AGENT("outputSchema: {type: strng}") "}");
    PROGRAM_RUN(&p, "run", "p.yaml", "--report");
    assert_exit("run", &p, 2);
    assert_json_at("code", buf_str(&p.out), "/error/code", "\"invalid_schema\"");
    assert_json_at("place", buf_str(&p.out), "/error/details/faults/0/path",
                   "\"/nodes/a/with/outputSchema/type\"");
    program_close(&p);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, faults_are_placed_and_explained, faulty);
    add_table_test(tests, what_could_run_raises_no_alarm, sound);
    add_table_test(tests, a_likely_slip_gets_a_warning, doubtful);
    tcase_add_test(tests, all_faults_come_at_once_in_order);
    tcase_add_test(tests, a_fault_never_shows_a_variable);
    tcase_add_test(tests, a_faulty_schema_has_its_own_code);
}
