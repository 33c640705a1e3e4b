#include "editor/api.h"

#include "base/error.h"
#include "schema/schema.h"

#define REQUIRED(name, type) "{\"name\":\"" name "\",\"type\":\"" type "\",\"required\":true}"
#define OPTIONAL(name, type) "{\"name\":\"" name "\",\"type\":\"" type "\"}"
#define PATH REQUIRED("path", "string")
#define TEXT OPTIONAL("text", "string")
#define RUN REQUIRED("run", "int")

static const char ports_body[] = "[" REQUIRED("uses", "string") "," OPTIONAL("with", "map") "]";
static const char save_body[] =
    "[" PATH "," REQUIRED("text", "string") "," OPTIONAL("revision", "string") "]";
static const char check_body[] = "[" PATH "," TEXT "]";
static const char run_body[] =
    "[" PATH "," TEXT "," OPTIONAL("inputs", "map") "," OPTIONAL("node", "string") "]";
static const char cancel_body[] = "[" RUN "]";
static const char decision_body[] = "[" RUN "," REQUIRED("call", "string") "]";

static const struct route {
    const char *method;
    const char *path;
    const char *body; /* a field list; NULL if it takes none */
    void (*answer)(api_call *call);
} routes[] = {
    {"GET", "/api/openapi.json", NULL, answer_openapi},
    {"GET", "/api/catalog", NULL, answer_catalog},
    {"POST", "/api/ports", ports_body, answer_ports},
    {"GET", "/api/pipelines", NULL, answer_list},
    {"GET", "/api/pipeline", NULL, answer_read},
    {"PUT", "/api/pipeline", save_body, answer_save},
    {"POST", "/api/check", check_body, answer_check},
    {"POST", "/api/runs", run_body, answer_run},
    {"GET", "/api/runs", NULL, answer_runs},
    {"POST", "/api/cancel", cancel_body, answer_cancel},
    {"POST", "/api/approve", decision_body, answer_approve},
    {"POST", "/api/deny", decision_body, answer_deny},
};

str call_string(api_call *call, const char *name)
{
    const json *value = json_get(call->body, name);
    return value ? json_string_copy(value, &call->memory) : (str){0};
}

void call_send(api_call *call, unsigned status)
{
    keys_hide(&call->api->keys, &call->plain_keys, &call->reply);
    if (call->reply.failed || call->memory.failed)
        http_refuse(call->request, MHD_HTTP_INTERNAL_SERVER_ERROR, "out of memory");
    else
        http_reply(call->request, status, "application/json", buf_str(&call->reply));
}

bool call_check(api_call *call, tenon_status status, const tenon_error *err)
{
    if (!status)
        return true;
    call->reply.len = 0;
    buf_puts(&call->reply, "{\"error\":{");
    json_put_string(&call->reply, "message", str_of(err->message));
    if (err->path[0])
        json_put_string(&call->reply, "path", str_of(err->path));
    buf_puts(&call->reply, "}}");
    bool is_ours = status == TENON_SYSTEM || status == TENON_NO_MEMORY;
    call_send(call, is_ours                     ? MHD_HTTP_INTERNAL_SERVER_ERROR
                    : status == TENON_NOT_FOUND ? MHD_HTTP_NOT_FOUND
                    : status == TENON_LIMIT     ? MHD_HTTP_CONTENT_TOO_LARGE
                                                : MHD_HTTP_BAD_REQUEST);
    return false;
}

static bool read_body(api_call *call, const char *fields)
{
    tenon_error cause, err = {0};
    schema *shape = NULL;
    tenon_status status =
        json_load(&call->body, &call->memory, buf_str(&call->request->body), &cause);
    if (status) {
        error_set(&err, status, "the body is not valid JSON: %s", cause.message);
    } else if (!(status = schema_compile(&shape, str_of(fields), &err)) &&
               (status = schema_require(shape, call->body, &cause))) {
        error_set(&err, status, "the body%s%s %s", cause.path[0] ? "'s " : "", cause.path,
                  cause.message);
    }
    schema_free(shape);
    return call_check(call, status, &err);
}

static void follow_route(api *a, http_request *request, const struct route *route)
{
    api_call call = {.api = a, .request = request};
    if (!route->body || read_body(&call, route->body))
        route->answer(&call);
    if (!request->answered)
        call_send(&call, MHD_HTTP_OK);
    buf_free(&call.reply);
    plain_keys_free(&call.plain_keys);
    arena_free(&call.memory);
}

void api_answer(api *a, http_request *request)
{
    bool is_known_path = false;
    for (const struct route *route = routes; route < routes + COUNT(routes); route++) {
        if (!str_is(request->path, route->path))
            continue;
        is_known_path = true;
        if (str_is(request->method, route->method)) {
            follow_route(a, request, route);
            return;
        }
    }
    http_refuse(request, is_known_path ? MHD_HTTP_METHOD_NOT_ALLOWED : MHD_HTTP_NOT_FOUND,
                "there is no such call; /api/openapi.json lists them");
}
