/* A Chat Completions server on a loopback port that resets, stalls, cuts off and garbles. It is a
 * process of its own, so that none of its memory or descriptors count as the host's.
 *
 * A prompt "run N" has one right answer, {"n":N}. About one reply in five is spoilt, never so that
 * it gives another valid answer, as no client could tell that from the truth. */
#ifndef HARDENING_ROUGH_SERVER_H
#define HARDENING_ROUGH_SERVER_H

#include <sys/types.h>

typedef struct rough_server {
    pid_t pid;
    int port;
} rough_server;

/* It ends with the calling process at the latest. */
rough_server rough_server_start(void);
void rough_server_stop(rough_server s);

#endif
