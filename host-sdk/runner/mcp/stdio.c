/* The link to a server that is a child process. */
#include "base/lifeline.h"
#include "base/utf8.h"
#include "runner/mcp/link.h"

#include <signal.h>
#include <stdlib.h>

enum {
    LINGER_MS = 500, /* from the first sign of a server's end, for its last words to come */
    TERM_AFTER_MS = 500,
    KILL_AFTER_MS = 1500,
    LOG_BYTES = 400,
    NOISE_BYTES = 120,
    READ_SIZE = 64 * 1024,
    MAX_UNREAD_ANSWERS = 1024 * 1024, /* in bytes, for a server that asks and never reads */
};

enum { TO_SERVER, FROM_SERVER, LOG, PIPE_COUNT };

typedef struct child {
    mcp_link link;
    const mcp_settings *settings;
    mcp_listener listener;
    uv_process_t server;
    lifeline lifeline;
    uv_pipe_t pipes[PIPE_COUNT];
    uv_timer_t timer;
    int open_handles;

    bool closed;
    bool exited;
    int64_t exit_status;
    int exit_signal;

    mcp_lines lines;
    json_doc doc;
    buf log;   /* the end of its standard error */
    buf noise; /* the start of the last line that was no message */
    char room[READ_SIZE];
} child;

typedef struct writing {
    uv_write_t request;
    char bytes[];
} writing;

/* ---- Ending ---- */

static void on_closed(uv_handle_t *handle)
{
    child *c = handle->data;
    if (--c->open_handles)
        return;
    buf_free(&c->lines.partial);
    json_doc_free(&c->doc);
    buf_free(&c->log);
    buf_free(&c->noise);
    free(c);
}

static void close_once(void *handle)
{
    if (!uv_is_closing(handle))
        uv_close(handle, on_closed);
}

static void close_handles(child *c)
{
    for (int i = 0; i < PIPE_COUNT; i++)
        close_once(&c->pipes[i]);
    close_once(&c->timer);
    lifeline_cut(&c->lifeline);
}

static void send_kill(uv_timer_t *timer)
{
    const child *c = timer->data;
    kill(-c->server.pid, SIGKILL);
}

static void send_term(uv_timer_t *timer)
{
    const child *c = timer->data;
    kill(-c->server.pid, SIGTERM);
    uv_timer_start(timer, send_kill, KILL_AFTER_MS, 0);
}

static void close_link(mcp_link *link)
{
    child *c = (child *)link;
    c->closed = true;
    close_once(&c->pipes[TO_SERVER]);
    if (c->exited)
        close_handles(c);
    else
        uv_timer_start(&c->timer, send_term, TERM_AFTER_MS, 0);
}

static void write_clues(mcp_link *link, buf *out)
{
    child *c = (child *)link;
    if (c->noise.len)
        buf_printf(out, "; it printed a line that is no message: %s", buf_cstr(&c->noise));
    secrets_blank(&c->settings->secrets, &c->log, SECRET_IN_FAILURE);
    str log = str_trim(buf_str(&c->log));
    if (log.len > LOG_BYTES)
        log = str_after(log, log.len - LOG_BYTES);
    buf_puts(out, log.len ? "; its log ends: " : "");
    for (size_t i = 0; i < log.len; i++)
        if (!is_space(log.ptr[i]) || (i && !is_space(log.ptr[i - 1])))
            buf_putc(out, is_space(log.ptr[i]) ? ' ' : log.ptr[i]);
}

static void tell_loss(uv_timer_t *timer)
{
    child *c = timer->data;
    buf words = {0};
    if (c->lines.too_long)
        buf_printf(&words, "sent a line of more than %d MiB", MCP_MAX_MESSAGE_MIB);
    else if (c->lines.partial.failed)
        buf_puts(&words, "sent more than there is memory for");
    else if (!c->exited)
        buf_puts(&words, "closed its output");
    else if (c->exit_signal)
        buf_printf(&words, "was ended by signal %d", c->exit_signal);
    else
        buf_printf(&words, "exited with status %d", (int)c->exit_status);
    write_clues(&c->link, &words);
    c->listener.on_lost(c->listener.user, words.len ? buf_str(&words) : STR("has ended"));
    buf_free(&words);
}

static void note_ending(child *c)
{
    if (c->closed)
        return;
    bool silent = uv_is_closing((uv_handle_t *)&c->pipes[FROM_SERVER]);
    if (mcp_lines_failed(&c->lines) ||
        (c->exited && silent && uv_is_closing((uv_handle_t *)&c->pipes[LOG])))
        uv_timer_start(&c->timer, tell_loss, 0, 0);
    else if (c->exited || silent)
        uv_timer_start(&c->timer, tell_loss, LINGER_MS, 0);
}

static void on_server_exit(uv_process_t *process, int64_t status, int signal_number)
{
    child *c = process->data;
    kill(-process->pid, SIGKILL); /* whatever it left running */
    lifeline_cut(&c->lifeline);
    c->exited = true;
    c->exit_status = status;
    c->exit_signal = signal_number;
    close_once(process);
    if (c->closed)
        close_handles(c);
    note_ending(c);
}

/* ---- Writing ---- */

static void on_written(uv_write_t *request, int status)
{
    (void)status; /* a server that cannot be written to ends, or times out */
    free(request);
}

