/* What the protocols share in writing a request. */
#ifndef PROVIDERS_WRITER_H
#define PROVIDERS_WRITER_H

#include "base/table.h"
#include "providers/preset.h"

/* How far the list of messages has got. It is kept from call to call. */
typedef struct list_state {
    size_t written; /* messages */
    size_t turn;    /* the index of the last assistant message */
    bool started;   /* some message has been put in the list, and then: */
    message_role role;
    bool only_text;
} list_state;

typedef struct writer {
    buf *out;
    const model_request *request;
    model_profile profile;
    list_state list;
    const json *echo;  /* of the message being written, or NULL if it has none to send */
    table first_turns; /* under UNIQUE_IDS: from a call's id to the first message with it */
} writer;

static inline bool writer_has(const writer *w, trait which)
{
    return w->profile.traits & which;
}

/* Appends the messages that are not in the list yet. Those before `first_echo` go without echo.
 * Fails: TENON_INVALID for an attachment that the provider cannot take. */
tenon_status writer_add_messages(writer *w, size_t first_echo, tenon_error *err);

/* Starts an item of a list, and appends `text`. */
static inline void writer_item(writer *w, const char *text)
{
    json_write_comma(w->out);
    buf_puts(w->out, text);
}

/* Starts a message with `opening`, which ends inside its list of parts, unless the last message has
 * the same role and can take the parts. */
void writer_open_group(writer *w, message_role role, const char *opening);

/* The last assistant message came from this provider. */
bool writer_owns_turn(const writer *w);
/* The id of a call of the last assistant message, in a form that the provider takes. */
void writer_put_id(writer *w, const char *key, const tool_call *call);
/* A data URL if the attachment is inline. */
void writer_put_url(writer *w, const char *key, const attachment *file);
void writer_put_file_name(writer *w, const attachment *file);
bool attachment_is_pdf(const attachment *file);
/* For protocols that refuse a blank text: the user's text, a stand-in, or nothing if the message
 * has attachments. */
str user_text(const message *m);

/* The definitions as items of the list that is open. */
void writer_add_tools(writer *w);
/* These two write nothing unless the request has one that the model takes. */
void writer_put_temperature(writer *w);
void writer_put_max_tokens(writer *w, const char *key);

/* The members of `object`, which may be NULL, less those named in `except`, which may be too. */
void write_members(buf *out, const json *object, const char *const *except);
/* Name and description, and the schema under `key`. */
void write_function(buf *out, str name, str description, const char *key, str schema);

/* Writes an assistant turn's parts in the places that its echo gives them (see reader.h).
 * `extras` is an object of members that the provider wants back on that part, or NULL. */
typedef struct turn_parts {
    void (*text)(writer *w, str text, const json *extras);
    void (*call)(writer *w, const tool_call *call, const json *extras);
} turn_parts;

void writer_add_turn(writer *w, const message *m, const turn_parts *parts);

/* Merges providerOptions into the members of `body` that start at `from` with a comma.
 * Fails: TENON_NO_MEMORY, TENON_INVALID. */
tenon_status merge_options(buf *body, size_t from, const json *options, tenon_error *err);

#endif
