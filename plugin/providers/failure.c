/* What a provider's error means: its code, whether to retry, and what it objects to. */
#include "base/utf8.h"
#include "providers/reader.h"

enum { LONGEST_REASON = 2000, LONGEST_WAIT_SECONDS = 24 * 60 * 60 };

static const char *const policy_names[] = {
    "content_filter", "content_policy_violation",      "image_content_policy_violation",
    "bio_policy",     "misalignment_policy_violation", NULL,
};

/* The status that an error inside a 200 stands for, by its code, type or status name. */
static const struct {
    int status;
    const char *const *names;
} named_statuses[] = {
    {429, NAMES("rate_limit_error", "rate_limit_exceeded", "insufficient_quota",
                "too_many_requests", "RESOURCE_EXHAUSTED")},
    {401, NAMES("authentication_error", "invalid_api_key", "UNAUTHENTICATED")},
    {403, NAMES("permission_error", "PERMISSION_DENIED")},
    {402, NAMES("billing_error")},
    {404, NAMES("not_found_error", "model_not_found", "NOT_FOUND")},
    {413, NAMES("request_too_large")},
    {529, NAMES("overloaded_error")},
    {500, NAMES("api_error", "server_error")},
    {400, NAMES("invalid_request_error", "invalid_prompt", "data_residency_mismatch",
                "context_length_exceeded", "tool_use_failed", "INVALID_ARGUMENT")},
    {400, NAMES("invalid_image", "invalid_image_format", "invalid_image_mode", "invalid_image_url",
                "invalid_base64_image", "image_too_large", "image_too_small", "image_parse_error",
                "image_file_too_large", "empty_image_file", "unsupported_image_media_type")},
    {400, policy_names},
};

static const char *const overflow_phrases[] = {
    "context_length_exceeded",
    "exceeds the context window",
    "maximum context length",
    "prompt is too long",
    "input is too long",
    "exceed context limit",
    "exceeds the maximum number of tokens",
    "maximum prompt length is",
    "reduce the length of the messages",
    "exceeds the available context size",
    "exceed_context_size_error",
    "exceeded model token limit",
    "exceeded this model context window",
    "longer than the maximum model length",
    NULL,
};

static const char *const native_phrases[] = {
    "response_format",
    "response format",
    "json_schema",
    "json schema",
    "json mode",
    "structured output",
    "text.format",
    "output_format",
    "output format",
    "output_config.form",
    "response_schema",
    "responseSchema",
    "responseJsonSchema",
    "response mime type",
    "response_mime_type",
    "grammar",
    NULL,
};

static const char *const forcing_phrases[] = {
    "tool_choice",
    "tool choice",
    "toolChoice",
    "forced function",
    "forces tool",
    "forced tool",
    "function_calling_config",
    "functionCallingConfig",
    "function calling mode",
    NULL,
};

static const char *const tool_phrases[] = {
    "tools", "tool use", "tool call", "tool choice", "tool_choice", "function call", NULL,
};

static const char *const unsupported_phrases[] = {
    "not support", "n't support",        "unsupported",  "not enabled",   "not available",
    "not allowed", "not permitted",      "unrecognized", "unknown field", "unknown parameter",
    "requires --", "no endpoints found", NULL,
};

typedef struct fault {
    const json *error; /* the object that describes it, or NULL */
    int status;
    str words; /* its message, code and parameter */
} fault;

static bool is_named(const fault *f, const char *const *names)
{
    return json_string_among(json_get(f->error, "code"), names) ||
           json_string_among(json_get(f->error, "type"), names) ||
           json_string_among(json_get(f->error, "status"), names);
}

static const json *find_error(const json *body)
{
    if (json_is(body, JSON_ARRAY))
        body = json_first(body);
    const json *error = json_get(body, "error");
    if (!json_is(error, JSON_OBJECT))
        error = json_first(json_get(body, "errors"));
    return json_is(error, JSON_OBJECT) ? error : body;
}

