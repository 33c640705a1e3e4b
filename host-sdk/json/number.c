/* JSON numbers, read from their text so that none is rounded. */
#include "json/json.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static int64_t read_exponent(const char *at, const char *end)
{
    int sign = *at == '-' ? -1 : 1;
    int64_t exponent = 0;
    for (at += !is_digit(*at); at < end; at++)
        exponent = exponent * 10 + (*at - '0');
    return sign * exponent;
}

json_decimal json_to_decimal(const json *number)
{
    bool negative = number->text[0] == '-';
    const char *head = number->text + negative, *end = number->text + number->len;
    const char *head_end = number->flags & JSON_FRACTION ? head : end;
    while (head_end < end && is_digit(*head_end))
        head_end++;
    const char *tail = head_end + (head_end < end && *head_end == '.'), *tail_end = tail;
    while (tail_end < end && is_digit(*tail_end))
        tail_end++;
    int64_t exponent = tail_end < end ? read_exponent(tail_end + 1, end) : 0;

    /* A head that starts with a zero is that zero alone. */
    if (*head == '0')
        for (head++; tail < tail_end && *tail == '0'; tail++)
            exponent--;
    exponent += head_end - head;
    while (tail < tail_end && tail_end[-1] == '0')
        tail_end--;
    while (tail == tail_end && head < head_end && head_end[-1] == '0')
        head_end--;
    bool is_zero = head == head_end && tail == tail_end;
    return (json_decimal){negative && !is_zero, str_between(head, head_end),
                          str_between(tail, tail_end), is_zero ? 0 : exponent};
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
