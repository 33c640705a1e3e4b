/* A real host with the probe and the stock nodes. Freeing the host frees all that is made here. */
#ifndef HOST_RIG_H
#define HOST_RIG_H

#include "support/fake_host.h"
#include "support/server.h"
#include "support/test.h"

#define TEST_MODULE(name) BUILD_DIR "/tests/modules/" name ".so"
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

typedef struct rig {
    tenon_host *host;
    tenon_scope *scope;
} rig;

/* `folder` is the scope's, or NULL. */
rig rig_new(const char *folder);
/* Adds the provider "p" at a server, with more fields that each start with a comma. */
void rig_provider(rig r, const server *s, const char *fields);
tenon_group *rig_group(rig r, tenon_group_options options);

/* In the texts that these take, ' stands for ". */
tenon_node *rig_node(rig r, const char *type, const char *inputs, ...) PRINTF_LIKE(3);
tenon_run *rig_start(tenon_node *node, tenon_group *group, const char *inputs);
/* Runs a node once, to its end. */
tenon_run *rig_run(rig r, const char *type, const char *inputs, ...) PRINTF_LIKE(3);
void assert_output(const tenon_run *run, const char *port, const char *want);

/* `code` NULL: a success. */
void assert_failure(const char *what, const tenon_failure *got, const char *code, const char *part);

/* Steps the host until the server has had this many requests. */
void rig_await_requests(rig r, server *s, size_t count);

/* The text with " for each ', valid until the next call with the same `store`. */
const char *requote(buf *store, const char *text);

#endif
