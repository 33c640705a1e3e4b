/* What the graph of a pipeline tells of where values go. */
#ifndef RUNNER_GRAPH_H
#define RUNNER_GRAPH_H

#include "runner/model.h"

/* The input that a node gives back unchanged, as core/value does; else NULL. */
const template *graph_passed_through(const step *node);

#endif
