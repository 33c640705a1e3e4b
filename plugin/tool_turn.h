/* A turn in which the model called tools. They run side by side, and their results join the
 * conversation in call order. Whatever is wrong with a call goes back to the model. */
#ifndef PLUGIN_TOOL_TURN_H
#define PLUGIN_TOOL_TURN_H

#include "run.h"

/* Adds the turn to the conversation and starts its calls: see `pending`. */
bool tool_turn_start(ai_run *run, const model_reply *reply);

/* Takes the TAG_TOOL event of the step at `index`. */
bool tool_turn_take_result(ai_run *run, size_t index, const tenon_event *event);

/* The tool that the latest call offered under this name, or NULL. */
host_tool *offered_tool(const ai_run *run, str name);

/* Whether the conversation does not show a call's arguments as the model wrote them. */
bool arguments_were_replaced(const message *result, str written);

#endif
