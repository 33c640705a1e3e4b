/* Buffered output that is safe to show on a terminal. */
#ifndef CLI_SINK_H
#define CLI_SINK_H

#include "base/buf.h"

typedef struct sink {
    buf text;
    int fd;
    bool is_terminal;
    int problem; /* the errno of the first failure, after which text is dropped */
} sink;

sink sink_on(int fd);

/* Writes what is buffered, and waits if the reader is slow. False after any failure. */
bool sink_flush(sink *s);

/* Appends JSON and a line break: indented on a terminal, else on one line. */
void sink_put_json(sink *s, const buf *value);

/* Appends words from a model, a server or a file, on one line and with no control character. */
void write_harmless(buf *out, str words);

#endif
