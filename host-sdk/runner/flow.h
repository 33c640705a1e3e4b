/* One run of a pipeline. Each node starts as soon as those that it waits for have ended. */
#ifndef RUNNER_FLOW_H
#define RUNNER_FLOW_H

#include "runner/failure.h"
#include "runner/pipeline.h"

typedef struct flow flow;

typedef struct flow_options {
    tenon_group_options group; /* for the group that holds its runs; `size` need not be set */
    /* Called once, from the loop, unless the flow ends inside flow_start. It may free the flow. */
    void (*on_end)(flow *ended, void *user);
    void *user;
} flow_options;

/* `inputs` comes from pipeline_read_inputs. Only what a later node needs of it is copied.
 * Fails: TENON_NO_MEMORY. */
tenon_status flow_start(flow **out, pipeline *p, const json *inputs, const flow_options *options,
                        tenon_error *err);

bool flow_has_ended(const flow *f);

/* It ends in "cancelled", once its nodes have told what they spent. */
void flow_cancel(flow *f);

/* One in flight is cancelled, with no call to on_end. */
void flow_free(flow *f);

tenon_usage flow_usage(const flow *f);

/* Once it has ended. Owns: the flow. */
const failure *flow_failure(const flow *f); /* NULL: success */
str flow_outputs(const flow *f);            /* a JSON object; absent after a failure */
str flow_output(const flow *f, str name);   /* only of a pipeline that another uses */

/* Appends the members `status`, `outputs`, `error` and `usage`, to an object that is open. */
void flow_write_result(buf *out, const flow *f);

/* The same for a run that failed before it could start. */
void flow_write_refusal(buf *out, const failure *cause);

/* Appends the whole report. The pipeline must have been loaded with `report`. */
void flow_write_report(buf *out, const flow *f);

#endif
