/* From what a model wrote to a valid value, or to the reasons why there is none. A valid value is
 * never touched. An invalid one is mended only where there is exactly one reading and nothing is
 * lost; docs/structured-output.md lists the cases. */
#ifndef SALVAGE_SALVAGE_H
#define SALVAGE_SALVAGE_H

#include "base/table.h"
#include "salvage/fixes.h"
#include "schema/schema.h"

/* What was asked for, and how. */
typedef struct expectation {
    const schema *schema;
    const schema *also;       /* a second schema to pass, or NULL */
    str tool;                 /* the tool whose arguments it is */
    const table *other_tools; /* by name: a call to one is not the value; or NULL */
    str wrapper;              /* the member that the model was told to put it in, or empty */
    bool nulls_expected;      /* the model was told to write null for an absent member */
} expectation;

/* Start from {0}. Using it again reuses its memory. */
typedef struct salvaged {
    str value; /* on success: on one line, in the text that was given or in this struct */
    fixes fixes;
    buf violations; /* after TENON_INVALID: a JSON array of {"path", "message"} */
    bool is_call;   /* the reason is that it calls one of the other tools */

    json_doc doc;
    buf text;
} salvaged;

/* Fails: TENON_INVALID; TENON_LIMIT if it is too large or too costly to judge; TENON_NO_MEMORY. */
tenon_status salvage(salvaged *out, str text, const expectation *want);

/* Sets `violations` to one that concerns the whole answer, and returns TENON_INVALID. */
tenon_status salvage_refuse(salvaged *out, str problem);

/* Whether `text` is a tool call written out, with no prose, and not a value that `answer`
 * describes. If so, appends its parts. */
bool salvage_call(buf *name, buf *arguments, str text, const schema *answer);

void salvaged_free(salvaged *s);

#endif
