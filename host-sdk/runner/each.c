#include "runner/each.h"

#include "base/error.h"

#include <stdlib.h>

/* Runs one item after another. */
typedef struct lane {
    task task; /* first, so that a task's end leads back here */
    each *owner;
    size_t index;
} lane;

struct each {
    task *whole;
    tenon_group *group;
    slot *list;
    const json *next_item;
    size_t next_index;
    size_t count;
    lane *lanes;
    size_t lane_count;
    size_t running;
    traced **results; /* by port and then by item; NULL for a port that nobody reads */
    size_t failed_count;
    arena memory;
    buf scratch;
};

static void stop(each *e, const failure *cause, size_t index)
{
    if (e->whole->refusal)
        return;
    e->scratch.len = 0;
    buf_printf(&e->scratch, "item %zu: ", index);
    e->whole->refusal = failure_keep(cause, STR(""), buf_str(&e->scratch));
    e->next_item = NULL;
    tenon_group_cancel(e->group);
}

static void keep_error(each *e, const failure *cause, size_t index)
{
    const step *s = e->whole->step;
    e->failed_count++;
    if (!e->results[s->output_count])
        return;
    const failure *named = failure_keep(cause, s->id, STR(""));
    e->scratch.len = 0;
    failure_write(&e->scratch, named);
    failure_free(named);
    e->results[s->output_count][index] =
        (traced){.text = arena_copy(&e->memory, buf_str(&e->scratch)), .origin = ORIGIN_MODEL};
}

static void collect(lane *l)
{
    each *e = l->owner;
    const step *s = l->task.step;
    failure cause;
    if (task_failed(&l->task, &cause)) {
        if (task_may_continue(s, &cause, e->group))
            keep_error(e, &cause, l->index);
        else
            stop(e, &cause, l->index);
    }
    for (size_t port = 0; port < s->output_count; port++) {
        if (!e->results[port])
            continue;
        traced value = task_output(&l->task, port);
        e->results[port][l->index] = traced_keep(&value, &e->memory);
    }
    if (e->memory.failed || e->scratch.failed)
        stop(e, &(failure){.code = "internal", .message = STR("out of memory")}, l->index);
    task_clear(&l->task);
}

/* Starts items until one stays in flight, or none is left. */
static void fill(lane *l)
{
    each *e = l->owner;
    while (e->next_item) {
        frame view = {.slots = l->task.slots, .item = e->next_item};
        e->next_item = json_next(e->list->root, view.item);
        l->index = e->next_index++;
        e->scratch.len = 0;
        buf_add_uint(&e->scratch, l->index);
        if (task_start(&l->task, &view, e->group, buf_cstr(&e->scratch)) == TASK_RUNNING) {
            e->running++;
            return;
        }
        collect(l);
    }
}

static void on_item_end(task *ended)
{
    lane *l = (lane *)ended;
    each *e = l->owner;
    e->running--;
    collect(l);
    fill(l);
    if (!e->running)
        e->whole->on_end(e->whole);
}

static tenon_status read_list(each *e, const frame *view, tenon_error *err)
{
    const template *list = e->whole->step->each;
    tenon_status status = render_traced(&e->list->owned, &e->list->marks, list, view, err);
    if (status)
        return status;
    slot_use_owned(e->list);
    if (!slot_index(e->list) && e->list->text.len)
        return json_error(&e->list->doc, e->list->text, err);
    if (!json_is(e->list->root, JSON_ARRAY))
        return error_set(err, TENON_INVALID, "\"forEach\" needs a list, but %.*s is %s%s",
                         STR_ARG(json_inner(list->at)),
                         e->list->root ? json_type_name(json_type_of(e->list->root)) : "absent",
                         json_is_set(e->list->root) ? "" : "; add ?? [] if that means no items");
    e->count = json_count(e->list->root);
    e->next_item = json_first(e->list->root);
    return TENON_OK;
}

static tenon_status make_room(each *e, tenon_error *err)
{
    const step *s = e->whole->step;
    size_t lane_count = e->count < s->concurrency ? e->count : s->concurrency;
    e->lanes = arena_alloc(&e->memory, lane_count, sizeof *e->lanes);
    e->results = arena_alloc(&e->memory, s->output_count + 1, sizeof *e->results);
    if (!e->lanes || !e->results)
        return error_no_memory(err);
    for (size_t port = 0; port < s->output_count + s->continues; port++)
        if (s->outputs[port].slot || s->owner->options.report)
            e->results[port] = arena_alloc(&e->memory, e->count, sizeof **e->results);
    for (; e->lane_count < lane_count; e->lane_count++) {
        e->lanes[e->lane_count] = (lane){.task = *e->whole, .owner = e};
        e->lanes[e->lane_count].task.on_end = on_item_end;
    }
    return e->memory.failed ? error_no_memory(err) : TENON_OK;
}

task_state each_start(each **out, task *whole, tenon_group *parent)
{
    frame view = {.slots = whole->slots};
    task_state state = task_admit(whole, &view);
    if (state != TASK_RUNNING)
        return state;
    tenon_error err;
    each *e = calloc(1, sizeof *e);
    if (!e)
        return task_refuse(whole, error_no_memory(&err), &err);
    e->whole = whole;
    e->list = &whole->slots[whole->step->list_slot];
    e->list->origin = ORIGIN_AUTHOR;

    tenon_group_options options = {sizeof options, .parent = parent, .name = whole->step->id.ptr};
    tenon_status status = read_list(e, &view, &err);
    if (!status)
        status = make_room(e, &err);
    if (!status)
        status = tenon_group_new(&e->group, whole->step->owner->host, &options, &err);
    if (status) {
        each_free(e);
        return task_refuse(whole, status, &err);
    }
    *out = e;
    for (size_t i = 0; i < e->lane_count; i++)
        fill(&e->lanes[i]);
    return e->running ? TASK_RUNNING : TASK_ENDED;
}

/* Whether a failed node keeps this port, as an agent keeps its steps. */
static bool outlasts_failure(const step *s, size_t port)
{
    return s->type && port < s->output_count && !(s->type->outputs[port].flags & TENON_PORT_MAIN);
}

void each_write_output(buf *out, buf *marks, const each *e, size_t port)
{
    const traced *values = e->results[port];
    if (!values || (e->whole->refusal && !outlasts_failure(e->whole->step, port)))
        return;
    const traced gap = {.text = STR("null"), .origin = ORIGIN_GAP};
    buf_putc(out, '[');
    for (size_t i = 0; i < e->count; i++) {
        if (i)
            buf_putc(out, ',');
        traced_write(out, marks, values[i].text.len ? &values[i] : &gap);
    }
    buf_putc(out, ']');
}

/* A failed node has one `usage` for all its items, and one that went well has no `error`. */
bool each_reports(const each *e, size_t port)
{
    const step *s = e->whole->step;
    if (e->whole->refusal)
        return !str_is(s->outputs[port].name, "usage");
    return port < s->output_count || e->failed_count;
}

size_t each_failed_count(const each *e)
{
    return e->failed_count;
}

tenon_usage each_usage(const each *e)
{
    return tenon_group_usage(e->group);
}

void each_free(each *e)
{
    if (!e)
        return;
    for (size_t i = 0; i < e->lane_count; i++)
        task_clear(&e->lanes[i].task);
    tenon_group_free(e->group);
    slot_free(e->list);
    buf_free(&e->scratch);
    arena_free(&e->memory);
    free(e);
}
