/* One run of an AI node: its state, and the ways it can end. */
#ifndef PLUGIN_RUN_H
#define PLUGIN_RUN_H

#include "conversation.h"
#include "setup.h"

/* An operation's tag is its kind, plus an index times TAG_KINDS. */
enum { TAG_MODEL, TAG_TOOL, TAG_ATTACHMENT, TAG_BEFORE_TURN, TAG_BEFORE_STEP, TAG_KINDS };

typedef enum answer_way {
    WAY_TEXT,    /* no schema goes with this turn */
    WAY_FORCED,  /* the respond tool, and some tool must be called */
    WAY_OFFERED, /* the respond tool, which the model may ignore */
    WAY_NATIVE,
    WAY_PROMPT,
} answer_way;

/* How the latest model call asked. */
typedef struct asked {
    answer_way way;
    bool with_tools; /* the host's; a turn with none is terminal */
    bool forcing;
    const lowered_schema *lowered; /* NULL if the schema went as it is, or not at all */
} asked;

/* One call to a host tool. All but `tool` and `error` are JSON. */
typedef struct step {
    str tool, arguments, result, error, repairs;
    size_t message; /* its result's place in the conversation, while it is pending */
} step;

typedef struct ai_run {
    setup *setup;
    tenon_run *handle;
    arena memory; /* its `failed` stands for the whole run */
    conversation conversation;
    conversation *stand_in; /* what beforeStep gave for the next call alone, or NULL */
    exchange *exchange;
    route *route;
    str earlier_failures; /* of the routes before it, in words */
    size_t pending;       /* tool calls or attachments */

    turn_settings turn;     /* the inputs, and what beforeTurn made of them */
    turn_settings step;     /* those, and what beforeStep made of them */
    signature *answer;      /* the schema that the model is given, or NULL */
    signature *hook_answer; /* from beforeTurn; it is `answer` too unless outputSchema is set */
    attachment *attachments;
    str temperature;
    uint64_t max_tokens, max_repairs, max_result_bytes;
    bool stream;

    asked asked;
    uint64_t iterations, repair_calls;
    bool wrapping_up;     /* every turn from now on is terminal */
    bool forced_at_limit; /* that is because the iterations ran out */
    bool stepped_down;    /* on this route */

    struct context *context; /* NULL without maxContextTokens */
    struct preview *preview; /* NULL unless a stream is watched */
    step *steps;
    size_t step_count, step_capacity;
    buf repairs; /* items of a JSON array */
} ai_run;

/* The conversation that the next call sends. */
static inline conversation *run_shown(ai_run *run)
{
    return run->stand_in ? run->stand_in : &run->conversation;
}

/* A function that returns bool and takes a run returns false once it has ended that run. */

/* `output` is JSON. `text` is what `messages` shows as the last turn. */
void run_succeed(ai_run *run, str output, str text);

/* `details` is a JSON object, or absent. Always false. */
bool run_fail(ai_run *run, const char *code, bool retryable, str details, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

/* True for TENON_OK, unless memory ran out earlier. Otherwise it fails the run, with `err` placed
 * in `source`, such as an input's name. */
bool run_check(ai_run *run, tenon_status status, const char *source, const tenon_error *err);

/* Whether a failure is about the run itself, so that no model or other provider can make it good.
 */
bool failure_ends_run(const char *code);

/* Sets every port but `output`. A run that fails or is stopped has these too. */
void run_report(ai_run *run, str last_turn);

/* Appends the `steps` port. */
void run_write_steps(buf *out, const ai_run *run);

/* Starts an event's fields in the scratch text; NULL if nobody listens. */
buf *run_event(ai_run *run);
void run_emit(ai_run *run, const char *event, buf *fields);

#endif
