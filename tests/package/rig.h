/* Does what a user would at a shell, in a folder outside the checkout. */
#ifndef PACKAGE_RIG_H
#define PACKAGE_RIG_H

#include "support/program.h"
#include "support/server.h"
#include "support/test.h"

/* Runs a bash script in the program's folder, and fails the test if a command in it fails. The
 * script finds the checkout in $SOURCE and the build in $BUILD. */
void shell(program *p, const char *script);

/* Takes the next fenced block of this language off the front of Markdown text. */
bool next_block(str *out, str *markdown, const char *language);

/* Runs the one `sh` block of a page in docs/ that holds `part`. */
void shell_from_manual(program *p, const char *page, const char *part);

/* Starts a scripted provider, and puts its URL in $BASE_URL and its settings in $PROVIDER. */
server *provider_start(const server_reply *replies, size_t count);

/* A model's reply that calls a tool. `arguments` is JSON as it stands inside a JSON string. */
#define CALLS(name, arguments)                                                                     \
    {                                                                                              \
        .body = "{\"choices\":[{\"finish_reason\":\"tool_calls\",\"message\":{\"tool_calls\":"     \
                "[{\"id\":\"1\",\"function\":{\"name\":\"" name "\",\"arguments\":\"" arguments    \
                "\"}}]}}]}"                                                                        \
    }

/* Runs a command that asks ai/chat for an integer `legs`, and must print 8 and nothing else. */
void assert_typed_answer(program *p, const char *command);

#endif
