#include "runner/journal/overseer.h"

#include "base/utf8.h"
#include "runner/task.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SHOWN_BYTES = 200 };

/* An operation, from its beginning to its end. */
typedef struct watched {
    approval call;          /* first, so that `call.next` leads to the next that waits */
    struct watched *before; /* among those that wait */
    arena memory;
    tenon_operation *operation;
    tenon_operation_info info; /* its texts last only while it is held */
    basis *asker;
    uint64_t order;
    deed deed;
    int64_t entry;
    bool waits;
    bool denied;
    bool for_journal;
    bool for_recording;
} watched;

static const oversight nothing_shared;

static void watched_free(watched *w)
{
    deed_free(&w->deed);
    arena_free(&w->memory);
    free(w);
}

static void refuse(tenon_operation *operation, const char *code, const char *message)
{
    tenon_failure cause = {sizeof cause, .code = code, .message = str_of(message)};
    tenon_operation_answer(operation, &(tenon_outcome){.failure = &cause});
}

/* ---- Finding an outcome ---- */

/* Returns whether `*out` is the answer. */
static bool consult_journal(deed_result *out, journal *j, watched *w)
{
    const deed *d = &w->deed;
    str target = utf8_cut(buf_str(&d->target), SHOWN_BYTES);
    journal_finding finding = journal_find(out, &w->entry, j, d);
    if (finding == JOURNAL_DIFFERS)
        result_fail(out, "replay_mismatch",
                    "%.*s has already made this call with other values, so it does not make "
                    "another: %.*s",
                    STR_ARG(buf_str(&d->path)), STR_ARG(target));
    else if (finding == JOURNAL_IN_FLIGHT && !d->repeatable)
        result_fail(out, "interrupted",
                    "an earlier process stopped during %.*s, which may have taken effect; if it is "
                    "safe to repeat, give its tool or node `idempotent: true` and resume",
                    STR_ARG(target));
    else if (finding != JOURNAL_ENDED)
        w->for_journal = true;
    if (w->for_journal && !d->repeatable)
        w->entry = journal_begin(j, d);
    /* Whatever led to this request is safe before the request goes out. */
    if (w->for_journal && !journal_commit(j))
        result_fail(out, "internal", "%s", journal_problem(j));
    return !w->for_journal || journal_problem(j);
}

static void carry_out(const overseer *o, watched *w)
{
    const oversight *shared = o->shared;
    /* A replay reads the files of today, so that it notices a changed prompt. */
    recording *r = w->info.kind == TENON_OPERATION_FILE ? NULL : shared->recording;
    if (w->info.tool_flags & TENON_TOOL_COMPOSED || (!shared->journal && !r)) {
        tenon_operation_perform(w->operation);
        return;
    }
    if (!deed_describe(&w->deed, o->row, &w->info, &shared->secrets)) {
        refuse(w->operation, "internal", "out of memory");
        return;
    }
    w->deed.basis = basis_digest(w->asker, &w->deed);
    deed_result known = {0};
    bool answered = shared->journal && consult_journal(&known, shared->journal, w);
    w->for_recording = r && !recording_replays(r);
    if (!answered && recording_replays(r)) {
        result_free(&known);
        recording_find(&known, r, &w->deed);
        answered = true;
    }
    if (answered)
        result_answer(w->operation, &known, &shared->secrets);
    else
        tenon_operation_perform(w->operation);
    result_free(&known);
}

/* ---- Approval ---- */

static void join(overseer *o, watched *before, watched *after)
{
    if (before)
        before->call.next = after ? &after->call : NULL;
    else
        o->waiting = after;
    *(after ? &after->before : &o->last_waiting) = before;
}

static void stop_waiting(overseer *o, watched *w)
{
    join(o, w->before, (watched *)w->call.next);
    w->waits = false;
}

static void start_waiting(overseer *o, watched *w)
{
    join(o, o->last_waiting, w);
    join(o, w, NULL);
    w->waits = true;
}

static void obey(overseer *o, watched *w, verdict v)
{
    if (o->shared->journal)
        journal_put_verdict(o->shared->journal, w->call.id, v);
    if (v == VERDICT_NONE)
        return;
    stop_waiting(o, w);
    w->denied = v == VERDICT_DENIED;
    if (!w->denied)
        carry_out(o, w);
    else
        refuse(w->operation, "tool_error", "the user denied this call, so it did not run");
}

/* The id stands for these very arguments in this very place, so it approves nothing else. */
static bool describe_call(const overseer *o, watched *w)
{
    const tenon_operation_info *info = &w->info;
    buf text = {0};
    buf_printf(&text, "%" PRIu64 "/%.*s/%" PRIu32 "/%.*s/", o->row, STR_ARG(info->path),
               info->number, STR_ARG(info->target));
    mask_text(&text, &o->shared->secrets, info->body);
    uint64_t digest = str_hash(buf_str(&text));
    text.len = 0;
    buf_printf(&text, "%016" PRIx64, digest);
    w->call = (approval){
        .id = arena_copy(&w->memory, buf_str(&text)),
        .node = arena_copy(&w->memory, info->path),
        .tool = arena_copy(&w->memory, info->target),
        .arguments = arena_copy(&w->memory, info->body),
    };
    bool failed = text.failed || w->memory.failed;
    buf_free(&text);
    return !failed;
}

