#include "rig.h"

#include <poll.h>

const char *requote(buf *store, const char *text)
{
    store->len = 0;
    for (; text && *text; text++)
        buf_putc(store, *text == '\'' ? '"' : *text);
    return buf_cstr(store);
}

static void require(tenon_status status, const tenon_error *err)
{
    if (status)
        ck_abort_msg("%s %s", err->path, err->message);
}

rig rig_new(const char *folder)
{
    static const char *const modules[] = {
        TEST_MODULE("probe"),
        BUILD_DIR "/lib/tenon/core_value.so",
        BUILD_DIR "/lib/tenon/file_list.so",
        BUILD_DIR "/lib/tenon/file_read.so",
        BUILD_DIR "/lib/tenon/http_request.so",
        BUILD_DIR "/lib/tenon/process_run.so",
    };
    rig r = {0};
    tenon_error err;
    tenon_host_options options = {.allow = TENON_ALLOW_FILES | TENON_ALLOW_PROCESSES};
    require(tenon_host_new(&r.host, &options, &err), &err);
    for (size_t i = 0; i < COUNT(modules); i++)
        require(tenon_host_load(r.host, modules[i], &err), &err);
    require(tenon_scope_new(&r.scope, r.host, folder, &err), &err);
    return r;
}

void rig_provider(rig r, const server *s, const char *fields)
{
    buf text = {0}, quoted = {0};
    buf_printf(&text, "{'type':'plain','baseUrl':'%s/v1'%s}", server_url(s), fields);
    tenon_error err;
    str settings = str_of(requote(&quoted, buf_cstr(&text)));
    require(tenon_scope_add_provider(r.scope, "p", settings, &err), &err);
    buf_free(&text);
    buf_free(&quoted);
}

tenon_group *rig_group(rig r, tenon_group_options options)
{
    tenon_group *group = NULL;
    tenon_error err;
    require(tenon_group_new(&group, r.host, &options, &err), &err);
    return group;
}

static tenon_node *make_node(rig r, const char *type, const char *inputs, va_list args)
{
    buf text = {0}, quoted = {0};
    buf_vprintf(&text, inputs, args);
    tenon_node *node = NULL;
    tenon_error err;
    str given = str_of(requote(&quoted, buf_cstr(&text)));
    require(tenon_node_new(&node, r.scope, type, given, NULL, &err), &err);
    buf_free(&text);
    buf_free(&quoted);
    return node;
}

tenon_node *rig_node(rig r, const char *type, const char *inputs, ...)
{
    va_list args;
    va_start(args, inputs);
    tenon_node *node = make_node(r, type, inputs, args);
    va_end(args);
    return node;
}

tenon_run *rig_start(tenon_node *node, tenon_group *group, const char *inputs)
{
    buf quoted = {0};
    tenon_run *run = NULL;
    tenon_error err;
    tenon_run_options options = {.group = group};
    require(tenon_run_start(&run, node, str_of(requote(&quoted, inputs)), &options, &err), &err);
    buf_free(&quoted);
    return run;
}

tenon_run *rig_run(rig r, const char *type, const char *inputs, ...)
{
    va_list args;
    va_start(args, inputs);
    tenon_run *run = rig_start(make_node(r, type, inputs, args), NULL, NULL);
    va_end(args);
    tenon_run_wait(run);
    return run;
}

void assert_output(const tenon_run *run, const char *port, const char *want)
{
    const tenon_failure *failure = tenon_run_failure(run);
    str got = tenon_run_output(run, port);
    ck_assert_msg(got.len, "no %s: %s", port, failure ? failure->message.ptr : "it is not set");
    buf quoted = {0};
    assert_text(port, got, requote(&quoted, want));
    buf_free(&quoted);
}

void assert_failure(const char *what, const tenon_failure *got, const char *code, const char *part)
{
    if (!got || !code) {
        ck_assert_msg(!got && !code, "%s: %s", what, got ? got->message.ptr : "it did not fail");
        return;
    }
    ck_assert_msg(strcmp(got->code, code) == 0, "%s: %s: %s", what, got->code, got->message.ptr);
    assert_contains(what, got->message, part);
}

void rig_await_requests(rig r, server *s, size_t count)
{
    while (server_request_count(s) < count) {
        tenon_host_step(r.host);
        poll(NULL, 0, 1);
    }
}
