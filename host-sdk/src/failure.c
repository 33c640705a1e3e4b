#include "src/failure.h"

#include "json/json.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

const tenon_failure failure_no_memory = {
    .size = sizeof(tenon_failure),
    .code = "internal",
    .message = {"out of memory", sizeof "out of memory" - 1},
};

static str place(char **at, str text)
{
    str placed = {*at, text.len};
    if (text.len)
        memcpy(*at, text.ptr, text.len);
    (*at)[text.len] = '\0';
    *at += text.len + 1;
    return placed;
}

const tenon_failure *failure_copy(const tenon_failure *failure)
{
    str code = str_of(failure->code ? failure->code : "internal");
    tenon_failure *copy =
        malloc(sizeof *copy + code.len + failure->message.len + failure->details.len + 3);
    if (!copy)
        return &failure_no_memory;
    char *at = (char *)(copy + 1);
    copy->size = sizeof *copy;
    copy->retryable = failure->retryable;
    copy->code = place(&at, code).ptr;
    copy->message = place(&at, failure->message);
    copy->details = place(&at, failure->details);
    return copy;
}

const tenon_failure *failure_new(const char *code, bool retryable, const char *format, ...)
{
    buf message = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&message, format, args);
    va_end(args);
    tenon_failure parts = {.code = code, .retryable = retryable, .message = buf_str(&message)};
    const tenon_failure *failure = message.failed ? &failure_no_memory : failure_copy(&parts);
    buf_free(&message);
    return failure;
}

const tenon_failure *failure_from_error(tenon_status status, const tenon_error *err)
{
    if (!err->path[0])
        return failure_new(error_code(status), false, "%s", err->message);
    return failure_new(error_code(status), false, "%s: %s", err->path + 1, err->message);
}

void failure_free(const tenon_failure *failure)
{
    if (failure != &failure_no_memory)
        free((void *)failure);
}

seconds_text seconds_of(uint64_t ms)
{
    seconds_text out;
    int len = snprintf(out.text, sizeof out.text, "%" PRIu64 ".%03" PRIu64, ms / 1000, ms % 1000);
    while (out.text[len - 1] == '0')
        len--;
    out.text[out.text[len - 1] == '.' ? len - 1 : len] = '\0';
    return out;
}
