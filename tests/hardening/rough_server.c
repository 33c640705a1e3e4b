#include "rough_server.h"

#include "json/json.h"
#include "support/random.h"

#include <arpa/inet.h>
#include <check.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum mishap {
    RESET,        /* before the reply */
    RESET_MIDWAY, /* at any byte of the reply, as are the next two */
    CLOSE_MIDWAY,
    STALL,
    SHORT_BODY,   /* part of the body, framed as if it were all */
    SHORT_ANSWER, /* part of the answer, in a sound body */
    GARBLED_HEAD,
    GARBLED_BODY,
    OVERLOADED,
    RATE_LIMITED,
    MISHAP_COUNT,
} mishap;

typedef struct connection {
    int fd;
    buf in;
} connection;

static void write_message(buf *out, const char *kind, const char *tool, str text, bool last)
{
    buf_printf(out, "{\"choices\":[{\"index\":0,\"%s\":{", kind);
    if (tool)
        buf_printf(out, "\"tool_calls\":[{\"index\":0,\"id\":\"c\",\"function\":{\"name\":\"%s\"",
                   tool);
    json_put_string(out, tool ? "arguments" : "content", text);
    buf_printf(out, "%s}%s}]}", tool ? "}}]" : "", last ? ",\"finish_reason\":\"stop\"" : "");
}

/* An agent is first made to call its tool. A stream is split inside the number, so that losing an
 * event would change the answer. */
static void write_body(buf *out, str request, bool cut_answer, uint64_t *seed)
{
    const char *prompt = str_find(request, STR("run "));
    bool wants_tool = str_find(request, STR("\"echo\"")) && !str_find(request, STR("tool_call_id"));
    buf answer = {0};
    buf_printf(&answer, "{\"n\":%llu}", prompt ? strtoull(prompt + 4, NULL, 10) : 0);
    if (cut_answer)
        answer.len = random_below(seed, answer.len);
    if (wants_tool || !str_find(request, STR("\"stream\":true"))) {
        write_message(out, "message", wants_tool ? "echo" : "respond", buf_str(&answer), true);
    } else {
        for (size_t at = 0; at < answer.len; at += 3) {
            buf_puts(out, "data: ");
            str piece = {answer.ptr + at, answer.len - at < 3 ? answer.len - at : 3};
            write_message(out, "delta", NULL, piece, at + 3 >= answer.len);
            buf_puts(out, "\n\n");
        }
        buf_puts(out, "data: [DONE]\n\n");
    }
    buf_free(&answer);
}

/* With a byte that no JSON holds. Names of fields and line breaks are spared: a stream's reader is
 * bound to skip a line whose field it does not know. */
static void garble_body(buf *body, uint64_t *seed)
{
    char *at = body->ptr + random_below(seed, body->len);
    const char *line = memrchr(body->ptr, '\n', (size_t)(at - body->ptr));
    if (*at != '\n' && at - (line ? line + 1 : body->ptr) >= (ptrdiff_t)strlen("data: "))
        *at = random_below(seed, 2) ? '\xFF' : '\1';
}

/* Whether the connection stays open. */
static bool reply(int fd, str request, uint64_t *seed)
{
    mishap what = (mishap)random_below(seed, 5 * MISHAP_COUNT);
    if (what == STALL && random_below(seed, 10)) /* each holds up a run until its timeout */
        what = MISHAP_COUNT;
    buf body = {0}, out = {0};
    int status = what == OVERLOADED ? 503 : what == RATE_LIMITED ? 429 : 200;
    if (status == 200)
        write_body(&body, request, what == SHORT_ANSWER, seed);
    if (what == SHORT_BODY)
        body.len = random_below(seed, body.len);
    if (what == GARBLED_BODY)
        garble_body(&body, seed);
    buf_printf(&out, "HTTP/1.1 %d Rough\r\nRetry-After: 0\r\nContent-Length: %zu\r\n\r\n", status,
               body.len);
    if (what == GARBLED_HEAD)
        out.ptr[random_below(seed, out.len)] = (char)random_below(seed, 256);
    buf_add(&out, buf_str(&body));
    if (what <= STALL)
        out.len = what == RESET ? 0 : random_below(seed, out.len);
    send(fd, out.ptr, out.len, MSG_NOSIGNAL);
    if (what <= RESET_MIDWAY)
        setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    buf_free(&body);
    buf_free(&out);
    return what > CLOSE_MIDWAY && what != GARBLED_HEAD;
}

static bool read_on(connection *c, uint64_t *seed)
{
    char bytes[8192];
    ssize_t count = recv(c->fd, bytes, sizeof bytes, 0);
    if (count <= 0)
        return false;
    buf_add(&c->in, (str){bytes, (size_t)count});
    const char *text = buf_cstr(&c->in), *blank = strstr(text, "\r\n\r\n");
    const char *length = strcasestr(text, "Content-Length:");
    if (!blank || !length || strlen(blank + 4) < strtoul(strchr(length, ':') + 1, NULL, 10))
        return true;
    c->in.len = 0;
    return reply(c->fd, str_of(blank + 4), seed);
}

static _Noreturn void serve(int listener)
{
    uint64_t seed = 1;
    int epoll = epoll_create1(0);
    epoll_ctl(epoll, EPOLL_CTL_ADD, listener, &(struct epoll_event){.events = EPOLLIN});
    for (struct epoll_event event;;) {
        if (epoll_wait(epoll, &event, 1, -1) != 1)
            continue;
        connection *c = event.data.ptr;
        if (!c && (event.data.ptr = c = calloc(1, sizeof *c))) {
            c->fd = accept(listener, NULL, NULL);
            setsockopt(c->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
            epoll_ctl(epoll, EPOLL_CTL_ADD, c->fd, &event);
        } else if (c && !read_on(c, &seed)) {
            close(c->fd);
            buf_free(&c->in);
            free(c);
        }
    }
}

rough_server rough_server_start(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t len = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert(bind(listener, (struct sockaddr *)&address, len) == 0 &&
              listen(listener, SOMAXCONN) == 0 &&
              getsockname(listener, (struct sockaddr *)&address, &len) == 0);
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        serve(listener);
    }
    ck_assert_int_gt(pid, 0);
    close(listener);
    return (rough_server){pid, ntohs(address.sin_port)};
}

void rough_server_stop(rough_server s)
{
    kill(s.pid, SIGKILL);
    waitpid(s.pid, NULL, 0);
}
