#include "runner/journal/basis.h"

#include "runner/journal/fingerprint.h"
#include "runner/model.h"

/* 0 if memory ran out. */
static uint64_t mix_masked(uint64_t digest, str text, const mask *m)
{
    buf shown = {0};
    mask_text(&shown, m, text);
    digest = shown.failed ? 0 : fingerprint_mix(digest, buf_str(&shown));
    buf_free(&shown);
    return digest;
}

basis basis_start(const step *s, str inputs, const mask *m)
{
    return (basis){.given = s->fingerprint ? mix_masked(s->fingerprint, inputs, m) : 0};
}

/* A failure's message is left out, as that is Tenon's wording too. */
void basis_learn(basis *b, uint32_t number, const tenon_outcome *outcome, bool denied,
                 const mask *m)
{
    if (!b->given)
        return;
    const char *ending = denied ? "denied" : outcome->failure ? outcome->failure->code : "";
    uint64_t digest = mix_masked(fingerprint_mix(number, str_of(ending)), outcome->data, m);
    b->learnt += digest;
    b->given = digest ? b->given : 0;
}

/* Its messages and tools, on any wire. That tells a turn from a repair or a summary, which another
 * release may ask for at another time. */
static uint64_t count_parts(str body)
{
    json_doc doc = {0};
    const json *request = json_read(&doc, body, JSON_ENVELOPE);
    uint64_t count = 0;
    JSON_EACH (member, request)
        if (json_is(member, JSON_ARRAY) && json_is(json_first(member), JSON_OBJECT))
            count += json_count(member);
    json_doc_free(&doc);
    return count;
}

uint64_t basis_digest(const basis *b, const deed *call)
{
    bool has_one = b->given && call->kind == TENON_OPERATION_MODEL;
    uint64_t parts = has_one ? count_parts(buf_str(&call->body)) : 0;
    return parts ? fingerprint_mix(b->given + b->learnt, buf_str(&call->target)) + parts : 0;
}
