/* A growing byte buffer. Start from {0}. Running out of memory sets `failed`, which stays set:
 * write freely, then check it once before the text is used. */
#ifndef BASE_BUF_H
#define BASE_BUF_H

#include "base/str.h"

#include <stdarg.h>

typedef struct buf {
    char *ptr;
    size_t len; /* may be lowered, to drop the end */
    size_t capacity;
    bool failed;
} buf;

bool buf_grow(buf *b, size_t more);

/* Makes room for `more` bytes at ptr + len, and one for a NUL. */
static inline bool buf_reserve(buf *b, size_t more)
{
    return b->capacity - b->len > more || buf_grow(b, more);
}

static inline void buf_add(buf *b, str text)
{
    if (text.len && buf_reserve(b, text.len)) {
        memcpy(b->ptr + b->len, text.ptr, text.len);
        b->len += text.len;
    }
}

static inline void buf_puts(buf *b, const char *text)
{
    buf_add(b, str_of(text));
}

static inline void buf_putc(buf *b, char c)
{
    if (buf_reserve(b, 1))
        b->ptr[b->len++] = c;
}

/* Valid until the next write. */
static inline str buf_str(const buf *b)
{
    return (str){b->ptr ? b->ptr : "", b->len};
}

void buf_add_uint(buf *b, uint64_t number);
/* Not for floating point, which printf writes by the locale: see json_write_double. */
void buf_printf(buf *b, const char *format, ...) __attribute__((format(printf, 2, 3)));
void buf_vprintf(buf *b, const char *format, va_list args) __attribute__((format(printf, 2, 0)));
void buf_add_base64(buf *b, str bytes);
/* The text with a NUL after it. Never NULL. */
const char *buf_cstr(buf *b);
/* Leaves it as {0}. */
void buf_free(buf *b);

/* Makes room for one more item in a malloc'd array that holds `count`, doubling as it goes.
 * `items` is the address of the array's pointer. False if memory ran out. */
bool array_grow(void *items, size_t *capacity, size_t count, size_t item_size);

#endif
