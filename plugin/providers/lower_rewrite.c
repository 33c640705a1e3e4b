/* Lowering for a provider that takes part of JSON Schema: the schema written anew from that part.
 * Combinations are flattened into anyOf, and every reference that is left points into $defs. */
#include "providers/lower.h"

/* Flattening can multiply a schema. Past the first bound references are kept where they can be,
 * and past the others the schema counts as one that the dialect cannot say. */
enum {
    INLINE_BYTES = 32 * 1024,
    MAX_BYTES = 16 * 1024 * 1024,
    MAX_STEPS = 200000,
    MAX_NESTING = 64
};

/* Keywords that are sent if the dialect takes them, and else told in the description. */
static const struct {
    const char *name;
    unsigned types;
} bounds[] = {
    {"format", TYPE_STRING},
    {"pattern", TYPE_STRING},
    {"minLength", TYPE_STRING},
    {"maxLength", TYPE_STRING},
    {"minimum", TYPE_NUMBER},
    {"exclusiveMinimum", TYPE_NUMBER},
    {"maximum", TYPE_NUMBER},
    {"exclusiveMaximum", TYPE_NUMBER},
    {"multipleOf", TYPE_NUMBER},
    {"minItems", TYPE_ARRAY},
    {"maxItems", TYPE_ARRAY},
    {"uniqueItems", TYPE_ARRAY},
    {"contains", TYPE_ARRAY},
    {"minContains", TYPE_ARRAY},
    {"maxContains", TYPE_ARRAY},
    {"minProperties", TYPE_OBJECT},
    {"maxProperties", TYPE_OBJECT},
    {"propertyNames", TYPE_OBJECT},
    {"patternProperties", TYPE_OBJECT},
    {"dependentRequired", TYPE_OBJECT},
    {"dependentSchemas", TYPE_OBJECT},
    {"dependencies", TYPE_OBJECT},
    {"not", TYPE_ANY},
    {"if", TYPE_ANY},
    {"then", TYPE_ANY},
    {"else", TYPE_ANY},
    {"default", TYPE_ANY},
};

/* How a schema is to be written. */
enum { OR_NULL = 1 << 0, UNDESCRIBED = 1 << 1, AS_ROOT = 1 << 2 };

static void write_view(lowering *l, view v, unsigned manner);

static void write_schema(lowering *l, const json *schema)
{
    view v = {0};
    view_add(l, &v, schema);
    write_view(l, v, 0);
}

/* A closed dialect has no way to say this. */
static void needs_openness(lowering *l)
{
    l->result.inexpressible |= lowering_has(l, CLOSED);
}

static void add_note(buf *notes, const char *keyword, const json *value)
{
    buf_puts(notes, notes->len ? ", " : "");
    buf_puts(notes, keyword);
    buf_puts(notes, ": ");
    json_write(notes, value);
}

static void write_description(lowering *l, const json *description, str notes)
{
    str own = json_inner(description);
    if (!own.len && !notes.len)
        return;
    json_write_key(&l->out, "description");
    buf_putc(&l->out, '"');
    buf_add(&l->out, own);
    buf_puts(&l->out, own.len && notes.len ? " (" : "");
    json_write_escaped(&l->out, notes);
    buf_puts(&l->out, own.len && notes.len ? ")\"" : "\"");
}

static void write_bounds(lowering *l, const view *v, unsigned types, buf *notes)
{
    for (size_t i = 0; i < COUNT(bounds); i++) {
        const json *value = types & bounds[i].types ? view_get(v, bounds[i].name) : NULL;
        if (!value)
            continue;
        const keyword_rule *rule = l->dialect->keywords;
        while (rule->name && strcmp(rule->name, bounds[i].name) != 0)
            rule++;
        if (types != TYPE_ANY && rule->name && (!rule->takes || rule->takes(value)))
            json_put_raw(&l->out, rule->name, json_text(value));
        else
            add_note(notes, bounds[i].name, value);
    }
}

