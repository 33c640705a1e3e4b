#include "runner/cli/arguments.h"

#include "base/error.h"
#include "base/suggest.h"

static const struct option {
    const char *name;
    const char *value; /* NULL: it takes none */
    bool repeats;
    const char *help;
} options[OPTION_COUNT] = {
    [OPTION_INPUT] = {"--input", "JSON|@FILE|-", false, "the inputs, as a JSON object"},
    [OPTION_SET] = {"--set", "NAME=VALUE", true, "one input, read by its type; may repeat"},
    [OPTION_REPORT] = {"--report", NULL, false, "print the whole report, not just the outputs"},
    [OPTION_ROWS] = {"--rows", "FILE|-", false, "the inputs of each run, as JSON Lines or CSV"},
    [OPTION_CONCURRENCY] = {"--concurrency", "N", false, "rows at a time (default 8)"},
    [OPTION_OUT] = {"--out", "FILE", false, "write the results to a file, never over others"},
    [OPTION_EVENTS] = {"--events", NULL, false, "write progress to stderr, as JSON lines"},
    [OPTION_JOURNAL] = {"--journal", "FILE", false, "keep progress; the same command resumes"},
    [OPTION_RECORD] = {"--record", "FILE", false, "save each request and reply, for --replay"},
    [OPTION_REPLAY] = {"--replay", "FILE", false, "answer from a recording: no key, no network"},
    [OPTION_MAX_COST] = {"--max-cost", "N", false, "call no model once this much is spent"},
    [OPTION_APPROVE] = {"--approve", "ID", true, "let a call that waits run; may repeat"},
    [OPTION_DENY] = {"--deny", "ID", true, "refuse a call that waits; may repeat"},
    [OPTION_JSON] = {"--json", NULL, false, "print JSON"},
    [OPTION_PORT] = {"--port", "N", false,
                     "the port to listen on; 0 takes a free one (default 7411)"},
    [OPTION_ADDRESS] = {"--address", "IP", false, "the address to listen on (default 127.0.0.1)"},
    [OPTION_PLUGINS] = {"--plugins", "DIR", true, "load the modules in a folder too; may repeat"},
    [OPTION_HELP] = {"--help", NULL, false, "print this help"},
};

/* An option and its value, or with OPTION_COUNT a word that is no known option. */
typedef struct word {
    option_id id;
    const char *value;
} word;

static bool takes(const command *c, option_id id)
{
    return (c->options | TAKES(OPTION_PLUGINS) | TAKES(OPTION_HELP)) & TAKES(id);
}

static str name_in(const char *text)
{
    return strcmp(text, "-h") == 0 ? STR("--help") : (str){text, strcspn(text, "=")};
}

/* `value` is NULL for an option that lacks the one it needs, or has one that it does not take. */
static word next_word(const arguments *args, size_t *position)
{
    const char *text = args->words[(*position)++], *equals = strchr(text, '=');
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        if (!takes(args->command, id) || !str_is(name_in(text), options[id].name))
            continue;
        if (!options[id].value)
            return (word){id, equals ? NULL : ""};
        if (equals)
            return (word){id, equals + 1};
        const char *value = args->words[*position];
        if (!value || str_starts(str_of(value), STR("--")))
            return (word){id, NULL};
        ++*position;
        return (word){id, value};
    }
    return (word){OPTION_COUNT, text};
}

static tenon_status take_other(arguments *args, const char *text, tenon_error *err)
{
    if (text[0] == '-' && text[1]) {
        suggestion near = {.wrong = name_in(text)};
        for (option_id id = 0; id < OPTION_COUNT; id++)
            if (takes(args->command, id))
                suggest_consider(&near, str_of(options[id].name));
        return error_set(err, TENON_INVALID, "unknown option %.*s" SUGGEST_FORMAT,
                         STR_ARG(near.wrong), SUGGEST_ARG(near));
    }
    if (args->file || !(args->command->takes_file || args->command->takes_folder))
        return error_set(err, TENON_INVALID, "unexpected argument \"%s\"", text);
    args->file = text;
    return TENON_OK;
}

static tenon_status take_option(word w, unsigned *seen, tenon_error *err)
{
    const struct option *o = &options[w.id];
    if (!w.value && o->value)
        return error_set(err, TENON_INVALID, "%s needs a value: %s %s", o->name, o->name, o->value);
    if (!w.value)
        return error_set(err, TENON_INVALID, "%s takes no value", o->name);
    if (o->value && !o->repeats && (*seen & TAKES(w.id)))
        return error_set(err, TENON_INVALID, "%s is given twice", o->name);
    *seen |= TAKES(w.id);
    return TENON_OK;
}

bool arguments_read(arguments *out, const command *c, char **words, tenon_error *err)
{
    *out = (arguments){.command = c, .words = words};
    if (arguments_get(out, OPTION_HELP))
        return true;
    unsigned seen = 0;
    for (size_t position = 0; words[position];) {
        word w = next_word(out, &position);
        if (w.id == OPTION_COUNT ? take_other(out, w.value, err) : take_option(w, &seen, err))
            return false;
    }
    if (c->takes_file && !out->file)
        return !error_set(err, TENON_INVALID, "name a pipeline file");
    return true;
}

const char *arguments_next(const arguments *args, option_id id, size_t *position)
{
    while (args->words[*position]) {
        word w = next_word(args, position);
        if (w.id == id)
            return w.value;
    }
    return NULL;
}

const char *arguments_get(const arguments *args, option_id id)
{
    return arguments_next(args, id, &(size_t){0});
}

void arguments_write_help(buf *out, const command *c)
{
    enum { HELP_COLUMN = 21 };
    buf_printf(out, "Usage: tenon %s%s [OPTIONS]\n\n%s.\n\nOptions:\n", c->name,
               c->takes_file     ? " FILE"
               : c->takes_folder ? " [DIR]"
                                 : "",
               c->summary);
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (takes(c, id))
            buf_printf(out, "  %s %-*s %s\n", options[id].name,
                       HELP_COLUMN - (int)strlen(options[id].name),
                       options[id].value ? options[id].value : "", options[id].help);
    buf_printf(out, "\nExample:\n  %s\n", c->example);
}
