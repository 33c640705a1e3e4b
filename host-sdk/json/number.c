/* JSON numbers, read from their text so that none is rounded. */
#include "json/json.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static str take_digits(str *rest)
{
    str digits = {rest->ptr, 0};
    while (digits.len < rest->len && is_digit(rest->ptr[digits.len]))
        digits.len++;
    *rest = str_after(*rest, digits.len);
    return digits;
}

static bool take(str *rest, char c)
{
    bool there = rest->len && to_lower(*rest->ptr) == c;
    *rest = str_after(*rest, there);
    return there;
}

static size_t drop_leading_zeros(str *digits)
{
    size_t count = 0;
    while (take(digits, '0'))
        count++;
    return count;
}

static void drop_trailing_zeros(str *digits)
{
    while (digits->len && digits->ptr[digits->len - 1] == '0')
        digits->len--;
}

json_decimal json_to_decimal(const json *number)
{
    str rest = json_text(number);
    json_decimal d = {.negative = take(&rest, '-')};
    d.head = take_digits(&rest);
    take(&rest, '.');
    d.tail = take_digits(&rest);
    if (take(&rest, 'e')) {
        int sign = take(&rest, '-') ? -1 : 1;
        take(&rest, '+');
        for (size_t i = 0; i < rest.len; i++)
            d.exponent = d.exponent * 10 + sign * (rest.ptr[i] - '0');
    }
    drop_leading_zeros(&d.head);
    d.exponent += d.head.len ? (int64_t)d.head.len : -(int64_t)drop_leading_zeros(&d.tail);
    drop_trailing_zeros(&d.tail);
    if (!d.tail.len)
        drop_trailing_zeros(&d.head);
    return d.head.len || d.tail.len ? d : (json_decimal){.head = d.head, .tail = d.tail};
}

static int sign_of(const json_decimal *d)
{
    return d->negative ? -1 : json_digit_count(d) > 0;
}

int json_compare_decimals(const json_decimal *a, const json_decimal *b)
{
    int sign = sign_of(a);
    if (sign != sign_of(b))
        return sign < sign_of(b) ? -1 : 1;
    if (a->exponent != b->exponent)
        return a->exponent < b->exponent ? -sign : sign;
    for (size_t i = 0; i < json_digit_count(a) || i < json_digit_count(b); i++)
        if (json_digit_at(a, i) != json_digit_at(b, i))
            return json_digit_at(a, i) < json_digit_at(b, i) ? -sign : sign;
    return 0;
}

int json_compare_numbers(const json *a, const json *b)
{
    json_decimal x = json_to_decimal(a), y = json_to_decimal(b);
    return json_compare_decimals(&x, &y);
}

bool json_is_integer(const json *value)
{
    if (!json_is(value, JSON_NUMBER))
        return false;
    if (!(value->flags & JSON_FRACTION))
        return true;
    json_decimal d = json_to_decimal(value);
    return d.exponent >= (int64_t)json_digit_count(&d);
}

bool json_to_int(int64_t *out, const json *value)
{
    if (!json_is_integer(value))
        return false;
    json_decimal d = json_to_decimal(value);
    int64_t negated = 0; /* built below zero, where there is room for INT64_MIN */
    for (int64_t i = 0; i < d.exponent; i++)
        if (__builtin_mul_overflow(negated, 10, &negated) ||
            __builtin_sub_overflow(negated, json_digit_at(&d, (size_t)i), &negated))
            return false;
    if (!d.negative && negated == INT64_MIN)
        return false;
    *out = d.negative ? negated : -negated;
    return true;
}

uint64_t json_to_count(const json *value)
{
    int64_t count;
    return json_to_int(&count, value) && count > 0 ? (uint64_t)count : 0;
}

bool json_to_double(double *out, const json *value)
{
    if (!json_is(value, JSON_NUMBER))
        return false;
    /* Digits and an exponent, with no decimal point, read alike in every locale. Past 768 digits
     * it only matters that more follow. */
    enum { SIGNIFICANT = 770 };
    json_decimal d = json_to_decimal(value);
    char text[SIGNIFICANT + 32] = {value->text[0] == '-' ? '-' : '+', '0'};
    size_t count = 0;
    for (; count < json_digit_count(&d) && count <= SIGNIFICANT; count++)
        text[2 + count] = (char)('0' + (count < SIGNIFICANT ? json_digit_at(&d, count) : 1));
    snprintf(text + 2 + count, sizeof text - 2 - count, "e%lld",
             (long long)(d.exponent - (int64_t)count));
    double nearest = strtod(text, NULL);
    if (isfinite(nearest))
        *out = nearest;
    return isfinite(nearest);
}

void json_write_double(buf *out, double number)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        out->failed = true;
        return;
    }
    locale_t hosts = uselocale(plain);
    if (isfinite(number))
        buf_printf(out, "%.15g", number);
    else
        buf_puts(out, "null");
    uselocale(hosts);
    freelocale(plain);
}
