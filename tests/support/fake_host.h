/* Runs a node of a real module through libtenon, with scripted replies in place of sockets and with
 * no waits between retries. Link `test_host`.
 *
 *     fake_host *f = fake_host_new("ai_chat");
 *     fake_add_provider(f, "main", "{\"type\":\"openai-compatible\",\"baseUrl\":\"http://x/v1\"}");
 *     fake_add_reply(f, (fake_reply){.body = "..."});
 *     const tenon_failure *failure = fake_run(f, "ai/chat", "{\"input\":\"Hi\"}");
 *     assert_json("output", fake_output(f, "output"), "\"Hello\"");
 *     fake_host_free(f);
 *
 * Texts that are given are copied. A fault in the set-up fails the test. */
#ifndef SUPPORT_FAKE_HOST_H
#define SUPPORT_FAKE_HOST_H

#include "base/str.h"

#include <tenon/host.h>

typedef struct fake_host fake_host;

typedef struct fake_reply {
    int status;          /* default 200 */
    const char *headers; /* lines of "name: value", each ended by \n */
    const char *body;
    size_t split;        /* deliver the body this many bytes at a time, each in its own event */
    const char *failure; /* after the body, fail with this code, such as "network" */
    bool stall;          /* after the body, never end */
} fake_reply;

/* Its texts end in NUL, and last until fake_host_free. */
typedef struct fake_request {
    str method;
    str url;
    str headers; /* a JSON object, names in lower case */
    str body;
} fake_request;

/* `module` is the name of one in the build's module folder, a path, or NULL for all of that
 * folder. Files and processes are allowed, with paths from the working directory. */
fake_host *fake_host_new(const char *module);
void fake_host_free(fake_host *f);

void fake_add_provider(fake_host *f, const char *name, const char *settings);
/* A tool that always returns `result`, or fails with "it broke" if that is NULL. */
void fake_add_tool(fake_host *f, const char *name, const char *parameters, const char *result);
/* Requests take the replies in order. A request with none left fails the test. */
void fake_add_reply(fake_host *f, fake_reply reply);

/* Prepares a node with `inputs`, runs it to its end and returns its failure, or NULL. A fault that
 * preparing finds is a failure too, whose message starts with its path. The result lasts until the
 * next run; requests, tool calls and events add up. */
const tenon_failure *fake_run(fake_host *f, const char *type, const char *inputs);
/* Runs the same prepared node again, with more inputs or NULL. */
const tenon_failure *fake_run_again(fake_host *f, const char *inputs);
/* Cancels the run on the first progress event with this name. */
void fake_cancel_on(fake_host *f, const char *event);

str fake_output(const fake_host *f, const char *port);
size_t fake_request_count(const fake_host *f);
const fake_request *fake_request_at(const fake_host *f, size_t index);
/* A JSON array of {"tool", "arguments"}, for the tools of fake_add_tool. */
str fake_tool_calls(fake_host *f);
/* A JSON array of the events with this name, or of all for NULL. Each has its fields, and `event`
 * and `node`. */
str fake_events(fake_host *f, const char *event);

/* For what the functions above do not cover, such as a tool of the test's own. */
tenon_host *fake_real_host(const fake_host *f);
tenon_scope *fake_scope(const fake_host *f);
tenon_node *fake_node(const fake_host *f);

#endif
