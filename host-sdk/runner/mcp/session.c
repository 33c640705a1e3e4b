#include "runner/mcp/session.h"

#include <stdlib.h>
#include <sys/queue.h>

/* An older server may never answer a method that it does not know. */
enum { DISCOVERY_PATIENCE_MS = 1000 };

enum { HEADER_MISMATCH = -32020, MISSING_CAPABILITY = -32021, UNSUPPORTED_VERSION = -32022 };

typedef struct request {
    uv_timer_t timer; /* first, so that its closing can free the request */
    TAILQ_ENTRY(request) siblings;
    mcp_session *session;
    mcp_question question;
    uint64_t id;        /* 0 while it waits for the connection */
    uint64_t handshake; /* the number of the one that it was sent after */
    bool resent;
    bool after_silence;
    char texts[];
} request;

struct mcp_session {
    uv_timer_t deadline; /* of connecting */
    uv_timer_t patience;
    int open_handles;
    tenon_node *post;
    const mcp_settings *settings;
    mcp_link *link; /* NULL: not connected */
    bool ready;
    bool stateless;
    bool needs_handshake; /* learnt from an earlier connection */
    bool silent;          /* a request has timed out, and nothing has come since */
    uint64_t handshakes;
    uint64_t last_id;
    /* The ids of the opening messages whose outcomes are due, or 0. */
    uint64_t discovery, greeting, confirmation;
    TAILQ_HEAD(, request) requests;
};

static void open_link(mcp_session *s);

/* ---- Requests ---- */

static void on_request_closed(uv_handle_t *timer)
{
    free(timer);
}

static void end_request(request *r, const json *result, str problem)
{
    TAILQ_REMOVE(&r->session->requests, r, siblings);
    uv_close((uv_handle_t *)&r->timer, on_request_closed);
    r->question.on_end(r->question.user, result, problem);
}

static void withdraw(mcp_session *s, uint64_t id)
{
    if (id && s->link && s->link->withdraw)
        s->link->withdraw(s->link, id);
}

static bool transmit(mcp_session *s, mcp_outgoing message, const char *method, str members)
{
    buf text = {0}, headers = {0};
    mcp_write_request(&text, message.is_notification ? 0 : message.id, method, members,
                      s->stateless);
    if (s->stateless && s->settings->url) {
        buf_add(&headers, message.headers);
        json_put_string(&headers, "Mcp-Method", str_of(method));
    }
    message.text = buf_str(&text);
    message.headers = buf_str(&headers);
    bool sent = !text.failed && !headers.failed && s->link->send(s->link, &message);
    buf_free(&text);
    buf_free(&headers);
    return sent;
}

static void abandon(request *r, str problem)
{
    mcp_session *s = r->session;
    withdraw(s, r->id);
    /* To a stateless server, the end of the exchange says it. */
    if (r->id && s->ready && !(s->stateless && s->settings->url)) {
        buf members = {0};
        json_put_uint(&members, "requestId", r->id);
        transmit(s, (mcp_outgoing){.is_notification = true}, "notifications/cancelled",
                 buf_str(&members));
        buf_free(&members);
    }
    end_request(r, NULL, problem);
}

static void disconnect(mcp_session *s)
{
    if (s->link)
        s->link->close(s->link);
    s->link = NULL;
    s->ready = s->silent = false;
    s->discovery = s->greeting = s->confirmation = 0;
    uv_timer_stop(&s->deadline);
    uv_timer_stop(&s->patience);
}

/* `problem` may borrow from the link, which outlasts its closing by a turn of the loop. */
static void fail_all(mcp_session *s, str problem)
{
    disconnect(s);
    while (!TAILQ_EMPTY(&s->requests))
        end_request(TAILQ_FIRST(&s->requests), NULL, problem);
}

static void write_silence(buf *out, const mcp_session *s, const char *what, uint64_t ms)
{
    buf_printf(out, "did not %s within ", what);
    json_write_double(out, (double)ms / 1000);
    buf_puts(out, " s");
    if (s->link->write_clues)
        s->link->write_clues(s->link, out);
}

/* One slow tool proves nothing. A server that is silent through two timeouts in turn is stuck. */
static void on_timeout(uv_timer_t *timer)
{
    request *r = (request *)timer;
    mcp_session *s = r->session;
    buf problem = {0};
    write_silence(&problem, s, "answer", r->question.timeout_ms);
    if (s->silent && r->after_silence) {
        fail_all(s, buf_str(&problem));
    } else {
        s->silent = true;
        abandon(r, buf_str(&problem));
    }
    buf_free(&problem);
}

