/* Reading a reply as the typed answer, and telling the model when it is not one. */
#ifndef PLUGIN_ANSWER_H
#define PLUGIN_ANSWER_H

#include "run.h"

bool is_respond_call(const reply_call *call);

/* What the model gave as its answer: its first call's arguments, or else its text. */
str answer_as_written(const model_reply *reply);

/* Salvages and validates the answer, into the setup's `salvaged`. Fails like salvage. */
tenon_status answer_read(ai_run *run, const model_reply *reply);

/* Adds the reply to the conversation, then the violations in `salvaged` if `say_why`, and asks for
 * the answer. All of it is an aside. */
void answer_ask_again(ai_run *run, const model_reply *reply, bool say_why);

/* Ends the run with the violations in `salvaged`. */
void answer_give_up(ai_run *run, const model_reply *reply);

#endif