static void write_values(lowering *l, const view *v, unsigned types, buf *notes)
{
    const json *constant = view_get(v, "const"), *values = view_get(v, "enum");
    if ((!constant && !values) || types == TYPE_NULL)
        return;
    unsigned listable = lowering_has(l, ENUM_OF_STRINGS_AND_NUMBERS) ? TYPE_STRING | TYPE_NUMBER
                                                                     : ~(TYPE_ARRAY | TYPE_OBJECT);
    if (types & ~listable) {
        add_note(notes, constant ? "const" : "enum", constant ? constant : values);
    } else if (constant && !lowering_has(l, CONST_AS_ENUM)) {
        json_put_raw(&l->out, "const", json_text(constant));
    } else {
        json_write_key(&l->out, "enum");
        buf_putc(&l->out, '[');
        buf_add(&l->out, json_text(constant));
        JSON_EACH (value, constant ? NULL : values) {
            if (!(type_of_value(value) & types))
                continue;
            json_write_comma(&l->out);
            json_write(&l->out, value);
            l->size.enum_values++;
            l->size.name_bytes += value->len;
        }
        buf_putc(&l->out, ']');
    }
}

/* ---- Objects ---- */

typedef struct property {
    const json *key;
    const json *schema;
    struct property *also; /* what another part says of the same name */
    struct property *next;
    bool required;
} property;

typedef struct property_list {
    table by_name;
    property *first;
    property **end;
} property_list;

static property *add_property(lowering *l, property_list *list, const json *key, const json *schema)
{
    str name = key->flags & JSON_ESCAPED ? json_string_copy(key, &l->memory) : json_inner(key);
    property *known = table_get(&list->by_name, name);
    if (known && !schema)
        return known;
    property *added = arena_alloc(&l->memory, 1, sizeof *added);
    if (!added)
        return NULL;
    *added = (property){.key = key, .schema = schema};
    if (known) {
        added->also = known->also;
        known->also = added;
        return known;
    }
    l->out.failed |= !table_put(&list->by_name, name, added);
    *list->end = added;
    list->end = &added->next;
    return added;
}

/* A name that is required but not described gets no schema. */
static property *list_properties(lowering *l, const view *v)
{
    property_list list = {.end = &list.first};
    for (size_t i = 0; i < v->count; i++)
        JSON_EACH (schema, json_get(v->parts[i], "properties"))
            add_property(l, &list, json_key(schema), schema);
    for (size_t i = 0; i < v->count; i++) {
        JSON_EACH (name, json_get(v->parts[i], "required")) {
            property *p = add_property(l, &list, name, NULL);
            if (p)
                p->required = true;
        }
    }
    l->steps += list.by_name.count;
    table_free(&list.by_name);
    return list.first;
}

/* Returns whether it is to be listed as required. */
static bool write_property(lowering *l, const property *p)
{
    view v = {0};
    for (const property *part = p; part; part = part->also)
        view_add(l, &v, part->schema);
    if (v.excluded == TYPE_ANY)
        return false;
    bool padded = !p->required && lowering_has(l, ALL_REQUIRED);
    l->result.nulls_omitted |= padded;
    l->size.properties++;
    l->size.optional_properties += !p->required;
    l->size.name_bytes += p->key->len;
    json_write_comma(&l->out);
    buf_add(&l->out, json_text(p->key));
    buf_putc(&l->out, ':');
    write_view(l, v, padded ? OR_NULL : 0);
    if (l->in_definition && lowering_has(l, OPTIONAL_CYCLES) && reaches_cycle(l, p->schema))
        return false;
    return p->required || padded;
}

static void write_properties(lowering *l, property *first)
{
    buf *out = &l->out;
    buf_puts(out, ",\"properties\":{");
    for (property *p = first; p; p = p->next)
        p->required = write_property(l, p);
    buf_puts(out, "},\"required\":[");
    for (const property *p = first; p; p = p->next) {
        if (p->required) {
            json_write_comma(out);
            buf_add(out, json_text(p->key));
        }
    }
    buf_putc(out, ']');
}

static bool has_any(const view *v, const char *const *keywords)
{
    for (; *keywords; keywords++) {
        const json *value = view_get(v, *keywords);
        if (value && !is_false(value))
            return true;
    }
    return false;
}