static void send_request(request *r)
{
    mcp_session *s = r->session;
    r->id = ++s->last_id;
    r->handshake = s->handshakes;
    r->after_silence = s->silent;
    uv_timer_start(&r->timer, on_timeout, r->question.timeout_ms, 0);
    if (!transmit(s, (mcp_outgoing){.id = r->id, .headers = r->question.headers},
                  r->question.method, r->question.members))
        end_request(r, NULL, STR("cannot be asked for want of memory"));
}

/* ---- Connecting. A message that is lost for want of memory is found out by the deadline. ---- */

static void become_ready(mcp_session *s)
{
    withdraw(s, s->discovery);
    s->discovery = 0;
    s->ready = true;
    uv_timer_stop(&s->deadline);
    uv_timer_stop(&s->patience);
    for (request *r = TAILQ_FIRST(&s->requests), *next; r; r = next) {
        next = TAILQ_NEXT(r, siblings);
        if (!r->id)
            send_request(r);
    }
}

static void set_stateless(mcp_session *s, bool stateless)
{
    s->stateless = stateless;
    s->link->version = stateless ? MCP_STATELESS_VERSION : NULL;
}

static void greet(mcp_session *s)
{
    buf members = {0};
    mcp_write_greeting(&members);
    uv_timer_stop(&s->patience);
    set_stateless(s, false);
    s->handshakes++;
    s->greeting = ++s->last_id;
    transmit(s, (mcp_outgoing){.id = s->greeting}, "initialize", buf_str(&members));
    buf_free(&members);
}

static void on_patience_spent(uv_timer_t *timer)
{
    greet(timer->data);
}

static void on_deadline(uv_timer_t *timer)
{
    mcp_session *s = timer->data;
    buf problem = {0};
    write_silence(&problem, s, "start", s->settings->startup_ms);
    fail_all(s, buf_str(&problem));
    buf_free(&problem);
}

static void begin(mcp_session *s)
{
    s->ready = false;
    uv_timer_start(&s->deadline, on_deadline, s->settings->startup_ms, 0);
    if (s->needs_handshake) {
        greet(s);
        return;
    }
    set_stateless(s, true);
    s->discovery = ++s->last_id;
    transmit(s, (mcp_outgoing){.id = s->discovery}, "server/discover", STR(""));
    uv_timer_start(&s->patience, on_patience_spent, DISCOVERY_PATIENCE_MS, 0);
}

static bool shows_stateless(const mcp_outcome *outcome)
{
    int64_t code = 0;
    json_to_int(&code, json_get(outcome->error, "code"));
    JSON_EACH (version, code == UNSUPPORTED_VERSION
                            ? json_get(json_get(outcome->error, "data"), "supported")
                            : json_get(outcome->result, "supportedVersions"))
        if (json_string_is(version, MCP_STATELESS_VERSION))
            return true;
    return code == HEADER_MISMATCH || code == MISSING_CAPABILITY;
}

static void go_stateless(mcp_session *s)
{
    set_stateless(s, true);
    become_ready(s);
}

static void write_failure(buf *out, const mcp_outcome *outcome)
{
    buf_add(out, outcome->problem);
    if (outcome->problem.len)
        return;
    buf_puts(out, "refused the request: ");
    mcp_write_error(out, outcome->error);
}

static const char *known_version(const json *version)
{
    static const char *const versions[] = {MCP_HANDSHAKE_VERSION, "2025-06-18", "2025-03-26",
                                           "2024-11-05"};
    for (size_t i = 0; i < COUNT(versions); i++)
        if (json_string_is(version, versions[i]))
            return versions[i];
    return NULL;
}

static void confirm(mcp_session *s, const char *version)
{
    s->stateless = false;
    s->link->version = version;
    s->needs_handshake = true;
    /* A pipe keeps messages in order; over HTTP, a request could overtake this. */
    s->confirmation = s->settings->url ? ++s->last_id : 0;
    transmit(s, (mcp_outgoing){.id = s->confirmation, .is_notification = true},
             "notifications/initialized", STR(""));
    if (!s->confirmation)
        become_ready(s);
}

static void take_greeting(mcp_session *s, const mcp_outcome *outcome)
{
    const json *version = json_get(outcome->result, "protocolVersion");
    buf problem = {0};
    s->greeting = 0;
    s->needs_handshake = false;
    if (known_version(version)) {
        confirm(s, known_version(version));
    } else if (s->stateless || shows_stateless(outcome)) {
        go_stateless(s);
    } else {
        if (outcome->result) {
            buf_puts(&problem, "speaks a version of the protocol that is not known here: ");
            json_write(&problem, version);
        } else {
            write_failure(&problem, outcome);
        }
        fail_all(s, buf_str(&problem));
    }
    buf_free(&problem);
}

