#include "src/http/pool.h"

#include "src/http/transfer.h"

#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    /* What libcurl spends on a request grows with the connections of its multi handle, so there
     * are many handles. This is also the number of streams that HTTP/2 servers usually allow. */
    SHARD_WIDTH = 100,
    LOOKUP_SLOTS = 64,
    EVENTS_PER_TURN = 256,
    /* Past this many bytes of whole replies, those are handled, while they are still in the cache,
     * before more are read. */
    BYTES_PER_TURN = 256 * 1024,
    FINISH_MS = 1000,
};

typedef struct shard {
    struct pool *pool;
    uint32_t index;
    CURLM *multi;
    list active;
    size_t active_count;
    task tick; /* libcurl's timeouts */
    timer *tick_timer;
    task sweep; /* ends the transfers that have been silent too long */
    timer *sweep_timer;
    uint64_t sweep_at; /* 0 while none is planned */
} shard;

/* libcurl starts a thread for each transfer whose host is not in its cache. So while an origin may
 * not be there, one transfer leads and the others wait. */
typedef struct lookup {
    uint64_t origin; /* its hash */
    uint64_t cached_until;
    transfer *leader;
    list followers;
} lookup;

typedef struct pool {
    loop *loop;
    CURLSH *share;
    /* libcurl's sockets come and go with every request, and each uv_poll_t would cost several
     * system calls. They have an epoll set of their own, which the loop watches as one. */
    int epoll;
    uv_poll_t *watcher;
    shard **shards;
    size_t shard_count;
    size_t shard_capacity;
    size_t width;
    list spare;
    bool handles_are_reusable;
    list waiting; /* for a place, within the limit on descriptors */
    task start_waiting;
    lookup lookups[LOOKUP_SLOTS];
} pool;

/* ---- Ending transfers ---- */

/* Lets the followers go: all of them once the host is cached, else the next, to lead in turn. */
static void on_resolved(transfer *t, bool looked_up)
{
    lookup *look = t->leads;
    if (!look)
        return;
    pool *p = t->pool;
    t->leads = NULL;
    look->leader = NULL;
    if (looked_up)
        look->cached_until = uv_now(p->loop->uv) + DNS_CACHE_SECONDS * 1000;
    if (look->followers.first && !looked_up) {
        look->leader = OWNER(list_shift(&look->followers), transfer, link);
        look->leader->leads = look;
        list_append(&p->waiting, &look->leader->link);
    }
    for (list_link *link; looked_up && (link = list_shift(&look->followers));)
        list_append(&p->waiting, link);
    if (p->waiting.first)
        task_queue(p->loop, &p->start_waiting);
}

static void retire(transfer *t, CURLcode code)
{
    pool *p = t->pool;
    bool unknown_host = code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_RESOLVE_PROXY;
    while (unknown_host && t->leads && t->leads->followers.first)
        retire(OWNER(t->leads->followers.first, transfer, link), code);
    on_resolved(t, false);
    if (t->shard) {
        curl_multi_remove_handle(t->shard->multi, t->easy);
        t->shard->active_count--;
        t->shard = NULL;
    }
    list_remove(&t->link);
    list_prepend(&p->spare, &t->link);
    if (p->waiting.first)
        task_queue(p->loop, &p->start_waiting);
    transfer_report(t, code);
}

/* Removing a transfer would wait for its look-up. One that may be in the midst of it is left to
 * give up by itself, at its next callback. */
static void give_up(transfer *t, CURLcode code)
{
    if (t->shard && !t->resolved)
        transfer_report(t, code);
    else
        retire(t, code);
}

static bool plan_sweep(shard *s, uint64_t at)
{
    if (s->sweep_at && s->sweep_at <= at)
        return true;
    uint64_t now = uv_now(s->pool->loop->uv);
    if (!timer_start(&s->sweep_timer, s->pool->loop, &s->sweep, at > now ? at - now : 0))
        return false;
    s->sweep_at = at;
    return true;
}

static void sweep(task *self)
{
    shard *s = OWNER(self, shard, sweep);
    uint64_t now = uv_now(s->pool->loop->uv);
    s->sweep_at = 0;
    for (list_link *link = s->active.first, *next; link; link = next) {
        next = link->next;
        transfer *t = OWNER(link, transfer, link);
        if (t->heard_at + t->idle_ms <= now)
            give_up(t, CURLE_OPERATION_TIMEDOUT);
        else
            plan_sweep(s, t->heard_at + t->idle_ms);
    }
}

void pool_cancel(transfer *t, bool may_finish)
{
    may_finish = may_finish && transfer_has_sent_body(t);
    t->exchange = NULL;
    t->idle_ms = FINISH_MS;
    if (!may_finish || !plan_sweep(t->shard, t->heard_at + FINISH_MS))
        give_up(t, CURLE_OK);
}

