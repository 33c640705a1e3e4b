/* libFuzzer's way in. `--target=NAME` picks the target; libFuzzer passes over such options. */
#include "targets.h"

#include <stdio.h>
#include <stdlib.h>

static const fuzz_target *chosen;

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    const str option = STR("--target=");
    for (int i = 1; i < *argc; i++) {
        str word = str_of((*argv)[i]);
        for (size_t t = 0; t < fuzz_target_count && str_starts(word, option); t++)
            if (str_is(str_after(word, option.len), fuzz_targets[t].name))
                chosen = &fuzz_targets[t];
    }
    if (!chosen) {
        fputs("Give --target=NAME, the name of a folder in tests/fuzz/corpus.\n", stderr);
        exit(EXIT_FAILURE);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    chosen->run((str){(const char *)data, size});
    return 0;
}
