/* The loop behind ai/chat and ai/agent, as the functions of a tenon_node_type. */
#ifndef PLUGIN_STRUCTURED_H
#define PLUGIN_STRUCTURED_H

#include "ports.h"
#include "setup.h"

void structured_start(void **state, void *prepared, const tenon_api *host, tenon_run *handle,
                      const tenon_str *inputs);
void structured_on_event(void *state, const tenon_event *event);
void structured_destroy(void *state);

#endif
