#include "runner/mcp/launch.h"

#include "runner/mcp/servers.h"
#include "runner/model.h"

#include <stdatomic.h>
#include <stdlib.h>

struct mcp_launch {
    uv_async_t bell; /* first, so that its closing can free the launch */
    /* The signals to come from the workers: one for each listing, and then one for each end. */
    atomic_size_t due;
    void (*on_none_due)(void *user);
    void *user;
    pipeline *checked;
    pipeline *connected;
    tenon_status status;
    tenon_error error;
};

bool mcp_launch_is_needed(const pipeline *p)
{
    while (p && !p->mcp)
        p = p->next_file;
    return p != NULL;
}

static void count_down(void *launch)
{
    mcp_launch *l = launch;
    l->due--;
    uv_async_send(&l->bell);
}

static void on_bell(uv_async_t *bell)
{
    mcp_launch *l = (mcp_launch *)bell;
    void (*tell)(void *user) = l->on_none_due;
    if (l->due || !tell)
        return;
    l->on_none_due = NULL;
    tell(l->user);
}

mcp_launch *mcp_launch_start(pipeline *checked, uv_loop_t *loop, void (*on_ready)(void *user),
                             void *user)
{
    mcp_launch *l = calloc(1, sizeof *l);
    if (!l || uv_async_init(loop, &l->bell, on_bell)) {
        free(l);
        pipeline_free(checked);
        return NULL;
    }
    l->on_none_due = on_ready;
    l->user = user;
    l->checked = checked;
    for (pipeline *file = checked; file && !l->status; file = file->next_file) {
        if (!file->mcp)
            continue;
        l->due += file->mcp->count;
        if ((l->status = mcp_start(file, (mcp_signal){count_down, l}, &l->error)))
            l->due -= file->mcp->count;
    }
    uv_async_send(&l->bell);
    return l;
}

pipeline *mcp_launch_load(mcp_launch *l, fault_list *faults)
{
    const source *first = &l->checked->source;
    if (l->status) {
        source_error(&(source){.path = first->path, .faults = faults}, NULL, l->status, &l->error);
        return NULL;
    }
    pipeline_options options = l->checked->options;
    options.leave_servers = options.keep_faulty = false;
    options.servers_from = l->checked;
    options.draft = first->text;
    return l->connected = pipeline_load(l->checked->host, first->path.ptr, options, faults);
}

void mcp_launch_stop(mcp_launch *l, void (*on_stopped)(void *user))
{
    /* A tool that is an agent could otherwise still call a server. */
    for (pipeline *file = l->connected; file; file = file->next_file)
        tools_abandon_calls(file);
    l->on_none_due = on_stopped;
    for (const pipeline *file = l->checked; file; file = file->next_file) {
        if (!file->mcp || !file->mcp->worker)
            continue;
        l->due++;
        mcp_worker_stop(file->mcp->worker, (mcp_signal){count_down, l});
    }
    uv_async_send(&l->bell);
}

static void release(uv_handle_t *bell)
{
    free(bell);
}

void mcp_launch_free(mcp_launch *l)
{
    if (!l)
        return;
    /* First, as the workers read the tools of `connected` and ring the bell until they end. */
    for (pipeline *file = l->checked; file; file = file->next_file)
        mcp_free(file);
    pipeline_free(l->connected);
    pipeline_free(l->checked);
    uv_close((uv_handle_t *)&l->bell, release);
}
