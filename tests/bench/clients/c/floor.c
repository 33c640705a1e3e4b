/* The transport limit: libcurl multi on epoll, posting prebuilt bodies and doing no JSON work.
 *   floor URL RUNS CONCURRENCY (BODY_FILE REPLY_BYTES)...
 * A run posts each body in turn. A reply must have status 200 and the given length. */
#include "files.h"

#include <curl/curl.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>

enum { MAX_TURNS = 256, MAX_EVENTS = 256 };

typedef struct slot {
    CURL *easy;
    int turn;
    long received;
} slot;

typedef struct client {
    CURLM *multi;
    int poller, turn_count;
    long timeout_ms, runs, started, finished;
    str bodies[MAX_TURNS];
    long reply_sizes[MAX_TURNS];
} client;

static size_t on_data(char *data, size_t size, size_t count, void *user)
{
    (void)data;
    ((slot *)user)->received += (long)(size * count);
    return size * count;
}

static int on_socket(CURL *easy, curl_socket_t fd, int what, void *user, void *known)
{
    (void)easy;
    client *c = user;
    struct epoll_event event = {.data.fd = fd};
    event.events = (what & CURL_POLL_IN ? EPOLLIN : 0) | (what & CURL_POLL_OUT ? EPOLLOUT : 0);
    int change = what == CURL_POLL_REMOVE ? EPOLL_CTL_DEL : known ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
    epoll_ctl(c->poller, change, fd, &event);
    if (change == EPOLL_CTL_ADD)
        curl_multi_assign(c->multi, fd, c);
    return 0;
}

static int on_timer(CURLM *multi, long ms, void *user)
{
    (void)multi;
    ((client *)user)->timeout_ms = ms;
    return 0;
}

static void post(client *c, slot *s, int turn)
{
    s->turn = turn;
    s->received = 0;
    c->started += turn == 0;
    curl_easy_setopt(s->easy, CURLOPT_POSTFIELDSIZE, (long)c->bodies[turn].len);
    curl_easy_setopt(s->easy, CURLOPT_POSTFIELDS, c->bodies[turn].ptr);
    curl_multi_add_handle(c->multi, s->easy);
}

static void on_done(client *c, CURL *easy, CURLcode result)
{
    slot *s;
    long status;
    curl_easy_getinfo(easy, CURLINFO_PRIVATE, (char **)&s);
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    if (result || status != 200 || s->received != c->reply_sizes[s->turn])
        errx(1, "%s, status %ld, %ld bytes", curl_easy_strerror(result), status, s->received);
    curl_multi_remove_handle(c->multi, easy);
    if (s->turn + 1 < c->turn_count) {
        post(c, s, s->turn + 1);
        return;
    }
    printf("{\"row\":%ld,\"status\":\"success\"}\n", ++c->finished);
    if (c->started < c->runs)
        post(c, s, 0);
}

static void step(client *c)
{
    struct epoll_event events[MAX_EVENTS];
    int left, ready = epoll_wait(c->poller, events, MAX_EVENTS, (int)c->timeout_ms);
    for (int i = 0; i < ready; i++) {
        unsigned got = events[i].events;
        int mask = (got & EPOLLIN ? CURL_CSELECT_IN : 0) | (got & EPOLLOUT ? CURL_CSELECT_OUT : 0);
        curl_multi_socket_action(c->multi, events[i].data.fd, mask, &left);
    }
    if (ready == 0 || c->timeout_ms == 0) {
        c->timeout_ms = -1;
        curl_multi_socket_action(c->multi, CURL_SOCKET_TIMEOUT, 0, &left);
    }
    for (CURLMsg *m; (m = curl_multi_info_read(c->multi, &left));)
        on_done(c, m->easy_handle, m->data.result);
}

int main(int argc, char **argv)
{
    client c = {.timeout_ms = -1, .turn_count = (argc - 4) / 2};
    if (c.turn_count < 1 || c.turn_count > MAX_TURNS)
        errx(2, "usage: floor URL RUNS CONCURRENCY (BODY_FILE REPLY_BYTES)...");
    c.runs = atol(argv[2]);
    long concurrency = atol(argv[3]);
    slot *slots = calloc((size_t)concurrency, sizeof *slots);
    if (!slots)
        err(2, "calloc");
    for (int i = 0; i < c.turn_count; i++) {
        c.bodies[i] = map_file(argv[4 + 2 * i]);
        c.reply_sizes[i] = atol(argv[5 + 2 * i]);
    }

    curl_global_init(CURL_GLOBAL_DEFAULT);
    c.poller = epoll_create1(0);
    c.multi = curl_multi_init();
    curl_multi_setopt(c.multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(c.multi, CURLMOPT_SOCKETDATA, &c);
    curl_multi_setopt(c.multi, CURLMOPT_TIMERFUNCTION, on_timer);
    curl_multi_setopt(c.multi, CURLMOPT_TIMERDATA, &c);
    curl_multi_setopt(c.multi, CURLMOPT_MAXCONNECTS, concurrency);
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    headers = curl_slist_append(headers, "Authorization: Bearer bench");
    headers = curl_slist_append(headers, "Expect:");
    for (slot *s = slots; c.started < c.runs && c.started < concurrency; s++) {
        s->easy = curl_easy_init();
        curl_easy_setopt(s->easy, CURLOPT_URL, argv[1]);
        curl_easy_setopt(s->easy, CURLOPT_HTTPHEADER, headers);
        curl_easy_setopt(s->easy, CURLOPT_NOSIGNAL, 1L);
        curl_easy_setopt(s->easy, CURLOPT_WRITEFUNCTION, on_data);
        curl_easy_setopt(s->easy, CURLOPT_WRITEDATA, s);
        curl_easy_setopt(s->easy, CURLOPT_PRIVATE, s);
        post(&c, s, 0);
    }
    while (c.finished < c.runs)
        step(&c);
    free(slots);
    return 0;
}
