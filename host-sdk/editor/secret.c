#include "editor/secret.h"

bool name_has_word(str name, const char *ending)
{
    size_t length = strlen(ending);
    for (size_t end = length; end <= name.len; end++) {
        bool goes_on = end < name.len && is_letter(name.ptr[end]) &&
                       (name.ptr[end] >= 'a' || name.ptr[end - 1] < 'a');
        if (!goes_on && str_eq_nocase((str){name.ptr + end - length, length}, str_of(ending)))
            return true;
    }
    return false;
}

bool names_secret(str name)
{
    static const char *const words[] = {
        "key",           "token",  "secret", "password",  "passwd",         "pass",
        "pwd",           "cookie", "sig",    "signature", "credential",     "credentials",
        "authorization", "auth",   "keys",   "secrets",   "authentication", "passphrase",
    };
    for (size_t i = 0; i < COUNT(words); i++)
        if (name_has_word(name, words[i]))
            return true;
    return false;
}
