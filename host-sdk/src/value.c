/* Reading values, for embedders that have no JSON library at hand. */
#include "json/json.h"

#include <stdlib.h>
#include <tenon/host.h>

/* `type` JSON_ABSENT takes any. */
static tenon_status find(json *out, str text, const char *pointer, json_kind type)
{
    json_doc doc = {0};
    const json *root = json_read(&doc, text, JSON_STRICT);
    const json *value = root ? json_find(root, str_of(pointer)) : NULL;
    tenon_status status = TENON_OK;
    if (!value)
        status = root ? TENON_NOT_FOUND : doc.status;
    else if (type != JSON_ABSENT && !json_is(value, type))
        status = TENON_INVALID;
    else
        *out = *value;
    json_doc_free(&doc);
    return status;
}

tenon_status tenon_json_get(tenon_str *out, tenon_str text, const char *pointer)
{
    json value = {0};
    tenon_status status = find(&value, text, pointer, JSON_ABSENT);
    if (!status)
        *out = json_text(&value);
    return status;
}

tenon_status tenon_json_bool(bool *out, tenon_str text, const char *pointer)
{
    json value = {0};
    tenon_status status = find(&value, text, pointer, JSON_BOOL);
    if (!status)
        *out = json_is_true(&value);
    return status;
}

tenon_status tenon_json_int(int64_t *out, tenon_str text, const char *pointer)
{
    json value = {0};
    int64_t number;
    tenon_status status = find(&value, text, pointer, JSON_NUMBER);
    if (status)
        return status;
    if (!json_to_int(&number, &value))
        return json_is_integer(&value) ? TENON_LIMIT : TENON_INVALID;
    *out = number;
    return TENON_OK;
}

tenon_status tenon_json_double(double *out, tenon_str text, const char *pointer)
{
    json value = {0};
    double number;
    tenon_status status = find(&value, text, pointer, JSON_NUMBER);
    if (status)
        return status;
    if (!json_to_double(&number, &value))
        return TENON_LIMIT;
    *out = number;
    return TENON_OK;
}

/* The text as a malloc'd string, or NULL if memory ran out. */
static char *hand_over(buf *text)
{
    if (!buf_reserve(text, 0) || text->failed) {
        buf_free(text);
        return NULL;
    }
    buf_cstr(text);
    return text->ptr;
}

tenon_status tenon_json_string(char **out, size_t *len, tenon_str text, const char *pointer)
{
    json value = {0};
    tenon_status status = find(&value, text, pointer, JSON_STRING);
    if (status)
        return status;
    buf decoded = {0};
    json_decode(&decoded, &value);
    char *string = hand_over(&decoded);
    if (!string)
        return TENON_NO_MEMORY;
    *out = string;
    if (len)
        *len = decoded.len;
    return TENON_OK;
}

char *tenon_json_quote(tenon_str text)
{
    buf quoted = {0};
    json_write_string(&quoted, text);
    return hand_over(&quoted);
}