static void seek_approval(overseer *o, watched *w)
{
    const oversight *shared = o->shared;
    if (!describe_call(o, w)) {
        refuse(w->operation, "internal", "out of memory");
        return;
    }
    verdict v = VERDICT_NONE;
    if (shared->journal)
        journal_get_verdict(&v, shared->journal, w->call.id);
    if (v == VERDICT_NONE && shared->decide)
        v = shared->decide(&w->call, false, shared->user);
    start_waiting(o, w);
    obey(o, w, v);
    if (w->waits && o->on_wait)
        o->on_wait(&w->call, o->user);
}

static void stalled(void *user)
{
    overseer *o = user;
    const oversight *shared = o->shared;
    verdict v =
        shared->decide ? shared->decide(&o->waiting->call, true, shared->user) : VERDICT_NONE;
    if (v != VERDICT_NONE)
        obey(o, o->waiting, v);
    else if (o->on_stall)
        o->on_stall(o->user);
}

const approval *overseer_approvals(const overseer *o)
{
    return o->waiting ? &o->waiting->call : NULL;
}

bool overseer_decide(overseer *o, str id, bool approved)
{
    watched *w = o->parked ? NULL : o->waiting;
    while (w && !str_eq(w->call.id, id))
        w = (watched *)w->call.next;
    if (w)
        obey(o, w, approved ? VERDICT_APPROVED : VERDICT_DENIED);
    return w != NULL;
}

void overseer_park(overseer *o)
{
    o->parked = true;
}

/* ---- The interceptor ---- */

static void *begin(tenon_operation *operation, const tenon_operation_info *info, void *user)
{
    overseer *o = user;
    watched *w = calloc(1, sizeof *w);
    if (!w) {
        refuse(operation, "internal", "out of memory");
        return NULL;
    }
    task *asker = info->run_user;
    *w = (watched){
        .operation = operation,
        .info = *info,
        .asker = &asker->basis,
        .order = ++o->begun,
    };
    if (info->tool_flags & TENON_TOOL_NEEDS_APPROVAL)
        seek_approval(o, w);
    else
        carry_out(o, w);
    return w;
}

/* These failures tell of this process, not of the world, so the next one finds out for itself. */
static bool is_of_the_world(const tenon_outcome *outcome)
{
    static const char *const codes[] = {"budget_exceeded", "cancelled", "internal", "interrupted",
                                        "replay_mismatch"};
    for (size_t i = 0; outcome->failure && i < COUNT(codes); i++)
        if (strcmp(outcome->failure->code, codes[i]) == 0)
            return false;
    return true;
}

static bool is_setback(const deed *d, const tenon_outcome *outcome)
{
    int first_bad_status = d->kind == TENON_OPERATION_PROCESS ? 1 : 400;
    return d->repeatable &&
           (outcome->failure || outcome->unusable || outcome->status >= first_bad_status);
}

static void keep(const oversight *shared, const watched *w, const tenon_outcome *outcome)
{
    deed_result stored = {0};
    bool whole = result_store(&stored, outcome, &shared->secrets);
    if (w->for_journal && !whole)
        journal_lacks_memory(shared->journal);
    if (w->for_journal && is_of_the_world(outcome))
        journal_end(shared->journal, w->entry, &w->deed, &stored, is_setback(&w->deed, outcome));
    if (w->for_recording)
        recording_add(shared->recording, &w->deed, w->order, whole ? &stored : NULL);
    result_free(&stored);
}

static void end(void *note, const tenon_outcome *outcome, void *user)
{
    overseer *o = user;
    watched *w = note;
    if (w->waits && o->parked)
        return;
    if (w->waits)
        stop_waiting(o, w);
    if (outcome && w->info.kind != TENON_OPERATION_MODEL)
        basis_learn(w->asker, w->info.number, outcome, w->denied, &o->shared->secrets);
    if (outcome && (w->for_journal || w->for_recording))
        keep(o->shared, w, outcome);
    watched_free(w);
}

tenon_interceptor overseer_interceptor(overseer *o)
{
    if (!o->shared)
        o->shared = &nothing_shared;
    bool keeps = o->shared->journal || o->shared->recording;
    return (tenon_interceptor){
        sizeof(tenon_interceptor),
        keeps ? UINT32_MAX : TENON_OPERATION_TOOL,
        begin,
        end,
        stalled,
        o,
    };
}

void overseer_note_failure(const overseer *o, str node)
{
    const char *slash = str_find(node, STR("/"));
    if (o->shared && o->shared->journal && !o->parked)
        journal_forget_setbacks(o->shared->journal, o->row,
                                slash ? str_between(node.ptr, slash) : node);
}

void overseer_free(overseer *o)
{
    while (o->waiting) {
        watched *w = o->waiting;
        o->waiting = (watched *)w->call.next;
        watched_free(w);
    }
}
