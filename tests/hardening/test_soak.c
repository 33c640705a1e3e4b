/* Many runs on one host against a server that misbehaves. scripts/soak sets TENON_SOAK_RUNS. */
#include "rough_server.h"
#include "support/test.h"
#include "usage.h"

#include <stdio.h>
#include <stdlib.h>
#include <tenon/host.h>

enum { LANES = 500, STAGES = 5, SHORT_SOAK_RUNS = 10000, CANCEL_EVERY = 97 };

/* libcurl keeps a connection and its buffers for each lane that was busy at the same time. */
enum { HEAP_SLACK = 1 << 20, DESCRIPTOR_SLACK = 16 };

static const char *const codes[] = {"network",       "timeout",   "provider_error",
                                    "rate_limited",  "cancelled", "schema_mismatch",
                                    "limit_exceeded"};

typedef struct lane {
    struct soak *soak;
    tenon_run *run;
    size_t number;
} lane;

typedef struct soak {
    tenon_node *nodes[3];
    lane lanes[LANES];
    size_t started;
    size_t goal;
    unsigned char *ends; /* for each run */
    size_t right;
    size_t failed[COUNT(codes)];
} soak;

static size_t run_count(void)
{
    const char *given = getenv("TENON_SOAK_RUNS");
    return given ? strtoul(given, NULL, 10) : SHORT_SOAK_RUNS;
}

static void judge(soak *s, const tenon_run *run, size_t number)
{
    const tenon_failure *failure = tenon_run_failure(run);
    str output = tenon_run_output(run, "output");
    char want[40];
    snprintf(want, sizeof want, "{\"n\":%zu}", number);
    if (!str_is(output, failure ? "" : want))
        ck_abort_msg("run %zu gave %s", number, output.ptr);
    size_t code = 0;
    while (failure && strcmp(failure->code, codes[code]) != 0)
        if (++code == COUNT(codes))
            ck_abort_msg("run %zu: %s: %s", number, failure->code, failure->message.ptr);
    ++*(failure ? &s->failed[code] : &s->right);
}

static void start_next(lane *l);

static void on_end(tenon_run *run, void *user)
{
    lane *l = user;
    l->soak->ends[l->number]++;
    judge(l->soak, run, l->number);
    tenon_run_free(run);
    l->run = NULL;
    start_next(l);
}

static void start_next(lane *l)
{
    soak *s = l->soak;
    if (s->started == s->goal)
        return;
    l->number = s->started++;
    char inputs[40];
    snprintf(inputs, sizeof inputs, "{\"input\":\"run %zu\"}", l->number);
    tenon_run_options options = {sizeof options, .on_end = on_end, .user = l};
    tenon_node *node = s->nodes[l->number % COUNT(s->nodes)];
    if (tenon_run_start(&l->run, node, str_of(inputs), &options, NULL))
        ck_abort_msg("run %zu did not start", l->number);
    tenon_run *other = s->lanes[l->number % LANES].run;
    if (l->number % CANCEL_EVERY == 0 && other)
        tenon_run_cancel(other);
}

static void echo(tenon_call *call, str arguments, void *user)
{
    (void)user;
    tenon_call_return(call, arguments);
}

#define FIELDS "[{\"name\":\"n\",\"type\":\"int\",\"required\":true}]"
#define INPUTS(more) STR("{\"timeout\":2,\"outputSchema\":" FIELDS more "}")

static tenon_host *open_host(soak *s, int port)
{
    char provider[160];
    snprintf(provider, sizeof provider,
             "{\"type\":\"openai-compatible\",\"model\":\"m\",\"baseUrl\":\"http://127.0.0.1:%d\"}",
             port);
    tenon_tool tool = {sizeof tool, .name = "echo", .parameters = FIELDS, .call = echo};
    tenon_host *host;
    tenon_scope *scope;
    tenon_error err;
    if (tenon_host_new(&host, NULL, &err) || tenon_host_load(host, NULL, &err) ||
        tenon_scope_new(&scope, host, NULL, &err) || tenon_scope_add_tool(scope, &tool, &err) ||
        tenon_scope_add_provider(scope, "rough", str_of(provider), &err) ||
        tenon_node_new(&s->nodes[0], scope, "ai/chat", INPUTS(""), NULL, &err) ||
        tenon_node_new(&s->nodes[1], scope, "ai/chat", INPUTS(",\"stream\":true"), NULL, &err) ||
        tenon_node_new(&s->nodes[2], scope, "ai/agent", INPUTS(""), NULL, &err))
        ck_abort_msg("%s %s", err.path, err.message);
    return host;
}

START_TEST(each_run_ends_once_with_its_own_answer_or_none_and_nothing_piles_up)
{
    static soak s;
    size_t runs = run_count(), descriptors = open_descriptors(), settled_bytes = 0;
    rough_server server = rough_server_start();
    tenon_host *host = open_host(&s, server.port);
    s.ends = calloc(runs, 1);
    ck_assert_ptr_nonnull(s.ends);
    for (size_t stage = 1; stage <= STAGES; stage++) {
        s.goal = runs * stage / STAGES;
        for (lane *l = s.lanes; l < s.lanes + LANES; l++) {
            l->soak = &s;
            start_next(l);
        }
        tenon_host_run(host);
        printf("%zu runs: %zu KiB of heap, %zu descriptors\n", s.started, heap_bytes() >> 10,
               open_descriptors());
        fflush(stdout);
        if (stage <= STAGES / 2 && heap_bytes() > settled_bytes)
            settled_bytes = heap_bytes();
        ck_assert_uint_le(heap_bytes(), settled_bytes + HEAP_SLACK);
        ck_assert_uint_le(open_descriptors(), descriptors + 2 * LANES + DESCRIPTOR_SLACK);
    }
    tenon_host_free(host);
    rough_server_stop(server);

    printf("%zu right, 0 wrong", s.right);
    for (size_t i = 0; i < COUNT(codes); i++)
        printf(", %zu %s", s.failed[i], codes[i]);
    puts("");
    for (size_t i = 0; i < runs; i++)
        if (s.ends[i] != 1)
            ck_abort_msg("run %zu ended %d times", i, s.ends[i]);
    ck_assert(s.right > runs / 10 && s.right < runs);
    ck_assert_uint_le(open_descriptors(), descriptors + 2); /* libuv's lock for signals */
    free(s.ends);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_set_timeout(tests, 120 + (double)run_count() / 100);
    tcase_add_test(tests, each_run_ends_once_with_its_own_answer_or_none_and_nothing_piles_up);
}
