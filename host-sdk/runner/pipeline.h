/* A pipeline file, checked and with its nodes prepared. docs/pipelines.md has the format. */
#ifndef RUNNER_PIPELINE_H
#define RUNNER_PIPELINE_H

#include "json/json.h"
#include "runner/fault.h"

#include <tenon/host.h>

typedef struct pipeline pipeline;

typedef struct pipeline_options {
    /* It will not be run, so an environment variable that is unset is a value not yet known. */
    bool check_only;
    /* Its runs build and keep every output of every node, for flow_write_report. */
    bool report;
    /* Unless its `ptr` is NULL, the text to take in place of the file's, which need not exist. */
    str draft;
    /* With `check_only` or `leave_servers`: it is returned in spite of errors, to be described. */
    bool keep_faulty;
    /* Unless empty, the real path, ending in "/", of the folder that the files it uses must be in.
     */
    str within;
    /* What is being recorded or replayed, or NULL. It outlives the pipeline. */
    struct recording *recording;
    /* Its MCP servers are not started, and it is not to be run if it has any: see mcp/launch.h. */
    bool leave_servers;
    /* An earlier load of the same files, whose launched servers it uses. That one outlives it. */
    const pipeline *servers_from;
} pipeline_options;

/* Loads a file and those that it uses. Returns NULL if that added an error to `faults`. */
pipeline *pipeline_load(tenon_host *host, const char *path, pipeline_options options,
                        fault_list *faults);

/* After its flows are freed, and before its host is. */
void pipeline_free(pipeline *p);

/* Validates a JSON object of inputs and fills in their defaults. A null for an optional input that
 * cannot be null counts as absent. With `ignore_extra`, so does a member that is no input.
 * Owns:  `p`, until the next call; `*out` may borrow `text`.
 * Fails: TENON_INVALID, with a message that names the input; TENON_LIMIT; TENON_NO_MEMORY. */
tenon_status pipeline_read_inputs(const json **out, pipeline *p, str text, bool ignore_extra,
                                  tenon_error *err);

/* Appends the JSON for plain text that gives one input, read by that input's type.
 * Fails: TENON_INVALID for no such input, or text that is not of its type. */
tenon_status pipeline_write_input(buf *out, const pipeline *p, str name, str text,
                                  tenon_error *err);

/* Appends a JSON Schema for pipeline files that use the host's nodes and providers. */
void pipeline_write_file_schema(buf *out, tenon_host *host);

#endif
