/* Events become a graph in which an alias is a pointer, so the size of its expansion is known
 * before any of it is written. */
#include "runner/yaml_reader.h"

#include "base/table.h"

#include <stdlib.h>
#include <yaml.h>

#define NO_BREAK_SPACE "\xC2\xA0"

typedef struct entry {
    struct entry *next;
    const struct item *key; /* NULL in a list */
    const struct item *value;
} entry;

typedef struct item {
    str text; /* a scalar as JSON, or a container's two brackets */
    size_t offset;
    entry *first;
    entry *last;
    size_t values, bytes, height; /* with aliases written out */
    bool container, open, plain, aliased;
    str anchor;
    struct item *next_anchored;
} item;

typedef struct reader {
    source *source;
    yaml_parser_t parser;
    yaml_event_t event;
    arena memory;
    buf scratch;
    table anchors;
    item *anchored;
    size_t merged;            /* entries that `<<` has looked at */
    size_t character, offset; /* one place in the text, counted both ways */
} reader;

static item *read_item(reader *r, size_t depth, bool is_key);

/* libyaml counts characters. Its marks come nearly in order, so this takes linear time in all. */
static size_t offset_of(reader *r, yaml_mark_t mark)
{
    str text = r->source->text;
    for (; r->character < mark.index && r->offset < text.len; r->character++)
        do
            r->offset++;
        while (r->offset < text.len && (text.ptr[r->offset] & 0xC0) == 0x80);
    for (; r->character > mark.index; r->character--)
        do
            r->offset--;
        while ((text.ptr[r->offset] & 0xC0) == 0x80);
    return r->offset;
}

static const char *hint_for(const reader *r, size_t offset)
{
    str before = {r->source->text.ptr, offset}, after = str_after(r->source->text, offset);
    if (str_ends(before, STR("$")) && str_starts(after, STR("{")))
        return "; inside [ ] or { } a reference needs quotes, so quote it: \"${...}\"";
    if (str_ends(before, STR("[]")))
        return "; a type that starts with [] needs quotes, so quote it: \"[]string\"";
    if (str_starts(after, STR("```")))
        return "; remove the Markdown fence around the pipeline";
    if (str_find(before, STR(":" NO_BREAK_SPACE)) || str_find(before, STR("\n" NO_BREAK_SPACE)))
        return "; a no-break space (U+00A0) before this is text to YAML, so make it a plain space";
    if (str_starts(after, STR(":")))
        return "; if this colon is part of a text, quote the whole text";
    if (str_starts(after, STR("\t")))
        return "; indent with spaces, not tabs";
    return "";
}

static bool advance(reader *r)
{
    yaml_event_delete(&r->event);
    if (yaml_parser_parse(&r->parser, &r->event))
        return true;
    const yaml_parser_t *p = &r->parser;
    if (p->error == YAML_MEMORY_ERROR) {
        source_no_memory(r->source);
        return false;
    }
    size_t at = p->error == YAML_READER_ERROR ? p->problem_offset : offset_of(r, p->problem_mark);
    const char *hint = hint_for(r, at);
    if (p->context && !*hint)
        source_fault_at(r->source, at, "%s, %s that starts on line %zu", p->problem, p->context,
                        p->context_mark.line + 1);
    else
        source_fault_at(r->source, at, "%s%s", p->problem, hint);
    return false;
}

static void *allocate(reader *r, size_t size)
{
    void *room = arena_alloc(&r->memory, 1, size);
    if (!room)
        source_no_memory(r->source);
    return room;
}

static item *new_item(reader *r, const yaml_char_t *anchor)
{
    item *it = allocate(r, sizeof *it);
    if (!it)
        return NULL;
    *it = (item){.offset = offset_of(r, r->event.start_mark), .values = 1};
    if (!anchor)
        return it;
    it->anchor = arena_copy(&r->memory, str_of((const char *)anchor));
    it->next_anchored = r->anchored;
    r->anchored = it;
    if (table_put(&r->anchors, it->anchor, it))
        return it;
    source_no_memory(r->source);
    return NULL;
}

static void check_tag(reader *r, const item *it, const yaml_char_t *tag)
{
    static const char *const known[] = {"!",          YAML_STR_TAG,   YAML_INT_TAG, YAML_BOOL_TAG,
                                        YAML_MAP_TAG, YAML_FLOAT_TAG, YAML_SEQ_TAG, YAML_NULL_TAG};
    for (size_t i = 0; i < COUNT(known); i++)
        if (!tag || strcmp((const char *)tag, known[i]) == 0)
            return;
    source_fault_at(r->source, it->offset,
                    "unknown tag \"%s\"; if this is text that starts with \"!\", quote it", tag);
}

