#include "base/suggest.h"

enum { LONGEST_NAME = 64 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Edits from one name to the other, where swapping neighbours is one and letter case is none. */
static size_t edit_distance(str a, str b)
{
    size_t rows[3][LONGEST_NAME + 1] = {{0}};
    for (size_t j = 0; j <= b.len; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a.len; i++) {
        size_t *row = rows[i % 3], *above = rows[(i - 1) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b.len; j++) {
            char x = to_lower(a.ptr[i - 1]), y = to_lower(b.ptr[j - 1]);
            row[j] = smaller(smaller(row[j - 1], above[j]) + 1, above[j - 1] + (x != y));
            if (i > 1 && j > 1 && x == to_lower(b.ptr[j - 2]) && y == to_lower(a.ptr[i - 2]))
                row[j] = smaller(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a.len % 3][b.len];
}

void suggest_consider(suggestion *s, str known)
{
    if (s->wrong.len > LONGEST_NAME || known.len > LONGEST_NAME)
        return;
    size_t distance = edit_distance(s->wrong, known);
    bool slip = distance <= (s->wrong.len + 2) / 3;
    bool part = smaller(s->wrong.len, known.len) >= 3 &&
                (str_contains_nocase(known, s->wrong) || str_contains_nocase(s->wrong, known));
    if ((slip || part) && (!s->best.len || distance < s->distance)) {
        s->best = known;
        s->distance = distance;
    }
}
