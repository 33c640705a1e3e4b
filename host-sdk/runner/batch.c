#include "runner/batch.h"

#include "base/error.h"
#include "runner/model.h"

#include <inttypes.h>
#include <stdlib.h>

/* Rows that fail at once take no place among the running, yet the loop must get its turn. */
enum { ROWS_IN_A_TURN = 1024 };

/* Nobody is watching a batch, so it sits out a provider's 429s for this long. */
enum { PATIENCE_MS = 5 * 60 * 1000 };

/* A row whose line is not yet out. */
typedef struct pending {
    struct pending *next;
    batch *owner;
    uint64_t number;
    uint64_t inputs; /* a digest, for the journal */
    char *line;      /* once it has ended, while an earlier row has not */
    size_t line_length;
    bool ended;
    bool unsettled;
} pending;

struct batch {
    batch_options options;
    journal *journal; /* or NULL */
    bool resumes;     /* it holds rows that have ended */
    uv_idle_t starter;
    tenon_group *group;
    pending *first;
    pending *last;
    uint64_t started;
    size_t running;
    size_t held_bytes;
    bool no_more;
    bool cancelled;
    batch_totals totals;
    tenon_error problem;
    buf scratch;
    buf masked;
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

/* ---- Keeping the lines in order ---- */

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

static void emit(const pending *p, str line)
{
    batch *b = p->owner;
    if (p->unsettled && b->options.lasting && !b->totals.withheld)
        b->totals.withheld = p->number;
    if (p->number > b->options.written && !b->totals.withheld)
        buf_add(b->options.out, line);
}

static void release_ended(batch *b)
{
    while (b->first && b->first->ended) {
        pending *p = b->first;
        b->first = p->next;
        emit(p, (str){p->line, p->line_length});
        b->held_bytes -= sizeof *p + p->line_length;
        free(p->line);
        free(p);
    }
}

/* Its line is in `scratch`. */
static void pass_on(pending *p)
{
    batch *b = p->owner;
    if (p == b->first && !b->scratch.failed)
        emit(p, buf_str(&b->scratch));
    else
        hold(p, &b->scratch);
    p->ended = true;
    b->held_bytes += sizeof *p + p->line_length;
    b->totals.rows++;
    release_ended(b);
}

/* ---- When a row ends ---- */

/* Whether the other rows would fail in the same way. */
static bool halts_batch(const batch *b, const failure *cause)
{
    str code = str_of(cause->code);
    return failure_shuts_provider(cause) ||
           (str_is(code, "provider_auth") && !tenon_group_usage(b->group).calls) ||
           (str_is(code, "budget_exceeded") && tenon_group_cost_is_spent(b->group));
}

static void note_failure(pending *p, const failure *cause)
{
    batch *b = p->owner;
    bool halts = halts_batch(b, cause);
    if (halts && !b->totals.halt)
        b->totals.halt = failure_keep(cause, STR(""), STR(""));
    b->no_more |= halts;
    p->unsettled = halts || (b->cancelled && strcmp(cause->code, "cancelled") == 0);
    b->totals.cut_short += p->unsettled;
    b->totals.failed += !p->unsettled;
}

static void keep_row(const pending *p, const failure *cause, tenon_usage usage)
{
    batch *b = p->owner;
    str code = str_of(cause ? cause->code : NULL);
    b->masked.len = 0;
    mask_store(&b->masked, &b->options.oversight->secrets, buf_str(&b->scratch));
    journal_row ended = {
        .inputs = p->inputs,
        .line = buf_str(&b->masked),
        .digest = str_hash(buf_str(&b->scratch)),
        .failed = cause != NULL,
        .may_retry = (cause && cause->retryable) || str_is(code, "interrupted") ||
                     str_is(code, "internal") || str_is(code, "replay_mismatch"),
        .usage = usage,
    };
    if (b->scratch.failed || b->masked.failed)
        journal_lacks_memory(b->journal);
    journal_put_row(b->journal, p->number, &ended);
}

/* It has either a flow that has ended, or a `refusal`. */
static void end_row(pending *p, const flow *run, const failure *refusal)
{
    batch *b = p->owner;
    buf *line = &b->scratch;
    line->len = 0;
    buf_add(line, STR("{\"row\":"));
    buf_add_uint(line, p->number);
    if (run)
        flow_write_result(line, run);
    else
        flow_write_refusal(line, refusal);
    buf_add(line, STR("}\n"));

    const failure *cause = run ? flow_failure(run) : refusal;
    if (run && flow_is_waiting(run)) {
        p->unsettled = true;
        b->totals.waiting++;
        if (b->options.on_waiting)
            b->options.on_waiting(p->number, flow_approvals(run), b->options.user);
    } else if (cause) {
        note_failure(p, cause);
    }
    if (b->journal && !p->unsettled)
        keep_row(p, cause, run ? flow_usage(run) : (tenon_usage){0});
    pass_on(p);
}

static void on_flow_end(flow *run, void *user)
{
    batch *b = ((pending *)user)->owner;
    end_row(user, run, NULL);
    flow_free(run);
    b->running--;
    wake(b);
}

/* ---- Starting rows ---- */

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
        .oversight = b->options.oversight,
        .row = p->number,
    };
    return flow_start(out, b->options.pipeline, inputs, &options, err);
}

