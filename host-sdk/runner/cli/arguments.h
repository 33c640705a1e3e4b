/* The command line: its commands and options are tables, from which the help is made too. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "base/buf.h"

enum { EXIT_RUN_FAILED = 1, EXIT_BAD_USE = 2, EXIT_WAITING = 3 };

typedef enum option_id {
    OPTION_INPUT,
    OPTION_SET,
    OPTION_REPORT,
    OPTION_ROWS,
    OPTION_CONCURRENCY,
    OPTION_OUT,
    OPTION_EVENTS,
    OPTION_JOURNAL,
    OPTION_RECORD,
    OPTION_REPLAY,
    OPTION_MAX_COST,
    OPTION_APPROVE,
    OPTION_DENY,
    OPTION_JSON,
    OPTION_PORT,
    OPTION_ADDRESS,
    OPTION_PLUGINS,
    OPTION_HELP,
    OPTION_COUNT,
} option_id;

#define TAKES(id) (1U << (id))

struct app;

typedef struct command {
    const char *name;
    bool takes_file;
    bool takes_folder; /* which may be left out */
    unsigned options;  /* besides --plugins and --help */
    const char *summary;
    const char *example;
    int (*run)(struct app *a);
} command;

typedef struct arguments {
    const command *command;
    const char *file; /* or the folder */
    char **words;     /* after the command; ends in NULL */
} arguments;

/* False if the words are not right for the command, with the reason in `err`. */
bool arguments_read(arguments *out, const command *c, char **words, tenon_error *err);

/* The value of an option, "" for one that takes none, or NULL if it is not given. */
const char *arguments_get(const arguments *args, option_id id);

/* For an option that repeats: its next value. Start with `*position` 0. */
const char *arguments_next(const arguments *args, option_id id, size_t *position);

void arguments_write_help(buf *out, const command *c);

#endif
