/* Finding the one JSON value in a text that is not JSON. */
#ifndef SALVAGE_EXTRACT_H
#define SALVAGE_EXTRACT_H

#include "salvage/fixes.h"
#include "schema/schema.h"

typedef struct extraction {
    buf value;      /* strict JSON, on success */
    buf problem;    /* else why there is none, reading on from "the answer" */
    str callee;     /* the name in `name(VALUE)` or `<function=name>VALUE`, in the text; or empty */
    str lead;       /* all the text before it */
    bool has_prose; /* words stand around it, with no tag that marks it as a call */
    bool has_call_tag;   /* such as <tool_call> */
    bool is_tagged_call; /* as in `<function=callee>VALUE` */
} extraction;

/* `root` says which brackets can be the answer; NULL for objects. Takes time linear in the text.
 * Fails: TENON_INVALID unless there is exactly one reading; TENON_LIMIT; TENON_NO_MEMORY. */
tenon_status extract_value(extraction *out, fixes *list, str text, const schema *root);

void extraction_free(extraction *found);

#endif
