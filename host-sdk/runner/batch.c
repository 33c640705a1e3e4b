#include "runner/batch.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdlib.h>

/* Rows that fail at once take no place among the running, yet the loop must get its turn. */
enum { ROWS_IN_A_TURN = 1024 };

/* A row whose line is not yet out. */
typedef struct pending {
    struct pending *next;
    batch *owner;
    uint64_t number;
    char *line; /* once it has ended, while an earlier row has not */
    size_t line_length;
    bool ended;
} pending;

struct batch {
    batch_options options;
    uv_idle_t starter;
    tenon_group *group;
    pending *first;
    pending *last;
    uint64_t started;
    size_t running;
    size_t held_bytes;
    bool no_more;
    batch_totals totals;
    tenon_error problem;
    buf scratch;
};

static void start_rows(uv_idle_t *starter);

static void wake(void *user)
{
    batch *b = user;
    uv_idle_start(&b->starter, start_rows);
}

static void stop_for_memory(batch *b)
{
    error_no_memory(&b->problem);
    b->totals.problem = b->problem.message;
    batch_cancel(b);
}

static void hold(pending *p, const buf *line)
{
    batch *b = p->owner;
    p->line = line->failed ? NULL : malloc(line->len);
    if (!p->line) {
        stop_for_memory(b);
        return;
    }
    memcpy(p->line, line->ptr, line->len);
    p->line_length = line->len;
}

static void release_ended(batch *b)
{
    while (b->first && b->first->ended) {
        pending *p = b->first;
        b->first = p->next;
        buf_add(b->options.out, (str){p->line, p->line_length});
        b->held_bytes -= sizeof *p + p->line_length;
        free(p->line);
        free(p);
    }
}

/* It has either a flow that has ended, or a `refusal`. */
static void end_row(pending *p, const flow *run, const failure *refusal)
{
    batch *b = p->owner;
    buf *line = p == b->first ? b->options.out : &b->scratch;
    b->scratch.len = 0;
    buf_add(line, STR("{\"row\":"));
    buf_add_uint(line, p->number);
    if (run)
        flow_write_result(line, run);
    else
        flow_write_refusal(line, refusal);
    buf_add(line, STR("}\n"));
    if (p != b->first)
        hold(p, line);

    p->ended = true;
    b->held_bytes += sizeof *p + p->line_length;
    b->totals.rows++;
    b->totals.failed += !run || flow_failure(run);
    release_ended(b);
}

static void on_flow_end(flow *run, void *user)
{
    batch *b = ((pending *)user)->owner;
    end_row(user, run, NULL);
    flow_free(run);
    b->running--;
    wake(b);
}

static void on_progress(const tenon_progress *progress, void *user)
{
    const pending *p = user;
    p->owner->options.on_progress(p->number, progress, p->owner->options.user);
}

static tenon_status start_flow(flow **out, pending *p, const row *given, tenon_error *err)
{
    batch *b = p->owner;
    if (given->problem)
        return error_set(err, given->status, "%s", given->problem);
    const json *inputs = NULL;
    tenon_status status =
        pipeline_read_inputs(&inputs, b->options.pipeline, given->inputs, true, err);
    if (status)
        return status;
    b->scratch.len = 0;
    buf_add_uint(&b->scratch, p->number);
    flow_options options = {
        .group = {.parent = b->group,
                  .name = buf_cstr(&b->scratch),
                  .on_progress = b->options.on_progress ? on_progress : NULL,
                  .user = p},
        .on_end = on_flow_end,
        .user = p,
    };
    return flow_start(out, b->options.pipeline, inputs, &options, err);
}

static void start_row(batch *b, const row *given)
{
    pending *p = malloc(sizeof *p);
    if (!p) {
        stop_for_memory(b);
        return;
    }
    *p = (pending){.owner = b, .number = ++b->started};
    *(b->first ? &b->last->next : &b->first) = p;
    b->last = p;

    flow *run = NULL;
    tenon_error cause, err;
    tenon_status status = start_flow(&run, p, given, &cause);
    if (status) {
        error_set(&err, status, "line %" PRIu64 ": %s", given->line, cause.message);
        failure refusal = failure_of_error(status, &err);
        end_row(p, NULL, &refusal);
        return;
    }
    b->running++;
    if (flow_has_ended(run))
        on_flow_end(run, p);
}

/* False if it has to wait for a row to end, or to arrive. */
static bool start_next(batch *b)
{
    if (b->no_more || b->running >= b->options.concurrency || b->held_bytes > BATCH_HELD_BYTES)
        return false;
    row given;
    feed_state state = b->options.rows->next(b->options.rows, &given, &b->problem);
    if (state == FEED_READY)
        start_row(b, &given);
    else if (state != FEED_LATER)
        b->no_more = true;
    if (state == FEED_FAILED)
        b->totals.problem = b->problem.message;
    return state == FEED_READY;
}

static void start_rows(uv_idle_t *starter)
{
    batch *b = starter->data;
    for (size_t i = 0; i < ROWS_IN_A_TURN; i++) {
        if (start_next(b))
            continue;
        uv_idle_stop(starter);
        if (b->no_more && !b->running)
            b->options.on_end(b->options.user);
        return;
    }
}

tenon_status batch_start(batch **out, const batch_options *options, tenon_error *err)
{
    batch *b = calloc(1, sizeof *b);
    if (!b)
        return error_no_memory(err);
    tenon_status status = tenon_group_new(&b->group, options->host, NULL, err);
    if (status) {
        free(b);
        return status;
    }
    b->options = *options;
    options->rows->on_ready = wake;
    options->rows->user = b;
    uv_idle_init(options->loop, &b->starter);
    b->starter.data = b;
    wake(b);
    *out = b;
    return TENON_OK;
}

void batch_cancel(batch *b)
{
    b->no_more = true;
    tenon_group_cancel(b->group);
    wake(b);
}

batch_totals batch_get_totals(const batch *b)
{
    batch_totals totals = b->totals;
    totals.usage = tenon_group_usage(b->group);
    return totals;
}

static void on_closed(uv_handle_t *starter)
{
    free(starter->data);
}

void batch_free(batch *b)
{
    if (!b)
        return;
    tenon_group_free(b->group);
    buf_free(&b->scratch);
    uv_close((uv_handle_t *)&b->starter, on_closed);
}
