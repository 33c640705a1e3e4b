/* file/list: the files in a folder. */
#include "stock.h"

#include <fnmatch.h>

enum { IN_FOLDER, IN_PATTERN };
enum { OUT_PATHS };

static const tenon_port inputs[] = {
    [IN_FOLDER] = {"folder", "{\"type\":\"string\",\"default\":\".\"}", "The folder to look in.",
                   TENON_PORT_PATH},
    [IN_PATTERN] = {"pattern", "{\"type\":\"string\",\"default\":\"*\"}",
                    "Which names to take, such as *.txt.", 0},
};

static const tenon_port outputs[] = {
    [OUT_PATHS] = {"paths", "{\"type\":\"array\",\"items\":{\"type\":\"string\"}}",
                   "The files' paths, each starting with the folder, sorted.",
                   TENON_PORT_MAIN | TENON_PORT_CHECKED},
};

typedef struct listing {
    stock stock;
    str folder;
    str pattern;
} listing;

static tenon_status prepare(void **prepared, const tenon_api *host, tenon_node *node,
                            const tenon_str *in, uint64_t unknown, tenon_error *err)
{
    (void)in, (void)unknown;
    return stock_need(prepared, host, node, TENON_FILES, "read files", err);
}

static void start(void **state, void *prepared, const tenon_api *host, tenon_run *run,
                  const tenon_str *in)
{
    const tenon_files *files = prepared;
    listing *l = stock_start(state, sizeof *l, host, run);
    if (!l)
        return;
    l->folder = stock_string(&l->stock, in[IN_FOLDER], ".");
    l->pattern = stock_string(&l->stock, in[IN_PATTERN], "*");
    if (strcspn(l->pattern.ptr, "/") != l->pattern.len)
        stock_fail(&l->stock, "invalid_input", false, STR(""),
                   "`pattern` matches names within one folder, so it cannot hold \"/\"; put that "
                   "part in `folder`");
    else if (stock_ready(&l->stock))
        stock_queued(&l->stock, files->list(run, 0, l->folder));
}

static void write_path(buf *out, str folder, str name)
{
    json_write_comma(out);
    buf_putc(out, '"');
    if (!str_is(folder, ".")) {
        json_write_escaped(out, folder);
        buf_puts(out, str_ends(folder, STR("/")) ? "" : "/");
    }
    json_write_escaped(out, name);
    buf_putc(out, '"');
}

static void on_event(void *state, const tenon_event *event)
{
    listing *l = state;
    stock *s = &l->stock;
    if (!stock_has_result(s, event))
        return;
    buf paths = {0};
    buf_putc(&paths, '[');
    JSON_EACH (entry, stock_input(s, event->data)) {
        str name = json_string_copy(json_get(entry, "name"), &s->memory);
        if (json_string_is(json_get(entry, "type"), "file") &&
            fnmatch(l->pattern.ptr, name.ptr, FNM_PERIOD) == 0)
            write_path(&paths, l->folder, name);
    }
    buf_putc(&paths, ']');
    stock_output(s, OUT_PATHS, &paths);
    stock_succeed(s);
}

static const tenon_node_type file_list = {
    .size = sizeof(tenon_node_type),
    .name = "file/list",
    .description = "Lists the files in a folder.",
    .inputs = inputs,
    .input_count = COUNT(inputs),
    .outputs = outputs,
    .output_count = COUNT(outputs),
    .prepare = prepare,
    .start = start,
    .on_event = on_event,
    .destroy = stock_destroy,
};

STOCK_MODULE(file_list);
