#include "runner/mcp/settings.h"
#include "runner/key_finder.h"

#include "runner/model.h"

#include <stdlib.h>

enum { DEFAULT_STARTUP_SECONDS = 30, DEFAULT_CALL_SECONDS = 60, MAX_SECONDS = 7 * 24 * 3600 };

/* What a program needs in order to run and to reach a network. Keys are in none of them. */
static const char *const inherited[] = {
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "SHELL",
    "TERM",
    "TMPDIR",
    "TZ",
    "LANG",
    "LC_ALL",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "no_proxy",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
};

typedef struct reader {
    pipeline *pipeline;
    source *file;
    mcp_settings *settings;
} reader;

static const json *written(const reader *r, const char *key)
{
    const json *value = json_get(r->settings->definition, key);
    return json_is_set(value) ? value : NULL;
}

typedef struct inspection {
    const reader *reader;
    str whole; /* blanked in place of a key that is too short to be told from other words */
} inspection;

static void note_key(str key, void *user)
{
    const inspection *i = user;
    secrets_add(&i->reader->settings->secrets, key.len < SECRET_IN_FAILURE ? i->whole : key,
                &i->reader->pipeline->memory);
}

/* Such as the password in a URL, or what follows `--token`. */
static void note_keys_within(const reader *r, const json *value)
{
    str whole = json_string_copy(value, &r->pipeline->memory);
    find_keys(json_is(value, JSON_STRING) ? whole : json_text(value),
              &(key_finder){note_key, note_key, &(inspection){r, whole}});
}

static void note_secrets(const reader *r, const template *t)
{
    arena *memory = &r->pipeline->memory;
    for (const term *of = t->reference ? t->reference->terms : NULL; of; of = of->next)
        if (of->kind == TERM_ENV)
            secrets_consider(&r->settings->secrets, of->name, json_string_copy(of->value, memory),
                             memory);
    for (const template *child = t->children; child; child = child->next)
        note_secrets(r, child);
}

/* NULL if it is absent or not known yet, or after a fault. */
static const json *read_value(const reader *r, const json *value, uint32_t flags)
{
    const template *t = value ? compile_setting(r->pipeline, value, flags) : NULL;
    if (!t)
        return NULL;
    require_variables(r->pipeline, t);
    note_secrets(r, t);
    const json *known = t->unset ? NULL : evaluate(r->pipeline, t);
    note_keys_within(r, known);
    return json_is_set(known) ? known : NULL;
}

/* A number or a boolean counts as the text that it was written in. */
static char *as_text(const reader *r, const json *value, const json *at)
{
    if (!value)
        return NULL;
    arena *memory = &r->pipeline->memory;
    str text = json_is(value, JSON_STRING) ? json_string_copy(value, memory)
                                           : arena_copy(memory, json_text(value));
    if (json_type_of(value) >= JSON_ARRAY)
        source_fault(r->file, at, "this must be text, not %s", json_type_name(json_type_of(value)));
    else if (strlen(text.ptr) < text.len)
        source_fault(r->file, at, "this cannot hold a NUL");
    return (char *)text.ptr;
}

static char *read_text(const reader *r, const json *at)
{
    return as_text(r, read_value(r, at, 0), at);
}

static char *join(const reader *r, str first, const char *between, const char *last)
{
    buf text = {0};
    buf_printf(&text, "%.*s%s%s", STR_ARG(first), between, last);
    r->pipeline->memory.failed |= text.failed;
    str joined = arena_copy(&r->pipeline->memory, buf_str(&text));
    buf_free(&text);
    return (char *)joined.ptr;
}

/* ---- A program ---- */

static void read_arguments(const reader *r)
{
    const json *command = written(r, "command"), *args = written(r, "args");
    if (!source_expect(r->file, args, JSON_ARRAY, "a list of arguments"))
        args = NULL;
    char **next = r->settings->arguments =
        pipeline_alloc(r->pipeline, json_count(args) + 2, sizeof *next);
    if (!next)
        return;
    if (source_expect(r->file, command, JSON_STRING, "a program, whose arguments go in \"args\""))
        *next = read_text(r, command);
    if (!*next)
        *next = "";
    JSON_EACH (argument, args) {
        char *text = read_text(r, argument);
        if (text)
            *++next = text;
    }
}

static void read_environment(const reader *r)
{
    const json *given = written(r, "env");
    arena *memory = &r->pipeline->memory;
    if (!source_expect(r->file, given, JSON_OBJECT, "a map from variables to values"))
        given = NULL;
    char **next = r->settings->environment =
        pipeline_alloc(r->pipeline, COUNT(inherited) + json_count(given) + 1, sizeof *next);
    if (!next)
        return;
    for (size_t i = 0; i < COUNT(inherited); i++) {
        const char *value = getenv(inherited[i]);
        if (value && !json_get(given, inherited[i]))
            *next++ = join(r, str_of(inherited[i]), "=", value);
    }
    JSON_EACH (member, given) {
        str name = str_of(as_text(r, json_key(member), json_key(member)));
        if (!name.len || strchr(name.ptr, '='))
            source_fault(r->file, json_key(member), "a variable needs a name with no \"=\"");
        const char *value = read_text(r, member);
        if (!value)
            continue;
        secrets_consider(&r->settings->secrets, name, str_of(value), memory);
        *next++ = join(r, name, "=", value);
    }
}

