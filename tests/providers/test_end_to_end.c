/* The real program against servers that behave as providers do. */
#include "support/program.h"
#include "support/test.h"
#include "wire_reply.h"

#define ANSWER "{\"city\":\"Troms\xC3\xB8\",\"celsius\":-7,\"station\":9007199254740993}"
#define AS_CALL "{\"name\":\"respond\",\"arguments\":" ANSWER "}"
#define FENCED(text) "Sorry for the wait! Here it is:\n```json\n" text "\n```\nAnything else?"

typedef struct model {
    protocol on;
    const char *prose;    /* what it says where nothing holds it to a schema; NULL: it obeys */
    size_t broken;        /* how many of its first replies lose their last event */
    server_ending ending; /* of those */
    size_t good;          /* for tiring(): how many replies it gives before it fails */
    buf body;
} model;

static bool has(const server_request *request, const char *part)
{
    return str_find(request->body, str_of(part)) != NULL;
}

static bool offers_weather(const server_request *request)
{
    return has(request, "Reads the weather.");
}

/* It cannot know the answer without the tool. */
static turn think(const server_request *request, bool sees_tools)
{
    if (has(request, "frost"))
        return (turn){sees_tools && has(request, "\"respond\"") ? "respond" : NULL, ANSWER};
    if (sees_tools && offers_weather(request))
        return (turn){"weather", "{\"city\":\"Troms\xC3\xB8\"}"};
    return (turn){NULL, "{\"city\":\"a guess\",\"celsius\":20,\"station\":0}"};
}

static server_reply obedient(const server_request *request, void *user)
{
    model *m = user;
    server_reply reply = reply_with(&m->body, m->on, request, think(request, true));
    if (request->index < m->broken) {
        reply.ending = m->ending;
        reply.body_len = m->body.len - 1;
        while (!str_starts(str_after(buf_str(&m->body), reply.body_len), STR("data:")))
            reply.body_len--;
    }
    return reply;
}

static server_reply tiring(const server_request *request, void *user)
{
    const model *m = user;
    if (request->index < m->good)
        return obedient(request, user);
    return (server_reply){.status = 503, .body = "{\"error\":{\"message\":\"Worn out\"}}"};
}

/* A schema silently takes the tools away, and "required" is only a hint. */
static server_reply workers_ai(const server_request *request, void *user)
{
    model *m = user;
    bool has_schema = has(request, "\"response_format\"");
    turn said = think(request, !has_schema);
    if (has(request, "frost") && has_schema)
        said = (turn){NULL, FENCED(ANSWER)};
    else if (has(request, "frost"))
        said = (turn){NULL, offers_weather(request) ? m->prose : FENCED(AS_CALL)};
    return reply_with(&m->body, ON_CHAT, request, said);
}

static void add_provider(buf *text, const char *name, const server *s, const char *settings,
                         const char *more)
{
    buf_printf(text, "  %s: {%s, baseUrl: '%s/v1', apiKey: key-of-%s, %s}\n", name, settings,
               server_url(s), name, more);
}

/* Runs an agent with these providers and inputs, and frees `providers`. */
static program run_agent(buf *providers, const char *mode, bool stream, const char *more)
{
    buf text = {0};
    buf_printf(&text,
               "providers:\n%s"
               "tools:\n"
               "  weather:\n"
               "    uses: core/value\n"
               "    description: Reads the weather.\n"
               "    parameters: [{name: city, type: string, required: true}]\n"
               "    with: {value: 'frost in ${args.city}'}\n"
               "nodes:\n"
               "  a:\n"
               "    uses: ai/agent\n"
               "    with:\n"
               "      input: How cold is it?\n"
               "      outputSchema:\n"
               "        - {name: city, type: string, required: true}\n"
               "        - {name: celsius, type: int, required: true}\n"
               "        - {name: station, type: int, required: true}\n"
               "      outputMode: %s\n"
               "      stream: %s\n"
               "      %s\n",
               buf_cstr(providers), mode, stream ? "true" : "false", more);
    program p = program_open();
    program_write(&p, "p.yaml", buf_cstr(&text));
    PROGRAM_RUN(&p, "run", "p.yaml", "--report", "--events");
    buf_free(&text);
    buf_free(providers);
    return p;
}

static void assert_answered(const char *what, const program *p, const char *calls)
{
    str report = buf_str(&p->out);
    assert_exit(what, p, 0);
    assert_json_at(what, report, "/nodes/a/output", ANSWER);
    assert_json_at(what, report, "/nodes/a/steps/0/result", "\"frost in Troms\xC3\xB8\"");
    assert_json_at(what, report, "/nodes/a/steps/1", NULL);
    assert_json_at(what, report, "/nodes/a/usage/calls", calls);
}

static void stop(server *s, model *m)
{
    server_stop(s);
    buf_free(&m->body);
}

static const char *const modes[] = {"auto", "tool", "native", "prompt"};

START_TEST(an_agent_gives_one_result_on_every_protocol)
{
    model m = {.on = (protocol)(_i % PROTOCOLS)};
    bool stream = _i / PROTOCOLS % 2;
    server *s = server_start_with(obedient, &m);
    buf providers = {0};
    add_provider(&providers, "main", s, protocol_settings[m.on], "");
    program p = run_agent(&providers, modes[_i / PROTOCOLS / 2], stream, "");
    assert_answered(protocol_settings[m.on], &p, "2");
    assert_json_at("usage", buf_str(&p.out), "/nodes/a/usage/totalTokens", "24");
    assert_json_at("repairs", buf_str(&p.out), "/nodes/a/repairs", "[]");
    ck_assert_int_eq(str_find(buf_str(&p.err), STR("\"partial_output\"")) != NULL, stream);
    stop(s, &m);
    program_close(&p);
}
END_TEST