static int status_of(const fault *f)
{
    for (const char *const *key = NAMES("status_code", "code", "status"); *key; key++) {
        const json *value = json_get(f->error, *key);
        str digits = json_is(value, JSON_STRING) ? json_inner(value) : json_text(value);
        if (digits.len == 3 && (digits.ptr[0] == '4' || digits.ptr[0] == '5') &&
            is_digit(digits.ptr[1]) && is_digit(digits.ptr[2]))
            return (digits.ptr[0] - '0') * 100 + (digits.ptr[1] - '0') * 10 + digits.ptr[2] - '0';
    }
    for (size_t i = 0; i < COUNT(named_statuses); i++)
        if (is_named(f, named_statuses[i].names))
            return named_statuses[i].status;
    return str_mentions(f->words, overflow_phrases) ? 400 : 500;
}

static void write_reason(buf *out, const json *error, str text)
{
    for (const char *const *key = NAMES("message", "error", "detail"); *key && !out->len; key++)
        append_text_or_json(out, json_get(error, *key));
    const json *upstream = json_get(json_get(error, "metadata"), "raw");
    if (json_is_set(upstream)) {
        buf_puts(out, out->len ? ": " : "");
        append_text_or_json(out, upstream);
    }
    if (!out->len)
        buf_add(out, utf8_cut(str_trim(text), LONGEST_REASON));
    out->len = utf8_valid_prefix(utf8_cut(buf_str(out), LONGEST_REASON));
}

/* A member of one of Google's error details. */
static const json *detail(const fault *f, const char *key)
{
    JSON_EACH (item, json_get(f->error, "details"))
        if (json_get(item, key))
            return json_get(item, key);
    return NULL;
}

static bool is_quota_spent(const fault *f)
{
    JSON_EACH (violation, detail(f, "violations"))
        if (str_find(json_inner(json_get(violation, "quotaId")), STR("PerDay")))
            return true;
    return is_named(f, NAMES("insufficient_quota", "exceeded_current_quota_error")) ||
           json_to_count(json_get(f->error, "code")) == 3036;
}

/* One request that is over a minute's allowance of tokens, which no wait will help. */
static bool exceeds_token_rate(const fault *f)
{
    return str_mentions(f->words, NAMES("request too large for"));
}

/* From a duration such as "34.4s". */
static uint32_t milliseconds(str duration)
{
    uint32_t seconds = 0, fraction = 0;
    size_t at = 0;
    for (; at < duration.len && is_digit(duration.ptr[at]); at++) {
        seconds = seconds * 10 + (uint32_t)(duration.ptr[at] - '0');
        if (seconds > LONGEST_WAIT_SECONDS)
            return LONGEST_WAIT_SECONDS * 1000;
    }
    if (at < duration.len && duration.ptr[at] == '.')
        for (uint32_t unit = 100; ++at < duration.len && is_digit(duration.ptr[at]); unit /= 10)
            fraction += unit * (uint32_t)(duration.ptr[at] - '0');
    return seconds * 1000 + fraction;
}

static rejection rejection_of(const fault *f, asking asked)
{
    /* OpenRouter says 404 when no route has a feature, and llama.cpp 500 without --jinja. */
    bool no_route = f->status == 404 && str_mentions(f->words, NAMES("no endpoints found that"));
    if (f->status != 400 && f->status != 422 && !no_route &&
        !str_mentions(f->words, NAMES("requires --")))
        return REJECTS_NOTHING;
    if (is_named(f, NAMES("model_not_found")))
        return REJECTS_NOTHING;

    bool of_tools = asked.tools && str_mentions(f->words, tool_phrases);
    bool of_route = no_route && str_mentions(f->words, NAMES("requested parameters"));
    if (asked.native && of_tools && str_mentions(f->words, native_phrases) &&
        !str_mentions(f->words, NAMES("input_schema", "tools[", "tools.0")))
        return REJECTS_NATIVE_WITH_TOOLS;
    if (asked.forced && (of_route || str_mentions(f->words, forcing_phrases)))
        return REJECTS_FORCING;
    if (asked.native && !of_tools &&
        (of_route || str_mentions(f->words, native_phrases) ||
         str_mentions(f->words, NAMES("schema"))))
        return REJECTS_NATIVE;
    return of_tools && str_mentions(f->words, unsupported_phrases) ? REJECTS_TOOLS
                                                                   : REJECTS_NOTHING;
}

