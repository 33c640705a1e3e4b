/* Where a schema's references lead, and what they are called once they all point into $defs. */
#include "providers/lower.h"

/* A chain of references longer than this is treated as a cycle. */
enum { LONGEST_CHAIN = 512, LONGEST_NAME = 64 };

typedef enum visit { UNSEEN, VISITING, ACYCLIC, CYCLIC } visit;

struct node_facts {
    visit visit;
    str name;
};

static struct node_facts *facts_of(const lowering *l, const json *node)
{
    return &l->facts[node - l->document];
}

static bool is_resource(const json *node)
{
    str id = json_inner(json_get(node, "$id"));
    return id.len && id.ptr[0] != '#';
}

/* Enters a schema's $id and $anchor as the texts that refer to them. */
static bool enter_names(lowering *l, const json *node)
{
    const json *id = json_get(node, "$id"), *anchor = json_get(node, "$anchor");
    if (json_inner(id).len && !table_put(&l->targets, json_inner(id), (void *)node))
        return false;
    if (!json_inner(anchor).len)
        return true;
    l->scratch.len = 0;
    buf_putc(&l->scratch, '#');
    buf_add(&l->scratch, json_inner(anchor));
    return table_put(&l->targets, arena_copy(&l->memory, buf_str(&l->scratch)), (void *)node);
}

bool refs_prepare(lowering *l)
{
    const json *root = l->document;
    l->facts = arena_alloc(&l->memory, root->span, sizeof *l->facts);
    l->definitions = arena_alloc(&l->memory, root->span, sizeof *l->definitions);
    for (const json *node = root; node < root + root->span; node++) {
        if (!json_is(node, JSON_OBJECT))
            continue;
        l->has_resources |= node != root && is_resource(node);
        if (!enter_names(l, node))
            return false;
    }
    return !l->memory.failed;
}

const json *resource_around(const lowering *l, const json *node)
{
    const json *resource = l->document;
    for (const json *at = l->document; l->has_resources && at < node;) {
        bool holds = at + at->span > node;
        if (holds && is_resource(at))
            resource = at;
        at += holds ? 1 : at->span;
    }
    return resource;
}

static const json *follow_fragment(lowering *l, const json *base, str fragment)
{
    buf pointer = {0};
    for (size_t i = 0; i < fragment.len; i++) {
        const char *at = fragment.ptr + i;
        if (*at == '%' && i + 2 < fragment.len && hex_value(at[1]) >= 0 && hex_value(at[2]) >= 0) {
            buf_putc(&pointer, (char)(hex_value(at[1]) * 16 + hex_value(at[2])));
            i += 2;
        } else {
            buf_putc(&pointer, *at);
        }
    }
    const json *target = base ? json_find(base, buf_str(&pointer)) : NULL;
    l->out.failed |= pointer.failed;
    buf_free(&pointer);
    return target;
}

const json *ref_target(lowering *l, const json *ref)
{
    if (!json_is(ref, JSON_STRING))
        return NULL;
    const json *target = table_get(&l->targets, json_inner(ref));
    if (target)
        return target;
    str text = json_string(ref, &l->scratch);
    const char *mark = str_find(text, STR("#"));
    str address = mark ? str_between(text.ptr, mark) : text;
    str fragment = mark ? str_between(mark + 1, str_end(text)) : STR("");
    if (fragment.len && fragment.ptr[0] != '/')
        return table_get(&l->targets, str_after(text, address.len));
    target = follow_fragment(
        l, address.len ? table_get(&l->targets, address) : resource_around(l, ref), fragment);
    if (target && !l->has_resources && !table_put(&l->targets, json_inner(ref), (void *)target))
        l->out.failed = true;
    return target;
}

static bool leads_to_cycle(lowering *l, const json *node, size_t chain)
{
    if (!json_first(node))
        return false;
    struct node_facts *facts = facts_of(l, node);
    if (facts->visit != UNSEEN || chain > LONGEST_CHAIN)
        return facts->visit != ACYCLIC;
    facts->visit = VISITING;
    bool cyclic = leads_to_cycle(l, ref_target(l, json_get(node, "$ref")), chain + 1);
    JSON_EACH (child, node) {
        if (json_is(node, JSON_ARRAY) ||
            !json_string_among(json_key(child), NAMES("$defs", "definitions")))
            cyclic = cyclic || leads_to_cycle(l, child, chain + 1);
    }
    facts->visit = cyclic ? CYCLIC : ACYCLIC;
    return cyclic;
}

bool reaches_cycle(lowering *l, const json *schema)
{
    return leads_to_cycle(l, schema, 0);
}

bool is_plain_name(str name)
{
    for (size_t i = 0; i < name.len; i++) {
        char c = name.ptr[i];
        if (!is_letter(c) && !is_digit(c) && c != '_' && c != '.' && c != '-')
            return false;
    }
    return name.len > 0 && name.len <= LONGEST_NAME;
}

str definition_name(lowering *l, const json *target)
{
    struct node_facts *facts = facts_of(l, target);
    if (facts->name.len)
        return facts->name;
    str given = target == l->document ? STR("root") : json_inner(json_key(target));
    str name = is_plain_name(given) ? given : STR("schema");
    for (size_t number = l->definition_count; table_get(&l->definition_names, name); number++) {
        l->scratch.len = 0;
        buf_puts(&l->scratch, "schema");
        buf_add_uint(&l->scratch, number);
        name = arena_copy(&l->memory, buf_str(&l->scratch));
        if (l->memory.failed || l->scratch.failed)
            return name;
    }
    if (!table_put(&l->definition_names, name, facts))
        l->out.failed = true;
    l->definitions[l->definition_count++] = target;
    facts->name = name;
    return name;
}