/* An object that lists properties and is silent on others is taken to want just those. */
static void write_object(lowering *l, const view *v, unsigned manner)
{
    property *first = list_properties(l, v);
    const json *others = view_get(v, "additionalProperties");
    bool shut = is_false(others);
    bool unlisted = has_any(v, NAMES("patternProperties", "dependentSchemas", "then", "else")) ||
                    (!others && has_any(v, NAMES("dependencies", "dependentRequired",
                                                 "minProperties", "unevaluatedProperties")));
    bool open = unlisted || (others ? !shut : !first);
    if (open)
        needs_openness(l);

    if (first || !open || (manner & AS_ROOT && l->use == USE_HOST_TOOL))
        write_properties(l, first);
    if (open && json_is(others, JSON_OBJECT) && json_first(others) && !unlisted) {
        json_write_key(&l->out, "additionalProperties");
        write_schema(l, others);
    } else if (open || shut || lowering_has(l, CLOSED)) {
        json_put_bool(&l->out, "additionalProperties", open);
    }
}

/* ---- Arrays ---- */

static void write_each(lowering *l, const json *schemas)
{
    JSON_EACH (schema, schemas) {
        json_write_comma(&l->out);
        write_schema(l, schema);
    }
}

static void write_array(lowering *l, const view *v, buf *notes)
{
    const json *tuple = view_get(v, "prefixItems"), *rest = view_get(v, "items");
    if (json_is(rest, JSON_ARRAY)) {
        tuple = rest;
        rest = view_get(v, "additionalItems");
    }
    /* Likewise a tuple is taken to want just its items, unless it says otherwise. */
    bool has_rest = rest ? !is_false(rest)
                         : json_to_count(view_get(v, "minItems")) > json_count(tuple) ||
                               has_any(v, NAMES("contains", "unevaluatedItems", "then", "else"));
    if (!json_first(tuple)) {
        json_write_key(&l->out, "items");
        write_schema(l, rest);
    } else if (lowering_has(l, TUPLES) && !has_rest) {
        buf_puts(&l->out, ",\"prefixItems\":[");
        write_each(l, tuple);
        buf_putc(&l->out, ']');
    } else {
        add_note(notes, "prefixItems", tuple);
        l->size.unions++;
        buf_puts(&l->out, ",\"items\":{\"anyOf\":[");
        write_each(l, tuple);
        if (has_rest) {
            json_write_comma(&l->out);
            write_schema(l, rest);
        }
        buf_puts(&l->out, "]}");
    }
}

/* ---- Any schema ---- */

static void write_typed(lowering *l, const view *v, unsigned types, unsigned manner)
{
    buf notes = {0};
    bool any = types == TYPE_ANY || !types;
    buf_putc(&l->out, '{');
    if (any) {
        needs_openness(l);
    } else {
        json_write_key(&l->out, "type");
        write_types(&l->out, types | (manner & OR_NULL ? TYPE_NULL : 0));
        write_values(l, v, types, &notes);
        l->depth++;
        if (types & (TYPE_OBJECT | TYPE_ARRAY) && l->depth > l->size.depth)
            l->size.depth = l->depth;
        if (types & TYPE_OBJECT)
            write_object(l, v, manner);
        if (types & TYPE_ARRAY)
            write_array(l, v, &notes);
        l->depth--;
    }
    write_bounds(l, v, types, &notes);
    if (!any || !lowering_has(l, BARE_ANY))
        write_description(l, manner & UNDESCRIBED ? NULL : view_description(v), buf_str(&notes));
    buf_putc(&l->out, '}');
    l->out.failed |= notes.failed;
    buf_free(&notes);
}

static void write_ref(lowering *l, const json *target)
{
    l->result.inexpressible |= lowering_has(l, NO_CYCLES) && reaches_cycle(l, target);
    buf_puts(&l->out, "{\"$ref\":\"#/$defs/");
    buf_add(&l->out, definition_name(l, target));
    buf_puts(&l->out, "\"}");
}

static void open_union(lowering *l)
{
    l->size.unions++;
    buf_puts(&l->out, "{\"anyOf\":[");
}

static void close_union(lowering *l, const view *v, unsigned manner)
{
    buf_puts(&l->out, manner & OR_NULL ? ",{\"type\":\"null\"}]" : "]");
    write_description(l, manner & UNDESCRIBED ? NULL : view_description(v), STR(""));
    buf_putc(&l->out, '}');
}

