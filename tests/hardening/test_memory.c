/* Each allocation fails in turn: alone, and then with all that follow it. Leaks show under ASan. */
#include "runner/pipeline.h"
#include "scarcity.h"
#include "stage.h"

#include <stdio.h>

static const char *const ports[] = {"output",   "usage", "repairs",
                                    "messages", "steps", "stopReason"};

static bool tells_of_memory(str text)
{
    return str_contains_nocase(text, STR("memory"));
}

/* A run may get over a failure, but then nothing may be missing from what it sent or gave. The one
 * exception is a tool that ran out of memory, which the model is told. */
static void check_ended_run(const char *what, const stage *got, const stage *want)
{
    const tenon_failure *failure = tenon_run_failure(got->run);
    ck_assert_msg(got->ends == 1, "%s: it ended %zu times", what, got->ends);
    stage_check_logs(got);
    if (failure && strcmp(failure->code, "internal") == 0) {
        ck_assert_msg(tells_of_memory(failure->message), "%s: %s", what, failure->message.ptr);
        assert_text(what, tenon_run_output(got->run, "output"), "");
        return;
    }
    if (tells_of_memory(log_text(&got->requests)) ||
        tells_of_memory(tenon_run_output(got->run, "steps")))
        return;
    ck_assert_msg(stage_went_to_script(got), "%s: it gave '%.*s' and '%.500s'", what,
                  STR_ARG(tenon_run_output(got->run, "output")),
                  failure ? failure->message.ptr : "no failure");
    ck_assert_msg(str_eq(log_text(&got->requests), log_text(&want->requests)),
                  "%s: the requests differ", what);
    for (size_t i = 0; i < COUNT(ports) && !failure; i++) {
        str wanted = tenon_run_output(want->run, ports[i]);
        assert_text(what, tenon_run_output(got->run, ports[i]), wanted.len ? wanted.ptr : "");
    }
}

static void starve_run(const script *play, const char *url, bool lasting)
{
    static stage want, got;
    ck_assert(!stage_open(&want, play, url) && !stage_start(&want));
    stage_finish(&want);
    ck_assert_msg(stage_went_to_script(&want), "%s: %s", play->name,
                  tenon_run_failure(want.run) ? tenon_run_failure(want.run)->message.ptr
                                              : tenon_run_output(want.run, "output").ptr);
    size_t granted = 0;
    for (bool reached = true; reached; granted++) {
        char what[100];
        snprintf(what, sizeof what, "%s, after %zu allocations", play->name, granted);
        ck_assert_int_eq(stage_open(&got, play, url), TENON_OK);
        scarcity_begin(granted, lasting);
        tenon_status status = stage_start(&got);
        if (!status)
            stage_finish(&got);
        reached = scarcity_end();
        ck_assert_msg(!status || status == TENON_NO_MEMORY, "%s: %s", what, got.error.message);
        if (!status)
            check_ended_run(what, &got, &want);
        scarcity_begin(0, true);
        stage_close(&got);
        scarcity_end();
    }
    ck_assert_uint_gt(granted, 50);
    stage_close(&want);
}

START_TEST(a_run_is_right_or_says_that_memory_ran_out)
{
    starve_run(&scripts[_i / 2], NULL, _i % 2);
}
END_TEST

START_TEST(so_is_a_run_through_libcurl)
{
    prompter p;
    prompter_start(&p, &scripts[0]);
    starve_run(p.script, server_url(p.server), _i);
    server_stop(p.server);
}
END_TEST

static size_t count_node_types(const tenon_host *host)
{
    size_t count = 0;
    while (tenon_host_node_type(host, count))
        count++;
    return count;
}

START_TEST(a_load_that_failed_can_be_made_again)
{
    tenon_host *whole;
    ck_assert(!tenon_host_new(&whole, NULL, NULL) && !tenon_host_load(whole, NULL, NULL));
    size_t types = count_node_types(whole), failures = 0;
    bool reached = true;
    for (size_t granted = 0; reached; granted++) {
        tenon_host *host = NULL;
        tenon_error err;
        scarcity_begin(granted, _i);
        tenon_status status = tenon_host_new(&host, NULL, &err);
        if (!status)
            status = tenon_host_load(host, NULL, &err);
        reached = scarcity_end();
        failures += status != TENON_OK;
        ck_assert_msg(!status || status == TENON_NO_MEMORY, "after %zu: %s", granted, err.message);
        if (status && host)
            ck_assert_int_eq(tenon_host_load(host, NULL, &err), TENON_OK);
        ck_assert(!host || count_node_types(host) == types);
        tenon_host_free(host);
    }
    ck_assert_uint_gt(failures, 10);
    tenon_host_free(whole); /* last, as a module with coverage counters needs memory to unload */
}
END_TEST

START_TEST(a_pipeline_loads_or_has_a_fault)
{
    tenon_host *host;
    ck_assert(!tenon_host_new(&host, NULL, NULL) && !tenon_host_load(host, NULL, NULL));
    bool reached = true;
    for (size_t granted = 0; reached; granted++) {
        fault_list faults = {0};
        scarcity_begin(granted, _i);
        pipeline *p = pipeline_load(host, SOURCE_DIR "/tests/fuzz/corpus/pipeline/agent.yaml",
                                    (pipeline_options){.check_only = true}, &faults);
        reached = scarcity_end();
        ck_assert_msg(p || (reached && faults.errors), "after %zu: %zu errors", granted,
                      faults.errors);
        pipeline_free(p);
        faults_free(&faults);
    }
    tenon_host_free(host);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_run_is_right_or_says_that_memory_ran_out, 0,
                        2 * (int)script_count);
    tcase_add_loop_test(tests, so_is_a_run_through_libcurl, 0, 2);
    tcase_add_loop_test(tests, a_load_that_failed_can_be_made_again, 0, 2);
    tcase_add_loop_test(tests, a_pipeline_loads_or_has_a_fault, 0, 2);
}
