#include "runner/sketch.h"

enum { SKETCH_DEPTH = 12, KINDS_OF_ITEM = 8 };

/* In all of these, `t` is the template of `value`, or NULL within a constant. */
static void write_value(buf *out, const json *value, const template *t, unsigned depth);

static void write_map(buf *out, const json *map, const template *t, unsigned depth)
{
    buf_puts(out, "{\"type\":\"object\",\"additionalProperties\":false,\"properties\":{");
    const template *child = t ? t->children : NULL;
    JSON_EACH (member, map) {
        json_write_comma(out);
        buf_add(out, child ? child->key : json_text(json_key(member)));
        buf_putc(out, ':');
        write_value(out, member, child, depth);
        child = child ? child->next : NULL;
    }
    buf_puts(out, "}}");
}

/* Each kind of item is listed once. With too many kinds, the items are left open. */
static void write_list(buf *out, const json *list, const template *t, unsigned depth)
{
    buf kinds[KINDS_OF_ITEM + 1] = {0};
    size_t count = 0;
    const template *child = t ? t->children : NULL;
    for (const json *item = json_first(list); item && count <= KINDS_OF_ITEM;
         item = json_next(list, item)) {
        kinds[count].len = 0;
        write_value(&kinds[count], item, child, depth);
        size_t same = 0;
        while (!str_eq(buf_str(&kinds[same]), buf_str(&kinds[count])))
            same++;
        count += same == count;
        child = child ? child->next : NULL;
    }
    bool is_open = !count || count > KINDS_OF_ITEM;
    buf_puts(out, is_open ? "{\"type\":\"array\"" : "{\"type\":\"array\",\"items\":{\"anyOf\":[");
    for (size_t i = 0; i < COUNT(kinds); i++) {
        if (!is_open && i < count) {
            json_write_comma(out);
            buf_add(out, buf_str(&kinds[i]));
        }
        out->failed |= kinds[i].failed;
        buf_free(&kinds[i]);
    }
    buf_puts(out, is_open ? "}" : "]}}");
}

static void write_value(buf *out, const json *value, const template *t, unsigned depth)
{
    static const char *const scalars[] = {[JSON_NULL] = "null",
                                          [JSON_BOOL] = "boolean",
                                          [JSON_NUMBER] = "number",
                                          [JSON_STRING] = "string"};
    if (!depth || (t && (t->faulty || t->kind == TEMPLATE_REFERENCE)))
        buf_puts(out, "{}");
    else if (json_is(value, JSON_OBJECT))
        write_map(out, value, t, depth - 1);
    else if (json_is(value, JSON_ARRAY))
        write_list(out, value, t, depth - 1);
    else
        buf_printf(out, "{\"type\":\"%s\"}", scalars[value->type]);
}

void sketch_write(buf *out, const template *t)
{
    write_value(out, t->at, t, SKETCH_DEPTH);
}
