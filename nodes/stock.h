/* What the stock nodes share. */
#ifndef NODES_STOCK_H
#define NODES_STOCK_H

#include "base/error.h"
#include "json/json.h"
#include "json/secrets.h"

/* Defines the entry of a module with one node type. */
#define STOCK_MODULE(type)                                                                         \
    static const tenon_node_type *const module_nodes[] = {&(type)};                                \
    const tenon_module tenon_module_entry = {                                                      \
        .abi = TENON_ABI, .size = sizeof(tenon_module), .nodes = module_nodes, .node_count = 1}

#define TIMEOUT_SCHEMA "{\"type\":\"number\",\"exclusiveMinimum\":0,\"maximum\":10000000}"

/* The start of every stock node's state. */
typedef struct stock {
    const tenon_api *host;
    tenon_run *run;
    arena memory;
    secrets sent;
} stock;

/* Makes a zeroed state of `size` bytes. If memory ran out, fails the run and returns NULL. */
void *stock_start(void **state, size_t size, const tenon_api *host, tenon_run *run);
void stock_destroy(void *state);

/* For `prepare`: stores an extension in `prepared`, or says that the host withholds `what`. */
tenon_status stock_need(void **prepared, const tenon_api *host, tenon_node *node,
                        const char *extension, const char *what, tenon_error *err);

/* These keep what they return in the state, and note there if memory ran out. */
const json *stock_input(stock *s, str input); /* NULL if it is absent */
str stock_string(stock *s, str input, const char *fallback);
str stock_keep(stock *s, buf *text); /* frees `text` */

/* Applies an input of TIMEOUT_SCHEMA, if it is there. */
void stock_limit_time(stock *s, str input);
/* A string's text, or any other value's JSON. */
str stock_as_text(stock *s, const json *value);

/* Notes the members of an object whose names suggest a secret. */
void stock_note_secrets(stock *s, const json *object);
/* What was said of a failure, with those secrets blanked. */
str stock_blank(stock *s, str said);

/* To end a message with: a colon and the text on one line, or nothing if it is blank. */
str stock_quote(stock *s, str text);

/* Appends bytes as a JSON value, by a format: "text", "json" or "base64". A byte order mark decides
 * the encoding, and else `charset`, and else it is UTF-8. On failure nothing is appended, and the
 * message in `err` reads on from the name of the bytes: "is not JSON: ...". */
tenon_status stock_decode(buf *out, str bytes, str format, const char *charset, tenon_error *err);

/* Sets an output, and frees `value`. */
void stock_output(stock *s, size_t port, buf *value);

/* These end the run; in "out of memory" if that happened at any point. `details` may be empty. */
void stock_succeed(stock *s);
void stock_fail(stock *s, const char *code, bool retryable, str details, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

/* Whether memory has lasted so far. If not, this ends the run. */
bool stock_ready(stock *s);
/* Ends the run unless an operation was queued. */
void stock_queued(stock *s, tenon_status status);
/* Whether an event brings a result. If not, the run is over. */
bool stock_has_result(stock *s, const tenon_event *event);

#endif
