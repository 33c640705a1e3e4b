#include "src/http/transfer.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    CONNECT_SECONDS = 30,
    TLS_BUFFER = 16 * 1024,
    LEAST_BUFFER = 1024,
    MOST_BUFFER = 128 * 1024,
    MOST_RESERVED = 4 * 1024 * 1024
};

/* ---- Callbacks. They only note what happened; nodes hear of it after libcurl has returned. ----
 */

static void hear(transfer *t)
{
    t->heard_at = uv_now(t->loop->uv);
}

static void note_resolved(transfer *t, bool looked_up)
{
    if (t->resolved)
        return;
    t->resolved = true;
    t->on_resolved(t, looked_up);
}

static int on_socket_opened(void *user, curl_socket_t fd, curlsocktype purpose)
{
    (void)purpose;
    transfer *t = user;
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    note_resolved(t, true);
    return t->exchange ? CURL_SOCKOPT_OK : CURL_SOCKOPT_ERROR;
}

/* When a reused connection dies, libcurl sends the request again without a word. The server may
 * have acted on the first one, so that is for the retry policy to decide, and to count. */
static int before_request(void *user, char *peer, char *local, int peer_port, int local_port)
{
    (void)peer, (void)local, (void)peer_port, (void)local_port;
    transfer *t = user;
    note_resolved(t, false);
    bool repeated = t->sent && !route_only_reads(t->route);
    t->sent = true;
    hear(t);
    return t->exchange && !repeated ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

static size_t on_header(char *bytes, size_t size, size_t count, void *user)
{
    transfer *t = user;
    str line = {bytes, size * count};
    if (!t->exchange)
        return line.len;
    hear(t);
    const char *colon = memchr(line.ptr, ':', line.len);
    if (str_starts(line, STR("HTTP/"))) {
        long status = 0;
        curl_easy_getinfo(t->easy, CURLINFO_RESPONSE_CODE, &status);
        tenon_exchange_status(t->exchange, (int)status);
    } else if (colon) {
        tenon_exchange_header(t->exchange, str_between(line.ptr, colon),
                              str_trim(str_between(colon + 1, str_end(line))));
    }
    return t->exchange->reply.refusal ? 0 : line.len;
}

/* Spares a large reply the copies of growing. A server's word is taken only up to a point. */
static void make_room(const transfer *t)
{
    curl_off_t length = 0;
    curl_easy_getinfo(t->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    if (length > 0 && length <= MOST_RESERVED)
        buf_reserve(&t->exchange->op.data, (size_t)length);
}

static size_t on_data(char *bytes, size_t size, size_t count, void *user)
{
    transfer *t = user;
    if (!t->exchange)
        return size * count;
    hear(t);
    if (!t->exchange->reply.received)
        make_room(t);
    return tenon_exchange_data(t->exchange, (str){bytes, size * count}) ? size * count : 0;
}

/* ---- Options ---- */

transfer *transfer_new(loop *l, CURLSH *share)
{
    transfer *t = calloc(1, sizeof *t);
    if (!t)
        return NULL;
    t->loop = l;
    CURL *easy = t->easy = curl_easy_init();
    if (!easy || curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https") ||
        curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "") ||
        curl_easy_setopt(easy, CURLOPT_SHARE, share)) {
        transfer_free(t);
        return NULL;
    }
    curl_easy_setopt(easy, CURLOPT_PRIVATE, t);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_DNS_CACHE_TIMEOUT, (long)DNS_CACHE_SECONDS);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, on_socket_opened);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTDATA, t);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, before_request);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, t);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, t);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, t);
    return t;
}

void transfer_free(transfer *t)
{
    curl_easy_cleanup(t->easy);
    route_release(t->route);
    free(t);
}

static void add_line(route *r, struct curl_slist **lines, const char *name, const char *mark,
                     const char *value)
{
    struct curl_slist *line = arena_alloc(&r->memory, 1, sizeof *line);
    char *text = arena_alloc(&r->memory, strlen(name) + strlen(mark) + strlen(value) + 1, 1);
    if (!line || !text)
        return;
    stpcpy(stpcpy(stpcpy(text, name), mark), value);
    *line = (struct curl_slist){text, *lines};
    *lines = line;
}

/* To libcurl, "Name;" is an empty header, and "Name:" takes away one that it would add. */
static bool make_lines(route *r)
{
    struct curl_slist *lines = NULL;
    bool typed = false;
    add_line(r, &lines, "Expect", ":", "");
    for (size_t i = r->header_count; i-- > 0;) {
        const tenon_header *header = &r->headers[i];
        add_line(r, &lines, header->name, header->value[0] ? ": " : ";", header->value);
        typed |= str_eq_nocase(str_of(header->name), STR("Content-Type"));
    }
    if (!typed)
        add_line(r, &lines, "Content-Type", ":", "");
    r->lines = r->memory.failed ? NULL : lines;
    return r->lines != NULL;
}

/* With a folder of certificates as well as a bundle, libcurl reads the bundle anew for every
 * connection, at ten times the time and memory. */