/* ---- Driving libcurl ---- */

/* Returns the size of the replies that it finished. */
static size_t act(shard *s, curl_socket_t fd, int events)
{
    int count;
    size_t finished = 0;
    CURLMcode code = curl_multi_socket_action(s->multi, fd, events, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(s->multi, &count));) {
        char *t;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &t);
        transfer *ended = (transfer *)(void *)t;
        finished += ended->exchange ? ended->exchange->reply.received : 0;
        retire(ended, message->data.result);
    }
    /* Some socket is now unwatched, and libcurl does not say whose. */
    while (code == CURLM_OUT_OF_MEMORY && s->active.first)
        retire(OWNER(s->active.first, transfer, link), CURLE_OUT_OF_MEMORY);
    return finished;
}

static void tick(task *self)
{
    act(OWNER(self, shard, tick), CURL_SOCKET_TIMEOUT, 0);
}

static void on_ready(uv_poll_t *watcher, int status, int flags)
{
    (void)status, (void)flags;
    pool *p = watcher->data;
    struct epoll_event events[EVENTS_PER_TURN];
    int count = epoll_wait(p->epoll, events, EVENTS_PER_TURN, 0);
    size_t finished = 0;
    for (int i = 0; i < count && finished < BYTES_PER_TURN; i++) {
        uint32_t got = events[i].events;
        finished +=
            act(p->shards[events[i].data.u64 >> 32], (curl_socket_t)(uint32_t)events[i].data.u64,
                (got & (EPOLLIN | EPOLLHUP | EPOLLERR) ? CURL_CSELECT_IN : 0) |
                    (got & EPOLLOUT ? CURL_CSELECT_OUT : 0));
    }
}

/* A socket that cannot be watched stays silent, and its transfer times out. */
static int watch_socket(CURL *easy, curl_socket_t fd, int what, void *user, void *known)
{
    (void)easy;
    shard *s = user;
    struct epoll_event event = {
        .events = (what & CURL_POLL_IN ? EPOLLIN : 0) | (what & CURL_POLL_OUT ? EPOLLOUT : 0),
        .data.u64 = (uint64_t)s->index << 32 | (uint32_t)fd,
    };
    int change = what == CURL_POLL_REMOVE ? EPOLL_CTL_DEL : known ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
    /* libcurl may have closed a socket and opened another under the same number. */
    if (epoll_ctl(s->pool->epoll, change, fd, &event) != 0 && change == EPOLL_CTL_MOD)
        epoll_ctl(s->pool->epoll, EPOLL_CTL_ADD, fd, &event);
    if (change == EPOLL_CTL_ADD)
        curl_multi_assign(s->multi, fd, s);
    return 0;
}

static int set_timeout(CURLM *multi, long ms, void *user)
{
    (void)multi;
    shard *s = user;
    if (ms < 0)
        timer_stop(s->tick_timer);
    else if (ms == 0 || !timer_start(&s->tick_timer, s->pool->loop, &s->tick, (uint64_t)ms))
        task_queue(s->pool->loop, &s->tick);
    return 0;
}

/* ---- Starting transfers ---- */

