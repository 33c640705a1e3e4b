/* The tree along which deadlines and cancellation travel down, and usage and progress travel up.
 * Every run and every tool call has a place in it, beside the embedder's own groups. */
#ifndef SRC_GROUP_H
#define SRC_GROUP_H

#include "base/buf.h"
#include "src/loop.h"

#include <tenon/host.h>

typedef enum group_kind { GROUP_PLAIN, GROUP_RUN, GROUP_CALL } group_kind;
typedef enum stop_reason { STOP_NONE, STOP_CANCELLED, STOP_TIMEOUT } stop_reason;
/* What doing its operations twice would be. */
typedef enum repetition { REPEAT_UNSAID, REPEAT_HARMLESS, REPEAT_HARMFUL } repetition;

struct tenon_group {
    tenon_host *host;
    tenon_group *parent; /* NULL for the host's root alone */
    list_link sibling;
    list children;
    group_kind kind;
    str name;        /* a step in the path; may be empty */
    uint32_t number; /* a tool call's step: its operation's number */
    uint32_t depth;  /* of tool calls */
    repetition repetition;
    uint64_t patience_ms;
    struct watch *watch; /* its interceptor, or NULL */

    stop_reason stop;
    uint64_t timeout_ms; /* its own; after STOP_TIMEOUT, the one that ran out */
    uint64_t deadline;
    timer *timer;
    task expiry;

    uint64_t max_tokens;
    double max_cost;
    tenon_usage usage;
    bool has_unpriced_call;

    bool observed;
    void (*on_progress)(const tenon_progress *progress, void *user);
    void *user;
};

/* Puts a zeroed group under `parent`, or under the host's root if that is NULL. */
void group_open(tenon_group *group, group_kind kind, tenon_host *host, tenon_group *parent);
/* Takes it out of the tree. What is within it is cancelled, and moves to the root. */
void group_close(tenon_group *group);

/* Runs within it end soon afterwards, the innermost first. */
void group_stop(tenon_group *group, stop_reason reason, uint64_t timeout_ms);
/* Only ever brings the deadline nearer. False if memory ran out. */
bool group_set_timeout(tenon_group *group, uint64_t timeout_ms);
void group_clear_timeout(tenon_group *group);

/* A new "budget_exceeded" failure if it or a group around it has spent a cap, else NULL. */
const tenon_failure *group_check_budget(const tenon_group *group);

/* Appends the steps from below `top` down to `group`, joined by "/". */
void group_write_path(buf *out, const tenon_group *top, const tenon_group *group);
void group_emit(const tenon_group *group, const char *event, str fields);

#endif
