#include "shop.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define USAGE "\"usage\":{\"prompt_tokens\":10,\"completion_tokens\":2}"

static size_t number_after(str text, const char *mark)
{
    const char *at = str_find(text, str_of(mark));
    return at ? strtoul(at + strlen(mark), NULL, 10) : 0;
}

static void write_model_reply(buf *out, size_t ticket, shop_step step, bool streams)
{
    buf_printf(out, "%s{\"choices\":[{\"index\":0,\"finish_reason\":\"stop\",\"%s\":{",
               streams ? "data: " : "", streams ? "delta" : "message");
    if (step == STEP_ANSWER)
        buf_printf(out, "\"content\":\"done %zu\"", ticket);
    else
        buf_printf(out,
                   "\"tool_calls\":[{\"index\":0,\"id\":\"c\",\"type\":\"function\",\"function\":"
                   "{\"name\":\"refund\",\"arguments\":\"{\\\"order\\\":%zu}\"}}]",
                   ticket);
    buf_printf(out, "}}]," USAGE "}%s", streams ? "\n\ndata: [DONE]\n\n" : "");
}

static server_reply serve(const server_request *request, void *user)
{
    shop *s = user;
    size_t ticket = number_after(request->target, "/refund/");
    shop_step step = STEP_REFUND;
    server_reply reply = {0};
    s->body.len = 0;
    if (ticket) {
        buf_printf(&s->body, "{\"refunded\": %zu, \"by\": \"" SHOP_TOKEN "\"}", ticket);
        reply.headers = "Set-Cookie: visit=private-cookie\r\n";
    } else {
        bool streams = str_find(request->body, STR("\"stream\":true"));
        ticket = number_after(request->body, "Ticket ");
        step = str_find(request->body, STR("tool_call_id")) ? STEP_ANSWER : STEP_ASK;
        write_model_reply(&s->body, ticket, step, streams);
        reply.chunk = streams ? 40 : 0;
    }
    reply.body = buf_cstr(&s->body);
    shop_meddler *meddle = s->meddle;
    if (meddle)
        meddle(&reply, s, ticket, step);
    s->counts[ticket][step]++;
    return reply;
}

void shop_write_pipeline(const shop *s, shop_extras extras)
{
    buf text = {0};
    buf_printf(&text,
               "inputs: [{name: id, type: int, required: true}]\n"
               "providers:\n"
               "  main: {type: openai-compatible, baseUrl: '${env.SERVER}/v1', model: m,\n"
               "         apiKey: '${env.MODEL_KEY}', price: {input: 1000, output: 1000}%.*s}\n"
               "tools:\n"
               "  refund: {uses: http/request, parameters: [{name: order, type: int}],\n"
               "           with: {method: POST, url: '${env.SERVER}/refund/${args.order}',\n"
               "                  headers: {X-Shop: '${env.SHOP_TOKEN}', X-Api-Key: in-the-file}}"
               "%.*s}\n"
               "nodes:\n"
               "  clerk: {uses: ai/agent, with: {input: 'Ticket ${inputs.id}'%.*s}}\n"
               "outputs: {answer: '${clerk.output}'}\n",
               STR_ARG(str_of(extras.provider)), STR_ARG(str_of(extras.tool)),
               STR_ARG(str_of(extras.agent)));
    program_write(&s->program, "p.yaml", buf_cstr(&text));
    buf_free(&text);
}

void shop_write_rows(const shop *s, size_t tickets)
{
    buf text = {0};
    buf_puts(&text, "id,note\n");
    for (size_t i = 1; i <= tickets; i++)
        buf_printf(&text, "%zu,unused\n", i);
    program_write(&s->program, "rows.csv", buf_cstr(&text));
    buf_free(&text);
}

shop *shop_open(size_t tickets, shop_extras extras)
{
    shop *s = calloc(1, sizeof *s);
    ck_assert_ptr_nonnull(s);
    s->counts = calloc(tickets + 2, sizeof *s->counts);
    s->program = program_open();
    s->server = server_start_with(serve, s);
    setenv("SERVER", server_url(s->server), 1);
    setenv("MODEL_KEY", SHOP_KEY, 1);
    setenv("SHOP_TOKEN", SHOP_TOKEN, 1);
    shop_write_pipeline(s, extras);
    shop_write_rows(s, tickets);
    return s;
}

void shop_close(shop *s)
{
    server_stop(s->server);
    program_close(&s->program);
    buf_free(&s->body);
    free(s->counts);
    free(s);
}

static void stall_once(server_reply *reply, shop *s, size_t ticket, shop_step step)
{
    if (ticket == s->stall_ticket && step == s->stall_step && !s->counts[ticket][step])
        *reply = (server_reply){.ending = SERVER_STALL};
}

void shop_stall(shop *s, size_t ticket, shop_step step)
{
    s->stall_ticket = ticket;
    s->stall_step = step;
    s->meddle = stall_once;
}

void shop_await_stall(const shop *s)
{
    while (!s->counts[s->stall_ticket][s->stall_step])
        usleep(1000);
}

void shop_kill(shop *s)
{
    kill(s->program.pid, SIGKILL);
    program_wait(&s->program);
    assert_exit("killed", &s->program, 128 + SIGKILL);
}

void assert_counts(const char *what, const shop *s, size_t ticket, const char *want)
{
    char got[64];
    snprintf(got, sizeof got, "%d %d %d", s->counts[ticket][STEP_ASK],
             s->counts[ticket][STEP_REFUND], s->counts[ticket][STEP_ANSWER]);
    assert_text(what, str_of(got), want);
}

size_t count_lines(const buf *text)
{
    size_t count = 0;
    for (size_t i = 0; i < text->len; i++)
        count += text->ptr[i] == '\n';
    return count;
}

void assert_all_done(const char *what, const buf *lines, size_t count)
{
    ck_assert_msg(count_lines(lines) == count, "%s: %zu lines", what, count_lines(lines));
    str rest = buf_str(lines);
    for (size_t row = 1; row <= count; row++) {
        char start[128];
        snprintf(start, sizeof start,
                 "{\"row\":%zu,\"status\":\"success\",\"outputs\":{\"answer\":\"done %zu\"},", row,
                 row);
        if (!str_starts(rest, str_of(start)))
            ck_abort_msg("%s: row %zu is %.300s", what, row, rest.ptr);
        rest = str_between(str_find(rest, STR("\n")) + 1, str_end(rest));
    }
}

void shop_copy_fixture(const shop *s, const char *name)
{
    char path[512], block[4096];
    snprintf(path, sizeof path, "%s/tests/journal/fixtures/%s", SOURCE_DIR, name);
    FILE *file = fopen(path, "re");
    ck_assert_msg(file, "cannot read %s", path);
    buf bytes = {0};
    while (!feof(file) && !ferror(file))
        buf_add(&bytes, (str){block, fread(block, 1, sizeof block, file)});
    fclose(file);
    program_write_bytes(&s->program, name, buf_str(&bytes));
    buf_free(&bytes);
}
