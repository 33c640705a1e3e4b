#include "runner/journal/deed.h"

bool deed_describe(deed *out, uint64_t row, const tenon_operation_info *info, const mask *m)
{
    *out = (deed){row, info->kind, info->number, .repeatable = info->repeatable};
    buf settings = {0};
    mask_members(&settings, info->settings);
    mask_text(&out->settings, m, buf_str(&settings));
    buf_add(&out->path, info->path);
    (info->kind == TENON_OPERATION_HTTP ? mask_url : mask_text)(&out->target, m, info->target);
    mask_text(&out->body, m, info->body);
    bool failed = settings.failed || out->path.failed || out->target.failed ||
                  out->settings.failed || out->body.failed;
    buf_free(&settings);
    return !failed;
}

void deed_free(deed *d)
{
    buf_free(&d->path);
    buf_free(&d->target);
    buf_free(&d->settings);
    buf_free(&d->body);
}

uint64_t deed_digest(const deed *d)
{
    uint64_t digest = str_hash(buf_str(&d->target));
    digest = digest * 31 + str_hash(buf_str(&d->settings));
    return digest * 31 + str_hash(buf_str(&d->body));
}

const char *deed_kind_name(tenon_operation_kind kind)
{
    static const char *const names[] = {"model", "http", "tool", "file", "process"};
    return names[__builtin_ctz(kind)];
}

static bool lacks_memory(const deed_result *r)
{
    return r->data.failed || r->meta.failed || r->code.failed || r->message.failed ||
           r->details.failed;
}

bool result_store(deed_result *out, const tenon_outcome *outcome, const mask *m)
{
    const tenon_failure *failure = outcome->failure;
    out->status = outcome->status;
    mask_store(&out->data, m, outcome->data);
    mask_store(&out->meta, m, outcome->meta);
    if (failure) {
        out->retryable = failure->retryable;
        buf_puts(&out->code, failure->code);
        mask_store(&out->message, m, failure->message);
        mask_store(&out->details, m, failure->details);
    }
    return !lacks_memory(out);
}

void result_answer(tenon_operation *operation, const deed_result *stored, const mask *m)
{
    deed_result plain = {0};
    mask_restore(&plain.data, m, buf_str(&stored->data));
    mask_restore(&plain.meta, m, buf_str(&stored->meta));
    buf_add(&plain.code, buf_str(&stored->code));
    mask_restore(&plain.message, m, buf_str(&stored->message));
    mask_restore(&plain.details, m, buf_str(&stored->details));
    tenon_failure failure = {sizeof failure, stored->retryable, buf_cstr(&plain.code),
                             buf_str(&plain.message), buf_str(&plain.details)};
    tenon_outcome outcome = {
        .size = sizeof outcome,
        .status = stored->status,
        .failure = plain.code.len ? &failure : NULL,
        .data = buf_str(&plain.data),
        .meta = buf_str(&plain.meta),
    };
    if (lacks_memory(stored) || lacks_memory(&plain)) {
        failure = (tenon_failure){.code = "internal", .message = STR("out of memory")};
        outcome = (tenon_outcome){.failure = &failure};
    }
    tenon_operation_answer(operation, &outcome);
    result_free(&plain);
}

void result_fail(deed_result *out, const char *code, const char *format, ...)
{
    result_free(out);
    buf_puts(&out->code, code);
    va_list args;
    va_start(args, format);
    buf_vprintf(&out->message, format, args);
    va_end(args);
}

void result_free(deed_result *r)
{
    buf_free(&r->data);
    buf_free(&r->meta);
    buf_free(&r->code);
    buf_free(&r->message);
    buf_free(&r->details);
    *r = (deed_result){0};
}
