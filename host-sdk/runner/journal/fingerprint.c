#include "runner/journal/fingerprint.h"

#include "runner/journal/mask.h"
#include "runner/model.h"

#include <stdio.h>
#include <sys/stat.h>

enum { DEPTH_OF_A_DEFINITION = 2 };

uint64_t fingerprint_mix(uint64_t digest, str text)
{
    return (digest ^ str_hash(text)) * 0x100000001b3U + 1;
}

static bool may_change(const json *section, const json *key)
{
    static const char *const of_providers[] = {
        "apiKey",          "maxConcurrency", "requestsPerMinute",
        "tokensPerMinute", "maxRetries",     "idleTimeout",
    };
    for (size_t i = 0; json_string_is(section, "providers") && i < COUNT(of_providers); i++)
        if (json_string_is(key, of_providers[i]))
            return true;
    return !json_string_is(section, "outputs") && json_string_is(key, "idempotent");
}

/* With the value of each variable that it may read, unless that is a secret, which may change. */
static uint64_t mix_scalar(uint64_t digest, const pipeline *p, str text)
{
    const struct secret *read = str_find(text, STR("env")) ? p->source.faults->secrets : NULL;
    for (; read; read = read->next)
        if (str_find(text, read->variable) && !mask_suits(read->variable, read->value))
            digest = fingerprint_mix(digest, read->value);
    return fingerprint_mix(digest, text);
}

/* `section` is the top-level key that it lies under. */
static uint64_t mix_value(uint64_t digest, const pipeline *p, const json *value,
                          const json *section, int depth)
{
    bool is_object = json_is(value, JSON_OBJECT);
    if (!is_object && !json_is(value, JSON_ARRAY))
        return mix_scalar(digest, p, json_text(value));
    digest = fingerprint_mix(digest, is_object ? STR("{") : STR("["));
    JSON_EACH (child, value) {
        const json *key = is_object ? json_key(child) : NULL;
        if (depth != DEPTH_OF_A_DEFINITION || !may_change(section, key))
            digest = mix_value(fingerprint_mix(digest, json_text(key)), p, child,
                               depth ? section : key, depth + 1);
    }
    return fingerprint_mix(digest, STR("]"));
}

uint64_t fingerprint_pipeline(const pipeline *p)
{
    uint64_t digest = 0;
    for (; p; p = p->next_file)
        digest = mix_value(digest, p, p->source.root, NULL, 0);
    return digest;
}

/* Whether a provider's setting may be in a request's body. */
static bool shapes_requests(const json *providers, const json *key)
{
    return !may_change(providers, key) && !json_string_is(key, "baseUrl") &&
           !json_string_is(key, "headers") && !json_string_is(key, "price");
}

static uint64_t mix_member(uint64_t digest, const pipeline *p, const json *object, const char *key)
{
    return mix_value(digest, p, json_get(object, key), NULL, DEPTH_OF_A_DEFINITION + 1);
}

/* Of what all the steps of a file may put into a request. */
static uint64_t fingerprint_setting(const pipeline *p)
{
    static const char *const shown[] = {"name", "description", "inputs",
                                        "uses", "parameters",  "with"};
    uint64_t digest = 0;
    const json *providers = json_get(p->source.root, "providers");
    JSON_EACH (settings, providers) {
        digest = fingerprint_mix(digest, json_text(json_key(settings)));
        JSON_EACH (setting, settings)
            if (shapes_requests(json_key(providers), json_key(setting)))
                digest = mix_value(fingerprint_mix(digest, json_text(json_key(setting))), p,
                                   setting, NULL, DEPTH_OF_A_DEFINITION + 1);
    }
    for (size_t t = 0; t < p->tool_count; t++) {
        const step *tool = &p->tools[t];
        digest = fingerprint_mix(digest, tool->id);
        for (size_t i = 0; i < COUNT(shown); i++) {
            digest = mix_member(digest, p, tool->definition, shown[i]);
            if (tool->child)
                digest = mix_member(digest, tool->child, tool->child->source.root, shown[i]);
        }
    }
    return digest;
}

static void fingerprint_step(step *s, uint64_t setting)
{
    str type = str_of(s->type ? s->type->name : NULL);
    if (str_is(type, "ai/chat") || str_is(type, "ai/agent"))
        s->fingerprint =
            mix_member(fingerprint_mix(setting, type), s->owner, s->definition, "with");
}

void fingerprint_steps(pipeline *p)
{
    for (; p; p = p->next_file) {
        uint64_t setting = fingerprint_setting(p);
        for (size_t i = 0; i < p->node_count; i++)
            fingerprint_step(&p->nodes[i], setting);
        for (size_t i = 0; i < p->tool_count; i++)
            fingerprint_step(&p->tools[i], setting);
    }
}

bool fingerprint_file(uint64_t *out, const char *path)
{
    struct stat about;
    FILE *file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    char block[16 * 1024];
    *out = 0;
    while (!feof(file) && !ferror(file))
        *out = fingerprint_mix(*out, (str){block, fread(block, 1, sizeof block, file)});
    bool whole = !ferror(file);
    fclose(file);
    return whole;
}
