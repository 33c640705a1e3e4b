/* beforeTurn and beforeStep: host tools whose result, a TurnConfig, overrides a run's settings. */
#ifndef PLUGIN_HOOKS_H
#define PLUGIN_HOOKS_H

#include "run.h"

/* Calls the hook for TAG_BEFORE_TURN or TAG_BEFORE_STEP. */
void hook_call(ai_run *run, uint64_t tag);

/* Takes its event: beforeTurn changes `turn`, and beforeStep changes `step`. */
bool hook_apply(ai_run *run, const tenon_event *event);

/* Forgets the messages that beforeStep gave for the call that is over. */
void hook_end_step(ai_run *run);

#endif
