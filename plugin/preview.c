#include "preview.h"

#include "answer.h"
#include "base/utf8.h"
#include "json/partial.h"

#include <stdlib.h>

struct preview {
    size_t text_shown;
    size_t source; /* 0 for the text, or 1 more than the index of the respond call */
    json_partial answer;
    bool patched;
};

/* Less half a surrogate pair at the end, which the next delta will change. */
static str settled(const buf *growing)
{
    str text = buf_str(growing);
    if (text.len >= 3 && text.ptr[text.len - 3] == '\xED' &&
        !utf8_width(str_end(text) - 3, str_end(text)))
        text.len -= 3;
    return text;
}

static void emit_patch(const json_patch *patch, void *user)
{
    ai_run *run = user;
    str pointer = patch->pointer, wrapper = STR("/" LOWERED_WRAPPER);
    if (run->asked.lowered && run->asked.lowered->wrapped) {
        if (!str_eq(pointer, wrapper) && !str_starts(pointer, STR("/" LOWERED_WRAPPER "/")))
            return;
        pointer = str_after(pointer, wrapper.len);
    }
    buf *fields = run_event(run);
    if (!fields)
        return;
    buf_add(fields, patch->append ? STR("\"op\":\"append\"") : STR("\"op\":\"add\""));
    json_put_string(fields, "path", pointer);
    json_put_raw(fields, "value", patch->value);
    run_emit(run, "partial_output", fields);
    run->preview->patched = true;
}

static void reset_answer(ai_run *run, bool tell)
{
    buf *fields = tell && run->preview->patched ? run_event(run) : NULL;
    if (fields) {
        json_put_string(fields, "op", STR("reset"));
        run_emit(run, "partial_output", fields);
    }
    run->preview->patched = false;
    json_partial_free(&run->preview->answer);
}

static void update_answer(ai_run *run, const model_reply *reply)
{
    struct preview *p = run->preview;
    for (size_t i = 0; !p->source && i < reply->call_count; i++) {
        if (is_respond_call(&reply->calls[i])) {
            reset_answer(run, true);
            p->source = i + 1;
        }
    }
    bool has_brackets = (run->asked.lowered && run->asked.lowered->wrapped) ||
                        (schema_types(run->answer->schema) & (SCHEMA_ARRAY | SCHEMA_OBJECT));
    if (has_brackets && (p->source || run->asked.way != WAY_TEXT))
        json_partial_read(
            &p->answer, settled(p->source ? &reply->calls[p->source - 1].arguments : &reply->text),
            emit_patch, run);
}

void preview_update(ai_run *run, const model_reply *reply)
{
    if (!run->stream || reply->outcome == REPLY_FAILED || !run->setup->host->observed(run->handle))
        return;
    if (!run->preview && !(run->preview = calloc(1, sizeof *run->preview)))
        return;
    struct preview *p = run->preview;
    str text = settled(&reply->text);
    buf *fields = text.len > p->text_shown ? run_event(run) : NULL;
    if (fields) {
        json_put_string(fields, "text", str_after(text, p->text_shown));
        run_emit(run, "text_delta", fields);
        p->text_shown = text.len;
    }
    if (run->answer && p->source <= reply->call_count)
        update_answer(run, reply);
}

void preview_end(ai_run *run, bool stands)
{
    if (!run->preview)
        return;
    reset_answer(run, !stands);
    free(run->preview);
    run->preview = NULL;
}
