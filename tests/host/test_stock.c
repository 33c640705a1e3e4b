#include "rig.h"

#include <errno.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* With a `code`, `want` is part of the failure's message; else it is the run's result. */
static void assert_result(tenon_run *run, const char *what, const char *code, const char *want)
{
    assert_failure(what, tenon_run_failure(run), code, want);
    buf quoted = {0};
    if (!code)
        assert_text(what, tenon_run_result(run), requote(&quoted, want));
    buf_free(&quoted);
}

#define TEXT "Content-Type: text/plain\r\n"

static const struct {
    server_reply reply;
    const char *inputs, *code, *want;
} replies[] = {
    {{.body = "{ \"a\": 1.10 }"}, "", NULL, "{'status':200,'body':{'a':1.10}}"},
    {{.body = "{oops"}, "", NULL, "{'status':200,'body':'{oops'}"},
    {{.body = "1", .headers = TEXT}, "", NULL, "{'status':200,'body':'1'}"},
    {{.body = "1", .headers = TEXT}, ",'format':'json'", NULL, "{'status':200,'body':1}"},
    {{.body = "\xE9", .headers = "Content-Type: text/html; charset=ISO-8859-1\r\n"},
     "",
     NULL,
     "{'status':200,'body':'é'}"},
    {{.body = "\xE9"}, "", "http_error", "is not UTF-8"},
    {{.body = "\xE9"}, ",'format':'base64'", NULL, "{'status':200,'body':'6Q=='}"},
    {{.body = "1"}, ",'method':'HEAD'", NULL, "{'status':200,'body':''}"},
    {{.status = 404, .body = "no\nway"}, "", "http_error", "GET with status 404: no way"},
    {{.status = 404, .body = "1"}, ",'allowErrors':true", NULL, "{'status':404,'body':1}"},
    {{.ending = SERVER_STALL}, ",'timeout':0.05", "timeout", "0.05 s"},
    {{.status = 302, .headers = "Location: file:///none\r\n"}, "", "invalid_input", "redirects"},
    {{0}, ",'method':'GET / HTTP/1.1'", "invalid_input", "one word"},
    {{0}, ",'headers':{'A':'b\\r\\nC: d'}", "invalid_input", "line break"},
    {{0}, ",'headers':{'A: b':'c'}", "invalid_input", "name"},
};

START_TEST(http_request_reads_a_reply)
{
    server *s = server_start(&replies[_i].reply, 1);
    rig r = rig_new(NULL);
    tenon_run *run =
        rig_run(r, "http/request", "{'url':'%s'%s}", server_url(s), replies[_i].inputs);
    assert_result(run, replies[_i].want, replies[_i].code, replies[_i].want);
    tenon_host_free(r.host);
    server_stop(s);
}
END_TEST

START_TEST(http_request_builds_its_request)
{
    server *s = server_start(
        &(server_reply){.status = 500, .headers = "X-A: 1\r\nx-a: 2\r\n", .body = "[1]"}, 1);
    rig r = rig_new(NULL);
    tenon_run *run = rig_run(r, "http/request",
                             "{'url':'%s/a b?x=1#f','method':'PUT','body':{'n':1},"
                             "'query':{'q':'é&=','k':[1,true],'no':null},'headers':{'E':'','N':2}}",
                             server_url(s));
    const server_request *sent = server_request_at(s, 0);
    assert_text("target", sent->target, "/a%20b?x=1&q=%C3%A9%26%3D&k=1&k=true");
    assert_text("body", sent->body, "{\"n\":1}");
    assert_text("type", server_header(sent, "content-type"), "application/json");
    assert_text("number", server_header(sent, "n"), "2");
    ck_assert(server_header(sent, "e").ptr && !server_header(sent, "expect").ptr);
    assert_json("details", tenon_run_failure(run)->details, "{\"status\":500,\"body\":[1]}");
    assert_json_at("headers", tenon_run_output(run, "headers"), "/x-a", "\"1, 2\"");

    rig_run(r, "http/request", "{'url':'%s','method':'DELETE'}", server_url(s));
    assert_text("method", server_request_at(s, 1)->method, "DELETE");
    assert_text("no body", server_request_at(s, 1)->body, "");
    tenon_host_free(r.host);
    server_stop(s);
}
END_TEST

static void write_file(const char *path, str bytes)
{
    FILE *file = fopen(path, "w");
    ck_assert(file && fwrite(bytes.ptr, 1, bytes.len, file) == bytes.len && fclose(file) == 0);
}

/* Makes a folder of files from a mkdtemp template, and leaves the working directory elsewhere. */
static void make_folder(char *folder)
{
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    ck_assert(mkdir("in", 0700) == 0 && mkfifo("in/fifo.txt", 0600) == 0);
    write_file("in/b.txt", STR("\xEF\xBB\xBF[1, 2]\r\n"));
    write_file("in/a.txt", STR("\xFF\xFEh\0\xE9\0"));
    write_file("in/.hidden.txt", STR(""));
    write_file("in/c.bin", STR("ab\xFF"));
    write_file("large", STR(""));
    ck_assert(truncate("large", (64 << 20) + 1) == 0 && chdir("/") == 0);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info, (void)kind, (void)walk;
    return remove(path);
}