static void read_program(const reader *r)
{
    read_arguments(r);
    note_keys_within(r, written(r, "args"));
    read_environment(r);
    const char *cwd = read_text(r, written(r, "cwd"));
    const char *folder =
        join(r, cwd && *cwd == '/' ? STR("") : r->pipeline->folder, "", cwd ? cwd : "");
    r->settings->folder = *folder ? folder : NULL;
}

/* ---- An address ---- */

static void read_address(const reader *r)
{
    const json *at = written(r, "url"), *headers = written(r, "headers");
    arena *memory = &r->pipeline->memory;
    if (source_expect(r->file, at, JSON_STRING, "a URL"))
        r->settings->url = read_value(r, at, TENON_PORT_URL);
    str url = json_inner(r->settings->url);
    if (r->settings->url && !str_starts(url, STR("http://")) && !str_starts(url, STR("https://")))
        source_fault(r->file, at, "the URL must start with http:// or https://");
    if (!source_expect(r->file, headers, JSON_OBJECT, "a map from headers to values"))
        return;
    JSON_EACH (header, headers)
        if (json_type_of(header) >= JSON_ARRAY)
            as_text(r, header, header);
    r->settings->headers = read_value(r, headers, TENON_PORT_HEADERS);
    JSON_EACH (header, r->settings->headers)
        secrets_consider(&r->settings->secrets, json_inner(json_key(header)),
                         json_string_copy(header, memory), memory);
}

/* ---- What both kinds have ---- */

static void check_type(const reader *r, bool is_remote)
{
    const json *type = written(r, "type");
    bool says_remote = json_string_is(type, "http") || json_string_is(type, "streamable-http") ||
                       json_string_is(type, "streamableHttp");
    if (json_string_is(type, "sse"))
        source_fault(r->file, type,
                     "the older HTTP transport with two endpoints is not supported; use the "
                     "server's streamable HTTP address, which often ends in /mcp");
    else if (type && (is_remote ? !says_remote : !json_string_is(type, "stdio")))
        source_fault(r->file, type, "the type of a server with \"%s\" is \"%s\"",
                     is_remote ? "url" : "command", is_remote ? "http" : "stdio");
}

static uint64_t read_ms(const reader *r, const char *key, double seconds)
{
    const json *at = written(r, key);
    if (at && (!json_to_double(&seconds, at) || seconds < 0.001 || seconds > MAX_SECONDS)) {
        source_fault(r->file, at, "this must be a number of seconds, from 0.001 to %d",
                     MAX_SECONDS);
        return 0;
    }
    return (uint64_t)(seconds * 1000 + 0.5);
}

static const json *read_selection(const reader *r, const char *key, const char *all)
{
    const json *value = written(r, key);
    bool sound = !value || json_is(value, JSON_ARRAY) || str_is(json_text(value), all);
    JSON_EACH (name, value)
        sound &= json_is(name, JSON_STRING);
    if (!sound)
        source_fault(r->file, value, "this must be %s, or a list of the names of tools", all);
    return value;
}

static void check_name(const reader *r)
{
    str name = r->settings->name;
    if (!reference_is_name(name) || str_find(name, STR("__")) || str_ends(name, STR("_")))
        source_fault(r->file, json_key(r->settings->definition),
                     "a server's name starts with a letter, and goes on in letters, digits, \"-\" "
                     "and single \"_\"");
}

bool mcp_settings_read(mcp_settings *out, pipeline *p, const json *definition)
{
#define SHARED_KEYS "type", "timeout", "startupTimeout", "approval", "idempotent", "disabled", NULL
    static const char *const program_keys[] = {"command", "args", "env", "cwd", SHARED_KEYS};
    static const char *const address_keys[] = {"url", "headers", SHARED_KEYS};
    *out = (mcp_settings){.name = json_string_copy(json_key(definition), &p->memory),
                          .definition = definition};
    const reader *r = &(reader){p, &p->source, out};
    const json *disabled = written(r, "disabled");
    if (source_expect(r->file, disabled, JSON_BOOL, "true or false") && json_is_true(disabled))
        return false;
    check_name(r);
    bool is_remote = written(r, "url") != NULL;
    if (is_remote == (written(r, "command") != NULL)) {
        source_fault(r->file, json_key(definition),
                     "\"%s\" must be a map with either \"command\" or \"url\"", out->name.ptr);
        return true;
    }
    source_check_keys(r->file, definition, is_remote ? address_keys : program_keys);
    check_type(r, is_remote);
    (is_remote ? read_address : read_program)(r);
    out->call_ms = read_ms(r, "timeout", DEFAULT_CALL_SECONDS);
    out->startup_ms = read_ms(r, "startupTimeout", DEFAULT_STARTUP_SECONDS);
    out->approval = read_selection(r, "approval", "\"required\"");
    out->idempotent = read_selection(r, "idempotent", "true");
    return true;
}
