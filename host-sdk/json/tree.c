#include "json/tree.h"

#include <math.h>

/* The key with a NUL after it, in `scratch`. */
static tenon_status key_text(const char **out, buf *scratch, const json *member)
{
    scratch->len = 0;
    json_decode(scratch, json_key(member));
    *out = buf_cstr(scratch);
    if (scratch->failed)
        return TENON_NO_MEMORY;
    return strlen(*out) == scratch->len ? TENON_OK : TENON_INVALID;
}

static json_object *new_scalar(const json *value, buf *scratch)
{
    if (value->type == JSON_BOOL)
        return json_object_new_boolean(json_is_true(value));
    if (value->type == JSON_STRING) {
        str text = json_string(value, scratch);
        return scratch->failed ? NULL : json_object_new_string_len(text.ptr, (int)text.len);
    }
    double nearest = value->text[0] == '-' ? -HUGE_VAL : HUGE_VAL;
    json_to_double(&nearest, value);
    buf_add(scratch, json_text(value));
    return scratch->failed ? NULL : json_object_new_double_s(nearest, buf_cstr(scratch));
}

/* Adds `child` under `key`, or to an array if that is NULL. */
static tenon_status add_child(json_object *tree, const char *key, const json *child)
{
    json_object *made = NULL;
    tenon_status status = json_to_tree(&made, child);
    if (status != TENON_OK)
        return status;
    if ((key ? json_object_object_add(tree, key, made) : json_object_array_add(tree, made)) == 0)
        return TENON_OK;
    json_object_put(made);
    return TENON_NO_MEMORY;
}

tenon_status json_to_tree(json_object **out, const json *value)
{
    if (!json_is_set(value)) {
        *out = NULL;
        return TENON_OK;
    }
    buf scratch = {0};
    json_object *tree = value->type == JSON_OBJECT  ? json_object_new_object()
                        : value->type == JSON_ARRAY ? json_object_new_array()
                                                    : new_scalar(value, &scratch);
    tenon_status status = tree ? TENON_OK : TENON_NO_MEMORY;
    JSON_EACH (child, value) {
        const char *key = NULL;
        if (status == TENON_OK && value->type == JSON_OBJECT)
            status = key_text(&key, &scratch, child);
        if (status == TENON_OK)
            status = add_child(tree, key, child);
    }
    buf_free(&scratch);
    if (status == TENON_OK)
        *out = tree;
    else
        json_object_put(tree);
    return status;
}

static tenon_status merge_member(json_object *target, const char *key, const json *value)
{
    if (value->type == JSON_NULL) {
        json_object_object_del(target, key);
        return TENON_OK;
    }
    json_object *inner = json_object_object_get(target, key);
    if (value->type == JSON_OBJECT && json_object_is_type(inner, json_type_object))
        return json_tree_merge(inner, value);
    return add_child(target, key, value);
}

tenon_status json_tree_merge(json_object *target, const json *patch)
{
    buf scratch = {0};
    tenon_status status = TENON_OK;
    JSON_EACH (member, json_is(patch, JSON_OBJECT) ? patch : NULL) {
        const char *key = NULL;
        if (status == TENON_OK)
            status = key_text(&key, &scratch, member);
        if (status == TENON_OK)
            status = merge_member(target, key, member);
    }
    buf_free(&scratch);
    return status;
}

static void write_members(buf *out, json_object *tree)
{
    for (struct lh_entry *entry = lh_table_head(json_object_get_object(tree)); entry;
         entry = lh_entry_next(entry)) {
        json_write_comma(out);
        json_write_string(out, str_of(lh_entry_k(entry)));
        buf_putc(out, ':');
        json_write_tree(out, lh_entry_v(entry));
    }
}

void json_write_tree(buf *out, json_object *tree)
{
    if (json_object_is_type(tree, json_type_object)) {
        buf_putc(out, '{');
        write_members(out, tree);
        buf_putc(out, '}');
    } else if (json_object_is_type(tree, json_type_array)) {
        buf_putc(out, '[');
        for (size_t i = 0; i < json_object_array_length(tree); i++) {
            json_write_comma(out);
            json_write_tree(out, json_object_array_get_idx(tree, i));
        }
        buf_putc(out, ']');
    } else if (json_object_is_type(tree, json_type_string)) {
        json_write_string(
            out, (str){json_object_get_string(tree), (size_t)json_object_get_string_len(tree)});
    } else {
        const char *text = json_object_to_json_string_ext(tree, JSON_C_TO_STRING_PLAIN);
        out->failed |= !text;
        buf_puts(out, text);
    }
}
