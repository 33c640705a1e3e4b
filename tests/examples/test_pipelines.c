/* The example pipelines as they are in the tree, against a scripted model. */
#include "runner/source.h"
#include "scripted_model.h"
#include "support/program.h"
#include "support/test.h"

#include <stdlib.h>

#define EXAMPLE(name) (SOURCE_DIR "/examples/" name "/pipeline.yaml")
#define DIAGNOSIS                                                                                  \
    "{\"errorCode\":\"E42\",\"cause\":\"overheating\",\"sendTechnician\":true,"                    \
    "\"action\":\"Replace the fan.\"}"

static const char *const examples[] = {
    EXAMPLE("charger"),  EXAMPLE("charger-http"), EXAMPLE("triage"),
    EXAMPLE("invoices"), EXAMPLE("research"),
};

START_TEST(each_passes_check_with_nothing_set)
{
    clearenv();
    program p = program_open();
    PROGRAM_RUN(&p, "check", examples[_i]);
    assert_exit(examples[_i], &p, 0);
    assert_text("warnings", buf_str(&p.err), "");
    program_close(&p);
}
END_TEST

START_TEST(charger)
{
    scripted_model *m = MODEL_START({"read_log", "{}"}, {"read_sensors", "{}", "14:19 offline"},
                                    {"respond", DIAGNOSIS, "fanRpm"});
    program p = program_open();
    PROGRAM_RUN(&p, "run", EXAMPLE("charger"));
    assert_exit("run", &p, 0);
    assert_json_at("diagnosis", buf_str(&p.out), "/diagnosis", DIAGNOSIS);
    assert_json_at("calls", buf_str(&p.out), "/usage/calls", "3");
    program_close(&p);
    model_stop(m);
}
END_TEST

static server_reply serve_api_folder(const server_request *request, void *body)
{
    if (!str_starts(request->target, STR("/chargers/CP-7/")))
        return (server_reply){.status = 404, .body = "no such charger"};
    buf path = {0};
    buf_printf(&path, SOURCE_DIR "/examples/charger-http/api%s", request->target.ptr);
    ((buf *)body)->len = 0;
    int problem = file_read_all(body, buf_cstr(&path), 1 << 20);
    buf_free(&path);
    return (server_reply){.status = problem ? 500 : 200, .body = buf_cstr(body)};
}

START_TEST(charger_with_http_tools)
{
    buf body = {0};
    server *api = server_start_with(serve_api_folder, &body);
    setenv("CHARGER_API", server_url(api), 1);
    scripted_model *m = MODEL_START({"get_events", "{\"id\":\"../CP 7?\"}", "keeps going offline"},
                                    {"get_events", "{\"id\":\"CP-7\"}", "no such charger"},
                                    {"get_sensors", "{\"id\":\"CP-7\"}", "14:19"},
                                    {"respond", DIAGNOSIS, "fanRpm"});
    program p = program_open();
    PROGRAM_RUN(&p, "run", EXAMPLE("charger-http"), "--set", "complaint=CP-7 keeps going offline");
    assert_exit("run", &p, 0);
    assert_json_at("diagnosis", buf_str(&p.out), "/diagnosis", DIAGNOSIS);
    assert_text("path", server_request_at(api, 0)->target, "/chargers/..%2FCP%207%3F/events.json");
    program_close(&p);
    model_stop(m);
    server_stop(api);
    buf_free(&body);
}
END_TEST

START_TEST(triage)
{
    scripted_model *m =
        MODEL_START({NULL, "We are looking into it.", "You work in billing"},
                    {NULL, "Which version?", "You work in technical"},
                    {"respond", "{\"team\":\"billing\",\"urgent\":true}", "charged twice"},
                    {"respond", "{\"team\":\"technical\",\"urgent\":false}", "crashes"},
                    {"respond", "{\"team\":\"other\",\"urgent\":false}", "Lisbon"});
    program p = program_open();
    PROGRAM_RUN(&p, "batch", EXAMPLE("triage"), "--rows",
                (SOURCE_DIR "/examples/triage/tickets.jsonl"));
    assert_exit("batch", &p, 0);
    assert_json_at("billing", line_at(&p.out, 0), "/outputs",
                   "{\"team\":\"billing\",\"urgent\":true,\"reply\":\"We are looking into it.\"}");
    assert_json_at("technical", line_at(&p.out, 1), "/outputs/reply", "\"Which version?\"");
    assert_json_at("other", line_at(&p.out, 2), "/outputs/reply",
                   "\"Thank you. We will be in touch.\"");
    ck_assert_uint_eq(model_request_count(m), 5);
    program_close(&p);
    model_stop(m);
}
END_TEST

