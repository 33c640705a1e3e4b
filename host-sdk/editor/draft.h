/* A pipeline that a call names: the body's `text` with its keys put back, or else the file's. A
 * function that returns false has refused the call. */
#ifndef EDITOR_DRAFT_H
#define EDITOR_DRAFT_H

#include "editor/api.h"

typedef struct draft {
    str path; /* as given, with a NUL after it */
    buf real_path;
    buf text;
} draft;

/* Start from {0}, and free it whatever this returns. It learns the keys of a file, but not those of
 * a `text`, which may be half typed. */
bool draft_read(draft *out, api_call *call);
void draft_free(draft *d);

/* Loads it to be described, faults and all. NULL only if memory ran out. */
pipeline *draft_check(const draft *d, const api *a, fault_list *faults);

bool learn_keys(api_call *call, str text);
/* Those of the files that a pipeline uses. */
bool learn_used_keys(api_call *call, const pipeline *p);

#endif