/* A slow server may have been greeted by now. It then has the choice, and this is the fallback. */
static void take_discovery(mcp_session *s, const mcp_outcome *outcome)
{
    s->discovery = 0;
    if (s->greeting)
        s->stateless = shows_stateless(outcome);
    else if (s->confirmation)
        return;
    else if (shows_stateless(outcome))
        go_stateless(s);
    else
        greet(s);
}

/* ---- Hearing from the link ---- */

/* The server has not acted on it, so it is safe to send again. */
static void resend(request *r)
{
    mcp_session *s = r->session;
    r->resent = true;
    r->id = 0;
    uv_timer_stop(&r->timer);
    if (s->ready && r->handshake == s->handshakes)
        begin(s);
    else if (s->ready)
        send_request(r);
}

static void take_reply(mcp_session *s, uint64_t id, const mcp_outcome *outcome)
{
    request *r = TAILQ_FIRST(&s->requests);
    while (r && r->id != id)
        r = TAILQ_NEXT(r, siblings);
    if (!r)
        return;
    if (outcome->expired && !r->resent) {
        resend(r);
        return;
    }
    buf problem = {0};
    if (!outcome->result)
        write_failure(&problem, outcome);
    end_request(r, outcome->result, buf_str(&problem));
    buf_free(&problem);
}

static void on_outcome(void *user, uint64_t id, const mcp_outcome *outcome)
{
    mcp_session *s = user;
    s->silent = false;
    if (!id)
        return;
    if (id == s->discovery) {
        take_discovery(s, outcome);
    } else if (id == s->greeting) {
        take_greeting(s, outcome);
    } else if (id == s->confirmation) {
        s->confirmation = 0;
        become_ready(s);
    } else {
        take_reply(s, id, outcome);
    }
}

/* Some older servers exit if their first message is anything but the handshake. */
static void on_lost(void *user, str problem)
{
    mcp_session *s = user;
    if (s->ready || s->needs_handshake) {
        fail_all(s, problem);
        return;
    }
    s->needs_handshake = true;
    disconnect(s);
    open_link(s);
}

static void open_link(mcp_session *s)
{
    mcp_listener listener = {on_outcome, on_lost, s};
    buf problem = {0};
    s->link = s->settings->url ? mcp_http_open(s->post, s->settings, listener, &problem)
                               : mcp_stdio_open(s->deadline.loop, s->settings, listener, &problem);
    if (s->link)
        begin(s);
    else
        fail_all(s, buf_str(&problem));
    buf_free(&problem);
}

/* ---- The interface ---- */

mcp_session *mcp_session_new(uv_loop_t *loop, tenon_node *post, const mcp_settings *settings)
{
    mcp_session *s = malloc(sizeof *s);
    if (!s)
        return NULL;
    *s = (mcp_session){.open_handles = 2, .post = post, .settings = settings};
    TAILQ_INIT(&s->requests);
    uv_timer_init(loop, &s->deadline);
    uv_timer_init(loop, &s->patience);
    s->deadline.data = s->patience.data = s;
    return s;
}

static void on_session_closed(uv_handle_t *timer)
{
    mcp_session *s = timer->data;
    if (--s->open_handles == 0)
        free(s);
}

void mcp_session_free(mcp_session *s)
{
    if (!s)
        return;
    fail_all(s, STR("was closed"));
    uv_close((uv_handle_t *)&s->deadline, on_session_closed);
    uv_close((uv_handle_t *)&s->patience, on_session_closed);
}

static str keep(char *room, str text)
{
    return (str){text.len ? memcpy(room, text.ptr, text.len) : room, text.len};
}

void mcp_session_ask(mcp_session *s, const mcp_question *question)
{
    request *r = malloc(sizeof *r + question->members.len + question->headers.len);
    if (!r) {
        question->on_end(question->user, NULL, STR("cannot be asked for want of memory"));
        return;
    }
    *r = (request){.session = s, .question = *question};
    r->question.members = keep(r->texts, question->members);
    r->question.headers = keep(r->texts + question->members.len, question->headers);
    uv_timer_init(s->deadline.loop, &r->timer);
    TAILQ_INSERT_TAIL(&s->requests, r, siblings);
    if (s->ready)
        send_request(r);
    else if (!s->link)
        open_link(s);
}

void mcp_session_cancel(mcp_session *s, const void *key)
{
    request *r = TAILQ_FIRST(&s->requests);
    while (r && r->question.key != key)
        r = TAILQ_NEXT(r, siblings);
    if (r)
        abandon(r, STR("was told to stop"));
}
