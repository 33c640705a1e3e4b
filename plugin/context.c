#include "context.h"

#include "base/utf8.h"

/* There is no tokenizer here. Sizes are in bytes, at a cautious rate that replies can only lower.
 */
#define FIRST_BYTES_PER_TOKEN 3.5
enum { MESSAGE_BYTES = 16, ATTACHMENT_BYTES = 5000, SMALLEST_SUMMARY = 100 };

static const char summary_heading[] = "Summary of earlier turns, which are no longer shown:\n";

struct context {
    uint64_t max_tokens;
    bool summarize;
    double bytes_per_token;
    size_t bytes_sent; /* 0 if the request had attachments, whose size is a guess */
    /* While a summary is awaited. */
    size_t cut, summary_bytes;
    message transcript;
};

void context_open(ai_run *run, uint64_t max_tokens, bool summarize)
{
    if ((run->context = arena_alloc(&run->memory, 1, sizeof *run->context)))
        *run->context =
            (struct context){.max_tokens = max_tokens < UINT32_MAX ? max_tokens : UINT32_MAX,
                             .summarize = summarize,
                             .bytes_per_token = FIRST_BYTES_PER_TOKEN};
}

bool context_awaits_summary(const ai_run *run)
{
    return run->context && run->context->cut;
}

static size_t message_bytes(const message *m)
{
    size_t bytes = MESSAGE_BYTES + m->text.len + m->attachment_count * ATTACHMENT_BYTES;
    for (size_t i = 0; i < m->call_count; i++)
        bytes += MESSAGE_BYTES + m->calls[i].name.len + m->calls[i].arguments.len;
    return bytes;
}

static size_t request_bytes(const model_request *request, const conversation *c)
{
    size_t bytes = request->system.len + (request->native ? request->native->text.len : 0);
    for (size_t i = 0; i < request->tool_count; i++)
        bytes += request->tools[i].text.len;
    for (size_t i = 0; i < c->count; i++)
        bytes += message_bytes(&c->messages[i]);
    return bytes;
}

/* Where to cut so that `*bytes` falls to `target`, or as near as it can. All before the cut goes,
 * but for the task. */
static size_t choose_cut(const conversation *c, size_t *bytes, size_t target)
{
    size_t latest = c->count - 1, cut = 0;
    while (latest > c->task && c->messages[latest].role != ROLE_ASSISTANT)
        latest--;
    for (; cut < latest; cut++) {
        /* What is left must start with a user's message, and never with a result. */
        message_role role = c->messages[cut].role;
        if (*bytes <= target && (cut > c->task ? role != ROLE_TOOL : role == ROLE_USER))
            break;
        *bytes -= cut == c->task ? 0 : message_bytes(&c->messages[cut]);
    }
    return cut;
}

/* `summary`, unless empty, takes the place of what goes. */
static void apply_cut(conversation *c, size_t cut, str summary)
{
    size_t kept = 0;
    if (cut > c->task)
        c->messages[kept++] = c->messages[c->task];
    if (summary.len)
        c->messages[kept++] = (message){.role = ROLE_USER, .text = summary};
    memmove(c->messages + kept, c->messages + cut, (c->count - cut) * sizeof *c->messages);
    c->task = cut > c->task ? 0 : c->task - cut + kept;
    c->count -= cut - kept;
    c->revision++;
}

/* `share` is how much of each text there is room for. */
static void write_transcript(buf *out, const conversation *c, size_t cut, double share)
{
    static const char *const speakers[] = {
        [ROLE_USER] = "\nUser: ", [ROLE_ASSISTANT] = "\nAssistant: ", [ROLE_TOOL] = "\nResult: "};
    for (const message *m = c->messages; m < c->messages + cut; m++) {
        buf_puts(out, speakers[m->role]);
        buf_add(out, utf8_cut(m->text, (size_t)((double)m->text.len * share)));
        for (const tool_call *call = m->calls; m->call_count && call < m->calls + m->call_count;
             call++) {
            buf_printf(out, "\nCall: %.*s ", STR_ARG(call->name));
            buf_add(out, utf8_cut(call->arguments, (size_t)((double)call->arguments.len * share)));
        }
    }
}