static bool write_line(child *c, str text)
{
    writing *w = malloc(sizeof *w + text.len + 1);
    if (!w)
        return false;
    memcpy(w->bytes, text.ptr, text.len);
    w->bytes[text.len] = '\n';
    uv_buf_t line = {.base = w->bytes, .len = text.len + 1};
    if (uv_write(&w->request, (uv_stream_t *)&c->pipes[TO_SERVER], &line, 1, on_written))
        free(w);
    return true;
}

static bool send_message(mcp_link *link, const mcp_outgoing *message)
{
    return write_line((child *)link, message->text);
}

/* ---- Reading ---- */

static void answer(child *c, const mcp_message *request)
{
    buf text = {0};
    mcp_write_answer(&text, request);
    if (!text.failed && c->pipes[TO_SERVER].write_queue_size < MAX_UNREAD_ANSWERS)
        write_line(c, buf_str(&text));
    buf_free(&text);
}

static void keep_noise(child *c, str line)
{
    c->noise.len = 0;
    buf_add(&c->noise, line);
    secrets_blank(&c->settings->secrets, &c->noise, SECRET_IN_FAILURE);
    c->noise.len = utf8_cut(buf_str(&c->noise), NOISE_BYTES).len;
}

static void take_output(child *c, str bytes)
{
    for (str line; !c->closed && mcp_next_line(&c->lines, &bytes, &line);) {
        mcp_message m = mcp_read(&c->doc, line);
        if (m.kind == MCP_REPLY)
            c->listener.on_outcome(c->listener.user, json_to_count(m.id),
                                   &(mcp_outcome){.result = m.result, .error = m.error});
        else if (m.kind == MCP_REQUEST)
            answer(c, &m);
        else if (m.kind == MCP_NOISE && str_trim(line).len)
            keep_noise(c, str_trim(line));
    }
}

/* Far more is kept than is shown, so that a secret near the end is whole when it is blanked. */
static void take_log(child *c, str bytes)
{
    if (c->log.len > 2 * READ_SIZE) {
        memcpy(c->log.ptr, c->log.ptr + c->log.len - READ_SIZE, READ_SIZE);
        c->log.len = READ_SIZE;
    }
    buf_add(&c->log, bytes);
}

static void find_room(uv_handle_t *pipe, size_t suggested, uv_buf_t *room)
{
    (void)suggested;
    child *c = pipe->data;
    *room = uv_buf_init(c->room, sizeof c->room);
}

static void on_read(uv_stream_t *pipe, ssize_t count, const uv_buf_t *room)
{
    child *c = pipe->data;
    bool is_log = pipe == (uv_stream_t *)&c->pipes[LOG];
    if (count > 0)
        (is_log ? take_log : take_output)(c, (str){room->base, (size_t)count});
    if (count < 0 || (!is_log && mcp_lines_failed(&c->lines))) {
        close_once(pipe);
        note_ending(c);
    }
}

/* ---- Starting ---- */

static uv_stdio_container_t pipe_for(child *c, int which)
{
    int direction = which == TO_SERVER ? UV_READABLE_PIPE : UV_WRITABLE_PIPE;
    return (uv_stdio_container_t){.flags = UV_CREATE_PIPE | direction,
                                  .data.stream = (uv_stream_t *)&c->pipes[which]};
}

/* It leads a process group, which Ctrl-C does not reach and which can be killed as a whole. */
static int spawn_server(child *c)
{
    uv_stdio_container_t stdio[] = {pipe_for(c, TO_SERVER), pipe_for(c, FROM_SERVER),
                                    pipe_for(c, LOG)};
    int code = uv_spawn(c->timer.loop, &c->server,
                        &(uv_process_options_t){.exit_cb = on_server_exit,
                                                .file = c->settings->arguments[0],
                                                .args = c->settings->arguments,
                                                .env = c->settings->environment,
                                                .cwd = c->settings->folder,
                                                .flags = UV_PROCESS_DETACHED,
                                                .stdio_count = COUNT(stdio),
                                                .stdio = stdio});
    c->server.data = c;
    c->open_handles++;
    if (code)
        close_once(&c->server);
    return code;
}

mcp_link *mcp_stdio_open(uv_loop_t *loop, const mcp_settings *settings, mcp_listener listener,
                         buf *problem)
{
    child *c = calloc(1, sizeof *c);
    int code = UV_ENOMEM;
    if (c) {
        c->link = (mcp_link){.send = send_message, .write_clues = write_clues, .close = close_link};
        c->settings = settings;
        c->listener = listener;
        for (int i = 0; i < PIPE_COUNT; i++) {
            uv_pipe_init(loop, &c->pipes[i], 0);
            c->pipes[i].data = c;
        }
        uv_timer_init(loop, &c->timer);
        c->timer.data = c;
        c->open_handles = PIPE_COUNT + 1;
        code = lifeline_open(&c->lifeline);
        code = code ? code : spawn_server(c);
    }
    if (code) {
        buf_printf(problem, "cannot start: %s%s%s: %s", settings->arguments[0],
                   settings->folder ? " in " : "", settings->folder ? settings->folder : "",
                   uv_strerror(code));
        if (c)
            close_handles(c);
        return NULL;
    }
    lifeline_tie(&c->lifeline, c->server.pid);
    uv_read_start((uv_stream_t *)&c->pipes[FROM_SERVER], find_room, on_read);
    uv_read_start((uv_stream_t *)&c->pipes[LOG], find_room, on_read);
    return &c->link;
}
