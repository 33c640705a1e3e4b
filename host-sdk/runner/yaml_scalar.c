#include "runner/yaml_reader.h"

static bool is_one_of(str text, const char *a, const char *b, const char *c)
{
    return str_is(text, a) || str_is(text, b) || str_is(text, c);
}

/* Takes the run of digits at the start of `*text`. */
static bool take_either(str *text, char a, char b)
{
    if (!text->len || (text->ptr[0] != a && text->ptr[0] != b))
        return false;
    *text = str_after(*text, 1);
    return true;
}

/* JSON has no plus sign, leading zero or bare point. False if it is no decimal number. */
static bool write_decimal(buf *out, str text)
{
    bool negative = text.ptr[0] == '-';
    take_either(&text, '+', '-');
    str whole = str_take_digits(&text), fraction = {0};
    bool pointed = take_either(&text, '.', '.');
    if (pointed)
        fraction = str_take_digits(&text);
    str exponent = text;
    if (take_either(&text, 'e', 'E')) {
        take_either(&text, '+', '-');
        if (!str_take_digits(&text).len)
            return false;
    }
    if (text.len || whole.len + fraction.len == 0)
        return false;

    while (whole.len > 1 && whole.ptr[0] == '0')
        whole = str_after(whole, 1);
    if (negative)
        buf_putc(out, '-');
    buf_add(out, whole.len ? whole : STR("0"));
    if (pointed) {
        buf_putc(out, '.');
        buf_add(out, fraction.len ? fraction : STR("0"));
    }
    buf_add(out, exponent);
    return true;
}

/* 16 for 0x1F, 8 for 0o17, else 0. */
static int base_of(str text)
{
    int base = str_starts(text, STR("0x")) ? 16 : str_starts(text, STR("0o")) ? 8 : 0;
    for (size_t i = 2; i < text.len && base; i++)
        if (hex_value(text.ptr[i]) < 0 || hex_value(text.ptr[i]) >= base)
            return 0;
    return text.len > 2 ? base : 0;
}

static const char *write_based(buf *out, str digits, int base)
{
    uint64_t number = 0;
    for (size_t i = 0; i < digits.len; i++)
        if (__builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, hex_value(digits.ptr[i]), &number))
            return "this number does not fit in 64 bits; write it in decimal, or quote it as text";
    buf_add_uint(out, number);
    return NULL;
}

const char *yaml_write_plain(buf *out, str text)
{
    str magnitude = text;
    take_either(&magnitude, '+', '-');
    if (is_one_of(magnitude, ".inf", ".Inf", ".INF") || is_one_of(text, ".nan", ".NaN", ".NAN"))
        return "JSON has no such number; quote it if it is text";
    if (base_of(text))
        return write_based(out, str_after(text, 2), base_of(text));

    if (!text.len || str_is(text, "~") || is_one_of(text, "null", "Null", "NULL"))
        buf_puts(out, "null");
    else if (is_one_of(text, "true", "True", "TRUE"))
        buf_puts(out, "true");
    else if (is_one_of(text, "false", "False", "FALSE"))
        buf_puts(out, "false");
    else if (!write_decimal(out, text))
        json_write_string(out, text);
    return NULL;
}
