/* A request's body, kept from one model call to the next so that each message is written once. */
#ifndef PROVIDERS_BODY_H
#define PROVIDERS_BODY_H

#include "providers/window.h"
#include "providers/writer.h"

/* Start from {0}, and free `text`. */
typedef struct request_body {
    /* The opening and preamble, the messages up to `list_end`, and then the settings. */
    buf text;
    size_t preamble_end;
    size_t list_end; /* 0: nothing can be kept */
    list_state list;
    size_t first_echo; /* the thinking of earlier messages no longer fits its prefix */
    window_watch window;

    /* What it was written for. */
    const provider *provider;
    unsigned revision;
    unsigned traits;
    uint64_t bound_prefix; /* under THINKING_IS_BOUND: a hash of the system text and the tools */
} request_body;

/* Writes the request of `w`, whose `out` is the body's text. */
tenon_status body_write(request_body *b, writer *w, tenon_error *err);

#endif
