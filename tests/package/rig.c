#include "rig.h"

#include <stdlib.h>
#include <sys/wait.h>

void shell(program *p, const char *script)
{
    setenv("SOURCE", SOURCE_DIR, 1);
    setenv("BUILD", BUILD_DIR, 1);
    program_write(p, ".script", script);
    buf command = {0};
    buf_printf(&command, "cd %s && bash -euo pipefail .script </dev/null >.stdout 2>.stderr",
               p->folder);
    int status = system(buf_cstr(&command));
    buf_free(&command);
    p->status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    program_read(&p->out, p, ".stdout");
    program_read(&p->err, p, ".stderr");
    assert_exit(script, p, 0);
}

bool next_block(str *out, str *markdown, const char *language)
{
    for (const char *fence; (fence = str_find(*markdown, STR("\n```")));) {
        str label = str_between(fence + strlen("\n```"), str_end(*markdown));
        const char *start = str_find(label, STR("\n")), *end = str_find(label, STR("\n```"));
        ck_assert_msg(start && end, "a fenced block has no end");
        *markdown = str_between(end + strlen("\n```"), str_end(*markdown));
        *out = str_between(start + 1, end + 1);
        if (str_is(str_between(label.ptr, start), language))
            return true;
    }
    return false;
}

void shell_from_manual(program *p, const char *page, const char *part)
{
    buf text = {0}, script = {0};
    buf_printf(&script, "cat \"$SOURCE/docs/%s\"", page);
    shell(p, buf_cstr(&script));
    program_read(&text, p, ".stdout");
    script.len = 0;
    int found = 0;
    for (str rest = buf_str(&text), block; next_block(&block, &rest, "sh");) {
        if (str_find(block, str_of(part))) {
            buf_add(&script, block);
            found++;
        }
    }
    ck_assert_msg(found == 1, "%s has %d blocks with '%s'", page, found, part);
    shell(p, buf_cstr(&script));
    buf_free(&script);
    buf_free(&text);
}

server *provider_start(const server_reply *replies, size_t count)
{
    server *s = server_start(replies, count);
    buf settings = {0};
    buf_printf(&settings, "{\"type\":\"openai-compatible\",\"model\":\"m\",\"baseUrl\":\"%s\"}",
               server_url(s));
    setenv("PROVIDER", buf_cstr(&settings), 1);
    setenv("BASE_URL", server_url(s), 1);
    buf_free(&settings);
    return s;
}

void assert_typed_answer(program *p, const char *command)
{
    /* The first answer is of the wrong type, so an 8 shows that the schema was enforced. */
    const server_reply replies[] = {CALLS("respond", "{\\\"legs\\\":\\\"many\\\"}"),
                                    CALLS("respond", "{\\\"legs\\\":8}")};
    server *s = provider_start(replies, COUNT(replies));
    shell(p, command);
    assert_text(command, buf_str(&p->out), "8\n");
    assert_contains("the question", server_request_at(s, 0)->body, "spider");
    ck_assert_uint_eq(server_request_count(s), 2);
    server_stop(s);
}
