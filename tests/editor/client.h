/* Starts `tenon serve` on the folder "served" of a temporary folder, and calls it. */
#ifndef EDITOR_CLIENT_H
#define EDITOR_CLIENT_H

#include "support/program.h"
#include "support/test.h"

typedef struct client {
    program program;
    unsigned port;
    char token[33];
    /* The last reply. */
    int status;
    buf reply;
    str body;
    arena memory;
} client;

client client_start(void);
/* Fails the test unless the server ends cleanly, which under ASan means with no leak. */
void client_stop(client *c);

/* Sends a request and returns its socket. `headers` NULL: the right Host and token. */
int client_send(const client *c, const char *method, const char *target, const char *headers,
                const char *body);
/* Reads on, until the reply holds `part`. */
void client_await(client *c, int socket, buf *so_far, const char *part);
/* Reads the rest of a reply into `c`, closes the socket and frees `so_far`. Returns the status. */
int client_finish(client *c, int socket, buf *so_far);

int client_call(client *c, const char *method, const char *target, const char *body);

/* A body with the path "p.yaml", the text, and `more`, which is JSON members or "". */
const char *client_draft(client *c, const char *text, const char *more);

/* These read and save "p.yaml". `revision` is NULL for a new file. */
int client_read(client *c);
int client_save(client *c, const char *text, const char *revision);
void client_assert_file(client *c, const char *name, const char *want);

/* The string at a JSON Pointer in the last reply. It lasts until client_stop. */
const char *client_string(client *c, const char *pointer);

/* The data of the last event in the last reply. */
str client_last_event(const client *c);

#endif
