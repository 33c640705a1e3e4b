/* Listing, reading and saving pipelines. */
#include "base/error.h"
#include "base/utf8.h"
#include "editor/api.h"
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

bool draft_learn_keys(const draft *d, api_call *call)
{
    if (keys_learn_text(&call->api->keys, buf_str(&d->text)))
        return true;
    http_refuse(call->request, MHD_HTTP_CONTENT_TOO_LARGE,
                "a pipeline in the editor may hold %d values that look like keys at most",
                KEYS_MAX_IN_TEXT);
    return false;
}

bool draft_read(draft *out, api_call *call)
{
    tenon_error err;
    out->path = call->body ? call_string(call, "path") : http_query(call->request, "path");
    str given = call_string(call, "text");
    tenon_status status = folder_resolve(&out->real_path, call->api->root, out->path, &err);
    if (!status && !given.ptr) {
        status = folder_read(&out->text, buf_cstr(&out->real_path), &err);
        if (!status && !draft_learn_keys(out, call))
            return false;
    } else if (!status && !keys_restore(&out->text, &call->api->keys, given)) {
        status = error_set(&err, TENON_INVALID,
                           "the text has a hidden key from an earlier `tenon serve`; open the file "
                           "again, or put ${env.NAME} in its place");
    }
    if (!status && (out->text.failed || out->real_path.failed))
        status = error_no_memory(&err);
    if (!status && out->text.len > FOLDER_MAX_FILE_BYTES)
        status = error_set(&err, TENON_LIMIT, "a pipeline in the editor may be %d MiB at most",
                           FOLDER_MAX_FILE_BYTES >> 20);
    return call_check(call, status, &err);
}

void draft_free(draft *d)
{
    buf_free(&d->real_path);
    buf_free(&d->text);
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
    return utf8_valid_prefix(buf_str(&d->text)) == d->text.len ||
           call_check(call,
                      error_set(&err, TENON_INVALID, "%.*s is not UTF-8; save it as UTF-8",
                                STR_ARG(d->path)),
                      &err);
}

static void write_file(buf *out, const draft *d, bool with_text)
{
    buf_putc(out, '{');
    json_put_string(out, "path", d->path);
    json_put_string(out, "revision", str_of(revision_of(&d->text).text));
    if (with_text)
        json_put_string(out, "text", buf_str(&d->text));
    buf_putc(out, '}');
}

void answer_read(api_call *call)
{
    draft d = {0};
    if (draft_read(&d, call) && require_utf8(call, &d))
        write_file(&call->reply, &d, true);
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
        call_check(call, folder_write(buf_cstr(&d.real_path), buf_str(&d.text), &err), &err))
        write_file(&call->reply, &d, false);
    draft_free(&d);
}