static shard *add_shard(pool *p)
{
    shard *s = calloc(1, sizeof *s);
    if (!s || !array_grow(&p->shards, &p->shard_capacity, p->shard_count, sizeof *p->shards) ||
        !(s->multi = curl_multi_init())) {
        free(s);
        return NULL;
    }
    s->pool = p;
    s->index = (uint32_t)p->shard_count;
    s->tick.run = tick;
    s->sweep.run = sweep;
    curl_multi_setopt(s->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(s->multi, CURLMOPT_SOCKETDATA, s);
    curl_multi_setopt(s->multi, CURLMOPT_TIMERFUNCTION, set_timeout);
    curl_multi_setopt(s->multi, CURLMOPT_TIMERDATA, s);
    curl_multi_setopt(s->multi, CURLMOPT_MAXCONNECTS, (long)p->width);
    return p->shards[p->shard_count++] = s;
}

/* A quarter of the descriptors is left to the rest of the program, or 512 if that is less. */
static size_t socket_allowance(void)
{
    struct rlimit limit = {.rlim_cur = 1024};
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur - (limit.rlim_cur < 2048 ? limit.rlim_cur / 4 : 512);
}

/* The first with room, which is the likeliest to have a connection open. NULL if none has. */
static shard *find_room(pool *p)
{
    for (size_t i = 0; i < p->shard_count; i++)
        if (p->shards[i]->active_count < p->width)
            return p->shards[i];
    return (p->shard_count + 1) * p->width <= socket_allowance() ? add_shard(p) : NULL;
}

static void start_waiting(task *self)
{
    pool *p = OWNER(self, pool, start_waiting);
    for (shard *s; p->waiting.first && (s = find_room(p));) {
        transfer *t = OWNER(list_shift(&p->waiting), transfer, link);
        t->heard_at = uv_now(p->loop->uv);
        if (!plan_sweep(s, t->heard_at + t->idle_ms) || curl_multi_add_handle(s->multi, t->easy)) {
            retire(t, CURLE_OUT_OF_MEMORY);
            continue;
        }
        t->shard = s;
        s->active_count++;
        list_append(&s->active, &t->link);
    }
}

/* The list in which a new transfer has to wait. */
static list *queue_for(pool *p, transfer *t)
{
    uint64_t origin = str_hash(t->route->url.origin);
    lookup *look = &p->lookups[origin % LOOKUP_SLOTS];
    if (look->leader)
        return look->origin == origin ? &look->followers : &p->waiting;
    if (look->origin != origin || look->cached_until <= uv_now(p->loop->uv)) {
        *look = (lookup){.origin = origin, .leader = t};
        t->leads = look;
    }
    return &p->waiting;
}

static bool open_pool(pool *p)
{
    size_t allowance = socket_allowance();
    p->width = allowance < SHARD_WIDTH ? allowance : SHARD_WIDTH;
    p->start_waiting.run = start_waiting;
    p->handles_are_reusable = curl_version_info(CURLVERSION_NOW)->version_num >= 0x080100;
    p->epoll = epoll_create1(EPOLL_CLOEXEC);
    p->share = curl_share_init();
    uv_poll_t *watcher = malloc(sizeof *watcher);
    if (p->epoll < 0 || !watcher || uv_poll_init(p->loop->uv, watcher, p->epoll)) {
        free(watcher);
        return false;
    }
    p->watcher = watcher;
    watcher->data = p;
    uv_unref((uv_handle_t *)watcher);
    return p->share && !curl_share_setopt(p->share, CURLSHOPT_SHARE, CURL_LOCK_DATA_DNS) &&
           !uv_poll_start(watcher, UV_READABLE, on_ready) && add_shard(p);
}

static pool *pool_new(loop *l)
{
    pool *p = calloc(1, sizeof *p);
    if (!p || curl_global_init(CURL_GLOBAL_DEFAULT)) {
        free(p);
        return NULL;
    }
    p->loop = l;
    if (open_pool(p))
        return p;
    pool_free(p);
    return NULL;
}

static transfer *take_spare(pool *p)
{
    /* Before 8.1 a handle keeps pointing to the last header of its last reply, which it has freed.
     * A reply whose first header starts with a space would be written there. */
    if (p->spare.first && !p->handles_are_reusable)
        transfer_free(OWNER(list_shift(&p->spare), transfer, link));
    else if (p->spare.first)
        return OWNER(list_shift(&p->spare), transfer, link);
    transfer *t = transfer_new(p->loop, p->share);
    if (t) {
        t->pool = p;
        t->on_resolved = on_resolved;
    }
    return t;
}

void pool_send(tenon_host *host, tenon_exchange *x)
{
    static const char no_pool[] = "out of memory or of file descriptors";
    if (!host->pool)
        host->pool = pool_new(&host->loop);
    pool *p = host->pool;
    transfer *t = p ? take_spare(p) : NULL;
    if (!t || !transfer_prepare(t, x)) {
        if (t)
            transfer_free(t);
        tenon_exchange_end(x, &(tenon_failure){.code = "internal", .message = str_of(no_pool)});
        return;
    }
    list_append(queue_for(p, t), &t->link);
    task_queue(p->loop, &p->start_waiting);
}

static void shard_free(shard *s)
{
    for (list_link *link; (link = list_shift(&s->active));) {
        transfer *t = OWNER(link, transfer, link);
        curl_easy_setopt(t->easy, CURLOPT_QUICK_EXIT, 1L); /* does not wait for a look-up */
        curl_multi_remove_handle(s->multi, t->easy);
        transfer_free(t);
    }
    curl_multi_cleanup(s->multi);
    timer_free(&s->tick_timer);
    timer_free(&s->sweep_timer);
    task_cancel(&s->tick);
    task_cancel(&s->sweep);
    free(s);
}

/* Every exchange has been withdrawn by now, so no transfer waits. */
void pool_free(pool *p)
{
    if (!p)
        return;
    for (list_link *link; (link = list_shift(&p->spare));)
        transfer_free(OWNER(link, transfer, link));
    for (size_t i = 0; i < p->shard_count; i++)
        shard_free(p->shards[i]);
    free(p->shards);
    task_cancel(&p->start_waiting);
    curl_share_cleanup(p->share);
    handle_free(p->watcher);
    if (p->epoll >= 0)
        close(p->epoll);
    free(p);
    curl_global_cleanup();
}
