#ifndef SRC_HOST_H
#define SRC_HOST_H

#include "json/json.h"
#include "src/group.h"
#include "src/module.h"

struct tenon_host {
    loop loop;
    uint32_t allow;
    registry registry;
    list scopes;
    tenon_group root;
    size_t runs_in_flight;
    bool idle; /* no run is in flight */

    tenon_transport transport; /* `send` is NULL unless the embedder replaces HTTP */
    struct pool *pool;         /* made for the first request */
    struct mailbox *mailbox;
    task read_mail;

    /* Scratch memory: what is in it does not last across a call to a node or the embedder. */
    json_doc doc;
    buf path;
};

/* Copies a caller's struct that starts with its size, and zeroes the members that it lacks. NULL
 * gives all zeroes, and a size of 0 is taken as `size`. */
void copy_sized(void *out, size_t size, const void *given);

#endif
