#include "runner/flow.h"

#include "base/error.h"
#include "runner/each.h"
#include "runner/journal/mask.h"
#include "runner/journal/overseer.h"

#include <stdlib.h>

typedef struct node_state {
    task task; /* first, so that a task's end leads back here */
    flow *owner;
    each *items;
    struct node_state *next_ready;
    size_t waiting; /* edges whose other node has not ended */
    bool need_skipped;
} node_state;

/* The arrays follow it in one allocation. */
struct flow {
    pipeline *pipeline;
    tenon_group *group;
    void (*on_end)(flow *ended, void *user);
    void (*on_approval)(flow *waiting, const approval *call, void *user);
    void (*on_report)(str node, str report, void *user);
    void (*on_untold_end)(const untold_end *end, void *user);
    void *user;
    overseer overseer; /* unused in a pipeline that another uses */
    node_state *nodes;
    slot *slots;
    buf *reports; /* for each node, if the pipeline keeps them; empty for one that was skipped */
    slot outputs;
    node_state *first_ready;
    node_state *last_ready;
    size_t running;
    const failure *failure;
    bool ended;
};

static void fail(flow *f, const failure *cause, str node)
{
    if (f->failure)
        return;
    f->failure = failure_keep(cause, node, STR(""));
    tenon_group_cancel(f->group);
}

static void fail_for_memory(flow *f)
{
    tenon_error err;
    failure cause = failure_of_error(error_no_memory(&err), &err);
    fail(f, &cause, STR(""));
}

/* ---- When a node ends ---- */

/* `cause` is its failure, or NULL. */
static void write_port(buf *out, buf *marks, const node_state *n, size_t port, const failure *cause)
{
    const step *s = n->task.step;
    if (port == s->output_count && cause) {
        const failure *named = failure_keep(cause, s->id, STR(""));
        failure_write(out, named);
        failure_free(named);
    } else if (n->items) {
        each_write_output(out, marks, n->items, port);
    } else if (port < s->output_count) {
        traced value = task_output(&n->task, port);
        traced_write(out, marks, &value);
    }
}

static void publish(node_state *n, bool skipped, const failure *cause)
{
    const step *s = n->task.step;
    for (size_t port = 0; port <= s->output_count; port++) {
        if (!s->outputs[port].slot)
            continue;
        slot *value = &n->owner->slots[s->outputs[port].slot];
        /* An error may quote a model. */
        bool is_error = port == s->output_count;
        value->origin = is_error ? ORIGIN_MODEL : ORIGIN_AUTHOR;
        if (!skipped)
            write_port(&value->owned, is_error && cause ? NULL : &value->marks, n, port, cause);
        if (!slot_use_owned(value))
            fail_for_memory(n->owner);
        value->state = skipped                                   ? SLOT_SKIPPED
                       : !value->text.len && (cause || is_error) ? SLOT_WITHHELD
                                                                 : SLOT_GIVEN;
    }
}

static void write_node_report(buf *out, const node_state *n, const failure *cause)
{
    const step *s = n->task.step;
    bool has_usage = false;
    bool waits = cause && flow_is_waiting(n->owner);
    buf_putc(out, '{');
    json_put_string(out, "status", str_of(waits ? "waiting" : cause ? "error" : "success"));
    for (size_t port = 0; port < s->output_count + !waits; port++) {
        str name = s->outputs[port].name;
        if (n->items && !each_reports(n->items, port))
            continue;
        size_t start = out->len;
        buf_putc(out, ',');
        /* HTTP has a `status` too, and an object cannot have two. */
        json_write_string(out, str_is(name, "status") ? STR("statusOutput") : name);
        buf_putc(out, ':');
        size_t value_start = out->len;
        write_port(out, NULL, n, port, cause);
        if (out->len == value_start)
            out->len = start;
        else
            has_usage |= str_is(name, "usage");
    }
    tenon_usage usage = n->items        ? each_usage(n->items)
                        : n->task.child ? flow_usage(n->task.child)
                                        : (tenon_usage){0};
    if (!has_usage && usage.calls) {
        json_write_key(out, "usage");
        json_write_usage(out, &usage);
    }
    buf_putc(out, '}');
    if (cause && s->owner->secrets) {
        buf as_said = *out;
        *out = (buf){.failed = as_said.failed};
        mask_text(out, s->owner->secrets, buf_str(&as_said));
        buf_free(&as_said);
    }
}

static str node_report(const flow *f, size_t index)
{
    const buf *report = &f->reports[index];
    return report->len ? buf_str(report) : STR("{\"status\":\"skipped\"}");
}

/* Frees each value that no node has still to read. Tools and the outputs never let go of theirs. */
static void release_reads(flow *f, const step *s)
{
    for (const reference *r = s->references.first; r; r = r->next)
        for (const term *t = r->terms; t; t = t->next)
            if ((t->kind == TERM_INPUTS || t->node) && --f->slots[t->slot].readers_left == 0)
                slot_free(&f->slots[t->slot]);
}

