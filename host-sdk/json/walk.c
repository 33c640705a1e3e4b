/* Finding values in an index, and naming their place. */
#include "base/error.h"
#include "json/json.h"

size_t json_count(const json *container)
{
    size_t count = 0;
    JSON_EACH (child, container)
        count++;
    return count;
}

const json *json_at(const json *array, size_t index)
{
    JSON_EACH (item, json_is(array, JSON_ARRAY) ? array : NULL)
        if (index-- == 0)
            return item;
    return NULL;
}

const json *json_member(const json *object, str key)
{
    if (!json_is(object, JSON_OBJECT))
        return NULL;
    for (const json *name = object + 1, *end = object + object->span; name < end;
         name += 1 + name[1].span)
        if (name->flags & JSON_ESCAPED ? json_string_eq(name, key)
                                       : str_eq_key((str){name->text + 1, name->len - 2U}, key))
            return name + 1;
    return NULL;
}

static const json *step_into_array(const json *array, str step)
{
    if (!step.len || step.len > 9 || (step.len > 1 && step.ptr[0] == '0'))
        return NULL;
    size_t index = 0;
    for (size_t i = 0; i < step.len; i++) {
        if (!is_digit(step.ptr[i]))
            return NULL;
        index = index * 10 + (size_t)(step.ptr[i] - '0');
    }
    return json_at(array, index);
}

static const json *step_into_object(const json *object, str step)
{
    if (!memchr(step.ptr, '~', step.len))
        return json_member(object, step);
    buf key = {0};
    for (size_t i = 0; i < step.len && !key.failed; i++) {
        if (step.ptr[i] != '~')
            buf_putc(&key, step.ptr[i]);
        else if (++i < step.len && (step.ptr[i] == '0' || step.ptr[i] == '1'))
            buf_putc(&key, step.ptr[i] == '0' ? '~' : '/');
        else
            key.failed = true;
    }
    const json *member = key.failed ? NULL : json_member(object, buf_str(&key));
    buf_free(&key);
    return member;
}

const json *json_find(const json *root, str pointer)
{
    if (pointer.len && pointer.ptr[0] != '/')
        return NULL;
    while (root && pointer.len) {
        pointer = str_after(pointer, 1);
        const char *slash = memchr(pointer.ptr, '/', pointer.len);
        str step = slash ? str_between(pointer.ptr, slash) : pointer;
        pointer = str_after(pointer, step.len);
        root =
            root->type == JSON_ARRAY ? step_into_array(root, step) : step_into_object(root, step);
    }
    return root;
}

void json_pointer_add(buf *out, str key)
{
    buf_putc(out, '/');
    for (size_t i = 0; i < key.len; i++) {
        if (key.ptr[i] == '~' || key.ptr[i] == '/')
            buf_puts(out, key.ptr[i] == '~' ? "~0" : "~1");
        else
            buf_putc(out, key.ptr[i]);
    }
}

void json_pointer_step(buf *out, const json *container, const json *child, size_t index)
{
    if (container->type == JSON_ARRAY) {
        buf_putc(out, '/');
        buf_add_uint(out, index);
        return;
    }
    buf scratch = {0};
    json_pointer_add(out, json_string(json_key(child), &scratch));
    out->failed |= scratch.failed;
    buf_free(&scratch);
}

void json_pointer_to(buf *out, const json *root, const json *value)
{
    while (value > root && value < root + root->span) {
        const json *child = json_first(root);
        size_t index = 0;
        for (; value >= child + child->span; index++)
            child += child->span + (root->type == JSON_OBJECT);
        json_pointer_step(out, root, child, index);
        root = child;
    }
}

tenon_status json_error_at(tenon_status status, const json *root, const json *value,
                           tenon_error *err)
{
    buf pointer = {0};
    json_pointer_to(&pointer, root, value);
    error_under(err, buf_str(&pointer));
    buf_free(&pointer);
    return status;
}

tenon_status json_error_under(tenon_status status, str key, tenon_error *err)
{
    buf pointer = {0};
    json_pointer_add(&pointer, key);
    error_under(err, buf_str(&pointer));
    buf_free(&pointer);
    return status;
}

const char *json_type_name(json_kind type)
{
    static const char *const names[] = {"nothing",  "null",     "a boolean", "a number",
                                        "a string", "an array", "an object"};
    return names[type];
}
