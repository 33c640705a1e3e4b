/* Plays a scripted run of a real node one turn of the loop at a time, so that a test can upset it
 * at any point. The stage allocates nothing and fails no test until stage_check_logs, so it also
 * works when memory has run out, and on any thread. */
#ifndef HARDENING_STAGE_H
#define HARDENING_STAGE_H

#include "support/server.h"
#include "support/test.h"

#include <tenon/host.h>

#define JSON(...) #__VA_ARGS__

enum { SCRIPT_MAX_REPLIES = 8, STAGE_LOG_BYTES = 96 * 1024 };

typedef struct script {
    const char *name;
    const char *node;
    const char *provider; /* members of its settings */
    const char *inputs;
    server_reply replies[SCRIPT_MAX_REPLIES]; /* `status` and `body` count */
    const char *output;                       /* NULL: the run fails, */
    const char *code;                         /* with this code */
} script;

/* Between them they take each protocol, way of asking and kind of tool. */
extern const script scripts[];
extern const size_t script_count;

/* Lines of JSON. */
typedef struct stage_log {
    size_t count;
    size_t len;
    char text[STAGE_LOG_BYTES];
} stage_log;

typedef struct stage {
    const script *script;
    const char *url;
    uint64_t name;
    size_t cancel_at_event; /* counting from 1; 0 for never */

    tenon_host *host;
    tenon_scope *scope;
    tenon_group *group;
    tenon_node *node;
    tenon_node *helper; /* what the tool "ask" runs */
    tenon_run *run;
    tenon_error error;

    tenon_exchange *exchange; /* while it is being answered */
    str unsent;
    tenon_call *slow_call; /* ends at the next turn */
    tenon_call *asking_call;
    tenon_run *helper_run;
    size_t ends;
    stage_log requests;
    stage_log events;
} stage;

/* Makes a host with the AI modules. With a `url` it talks to that server through libcurl; with
 * NULL the stage answers. After a failure of this or of stage_start, `error` has the cause. */
tenon_status stage_open(stage *s, const script *play, const char *url);
/* Adds the provider and the tools, prepares the node and starts its run. */
tenon_status stage_start(stage *s);
/* False once the run has ended. */
bool stage_turn(stage *s);
void stage_finish(stage *s);
void stage_close(stage *s);

/* Whether the run has ended once, just as the script says. */
bool stage_went_to_script(const stage *s);
/* Fails the test unless every request and event is JSON. */
void stage_check_logs(const stage *s);

/* A server that gives a script's replies, and starts again for each stage. */
typedef struct prompter {
    const script *script;
    server *server;
    size_t next;
    char stage[32]; /* the header by which the last request named its stage */
} prompter;

void prompter_start(prompter *p, const script *play);

static inline str log_text(const stage_log *log)
{
    return (str){log->text, log->len};
}

#endif