static void make_ready(flow *f, node_state *n)
{
    *(f->first_ready ? &f->last_ready->next_ready : &f->first_ready) = n;
    f->last_ready = n;
}

static void settle(node_state *n, bool skipped)
{
    flow *f = n->owner;
    const step *s = n->task.step;
    failure reason;
    const failure *cause = task_failed(&n->task, &reason) ? &reason : NULL;
    if (cause && !task_may_continue(s, cause, f->group))
        fail(f, cause, s->id);
    if (!f->failure)
        publish(n, skipped, cause);
    if (f->reports && !skipped)
        write_node_report(&f->reports[s->index], n, cause);
    if (f->reports && f->on_report && !f->reports[s->index].failed)
        f->on_report(s->id, node_report(f, s->index), f->user);
    if (f->on_untold_end && (skipped || s->each || s->child))
        f->on_untold_end(
            &(untold_end){s->id, skipped, cause, n->items ? each_failed_count(n->items) : 0},
            f->user);
    if (s->each)
        release_reads(f, s);
    each_free(n->items);
    n->items = NULL;
    task_clear(&n->task);

    for (const edge *e = s->followers; e; e = e->next_to) {
        node_state *follower = &f->nodes[e->from->index];
        follower->need_skipped |= skipped && e->is_need;
        if (--follower->waiting == 0)
            make_ready(f, follower);
    }
}

/* ---- Starting nodes ---- */

static void launch(node_state *n)
{
    flow *f = n->owner;
    const step *s = n->task.step;
    frame view = {.slots = f->slots};
    task_state state = TASK_SKIPPED;
    if (!n->need_skipped && !references_read_skipped(&s->references, &view))
        state = s->each ? each_start(&n->items, &n->task, f->group)
                        : task_start(&n->task, &view, f->group, s->id.ptr);
    if (!s->each)
        release_reads(f, s);
    if (state == TASK_RUNNING)
        f->running++;
    else
        settle(n, state == TASK_SKIPPED);
}

static void render_outputs(flow *f)
{
    frame view = {.slots = f->slots, .for_outputs = true};
    tenon_error err;
    buf *marks = f->pipeline->is_child ? &f->outputs.marks : NULL;
    f->outputs.origin = ORIGIN_AUTHOR;
    tenon_status status =
        render_traced(&f->outputs.owned, marks, f->pipeline->outputs, &view, &err);
    /* The nodes of a pipeline that uses this one read its outputs one by one. */
    if (!status && slot_use_owned(&f->outputs) && f->pipeline->is_child && !slot_index(&f->outputs))
        status = json_error(&f->outputs.doc, f->outputs.text, &err);
    if (status) {
        failure cause = failure_of_error(status, &err);
        f->failure = failure_keep(&cause, STR(""), STR("in the outputs: "));
    }
}

/* Starts what is ready. Returns whether the flow has ended. */
static bool advance(flow *f)
{
    while (f->first_ready && !f->failure) {
        node_state *n = f->first_ready;
        f->first_ready = n->next_ready;
        launch(n);
    }
    if (f->running)
        return false;
    if (!f->failure)
        render_outputs(f);
    else if (!f->pipeline->is_child)
        overseer_note_failure(&f->overseer, f->failure->node);
    return f->ended = true;
}

static void on_node_end(task *ended)
{
    node_state *n = (node_state *)ended;
    flow *f = n->owner;
    f->running--;
    settle(n, false);
    if (advance(f))
        f->on_end(f, f->user);
}

/* ---- Approval ---- */

static void on_wait(const approval *call, void *user)
{
    flow *f = user;
    f->on_approval(f, call, f->user);
}

static void stop_to_wait(void *user)
{
    flow *f = user;
    overseer_park(&f->overseer);
    fail(f, &(failure){.code = "cancelled", .message = STR("a call waits for approval")}, STR(""));
}

const approval *flow_approvals(const flow *f)
{
    return overseer_approvals(&f->overseer);
}

bool flow_decide(flow *f, str id, bool approved)
{
    return overseer_decide(&f->overseer, id, approved);
}

bool flow_is_waiting(const flow *f)
{
    return f->overseer.parked;
}

/* ---- From start to end ---- */

