/* The built-in transport: libcurl on the host's loop. */
#ifndef HTTP_POOL_H
#define HTTP_POOL_H

#include <tenon/host.h>

struct pool;
struct transfer;

/* Carries an exchange, and sets its `transfer`. */
void pool_send(tenon_host *host, tenon_exchange *x);
/* Parts a transfer from its exchange, whose body is not read again. Never blocks. With
 * `may_finish`, the rest of the reply is given a moment to arrive, so that the connection stays. */
void pool_cancel(struct transfer *t, bool may_finish);
void pool_free(struct pool *p);

#endif
