/* The file of --record and --replay. docs/replay.md has the format. */
#ifndef JOURNAL_RECORDING_H
#define JOURNAL_RECORDING_H

#include "base/buf.h"

typedef struct recording recording;

/* Whether it is being replayed, so that nothing may be started or contacted. False for NULL. */
bool recording_replays(const recording *r);

/* Keeps a JSON value that loading a pipeline got from the world, such as a server's list of tools.
 * Does nothing unless `r` is being recorded. */
void recording_keep(recording *r, str name, str value);

/* In a replay, the value that was kept under this name, or absent. Owns: the recording. */
str recording_recall(recording *r, str name);

#endif
