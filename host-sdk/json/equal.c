/* Equality and hashing of JSON values. */
#include "json/scan.h"

#include <stdlib.h>

static int compare_keys(const void *left, const void *right)
{
    const json *a = *(const json *const *)left, *b = *(const json *const *)right;
    int order = json_compare_strings(a, b);
    return order ? order : (a > b) - (a < b);
}

const json **json_sorted_keys(const json *object, size_t count)
{
    const json **keys = calloc(count + 1, sizeof *keys), **next = keys;
    if (!keys)
        return NULL;
    JSON_EACH (member, object)
        *next++ = json_key(member);
    qsort(keys, count, sizeof *keys, compare_keys);
    return keys;
}

static bool members_equal(const json *key, const json *other_key)
{
    return json_strings_equal(key, other_key) && json_equal(key + 1, other_key + 1);
}

static bool has_equal_member(const json *object, const json *key)
{
    JSON_EACH (member, object)
        if (members_equal(json_key(member), key))
            return true;
    return false;
}

static bool objects_equal(const json *a, const json *b)
{
    /* Sorting keeps large objects from taking quadratic time. Without it the answer is the same. */
    size_t count = json_count(a);
    if (count != json_count(b))
        return false;
    const json **a_keys = count > 16 ? json_sorted_keys(a, count) : NULL;
    const json **b_keys = a_keys ? json_sorted_keys(b, count) : NULL;
    bool equal = true;
    if (b_keys) {
        for (size_t i = 0; equal && i < count; i++)
            equal = members_equal(a_keys[i], b_keys[i]);
    } else {
        for (const json *member = json_first(a); equal && member; member = json_next(a, member))
            equal = has_equal_member(b, json_key(member));
    }
    free(a_keys);
    free(b_keys);
    return equal;
}

static bool arrays_equal(const json *a, const json *b)
{
    const json *x = json_first(a), *y = json_first(b);
    for (; x && y; x = json_next(a, x), y = json_next(b, y))
        if (!json_equal(x, y))
            return false;
    return !x && !y;
}

bool json_equal(const json *a, const json *b)
{
    if (!a || !b)
        return a == b;
    if (a->type != b->type || a->span != b->span)
        return false;
    switch (a->type) {
    case JSON_NUMBER:
        return json_compare_numbers(a, b) == 0;
    case JSON_STRING:
        return json_strings_equal(a, b);
    case JSON_ARRAY:
        return arrays_equal(a, b);
    case JSON_OBJECT:
        return objects_equal(a, b);
    default:
        return a->len == b->len;
    }
}

static uint64_t mix(uint64_t hash, uint64_t more)
{
    hash = (hash ^ more) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 29);
}

static uint64_t hash_number(const json *number)
{
    json_decimal d = json_to_decimal(number);
    uint64_t hash = mix(d.negative, (uint64_t)d.exponent << 1);
    for (size_t i = 0; i < json_digit_count(&d); i++)
        hash = mix(hash, (uint64_t)json_digit_at(&d, i));
    return hash;
}

uint64_t json_hash(const json *value)
{
    uint64_t hash = mix(0, json_type_of(value));
    switch (json_type_of(value)) {
    case JSON_NUMBER:
        return hash_number(value);
    case JSON_STRING:
        return mix(hash, json_hash_string(value));
    case JSON_ARRAY:
        JSON_EACH (item, value)
            hash = mix(hash, json_hash(item));
        return hash;
    case JSON_OBJECT:
        JSON_EACH (member, value)
            hash += mix(json_hash_string(json_key(member)), json_hash(member));
        return hash;
    default:
        return mix(hash, json_is_true(value));
    }
}
