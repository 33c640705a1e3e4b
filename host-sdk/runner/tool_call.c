/* A call to one of a pipeline's tools. Cancellation reaches it through the call's group. */
#include "runner/task.h"

#include <stdlib.h>

typedef struct tool_call {
    task task; /* first, so that a task's end leads back here */
    tenon_call *call;
    struct tool_call *next;
    struct tool_call **link; /* what points to this one */
} tool_call;

static void release(tool_call *c)
{
    *c->link = c->next;
    if (c->next)
        c->next->link = c->link;
    task_clear(&c->task);
    free(c);
}

static void end_call(task *ended)
{
    tool_call *c = (tool_call *)ended;
    failure cause;
    if (task_failed(ended, &cause))
        tenon_call_fail(c->call, cause.code, cause.message);
    else
        tenon_call_return(c->call, task_result(ended));
    release(c);
}

static void start_call(tool_call *c, str arguments)
{
    json_doc doc = {0};
    frame view = {.slots = c->task.slots, .args = json_read(&doc, arguments, JSON_ENVELOPE)};
    tenon_group *group = tenon_call_group(c->call);
    if (!view.args || !group) {
        tenon_call_fail(c->call, "internal", STR("out of memory"));
        release(c);
    } else if (task_start(&c->task, &view, group, c->task.step->id.ptr) != TASK_RUNNING) {
        end_call(&c->task);
    }
    json_doc_free(&doc);
}

void tools_call(tenon_call *call, str arguments, void *user)
{
    const step *tool = user;
    const task *caller = tenon_call_user(call);
    tool_call *c = malloc(sizeof *c);
    if (!c) {
        tenon_call_fail(call, "internal", STR("out of memory"));
        return;
    }
    tool_call **first = &tool->owner->open_calls;
    *c = (tool_call){
        .task = {.step = tool,
                 .slots = caller->slots,
                 .on_end = end_call,
                 .oversight = caller->oversight},
        .call = call,
        .next = *first,
        .link = first,
    };
    if (c->next)
        c->next->link = &c->next;
    *first = c;
    start_call(c, arguments);
}

void tools_abandon_calls(pipeline *p)
{
    for (tool_call *c = p->open_calls, *next; c; c = next) {
        next = c->next;
        tenon_call *call = c->call;
        release(c);
        tenon_call_fail(call, "cancelled", STR("the pipeline was closed"));
    }
}
