/* Fills in a field list's defaults. Its rules have only `properties` and `items` within them. */
#include "schema/rule.h"

#include <stdlib.h>

typedef struct filler {
    buf *out;
    buf pointer, scratch;
    void (*on_fill)(str pointer, void *user);
    void *user;
} filler;

static void fill(filler *f, const rule *r, const json *value);

static void fill_member(filler *f, const rule *r, str name, const json *value, bool is_default)
{
    size_t depth = f->pointer.len;
    json_write_comma(f->out);
    json_write_string(f->out, name);
    buf_putc(f->out, ':');
    json_pointer_add(&f->pointer, name);
    if (is_default && f->on_fill)
        f->on_fill(buf_str(&f->pointer), f->user);
    fill(f, r, value);
    f->pointer.len = depth;
}

static void fill_object(filler *f, const object_rules *o, const json *object)
{
    bool *present = calloc(o->names.count + 1, sizeof *present);
    if (!present) {
        f->out->failed = true;
        return;
    }
    JSON_EACH (member, object) {
        str name = json_string(json_key(member), &f->scratch);
        size_t at = names_find(&o->names, name);
        present[at] = true;
        fill_member(f, at < o->names.count ? o->properties[at].rule : NULL, name, member, false);
    }
    for (size_t i = 0; i < o->names.count; i++) {
        const rule *field = o->properties[i].rule;
        const json *fallback = present[i] ? NULL : json_get(field->source, "default");
        if (fallback)
            fill_member(f, field, o->names.items[i], fallback, true);
    }
    free(present);
}

static void fill_array(filler *f, const rule *items, const json *array)
{
    size_t depth = f->pointer.len, index = 0;
    JSON_EACH (item, array) {
        json_write_comma(f->out);
        json_pointer_step(&f->pointer, array, item, index++);
        fill(f, items, item);
        f->pointer.len = depth;
    }
}

static void fill(filler *f, const rule *r, const json *value)
{
    bool has_fields = r && value->type == JSON_OBJECT && r->object;
    if (!has_fields && !(r && value->type == JSON_ARRAY && r->array)) {
        json_write(f->out, value);
        return;
    }
    buf_putc(f->out, value->text[0]);
    if (has_fields)
        fill_object(f, r->object, value);
    else
        fill_array(f, r->array->items, value);
    buf_putc(f->out, value->text[value->len - 1]);
}

bool schema_has_defaults(const schema *s)
{
    return s->has_defaults;
}

void schema_fill_defaults(buf *out, const schema *s, const json *value,
                          void (*on_fill)(str pointer, void *user), void *user)
{
    filler f = {.out = out, .on_fill = on_fill, .user = user};
    fill(&f, s->has_defaults ? s->root : NULL, value);
    out->failed |= f.pointer.failed || f.scratch.failed;
    buf_free(&f.pointer);
    buf_free(&f.scratch);
}
