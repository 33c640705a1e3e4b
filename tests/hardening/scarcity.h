/* Makes malloc, calloc and realloc fail on demand, on the calling thread and in every library. */
#ifndef HARDENING_SCARCITY_H
#define HARDENING_SCARCITY_H

#include <stdbool.h>
#include <stddef.h>

/* After `granted` more allocations one fails, or with `lasting` all do. */
void scarcity_begin(size_t granted, bool lasting);

/* Returns false if there were too few allocations to reach the one that would fail. */
bool scarcity_end(void);

#endif