#define CABLES                                                                                     \
    "{\"number\":\"CW-2041\",\"supplier\":\"Example Cable Works\",\"currency\":\"EUR\",\"items\":" \
    "[{\"description\":\"Type 2 cable, 5 m\",\"quantity\":4,\"unitPrice\":89.50},"                 \
    "{\"description\":\"Cable holder\",\"quantity\":10,\"unitPrice\":6.20}]}"
#define REPAIRS                                                                                    \
    "{\"number\":\"77-113\",\"supplier\":\"Sample Field Services\",\"currency\":\"USD\","          \
    "\"items\":[{\"description\":\"Labour\",\"quantity\":1.5,\"unitPrice\":70}]}"

START_TEST(invoices)
{
    scripted_model *m = MODEL_START({"respond", REPAIRS, "77-113"}, {"respond", CABLES, "CW-2041"});
    program p = program_open();
    PROGRAM_RUN(&p, "run", EXAMPLE("invoices"));
    assert_exit("run", &p, 0);
    assert_json("outputs", buf_str(&p.out),
                "{\"files\":[\"inbox/cables.txt\",\"inbox/repairs.txt\"],"
                "\"invoices\":[" CABLES "," REPAIRS "],\"errors\":[null,null]}");
    program_close(&p);
    model_stop(m);
}
END_TEST

START_TEST(invoices_go_on_past_one_that_fails)
{
    scripted_model *m = MODEL_START({"respond", CABLES, "CW-2041"});
    program p = program_open();
    PROGRAM_RUN(&p, "run", EXAMPLE("invoices"));
    assert_exit("run", &p, 0);
    assert_json_at("invoices", buf_str(&p.out), "/invoices", "[" CABLES ",null]");
    assert_json_at("error", buf_str(&p.out), "/errors/1/code", "\"provider_error\"");
    program_close(&p);
    model_stop(m);
}
END_TEST

START_TEST(research)
{
    buf path = {0};
    buf_printf(&path, SOURCE_DIR "/tests/examples/bin:%s", getenv("PATH"));
    if (!getenv("TENON_TEST_REAL_NPX"))
        setenv("PATH", buf_cstr(&path), 1);
    scripted_model *m = MODEL_START(
        {"ask_reader", "{\"question\":\"What was found on site?\"}", "Why do they overheat?"},
        {"notes__list_directory", "{\"path\":\".\"}", "What was found on site?"},
        {"notes__read_text_file", "{\"path\":\"site-visit.md\"}", "maintenance.md"},
        {"respond", "{\"findings\":[{\"fact\":\"Dusty filters\",\"file\":\"site-visit.md\"}]}",
         "clogged with dust"},
        {"respond", "{\"answer\":\"Dust.\",\"sources\":[\"site-visit.md\"]}", "Dusty filters"});
    program p = program_open();
    PROGRAM_RUN(&p, "run", EXAMPLE("research"), "--set", "question=Why do they overheat?");
    assert_exit("run", &p, 0);
    assert_json_at("answer", buf_str(&p.out), "/answer", "\"Dust.\"");
    assert_json_at("usage rolls up", buf_str(&p.out), "/usage/totalTokens", "60");
    ck_assert_msg(!str_find(model_request(m, 1), STR("write_file")), "the reader could write");
    ck_assert_msg(!str_find(model_request(m, 4), STR("clogged")), "the lead saw the notes");
    program_close(&p);
    model_stop(m);
    buf_free(&path);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, each_passes_check_with_nothing_set, examples);
    tcase_add_test(tests, charger);
    tcase_add_test(tests, charger_with_http_tools);
    tcase_add_test(tests, triage);
    tcase_add_test(tests, invoices);
    tcase_add_test(tests, invoices_go_on_past_one_that_fails);
    tcase_add_test(tests, research);
}
