/* A reply of server-sent events, which notices when its client leaves. */
#ifndef EDITOR_STREAM_H
#define EDITOR_STREAM_H

#include "editor/http.h"

/* A client that falls this far behind is dropped. */
enum { STREAM_MAX_BACKLOG_BYTES = 64 * 1024 * 1024 };

typedef struct stream stream;

/* Answers the request with a stream; NULL if that failed. `on_gone` is called from the loop if the
 * client leaves or is dropped before stream_end, and the stream is then no more. */
stream *stream_open(http_request *request, void (*on_gone)(void *user), void *user);

/* Sends one event, whose data is one line. */
void stream_send(stream *s, const buf *data);

/* Ends the reply once all is sent, and frees the stream then. */
void stream_end(stream *s);

#endif
