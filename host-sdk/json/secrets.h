/* Secrets to blank out of whatever a server sends back, as written or as JSON escapes them. */
#ifndef JSON_SECRETS_H
#define JSON_SECRETS_H

#include "base/arena.h"
#include "base/buf.h"

/* The shortest secret that is blanked. A dummy key such as "ollama" may well be a word of a good
 * answer, so in a success only what is too long for chance counts. */
enum { SECRET_IN_FAILURE = 8, SECRET_IN_SUCCESS = 20 };

/* Start from {0}. */
typedef struct secrets {
    struct secret *first;
} secrets;

void secrets_add(secrets *s, str text, arena *memory);
/* Adds the value of a header or a query parameter, if its name suggests a secret. */
void secrets_consider(secrets *s, str name, str value, arena *memory);
bool secrets_include(const secrets *s, str text);

/* Overwrites each secret of at least `shortest` bytes with asterisks. */
void secrets_blank(const secrets *s, buf *text, size_t shortest);
/* How many bytes at the end of `text` might be the start of such a secret. */
size_t secrets_pending(const secrets *s, str text, size_t shortest);

#endif
