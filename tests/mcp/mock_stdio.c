/* A mock MCP server on standard input and output. Its argument is its character, and the `text` of
 * a call to `act` is a thing to do. It appends its process id to the file `pids`, and all that it
 * hears to `heard`. */
#include "mock.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct mock {
    str character;
    bool initialized;
    char **more_words;
    buf held; /* a reply that waits for the answer to a ping */
} mock;

static void append(const char *name, str line)
{
    FILE *file = fopen(name, "a");
    if (!file)
        exit(100);
    fprintf(file, "%.*s\n", STR_ARG(str_trim(line)));
    fclose(file);
}

static void note_process(pid_t id)
{
    char text[16];
    snprintf(text, sizeof text, "%d", id);
    append("pids", str_of(text));
}

static void wait_for_ever(void)
{
    signal(SIGTERM, SIG_IGN);
    for (;;)
        pause();
}

static void make_noise(void)
{
    printf("Server listening\r\n\n[1]\n\xff\xfe{\n{\"level\":\"info\",\"id\":1,\"result\":{}}\n"
           "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/message\"}\n"
           "{\"jsonrpc\":\"2.0\",\"id\":9999,\"result\":{}}\n");
    for (int i = 0; i < 10000; i++)
        fputs("more of a log than a pipe holds\n", stderr);
}

static void flood(void)
{
    static const char block[1 << 16] = {0};
    while (fwrite(block, 1, sizeof block, stdout))
        ;
}

/* False if the reply is not to be sent now. */
static bool act(mock *m, const json *what, str reply)
{
    if (json_string_is(what, "die")) {
        fprintf(stderr, "out of\n  cheese %s\n",
                str_of(getenv("API_TOKEN")).len ? getenv("API_TOKEN") : "");
        for (char **word = m->more_words; *word; word++)
            fprintf(stderr, "%s\n", *word);
        _exit(3);
    }
    if (json_string_is(what, "crash"))
        raise(SIGKILL);
    if (json_string_is(what, "freeze"))
        wait_for_ever();
    if (json_string_is(what, "flood"))
        flood();
    if (json_string_is(what, "mute"))
        close(STDOUT_FILENO);
    if (json_string_is(what, "garble"))
        puts("{\"jsonrpc\":\"2.0\",\"result\":NaN}");
    if (json_string_is(what, "ping")) {
        puts("{\"jsonrpc\":\"2.0\",\"id\":\"r\",\"method\":\"roots/list\"}\n"
             "{\"jsonrpc\":\"2.0\",\"id\":\"p\",\"method\":\"ping\"}");
        buf_add(&m->held, reply);
    }
    return !json_string_is(what, "ignore") && !json_string_is(what, "garble") && !m->held.len;
}

static void take_request(mock *m, const json *request)
{
    const json *method = json_get(request, "method"), *params = json_get(request, "params");
    bool stateless = str_ends(m->character, STR("stateless"));
    bool early = !stateless && !m->initialized && !json_string_is(method, "initialize");
    if (early && (str_is(m->character, "strict") || !json_string_is(method, "server/discover")))
        _exit(4);
    if (early && str_is(m->character, "shy"))
        return;
    if (str_is(m->character, "noisy"))
        make_noise();
    buf reply = {0};
    mock_write_reply(&reply, request, stateless);
    if (!json_string_is(json_get(params, "name"), "act") ||
        act(m, json_get(json_get(params, "arguments"), "text"), buf_str(&reply)))
        puts(buf_cstr(&reply));
    buf_free(&reply);
}

static void take_message(mock *m, const json *message)
{
    if (json_get(message, "id") && json_get(message, "method"))
        take_request(m, message);
    m->initialized |= json_string_is(json_get(message, "method"), "notifications/initialized");
    if (json_string_is(json_get(message, "id"), "p") && json_get(message, "result")) {
        puts(buf_cstr(&m->held));
        buf_free(&m->held);
    }
    fflush(stdout);
}

int main(int count, char **words)
{
    mock m = {.character = str_of(count > 1 ? words[1] : ""),
              .more_words = words + (count > 1 ? 2 : 1)};
    bool clings = str_is(m.character, "clinging");
    note_process(getpid());
    pid_t child = clings ? fork() : -1;
    if (child > 0)
        note_process(child);
    if (!child || str_is(m.character, "frozen"))
        wait_for_ever();
    if (str_is(m.character, "broken")) {
        fputs("Error: no such module\n", stderr);
        return 7;
    }
    if (str_starts(m.character, STR("slow")))
        usleep(1300 * 1000);

    json_doc doc = {0};
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        append("heard", str_of(line));
        take_message(&m, json_read(&doc, str_of(line), JSON_STRICT));
    }
    if (clings)
        wait_for_ever();
    free(line);
    json_doc_free(&doc);
    buf_free(&m.held);
    return 0;
}