static flow *flow_new(pipeline *p, const flow_options *options)
{
    size_t report_count = p->options.report ? p->node_count : 0;
    flow *f = calloc(1, sizeof *f + p->node_count * sizeof *f->nodes +
                            p->slot_count * sizeof *f->slots + report_count * sizeof *f->reports);
    if (!f)
        return NULL;
    f->pipeline = p;
    f->on_end = options->on_end;
    f->on_approval = options->on_approval;
    f->on_report = options->on_report;
    f->on_untold_end = options->on_untold_end;
    f->user = options->user;
    f->overseer = (overseer){options->oversight, options->row, f->on_approval ? on_wait : NULL,
                             f->on_approval ? NULL : stop_to_wait, .user = f};
    f->nodes = (node_state *)(f + 1);
    f->slots = (slot *)(f->nodes + p->node_count);
    f->reports = report_count ? (buf *)(f->slots + p->slot_count) : NULL;
    for (size_t i = 0; i < p->slot_count; i++)
        f->slots[i].readers_left = p->slot_readers[i];
    for (size_t i = 0; i < p->node_count; i++) {
        f->nodes[i] = (node_state){
            .task = {.step = &p->nodes[i],
                     .slots = f->slots,
                     .on_end = on_node_end,
                     .oversight = options->oversight},
            .owner = f,
            .waiting = p->nodes[i].wait_count,
        };
        if (!f->nodes[i].waiting)
            make_ready(f, &f->nodes[i]);
    }
    return f;
}

tenon_status flow_start(flow **out, pipeline *p, const json *inputs, const flow_options *options,
                        tenon_error *err)
{
    flow *f = flow_new(p, options);
    if (!f)
        return error_no_memory(err);
    tenon_group_options group = options->group;
    group.size = sizeof group;
    tenon_interceptor interceptor = overseer_interceptor(&f->overseer);
    group.interceptor = p->is_child ? NULL : &interceptor;
    tenon_status status = tenon_group_new(&f->group, p->host, &group, err);
    if (status) {
        flow_free(f);
        return status;
    }
    slot *lent = &f->slots[INPUTS_SLOT];
    lent->text = json_text(inputs);
    lent->root = inputs;
    if (options->given) {
        lent->origin = ORIGIN_AUTHOR;
        marks_carry_over(&lent->marks, options->given, inputs);
    }
    if (lent->marks.failed)
        fail_for_memory(f);
    if (!advance(f) && lent->readers_left)
        json_write(&lent->owned, inputs);
    if (!slot_use_owned(lent))
        fail_for_memory(f);
    *out = f;
    return TENON_OK;
}

bool flow_has_ended(const flow *f)
{
    return f->ended;
}

void flow_cancel(flow *f)
{
    tenon_group_cancel(f->group);
}

void flow_free(flow *f)
{
    if (!f)
        return;
    for (size_t i = 0; i < f->pipeline->node_count; i++) {
        each_free(f->nodes[i].items);
        task_clear(&f->nodes[i].task);
        if (f->reports)
            buf_free(&f->reports[i]);
    }
    for (size_t i = 0; i < f->pipeline->slot_count; i++)
        slot_free(&f->slots[i]);
    slot_free(&f->outputs);
    tenon_group_free(f->group);
    overseer_free(&f->overseer);
    failure_free(f->failure);
    free(f);
}

/* ---- Results ---- */

tenon_usage flow_usage(const flow *f)
{
    return tenon_group_usage(f->group);
}

const failure *flow_failure(const flow *f)
{
    return f->failure;
}

str flow_outputs(const flow *f)
{
    return f->outputs.text;
}

traced flow_output(flow *f, str name)
{
    slot *all = &f->outputs;
    return slot_trace(all, json_text(lookup_member(&all->lookup, all->root, name)));
}

static void write_result(buf *out, str outputs, const failure *cause, const approval *waiting,
                         const tenon_usage *usage)
{
    json_write_comma(out);
    if (waiting) {
        buf_add(out, STR("\"status\":\"waiting\",\"outputs\":{},\"waiting\":["));
        for (; waiting; waiting = waiting->next) {
            json_write_comma(out);
            approval_write(out, waiting);
        }
        buf_putc(out, ']');
    } else if (cause) {
        buf_add(out, STR("\"status\":\"error\",\"outputs\":{},\"error\":"));
        failure_write(out, cause);
    } else {
        buf_add(out, STR("\"status\":\"success\",\"outputs\":"));
        buf_add(out, outputs);
    }
    buf_add(out, STR(",\"usage\":"));
    json_write_usage(out, usage);
}

void flow_write_result(buf *out, const flow *f)
{
    tenon_usage usage = flow_usage(f);
    write_result(out, flow_outputs(f), f->failure, flow_is_waiting(f) ? flow_approvals(f) : NULL,
                 &usage);
}

void flow_write_refusal(buf *out, const failure *cause)
{
    write_result(out, STR(""), cause, NULL, &(tenon_usage){0});
}

void flow_write_report(buf *out, const flow *f)
{
    buf_putc(out, '{');
    flow_write_result(out, f);
    buf_puts(out, ",\"nodes\":{");
    for (size_t i = 0; i < f->pipeline->node_count; i++) {
        json_write_comma(out);
        json_write_string(out, f->pipeline->nodes[i].id);
        buf_putc(out, ':');
        buf_add(out, node_report(f, i));
        out->failed |= f->reports[i].failed;
    }
    buf_puts(out, "}}");
}