static void ask_for_summary(ai_run *run, model_request *request, size_t limit)
{
    struct context *context = run->context;
    conversation *c = run_shown(run);
    size_t bytes = 0;
    for (size_t i = 0; i < context->cut; i++)
        bytes += message_bytes(&c->messages[i]);
    double share = 0.85 * (double)limit / (double)bytes;
    buf *text = setup_text(run->setup);
    buf_printf(text, "Summarize this transcript in at most %zu words.\n",
               context->summary_bytes / 8);
    write_transcript(text, c, context->cut, share < 1 ? share : 1);
    context->transcript = (message){.role = ROLE_USER, .text = buf_str(text)};
    context->transcript.text = arena_copy(&run->memory, context->transcript.text);
    *request = (model_request){
        .provider = request->provider,
        .model = request->model,
        .system = STR("You summarize an agent's work so that it can go on without the transcript. "
                      "Keep the facts, numbers, names and ids that it found."),
        .messages = &context->transcript,
        .message_count = 1,
        .revision = ++c->revision,
        .max_tokens = request->max_tokens,
        .options = request->options,
        .stream = request->stream,
    };
}

static bool trim(ai_run *run, model_request *request)
{
    struct context *context = run->context;
    conversation *c = run_shown(run);
    size_t limit = (size_t)((double)context->max_tokens * context->bytes_per_token);
    size_t bytes = request_bytes(request, c);
    context->cut = 0;
    if (bytes > limit) {
        /* Going well below the limit keeps the prefix, and so the provider's cache, for a while. */
        size_t cut = choose_cut(c, &bytes, context->summarize ? limit / 2 : limit / 4 * 3);
        if (bytes > limit)
            return run_fail(run, "context_overflow", false, (str){0},
                            "the task, the tools and the latest turn alone take about %.0f tokens; "
                            "raise maxContextTokens, or lower maxToolResultBytes",
                            (double)bytes / context->bytes_per_token);
        size_t room = limit - bytes < limit / 4 ? limit - bytes : limit / 4;
        if (context->summarize &&
            room >= SMALLEST_SUMMARY + MESSAGE_BYTES + sizeof summary_heading) {
            context->cut = cut;
            context->summary_bytes = room - MESSAGE_BYTES - sizeof summary_heading;
            ask_for_summary(run, request, limit);
            return run_check(run, TENON_OK, NULL, NULL);
        }
        apply_cut(c, cut, STR(""));
    }
    context->bytes_sent = bytes;
    for (size_t i = 0; i < c->count; i++)
        context->bytes_sent *= c->messages[i].attachment_count == 0;
    return true;
}

bool context_fill(ai_run *run, model_request *request)
{
    if (run->context && !trim(run, request))
        return false;
    if (!context_awaits_summary(run)) {
        request->messages = run_shown(run)->messages;
        request->message_count = run_shown(run)->count;
        request->revision = run_shown(run)->revision;
    }
    return true;
}

void context_take_reply(ai_run *run, const model_reply *reply)
{
    struct context *context = run->context;
    if (context_awaits_summary(run)) {
        buf *summary = setup_text(run->setup);
        if (reply->text.len && reply->outcome != REPLY_REFUSED) {
            buf_puts(summary, summary_heading);
            buf_add(summary, utf8_cut(buf_str(&reply->text), context->summary_bytes));
        }
        apply_cut(run_shown(run), context->cut, arena_copy(&run->memory, buf_str(summary)));
        context->cut = 0;
    } else if (context && context->bytes_sent && reply->usage.prompt_tokens) {
        double seen = (double)context->bytes_sent / (double)reply->usage.prompt_tokens;
        context->bytes_per_token = seen < 1                       ? 1
                                   : seen < FIRST_BYTES_PER_TOKEN ? seen
                                                                  : FIRST_BYTES_PER_TOKEN;
    }
}
