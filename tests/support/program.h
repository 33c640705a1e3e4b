/* Runs the real tenon program, in a temporary folder of its own.
 *
 *     program p = program_open();
 *     program_write(&p, "p.yaml", "nodes: {}");
 *     PROGRAM_RUN(&p, "run", "p.yaml");
 *     assert_exit("run", &p, 0);
 *     assert_json("outputs", buf_str(&p.out), "{}");
 *     program_close(&p);
 */
#ifndef SUPPORT_PROGRAM_H
#define SUPPORT_PROGRAM_H

#include "base/buf.h"

#include <sys/types.h>

typedef enum program_output {
    PROGRAM_TO_FILES,
    PROGRAM_TO_TERMINAL,    /* both streams, which end up in `err` */
    PROGRAM_TO_CLOSED_PIPE, /* stdout, which has no reader */
} program_output;

typedef struct program {
    char folder[32];
    program_output output; /* set before it starts */
    pid_t pid;
    int input;
    int terminal;
    /* Once it has ended. */
    int status; /* 128 + N after signal N */
    buf out;
    buf err;
} program;

program program_open(void);
/* Removes the folder. */
void program_close(program *p);

/* `name` may start with one folder, which is made. */
void program_write(const program *p, const char *name, const char *text);
void program_write_bytes(const program *p, const char *name, str bytes);
/* Replaces what `out` holds with a file of the folder. */
void program_read(buf *out, const program *p, const char *name);

/* `words` ends in NULL. Standard input is a pipe, until program_wait closes it. */
void program_start(program *p, const char *const *words);
void program_feed(const program *p, const char *text);
/* Waits until it has written `part` to stdout, while it runs. */
void program_await_output(program *p, const char *part);
void program_wait(program *p);

#define PROGRAM_START(p, ...) program_start(p, (const char *const[]){__VA_ARGS__, NULL})
#define PROGRAM_RUN(p, ...) (PROGRAM_START(p, __VA_ARGS__), program_wait(p))

/* Fails the test, showing stderr, unless it ended with this status. */
void assert_exit(const char *what, const program *p, int status);

/* Counting from 0, without its line break; empty past the last. */
str line_at(const buf *text, size_t index);

#endif
