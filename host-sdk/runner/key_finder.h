/* Finds the keys in a pipeline's text. It goes by the characters alone, so that it finds them in
 * comments and in files that do not parse. docs/editor.md has the rules. */
#ifndef RUNNER_KEY_FINDER_H
#define RUNNER_KEY_FINDER_H

#include "base/str.h"

enum { KEYS_MAX_IN_TEXT = 1000 };

typedef struct key_finder {
    /* `key` is a part of the text, on one line. They come in any order, and may overlap. */
    void (*on_key)(str key, void *user);
    /* The value of an environment variable that is read where a key belongs. */
    void (*on_variable)(str value, void *user);
    void *user;
} key_finder;

/* False if it gave up, after KEYS_MAX_IN_TEXT. */
bool find_keys(str text, const key_finder *finder);

/* False for a dummy such as "not-needed", or a number, which may stand elsewhere by chance. */
bool is_distinctive(str key);

#endif
