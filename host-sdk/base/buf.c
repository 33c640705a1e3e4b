#include "base/buf.h"

#include <stdio.h>
#include <stdlib.h>

bool buf_grow(buf *b, size_t more)
{
    if (b->failed || more > SIZE_MAX / 4 - b->len) {
        b->failed = true;
        return false;
    }
    size_t needed = b->len + more + 1;
    size_t capacity = b->capacity ? b->capacity * 2 : 120;
    if (capacity < needed)
        capacity = needed;
    char *grown = realloc(b->ptr, capacity);
    if (!grown) {
        b->failed = true;
        return false;
    }
    b->ptr = grown;
    b->capacity = capacity;
    return true;
}

void buf_add_uint(buf *b, uint64_t number)
{
    char digits[20];
    char *end = digits + sizeof digits, *start = end;
    do {
        *--start = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    buf_add(b, str_between(start, end));
}

void buf_vprintf(buf *b, const char *format, va_list args)
{
    char *text = NULL;
    int len = vasprintf(&text, format, args);
    if (len < 0) {
        b->failed = true;
        return;
    }
    buf_add(b, (str){text, (size_t)len});
    free(text);
}

void buf_printf(buf *b, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buf_vprintf(b, format, args);
    va_end(args);
}

void buf_add_base64(buf *b, str bytes)
{
    static const char letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    if (!buf_reserve(b, (bytes.len + 2) / 3 * 4))
        return;
    for (size_t at = 0; at < bytes.len; at += 3) {
        size_t count = bytes.len - at < 3 ? bytes.len - at : 3;
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++)
            group |= (uint32_t)(unsigned char)bytes.ptr[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            b->ptr[b->len++] = (char)(i <= count ? letters[(group >> (18 - 6 * i)) & 63] : '=');
    }
}

const char *buf_cstr(buf *b)
{
    if (!b->ptr)
        return "";
    b->ptr[b->len] = '\0';
    return b->ptr;
}

void buf_free(buf *b)
{
    free(b->ptr);
    *b = (buf){0};
}

bool array_grow(void *items, size_t *capacity, size_t count, size_t item_size)
{
    if (count < *capacity)
        return true;
    size_t larger = *capacity ? *capacity * 2 : 4;
    void *array;
    memcpy(&array, items, sizeof array);
    array = reallocarray(array, larger, item_size);
    if (!array)
        return false;
    memcpy(items, &array, sizeof array);
    *capacity = larger;
    return true;
}
