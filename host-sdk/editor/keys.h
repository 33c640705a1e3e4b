/* Keeps keys from the browser. Each known key leaves as a stand-in, which is turned back into the
 * key when it returns in a pipeline's text. */
#ifndef EDITOR_KEYS_H
#define EDITOR_KEYS_H

#include "base/arena.h"
#include "base/buf.h"
#include "base/table.h"

/* Start from {0}. If `memory.failed` is set, a key may have been missed, and hiding fails. */
typedef struct keys {
    arena memory;
    table by_value;
    table by_stand_in;
    struct key *distinctive; /* the longest first */
} keys;

/* The keys of one pipeline that are not distinctive, such as "hunter2" or "none". They may well be
 * words of an answer, so they are hidden only in the file and in failures. Start from {0}. */
typedef struct plain_keys {
    const struct key **items;
    size_t count;
} plain_keys;

/* Learns the values of environment variables with names such as OPENAI_API_KEY. */
void keys_learn_environment(keys *k);

/* False if the text has more than KEYS_MAX_IN_TEXT keys: each slows every reply. */
bool keys_learn_text(keys *k, plain_keys *plain, str text);

/* Appends a pipeline's text with a stand-in at each place that holds a key. */
void keys_hide_in_text(buf *out, keys *k, str text);

/* Replaces the distinctive keys anywhere in JSON text, and the plain ones in its failures. */
void keys_hide(const keys *k, const plain_keys *plain, buf *json_text);

/* Appends plain text with the keys put back. False for a stand-in that this server did not make. */
bool keys_restore(buf *out, keys *k, plain_keys *plain, str text);

void plain_keys_free(plain_keys *plain);
void keys_free(keys *k);

#endif
