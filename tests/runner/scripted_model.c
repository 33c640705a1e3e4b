#include "scripted_model.h"

#include "support/test.h"

#include <stdlib.h>

struct scripted_model {
    server *server;
    buf reply;
    size_t count;
    turn unused[]; /* a used one has no `text` */
};

static void write_turn(buf *out, const turn *t)
{
    buf_puts(out, "{\"choices\":[{\"finish_reason\":\"stop\",\"message\":{\"role\":\"assistant\"");
    if (!t->tool)
        json_put_string(out, "content", str_of(t->text));
    for (int i = 0; t->tool && i <= t->more_calls; i++) {
        buf_printf(out, "%s{\"id\":\"c%d\",\"type\":\"function\",\"function\":{",
                   i ? "," : ",\"tool_calls\":[", i);
        json_put_string(out, "name", str_of(t->tool));
        json_put_string(out, "arguments", str_of(t->text));
        buf_puts(out, i < t->more_calls ? "}}" : "}}]");
    }
    buf_puts(out, "}}],\"usage\":{\"prompt_tokens\":10,\"completion_tokens\":2}}");
}

static server_reply answer(const server_request *request, void *user)
{
    scripted_model *m = user;
    for (turn *t = m->unused; t < m->unused + m->count; t++) {
        if (!t->text || (t->cue && !str_find(request->body, str_of(t->cue))))
            continue;
        m->reply.len = 0;
        write_turn(&m->reply, t);
        t->text = NULL;
        return (server_reply){.body = buf_cstr(&m->reply)};
    }
    return (server_reply){.status = 400, .body = "{\"error\":\"the script has no such turn\"}"};
}

scripted_model *model_start(const turn *script, size_t count)
{
    scripted_model *m = calloc(1, sizeof *m + count * sizeof *script);
    ck_assert_ptr_nonnull(m);
    m->count = count;
    memcpy(m->unused, script, count * sizeof *script);
    m->server = server_start_with(answer, m);
    setenv("TENON_PROVIDER", "openai-compatible", 1);
    setenv("TENON_MODEL", "m", 1);
    setenv("TENON_BASE_URL", server_url(m->server), 1);
    return m;
}

str model_request(scripted_model *m, size_t index)
{
    return server_request_at(m->server, index)->body;
}

size_t model_request_count(scripted_model *m)
{
    return server_request_count(m->server);
}

void model_stop(scripted_model *m)
{
    server_stop(m->server);
    buf_free(&m->reply);
    free(m);
}
