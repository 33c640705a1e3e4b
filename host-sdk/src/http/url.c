#include "src/http/url.h"

#include "base/buf.h"

#include <arpa/inet.h>
#include <curl/curl.h>

static void write_encoded(buf *out, str text)
{
    const char *scheme_end = str_find(text, STR("://"));
    size_t host_at = scheme_end ? (size_t)(scheme_end - text.ptr) + 3 : 0;
    bool past_host = !scheme_end;
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.ptr[i];
        past_host |= i >= host_at && (c == '/' || c == '?');
        if (past_host && (c == ' ' || c >= 0x80))
            buf_printf(out, "%%%02X", c);
        else
            buf_putc(out, (char)c);
    }
}

static str part(CURLU *handle, CURLUPart which, unsigned flags, arena *memory)
{
    char *text = NULL;
    memory->failed |= curl_url_get(handle, which, &text, flags) == CURLUE_OUT_OF_MEMORY;
    str copy = arena_copy(memory, str_of(text));
    curl_free(text);
    return copy;
}

static tenon_status take_parts(url *out, CURLU *handle, arena *memory, tenon_error *err)
{
    curl_url_set(handle, CURLUPART_FRAGMENT, NULL, 0);
    str scheme = part(handle, CURLUPART_SCHEME, 0, memory);
    str port = part(handle, CURLUPART_PORT, CURLU_NO_DEFAULT_PORT, memory);
    url u = {
        .whole = part(handle, CURLUPART_URL, 0, memory),
        .host = part(handle, CURLUPART_HOST, 0, memory),
        .query = part(handle, CURLUPART_QUERY, 0, memory),
        .password = part(handle, CURLUPART_PASSWORD, 0, memory),
        .secure = str_is(scheme, "https"),
    };
    char *origin = arena_alloc(memory, scheme.len + u.host.len + port.len + sizeof "://:", 1);
    if (memory->failed)
        return error_no_memory(err);
    if (!u.secure && !str_is(scheme, "http"))
        return error_set(err, TENON_INVALID, "must start with http:// or https://");
    char *host = stpcpy(stpcpy(origin, scheme.ptr), "://");
    for (size_t i = 0; i < u.host.len; i++)
        host[i] = ((char *)u.host.ptr)[i] = to_lower(u.host.ptr[i]);
    if (port.len)
        stpcpy(stpcpy(host + u.host.len, ":"), port.ptr);
    u.origin = str_of(origin);
    *out = u;
    return TENON_OK;
}

static CURLUcode parse(CURLU *handle, const url *base, str text)
{
    buf encoded = {0};
    write_encoded(&encoded, text);
    CURLUcode code = !handle || encoded.failed ? CURLUE_OUT_OF_MEMORY : CURLUE_OK;
    if (!code && base)
        code = curl_url_set(handle, CURLUPART_URL, base->whole.ptr, 0);
    if (!code)
        code = curl_url_set(handle, CURLUPART_URL, buf_cstr(&encoded), 0);
    buf_free(&encoded);
    return code;
}

tenon_status url_read(url *out, arena *memory, const url *base, str text, tenon_error *err)
{
    for (size_t i = 0; i < text.len; i++)
        if ((unsigned char)text.ptr[i] < ' ')
            return error_set(err, TENON_INVALID, "has a line break or another control character");
    CURLU *handle = curl_url();
    CURLUcode code = parse(handle, base, text);
    tenon_status status;
    if (code == CURLUE_OUT_OF_MEMORY)
        status = error_no_memory(err);
    else if (code == CURLUE_UNSUPPORTED_SCHEME || (code && !base && !str_find(text, STR("://"))))
        status = error_set(err, TENON_INVALID, "must start with http:// or https://");
    else if (code)
        status = error_set(err, TENON_INVALID, "is not valid: %s", curl_url_strerror(code));
    else
        status = take_parts(out, handle, memory, err);
    curl_url_cleanup(handle);
    return status;
}

bool url_is_loopback(const url *u)
{
    unsigned char address[4];
    if (inet_pton(AF_INET, u->host.ptr, address) == 1)
        return address[0] == 127 || str_is(u->host, "0.0.0.0");
    return str_is(u->host, "localhost") || str_ends(u->host, STR(".localhost")) ||
           str_is(u->host, "[::1]");
}
