#include "base/percent.h"

void percent_encode(buf *out, str text)
{
    static const char digits[] = "0123456789ABCDEF";
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.' || c == '~')
            buf_putc(out, c);
        else
            buf_add(out, (str){(char[]){'%', digits[(unsigned char)c >> 4], digits[c & 15]}, 3});
    }
}
