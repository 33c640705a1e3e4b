/* The commands that run nothing: tenon check, tenon nodes and tenon schema. */
#include "runner/catalog.h"
#include "runner/cli/app.h"
#include "schema/shape.h"

static int print_json(app *a, buf *value)
{
    sink_put_json(&a->out, value);
    buf_free(value);
    return 0;
}

static int check_file(app *a)
{
    bool sound = app_load(a, (pipeline_options){.check_only = true});
    if (arguments_get(&a->args, OPTION_JSON)) {
        buf faults = {0};
        faults_write_json(&faults, &a->faults);
        print_json(a, &faults);
    } else if (sound) {
        write_harmless(&a->out.text, str_of(a->args.file));
        buf_puts(&a->out.text, ": ok\n");
    }
    return sound ? 0 : EXIT_BAD_USE;
}

static void write_ports(buf *out, const char *title, const tenon_port *ports, size_t count)
{
    buf_printf(out, "  %s:\n", title);
    for (size_t i = 0; i < count; i++) {
        schema *type = NULL;
        if (ports[i].schema && schema_compile(&type, str_of(ports[i].schema), NULL))
            out->failed = true;
        buf_printf(out, "    %s (", ports[i].name);
        shape_write_name(out, shape_of(type));
        buf_printf(out, "%s)  %s\n", ports[i].flags & TENON_PORT_REQUIRED ? ", required" : "",
                   ports[i].description ? ports[i].description : "");
        schema_free(type);
    }
}

static int list_nodes(app *a)
{
    if (arguments_get(&a->args, OPTION_JSON)) {
        buf catalog = {0};
        catalog_write(&catalog, a->host);
        return print_json(a, &catalog);
    }
    const tenon_node_type *type;
    for (size_t i = 0; (type = tenon_host_node_type(a->host, i)); i++) {
        buf_printf(&a->out.text, "%s%s  %s\n", i ? "\n" : "", type->name,
                   type->description ? type->description : "");
        write_ports(&a->out.text, "inputs", type->inputs, type->input_count);
        write_ports(&a->out.text, "outputs", type->outputs, type->output_count);
    }
    return 0;
}

static int print_schema(app *a)
{
    buf text = {0};
    pipeline_write_file_schema(&text, a->host);
    return print_json(a, &text);
}

const command command_check = {
    .name = "check",
    .takes_file = true,
    .options = TAKES(OPTION_JSON),
    .summary = "Check a pipeline and the types on its wires, with no key and no call",
    .example = "tenon check triage.yaml",
    .run = check_file,
};

const command command_nodes = {
    .name = "nodes",
    .options = TAKES(OPTION_JSON),
    .summary = "List the loaded nodes and their ports",
    .example = "tenon nodes --plugins ./my-modules",
    .run = list_nodes,
};

const command command_schema = {
    .name = "schema",
    .summary = "Print a JSON Schema of pipeline files, for a text editor",
    .example = "tenon schema > tenon.schema.json",
    .run = print_schema,
};
