/* file/read: a file's contents. */
#include "stock.h"

enum { IN_PATH, IN_FORMAT };
enum { OUT_CONTENT };

static const tenon_port inputs[] = {
    [IN_PATH] = {"path", "{\"type\":\"string\"}", "The file.",
                 TENON_PORT_REQUIRED | TENON_PORT_PATH},
    [IN_FORMAT] = {"format",
                   "{\"type\":\"string\",\"enum\":[\"text\",\"json\",\"base64\"],"
                   "\"default\":\"text\"}",
                   "How to read it.", TENON_PORT_SETUP},
};

static const tenon_port outputs[] = {
    [OUT_CONTENT] = {"content", NULL, "Its text, its JSON value, or its bytes in base64.",
                     TENON_PORT_MAIN | TENON_PORT_CHECKED},
};

typedef struct reading {
    stock stock;
    str path;
    str format;
} reading;

static tenon_status prepare(void **prepared, const tenon_api *host, tenon_node *node,
                            const tenon_str *in, uint64_t unknown, tenon_error *err)
{
    str format = in[IN_FORMAT];
    bool gives_string = !format.len || str_is(format, "\"text\"") || str_is(format, "\"base64\"");
    if (!unknown && gives_string &&
        host->type_output(node, OUT_CONTENT, STR("{\"type\":\"string\"}")))
        return error_no_memory(err);
    return stock_need(prepared, host, node, TENON_FILES, "read files", err);
}

static void start(void **state, void *prepared, const tenon_api *host, tenon_run *run,
                  const tenon_str *in)
{
    const tenon_files *files = prepared;
    reading *r = stock_start(state, sizeof *r, host, run);
    if (!r)
        return;
    r->path = stock_string(&r->stock, in[IN_PATH], "");
    r->format = stock_string(&r->stock, in[IN_FORMAT], "text");
    if (stock_ready(&r->stock))
        stock_queued(&r->stock, files->read(run, 0, r->path));
}

static void on_event(void *state, const tenon_event *event)
{
    reading *r = state;
    if (!stock_has_result(&r->stock, event))
        return;
    buf content = {0};
    tenon_error err;
    tenon_status status = stock_decode(&content, event->data, r->format, NULL, &err);
    if (status) {
        stock_fail(&r->stock, error_code(status), false, STR(""), "%s %s%s", r->path.ptr,
                   err.message,
                   str_is(r->format, "text") ? "; save it as UTF-8, or set `format: base64`" : "");
        return;
    }
    stock_output(&r->stock, OUT_CONTENT, &content);
    stock_succeed(&r->stock);
}

static const tenon_node_type file_read = {
    .size = sizeof(tenon_node_type),
    .name = "file/read",
    .description = "Reads a file.",
    .inputs = inputs,
    .input_count = COUNT(inputs),
    .outputs = outputs,
    .output_count = COUNT(outputs),
    .prepare = prepare,
    .start = start,
    .on_event = on_event,
    .destroy = stock_destroy,
};

STOCK_MODULE(file_read);
