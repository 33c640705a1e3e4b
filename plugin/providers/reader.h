/* What the protocols share in reading a reply. */
#ifndef PROVIDERS_READER_H
#define PROVIDERS_READER_H

#include "providers/preset.h"

enum { MAX_CALLS_IN_REPLY = 4096 };

/* How the request asked, which decides what an error can object to. */
typedef struct asking {
    bool tools;
    bool forced;
    bool native;
    uint64_t untold_limit; /* output tokens at which the reply is cut with no word; or 0 */
} asking;

typedef struct call_state {
    uint64_t key; /* what a stream knows the call by */
    buf extra;    /* JSON that goes back on it */
} call_state;

/* Start from {0}, and set the first two members. */
typedef struct reader {
    unsigned traits;
    asking asked;

    model_reply reply;
    call_state *call_states;
    size_t call_capacity;
    size_t state_capacity;
    bool complete;        /* the reply is whole, though its stream may have more to say */
    bool ended;           /* nothing more is of use */
    bool streamed_choice; /* where [DONE] ends a stream: some event held more than usage */
    bool out_of_memory;

    size_t echoed_text; /* how much of the text has its place in the echo */
    size_t echo_end;    /* the echo's length, less any reasoning at its end */
    bool echo_matters;  /* it holds more than the order of text and calls */

    /* For each protocol to use as it says. */
    struct {
        int state;
        size_t position;
        uint64_t cache_writes;
        buf held;
        buf reasoning;
        buf opaque;
    } own;
} reader;

/* Leaves it as it started. */
void reader_reset(reader *r);
bool reader_lacks_memory(const reader *r);

/* NULL, with the reply failed, if there are too many. */
reply_call *reader_add_call(reader *r, uint64_t key);
/* The last one with this key, or NULL. */
reply_call *reader_find_call(reader *r, uint64_t key);
/* Fills in whichever of the two the call lacks. */
void name_call(reply_call *call, const json *id, const json *name);
/* Appends a string's text, or any other value but null as JSON. */
void append_text_or_json(buf *out, const json *value);
/* Later counts replace earlier ones, and an absent one changes nothing. */
void update_count(uint64_t *count, const json *value);

/* Sets the outcome, unless one other than REPLY_COMPLETE is set. `words` may be NULL, and
 * `otherwise` is the reason then. */
void reader_conclude(reader *r, reply_outcome outcome, const json *words, str otherwise);

/* An echo for writer_add_turn is a JSON list of the turn's parts in order. Text and arguments are
 * not copied into it: {"text": LENGTH} and {"call": true} keep their places, and have the members
 * to send back under "with". A part with neither key is sent back as it is.
 * Below, the members are those of `part`, which may be NULL, that `except` does not name. */

/* Keeps a place for the text that has come since the last place. */
void echo_text(reader *r, const json *part, const char *const *except);
void echo_call(reader *r, const json *part, const char *const *except);
/* Between these two, the caller writes the part's members to reply.echo. */
void echo_open_part(reader *r);
void echo_close_part(reader *r, bool is_reasoning);
void echo_part(reader *r, const json *part, bool is_reasoning);
/* A wire's `finish`. Reasoning that nothing follows is left out, as providers refuse it. */
void echo_finish(reader *r);

/* ---- failure.c. Each of these ends the reply. ---- */

void reader_fail(reader *r, const char *code, bool retryable, str reason);
/* Judges an error. `status` is 0 inside a 200; `body` is NULL if `text` is not JSON. */
void reader_classify(reader *r, int status, const json *body, str text);
/* Judges the error that `holder` has, if it has one. */
bool reader_take_error(reader *r, const json *holder);
/* The provider gave up, with this finish reason. */
void reader_fail_finish(reader *r, const json *finish_reason);

#endif