/* Each branch takes in its siblings, as no dialect reads keywords that stand beside anyOf. */
static void write_branches(lowering *l, const view *v, const json *branches, unsigned manner)
{
    size_t written = 0;
    open_union(l);
    JSON_EACH (branch, branches) {
        view chosen = *v;
        chosen.described = v->count;
        view_add(l, &chosen, branch);
        unsigned types = view_types(&chosen);
        if (!types)
            continue;
        if (types == TYPE_NULL)
            manner &= ~OR_NULL;
        json_write_comma(&l->out);
        write_view(l, chosen, 0);
        written++;
    }
    l->result.inexpressible |= !written;
    close_union(l, v, manner);
}

static void write_by_type(lowering *l, const view *v, unsigned types, unsigned manner)
{
    open_union(l);
    for (unsigned left = types, type; (type = first_type(left)); left &= ~type) {
        json_write_comma(&l->out);
        write_typed(l, v, type, UNDESCRIBED);
    }
    close_union(l, v, manner);
}

static void write_flat(lowering *l, view *v, unsigned manner)
{
    view_follow_refs(l, v);
    const json *branches = view_take_branches(v);
    unsigned types = view_types(v);
    if (branches) {
        write_branches(l, v, branches, manner);
        return;
    }
    if (types & TYPE_NULL)
        manner &= ~OR_NULL;
    bool listed = view_get(v, "enum") || view_get(v, "const");
    bool mixed = types != first_type(types) || manner & OR_NULL;
    if (types && types != TYPE_ANY && mixed && (listed || lowering_has(l, ONE_TYPE_EACH)))
        write_by_type(l, v, types, manner);
    else
        write_typed(l, v, types, manner);
}

/* No dialect takes a description beside $ref, so a reference that has one is written out. */
static bool keeps_ref(lowering *l, const view *v, const json *target)
{
    return (!lowering_has(l, INLINE_REFS) && !view_description(v)) || l->out.len > INLINE_BYTES ||
           reaches_cycle(l, target);
}

static void write_view(lowering *l, view v, unsigned manner)
{
    l->result.inexpressible |=
        ++l->steps > MAX_STEPS || l->nesting > MAX_NESTING || l->out.len > MAX_BYTES;
    if (l->result.inexpressible)
        return;
    l->nesting++;
    const json *target = manner & AS_ROOT ? NULL : view_sole_target(l, &v);
    if (!target || !keeps_ref(l, &v, target)) {
        write_flat(l, &v, manner);
    } else if (manner & OR_NULL) {
        open_union(l);
        write_ref(l, target);
        close_union(l, &v, manner);
    } else {
        write_ref(l, target);
    }
    l->nesting--;
}

static void write_definitions(lowering *l)
{
    if (!l->definition_count)
        return;
    l->in_definition = true;
    buf_puts(&l->out, ",\"$defs\":{");
    for (size_t i = 0; i < l->definition_count; i++) {
        json_write_comma(&l->out);
        json_write_string(&l->out, definition_name(l, l->definitions[i]));
        buf_putc(&l->out, ':');
        write_schema(l, l->definitions[i]);
    }
    buf_putc(&l->out, '}');
}

static bool is_over(size_t size, size_t limit)
{
    return limit && size > limit;
}

static bool is_too_large(const schema_size *size, const schema_size *limits)
{
    return is_over(size->properties, limits->properties) ||
           is_over(size->optional_properties, limits->optional_properties) ||
           is_over(size->unions, limits->unions) ||
           is_over(size->enum_values, limits->enum_values) ||
           is_over(size->name_bytes, limits->name_bytes) || is_over(size->depth, limits->depth);
}

void lower_by_rewriting(lowering *l)
{
    view root = {0};
    view_add(l, &root, l->document);
    view flat = root;
    view_follow_refs(l, &flat);
    if (l->use == USE_HOST_TOOL)
        flat.excluded |= TYPE_ANY & ~TYPE_OBJECT;
    l->result.wrapped = view_types(&flat) != TYPE_OBJECT || view_take_branches(&flat) ||
                        view_get(&flat, "enum") || view_get(&flat, "const");
    if (l->result.wrapped) {
        l->depth = l->size.properties = 1;
        buf_puts(&l->out, WRAPPER_OPENING);
        write_view(l, root, 0);
        buf_puts(&l->out, WRAPPER_CLOSING);
    } else {
        write_view(l, flat, AS_ROOT);
        l->out.len -= l->out.len ? strlen("}") : 0;
    }
    write_definitions(l);
    buf_putc(&l->out, '}');
    l->result.inexpressible |= is_too_large(&l->size, &l->dialect->limits);
}
