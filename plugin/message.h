/* One message of a conversation, in no provider's form. */
#ifndef PLUGIN_MESSAGE_H
#define PLUGIN_MESSAGE_H

#include "base/str.h"

/* All texts here are plain, not JSON strings, unless they say so. */
typedef struct tool_call {
    str id;          /* not empty, and unique within its turn */
    str name;        /* as the model knows the tool */
    str arguments;   /* always a JSON object, whatever the model wrote */
    bool id_is_ours; /* the provider gave none, or one that could not be kept */
} tool_call;

typedef struct attachment {
    str media_type;
    str base64; /* its bytes; or empty, and then `url` is set */
    str url;
    str name; /* a file name, or empty */
} attachment;

typedef enum message_role { ROLE_USER, ROLE_ASSISTANT, ROLE_TOOL } message_role;

/* An assistant message with calls is followed by one ROLE_TOOL message for each, in call order. */
typedef struct message {
    message_role role;
    str text;

    /* ROLE_USER */
    const attachment *attachments;
    size_t attachment_count;

    /* ROLE_ASSISTANT */
    const tool_call *calls;
    size_t call_count;
    /* What `origin` wants back of this turn, such as reasoning and signatures, in a form that only
     * its wire reads. No other provider is sent it. */
    str echo;
    const struct provider *origin;

    /* ROLE_TOOL */
    const tool_call *answers;
    bool failed;       /* `text` says why */
    bool text_is_json; /* the result was not a string, and `text` is its JSON */

    /* Part of asking for an answer again, which users do not see in `messages`. */
    bool aside;
} message;

#endif
