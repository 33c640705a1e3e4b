/* Providers as the loop sees them: what one can do, and one model call to it. Nothing outside this
 * folder knows a wire protocol or a provider's name. */
#ifndef PROVIDERS_PROVIDER_H
#define PROVIDERS_PROVIDER_H

#include "json/json.h"
#include "message.h"

/* For tenon_module. */
const tenon_provider_type *provider_type_at(size_t index);
extern const char provider_schema[];

typedef struct provider provider;

/* Fails: TENON_INVALID for settings that do not go together; TENON_NO_MEMORY. */
tenon_status provider_open(provider **out, const tenon_provider_info *info, tenon_error *err);
void provider_free(provider *p);
str provider_name(const provider *p);
/* The model that its settings name, or empty. */
str provider_model(const provider *p);

typedef struct abilities {
    bool tools;
    bool force_tool;
    bool native_schema;
    bool native_schema_with_tools;
    /* A native schema may only become a grammar, which the model obeys but never reads. */
    bool native_is_unseen;
    /* A forced model may write prose until its token limit, so `auto` leaves forcing alone. */
    bool prefers_native;
} abilities;

/* `options` is the request's providerOptions or NULL, since thinking changes what a model takes. */
abilities provider_abilities(const provider *p, str model, const json *options);

/* ---- Schemas and tools, made once for each provider ---- */

typedef enum schema_use {
    USE_HOST_TOOL,
    USE_RESPOND_TOOL,
    USE_NATIVE,
} schema_use;

/* A schema in the form that a provider accepts. It may allow more than the original, which is what
 * the answer is checked against; it never rules out a kind of answer that the original needs. */
typedef struct lowered_schema {
    str text;
    bool strict;        /* the provider can be told to enforce it */
    bool wrapped;       /* the value stands in the one member LOWERED_WRAPPER of an object */
    bool nulls_omitted; /* optional members became required, with null for "absent" */
    bool inexpressible; /* USE_NATIVE: the provider's mode cannot say it, so ask another way */
} lowered_schema;

#define LOWERED_WRAPPER "value"

/* `document` is a valid JSON Schema. Fails: TENON_NO_MEMORY, TENON_INVALID_SCHEMA. */
tenon_status provider_lower(lowered_schema *out, arena *memory, const provider *p,
                            const json *document, schema_use use);

typedef struct tool_definition {
    str name; /* fits [A-Za-z_][A-Za-z0-9_-]{0,63} */
    str text; /* from provider_write_tool */
} tool_definition;

void provider_write_tool(buf *out, const provider *p, str name, str description,
                         const lowered_schema *parameters);

/* ---- One model call ---- */

typedef enum tool_choice { CHOICE_AUTO, CHOICE_NONE, CHOICE_REQUIRED, CHOICE_NAMED } tool_choice;

typedef struct model_request {
    const provider *provider;
    str model;
    str system;
    const message *messages;
    size_t message_count;
    /* Goes up whenever messages that were sent before are changed or dropped. */
    unsigned revision;
    const tool_definition *tools;
    size_t tool_count;
    tool_choice choice;
    str chosen_tool;              /* for CHOICE_NAMED */
    const lowered_schema *native; /* for the provider's JSON Schema mode, or NULL */
    str temperature;              /* a JSON number, or absent */
    uint64_t max_tokens;          /* 0: not set */
    const json *options;          /* merged into the body, deeply; or NULL */
    bool stream;
} model_request;

typedef enum reply_outcome {
    REPLY_COMPLETE,
    REPLY_TRUNCATED,
    REPLY_REFUSED,  /* `reason` has the model's or the filter's words */
    REPLY_BAD_CALL, /* the provider threw out the model's call: `text` has what is known of it */
    REPLY_PAUSED,   /* send the turn back and ask again */
    REPLY_FAILED,   /* no reply from the model: see `code` */
} reply_outcome;

typedef struct reply_call {
    buf id;
    buf name;
    buf arguments; /* as the model wrote them: any text */
} reply_call;

/* The way of asking that a provider's 400 objects to. */
typedef enum rejection {
    REJECTS_NOTHING,
    REJECTS_FORCING,
    REJECTS_TOOLS,
    REJECTS_NATIVE,
    REJECTS_NATIVE_WITH_TOOLS,
} rejection;

typedef struct model_reply {
    reply_outcome outcome;
    buf text; /* with no reasoning in it */
    reply_call *calls;
    size_t call_count;
    buf echo;          /* for message.echo */
    tenon_usage usage; /* `calls` is 1 unless it failed; with a cost if the provider has a price */
    buf reason;        /* the provider's own words, for any outcome but the first */

    /* REPLY_FAILED */
    const char *code;
    int status; /* the HTTP status, or what an error inside a 200 stands for; or 0 */
    bool retryable;
    uint32_t wait_ms; /* a wait that the body asks for, or 0 */
    rejection rejects;
} model_reply;

/* A run's model calls, one at a time. It keeps the body from call to call, so a message is written
 * once for as long as the provider, the system text and the revision stay the same. */
typedef struct exchange exchange;

exchange *exchange_new(void);
void exchange_free(exchange *x);

/* Queues the request. Nothing in `request` but the provider is used after this returns.
 * Fails: TENON_INVALID if the provider cannot take it, such as a kind of attachment; or as
 *        tenon_api.http does. */
tenon_status exchange_send(exchange *x, const tenon_api *host, tenon_run *run, uint64_t tag,
                           const model_request *request, tenon_error *err);

/* Takes the TENON_EVENT_DATA or TENON_EVENT_DONE of the request, and returns the reply so far.
 * While data arrives, its text and each call's arguments only grow. After DONE it is whole, and
 * lasts until the next send or event; events after a DONE are a retry's, and start afresh.
 * A failure of the host's (network, timeout, budget) and lack of memory are REPLY_FAILED too. */
const model_reply *exchange_receive(exchange *x, const tenon_event *event);

#endif
