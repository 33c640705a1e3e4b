/* Server-sent events, the four reply readers, and the lowering of schemas. */
#include "base/sse.h"
#include "providers/rig.h"
#include "schema/schema.h"
#include "targets.h"

typedef struct event_list {
    sse reader;
    buf lines;
} event_list;

static void list_events(str piece, void *user)
{
    event_list *list = user;
    for (sse_event event; sse_next(&list->reader, &piece, &event);) {
        buf_printf(&list->lines, "%d %zu ", event.is_error, event.data.len);
        buf_add(&list->lines, event.data);
    }
    REQUIRE(piece.len == 0 && !sse_failed(&list->reader));
}

void fuzz_sse(str input)
{
    static const size_t piece_sizes[] = {SIZE_MAX, 1, 23};
    event_list lists[COUNT(piece_sizes)] = {0};
    for (size_t i = 0; i < COUNT(lists); i++) {
        in_pieces(input, piece_sizes[i], list_events, &lists[i]);
        REQUIRE(str_eq(buf_str(&lists[i].lines), buf_str(&lists[0].lines)));
    }
    for (size_t i = 0; i < COUNT(lists); i++) {
        sse_free(&lists[i].reader);
        buf_free(&lists[i].lines);
    }
}

/* ---- Replies ---- */

/* Appends what was read. Whatever that is, the next request must still be JSON. */
static void read_reply(buf *out, const char *settings, bool stream, int status, str body,
                       size_t step)
{
    const char *request = stream ? "'tools':['f'],'stream':true" : "'tools':['f']";
    rig r;
    REQUIRE(rig_open(&r, settings) == TENON_OK && rig_send(&r, request) == TENON_OK);
    rig_answer(&r, status, body, step, step);
    buf_add(out, rig_describe(&r));
    bool failed = r.reply->outcome == REPLY_FAILED;
    REQUIRE(failed ? r.reply->code && !r.reply->usage.calls : r.reply->usage.calls == 1);
    REQUIRE(status == 200 || failed || r.reply->outcome != REPLY_COMPLETE);
    if (!failed && r.reply->call_count < RIG_MAX_MESSAGES - 2) {
        rig_keep_reply(&r);
        json_doc doc = {0};
        REQUIRE(rig_send(&r, request) == TENON_OK && json_read(&doc, r.sent.body, JSON_ENVELOPE));
        json_doc_free(&doc);
    }
    rig_close(&r);
}

static void fuzz_reply(const char *settings, str input)
{
    static const int statuses[] = {200, 400, 429};
    buf whole = {0}, split = {0};
    read_reply(&whole, settings, true, 200, input, SIZE_MAX);
    read_reply(&split, settings, true, 200, input, 1 + input.len % 29);
    REQUIRE(str_eq(buf_str(&whole), buf_str(&split)));
    for (size_t i = 0; i < COUNT(statuses); i++)
        read_reply(&whole, settings, false, statuses[i], input, SIZE_MAX);
    buf_free(&whole);
    buf_free(&split);
}

void fuzz_chat(str input)
{
    static const char *const presets[] = {CHAT, TYPE("openrouter"), TYPE("mistral"),
                                          TYPE("deepseek"), TYPE("groq")};
    fuzz_reply(presets[input.len % COUNT(presets)], input);
}

void fuzz_responses(str input)
{
    fuzz_reply(RESPONSES, input);
}

void fuzz_anthropic(str input)
{
    fuzz_reply(ANTHROPIC, input);
}

void fuzz_gemini(str input)
{
    fuzz_reply(GEMINI, input);
}

/* ---- Lowering ---- */

static void check_lowering(const schema *s, const char *settings)
{
    rig r;
    REQUIRE(rig_open(&r, settings) == TENON_OK);
    for (schema_use use = USE_HOST_TOOL; use <= USE_NATIVE; use++) {
        lowered_schema lowered;
        if (provider_lower(&lowered, &r.memory, r.provider, schema_document(s), use) == TENON_OK)
            REQUIRE(lowered.inexpressible || json_is(parsed(&r.memory, lowered.text), JSON_OBJECT));
    }
    rig_close(&r);
}

void fuzz_lowering(str input)
{
    static const char *const presets[] = {CHAT,   RESPONSES,        ANTHROPIC,
                                          GEMINI, TYPE("llamacpp"), TYPE("moonshot")};
    schema *s;
    if (schema_compile(&s, take_line(&input), NULL) != TENON_OK)
        return;
    for (size_t i = 0; i < COUNT(presets); i++)
        check_lowering(s, presets[i]);
    schema_free(s);
}
