/* Names and references: $id, anchors, $ref and $dynamicRef. */
#include "schema/compile.h"
#include "schema/uri.h"

/* The base of a document with no $id. */
#define DEFAULT_BASE "tenon://schema/"

enum { MAX_CHAIN = 500 };
enum { UNVISITED, VISITING, VISITED };

/* ---- Naming ---- */

/* Gives a rule the URI that is in c->scratch. */
static bool add_name(compiler *c, rule *r, const json *at)
{
    str uri = arena_copy(&c->temporary, buf_str(&c->scratch));
    const rule *other = table_get(&c->named, uri);
    if (other && other != r)
        return compile_fault(c, at, "%.*s names two different schemas", STR_ARG(json_text(at)));
    return table_put(&c->named, uri, r) || compile_no_memory(c);
}

static void start_fragment(compiler *c, str uri)
{
    c->scratch.len = 0;
    buf_add(&c->scratch, uri);
    buf_putc(&c->scratch, '#');
}

static bool add_anchor(compiler *c, rule *r, const json *at, str name)
{
    start_fragment(c, r->resource->uri);
    buf_add(&c->scratch, name);
    return add_name(c, r, at);
}

static bool is_old_draft(str dialect)
{
    return str_find(dialect, STR("json-schema.org/draft-0")) != NULL;
}

static bool add_resource(compiler *c, rule *r, const resource *within, str id, const json *at)
{
    resource *own = r->resource = compile_alloc(c, 1, sizeof *own);
    if (!own)
        return false;
    const json *dialect = json_get(r->source, "$schema");
    c->scratch.len = 0;
    uri_resolve(&c->scratch, within ? within->uri : STR(DEFAULT_BASE), id);
    *own = (resource){
        .owner = c->schema,
        .uri = arena_copy(&c->schema->memory, buf_str(&c->scratch)),
        .root = r->source,
        .is_draft7 = dialect ? is_old_draft(compile_text(c, dialect)) : within && within->is_draft7,
    };
    return add_anchor(c, r, at, STR(""));
}

static bool read_name(compiler *c, const json *value, str *name)
{
    *name = value ? compile_text(c, value) : STR("");
    return !value || json_is(value, JSON_STRING) ||
           compile_fault(c, value, "%.*s must be a string", STR_ARG(json_text(json_key(value))));
}

static bool add_dynamic_anchor(compiler *c, rule *r, const json *at, str name)
{
    dynamic_anchor *anchor = compile_alloc(c, 1, sizeof *anchor);
    if (!anchor)
        return false;
    *anchor = (dynamic_anchor){r->resource->dynamic_anchors, name, r};
    r->resource->dynamic_anchors = anchor;
    return add_anchor(c, r, at, name);
}

bool link_identify(compiler *c, rule *r, resource *within)
{
    const json *id = json_get(r->source, "$id"), *plain = json_get(r->source, "$anchor"),
               *dynamic = json_get(r->source, "$dynamicAnchor");
    str uri, plain_name, dynamic_name;
    if (!read_name(c, id, &uri) || !read_name(c, plain, &plain_name) ||
        !read_name(c, dynamic, &dynamic_name))
        return false;
    /* Draft-07 writes an anchor as the fragment of an $id. */
    str fragment = uri_take_fragment(&uri);
    r->resource = within;
    return ((within && !uri.len) || add_resource(c, r, within, uri, id)) &&
           (!fragment.len || fragment.ptr[0] == '/' || add_anchor(c, r, id, fragment)) &&
           (!plain || add_anchor(c, r, plain, plain_name)) &&
           (!dynamic || add_dynamic_anchor(c, r, dynamic, dynamic_name));
}

bool link_definition(compiler *c, const rule *owner, const json *keyword, rule *definition)
{
    if (owner->source != owner->resource->root)
        return true;
    start_fragment(c, owner->resource->uri);
    json_pointer_add(&c->scratch, compile_text(c, json_key(keyword)));
    json_pointer_add(&c->scratch, compile_text(c, json_key(definition->source)));
    return add_name(c, definition, keyword);
}

/* ---- Resolving ---- */

/* `fragment` gets the decoded fragment, which lasts as long as the compiler. */
static rule *find_target(compiler *c, const pending_ref *ref, str *fragment)
{
    str uri = compile_text(c, ref->keyword), encoded = uri_take_fragment(&uri);
    c->scratch.len = 0;
    uri_resolve(&c->scratch, ref->from->resource->uri, uri);
    buf_putc(&c->scratch, '#');
    const rule *top = table_get(&c->named, buf_str(&c->scratch));
    if (!top) {
        compile_fault(c, ref->keyword,
                      "%.*s is outside this schema, and nothing is ever fetched; put that schema "
                      "under \"$defs\"",
                      STR_ARG(json_text(ref->keyword)));
        return NULL;
    }
    size_t start = c->scratch.len;
    uri_decode(&c->scratch, encoded);
    *fragment = arena_copy(&c->temporary, str_after(buf_str(&c->scratch), start));
    rule *found = table_get(&c->named, buf_str(&c->scratch));
    const json *source = found ? NULL : json_find(top->source, *fragment);
    if (!found && !source)
        compile_fault(c, ref->keyword, "%.*s refers to nothing in this schema",
                      STR_ARG(json_text(ref->keyword)));
    return source ? compile_rule(c, source, top->resource) : found;
}

