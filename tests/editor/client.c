#include "client.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

client client_start(void)
{
    const str start = STR("http://127.0.0.1:");
    client c = {.program = program_open()};
    program_write(&c.program, "served/notes.txt", "not a pipeline");
    PROGRAM_START(&c.program, "serve", "--port", "0", "served");
    program_await_output(&c.program, "\n");
    ck_assert(str_starts(buf_str(&c.program.out), start));
    char *rest;
    c.port = strtoul(buf_cstr(&c.program.out) + start.len, &rest, 10);
    ck_assert_int_eq(sscanf(rest, "/#token=%32[0-9a-f]", c.token), 1);
    return c;
}

void client_stop(client *c)
{
    kill(c->program.pid, SIGTERM);
    program_wait(&c->program);
    assert_exit("serve", &c->program, 0);
    program_close(&c->program);
    buf_free(&c->reply);
    arena_free(&c->memory);
}

/* HTTP/1.0, so that a reply has no chunks and ends with its connection. */
int client_send(const client *c, const char *method, const char *target, const char *headers,
                const char *body)
{
    struct sockaddr_in to = {
        .sin_family = AF_INET, .sin_port = htons(c->port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert_int_eq(connect(fd, (struct sockaddr *)&to, sizeof to), 0);
    dprintf(fd, "%s %s HTTP/1.0\r\n", method, target);
    if (headers)
        dprintf(fd, "%s", headers);
    else
        dprintf(fd, "Host: 127.0.0.1:%u\r\nAuthorization: Bearer %s\r\n", c->port, c->token);
    if (body)
        dprintf(fd, "Content-Length: %zu\r\n", strlen(body));
    dprintf(fd, "\r\n%s", body ? body : "");
    return fd;
}

static bool read_more(int socket, buf *so_far)
{
    char bytes[4096];
    ssize_t count = read(socket, bytes, sizeof bytes);
    if (count > 0)
        buf_add(so_far, (str){bytes, (size_t)count});
    return count > 0;
}

void client_await(client *c, int socket, buf *so_far, const char *part)
{
    while (!str_find(buf_str(so_far), str_of(part)) || !str_ends(buf_str(so_far), STR("\n\n")))
        ck_assert_msg(read_more(socket, so_far), "no %s in '%.1500s'", part, buf_cstr(so_far));
    c->body = buf_str(so_far);
}

int client_finish(client *c, int socket, buf *so_far)
{
    while (read_more(socket, so_far))
        continue;
    close(socket);
    buf_free(&c->reply);
    c->reply = *so_far;
    *so_far = (buf){0};
    const char *blank = strstr(buf_cstr(&c->reply), "\r\n\r\n");
    ck_assert_msg(blank, "no reply: '%.1500s'", buf_cstr(&c->reply));
    c->body = str_between(blank + 4, str_end(buf_str(&c->reply)));
    return c->status = (int)strtol(c->reply.ptr + strlen("HTTP/1.1 "), NULL, 10);
}

int client_call(client *c, const char *method, const char *target, const char *body)
{
    return client_finish(c, client_send(c, method, target, NULL, body), &(buf){0});
}

const char *client_draft(client *c, const char *text, const char *more)
{
    buf body = {0};
    buf_puts(&body, "{\"path\":\"p.yaml\"");
    json_put_string(&body, "text", str_of(text));
    buf_printf(&body, "%s%s}", *more ? "," : "", more);
    str kept = arena_copy(&c->memory, buf_str(&body));
    buf_free(&body);
    return kept.ptr;
}

int client_save(client *c, const char *text, const char *revision)
{
    char more[64] = "";
    if (revision)
        snprintf(more, sizeof more, "\"revision\":\"%s\"", revision);
    return client_call(c, "PUT", "/api/pipeline", client_draft(c, text, more));
}

void client_assert_file(client *c, const char *name, const char *want)
{
    buf text = {0};
    program_read(&text, &c->program, name);
    assert_text(name, buf_str(&text), want);
    buf_free(&text);
}

int client_read(client *c)
{
    return client_call(c, "GET", "/api/pipeline?path=p.yaml", NULL);
}

const char *client_string(client *c, const char *pointer)
{
    const json *root = NULL;
    ck_assert_int_eq(json_load(&root, &c->memory, c->body, NULL), TENON_OK);
    const json *found = json_find(root, str_of(pointer));
    ck_assert_msg(json_is(found, JSON_STRING), "no string at %s in '%.1500s'", pointer,
                  c->body.ptr);
    return json_string_copy(found, &c->memory).ptr;
}

str client_last_event(const client *c)
{
    str rest = c->body;
    for (const char *at; (at = str_find(rest, STR("data: {")));)
        rest = str_between(at + strlen("data: "), str_end(rest));
    return str_trim(rest);
}
