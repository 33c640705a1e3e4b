/* Replies that once did harm, each on a connection that has served a sound reply before. */
#include "host/rig.h"

static const struct {
    const char *name, *headers;
} replies[] = {
    /* libcurl before 8.1 would join it to a header of the last reply, which it has freed. */
    {"a first header that starts with a space", " A: b\r\n"},
    {"the same with a tab", "\tA: b\r\n"},
    {"a folded header", "A: b\r\n c\r\n"},
};

START_TEST(a_garbled_head_harms_no_other_request)
{
    const server_reply script[] = {
        {.body = "1"}, {.headers = replies[_i].headers, .body = "2"}, {.body = "3"}};
    server *s = server_start(script, COUNT(script));
    rig r = rig_new(NULL);
    const char *inputs = "{'method':'POST','url':'%s'}";
    assert_output(rig_run(r, "http/request", inputs, server_url(s)), "body", "1");
    const tenon_run *run = rig_run(r, "http/request", inputs, server_url(s));
    if (tenon_run_failure(run)) /* whether it is taken depends on libcurl's version */
        assert_failure(replies[_i].name, tenon_run_failure(run), "network", "");
    else
        assert_output(run, "body", "2");
    assert_output(rig_run(r, "http/request", inputs, server_url(s)), "body", "3");
    tenon_host_free(r.host);
    server_stop(s);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_garbled_head_harms_no_other_request, replies);
}
