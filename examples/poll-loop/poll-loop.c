/* A host with a poll loop of its own. Its tool asks a question at the terminal, and ends the call
 * when a line comes in; the host never blocks on it.
 * Try: poll-loop '{"type":"ollama","model":"qwen3"}' */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tenon/host.h>
#include <unistd.h>

typedef struct app {
    tenon_call *question; /* the call that waits for a line, or NULL */
    bool ended;
} app;

static void ask_user(tenon_call *call, tenon_str arguments, void *user)
{
    app *a = user;
    char *text;
    if (a->question || tenon_json_string(&text, NULL, arguments, "/question")) {
        tenon_call_fail(call, NULL, TENON_STR("ask one question at a time"));
        return;
    }
    fprintf(stderr, "%s\n", text);
    free(text);
    a->question = call;
}

/* A call whose caller has gone must still be ended. */
static void withdraw_question(tenon_call *call, void *user)
{
    ((app *)user)->question = NULL;
    tenon_call_fail(call, "cancelled", TENON_STR("nobody waits for the answer"));
}

static void answer_question(app *a)
{
    char line[4096]; /* a terminal gives one line a read, and none longer */
    ssize_t count = read(STDIN_FILENO, line, sizeof line);
    char *answer = count > 0 ? tenon_json_quote((tenon_str){line, (size_t)count}) : NULL;
    if (answer)
        tenon_call_return(a->question, (tenon_str){answer, strlen(answer)});
    else
        tenon_call_fail(a->question, NULL, TENON_STR("the user did not answer"));
    free(answer);
    a->question = NULL;
}

static void note_end(tenon_run *run, void *user)
{
    (void)run;
    ((app *)user)->ended = true;
}

static void show_progress(const tenon_progress *progress, void *user)
{
    (void)user;
    fprintf(stderr, "[%s]\n", progress->event);
}

static tenon_status start_agent(tenon_run **run, tenon_host *host, tenon_str provider, app *a,
                                tenon_error *err)
{
    tenon_str inputs =
        TENON_STR("{\"input\":\"Book a table. Ask the user how many guests are coming.\","
                  "\"outputSchema\":[{\"name\":\"guests\",\"type\":\"int\",\"required\":true}]}");
    tenon_tool tool = {
        .size = sizeof tool,
        .name = "ask_user",
        .description = "Asks the user a question.",
        .parameters = "[{\"name\":\"question\",\"type\":\"string\",\"required\":true}]",
        .call = ask_user,
        .cancel = withdraw_question,
        .user = a,
    };
    tenon_group_options limits = {
        .size = sizeof limits,
        .timeout_ms = 300000,
        .max_tokens = 20000,
        .on_progress = show_progress,
    };
    tenon_run_options options = {.size = sizeof options, .on_end = note_end, .user = a};
    tenon_scope *scope;
    tenon_node *agent;
    tenon_status status;
    if ((status = tenon_host_load(host, NULL, err)) ||
        (status = tenon_scope_new(&scope, host, NULL, err)) ||
        (status = tenon_scope_add_provider(scope, "main", provider, err)) ||
        (status = tenon_scope_add_tool(scope, &tool, err)) ||
        (status = tenon_node_new(&agent, scope, "ai/agent", inputs, NULL, err)) ||
        (status = tenon_group_new(&options.group, host, &limits, err)))
        return status;
    return tenon_run_start(run, agent, TENON_STR(""), &options, err);
}

static void drive(tenon_host *host, app *a)
{
    while (!a->ended) {
        struct pollfd watched[] = {
            {.fd = tenon_host_fd(host), .events = POLLIN},
            {.fd = a->question ? STDIN_FILENO : -1, .events = POLLIN},
        };
        if (poll(watched, 2, tenon_host_timeout(host)) > 0 && watched[1].revents)
            answer_question(a);
        tenon_host_step(host);
    }
}

int main(int argc, char **argv)
{
    tenon_str provider = argc > 1 ? (tenon_str){argv[1], strlen(argv[1])} : TENON_STR("{}");
    app a = {0};
    tenon_host *host = NULL;
    tenon_run *run;
    tenon_error err;
    int status = EXIT_FAILURE;
    if (tenon_host_new(&host, NULL, &err) || start_agent(&run, host, provider, &a, &err)) {
        fprintf(stderr, "%s %s\n", err.path, err.message);
    } else {
        drive(host, &a);
        if (tenon_run_failure(run))
            fprintf(stderr, "%s\n", tenon_run_failure(run)->message.ptr);
        else if (puts(tenon_run_output(run, "output").ptr) != EOF)
            status = EXIT_SUCCESS;
    }
    tenon_host_free(host);
    return status;
}
