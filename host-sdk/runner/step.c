/* Reads what each node and tool says of itself. */
#include "base/suggest.h"
#include "runner/condition.h"

static bool names_file(str uses)
{
    return str_starts(uses, STR(".")) || str_starts(uses, STR("/")) ||
           str_ends(uses, STR(".yaml")) || str_ends(uses, STR(".yml")) ||
           str_ends(uses, STR(".json"));
}

static const tenon_node_type *find_type(pipeline *p, const json *uses)
{
    suggestion near = {.wrong = json_inner(uses)};
    const tenon_node_type *type;
    for (size_t i = 0; (type = tenon_host_node_type(p->host, i)); i++) {
        if (json_string_is(uses, type->name))
            return type;
        suggest_consider(&near, str_of(type->name));
    }
    source_fault(&p->source, uses, "unknown node type \"%.*s\"" SUGGEST_FORMAT "%s",
                 STR_ARG(near.wrong), SUGGEST_ARG(near),
                 near.best.len ? "" : "; `tenon nodes` lists those that are loaded");
    return NULL;
}

static void list_outputs(step *s)
{
    pipeline *p = s->owner;
    size_t count = s->type ? s->type->output_count : s->child->port_count;
    s->outputs = pipeline_alloc(p, count + 1, sizeof *s->outputs);
    if (!s->outputs)
        return;
    s->output_count = count;
    for (size_t i = 0; i < count; i++)
        s->outputs[i] =
            s->type ? (output){.name = str_of(s->type->outputs[i].name)} : s->child->ports[i];
    s->outputs[count].name = STR("error");
}

static void read_uses(const child_finder *children, step *s)
{
    pipeline *p = s->owner;
    const json *uses = json_get(s->definition, "uses");
    if (!json_is_set(uses))
        source_fault(&p->source, json_key(s->definition),
                     "\"%s\" needs \"uses\": a node type such as ai/chat, or a pipeline file",
                     s->id.ptr);
    if (!source_expect(&p->source, uses, JSON_STRING, "a node type or a pipeline file"))
        return;
    if (names_file(json_inner(uses)))
        s->child = children->find(children->user, p, uses);
    else
        s->type = find_type(p, uses);
    if (s->type || s->child)
        list_outputs(s);
    s->passes_through = s->type && strcmp(s->type->name, "core/value") == 0;
    for (size_t i = 0; s->type && i < s->type->input_count; i++)
        s->asks_model |= (s->type->inputs[i].flags & TENON_PORT_PROVIDERS) != 0;
}

/* The index of the input port that `key` names, or the count of them after a fault. */
static size_t find_input(const step *s, const json *key)
{
    suggestion near = {.wrong = json_inner(key)};
    for (size_t port = 0; port < s->type->input_count; port++) {
        if (json_string_is(key, s->type->inputs[port].name))
            return port;
        suggest_consider(&near, str_of(s->type->inputs[port].name));
    }
    source_fault(&s->owner->source, key, "%s has no input \"%.*s\"" SUGGEST_FORMAT "%s",
                 s->type->name, STR_ARG(near.wrong), SUGGEST_ARG(near),
                 near.best.len ? "" : "; `tenon nodes` lists its inputs");
    return s->type->input_count;
}

static void require_inputs(const step *s)
{
    for (size_t port = 0; port < s->type->input_count; port++)
        if ((s->type->inputs[port].flags & TENON_PORT_REQUIRED) && !s->given[port])
            source_fault(&s->owner->source, json_key(s->definition),
                         "\"%s\" needs \"%s\" under \"with\", as %s requires it", s->id.ptr,
                         s->type->inputs[port].name, s->type->name);
}

static void read_with(step *s)
{
    pipeline *p = s->owner;
    const json *with = json_get(s->definition, "with");
    s->inputs = (template){.kind = TEMPLATE_MAP, .at = with};
    s->passes_args = s->is_tool && s->child && !with;
    size_t port_count = s->type ? s->type->input_count : 0;
    s->given = pipeline_alloc(p, port_count, sizeof *s->given);
    if (!s->given) {
        s->type = NULL;
        return;
    }
    if (!source_expect(&p->source, with, JSON_OBJECT, "a map from inputs to values"))
        with = NULL;
    template **tail = &s->inputs.children;
    JSON_EACH (member, with) {
        size_t port = s->type ? find_input(s, json_key(member)) : port_count;
        uint32_t flags = port < port_count ? s->type->inputs[port].flags : 0;
        template *t = template_compile_member(&s->references, member, flags);
        if (!t)
            return;
        require_variables(p, t);
        if (port < port_count)
            s->given[port] = t;
        if (t->varies || s->child) {
            *tail = t;
            tail = &t->next;
        }
    }
    if (s->type)
        require_inputs(s);
}

static bool reads_item(const reference *from)
{
    for (const reference *r = from; r; r = r->next)
        for (const term *t = r->terms; t; t = t->next)
            if (t->kind == TERM_ITEM)
                return true;
    return false;
}

static void read_expected(step *s, condition *c, const json *expected)
{
    pipeline *p = s->owner;
    if (json_is(expected, JSON_OBJECT)) {
        c->rule = condition_read_rule(p, expected);
        return;
    }
    c->expected = template_compile(&s->references, expected, 0);
    if (!c->expected)
        return;
    require_variables(p, c->expected);
    if (template_is_known(c->expected))
        c->known = evaluate(p, c->expected);
}

