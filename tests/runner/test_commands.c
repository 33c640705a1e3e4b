#include "schema/schema.h"
#include "support/program.h"
#include "support/test.h"

#include <stdlib.h>

static const struct {
    const char *words[10];
    int status;
    const char *want; /* in stdout after a success, else in stderr */
} lines[] = {
    {{"--version"}, 0, "tenon 0."},
    {{"--help"}, 0, "batch"},
    {{NULL}, 2, "Usage:"},
    {{"batch", "--help"}, 0, "--concurrency N"},
    {{"help", "run"}, 0, "--set NAME=VALUE"},
    {{"rnu"}, 2, "did you mean \"run\"?"},
    {{"run"}, 2, "name a pipeline file"},
    {{"run", "gone.yaml"}, 2, "gone.yaml: cannot read the file"},
    {{"run", "p.yaml", "--reprot"}, 2, "did you mean \"--report\"?"},
    {{"run", "p.yaml", "--input"}, 2, "--input needs a value"},
    {{"run", "p.yaml", "other"}, 2, "unexpected argument"},
    {{"batch", "p.yaml"}, 2, "needs --rows"},
    {{"batch", "p.yaml", "--rows", "gone"}, 2, "cannot read gone"},
    {{"batch", "p.yaml", "--rows", "-", "--concurrency", "0"}, 2, "must be from 1"},
    {{"nodes"}, 0, "url (string, required)"},
    {{"nodes", "--json"}, 0, "\"name\":\"core/value\""},
    {{"nodes", "--plugins", "gone"}, 2, "gone"},

    {{"run", "p.yaml", "--set", "id=00123"}, 0, "{\"id\":\"00123\",\"n\":3}"},
    {{"run", "p.yaml", "--set", "id=a=b", "--set=n=007", "--set", "tags=[1]"},
     0,
     "{\"id\":\"a=b\",\"n\":7,\"tags\":[1]}"},
    {{"run", "p.yaml", "--set", "id=1", "--input", "@in.json"}, 0, "{\"n\":5,\"id\":\"1\"}"},
    {{"run", "p.yaml"}, 2, "the input \"id\" is missing"},
    {{"run", "p.yaml", "--set", "n=1.5"}, 2, "the input \"n\" is of type int"},
    {{"run", "p.yaml", "--set", "tag=x"}, 2, "did you mean \"tags\"?"},
    {{"run", "p.yaml", "--set", "id"}, 2, "NAME=VALUE"},
    {{"run", "p.yaml", "--input", "{\"id\":\"a\",\"tag\":[]}"}, 2, "did you mean \"tags\"?"},
    {{"run", "p.yaml", "--input", "{id: 1}"}, 2, "--input is not valid JSON"},
    {{"run", "schema.yaml"}, 0, "{\"n\":3}"},
    {{"run", "unset.yaml"}, 2, "unset.yaml:2:15: the environment variable UNSET_A is not set"},
};

START_TEST(command_lines_work_or_say_why_not)
{
    program p = program_open();
    program_write(&p, "p.yaml",
                  "inputs: [{name: id, type: string, required: true},\n"
                  "  {name: n, type: int, default: 3}, {name: tags, type: '[]int'}]\n"
                  "nodes: {}\noutputs: {all: '${inputs}'}");
    program_write(&p, "schema.yaml",
                  "inputs: {type: object, properties: {n: {default: 3}}}\n"
                  "nodes: {}\noutputs: {n: '${inputs.n}'}");
    program_write(&p, "unset.yaml", "nodes: {}\noutputs: {a: '${env.UNSET_A}'}");
    program_write(&p, "in.json", "\xEF\xBB\xBF{\"id\": \"old\",\r\n \"n\": 5}\r\n");
    program_start(&p, lines[_i].words);
    program_wait(&p);
    assert_exit(lines[_i].want, &p, lines[_i].status);
    assert_contains("output", buf_str(p.status ? &p.err : &p.out), lines[_i].want);
    program_close(&p);
}
END_TEST

START_TEST(modules_come_only_from_named_folders)
{
    program p = program_open();
    program_write(&p, "junk.so", "no module");
    program_write(&p, "libuv.so.1", "no library");
    setenv("TENON_PLUGIN_PATH", "::", 1);
    PROGRAM_RUN(&p, "nodes");
    assert_exit("empty entries", &p, 0);
    setenv("TENON_PLUGIN_PATH", p.folder, 1);
    PROGRAM_RUN(&p, "nodes");
    assert_exit("named", &p, 2);
    assert_contains("named", buf_str(&p.err), "junk.so");
    program_close(&p);
}
END_TEST

static const struct {
    const char *node;
    tenon_status want;
} drafts[] = {
    {"{\"uses\":\"http/request\",\"with\":{\"url\":\"u\",\"timeout\":\"${inputs.t}\"}}", TENON_OK},
    {"{\"uses\":\"./other.yaml\",\"with\":{\"any\":1},\"needs\":[\"b\"]}", TENON_OK},
    {"{\"uses\":\"http/request\",\"with\":{\"url\":\"u\",\"timeout\":\"soon\"}}", TENON_INVALID},
    {"{\"uses\":\"http/request\",\"with\":{\"url\":\"u\",\"metod\":\"GET\"}}", TENON_INVALID},
    {"{\"uses\":\"http/requests\"}", TENON_INVALID},
};

START_TEST(the_file_schema_knows_each_nodes_inputs)
{
    program p = program_open();
    PROGRAM_RUN(&p, "schema");
    schema *of_files = NULL;
    tenon_error err = {0};
    ck_assert_msg(!schema_compile(&of_files, buf_str(&p.out), &err), "%s %s", err.path,
                  err.message);
    buf text = {0};
    json_doc doc = {0};
    buf_printf(&text, "{\"providers\":{\"p\":{\"type\":\"openai\"}},\"nodes\":{\"a\":%s}}",
               drafts[_i].node);
    ck_assert_int_eq(schema_check(of_files, json_read(&doc, buf_str(&text), JSON_STRICT)),
                     drafts[_i].want);
    json_doc_free(&doc);
    buf_free(&text);
    schema_free(of_files);
    program_close(&p);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, command_lines_work_or_say_why_not, lines);
    tcase_add_test(tests, modules_come_only_from_named_folders);
    add_table_test(tests, the_file_schema_knows_each_nodes_inputs, drafts);
}
