/* Reading the inputs that may differ from run to run. */
#ifndef PLUGIN_INPUTS_H
#define PLUGIN_INPUTS_H

#include "run.h"

/* Fills in a new run, and starts reading any attached files: see `pending`. */
bool inputs_read(ai_run *run, const str *inputs);

/* Takes the TAG_ATTACHMENT event of the attachment at `index`. */
bool inputs_take_file(ai_run *run, size_t index, const tenon_event *event);

/* Adds a JSON array of messages to the conversation, and its system messages to `*system`. */
tenon_status inputs_add_messages(ai_run *run, str *system, const json *messages, tenon_error *err);

#endif
