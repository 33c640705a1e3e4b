/* The text_delta and partial_output events of a streamed reply. */
#ifndef PLUGIN_PREVIEW_H
#define PLUGIN_PREVIEW_H

#include "run.h"

/* Emits what is new in the reply so far. */
void preview_update(ai_run *run, const model_reply *reply);

/* Ends the preview of a reply. Unless it `stands` as the answer, listeners are told to forget it.
 */
void preview_end(ai_run *run, bool stands);

#endif
