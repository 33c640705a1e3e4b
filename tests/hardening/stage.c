#include "stage.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PIECE_BYTES = 61 };

static void log_add(stage_log *log, str line)
{
    if (line.len >= sizeof log->text - log->len)
        abort();
    memcpy(log->text + log->len, line.ptr, line.len);
    log->len += line.len;
    log->text[log->len++] = '\n';
    log->count++;
}

/* ---- The provider ---- */

static server_reply reply_at(const script *play, size_t index)
{
    server_reply reply = {.status = 400, .body = JSON({"error" : "the script has ended"})};
    if (index < SCRIPT_MAX_REPLIES && play->replies[index].body)
        reply = play->replies[index];
    reply.status = reply.status ? reply.status : 200;
    reply.headers = "Retry-After: 0\r\n";
    return reply;
}

static void take_request(tenon_exchange *exchange, const tenon_transport_request *request,
                         void *user)
{
    stage *s = user;
    server_reply reply = reply_at(s->script, s->requests.count);
    log_add(&s->requests, request->body);
    s->exchange = exchange;
    s->unsent = str_of(reply.body);
    tenon_exchange_status(exchange, reply.status);
    tenon_exchange_header(exchange, STR("Retry-After"), STR("0"));
}

static void drop_request(tenon_exchange *exchange, void *user)
{
    (void)exchange;
    ((stage *)user)->exchange = NULL;
}

static void give_piece(stage *s)
{
    str piece = {s->unsent.ptr, s->unsent.len < PIECE_BYTES ? s->unsent.len : PIECE_BYTES};
    s->unsent = str_after(s->unsent, piece.len);
    if (piece.len && tenon_exchange_data(s->exchange, piece))
        return;
    tenon_exchange_end(s->exchange, NULL);
    s->exchange = NULL;
}

static server_reply prompt(const server_request *request, void *user)
{
    prompter *p = user;
    str name = server_header(request, "X-Stage");
    if (!str_is(name, p->stage))
        p->next = 0;
    snprintf(p->stage, sizeof p->stage, "%.*s", STR_ARG(name));
    return reply_at(p->script, p->next++);
}

void prompter_start(prompter *p, const script *play)
{
    *p = (prompter){.script = play};
    p->server = server_start_with(prompt, p);
}

/* ---- The tools ---- */

static void give_constant(tenon_call *call, str arguments, void *result)
{
    (void)arguments;
    tenon_call_return(call, str_of(result));
}

static void start_slow(tenon_call *call, str arguments, void *user)
{
    (void)arguments;
    ((stage *)user)->slow_call = call;
}

static void end_slow(stage *s)
{
    if (s->slow_call)
        tenon_call_fail(s->slow_call, NULL, STR("the line is busy"));
    s->slow_call = NULL;
}

static void end_asking(stage *s, const tenon_failure *failure)
{
    tenon_call *call = s->asking_call;
    tenon_run *run = s->helper_run;
    s->asking_call = NULL;
    s->helper_run = NULL;
    if (failure)
        tenon_call_fail(call, failure->code, failure->message);
    else
        tenon_call_return(call, tenon_run_result(run));
    tenon_run_free(run);
}

static void on_helper_end(tenon_run *run, void *user)
{
    end_asking(user, tenon_run_failure(run));
}

static void start_asking(tenon_call *call, str arguments, void *user)
{
    stage *s = user;
    s->asking_call = call;
    tenon_run_options options = {sizeof options, tenon_call_group(call), .on_end = on_helper_end,
                                 .user = s};
    if (tenon_run_start(&s->helper_run, s->helper, arguments, &options, NULL))
        end_asking(s, &(tenon_failure){.code = "internal", .message = STR("out of memory")});
}

static void cancel_asking(tenon_call *call, void *user)
{
    (void)call;
    end_asking(user, &(tenon_failure){.message = STR("nobody waits")});
}

static tenon_status add_tools(stage *s)
{
    static const char by_id[] = "[{\"name\":\"id\",\"type\":\"int\",\"required\":true}]";
    const tenon_tool tools[] = {
        {.name = "look", .parameters = by_id, .call = give_constant, .user = "{\"volts\":229.5}"},
        {.name = "dig", .flags = TENON_TOOL_BLOCKING, .call = give_constant, .user = "\"deep\""},
        {.name = "phone", .call = start_slow, .user = s},
        {.name = "ask",
         .parameters = "[{\"name\":\"input\",\"type\":\"string\"}]",
         .call = start_asking,
         .cancel = cancel_asking,
         .user = s},
        {.name = "plan",
         .flags = TENON_TOOL_HIDDEN,
         .call = give_constant,
         .user = "{\"system\":\"Be "
                 "brief.\",\"activeTools\":[\"look\"],\"providerOptions\":{\"seed\":1},"
                 "\"output\":{\"required\":[\"n\"]}}"},
        {.name = "steer",
         .flags = TENON_TOOL_HIDDEN,
         .call = give_constant,
         .user = "{\"model\":\"other\",\"messages\":[{\"role\":\"user\",\"content\":\"Count.\"}]}"},
    };
    tenon_status status = TENON_OK;
    for (size_t i = 0; i < COUNT(tools) && !status; i++)
        status = tenon_scope_add_tool(s->scope, &tools[i], &s->error);
    return status;
}

