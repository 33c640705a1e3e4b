/* Listing, reading and saving pipelines. */
#include "base/error.h"
#include "base/utf8.h"
#include "editor/draft.h"
#include "editor/folder.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct revision {
    char text[17];
} revision;

static revision revision_of(const buf *bytes)
{
    revision r;
    snprintf(r.text, sizeof r.text, "%016" PRIx64, str_hash(buf_str(bytes)));
    return r;
}

void answer_list(api_call *call)
{
    buf_puts(&call->reply, "{\"pipelines\":");
    bool complete = folder_write_list(&call->reply);
    json_put_bool(&call->reply, "complete", complete);
    buf_putc(&call->reply, '}');
}

/* JSON could carry no other encoding unchanged. */
static bool require_utf8(api_call *call, const draft *d)
{
    tenon_error err;
    return utf8_is_valid(buf_str(&d->text)) ||
           call_check(call,
                      error_set(&err, TENON_INVALID, "%.*s is not UTF-8; save it as UTF-8",
                                STR_ARG(d->path)),
                      &err);
}

/* Leaves the object open. */
static void write_file(buf *out, const draft *d)
{
    buf_putc(out, '{');
    json_put_string(out, "path", d->path);
    json_put_string(out, "revision", str_of(revision_of(&d->text).text));
}

void answer_read(api_call *call)
{
    draft d = {0};
    buf shown = {0};
    if (draft_read(&d, call) && require_utf8(call, &d)) {
        keys_hide_in_text(&shown, &call->api->keys, buf_str(&d.text));
        write_file(&call->reply, &d);
        json_put_string(&call->reply, "text", buf_str(&shown));
        buf_putc(&call->reply, '}');
        call->reply.failed |= shown.failed;
    }
    buf_free(&shown);
    draft_free(&d);
}

static bool require_unchanged(api_call *call, draft *d)
{
    tenon_error err;
    buf current = {0};
    str expected = call_string(call, "revision");
    tenon_status status = folder_read(&current, buf_cstr(&d->real_path), &err);
    const char *conflict = NULL;
    if (status == TENON_NOT_FOUND)
        conflict = expected.ptr ? "was removed since it was opened" : NULL;
    else if (!status && !str_is(expected, revision_of(&current).text))
        conflict = expected.ptr ? "was changed elsewhere since it was opened" : "exists already";
    buf_free(&current);
    if (conflict)
        http_refuse(call->request, MHD_HTTP_CONFLICT, "%s %s", d->path.ptr, conflict);
    return !conflict && (status == TENON_NOT_FOUND || call_check(call, status, &err));
}

void answer_save(api_call *call)
{
    tenon_error err;
    draft d = {0};
    if (draft_read(&d, call) && require_unchanged(call, &d) &&
        call_check(call, folder_write(buf_cstr(&d.real_path), buf_str(&d.text), &err), &err)) {
        write_file(&call->reply, &d);
        buf_putc(&call->reply, '}');
    }
    draft_free(&d);
}
