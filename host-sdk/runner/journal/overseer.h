/* Stands between one run of a pipeline and the world: holds calls for approval, answers from a
 * journal or a recording, and keeps in them what does go out. */
#ifndef JOURNAL_OVERSEER_H
#define JOURNAL_OVERSEER_H

#include "runner/approval.h"
#include "runner/journal/journal.h"
#include "runner/journal/recording.h"

/* What the runs of a job share. Any member may be zero. */
typedef struct oversight {
    journal *journal;
    recording *recording;
    mask secrets;
    /* Asked as a call begins to wait and, while it gives no verdict, again once the run is
     * `stalled`. It may block then. */
    verdict (*decide)(const approval *call, bool stalled, void *user);
    void *user;
} oversight;

/* Set the first five members and zero the rest. */
typedef struct overseer {
    const oversight *shared; /* or NULL */
    uint64_t row;
    void (*on_wait)(const approval *call, void *user);
    void (*on_stall)(void *user);
    void *user;

    struct watched *waiting; /* for approval, oldest first */
    struct watched *last_waiting;
    uint64_t begun;
    bool parked;
} overseer;

/* For the group that holds the run, which must be freed before the overseer is. */
tenon_interceptor overseer_interceptor(overseer *o);

const approval *overseer_approvals(const overseer *o);
/* False if no such call waits. */
bool overseer_decide(overseer *o, str id, bool approved);
/* The run is about to be stopped. The calls that wait stay listed, and cannot be decided. */
void overseer_park(overseer *o);
/* The run has failed in this node. */
void overseer_note_failure(const overseer *o, str node);
void overseer_free(overseer *o);

#endif
