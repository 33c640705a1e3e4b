/* A wire protocol: how a request is written and a reply is read. */
#ifndef PROVIDERS_WIRE_H
#define PROVIDERS_WIRE_H

#include "providers/reader.h"
#include "providers/writer.h"

struct wire {
    const char *name;
    unsigned traits; /* that every provider has on this protocol */
    const dialect *native;
    const dialect *tools;

    const char *path; /* NULL if write_path makes it */
    void (*write_path)(buf *out, const model_request *request);
    const char *headers; /* a JSON object */
    const char *key_header;
    const char *key_prefix;

    /* The body is an object that starts with the list of messages, under this key. */
    const char *messages_key;
    /* What the list starts with. Optional. */
    void (*write_preamble)(writer *w);
    void (*write_message)(writer *w, const message *m);
    /* Its messages stay open for more parts: see writer_open_group. */
    bool groups_parts;
    /* The body's other members, which are written anew for each call. */
    void (*write_settings)(writer *w);
    void (*write_tool)(buf *out, str name, str description, const lowered_schema *parameters);
    /* For asking.untold_limit. Optional. */
    uint64_t (*untold_limit)(const model_request *request);
    bool takes_any_media; /* not images and PDFs alone */

    /* Neither is given a value that has an `error`. */
    void (*read_whole)(reader *r, const json *body);
    void (*read_event)(reader *r, const json *event);
    bool ends_with_done; /* a stream's end marker is [DONE] */
    /* After the last of a reply that has not failed. */
    void (*finish)(reader *r);
};

extern const wire wire_chat, wire_responses, wire_anthropic, wire_gemini;

#define JSON_CONTENT "\"Content-Type\":\"application/json\""

#endif
