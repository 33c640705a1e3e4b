#include "schema/format.h"

#include "schema/uri.h"

#include <arpa/inet.h>

/* Each take_ function consumes what it names from the start of `text`, or returns false. */

static bool take(str *text, char c)
{
    bool there = text->len && to_lower(text->ptr[0]) == c;
    *text = str_after(*text, there);
    return there;
}

static bool take_number(str *text, size_t width, int most, int *out)
{
    *out = 0;
    for (size_t i = 0; i < width; i++) {
        if (i == text->len || !is_digit(text->ptr[i]))
            return false;
        *out = *out * 10 + (text->ptr[i] - '0');
    }
    *text = str_after(*text, width);
    return *out <= most;
}

static bool is_word_or(char c, const char *others)
{
    return is_letter(c) || is_digit(c) || (c && strchr(others, c));
}

static bool take_word_or(str *text, const char *others)
{
    size_t count = 0;
    while (count < text->len && is_word_or(text->ptr[count], others))
        count++;
    *text = str_after(*text, count);
    return count > 0;
}

/* ---- RFC 3339 ---- */

static bool take_date(str *text)
{
    static const int days[] = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int year, month, day;
    if (!take_number(text, 4, 9999, &year) || !take(text, '-') ||
        !take_number(text, 2, 12, &month) || !take(text, '-') || !take_number(text, 2, 31, &day))
        return false;
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return day >= 1 && day <= days[month] + (month == 2 && is_leap);
}

static bool take_clock(str *text, int *minutes)
{
    int hour;
    if (!take_number(text, 2, 23, &hour) || !take(text, ':') || !take_number(text, 2, 59, minutes))
        return false;
    *minutes += hour * 60;
    return true;
}

static bool is_time(str text)
{
    enum { DAY = 24 * 60 };
    int minutes, second, offset = 0;
    if (!take_clock(&text, &minutes) || !take(&text, ':') || !take_number(&text, 2, 60, &second) ||
        (take(&text, '.') && !str_take_digits(&text).len))
        return false;
    int sign = take(&text, '+') ? 1 : take(&text, '-') ? -1 : 0;
    if (sign ? !take_clock(&text, &offset) : !take(&text, 'z'))
        return false;
    /* A leap second ends a day in UTC. */
    return !text.len && (second < 60 || (minutes - sign * offset + DAY) % DAY == DAY - 1);
}

static bool is_date(str text)
{
    return take_date(&text) && !text.len;
}

static bool is_date_time(str text)
{
    return take_date(&text) && take(&text, 't') && is_time(text);
}

/* Amounts in one or more neighbouring `units`, in order. */
static bool take_amounts(str *text, const char *units)
{
    bool started = false;
    for (; *units; units++) {
        str rest = *text;
        if (str_take_digits(&rest).len && take(&rest, *units)) {
            *text = rest;
            started = true;
        } else if (started) {
            break;
        }
    }
    return started;
}

static bool is_duration(str text)
{
    if (!take(&text, 'p'))
        return false;
    if (take_amounts(&text, "w"))
        return !text.len;
    bool has_date = take_amounts(&text, "ymd");
    return (take(&text, 't') ? take_amounts(&text, "hms") : has_date) && !text.len;
}

/* ---- Addresses ---- */

static bool is_address(int family, str text)
{
    char copy[INET6_ADDRSTRLEN] = "";
    struct in6_addr address;
    if (!text.len || text.len >= sizeof copy || memchr(text.ptr, '\0', text.len))
        return false;
    return inet_pton(family, memcpy(copy, text.ptr, text.len), &address) == 1;
}

static bool is_ipv4(str text)
{
    return is_address(AF_INET, text);
}

static bool is_ipv6(str text)
{
    return is_address(AF_INET6, text);
}

static bool is_hostname(str text)
{
    if (text.len > 253)
        return false;
    do {
        const char *label = text.ptr;
        if (!take_word_or(&text, "-") || text.ptr - label > 63 || *label == '-' ||
            text.ptr[-1] == '-')
            return false;
    } while (take(&text, '.'));
    return !text.len;
}