/* The provider checked the model's call or JSON itself, and threw it out. */
static void take_bad_call(model_reply *reply, const json *error)
{
    const json *generation = json_get(error, "failed_generation");
    reply->outcome = REPLY_BAD_CALL;
    if (json_text(generation).len > 2) {
        reply->text.len = 0;
        append_text_or_json(&reply->text, generation);
    }
}

static void judge(model_reply *reply, const fault *f, asking asked)
{
    int status = f->status;
    if (status == 401 || status == 403 || json_string_is(detail(f, "reason"), "API_KEY_INVALID") ||
        (status == 400 && str_mentions(f->words, NAMES("incorrect API key")))) {
        reply->code = "provider_auth";
    } else if (status == 429 && !exceeds_token_rate(f)) {
        reply->code = "rate_limited";
        reply->retryable = !is_quota_spent(f);
    } else if (status == 400 &&
               str_mentions(f->words, NAMES("credit balance is too low", "usage limits"))) {
        reply->code = "rate_limited";
    } else if (status <= 500 &&
               (str_mentions(f->words, overflow_phrases) || exceeds_token_rate(f))) {
        reply->code = "context_overflow";
    } else if (is_named(f, policy_names)) {
        reply->outcome = REPLY_REFUSED;
    } else if (is_named(f, NAMES("tool_use_failed", "json_validate_failed")) ||
               str_mentions(f->words, NAMES("JSON Mode couldn't be met"))) {
        take_bad_call(reply, f->error);
    } else {
        reply->rejects = rejection_of(f, asked);
        reply->retryable =
            reply->rejects == REJECTS_NOTHING && (status == 408 || status == 409 || status >= 500);
    }
}

void reader_fail(reader *r, const char *code, bool retryable, str reason)
{
    model_reply *reply = &r->reply;
    reply->outcome = REPLY_FAILED;
    reply->code = code;
    reply->retryable = retryable;
    reply->reason.len = 0;
    buf_add(&reply->reason, reason);
    r->ended = true;
}

void reader_classify(reader *r, int status, const json *body, str text)
{
    model_reply *reply = &r->reply;
    fault f = {.error = find_error(body)};
    reader_fail(r, "provider_error", false, STR(""));
    write_reason(&reply->reason, f.error, text);

    buf words = {0};
    buf_add(&words, buf_str(&reply->reason));
    for (const char *const *key = NAMES("code", "type", "param"); *key; key++) {
        buf_putc(&words, ' ');
        buf_add(&words, json_inner(json_get(f.error, *key)));
    }
    f.words = buf_str(&words);
    reply->status = f.status = status ? status : status_of(&f);
    reply->wait_ms = milliseconds(json_inner(detail(&f, "retryDelay")));
    judge(reply, &f, r->asked);
    r->out_of_memory |= words.failed;
    buf_free(&words);
    if (!reply->reason.len)
        buf_puts(&reply->reason, "the reply gives no reason");
    if (status && reply->outcome == REPLY_FAILED && strcmp(reply->code, "provider_error") == 0)
        buf_printf(&reply->reason, " (HTTP %d%s)", status,
                   status == 404 || status == 405
                       ? "; check `model`, and that `baseUrl` ends in its version part, such as /v1"
                       : "");
}

bool reader_take_error(reader *r, const json *holder)
{
    const json *error = json_get(holder, "error");
    if (!json_first(error) && !json_inner(error).len)
        return false;
    reader_classify(r, 0, holder, json_text(error));
    return true;
}

void reader_fail_finish(reader *r, const json *finish_reason)
{
    reader_fail(r, "provider_error", true, STR("the provider ended the reply with "));
    buf_add(&r->reply.reason, utf8_cut(json_text(finish_reason), LONGEST_REASON));
}
