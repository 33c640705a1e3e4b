/* A field list, as the JSON Schema that it stands for. */
#ifndef SCHEMA_FIELD_LIST_H
#define SCHEMA_FIELD_LIST_H

#include "json/json.h"

/* Start from {0}. */
typedef struct field_list {
    buf text; /* the JSON Schema */
    struct field_origin *origins;
    size_t count, capacity;
} field_list;

/* Fails: TENON_INVALID_SCHEMA, with a path into `fields`; TENON_NO_MEMORY. */
tenon_status field_list_convert(field_list *out, const json *fields, tenon_error *err);

/* The value in the field list that the JSON Schema's text at `offset` was copied from. */
const json *field_list_origin(const field_list *list, size_t offset);

void field_list_free(field_list *list);

#endif
