#include "src/http/gate.h"

#include <math.h>

#define MINUTE_MS 60000.0
#define FIRST_PAUSE_MS 50.0
#define USUAL_TOKENS_PER_BYTE 0.25

/* Timers are whole milliseconds and fire late. This much lateness is made up for. */
#define SLACK_MS 2.0

static double now(const gate *g)
{
    return (double)uv_now(g->loop->uv);
}

static double wait_left(const gate *g)
{
    return fmax(fmax(g->request_due, g->tokens_due), g->pause_end) - now(g);
}

static bool has_room(const gate *g)
{
    return !g->max_inside || g->inside < g->max_inside;
}

static void book(const gate *g, double *due, double amount, double per_minute)
{
    if (per_minute > 0)
        *due = fmax(*due, now(g) - SLACK_MS) + amount * MINUTE_MS / per_minute;
}

static void admit(gate *g, ticket *t)
{
    double rate = g->tokens_per_byte > 0 ? g->tokens_per_byte : USUAL_TOKENS_PER_BYTE;
    double estimate = t->estimate = (double)t->bytes * rate;
    t->inside = true;
    g->inside++;
    if (t->admit(t, true)) {
        book(g, &g->request_due, 1, g->requests_per_minute);
        book(g, &g->tokens_due, estimate, g->tokens_per_minute);
    }
}

static void admit_waiting(task *self)
{
    gate *g = OWNER(self, gate, task);
    while (g->waiting.first && has_room(g)) {
        double wait = fmin(ceil(wait_left(g)), MINUTE_MS);
        if (wait > 0 && timer_start(&g->timer, g->loop, &g->task, (uint64_t)wait))
            return;
        ticket *t = OWNER(list_shift(&g->waiting), ticket, link);
        if (wait > 0)
            t->admit(t, false);
        else
            admit(g, t);
    }
}

static void look_again(gate *g)
{
    g->task.run = admit_waiting;
    if (g->waiting.first)
        task_queue(g->loop, &g->task);
}

void gate_enter(gate *g, ticket *t, bool urgent)
{
    if (!g->waiting.first && has_room(g) && wait_left(g) <= 0) {
        admit(g, t);
        return;
    }
    (urgent ? list_prepend : list_append)(&g->waiting, &t->link);
    look_again(g);
}

void gate_leave(gate *g, ticket *t)
{
    list_remove(&t->link);
    if (!t->inside)
        return;
    t->inside = false;
    g->inside--;
    look_again(g);
}

void gate_charge(gate *g, ticket *t, double tokens)
{
    if (g->tokens_per_minute <= 0 || tokens <= 0 || !t->bytes)
        return;
    g->tokens_due += (tokens - t->estimate) * MINUTE_MS / g->tokens_per_minute;
    t->estimate = 0;
    double seen = tokens / (double)t->bytes;
    g->tokens_per_byte = g->tokens_per_byte > 0 ? 0.75 * g->tokens_per_byte + 0.25 * seen : seen;
    look_again(g);
}

void gate_note_answer(gate *g)
{
    g->refusals = 0;
}

uint64_t gate_note_refusal(gate *g, uint64_t wait_ms, bool is_guess)
{
    if (!g->refusals)
        g->refused_since = now(g);
    /* Requests that were in flight together are refused together, and count once. */
    if (!g->refusals || now(g) >= g->pause_end)
        g->refusals++;
    double pause = (double)wait_ms;
    if (is_guess)
        pause = fmin(pause, FIRST_PAUSE_MS * exp2(g->refusals - 1));
    g->pause_end = fmax(g->pause_end, now(g) + pause);
    return (uint64_t)(now(g) - g->refused_since);
}

void gate_close(gate *g)
{
    timer_free(&g->timer);
    task_cancel(&g->task);
}
