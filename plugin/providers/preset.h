/* What is known of each kind of provider and of its models. Code asks for a trait, never a name. */
#ifndef PROVIDERS_PRESET_H
#define PROVIDERS_PRESET_H

#include "json/names.h"
#include "providers/provider.h"

typedef struct wire wire;
typedef struct dialect dialect;

typedef enum trait {
    CAN_TOOLS = 1 << 0,
    CAN_FORCE = 1 << 1,
    CAN_NATIVE = 1 << 2,
    CAN_BOTH = 1 << 3, /* a native schema beside tools */

    /* Thinking. providerOptions switch it on and off. */
    THINKS = 1 << 4,
    NEVER_THINKS = 1 << 5,
    THINKING_BARS_FORCE = 1 << 6,
    THINKING_BARS_TOOLS = 1 << 7,
    THINKING_BARS_TEMPERATURE = 1 << 8,
    THINKING_IS_BOUND = 1 << 9, /* to the system text, tools and messages that came before it */

    /* Tool choice. */
    FORCES_BY_NAME_ONLY = 1 << 10,
    IGNORES_NAMED_CHOICE = 1 << 11,
    IGNORES_CHOICE_NONE = 1 << 12,
    STRICT_TOOLS = 1 << 13, /* it can enforce the respond tool's schema */

    /* The conversation. */
    NINE_LETTER_IDS = 1 << 14,
    UNIQUE_IDS = 1 << 15, /* across turns */
    ALTERNATING_ROLES = 1 << 16,
    NO_USER_AFTER_TOOL = 1 << 17,
    ECHO_REASONING_CONTENT = 1 << 18,
    ECHO_REASONING_DETAILS = 1 << 19,

    /* Attachments. */
    NO_PDF = 1 << 20,
    PDF_BY_URL = 1 << 21,
    PDF_AS_DOCUMENT_URL = 1 << 22,
    INLINE_IMAGES_ONLY = 1 << 23,

    /* The rest of a request and its reply. */
    NO_TEMPERATURE = 1 << 24,
    ASK_FOR_CACHE = 1 << 25,
    ASK_FOR_EXACT_ROUTE = 1 << 26,
    STREAMS_USAGE_UNASKED = 1 << 27,
    NATIVE_CANNOT_STREAM = 1 << 28,
    REASONING_COUNTED_APART = 1 << 29,
    NO_NULL_CONTENT = 1 << 30,
} trait;

/* Amends a preset for some models. Every row that fits applies, in order. */
typedef struct model_rule {
    /* Names with a space between them. One fits if it is found in the model's name as whole words,
     * with "." the same as "-". NULL fits every model. */
    const char *models;
    const wire *only_on; /* NULL: on every protocol */
    unsigned set;
    unsigned clear;
    uint32_t output_ceiling; /* in tokens; 0: as before */
    const dialect *native;   /* NULL: as before */
} model_rule;

typedef struct rule_list {
    const model_rule *rows;
    size_t count;
} rule_list;

typedef struct preset {
    tenon_provider_type type;
    const wire *wire;
    unsigned traits;
    bool native_is_unseen;
    bool drops_excess_input;   /* silently */
    bool never_incomplete;     /* on Responses, a reply that the limit cut off is "completed" */
    bool forcing_allows_prose; /* before the call, and gives the model no way to stop */
    rule_list rules[3];
    /* NULL in each of these: what is usual on the protocol. */
    const dialect *native;
    const dialect *tools;
    const char *key_header;
    const char *limit_field;     /* Chat Completions */
    const char *required_choice; /* Chat Completions */
} preset;

/* Both give NULL for an unknown name. */
const preset *preset_find(const json *type);
const wire *wire_find(const json *protocol);

typedef struct model_profile {
    unsigned traits;
    uint32_t output_ceiling; /* 0: unknown */
    const dialect *native;
} model_profile;

struct provider {
    const preset *preset;
    const wire *wire;
    str name;
    str model;
    model_profile profile; /* of `model` */
    unsigned granted;      /* by `capabilities` */
    unsigned denied;
    bool priced;
    double input_price;
    double cached_price;
    double output_price;
    arena memory;
};

/* The traits that hold for one request, with thinking and `capabilities` taken into account. */
model_profile provider_profile(const provider *p, str model, const json *options);

#endif
