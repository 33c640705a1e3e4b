#include "answer.h"

#include "asking.h"
#include "feedback.h"
#include "tool_turn.h"

bool is_respond_call(const reply_call *call)
{
    return str_is(buf_str(&call->name), RESPOND);
}

str answer_as_written(const model_reply *reply)
{
    return buf_str(reply->call_count ? &reply->calls[0].arguments : &reply->text);
}

static tenon_status refuse(ai_run *run, const char *before, str name, const char *after)
{
    buf *problem = setup_text(run->setup);
    buf_printf(problem, "%s%.*s%s", before, STR_ARG(name), after);
    return salvage_refuse(&run->setup->salvaged, buf_str(problem));
}

/* Several respond calls are one answer only if they all come to the same value. */
static tenon_status compare_other_calls(ai_run *run, const model_reply *reply,
                                        const expectation *want)
{
    salvaged *first = &run->setup->salvaged, other = {0};
    json_doc other_doc = {0};
    const json *value = json_read(&run->setup->doc, first->value, JSON_STRICT);
    tenon_status status = value ? TENON_OK : TENON_NO_MEMORY;
    for (size_t i = 1; status == TENON_OK && i < reply->call_count; i++) {
        status = salvage(&other, buf_str(&reply->calls[i].arguments), want);
        if (status == TENON_OK &&
            !json_equal(value, json_read(&other_doc, other.value, JSON_STRICT)))
            status = TENON_INVALID;
    }
    salvaged_free(&other);
    json_doc_free(&other_doc);
    if (status == TENON_INVALID)
        return salvage_refuse(first,
                              STR("was given in several calls that differ; give exactly one"));
    fixes_add("repeated", STR(""), &first->fixes);
    return status;
}

tenon_status answer_read(ai_run *run, const model_reply *reply)
{
    for (size_t i = 0; i < reply->call_count; i++)
        if (!is_respond_call(&reply->calls[i]))
            return refuse(run, "calls \"", buf_str(&reply->calls[i].name),
                          "\", which is not available");
    salvaged *got = &run->setup->salvaged;
    expectation want = ask_expectation(run);
    tenon_status status = salvage(got, answer_as_written(reply), &want);
    return status == TENON_OK && reply->call_count > 1 ? compare_other_calls(run, reply, &want)
                                                       : status;
}

void answer_ask_again(ai_run *run, const model_reply *reply, bool say_why)
{
    conversation *c = &run->conversation;
    size_t start = c->count, first_result = start;
    if (reply->call_count || str_trim(buf_str(&reply->text)).len)
        first_result = conversation_add_reply(c, reply, run->route->provider, &run->setup->doc);
    for (size_t i = start; i < c->count; i++)
        c->messages[i].aside = true;
    if (run->memory.failed)
        return;

    buf *words = setup_text(run->setup);
    str written = answer_as_written(reply);
    bool unseen = reply->call_count && arguments_were_replaced(&c->messages[first_result], written);
    if (say_why)
        feedback_for_model(words, buf_str(&run->setup->salvaged.violations), "your reply",
                           unseen ? written : STR(""));
    buf_puts(words, run->answer && run->wrapping_up ? ask_for_answer(run) : "Try again.");
    run->memory.failed |= words->failed;
    if (!reply->call_count)
        conversation_add_aside(c, buf_str(words));
    for (size_t i = 0; i < reply->call_count; i++)
        conversation_set_result(c, first_result + i,
                                i ? STR("Not accepted either.")
                                  : arena_copy(&run->memory, buf_str(words)),
                                true, false);
}

void answer_give_up(ai_run *run, const model_reply *reply)
{
    str violations = buf_str(&run->setup->salvaged.violations);
    buf details = {0}, listed = {0};
    buf_putc(&details, '{');
    json_put_raw(&details, "violations", violations);
    json_put_string(&details, "raw", answer_as_written(reply));
    buf_putc(&details, '}');
    feedback_list(&listed, violations, "it", "; ", 3);
    run->memory.failed |= details.failed || listed.failed;
    run_fail(run, "schema_mismatch", false, buf_str(&details),
             "the answer did not match the schema after %zu attempt%s: %s",
             (size_t)run->repair_calls + 1, run->repair_calls ? "s" : "", buf_cstr(&listed));
    buf_free(&details);
    buf_free(&listed);
}
