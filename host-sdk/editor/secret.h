/* The one rule for telling a secret by its name: a variable's, a header's or a parameter's. */
#ifndef EDITOR_SECRET_H
#define EDITOR_SECRET_H

#include "base/str.h"

/* Whether a word of the name ends in `ending`, whatever the case. Words end at a character that is
 * no letter, and before a capital that follows a small letter. */
bool name_has_word(str name, const char *ending);

/* True for `apiKey`, `X-Auth` and `AWS_ACCESS_KEY_ID`; false for `maxTokens` and `author`. */
bool names_secret(str name);

#endif
