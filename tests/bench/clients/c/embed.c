/* libtenon inside a program, with C functions as tools: embed SETUP ROWS CONCURRENCY.
 * SETUP has the node's `type` and `inputs`, the `provider`, the `tools` and the `toolText`.
 * Each line of ROWS is the inputs of one run. */
#include "files.h"
#include "json/json.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <tenon/host.h>

typedef struct client {
    tenon_node *node;
    str rows, tool_text;
    long started;
    buf result;
} client;

typedef struct slot {
    client *owner;
    long row;
} slot;

static void require(tenon_status status, const tenon_error *error)
{
    if (status)
        errx(1, "%s: %s", error->path, error->message);
}

static void look_up(tenon_call *call, tenon_str arguments, void *user)
{
    client *c = user;
    str id = {0};
    tenon_json_get(&id, arguments, "/id");
    c->result.len = 0;
    buf_putc(&c->result, '{');
    json_put_raw(&c->result, "id", id);
    json_put_raw(&c->result, "text", c->tool_text);
    buf_putc(&c->result, '}');
    tenon_call_return(call, buf_str(&c->result));
}

static void on_end(tenon_run *run, void *user);

static void start_next(slot *s)
{
    client *c = s->owner;
    if (!c->rows.len)
        return;
    tenon_run *run;
    tenon_error error;
    tenon_run_options options = {sizeof options, .on_end = on_end, .user = s};
    s->row = ++c->started;
    require(tenon_run_start(&run, c->node, take_line(&c->rows), &options, &error), &error);
}

static void on_end(tenon_run *run, void *user)
{
    slot *s = user;
    const tenon_failure *failure = tenon_run_failure(run);
    if (failure)
        printf("{\"row\":%ld,\"status\":\"error\",\"error\":\"%s\"}\n", s->row, failure->code);
    else
        printf("{\"row\":%ld,\"status\":\"success\",\"outputs\":{\"answer\":%s}}\n", s->row,
               tenon_run_output(run, "output").ptr);
    tenon_run_free(run);
    start_next(s);
}

static const char *text_of(const json *object, const char *key, arena *memory)
{
    return json_string_copy(json_get(object, key), memory).ptr;
}

/* The mask of every output port but `output`. */
static uint64_t unread_outputs(const tenon_host *host, const char *name)
{
    const tenon_node_type *type;
    uint64_t mask = 0;
    for (size_t i = 0; (type = tenon_host_node_type(host, i)); i++)
        for (size_t port = 0; !strcmp(type->name, name) && port < type->output_count; port++)
            mask |= (uint64_t)(strcmp(type->outputs[port].name, "output") != 0) << port;
    return mask;
}

static void prepare(client *c, tenon_host *host, const json *setup, arena *memory)
{
    tenon_scope *scope;
    tenon_error error;
    require(tenon_host_load(host, NULL, &error), &error);
    require(tenon_scope_new(&scope, host, NULL, &error), &error);
    require(tenon_scope_add_provider(scope, "main", json_text(json_get(setup, "provider")), &error),
            &error);
    JSON_EACH (given, json_get(setup, "tools")) {
        tenon_tool tool = {sizeof tool,
                           .name = text_of(given, "name", memory),
                           .description = text_of(given, "description", memory),
                           .parameters = text_of(given, "parameters", memory),
                           .call = look_up,
                           .user = c};
        require(tenon_scope_add_tool(scope, &tool, &error), &error);
    }
    const char *type = text_of(setup, "type", memory);
    tenon_node_options options = {sizeof options, .unread_outputs = unread_outputs(host, type)};
    require(tenon_node_new(&c->node, scope, type, json_text(json_get(setup, "inputs")), &options,
                           &error),
            &error);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(2, "usage: embed SETUP ROWS CONCURRENCY");
    arena memory = {0};
    const json *setup;
    tenon_host *host;
    tenon_error error;
    require(json_load(&setup, &memory, map_file(argv[1]), &error), &error);
    require(tenon_host_new(&host, NULL, &error), &error);
    client c = {.rows = map_file(argv[2]), .tool_text = json_text(json_get(setup, "toolText"))};
    prepare(&c, host, setup, &memory);

    size_t concurrency = strtoul(argv[3], NULL, 10);
    slot *slots = calloc(concurrency, sizeof *slots);
    if (!slots)
        err(2, "calloc");
    for (size_t i = 0; i < concurrency; i++) {
        slots[i].owner = &c;
        start_next(&slots[i]);
    }
    tenon_host_run(host);
    tenon_host_free(host);
    free(slots);
    buf_free(&c.result);
    arena_free(&memory);
    return 0;
}