/* ---- The run ---- */

static void on_progress(const tenon_progress *progress, void *user)
{
    stage *s = user;
    log_add(&s->events, progress->fields);
    if (s->events.count == s->cancel_at_event)
        tenon_group_cancel(s->group);
}

static void on_end(tenon_run *run, void *user)
{
    (void)run;
    ((stage *)user)->ends++;
}

tenon_status stage_open(stage *s, const script *play, const char *url)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *s = (stage){.script = play, .url = url, .name = now.tv_sec * 1000000000ULL + now.tv_nsec};
    tenon_transport transport = {sizeof transport, TENON_TRANSPORT_NO_WAITS, take_request,
                                 drop_request, s};
    tenon_host_options options = {sizeof options, TENON_ALLOW_FILES,
                                  .transport = url ? NULL : &transport};
    tenon_status status = tenon_host_new(&s->host, &options, &s->error);
    if (!status)
        status = tenon_host_load(s->host, BUILD_DIR "/lib/tenon/ai_chat.so", &s->error);
    if (!status)
        status = tenon_host_load(s->host, BUILD_DIR "/lib/tenon/ai_agent.so", &s->error);
    return status;
}

static tenon_status add_provider(stage *s)
{
    char settings[512];
    snprintf(settings, sizeof settings,
             "{%s,\"baseUrl\":\"%s/v1\",\"apiKey\":\"key/of-the-stage-0123456789\","
             "\"headers\":{\"X-Stage\":\"%llu\"},\"price\":{\"input\":0.5,\"output\":1.25}}",
             s->script->provider, s->url ? s->url : "http://stage.test",
             (unsigned long long)s->name);
    return tenon_scope_add_provider(s->scope, "main", str_of(settings), &s->error);
}

tenon_status stage_start(stage *s)
{
    tenon_error *err = &s->error;
    tenon_group_options listening = {sizeof listening, .on_progress = on_progress, .user = s};
    bool is_agent = strcmp(s->script->node, "ai/agent") == 0;
    tenon_status status = tenon_scope_new(&s->scope, s->host, SOURCE_DIR, err);
    if (!status)
        status = add_provider(s);
    if (!status && is_agent)
        status = add_tools(s);
    if (!status && is_agent)
        status = tenon_node_new(&s->helper, s->scope, "ai/chat", STR("{}"), NULL, err);
    if (!status)
        status = tenon_group_new(&s->group, s->host, &listening, err);
    if (!status)
        status = tenon_node_new(&s->node, s->scope, s->script->node, str_of(s->script->inputs),
                                NULL, err);
    tenon_run_options options = {sizeof options, s->group, .on_end = on_end, .user = s};
    return status ? status : tenon_run_start(&s->run, s->node, (str){0}, &options, err);
}

bool stage_turn(stage *s)
{
    if (s->exchange)
        give_piece(s);
    else if (s->slow_call)
        end_slow(s);
    else
        poll(&(struct pollfd){tenon_host_fd(s->host), POLLIN, 0}, 1, tenon_host_timeout(s->host));
    tenon_host_step(s->host);
    return !s->ends;
}

void stage_finish(stage *s)
{
    while (!s->ends)
        stage_turn(s);
}

void stage_close(stage *s)
{
    end_slow(s);
    tenon_host_free(s->host);
    s->host = NULL;
}

bool stage_went_to_script(const stage *s)
{
    const tenon_failure *failure = tenon_run_failure(s->run);
    str output = tenon_run_output(s->run, "output");
    if (s->script->output)
        return s->ends == 1 && !failure && str_is(output, s->script->output);
    return s->ends == 1 && failure && strcmp(failure->code, s->script->code) == 0 && !output.len;
}

static void check_log(const char *what, const stage_log *log)
{
    json_doc doc = {0};
    for (str rest = log_text(log); rest.len;) {
        str line = str_between(rest.ptr, str_find(rest, STR("\n")));
        if (!json_is(json_read(&doc, line, JSON_STRICT), JSON_OBJECT))
            assert_json(what, line, "{}");
        rest = str_after(rest, line.len + 1);
    }
    json_doc_free(&doc);
}

void stage_check_logs(const stage *s)
{
    check_log("a request", &s->requests);
    check_log("an event", &s->events);
}
