#include "runner/journal/fingerprint.h"

#include "runner/journal/mask.h"
#include "runner/model.h"

#include <stdio.h>
#include <sys/stat.h>

static uint64_t mix(uint64_t digest, str text)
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
            digest = mix(digest, read->value);
    return mix(digest, text);
}

/* `section` is the top-level key that it lies under. */
static uint64_t mix_value(uint64_t digest, const pipeline *p, const json *value,
                          const json *section, int depth)
{
    enum { DEPTH_OF_A_DEFINITION = 2 };
    bool is_object = json_is(value, JSON_OBJECT);
    if (!is_object && !json_is(value, JSON_ARRAY))
        return mix_scalar(digest, p, json_text(value));
    digest = mix(digest, is_object ? STR("{") : STR("["));
    JSON_EACH (child, value) {
        const json *key = is_object ? json_key(child) : NULL;
        if (depth != DEPTH_OF_A_DEFINITION || !may_change(section, key))
            digest =
                mix_value(mix(digest, json_text(key)), p, child, depth ? section : key, depth + 1);
    }
    return mix(digest, STR("]"));
}

uint64_t fingerprint_pipeline(const pipeline *p)
{
    uint64_t digest = 0;
    for (; p; p = p->next_file)
        digest = mix_value(digest, p, p->source.root, NULL, 0);
    return digest;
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
        *out = mix(*out, (str){block, fread(block, 1, sizeof block, file)});
    bool whole = !ferror(file);
    fclose(file);
    return whole;
}
