#include "src/group.h"

#include "src/host.h"
#include "src/intercept.h"

#include <inttypes.h>
#include <stdlib.h>

void group_open(tenon_group *group, group_kind kind, tenon_host *host, tenon_group *parent)
{
    if (!parent)
        parent = &host->root;
    group->host = host;
    group->parent = parent;
    group->kind = kind;
    group->depth = parent->depth + (kind == GROUP_CALL);
    group->observed = parent->observed;
    group->repetition = parent->repetition;
    group->patience_ms = parent->patience_ms;
    group->stop = parent->stop;
    if (parent->stop)
        group->timeout_ms = parent->timeout_ms;
    list_append(&parent->children, &group->sibling);
}

void group_close(tenon_group *group)
{
    tenon_group *root = &group->host->root;
    for (list_link *link; (link = list_shift(&group->children));) {
        tenon_group *child = OWNER(link, tenon_group, sibling);
        group_stop(child, STOP_CANCELLED, 0);
        child->parent = root;
        list_append(&root->children, link);
    }
    group_clear_timeout(group);
    watch_free(group->watch);
    group->watch = NULL;
    list_remove(&group->sibling);
}

void group_stop(tenon_group *group, stop_reason reason, uint64_t timeout_ms)
{
    if (group->stop)
        return;
    group->stop = reason;
    group->timeout_ms = timeout_ms;
    for (list_link *link = group->children.first; link; link = link->next)
        group_stop(OWNER(link, tenon_group, sibling), reason, timeout_ms);
    if (group->kind == GROUP_RUN)
        run_on_stop(OWNER(group, tenon_run, group));
}

static void expire(task *expiry)
{
    tenon_group *group = OWNER(expiry, tenon_group, expiry);
    group_stop(group, STOP_TIMEOUT, group->timeout_ms);
}

bool group_set_timeout(tenon_group *group, uint64_t timeout_ms)
{
    loop *l = &group->host->loop;
    uint64_t deadline;
    if (!timeout_ms || group->stop || __builtin_add_overflow(uv_now(l->uv), timeout_ms, &deadline))
        return true;
    if (group->timer && group->deadline <= deadline)
        return true;
    group->deadline = deadline;
    group->timeout_ms = timeout_ms;
    group->expiry.run = expire;
    return timer_start(&group->timer, l, &group->expiry, timeout_ms);
}

void group_clear_timeout(tenon_group *group)
{
    timer_free(&group->timer);
    task_cancel(&group->expiry);
}

/* A server may claim any count, and a sum that wrapped round would lift a cap. */
static uint64_t add_counts(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

void tenon_group_spend(tenon_group *group, const tenon_usage *usage)
{
    for (; group->parent; group = group->parent) {
        tenon_usage *sum = &group->usage;
        sum->prompt_tokens = add_counts(sum->prompt_tokens, usage->prompt_tokens);
        sum->completion_tokens = add_counts(sum->completion_tokens, usage->completion_tokens);
        sum->cached_tokens = add_counts(sum->cached_tokens, usage->cached_tokens);
        sum->reasoning_tokens = add_counts(sum->reasoning_tokens, usage->reasoning_tokens);
        sum->calls += usage->calls;
        sum->cost += usage->cost;
        sum->priced |= usage->priced;
        group->has_unpriced_call |= usage->calls && !usage->priced;
    }
}

static bool is_own_cost_spent(const tenon_group *group)
{
    return group->max_cost > 0 &&
           (group->usage.cost >= group->max_cost || group->has_unpriced_call);
}

bool tenon_group_cost_is_spent(const tenon_group *group)
{
    while (group && !is_own_cost_spent(group))
        group = group->parent;
    return group != NULL;
}

static const tenon_failure *cost_failure(const tenon_group *group)
{
    if (group->has_unpriced_call)
        return failure_new("budget_exceeded", false,
                           "the cost cap cannot be kept, as a model call had no price; give each "
                           "provider a `price`");
    buf text = {0};
    buf_puts(&text, "the cost cap of ");
    json_write_double(&text, group->max_cost);
    buf_puts(&text, " is spent: the cost so far is ");
    json_write_double(&text, group->usage.cost);
    const tenon_failure *failure =
        text.failed ? &failure_no_memory
                    : failure_new("budget_exceeded", false, "%s", buf_cstr(&text));
    buf_free(&text);
    return failure;
}

const tenon_failure *group_check_budget(const tenon_group *group)
{
    for (; group; group = group->parent) {
        uint64_t tokens = add_counts(group->usage.prompt_tokens, group->usage.completion_tokens);
        if (group->max_tokens && tokens >= group->max_tokens)
            return failure_new("budget_exceeded", false,
                               "the budget of %" PRIu64 " tokens is spent: %" PRIu64 " are used",
                               group->max_tokens, tokens);
        if (is_own_cost_spent(group))
            return cost_failure(group);
    }
    return NULL;
}

void group_write_path(buf *out, const tenon_group *top, const tenon_group *group)
{
    if (group == top)
        return;
    size_t start = out->len;
    group_write_path(out, top, group->parent);
    if (group->kind != GROUP_CALL && !group->name.len)
        return;
    if (out->len > start)
        buf_putc(out, '/');
    if (group->kind == GROUP_CALL)
        buf_add_uint(out, group->number);
    else
        buf_add(out, group->name);
}

void group_emit(const tenon_group *group, const char *event, str fields)
{
    buf *path = &group->host->path;
    for (const tenon_group *above = group; above && above->observed; above = above->parent) {
        if (!above->on_progress)
            continue;
        path->len = 0;
        group_write_path(path, above, group);
        if (path->failed) {
            buf_free(path);
            return;
        }
        tenon_progress progress = {sizeof progress, event, buf_str(path), fields};
        above->on_progress(&progress, above->user);
    }
}

/* False if memory ran out. */
static bool add_watch(tenon_group *group, const tenon_interceptor *interceptor)
{
    watch *w = group->watch = calloc(1, sizeof *w);
    if (w) {
        copy_sized(&w->interceptor, sizeof w->interceptor, interceptor);
        w->group = group;
    }
    return w != NULL;
}

tenon_status tenon_group_new(tenon_group **out, tenon_host *host,
                             const tenon_group_options *options, tenon_error *err)
{
    tenon_group_options given;
    copy_sized(&given, sizeof given, options);
    str name = str_of(given.name);
    tenon_group *group = calloc(1, sizeof *group + name.len);
    if (!group)
        return error_no_memory(err);
    if (name.len)
        group->name = (str){memcpy(group + 1, name.ptr, name.len), name.len};
    group_open(group, GROUP_PLAIN, host, given.parent);
    group->max_tokens = given.max_tokens;
    group->max_cost = given.max_cost;
    group->on_progress = given.on_progress;
    group->user = given.user;
    group->observed |= given.on_progress != NULL;
    if (given.idempotent)
        group->repetition = REPEAT_HARMLESS;
    if (given.patience_ms)
        group->patience_ms = given.patience_ms;
    if (!group_set_timeout(group, given.timeout_ms) ||
        (given.interceptor && !add_watch(group, given.interceptor))) {
        tenon_group_free(group);
        return error_no_memory(err);
    }
    *out = group;
    return TENON_OK;
}

void tenon_group_free(tenon_group *group)
{
    if (!group)
        return;
    group_close(group);
    free(group);
}

void tenon_group_cancel(tenon_group *group)
{
    group_stop(group, STOP_CANCELLED, 0);
}

tenon_usage tenon_group_usage(const tenon_group *group)
{
    return group->usage;
}