static bool take_mailbox_name(str *text)
{
    if (!take(text, '"')) {
        while (take_word_or(text, "!#$%&'*+-/=?^_`{|}~"))
            if (!take(text, '.'))
                return true;
        return false;
    }
    while (!take(text, '"')) {
        take(text, '\\');
        if (!text->len || (unsigned char)text->ptr[0] < ' ' || (unsigned char)text->ptr[0] > '~')
            return false;
        *text = str_after(*text, 1);
    }
    return true;
}

static bool is_email(str text)
{
    if (!take_mailbox_name(&text) || !take(&text, '@'))
        return false;
    if (!str_ends(text, STR("]")) || !take(&text, '['))
        return is_hostname(text);
    text.len--;
    return str_starts(text, STR("IPv6:")) ? is_ipv6(str_after(text, 5)) : is_ipv4(text);
}

/* ---- RFC 3986 ---- */

#define URI_PLAIN "-._~!$&'()*+,;="

static bool is_uri_part(str text, const char *others)
{
    while (text.len) {
        if (uri_starts_escape(text))
            text = str_after(text, 3);
        else if (!take_word_or(&text, others))
            return false;
    }
    return true;
}

static bool is_authority(str text)
{
    const char *at = memchr(text.ptr, '@', text.len);
    if (at && !is_uri_part(str_between(text.ptr, at), URI_PLAIN ":"))
        return false;
    text = at ? str_between(at + 1, str_end(text)) : text;
    bool is_literal = take(&text, '[');
    const char *end = memchr(text.ptr, is_literal ? ']' : ':', text.len);
    str host = end ? str_between(text.ptr, end) : text;
    if (is_literal ? !end || !is_ipv6(host) : !is_uri_part(host, URI_PLAIN))
        return false;
    text = str_after(text, host.len + is_literal);
    if (take(&text, ':'))
        str_take_digits(&text);
    return !text.len;
}

static bool is_scheme(str text)
{
    return text.len && is_letter(text.ptr[0]) && take_word_or(&text, "+-.") && !text.len;
}

static bool is_uri_reference(str text)
{
    uri_parts parts = uri_split(text);
    return (!parts.scheme.ptr || is_scheme(parts.scheme)) &&
           (!parts.authority.ptr || is_authority(parts.authority)) &&
           is_uri_part(parts.path, URI_PLAIN ":@/") && is_uri_part(parts.query, URI_PLAIN ":@/?") &&
           is_uri_part(parts.fragment, URI_PLAIN ":@/?");
}

static bool is_uri(str text)
{
    return uri_split(text).scheme.ptr && is_uri_reference(text);
}

/* ---- Others ---- */

static bool is_uuid(str text)
{
    static const char layout[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    if (text.len != sizeof layout - 1)
        return false;
    for (size_t i = 0; i < text.len; i++)
        if (layout[i] == '-' ? text.ptr[i] != '-' : hex_value(text.ptr[i]) < 0)
            return false;
    return true;
}

static bool is_json_pointer(str text)
{
    if (text.len && text.ptr[0] != '/')
        return false;
    while (text.len) {
        if (!take(&text, '~'))
            text = str_after(text, 1);
        else if (!take(&text, '0') && !take(&text, '1'))
            return false;
    }
    return true;
}

static const format formats[] = {
    {"date", is_date, "a real date, written like 2024-01-31"},
    {"time", is_time, "a time with its offset, written like 14:30:00Z or 14:30:00+01:00"},
    {"date-time", is_date_time, "a real date and time with its offset, like 2024-01-31T14:30:00Z"},
    {"duration", is_duration, "an ISO 8601 duration, written like P1DT2H30M"},
    {"email", is_email, "an email address"},
    {"hostname", is_hostname, "a host name"},
    {"ipv4", is_ipv4, "an IPv4 address"},
    {"ipv6", is_ipv6, "an IPv6 address"},
    {"uri", is_uri, "an absolute URI, with its scheme and with special characters escaped"},
    {"uri-reference", is_uri_reference, "a URI or a relative reference"},
    {"uuid", is_uuid, "a UUID, written as 8-4-4-4-12 hexadecimal digits"},
    {"json-pointer", is_json_pointer, "a JSON Pointer"},
};

const format *format_named(str name)
{
    for (size_t i = 0; i < COUNT(formats); i++)
        if (str_is(name, formats[i].name))
            return &formats[i];
    return NULL;
}