static void warn_of_lost_text(reader *r)
{
    size_t end = offset_of(r, r->event.end_mark);
    str rest = str_after(r->source->text, end);
    while (str_starts(rest, STR(" ")))
        rest = str_after(rest, 1);
    if (str_starts(rest, STR("#${")))
        source_warn_at(r->source, (size_t)(rest.ptr - r->source->text.ptr),
                       "\" #\" starts a comment, so the rest of this line is not part of the "
                       "text; quote the whole text to keep it");
}

static item *read_scalar(reader *r, bool is_key)
{
    item *it = new_item(r, r->event.data.scalar.anchor);
    if (!it)
        return NULL;
    str text = {(const char *)r->event.data.scalar.value, r->event.data.scalar.length};
    str tag = str_of((const char *)r->event.data.scalar.tag);
    check_tag(r, it, r->event.data.scalar.tag);
    it->plain = r->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    bool typed = tag.len ? !str_is(tag, "!") && !str_is(tag, YAML_STR_TAG) : it->plain;

    r->scratch.len = 0;
    const char *problem = NULL;
    if (typed && !is_key)
        problem = yaml_write_plain(&r->scratch, text);
    else
        json_write_string(&r->scratch, text);
    if (problem)
        source_fault_at(r->source, it->offset, "%s", problem);
    if (it->plain && !tag.len && !is_key && text.len > 1 && text.ptr[0] == '0' &&
        is_digit(text.ptr[1]) && !str_starts(buf_str(&r->scratch), STR("\"")))
        source_warn_at(r->source, it->offset,
                       "this is the number %.*s; quote it to keep the zero in front",
                       STR_ARG(buf_str(&r->scratch)));
    if (it->plain)
        warn_of_lost_text(r);
    it->text = arena_copy(&r->memory, buf_str(&r->scratch));
    it->bytes = it->text.len;
    return it;
}

static item *read_alias(reader *r)
{
    const char *name = (const char *)r->event.data.alias.anchor;
    item *target = table_get(&r->anchors, str_of(name));
    size_t at = offset_of(r, r->event.start_mark);
    if (!target)
        source_fault_at(r->source, at,
                        "no anchor &%s comes before this; if it is text that starts with \"*\", "
                        "quote it",
                        name);
    else if (target->open)
        source_fault_at(r->source, at, "*%s is inside the value that it names", name);
    if (!target || target->open)
        return NULL;
    target->aliased = true;
    return target;
}

static bool too_large(reader *r, size_t at)
{
    source_fault_at(r->source, at,
                    "with its aliases written out, this is over %d values, %d MiB or %d levels",
                    YAML_MAX_VALUES, SOURCE_MAX_BYTES >> 20, YAML_MAX_DEPTH);
    return false;
}

static bool append(reader *r, item *container, const item *key, const item *value)
{
    entry *added = allocate(r, sizeof *added);
    if (!added)
        return false;
    *added = (entry){.key = key, .value = value};
    *(container->last ? &container->last->next : &container->first) = added;
    container->last = added;
    container->values += value->values + (key != NULL);
    container->bytes += value->bytes + (key ? key->bytes : 0);
    if (container->height <= value->height)
        container->height = value->height + 1;
    if (container->values > YAML_MAX_VALUES || container->bytes > SOURCE_MAX_BYTES ||
        container->height > YAML_MAX_DEPTH)
        return too_large(r, container->offset);
    return true;
}

