#include "json/secrets.h"

#include "base/secret.h"
#include "json/json.h"

typedef struct secret {
    struct secret *next;
    str text;
} secret;

bool secrets_include(const secrets *s, str text)
{
    for (const secret *item = s->first; item; item = item->next)
        if (str_eq(item->text, text))
            return true;
    return false;
}

static void add(secrets *s, str text, arena *memory)
{
    secret *item = secrets_include(s, text) ? NULL : arena_alloc(memory, 1, sizeof *item);
    if (!item)
        return;
    *item = (secret){s->first, arena_copy(memory, text)};
    s->first = item;
}

/* However a server escapes a secret, as \u002B or %2B, it leaves these characters alone. */
static void add_plain_parts(secrets *s, str text, arena *memory)
{
    for (size_t start = 0, at = 0; at <= text.len; at++) {
        char c = at < text.len ? text.ptr[at] : '\0';
        if (is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.')
            continue;
        if (at - start >= SECRET_IN_FAILURE)
            add(s, (str){text.ptr + start, at - start}, memory);
        start = at + 1;
    }
}

/* A server that echoes it in JSON may escape it, with or without its slashes. */
void secrets_add(secrets *s, str text, arena *memory)
{
    if (text.len < SECRET_IN_FAILURE)
        return;
    buf escaped = {0}, slashed = {0};
    json_write_escaped(&escaped, text);
    for (size_t i = 0; i < escaped.len; i++) {
        if (escaped.ptr[i] == '/')
            buf_putc(&slashed, '\\');
        buf_putc(&slashed, escaped.ptr[i]);
    }
    memory->failed |= escaped.failed || slashed.failed;
    add_plain_parts(s, text, memory); /* first, so that they are looked for last */
    add(s, text, memory);
    add(s, buf_str(&escaped), memory);
    add(s, buf_str(&slashed), memory);
    buf_free(&escaped);
    buf_free(&slashed);
}

void secrets_consider(secrets *s, str name, str value, arena *memory)
{
    if (!names_secret(name))
        return;
    const char *space = value.len ? memrchr(value.ptr, ' ', value.len) : NULL;
    if (space) /* as in "Bearer abc" */
        secrets_add(s, str_between(space + 1, str_end(value)), memory);
    secrets_add(s, value, memory);
}

void secrets_blank(const secrets *s, buf *text, size_t shortest)
{
    for (const secret *item = s->first; item; item = item->next) {
        if (item->text.len < shortest)
            continue;
        str rest = buf_str(text);
        for (const char *at; (at = str_find(rest, item->text));) {
            memset((char *)at, '*', item->text.len);
            rest = str_between(at + item->text.len, str_end(rest));
        }
    }
}

size_t secrets_pending(const secrets *s, str text, size_t shortest)
{
    size_t longest = 0;
    for (const secret *item = s->first; item; item = item->next) {
        if (item->text.len < shortest)
            continue;
        size_t len = text.len < item->text.len ? text.len : item->text.len - 1;
        for (; len > longest; len--)
            if (text.ptr[text.len - len] == item->text.ptr[0] &&
                str_ends(text, (str){item->text.ptr, len}))
                longest = len;
    }
    return longest;
}