static bool resolve(compiler *c, const pending_ref *ref)
{
    str fragment;
    logic_rules *logic = ref->from->logic;
    rule *found = find_target(c, ref, &fragment);
    *(ref->is_dynamic ? &logic->dynamic_ref : &logic->ref) = found;
    if (found && ref->is_dynamic &&
        json_string_eq(json_get(found->source, "$dynamicAnchor"), fragment)) {
        logic->dynamic_anchor = arena_copy(&c->schema->memory, fragment);
        c->schema->is_dynamic = true;
    }
    return found != NULL;
}

/* ---- Tagged unions ---- */

static const object_rules *object_rules_of(const rule *r)
{
    while (!r->object && r->logic && r->logic->ref)
        r = r->logic->ref;
    return r->object;
}

/* The one string that the member `name` may be, or a text with no `ptr`. */
static str tag_of(compiler *c, const object_rules *o, str name)
{
    size_t at = o ? names_find(&o->names, name) : 0;
    const json *only = o && at < o->names.count ? rule_only_value(o->properties[at].rule) : NULL;
    return json_is(only, JSON_STRING) ? compile_text(c, only) : (str){0};
}

static void find_tags(compiler *c, rule_list *list)
{
    const object_rules *first = list->count > 1 ? object_rules_of(list->items[0]) : NULL;
    for (size_t i = 0; first && i < first->names.count && !list->tags; i++) {
        list->tag_name = first->names.items[i];
        if (tag_of(c, first, list->tag_name).ptr)
            list->tags = compile_alloc(c, list->count, sizeof *list->tags);
    }
    for (size_t i = 0; list->tags && i < list->count; i++)
        list->tags[i] = tag_of(c, object_rules_of(list->items[i]), list->tag_name);
}

/* ---- Following the rules that apply to one and the same value ---- */

static unsigned visit(compiler *c, rule *r, unsigned depth);

static unsigned visit_all(compiler *c, const rule_list *list, unsigned depth, bool is_union)
{
    unsigned types = is_union && list->count ? 0 : SCHEMA_ANY;
    for (size_t i = 0; i < list->count; i++) {
        unsigned one = visit(c, list->items[i], depth);
        types = is_union ? types | one : types & one;
    }
    return types;
}

static unsigned visit_logic(compiler *c, const logic_rules *logic, unsigned depth)
{
    visit(c, logic->negated, depth);
    visit(c, logic->condition, depth);
    unsigned types = visit(c, logic->ref, depth);
    if (logic->condition)
        types &= visit(c, logic->then, depth) | visit(c, logic->otherwise, depth);
    if (!logic->dynamic_anchor.len)
        types &= visit(c, logic->dynamic_ref, depth);
    return types & visit_all(c, &logic->all_of, depth, false) &
           visit_all(c, &logic->any_of, depth, true) & visit_all(c, &logic->one_of, depth, true);
}

static unsigned types_of_choices(const choice_rules *choices)
{
    unsigned listed = choices->listed.keyword ? 0 : SCHEMA_ANY;
    JSON_EACH (choice, choices->listed.keyword)
        listed |= type_of_value(choice);
    return choices->constant ? listed & type_of_value(choices->constant) : listed;
}

/* Returns the rule's possible types. */
static unsigned visit(compiler *c, rule *r, unsigned depth)
{
    if (!r || c->status)
        return SCHEMA_ANY;
    if (r->visit == VISITED)
        return r->possible;
    if (r->visit == VISITING)
        return compile_fault(c, r->source, "this schema refers to itself without end");
    if (depth == MAX_CHAIN)
        return compile_fault(c, r->source, "references may form a chain of %d at most", MAX_CHAIN);
    r->visit = VISITING;
    r->possible = r->types & (r->choices ? types_of_choices(r->choices) : SCHEMA_ANY) &
                  (r->logic ? visit_logic(c, r->logic, depth + 1) : SCHEMA_ANY);
    for (const dependency *d = r->object ? r->object->dependencies : NULL; d; d = d->next)
        visit(c, d->rule, depth + 1);
    if (r->logic && !c->status) {
        find_tags(c, &r->logic->any_of);
        find_tags(c, &r->logic->one_of);
    }
    r->visit = VISITED;
    return r->possible;
}

bool link_rules(compiler *c)
{
    while (c->pending) {
        const pending_ref *ref = c->pending;
        c->pending = ref->next;
        if (!resolve(c, ref))
            return false;
    }
    for (size_t i = 0; i < c->schema->document->span; i++)
        visit(c, c->rules[i], 0);
    return !c->status;
}
