#include "runner/failure.h"

#include "base/error.h"
#include "json/json.h"

#include <stdlib.h>

#define NO_MEMORY "out of memory"
static const failure out_of_memory = {
    .code = "internal",
    .message = {NO_MEMORY, sizeof NO_MEMORY - 1},
};

failure failure_of_error(tenon_status status, const tenon_error *err)
{
    return (failure){.code = error_code(status), .message = str_of(err->message)};
}

/* Copies three texts as one to `*room`, and moves that on. */
static str join(char **room, str first, str second, str third)
{
    const char *start = *room;
    const str parts[] = {first, second, third};
    for (size_t i = 0; i < COUNT(parts); i++)
        if (parts[i].len)
            *room = mempcpy(*room, parts[i].ptr, parts[i].len);
    return str_between(start, *room);
}

const failure *failure_keep(const failure *cause, str under, str prefix)
{
    str none = {0}, code = {cause->code, strlen(cause->code) + 1};
    str slash = under.len && cause->node.len ? STR("/") : none;
    failure *kept = malloc(sizeof *kept + code.len + under.len + slash.len + cause->node.len +
                           prefix.len + cause->message.len + cause->details.len);
    if (!kept)
        return &out_of_memory;
    char *room = (char *)(kept + 1);
    kept->code = join(&room, code, none, none).ptr;
    kept->node = join(&room, under, slash, cause->node);
    kept->message = join(&room, prefix, cause->message, none);
    kept->details = join(&room, cause->details, none, none);
    kept->retryable = cause->retryable;
    return kept;
}

void failure_free(const failure *kept)
{
    if (kept != &out_of_memory)
        free((void *)kept);
}

static uint64_t status_in(const failure *f)
{
    json_doc doc = {0};
    const json *details = f->details.len ? json_read(&doc, f->details, JSON_ENVELOPE) : NULL;
    uint64_t status = json_to_count(json_get(details, "status"));
    json_doc_free(&doc);
    return status;
}

bool failure_shuts_provider(const failure *f)
{
    enum { PAYMENT_REQUIRED = 402, FORBIDDEN = 403 };
    str code = str_of(f->code);
    return str_is(code, "rate_limited") ||
           (str_is(code, "provider_auth") && status_in(f) != FORBIDDEN) ||
           (str_is(code, "provider_error") && status_in(f) == PAYMENT_REQUIRED);
}

void failure_write(buf *out, const failure *f)
{
    buf_puts(out, "{\"type\":\"FunctionError\"");
    json_put_string(out, "code", str_of(f->code));
    if (f->node.len)
        json_put_string(out, "node", f->node);
    json_put_bool(out, "retryable", f->retryable);
    json_put_string(out, "message", f->message);
    json_put_raw(out, "details", f->details);
    buf_putc(out, '}');
}
