/* The file of --record and --replay. docs/replay.md has the format. */
#ifndef JOURNAL_RECORDING_H
#define JOURNAL_RECORDING_H

#include "base/buf.h"

typedef struct recording recording;
struct deed;
struct mask;
struct deed_result;

/* Begins a recording, which is held in memory until recording_save. `path` outlives it.
 * Fails: TENON_INVALID if the file holds something else; TENON_SYSTEM if it cannot be written. */
tenon_status recording_new(recording **out, const char *path, tenon_error *err);

/* Opens one to be replayed. Fails: TENON_INVALID, TENON_SYSTEM, TENON_LIMIT. */
tenon_status recording_load(recording **out, const char *path, tenon_error *err);

/* Replaces the file, whole or not at all. `secrets` is what its operations were masked with. */
tenon_status recording_save(recording *r, const struct mask *secrets, tenon_error *err);

void recording_free(recording *r);

/* Whether it is being replayed, so that nothing may be started or contacted. False for NULL. */
bool recording_replays(const recording *r);

/* Keeps a JSON value that loading a pipeline got from the world, such as a server's list of tools.
 * Does nothing unless `r` is being recorded. */
void recording_keep(recording *r, str name, str value);

/* In a replay, the value that was kept under this name, or absent. Owns: the recording. */
str recording_recall(recording *r, str name);

/* For a replay: gives a stand-in value to each environment variable that was masked and is not set
 * now, and adds them all to `secrets`. Call it before any thread is started. */
void recording_supply_secrets(const recording *r, struct mask *secrets);

/* Adds an operation. `order` sorts it among those of its run. `outcome` NULL: memory ran out. */
void recording_add(recording *r, const struct deed *d, uint64_t order,
                   const struct deed_result *outcome);

/* Sets `*out` to the outcome of the same request or else of one with the same basis, each once, or
 * to a "replay_mismatch". */
void recording_find(struct deed_result *out, recording *r, const struct deed *d);

#endif
