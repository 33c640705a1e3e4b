#include "runner/catalog.h"

#include "json/json.h"

static const struct {
    uint32_t flag;
    const char *name;
} flag_names[] = {
    {TENON_PORT_SETUP, "setup"},         {TENON_PORT_URL, "url"},
    {TENON_PORT_HEADERS, "headers"},     {TENON_PORT_PATH, "path"},
    {TENON_PORT_ARGUMENTS, "arguments"}, {TENON_PORT_PROVIDERS, "providers"},
    {TENON_PORT_TOOLS, "tools"},         {TENON_PORT_HOOK, "hook"},
    {TENON_PORT_SCHEMA, "schema"},       {TENON_PORT_MAIN, "main"},
};

static void write_ports(buf *out, const char *key, const tenon_port *ports, size_t count)
{
    json_write_key(out, key);
    buf_putc(out, '[');
    for (size_t i = 0; i < count; i++) {
        json_write_comma(out);
        buf_putc(out, '{');
        json_put_string(out, "name", str_of(ports[i].name));
        json_put_string(out, "description", str_of(ports[i].description));
        json_put_raw(out, "schema", ports[i].schema ? str_of(ports[i].schema) : STR("{}"));
        json_put_bool(out, "required", ports[i].flags & TENON_PORT_REQUIRED);
        buf_puts(out, ",\"flags\":[");
        for (size_t j = 0; j < COUNT(flag_names); j++) {
            if (!(ports[i].flags & flag_names[j].flag))
                continue;
            json_write_comma(out);
            json_write_string(out, str_of(flag_names[j].name));
        }
        buf_puts(out, "]}");
    }
    buf_putc(out, ']');
}

void catalog_write(buf *out, const tenon_host *host)
{
    const tenon_node_type *type;
    buf_putc(out, '[');
    for (size_t i = 0; (type = tenon_host_node_type(host, i)); i++) {
        json_write_comma(out);
        buf_putc(out, '{');
        json_put_string(out, "name", str_of(type->name));
        json_put_string(out, "description", str_of(type->description));
        write_ports(out, "inputs", type->inputs, type->input_count);
        write_ports(out, "outputs", type->outputs, type->output_count);
        buf_putc(out, '}');
    }
    buf_putc(out, ']');
}
