#include "src/loop.h"

#include <stdlib.h>

/* Sockets and timers get their turn after this many tasks. */
enum { TASKS_PER_TURN = 1024 };

struct timer {
    uv_timer_t handle;
    loop *loop;
    task *then;
};

static void on_closed(uv_handle_t *handle)
{
    free(handle);
}

void handle_free(void *handle)
{
    if (handle)
        uv_close(handle, on_closed);
}

static void run_tasks(uv_idle_t *pump)
{
    loop *l = pump->data;
    for (int i = 0; i < TASKS_PER_TURN && l->tasks.first; i++) {
        task *t = OWNER(list_shift(&l->tasks), task, link);
        t->run(t);
    }
    if (!l->tasks.first)
        uv_idle_stop(pump);
    if (l->awaited && *l->awaited)
        uv_stop(l->uv);
}

void task_queue(loop *l, task *t)
{
    if (t->link.list)
        return;
    if (!l->tasks.first)
        uv_idle_start(l->pump, run_tasks);
    list_append(&l->tasks, &t->link);
}

static void on_bell_rung(uv_async_t *bell)
{
    loop *l = bell->data;
    task_queue(l, l->on_bell);
}

static int open_handles(loop *l)
{
    l->pump = malloc(sizeof *l->pump);
    if (!l->pump)
        return UV_ENOMEM;
    uv_idle_init(l->uv, l->pump);
    l->pump->data = l;

    uv_async_t *bell = malloc(sizeof *bell);
    int code = bell ? uv_async_init(l->uv, bell, on_bell_rung) : UV_ENOMEM;
    if (code) {
        free(bell);
        return code;
    }
    bell->data = l;
    uv_unref((uv_handle_t *)bell);
    l->bell = bell;
    return 0;
}

static int open_own(loop *l)
{
    uv_loop_t *uv = malloc(sizeof *uv);
    int code = uv ? uv_loop_init(uv) : UV_ENOMEM;
    if (code)
        free(uv);
    else
        l->uv = uv;
    return code;
}

tenon_status loop_open(loop *l, uv_loop_t *shared, task *on_bell, tenon_error *err)
{
    *l = (loop){.uv = shared, .own = !shared, .on_bell = on_bell};
    int code = shared ? 0 : open_own(l);
    if (!code)
        code = open_handles(l);
    if (!code)
        return TENON_OK;
    loop_close(l);
    if (code == UV_ENOMEM)
        return error_no_memory(err);
    return error_set(err, TENON_SYSTEM, "cannot make an event loop: %s", uv_strerror(code));
}

void loop_close(loop *l)
{
    handle_free(l->pump);
    handle_free(l->bell);
    if (!l->own || !l->uv)
        return;
    uv_run(l->uv, UV_RUN_DEFAULT);
    uv_loop_close(l->uv);
    free(l->uv);
}

void loop_hold(loop *l)
{
    if (l->holds++ == 0)
        uv_ref((uv_handle_t *)l->bell);
}

void loop_release(loop *l)
{
    if (--l->holds == 0)
        uv_unref((uv_handle_t *)l->bell);
}

void loop_run_until(loop *l, const bool *done)
{
    l->awaited = done;
    while (!*done)
        uv_run(l->uv, UV_RUN_ONCE);
    l->awaited = NULL;
}

/* Without the hold, libuv would leave a readable descriptor unread while no run is in flight. */
void loop_step(loop *l)
{
    loop_hold(l);
    uv_run(l->uv, UV_RUN_NOWAIT);
    loop_release(l);
}

int loop_timeout(const loop *l)
{
    if (!uv_loop_alive(l->uv))
        return -1;
    uv_update_time(l->uv);
    return uv_backend_timeout(l->uv);
}

static void on_timer(uv_timer_t *handle)
{
    timer *t = OWNER(handle, timer, handle);
    task_queue(t->loop, t->then);
}

bool timer_start(timer **t, loop *l, task *then, uint64_t delay_ms)
{
    if (!*t) {
        *t = malloc(sizeof **t);
        if (!*t)
            return false;
        uv_timer_init(l->uv, &(*t)->handle);
        uv_unref((uv_handle_t *)&(*t)->handle);
    }
    (*t)->loop = l;
    (*t)->then = then;
    uv_update_time(l->uv);
    uv_timer_start(&(*t)->handle, on_timer, delay_ms, 0);
    return true;
}

void timer_stop(timer *t)
{
    if (t)
        uv_timer_stop(&t->handle);
}

void timer_free(timer **t)
{
    handle_free(*t);
    *t = NULL;
}
