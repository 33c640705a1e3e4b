/* A model and a shop behind one server, and a pipeline that uses them. For ticket N the model calls
 * the tool `refund`, which posts to the shop, and then it answers "done N". */
#ifndef JOURNAL_SHOP_H
#define JOURNAL_SHOP_H

#include "support/program.h"
#include "support/server.h"
#include "support/test.h"

#include <stdatomic.h>

#define SHOP_KEY "sk-model-0123456789abcdefghij"
#define SHOP_TOKEN "shop/token+0123456789"

typedef enum shop_step { STEP_ASK, STEP_REFUND, STEP_ANSWER, STEP_COUNT } shop_step;

typedef struct shop shop;

/* May change the reply that is about to be sent. It runs on the server's threads, one at a time. */
typedef void shop_meddler(server_reply *reply, shop *s, size_t ticket, shop_step step);

struct shop {
    program program;
    server *server;
    atomic_int (*counts)[STEP_COUNT]; /* of requests, by ticket from 1 */
    shop_meddler *_Atomic meddle;
    void *user;
    buf body;
    /* For shop_stall. */
    size_t stall_ticket;
    shop_step stall_step;
};

/* More for the braces of the provider, of the tool and of the agent's inputs; each NULL or starting
 * with a comma. */
typedef struct shop_extras {
    const char *provider;
    const char *tool;
    const char *agent;
} shop_extras;

/* Writes p.yaml and rows.csv, and sets SERVER, MODEL_KEY and SHOP_TOKEN. A model call costs 0.012.
 */
shop *shop_open(size_t tickets, shop_extras extras);
void shop_write_pipeline(const shop *s, shop_extras extras);
void shop_write_rows(const shop *s, size_t tickets);
void shop_close(shop *s);

/* Has the first such request go unanswered. */
void shop_stall(shop *s, size_t ticket, shop_step step);
void shop_await_stall(const shop *s);
void shop_kill(shop *s);

/* `want` is the three counts, such as "1 1 1". */
void assert_counts(const char *what, const shop *s, size_t ticket, const char *want);

/* The text has `count` lines: those of the rows from 1 on, each a success. */
void assert_all_done(const char *what, const buf *lines, size_t count);
size_t count_lines(const buf *text);

/* Copies a file of tests/journal/fixtures into the program's folder. */
void shop_copy_fixture(const shop *s, const char *name);

#endif
