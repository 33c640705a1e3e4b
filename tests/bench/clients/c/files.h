/* Input for the benchmark's C clients. */
#ifndef BENCH_FILES_H
#define BENCH_FILES_H

#include "base/str.h"

/* The whole file, for the life of the process. Exits if it cannot be read. */
str map_file(const char *path);

/* Takes the first line off `text`, which must end in a line break. */
str take_line(str *text);

#endif
