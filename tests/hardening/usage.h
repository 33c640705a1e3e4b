/* What this process holds. */
#ifndef HARDENING_USAGE_H
#define HARDENING_USAGE_H

#include <stddef.h>

size_t open_descriptors(void);

/* The bytes that malloc has handed out and not got back. */
size_t heap_bytes(void);

#endif
