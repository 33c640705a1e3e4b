#include "rig.h"

const char *rig_quote(rig *r, const char *text)
{
    char *copy = memcpy(arena_alloc(&r->memory, strlen(text) + 1, 1), text, strlen(text) + 1);
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    return copy;
}

const schema *rig_schema(rig *r, const char *text)
{
    tenon_error err;
    ck_assert_uint_lt(r->count, COUNT(r->schemas));
    tenon_status status = schema_compile(&r->schemas[r->count], str_of(rig_quote(r, text)), &err);
    ck_assert_msg(!status, "%.200s: %s: %s", text, err.path, err.message);
    return r->schemas[r->count++];
}

const json *rig_value(rig *r, const char *text)
{
    const json *value = NULL;
    ck_assert_int_eq(json_load(&value, &r->memory, str_of(rig_quote(r, text)), NULL), TENON_OK);
    return value;
}

void rig_free(rig *r)
{
    while (r->count)
        schema_free(r->schemas[--r->count]);
    arena_free(&r->memory);
    buf_free(&r->text);
}
