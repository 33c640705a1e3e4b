#include "support/random.h"

#include "json/json.h"

static const char *const scalars[] = {
    "null", "true", "false", "0",      "-0",    "7",       "-12",  "3.0",
    "1.10", "1E2",  "1e999", "2.5e-3", "0.001", "-0.5e+1", "1e-7", "123456789012345678901234567890",
};

static const char *const string_parts[] = {
    "a",   "relay", " ",    "é",        "東京",    "🚲",       "\\n",     "\\\"", "\\\\",
    "\\/", "'",     "{",    "}",        "[",       "]",       ",]",      ":",    "//",
    "/*",  "```",   "True", "</think>", "<think>", "\\u00e9", "\\u0000", "42",   "\\ud836\\udc00",
};

size_t random_below(uint64_t *seed, size_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)((*seed >> 33) % bound);
}

static void add_string_parts(buf *out, uint64_t *seed, size_t most)
{
    for (size_t n = random_below(seed, most + 1); n > 0; n--)
        buf_puts(out, RANDOM_ITEM(seed, string_parts));
}

void random_object(buf *out, uint64_t *seed, int depth)
{
    buf_putc(out, '{');
    for (size_t n = random_below(seed, 5); n > 0; n--) {
        json_write_comma(out);
        buf_printf(out, "\"k%zu", n);
        add_string_parts(out, seed, 1);
        buf_puts(out, "\":");
        random_value(out, seed, depth - 1);
    }
    buf_putc(out, '}');
}

void random_array(buf *out, uint64_t *seed, int depth)
{
    buf_putc(out, '[');
    for (size_t n = random_below(seed, 5); n > 0; n--) {
        json_write_comma(out);
        random_value(out, seed, depth - 1);
    }
    buf_putc(out, ']');
}

void random_value(buf *out, uint64_t *seed, int depth)
{
    switch (random_below(seed, depth > 0 ? 4 : 2)) {
    case 0:
        buf_puts(out, RANDOM_ITEM(seed, scalars));
        break;
    case 1:
        buf_putc(out, '"');
        add_string_parts(out, seed, 12);
        buf_putc(out, '"');
        break;
    case 2:
        random_object(out, seed, depth);
        break;
    default:
        random_array(out, seed, depth);
    }
}
