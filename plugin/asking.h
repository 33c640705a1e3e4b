/* How each turn asks: which tools go with it, and in which way the schema does. */
#ifndef PLUGIN_ASKING_H
#define PLUGIN_ASKING_H

#include "run.h"

/* Sends the conversation to the model, and notes in `asked` how. */
void ask_model(ai_run *run);

/* Whether the latest call offered this tool. */
bool ask_offered(const ai_run *run, const host_tool *tool);

/* After a 400 that rejects the way the latest call asked: gives that way up, for later runs too.
 * False if there is no step down to take. */
bool ask_step_down(ai_run *run, rejection rejected);

/* What the answer to the latest call must be. */
expectation ask_expectation(const ai_run *run);

/* Tells the model how to give its answer, in the way of a terminal turn. */
const char *ask_for_answer(ai_run *run);

#endif
