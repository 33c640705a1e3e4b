/* A scripted Chat Completions model behind the fake host. To spare escapes, ^ stands for a double
 * quote in every text given here, and ` for an escaped one. */
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include "support/fake_host.h"
#include "support/test.h"

#define COUNT_FIELD "^outputSchema^:[{^name^:^n^,^type^:^int^,^required^:true}]"

const char *q(const char *text);

/* Both AI modules and a provider "main", with `more` settings such as ",^maxRetries^:0". */
fake_host *model_new(const char *more);
void model_add_provider(fake_host *f, const char *name, const char *more);

void model_says(fake_host *f, const char *text);
/* Names and arguments in turn, then NULL. */
void model_calls(fake_host *f, ...);
void model_fails(fake_host *f, int status, const char *message);

/* `inputs` are members, without the braces. */
void expect_output(fake_host *f, const char *type, const char *inputs, const char *output);
const tenon_failure *expect_failure(fake_host *f, const char *type, const char *inputs,
                                    const char *code);

/* `want` NULL: there is no such part. */
void expect_sent(fake_host *f, size_t request, const char *pointer, const char *want);
void expect_port(fake_host *f, const char *port, const char *pointer, const char *want);
bool was_sent(fake_host *f, size_t request, const char *words);
/* The names of the tools in a request, with a space after each. */
void expect_tools(fake_host *f, size_t request, const char *names);

#endif
