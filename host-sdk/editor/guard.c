#include "editor/guard.h"

#include "base/error.h"

tenon_status token_make(token *out, tenon_error *err)
{
    unsigned char bytes[TOKEN_LENGTH];
    int problem = uv_random(NULL, NULL, bytes, sizeof bytes, 0, NULL);
    if (problem)
        return error_set(err, TENON_SYSTEM, "cannot make a token: %s", uv_strerror(problem));
    *out = (token){0};
    for (size_t i = 0; i < TOKEN_LENGTH; i++)
        out->text[i] = "0123456789abcdef"[bytes[i] % 16];
    return TENON_OK;
}

/* Takes the same time wherever the first difference is. */
static bool has_token(str authorization, const token *expected)
{
    const str scheme = STR("Bearer ");
    if (authorization.len != scheme.len + TOKEN_LENGTH ||
        !str_eq_nocase((str){authorization.ptr, scheme.len}, scheme))
        return false;
    unsigned char difference = 0;
    for (size_t i = 0; i < TOKEN_LENGTH; i++)
        difference |= (unsigned char)(authorization.ptr[scheme.len + i] ^ expected->text[i]);
    return !difference;
}

/* DNS rebinding needs a name that someone else controls. Any port will do, so that tunnels work. */
static bool is_own_host(str host)
{
    bool bracketed = str_starts(host, STR("["));
    str name = str_after(host, bracketed);
    const char *end = str_find(name, bracketed ? STR("]") : STR(":"));
    name = end ? str_between(name.ptr, end) : name;
    char text[INET6_ADDRSTRLEN] = "";
    struct in6_addr parsed;
    if (!name.len || name.len >= sizeof text)
        return false;
    memcpy(text, name.ptr, name.len);
    return str_eq_nocase(name, STR("localhost")) ||
           uv_inet_pton(bracketed ? AF_INET6 : AF_INET, text, &parsed) == 0;
}

static bool is_own_origin(str origin, str host)
{
    const str scheme = STR("http://");
    return str_starts(origin, scheme) && str_eq_nocase(str_after(origin, scheme.len), host);
}

bool is_api_call(const http_request *request)
{
    return str_starts(request->path, STR("/api/"));
}

void guard_request(http_request *request, const token *expected)
{
    str host = http_header(request, "Host"), origin = http_header(request, "Origin");
    if (!is_own_host(host))
        http_refuse(request, MHD_HTTP_FORBIDDEN, "the Host must be localhost or an IP address");
    else if (origin.ptr && !is_own_origin(origin, host))
        http_refuse(request, MHD_HTTP_FORBIDDEN, "a page from another origin may not call");
    else if (is_api_call(request) && !has_token(http_header(request, "Authorization"), expected))
        http_refuse(request, MHD_HTTP_UNAUTHORIZED,
                    "the token is missing or wrong; use the address that `tenon serve` printed");
}
