/* Whether a provider's request is sent again, and after how long. */
#include "src/http/request.h"

#include <curl/curl.h>
#include <math.h>
#include <time.h>

enum { FIRST_BACKOFF_MS = 500, LONGEST_BACKOFF_MS = 8000, LONGEST_WAIT_MS = 120 * 1000 };

/* However patient its group, as a request that is too large for a limit is refused for ever. */
enum { MOST_ATTEMPTS = 100 };

/* A number such as 2 or 1.5; negative for anything else. */
static double read_decimal(str text)
{
    double number = 0, unit = 1;
    bool fraction = false;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '.' && !fraction && text.len > 1)
            fraction = true;
        else if (!is_digit(c))
            return -1;
        else if (fraction)
            number += (c - '0') * (unit /= 10);
        else
            number = number * 10 + (c - '0');
    }
    return text.len ? number : -1;
}

/* In milliseconds; negative if the server did not say. */
static double asked_wait(const reply *r)
{
    double ms = read_decimal(reply_header(r, "retry-after-ms"));
    if (ms >= 0)
        return ms;
    str text = reply_header(r, "retry-after");
    double seconds = read_decimal(text);
    if (seconds >= 0 || !text.len)
        return seconds * 1000;
    time_t date = curl_getdate(text.ptr, NULL);
    return date < 0 ? -1 : difftime(date, time(NULL)) * 1000;
}

/* Up to a quarter is taken off, so that runs that failed together do not return together. */
static double backoff(uint32_t retries)
{
    double full = fmin(ldexp(FIRST_BACKOFF_MS, retries < 8 ? (int)retries : 8), LONGEST_BACKOFF_MS);
    uint64_t clock = uv_hrtime();
    uint64_t noise = str_hash((str){(const char *)&clock, sizeof clock}) % 1000;
    return full * (1 - (double)noise / 4000);
}

static void emit_retry(tenon_exchange *x, const char *reason, uint64_t wait_ms)
{
    buf fields = {0};
    buf_putc(&fields, '{');
    json_put_string(&fields, "reason", str_of(reason));
    json_put_uint(&fields, "attempt", x->attempts);
    json_put_raw(&fields, "wait", str_of(seconds_of(wait_ms).text));
    run_emit(x->op.run, "retry", &fields);
}

tenon_status request_retry(tenon_run *run, const char *reason, uint32_t hint_ms)
{
    tenon_exchange *x = request_current(run, TENON_EVENT_DONE);
    if (!run_is_live(run))
        return TENON_ENDED;
    if (x && request_was_answered(x))
        return TENON_LIMIT;
    if (!x || !x->provider || !x->route || !x->op.done)
        return TENON_INVALID;
    double wait = asked_wait(&x->reply);
    bool is_guess = wait < 0 && !hint_ms;
    if (wait < 0)
        wait = hint_ms ? hint_ms : backoff(x->attempts);
    if (wait > LONGEST_WAIT_MS || str_is(reply_header(&x->reply, "x-should-retry"), "false"))
        return TENON_LIMIT;

    uint64_t wait_ms = (uint64_t)llround(wait);
    bool waits = !(run->group.host->transport.flags & TENON_TRANSPORT_NO_WAITS);
    /* The loop's clock counts whole milliseconds, so one more keeps a wait from being short. */
    x->wait_ms = waits && wait_ms ? wait_ms + 1 : 0;
    bool is_free = false;
    if (x->op.status == 429 || str_is(str_of(reason), "rate_limited")) {
        uv_update_time(op_loop(&x->op)->uv);
        uint64_t refused_ms = gate_note_refusal(&x->provider->gate, x->wait_ms, is_guess);
        is_free = refused_ms < run->group.patience_ms && x->attempts < MOST_ATTEMPTS;
    }
    if (!is_free && x->retries >= x->provider->max_retries)
        return TENON_LIMIT;
    x->retries += !is_free;
    x->attempts++;
    op_repeat(&x->op);
    if (run->group.observed)
        emit_retry(x, reason, wait_ms);
    return TENON_OK;
}