static void run_row(pending *p, const row *given)
{
    batch *b = p->owner;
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

static void recall_row(pending *p, const journal_row *earlier)
{
    batch *b = p->owner;
    b->scratch.len = 0;
    mask_restore(&b->scratch, &b->options.oversight->secrets, earlier->line);
    b->totals.recalled++;
    b->totals.failed += earlier->failed;
    pass_on(p);
}

static void start_row(batch *b, const row *given)
{
    uint64_t inputs = b->journal ? str_hash(given->inputs) : 0;
    journal_row earlier = {0};
    bool recalled = b->resumes && journal_get_row(&earlier, b->journal, b->started + 1);
    if (recalled && earlier.inputs != inputs) {
        error_set(&b->problem, TENON_INVALID,
                  "line %" PRIu64 ": the rows have changed since the journal was begun; give the "
                  "same rows, or another journal",
                  given->line);
        b->totals.problem = b->problem.message;
        b->no_more = true;
        return;
    }
    pending *p = malloc(sizeof *p);
    if (!p) {
        stop_for_memory(b);
        return;
    }
    *p = (pending){.owner = b, .number = ++b->started, .inputs = inputs};
    *(b->first ? &b->last->next : &b->first) = p;
    b->last = p;
    if (recalled)
        recall_row(p, &earlier);
    else
        run_row(p, given);
}

/* False if it has to wait for a row to end, or to arrive. */
static bool start_next(batch *b)
{
    if (b->no_more || b->running >= b->options.concurrency || b->held_bytes > BATCH_HELD_BYTES)
        return false;
    row given;
    feed_state state = rows_next(b->options.rows, &given, wake, b, &b->problem);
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
    tenon_group_options group = {sizeof group, .max_cost = options->max_cost,
                                 .patience_ms = PATIENCE_MS};
    tenon_status status = tenon_group_new(&b->group, options->host, &group, err);
    if (status) {
        free(b);
        return status;
    }
    b->options = *options;
    for (pipeline *file = options->pipeline; file; file = file->next_file)
        file->in_batch = true;
    b->journal = options->oversight ? options->oversight->journal : NULL;
    if (b->journal) {
        tenon_usage earlier;
        journal_reopen_rows(b->journal, options->written);
        b->resumes = journal_sum_rows(&earlier, b->journal) > 0;
        tenon_group_spend(b->group, &earlier);
    }
    uv_idle_init(options->loop, &b->starter);
    b->starter.data = b;
    wake(b);
    *out = b;
    return TENON_OK;
}

void batch_cancel(batch *b)
{
    b->no_more = b->cancelled = true;
    tenon_group_cancel(b->group);
    wake(b);
}

batch_totals batch_get_totals(const batch *b)
{
    batch_totals totals = b->totals;
    totals.usage = tenon_group_usage(b->group);
    double share = rows_share_read(b->options.rows);
    totals.expected = share > 0 ? (uint64_t)((double)b->started / share + 0.5) : 0;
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
    buf_free(&b->masked);
    failure_free(b->totals.halt);
    uv_close((uv_handle_t *)&b->starter, on_closed);
}