static const struct {
    const char *type, *inputs, *code, *want;
} local[] = {
    {"file/read", "{'path':'in/b.txt'}", NULL, "'[1, 2]\\r\\n'"},
    {"file/read", "{'path':'in/b.txt','format':'json'}", NULL, "[1,2]"},
    {"file/read", "{'path':'in/a.txt'}", NULL, "'hé'"},
    {"file/read", "{'path':'in/.hidden.txt'}", NULL, "''"},
    {"file/read", "{'path':'in/c.bin','format':'base64'}", NULL, "'YWL/'"},
    {"file/read", "{'path':'in/c.bin'}", "invalid_input", "not UTF-8 text (at byte 2)"},
    {"file/read", "{'path':'in/a.txt','format':'json'}", "invalid_input", "as JSON"},
    {"file/read", "{'path':'none'}", "invalid_input", "none: no such file"},
    {"file/read", "{'path':'in'}", "invalid_input", "a folder"},
    {"file/read", "{'path':'in/fifo.txt'}", "invalid_input", "not a regular file"},
    {"file/read", "{'path':'in/b.txt\\u0000x'}", "invalid_input", "NUL"},
    {"file/read", "{'path':'large'}", "limit_exceeded", "64 MiB"},
    {"file/list", "{'folder':'in','pattern':'*.txt'}", NULL, "['in/a.txt','in/b.txt']"},
    {"file/list", "{}", NULL, "['large']"},
    {"file/list", "{'pattern':'in/*'}", "invalid_input", "`folder`"},
    {"file/list", "{'folder':'none'}", "invalid_input", "cannot list"},
    {"process/run", "{'command':['echo','$A;',1.10]}", NULL, "'$A; 1.10\\n'"},
    {"process/run", "{'command':['cat'],'stdin':{'a':1},'format':'json'}", NULL, "{'a':1}"},
    {"process/run", "{'command':['ls','b.txt'],'cwd':'in'}", NULL, "'b.txt\\n'"},
    {"process/run", "{'command':['sh','-c','echo $A.$ACME_KEY'],'env':{'A':1}}", NULL, "'1.\\n'"},
    {"process/run", "{'command':['sh','-c','sleep 999 & echo >/dev/stdout']}", NULL, "'\\n'"},
    {"process/run", "{'command':['sh','-c','echo no >&2; exit 3']}", "process_failed", "3: no"},
    {"process/run", "{'command':['false'],'allowErrors':true}", NULL, "''"},
    {"process/run", "{'command':['./none']}", "process_failed", "cannot start ./none"},
    {"process/run", "{'command':['cat','large']}", "limit_exceeded", "64 MiB"},
    {"process/run", "{'command':['sleep','999'],'timeout':0.05}", "timeout", "0.05 s"},
};

START_TEST(files_and_programs_start_at_the_scopes_folder)
{
    char folder[] = "/tmp/tenon-test-XXXXXX";
    make_folder(folder);
    setenv("ACME_KEY", "secret", 1);
    rig r = rig_new(folder);
    tenon_run *run = rig_run(r, local[_i].type, "%s", local[_i].inputs);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    assert_result(run, local[_i].inputs, local[_i].code, local[_i].want);
    tenon_host_free(r.host);
}
END_TEST

/* The program and its child both hold a pipe's end, which closes only when both are dead. */
START_TEST(cancelling_kills_the_whole_process_group)
{
    int ends[2];
    ck_assert(pipe(ends) == 0);
    rig r = rig_new(NULL);
    tenon_node *node =
        rig_node(r, "process/run",
                 "{'command':['sh','-c','sleep 999 & echo $$ >/dev/fd/%d; wait']}", ends[1]);
    tenon_run *run = rig_start(node, NULL, NULL);
    while (poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 1) == 0)
        tenon_host_step(r.host);
    close(ends[1]);
    char text[32] = "";
    ck_assert(read(ends[0], text, sizeof text - 1) > 0);
    pid_t pid = (pid_t)strtol(text, NULL, 10);
    tenon_run_cancel(run);
    assert_failure("cancel", tenon_run_wait(run), "cancelled", "");
    ck_assert(read(ends[0], text, 1) == 0 || (errno == EINTR && read(ends[0], text, 1) == 0));
    tenon_host_free(r.host);
    ck_assert_msg(kill(pid, 0) != 0, "the program was not reaped");
    close(ends[0]);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, http_request_reads_a_reply, replies);
    tcase_add_test(tests, http_request_builds_its_request);
    add_table_test(tests, files_and_programs_start_at_the_scopes_folder, local);
    tcase_add_test(tests, cancelling_kills_the_whole_process_group);
}
