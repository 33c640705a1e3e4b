/* One run of a pipeline. Each node starts as soon as those that it waits for have ended. */
#ifndef RUNNER_FLOW_H
#define RUNNER_FLOW_H

#include "runner/approval.h"
#include "runner/failure.h"
#include "runner/pipeline.h"
#include "runner/provenance.h"

typedef struct flow flow;

/* The end of a node that no event tells of: it was skipped, or it is a forEach or a pipeline. */
typedef struct untold_end {
    str node;
    bool skipped;
    const failure *cause; /* or NULL */
    size_t failed_items;  /* that `onError` let pass */
} untold_end;

typedef struct flow_options {
    tenon_group_options group; /* for the group that holds its runs; `size` need not be set */
    /* Called once, from the loop, unless the flow ends inside flow_start. It may free the flow. */
    void (*on_end)(flow *ended, void *user);
    /* A call waits for approval, and goes on waiting until flow_decide. Called from the loop; it
     * may decide or cancel, but not free the flow. Without it, the flow ends as waiting once
     * nothing else in it can go on. */
    void (*on_approval)(flow *waiting, const approval *call, void *user);
    /* Optional, if the pipeline was loaded with `report`: a node has ended or was skipped, and this
     * is its part of the report. It may be called inside flow_start, and may not touch the flow. */
    void (*on_report)(str node, str report, void *user);
    void (*on_untold_end)(const untold_end *end, void *user); /* optional, likewise */
    void *user;
    const traced *given; /* from another pipeline: the text that the inputs were read from */
    const struct oversight *oversight; /* its journal and recording, or NULL; outlives the flow */
    uint64_t row;                      /* 0 outside a batch */
} flow_options;

/* `inputs` comes from pipeline_read_inputs. Only what a later node needs of it is copied.
 * Fails: TENON_NO_MEMORY. */
tenon_status flow_start(flow **out, pipeline *p, const json *inputs, const flow_options *options,
                        tenon_error *err);

bool flow_has_ended(const flow *f);

/* The calls that wait for approval, oldest first; once it has ended as waiting, those that did.
 * Owns: the flow, until the loop's next turn or a decision. */
const approval *flow_approvals(const flow *f);

/* Lets a waiting call run, or tells its model that it was denied. False if no such call waits. */
bool flow_decide(flow *f, str id, bool approved);

/* It ends in "cancelled", once its nodes have told what they spent. */
void flow_cancel(flow *f);

/* One in flight is cancelled, with no call to on_end. */
void flow_free(flow *f);

tenon_usage flow_usage(const flow *f);

/* Once it has ended. Owns: the flow. */
bool flow_is_waiting(const flow *f);        /* it stopped for approval, and has a failure too */
const failure *flow_failure(const flow *f); /* NULL: success */
str flow_outputs(const flow *f);            /* a JSON object; absent after a failure */
traced flow_output(flow *f, str name);      /* only of a pipeline that another uses */

/* Appends the members `status`, `outputs`, `error` or `waiting`, and `usage` to an open object. */
void flow_write_result(buf *out, const flow *f);

/* The same for a run that failed before it could start. */
void flow_write_refusal(buf *out, const failure *cause);

/* Appends the whole report. The pipeline must have been loaded with `report`. */
void flow_write_report(buf *out, const flow *f);

#endif
