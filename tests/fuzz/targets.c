#include "targets.h"

#include <stdio.h>
#include <stdlib.h>

const fuzz_target fuzz_targets[] = {
    {"anthropic", fuzz_anthropic}, {"chat", fuzz_chat},
    {"gemini", fuzz_gemini},       {"json", fuzz_json},
    {"lowering", fuzz_lowering},   {"mcp", fuzz_mcp},
    {"partial", fuzz_partial},     {"pattern", fuzz_pattern},
    {"pipeline", fuzz_pipeline},   {"reference", fuzz_reference},
    {"responses", fuzz_responses}, {"salvage", fuzz_salvage},
    {"schema", fuzz_schema},       {"sse", fuzz_sse},
};
const size_t fuzz_target_count = COUNT(fuzz_targets);

void broken_promise(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

str take_line(str *input)
{
    const char *end = str_find(*input, STR("\n"));
    str line = end ? str_between(input->ptr, end) : *input;
    *input = str_after(*input, line.len + (end != NULL));
    return line;
}

const json *parsed(arena *memory, str text)
{
    const json *root = NULL;
    json_load(&root, memory, text, NULL);
    return root;
}

void in_pieces(str input, size_t longest, void (*take)(str piece, void *user), void *user)
{
    while (input.len) {
        size_t len = longest == SIZE_MAX ? input.len : 1 + (unsigned char)*input.ptr % longest;
        len = len < input.len ? len : input.len;
        char *piece = malloc(len);
        REQUIRE(piece);
        take((str){memcpy(piece, input.ptr, len), len}, user);
        free(piece);
        input = str_after(input, len);
    }
}