static bool set_tls(transfer *t)
{
    char *bundle = getenv("SSL_CERT_FILE");
    if (bundle && bundle[0]) {
        if (curl_easy_setopt(t->easy, CURLOPT_CAINFO, bundle))
            return false;
    } else {
        curl_easy_getinfo(t->easy, CURLINFO_CAINFO, &bundle);
    }
    if (bundle && access(bundle, R_OK) == 0)
        curl_easy_setopt(t->easy, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(t->easy, CURLOPT_UPLOAD_BUFFERSIZE, (long)TLS_BUFFER);
    curl_easy_setopt(t->easy, CURLOPT_TCP_KEEPALIVE, 1L);
    t->tls_ready = true;
    return true;
}

static bool set_route(transfer *t, route *r)
{
    CURL *easy = t->easy;
    route_release(t->route);
    t->route = NULL;
    if ((!r->lines && !make_lines(r)) || (r->url.secure && !t->tls_ready && !set_tls(t)) ||
        curl_easy_setopt(easy, CURLOPT_URL, r->url.whole.ptr) ||
        curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, r->method) ||
        curl_easy_setopt(easy, CURLOPT_NOPROXY, url_is_loopback(&r->url) ? "*" : NULL))
        return false;
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, r->lines);
    curl_easy_setopt(easy, CURLOPT_PIPEWAIT, (long)r->url.secure);
    curl_easy_setopt(easy, CURLOPT_NOBODY, (long)(strcmp(r->method, "HEAD") == 0));
    t->route = route_hold(r);
    return true;
}

/* A waiting request holds its receive buffer, so a provider's is sized by its last reply. */
static long buffer_size(const tenon_exchange *x)
{
    if (!x->provider || x->flags & TENON_HTTP_STREAM)
        return CURL_MAX_WRITE_SIZE;
    size_t wanted = LEAST_BUFFER + x->route->last_reply_size;
    return (long)(wanted < MOST_BUFFER ? wanted : MOST_BUFFER);
}

bool transfer_prepare(transfer *t, tenon_exchange *x)
{
    if (t->route != x->route && !set_route(t, x->route))
        return false;
    const char *method = x->route->method;
    bool head = strcmp(method, "HEAD") == 0;
    /* POST, PUT and PATCH state a length even for an empty body. */
    if (!head && (x->body.len || method[0] == 'P')) {
        curl_easy_setopt(t->easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)x->body.len);
        curl_easy_setopt(t->easy, CURLOPT_POSTFIELDS, x->body.len ? x->body.ptr : "");
    } else if (!head) {
        curl_easy_setopt(t->easy, CURLOPT_HTTPGET, 1L);
    }
    curl_easy_setopt(t->easy, CURLOPT_BUFFERSIZE, buffer_size(x));
    t->exchange = x;
    t->idle_ms = request_idle_ms(x);
    t->resolved = t->sent = false;
    x->transfer = t;
    return true;
}

bool transfer_has_sent_body(const transfer *t)
{
    curl_off_t sent = 0;
    curl_easy_getinfo(t->easy, CURLINFO_SIZE_UPLOAD_T, &sent);
    return (size_t)sent >= t->exchange->body.len;
}

/* ---- Results ---- */

static const char *cause_of(CURLcode code)
{
    switch (code) {
    case CURLE_COULDNT_RESOLVE_HOST:
        return "cannot find the host";
    case CURLE_COULDNT_RESOLVE_PROXY:
        return "cannot find the proxy";
    case CURLE_COULDNT_CONNECT:
        return "cannot connect";
    case CURLE_ABORTED_BY_CALLBACK:
    case CURLE_GOT_NOTHING:
        return "the connection was closed with no reply";
    case CURLE_PARTIAL_FILE:
        return "the connection was closed before the reply was whole";
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
        return "the connection was lost";
    case CURLE_PEER_FAILED_VERIFICATION:
        return "its certificate is not trusted; SSL_CERT_FILE can name the authority's";
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY:
        return "the reply is not HTTP";
    default:
        return curl_easy_strerror(code);
    }
}

void transfer_report(transfer *t, CURLcode code)
{
    tenon_exchange *x = t->exchange;
    t->exchange = NULL;
    if (!x)
        return;
    x->route->last_reply_size = x->reply.received;
    if (code == CURLE_OK || code == CURLE_OUT_OF_MEMORY) {
        tenon_exchange_end(x, code ? &failure_no_memory : NULL);
        return;
    }
    char text[200];
    tenon_failure failure = {.size = sizeof failure, .code = "network"};
    failure.retryable = code != CURLE_PEER_FAILED_VERIFICATION && code != CURLE_SSL_CACERT_BADFILE;
    long os_code = 0;
    if (code == CURLE_COULDNT_CONNECT)
        curl_easy_getinfo(t->easy, CURLINFO_OS_ERRNO, &os_code);
    if (code == CURLE_OPERATION_TIMEDOUT && t->sent) {
        failure.code = "timeout";
        snprintf(text, sizeof text, "nothing arrived for %s s", seconds_of(t->idle_ms).text);
    } else if (code == CURLE_OPERATION_TIMEDOUT) {
        snprintf(text, sizeof text, "cannot connect: timed out");
    } else {
        snprintf(text, sizeof text, "%s%s%s", cause_of(code), os_code ? ": " : "",
                 os_code ? uv_strerror(-(int)os_code) : "");
    }
    failure.message = str_of(text);
    tenon_exchange_end(x, &failure);
}