static bool read_list(reader *r, item *list, size_t depth)
{
    while (advance(r)) {
        if (r->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        const item *value = read_item(r, depth, false);
        if (!value || !append(r, list, NULL, value))
            break;
    }
    return false;
}

static bool add_member(reader *r, item *map, table *keys, const item *key, const item *value)
{
    if (table_put(keys, key->text, map))
        return append(r, map, key, value);
    source_no_memory(r->source);
    return false;
}

/* `<<`: adds the members of a map, or of each in a list, that `map` lacks so far. */
static bool merge(reader *r, item *map, table *keys, const item *from)
{
    if (!from->container) {
        source_fault_at(r->source, map->offset, "\"<<\" takes a map, or a list of maps");
        return false;
    }
    for (const entry *e = from->first; e; e = e->next) {
        if (++r->merged > YAML_MAX_VALUES)
            return too_large(r, map->offset);
        if (e->key && table_get(keys, e->key->text))
            continue;
        if (!(e->key ? add_member(r, map, keys, e->key, e->value) : merge(r, map, keys, e->value)))
            return false;
    }
    return true;
}

static bool read_members(reader *r, item *map, table *keys, size_t depth)
{
    const item *merged = NULL;
    while (advance(r)) {
        if (r->event.type == YAML_MAPPING_END_EVENT)
            return !merged || merge(r, map, keys, merged);
        size_t at = offset_of(r, r->event.start_mark);
        const item *key = read_item(r, depth, true);
        if (key && !str_starts(key->text, STR("\""))) {
            source_fault_at(r->source, at, "a key must be text; a reference is written ${name}");
            break;
        }
        const item *value = key && advance(r) ? read_item(r, depth, false) : NULL;
        if (!value)
            break;
        bool merges = key->plain && str_is(key->text, "\"<<\"");
        if (merges ? merged != NULL : table_get(keys, key->text) != NULL)
            source_fault_at(r->source, at, "the key %.*s is given twice", STR_ARG(key->text));
        else if (merges)
            merged = value;
        else if (!add_member(r, map, keys, key, value))
            break;
    }
    return false;
}

static item *read_container(reader *r, size_t depth)
{
    const yaml_event_t *e = &r->event;
    bool is_map = e->type == YAML_MAPPING_START_EVENT;
    item *it = new_item(r, is_map ? e->data.mapping_start.anchor : e->data.sequence_start.anchor);
    if (!it)
        return NULL;
    if (depth > YAML_MAX_DEPTH) {
        source_fault_at(r->source, it->offset, "this is nested over %d deep", YAML_MAX_DEPTH);
        return NULL;
    }
    check_tag(r, it, is_map ? e->data.mapping_start.tag : e->data.sequence_start.tag);
    it->text = is_map ? STR("{}") : STR("[]");
    it->container = it->open = true;
    table keys = {0};
    bool whole = is_map ? read_members(r, it, &keys, depth) : read_list(r, it, depth);
    table_free(&keys);
    it->open = false;
    return whole ? it : NULL;
}

/* Reads the value that starts at the present event. */
static item *read_item(reader *r, size_t depth, bool is_key)
{
    if (r->event.type == YAML_ALIAS_EVENT)
        return read_alias(r);
    if (r->event.type == YAML_SCALAR_EVENT)
        return read_scalar(r, is_key);
    return read_container(r, depth + 1);
}

static const item *read_document(reader *r)
{
    do {
        if (!advance(r))
            return NULL;
    } while (r->event.type == YAML_STREAM_START_EVENT ||
             r->event.type == YAML_DOCUMENT_START_EVENT);
    if (r->event.type == YAML_STREAM_END_EVENT) {
        source_fault(r->source, NULL, "the file is empty; a pipeline needs \"nodes\"");
        return NULL;
    }
    const item *root = read_item(r, 0, false);
    if (!root)
        return NULL;
    do {
        if (!advance(r))
            return NULL;
    } while (r->event.type == YAML_DOCUMENT_END_EVENT);
    if (r->event.type == YAML_STREAM_END_EVENT)
        return root;
    source_fault_at(r->source, offset_of(r, r->event.start_mark),
                    "a second document starts here; a file holds one pipeline");
    return NULL;
}

static void write_item(buf *out, uint32_t **offsets, const item *it)
{
    *(*offsets)++ = (uint32_t)it->offset;
    if (!it->container) {
        buf_add(out, it->text);
        return;
    }
    buf_putc(out, it->text.ptr[0]);
    for (const entry *e = it->first; e; e = e->next) {
        json_write_comma(out);
        if (e->key) {
            write_item(out, offsets, e->key);
            buf_putc(out, ':');
        }
        write_item(out, offsets, e->value);
    }
    buf_putc(out, it->text.ptr[1]);
}

static void write_document(reader *r, const item *root)
{
    source *s = r->source;
    for (const item *it = r->anchored; it; it = it->next_anchored)
        if (it->plain && !it->aliased)
            source_warn_at(s, it->offset,
                           "&%.*s is an anchor that nothing uses; if it is text, quote it",
                           STR_ARG(it->anchor));
    uint32_t *next = s->offsets = calloc(root->values, sizeof *s->offsets);
    if (next)
        write_item(&s->converted, &next, root);
    if (!next || s->converted.failed || r->memory.failed || r->scratch.failed)
        source_no_memory(s);
}

bool yaml_to_json(source *s)
{
    reader r = {.source = s};
    size_t errors = s->faults->errors;
    if (!yaml_parser_initialize(&r.parser)) {
        source_no_memory(s);
        return false;
    }
    yaml_parser_set_input_string(&r.parser, (const unsigned char *)s->text.ptr, s->text.len);
    const item *root = read_document(&r);
    if (root)
        write_document(&r, root);
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    table_free(&r.anchors);
    buf_free(&r.scratch);
    arena_free(&r.memory);
    return root && s->faults->errors == errors;
}
