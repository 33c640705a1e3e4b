/* Keeps keys from the browser. Each known key leaves as a stand-in, which is turned back into the
 * key when it returns in a pipeline's text. */
#ifndef EDITOR_KEYS_H
#define EDITOR_KEYS_H

#include "base/arena.h"
#include "base/buf.h"
#include "base/table.h"

/* Start from {0}. If `memory.failed` is set, a key may have been missed, and keys_hide fails. */
typedef struct keys {
    arena memory;
    table by_value;
    table by_stand_in;
    struct key *longest_first;
} keys;

/* Learns the values of environment variables with names such as OPENAI_API_KEY. */
void keys_learn_environment(keys *k);

enum { KEYS_MAX_IN_TEXT = 256 };

/* Learns what stands after names such as `apiKey:` or `Authorization:` in a pipeline's text. It
 * goes by the characters alone, so that it finds keys in comments and in files that do not parse.
 * False if it gave up, with more than KEYS_MAX_IN_TEXT new ones: each slows every reply. */
bool keys_learn_text(keys *k, str text);

/* Replaces each key in JSON text with its stand-in. */
void keys_hide(const keys *k, buf *json_text);

/* Appends plain text with the keys put back. False for a stand-in that this server did not make. */
bool keys_restore(buf *out, const keys *k, str text);

void keys_free(keys *k);

#endif
