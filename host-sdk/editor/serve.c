#include "editor/serve.h"

#include "base/error.h"
#include "editor/api.h"
#include "editor/guard.h"
#include "editor/live_run.h"
#include "editor/page.h"
#include "runner/cli/app.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_PORT = 7411 };

typedef struct editor {
    api api;
    token token;
    buf root;
    buf page;
} editor;

static void admit(http_request *request, void *user)
{
    const editor *e = user;
    guard_request(request, &e->token);
}

static void answer(http_request *request, void *user)
{
    editor *e = user;
    if (is_api_call(request))
        api_answer(&e->api, request);
    else
        page_answer(request, buf_str(&e->page));
}

static void stop(void *user)
{
    app_stop(user);
}

static tenon_status read_port(uint16_t *out, const char *text, tenon_error *err)
{
    char *end = NULL;
    unsigned long port = text ? strtoul(text, &end, 10) : DEFAULT_PORT;
    if (text && (!is_digit(text[0]) || *end || port > UINT16_MAX))
        return error_set(err, TENON_INVALID, "--port takes a number from 0 to 65535, not \"%s\"",
                         text);
    *out = (uint16_t)port;
    return TENON_OK;
}

/* From within the folder, paths in faults are those that the page knows. */
static tenon_status enter_folder(editor *e, const char *folder, tenon_error *err)
{
    char path[PATH_MAX];
    if (chdir(folder) || !getcwd(path, sizeof path))
        return error_set(err, TENON_NOT_FOUND, "cannot serve %s: %s", folder, strerror(errno));
    buf_printf(&e->root, "%s%s", path, path[1] ? "/" : "");
    e->api.root = buf_str(&e->root);
    return e->root.failed || e->page.failed ? error_no_memory(err) : TENON_OK;
}

static void announce(app *a, const editor *e, const char *address, uint16_t port)
{
    if (!page_is_built(buf_str(&e->page)))
        app_complain(a, 0, PAGE_BUILD_ADVICE);
    if (!str_starts(str_of(address), STR("127.")) && strcmp(address, "::1") != 0)
        app_complain(a, 0,
                     "warning: other machines can connect, and nothing is encrypted. Whoever sees "
                     "the token can run programs as you.");
    /* A browser sends no fragment, so the token stays out of logs and Referer headers. */
    bool is_v6 = strchr(address, ':');
    buf_printf(&a->out.text, "http://%s%s%s:%u/#token=%s\n", is_v6 ? "[" : "", address,
               is_v6 ? "]" : "", port, e->token.text);
}

static int serve(app *a)
{
    editor e = {.api.host = a->host};
    const char *address = arguments_get(&a->args, OPTION_ADDRESS);
    address = address ? address : "127.0.0.1";
    http_server *server = NULL;
    uint16_t port = 0;
    tenon_error err;
    page_find(&e.page);
    keys_learn_environment(&e.api.keys);
    bool failed =
        read_port(&port, arguments_get(&a->args, OPTION_PORT), &err) ||
        enter_folder(&e, a->args.file ? a->args.file : ".", &err) || token_make(&e.token, &err) ||
        http_listen(&server, &a->loop, address, port, &(http_handlers){admit, answer, &e}, &err);
    if (!failed) {
        announce(a, &e, address, http_port(server));
        app_wait(a, stop, a);
        live_runs_abandon(&e.api);
        http_close(server);
    }
    keys_free(&e.api.keys);
    buf_free(&e.root);
    buf_free(&e.page);
    return failed ? app_complain(a, EXIT_BAD_USE, "%s", err.message) : 0;
}

const command command_serve = {
    .name = "serve",
    .takes_folder = true,
    .options = TAKES(OPTION_PORT) | TAKES(OPTION_ADDRESS),
    .summary = "Edit and run a folder's pipelines in a browser",
    .example = "tenon serve --port 0 ./pipelines",
    .run = serve,
};
