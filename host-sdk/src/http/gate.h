/* Holds a provider's requests back, in order, to its limits. Rates are kept by spacing requests
 * evenly, since servers count over windows much shorter than the minute that they advertise. */
#ifndef HTTP_GATE_H
#define HTTP_GATE_H

#include "src/loop.h"

typedef struct ticket {
    list_link link;
    size_t bytes;    /* of the request's body */
    double estimate; /* the tokens that were set aside for it */
    bool inside;
    /* `ok` is false if memory ran out. Returns whether a request went out. */
    bool (*admit)(struct ticket *t, bool ok);
} ticket;

/* Zero it, then set `loop` and the limits; 0 is no limit. */
typedef struct gate {
    loop *loop;
    uint64_t max_inside;
    double requests_per_minute;
    double tokens_per_minute;

    uint64_t inside;
    list waiting;
    task task;
    timer *timer;
    double tokens_per_byte; /* 0 until a reply has told */
    /* In the loop's milliseconds: no request goes out before any of these. */
    double request_due;
    double tokens_due;
    double pause_end;
    uint32_t refusals;    /* rounds of 429s since the last answer */
    double refused_since; /* the first of them */
} gate;

/* The ticket is admitted now or later. One that is `urgent` goes ahead of those that wait. */
void gate_enter(gate *g, ticket *t, bool urgent);
/* Gives up its place, inside or in the queue, if it has one. */
void gate_leave(gate *g, ticket *t);
/* Corrects a ticket's estimate with what the request really took. */
void gate_charge(gate *g, ticket *t, double tokens);
/* The provider has answered a request, or has refused one with a 429. A refusal holds every request
 * back for `wait_ms`, or for less while that is only a guess and other requests get through. It
 * returns for how long the provider has done nothing but refuse. */
void gate_note_answer(gate *g);
uint64_t gate_note_refusal(gate *g, uint64_t wait_ms, bool is_guess);
void gate_close(gate *g);

#endif