static void read_when(step *s)
{
    pipeline *p = s->owner;
    const json *when = json_get(s->definition, "when");
    if (!source_expect(&p->source, when, JSON_OBJECT,
                       "a map from references to values, such as {ask.output.urgent: true}"))
        return;
    condition **tail = &s->conditions;
    JSON_EACH (member, when) {
        str key = json_string_copy(json_key(member), &p->memory);
        reference *subject =
            reference_read(&s->references, json_key(member), &key, !str_starts(key, STR("${")));
        if (subject && key.len)
            source_fault(&p->source, json_key(member), "a key of \"when\" is one reference");
        condition *c = subject ? pipeline_alloc(p, 1, sizeof *c) : NULL;
        if (!c)
            continue;
        subject->is_tested = true;
        c->subject = subject;
        read_expected(s, c, member);
        c->per_item = reads_item(subject);
        *tail = c;
        tail = &c->next;
    }
}

static void read_for_each(step *s)
{
    pipeline *p = s->owner;
    const json *list = json_get(s->definition, "forEach");
    const json *concurrency = json_get(s->definition, "concurrency");
    s->concurrency = concurrency ? json_to_count(concurrency) : EACH_DEFAULT_CONCURRENCY;
    if (concurrency && !list)
        source_fault(&p->source, json_key(concurrency), "\"concurrency\" goes with \"forEach\"");
    else if (s->concurrency < 1 || s->concurrency > EACH_MAX_CONCURRENCY)
        source_fault(&p->source, concurrency, "this must be a whole number from 1 to %d",
                     EACH_MAX_CONCURRENCY);
    /* Its references come first in the step's list, so they are all that is there now. */
    s->each = list ? template_compile(&s->references, list, 0) : NULL;
    if (s->each)
        require_variables(p, s->each);
    if (reads_item(s->references.first))
        source_fault(&p->source, list, "the list cannot read ${item}, which is one of its items");
}

static void read_on_error(step *s)
{
    const json *choice = json_get(s->definition, "onError");
    s->continues = json_string_is(choice, "continue");
    if (json_is_set(choice) && !s->continues && !json_string_is(choice, "stop"))
        source_fault(&s->owner->source, choice, "\"onError\" must be \"continue\" or \"stop\"");
    for (size_t port = 0; s->continues && port < s->output_count; port++)
        if (str_is(s->outputs[port].name, "error"))
            source_fault(&s->owner->source, choice,
                         "${%s.error} would be both its failure and its output \"error\"; give "
                         "that output another name",
                         s->id.ptr);
}

static void read_approval(step *s)
{
    const json *choice = json_get(s->definition, "approval");
    s->needs_approval = json_string_is(choice, "required");
    if (choice && !s->needs_approval)
        source_fault(&s->owner->source, choice, "\"approval\" must be \"required\", or left out");
}

static void check_node_id(const step *s)
{
    const json *key = json_key(s->definition);
    if (!reference_is_name(s->id))
        source_fault(&s->owner->source, key,
                     "a node's id starts with a letter or \"_\", and goes on in letters, digits, "
                     "\"_\" and \"-\"");
    else if (reference_kind_of(s->id) != TERM_NODE)
        source_fault(&s->owner->source, key,
                     "\"%s\" has its own meaning in references; give the node another id",
                     s->id.ptr);
}

static void read_step(const child_finder *children, step *s)
{
    static const char *const node_keys[] = {"uses",       "with",    "when",        "needs",
                                            "onError",    "forEach", "concurrency", "description",
                                            "idempotent", NULL};
    static const char *const tool_keys[] = {"uses",     "with",       "description", "parameters",
                                            "approval", "idempotent", NULL};
    pipeline *p = s->owner;
    if (!json_is(s->definition, JSON_OBJECT)) {
        source_fault(&p->source, json_key(s->definition), "\"%s\" must be a map with \"uses\"",
                     s->id.ptr);
        return;
    }
    source_check_keys(&p->source, s->definition, s->is_tool ? tool_keys : node_keys);
    source_expect(&p->source, json_get(s->definition, "description"), JSON_STRING, "text");
    const json *idempotent = json_get(s->definition, "idempotent");
    source_expect(&p->source, idempotent, JSON_BOOL, "true or false");
    s->idempotent = json_is_true(idempotent);
    read_uses(children, s);
    if (s->is_tool) {
        read_approval(s);
        s->parameters = read_schema(p, json_get(s->definition, "parameters"));
    } else {
        check_node_id(s);
        read_for_each(s);
        read_when(s);
        read_on_error(s);
    }
    read_with(s);
}

static step *read_section(const child_finder *children, pipeline *p, bool of_tools, size_t *count)
{
    const json *section = json_get(p->source.root, of_tools ? "tools" : "nodes");
    if (!source_expect(&p->source, section, JSON_OBJECT, "a map from names to definitions"))
        return NULL;
    step *steps = pipeline_alloc(p, json_count(section), sizeof *steps);
    if (!steps)
        return NULL;
    JSON_EACH (definition, section) {
        step *s = &steps[*count];
        *s = (step){
            .owner = p,
            .id = json_string_copy(json_key(definition), &p->memory),
            .definition = definition,
            .index = (*count)++,
            .is_tool = of_tools,
            .references = {.source = &p->source, .memory = &p->memory},
        };
        if (!table_put(of_tools ? &p->tools_by_name : &p->nodes_by_id, s->id, s))
            source_no_memory(&p->source);
        read_step(children, s);
    }
    return steps;
}

void steps_read(const child_finder *children, pipeline *p)
{
    p->tools = read_section(children, p, true, &p->tool_count);
    p->nodes = read_section(children, p, false, &p->node_count);
}
