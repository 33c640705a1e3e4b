/* A run is stopped at each event and at each turn of the loop, in each way that there is. */
#include "stage.h"

static void check_cancelled(const stage *s, size_t at)
{
    const tenon_failure *failure = tenon_run_failure(s->run);
    bool cancelled = failure && strcmp(failure->code, "cancelled") == 0;
    ck_assert_msg(cancelled || stage_went_to_script(s), "%s, at %zu: %s", s->script->name, at,
                  failure ? failure->message.ptr : "a wrong value");
    if (!cancelled)
        return;
    assert_text("output", tenon_run_output(s->run, "output"), "");
    if (tenon_run_usage(s->run).calls)
        assert_contains("usage", tenon_run_output(s->run, "usage"), "\"calls\":");
}

/* Nothing more may happen, however long the loop goes on. */
static void check_quiet(stage *s, size_t ends)
{
    size_t requests = s->requests.count, events = s->events.count;
    for (int i = 0; i < 5; i++)
        tenon_host_step(s->host);
    ck_assert_msg(!s->exchange && !s->asking_call, "%s: something is left open", s->script->name);
    ck_assert(s->ends == ends && s->requests.count == requests && s->events.count == events);
    stage_check_logs(s);
}

START_TEST(a_listener_can_cancel_at_any_event)
{
    static stage s;
    size_t cancelled = 0;
    for (size_t at = 1; at == 1 || s.events.count >= at - 1; at++) {
        ck_assert(!stage_open(&s, &scripts[_i], NULL));
        s.cancel_at_event = at;
        ck_assert(!stage_start(&s));
        stage_finish(&s);
        check_cancelled(&s, at);
        check_quiet(&s, 1);
        cancelled += !stage_went_to_script(&s);
        stage_close(&s);
    }
    ck_assert_uint_gt(cancelled, 0);
}
END_TEST

typedef enum way { CANCEL_RUN, CANCEL_GROUP, FREE_GROUP, FREE_RUN, FREE_HOST, WAY_COUNT } way;

/* False if the run had ended before that turn. */
static bool stop_at_turn(const script *play, const char *url, way how, size_t turn)
{
    static stage s;
    ck_assert(!stage_open(&s, play, url) && !stage_start(&s));
    for (size_t i = 0; i < turn && stage_turn(&s);)
        i++;
    size_t ends = s.ends, requests = s.requests.count;
    if (how == CANCEL_RUN)
        tenon_run_cancel(s.run);
    else if (how == CANCEL_GROUP)
        tenon_group_cancel(s.group);
    else if (how == FREE_GROUP)
        tenon_group_free(s.group);
    else if (how == FREE_RUN)
        tenon_run_free(s.run);
    if (how < FREE_RUN) {
        stage_finish(&s);
        check_cancelled(&s, turn);
    }
    if (how < FREE_HOST)
        check_quiet(&s, how < FREE_RUN ? 1 : ends);
    stage_close(&s);
    ck_assert(!s.exchange && !s.asking_call && s.ends == (how < FREE_RUN ? 1 : ends));
    ck_assert_msg(s.requests.count == requests, "%s: a request left after turn %zu", play->name,
                  turn);
    return !ends;
}

static void stop_at_each_turn(const script *play, const char *url)
{
    for (way how = 0; how < WAY_COUNT; how++) {
        size_t turn = 0;
        while (stop_at_turn(play, url, how, turn))
            turn++;
        ck_assert_uint_gt(turn, 1);
    }
}

START_TEST(a_run_can_be_stopped_at_any_turn)
{
    stop_at_each_turn(&scripts[_i], NULL);
}
END_TEST

START_TEST(so_can_a_run_through_libcurl)
{
    prompter p;
    prompter_start(&p, &scripts[_i]);
    stop_at_each_turn(p.script, server_url(p.server));
    server_stop(p.server);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_listener_can_cancel_at_any_event, 0, (int)script_count);
    tcase_add_loop_test(tests, a_run_can_be_stopped_at_any_turn, 0, (int)script_count);
    tcase_add_loop_test(tests, so_can_a_run_through_libcurl, 0, (int)script_count);
}
