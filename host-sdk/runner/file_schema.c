/* A JSON Schema for pipeline files, which gives text editors completion. */
#include "runner/model.h"

/* Written with single quotes, for legibility. */
static const char head[] =
    "{'$schema':'http://json-schema.org/draft-07/schema#','title':'Tenon pipeline',"
    "'type':'object','required':['nodes'],'additionalProperties':false,'properties':{"
    "'$schema':{'type':'string'},'name':{'type':'string'},'description':{'type':'string'},"
    "'inputs':{'description':'What a run takes: a field list or a JSON Schema.',"
    "'type':['array','object']},"
    "'providers':{'description':'Where the models are, by name.','type':'object',"
    "'additionalProperties':{'$ref':'#/definitions/provider'}},"
    "'mcpServers':{'description':'MCP servers by name, whose tools are named server__tool.',"
    "'type':'object','additionalProperties':{'$ref':'#/definitions/mcpServer'}},"
    "'tools':{'description':'What a model may call, by name.','type':'object',"
    "'additionalProperties':{'type':'object','required':['uses'],'additionalProperties':false,"
    "'allOf':[{'$ref':'#/definitions/inputsByType'}],'properties':{"
    "'uses':{'$ref':'#/definitions/uses'},'with':{'$ref':'#/definitions/with'},"
    "'description':{'description':'Tells the model what the tool does.','type':'string'},"
    "'approval':{'description':'A run waits until each call is approved.','const':'required'},"
    "'idempotent':{'$ref':'#/definitions/idempotent'},"
    "'parameters':{'description':'What the model gives: a field list or a JSON Schema.',"
    "'type':['array','object']}}}},"
    "'nodes':{'description':'The steps of a run, by id.','type':'object',"
    "'additionalProperties':{'type':'object','required':['uses'],'additionalProperties':false,"
    "'allOf':[{'$ref':'#/definitions/inputsByType'}],'properties':{"
    "'uses':{'$ref':'#/definitions/uses'},'with':{'$ref':'#/definitions/with'},"
    "'description':{'type':'string'},'idempotent':{'$ref':'#/definitions/idempotent'},"
    "'when':{'description':'Runs it only if each reference matches a value, a list of values or a "
    "JSON Schema.','type':'object'},"
    "'needs':{'description':'Nodes that must end first.','type':['array','string'],"
    "'items':{'type':'string'}},"
    "'onError':{'description':'With continue, other nodes can read its error.',"
    "'enum':['stop','continue']},"
    "'forEach':{'description':'Runs it once for each item of a list.','type':['array','string']},"
    "'concurrency':{'description':'Items at a time.','type':'integer','minimum':1}}}},"
    "'outputs':{'description':'What a run gives, by name.','type':'object'}},"
    "'definitions':{'with':{'description':'Its inputs.','type':'object'},"
    "'idempotent':{'description':'It is safe to repeat after a crash.','type':'boolean'},"
    "'texts':{'type':'object','additionalProperties':{'type':['string','number','boolean','null']}}"
    ","
    "'mcpServer':{'type':'object','additionalProperties':false,"
    "'oneOf':[{'required':['command']},{'required':['url']}],'properties':{"
    "'command':{'description':'The program to start.','type':'string'},"
    "'args':{'type':'array','items':{'type':['string','number','boolean']}},"
    "'env':{'$ref':'#/definitions/texts'},'cwd':{'type':'string'},"
    "'url':{'description':'Where it speaks streamable HTTP.','type':'string'},"
    "'headers':{'$ref':'#/definitions/texts'},"
    "'type':{'enum':['stdio','http','streamable-http','streamableHttp']},"
    "'timeout':{'description':'Seconds for one call.','type':'number','default':60},"
    "'startupTimeout':{'description':'Seconds for connecting.','type':'number','default':30},"
    "'approval':{'description':'Which of its tools need approval: required for all.',"
    "'anyOf':[{'const':'required'},{'type':'array','items':{'type':'string'}}]},"
    "'idempotent':{'description':'Which of its tools are safe to repeat: true for all.',"
    "'anyOf':[{'const':true},{'type':'array','items':{'type':'string'}}]},"
    "'disabled':{'type':'boolean'}}},"
    "'reference':{'type':'string','pattern':'[$][{]'},"
    "'holdsReference':{'anyOf':[{'$ref':'#/definitions/reference'},"
    "{'type':'array','contains':{'$ref':'#/definitions/holdsReference'}},"
    "{'type':'object','not':{'additionalProperties':{'not':"
    "{'$ref':'#/definitions/holdsReference'}}}}]}";

static void put(buf *out, const char *text)
{
    for (; *text; text++)
        buf_putc(out, *text == '\'' ? '"' : *text);
}

/* A member of `properties` that takes what `schema` does, or else anything with a reference. */
static void write_property(buf *out, str name, str description, str schema_text)
{
    json_write_comma(out);
    json_write_string(out, name);
    put(out, ":{'anyOf':[");
    buf_add(out, schema_text.len ? schema_text : STR("{}"));
    put(out, ",{'$ref':'#/definitions/holdsReference'}]");
    if (description.len)
        json_put_string(out, "description", description);
    buf_putc(out, '}');
}

static void write_inputs_rule(buf *out, const tenon_node_type *type)
{
    json_write_comma(out);
    put(out, "{'if':{'required':['uses'],'properties':{'uses':{");
    json_put_string(out, "const", str_of(type->name));
    put(out, "}}},'then':{'properties':{'with':{'additionalProperties':false,'properties':{");
    for (const tenon_port *port = type->inputs; port < type->inputs + type->input_count; port++)
        write_property(out, str_of(port->name), str_of(port->description), str_of(port->schema));
    put(out, "},'required':[");
    for (const tenon_port *port = type->inputs; port < type->inputs + type->input_count; port++) {
        if (!(port->flags & TENON_PORT_REQUIRED))
            continue;
        json_write_comma(out);
        json_write_string(out, str_of(port->name));
    }
    put(out, "]}}}}");
}

static void write_provider(buf *out, tenon_host *host)
{
    json_doc doc = {0};
    buf name = {0}, description = {0};
    const json *settings = json_read(&doc, tenon_host_provider_schema(host), JSON_STRICT);
    put(out, ",'provider':{'type':'object','required':['type'],'additionalProperties':false,"
             "'properties':{");
    JSON_EACH (field, json_get(settings, "properties"))
        write_property(out, json_string(json_key(field), &name),
                       json_string(json_get(field, "description"), &description), json_text(field));
    put(out, "}}");
    out->failed |= !settings || name.failed || description.failed;
    buf_free(&name);
    buf_free(&description);
    json_doc_free(&doc);
}

void pipeline_write_file_schema(buf *out, tenon_host *host)
{
    const tenon_node_type *type;
    put(out, head);
    write_provider(out, host);
    put(out, ",'uses':{'description':'A node type, or another pipeline file.','anyOf':[");
    for (size_t i = 0; (type = tenon_host_node_type(host, i)); i++) {
        buf_putc(out, '{');
        json_put_string(out, "const", str_of(type->name));
        json_put_string(out, "description", str_of(type->description));
        put(out, "},");
    }
    put(out, "{'type':'string','pattern':'^[./]|[.](yaml|yml|json)$'}]},"
             "'inputsByType':{'allOf':[{}");
    for (size_t i = 0; (type = tenon_host_node_type(host, i)); i++)
        write_inputs_rule(out, type);
    put(out, "]}}}");
}
