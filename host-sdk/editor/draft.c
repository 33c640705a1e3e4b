#include "editor/draft.h"

#include "base/error.h"
#include "editor/folder.h"
#include "runner/key_finder.h"
#include "runner/model.h"

bool learn_keys(api_call *call, str text)
{
    if (keys_learn_text(&call->api->keys, &call->plain_keys, text))
        return true;
    http_refuse(call->request, MHD_HTTP_CONTENT_TOO_LARGE,
                "a pipeline in the editor may hold %d values that look like keys at most",
                KEYS_MAX_IN_TEXT);
    return false;
}

bool learn_used_keys(api_call *call, const pipeline *p)
{
    for (p = p ? p->next_file : NULL; p; p = p->next_file)
        if (!learn_keys(call, p->source.text))
            return false;
    return true;
}

bool draft_read(draft *out, api_call *call)
{
    tenon_error err;
    out->path = call->body ? call_string(call, "path") : http_query(call->request, "path");
    str given = call_string(call, "text");
    tenon_status status = folder_resolve(&out->real_path, call->api->root, out->path, &err);
    if (!status && !given.ptr) {
        status = folder_read(&out->text, buf_cstr(&out->real_path), &err);
        if (!status && !learn_keys(call, buf_str(&out->text)))
            return false;
    } else if (!status && !keys_restore(&out->text, &call->api->keys, &call->plain_keys, given)) {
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

pipeline *draft_check(const draft *d, const api *a, fault_list *faults)
{
    pipeline_options options = {
        .check_only = true,
        .keep_faulty = true,
        .draft = buf_str(&d->text),
        .within = a->root,
    };
    return pipeline_load(a->host, d->path.ptr, options, faults);
}