static const struct {
    const char *name, *mode, *prose, *calls;
    bool ends_with_schema;
} stripping_cases[] = {
    {"prose, then a call as text", "auto", "Sorry, it is rather cold.", "3", false},
    {"a fenced answer", "auto", FENCED(ANSWER), "2", false},
    {"prose, then the schema", "native", "Sorry, it is rather cold.", "3", true},
    {"a fenced answer before the schema", "native", FENCED(ANSWER), "2", false},
    {"asked in words", "prompt", FENCED(ANSWER), "2", false},
};

START_TEST(an_agent_keeps_its_tools_where_a_schema_would_strip_them)
{
    size_t row = (size_t)_i / 2;
    model m = {.prose = stripping_cases[row].prose};
    server *s = server_start_with(workers_ai, &m);
    buf providers = {0};
    add_provider(&providers, "main", s, "type: workers-ai, model: '@cf/meta/llama'", "");
    program p = run_agent(&providers, stripping_cases[row].mode, _i % 2, "");
    assert_answered(stripping_cases[row].name, &p, stripping_cases[row].calls);
    for (size_t i = 0, count = server_request_count(s); i < count; i++)
        ck_assert_int_eq(has(server_request_at(s, i), "\"response_format\""),
                         stripping_cases[row].ends_with_schema && i == count - 1);
    stop(s, &m);
    program_close(&p);
}
END_TEST

START_TEST(that_server_does_strip_tools)
{
    model m = {0};
    server *s = server_start_with(workers_ai, &m);
    buf providers = {0};
    add_provider(&providers, "main", s, "type: workers-ai, model: m",
                 "capabilities: {nativeSchemaWithTools: true}");
    program p = run_agent(&providers, "native", false, "");
    assert_json_at("answer", buf_str(&p.out), "/nodes/a/output/city", "\"a guess\"");
    stop(s, &m);
    program_close(&p);
}
END_TEST

static const struct {
    server_ending ending;
    const char *settings, *code;
} breaks[] = {
    {SERVER_WHOLE, "maxRetries: 0", "\"network\""},
    {SERVER_CUT, "maxRetries: 0", "\"network\""},
    {SERVER_STALL, "maxRetries: 0, idleTimeout: 0.3", "\"timeout\""},
};

/* All of a valid answer has come, and only the end marker is missing. */
START_TEST(a_stream_that_is_cut_or_stalls_gives_no_answer)
{
    size_t row = (size_t)_i / PROTOCOLS;
    model m = {.on = (protocol)(_i % PROTOCOLS), .broken = 1, .ending = breaks[row].ending};
    server *s = server_start_with(obedient, &m);
    buf providers = {0};
    add_provider(&providers, "main", s, protocol_settings[m.on], breaks[row].settings);
    program p = run_agent(&providers, "auto", true, "systemPrompt: There is frost.");
    assert_exit(protocol_settings[m.on], &p, 1);
    assert_json_at("code", buf_str(&p.out), "/error/code", breaks[row].code);
    assert_json_at("output", buf_str(&p.out), "/nodes/a/output", NULL);
    stop(s, &m);
    program_close(&p);
}
END_TEST

START_TEST(a_call_in_a_cut_stream_runs_only_after_the_retry)
{
    model m = {.on = (protocol)_i, .broken = 1, .ending = SERVER_CUT};
    server *s = server_start_with(obedient, &m);
    buf providers = {0};
    add_provider(&providers, "main", s, protocol_settings[m.on], "");
    program p = run_agent(&providers, "auto", true, "");
    assert_answered(protocol_settings[m.on], &p, "2");
    ck_assert_uint_eq(server_request_count(s), 3);
    stop(s, &m);
    program_close(&p);
}
END_TEST

/* From each protocol to the next, before the tool has run and after. */
START_TEST(a_backup_takes_over_the_conversation)
{
    model first = {.on = (protocol)(_i % PROTOCOLS), .good = (size_t)_i / PROTOCOLS};
    model second = {.on = (protocol)((_i + 1) % PROTOCOLS)};
    server *tired = server_start_with(tiring, &first),
           *backup = server_start_with(obedient, &second);
    buf providers = {0};
    add_provider(&providers, "main", tired, protocol_settings[first.on], "maxRetries: 0");
    add_provider(&providers, "backup", backup, protocol_settings[second.on], "");
    program p = run_agent(&providers, "auto", false, "provider: [main, backup]");
    assert_answered(protocol_settings[first.on], &p, "2");
    ck_assert_uint_eq(server_request_count(tired), first.good + 1);
    ck_assert_uint_eq(server_request_count(backup), 2 - first.good);
    assert_contains("its own key", server_request_at(backup, 0)->head, "key-of-backup");
    ck_assert_ptr_null(str_find(server_request_at(backup, 0)->head, STR("key-of-main")));
    stop(tired, &first);
    stop(backup, &second);
    program_close(&p);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_agent_gives_one_result_on_every_protocol, 0,
                        PROTOCOLS * 2 * (int)COUNT(modes));
    tcase_add_loop_test(tests, an_agent_keeps_its_tools_where_a_schema_would_strip_them, 0,
                        2 * (int)COUNT(stripping_cases));
    tcase_add_test(tests, that_server_does_strip_tools);
    tcase_add_loop_test(tests, a_stream_that_is_cut_or_stalls_gives_no_answer, 0,
                        PROTOCOLS * (int)COUNT(breaks));
    tcase_add_loop_test(tests, a_call_in_a_cut_stream_runs_only_after_the_retry, 0, PROTOCOLS);
    tcase_add_loop_test(tests, a_backup_takes_over_the_conversation, 0, PROTOCOLS * 2);
}
