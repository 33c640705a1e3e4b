/* Shows operations to the interceptor of the nearest group that has one. */
#ifndef SRC_INTERCEPT_H
#define SRC_INTERCEPT_H

#include "src/op.h"

typedef struct watch {
    tenon_interceptor interceptor;
    tenon_group *group;
    list operations;
    size_t held;
    task check; /* for a stall */
} watch;

struct tenon_operation {
    op *op;
    watch *watch; /* NULL once its group has gone */
    list_link link;
    void *note;
    tenon_operation_info info;
    buf path;
    buf target;
    buf settings;
    buf streamed; /* the data that the node has been given so far */
    bool held;
    bool answered;
    bool unusable;
    bool sufficed; /* the node finished on what was streamed */
};

/* Has a newly queued operation offered to an interceptor before it is performed. Returns NULL if
 * none wants its kind; else the caller fills in `target`, `settings` and the info's `body`. */
tenon_operation *intercept(op *o, tenon_operation_kind kind);

/* The operation is about to be freed. */
void intercept_end(op *o);

/* Something within the group has come to rest, which may leave only held operations. */
void intercept_look_for_stall(const tenon_group *group);

/* Ends what it still watches. Accepts NULL. */
void watch_free(watch *w);

#endif
