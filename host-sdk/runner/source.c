#include "runner/source.h"

#include "base/error.h"
#include "base/suggest.h"
#include "base/utf8.h"
#include "json/names.h"
#include "runner/yaml_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdlib.h>
#include <unistd.h>

enum { READ_SIZE = 64 * 1024, EXCERPT_BEFORE = 70, EXCERPT_AFTER = 70 };
#define NOWHERE SIZE_MAX

/* ---- Faults ---- */

/* Whether a line may have a key written out in it, and not read from the environment. */
static bool may_hold_key(str line)
{
    return str_mentions(line, NAMES("apikey", "api_key", "api-key", "authorization")) &&
           !str_find(line, STR("${env."));
}

static void locate(fault *f, str text, size_t offset)
{
    const char *at = text.ptr + (offset < text.len ? offset : text.len), *start = text.ptr;
    f->line = 1;
    for (const char *next; (next = memchr(start, '\n', (size_t)(at - start))); start = next + 1)
        f->line++;
    f->column = utf8_length(str_between(start, at)) + 1;
    const char *line_end = memchr(at, '\n', (size_t)(str_end(text) - at));
    if (may_hold_key(str_between(start, line_end ? line_end : str_end(text))))
        return;

    if (at - start > EXCERPT_BEFORE + EXCERPT_AFTER) {
        start = at - EXCERPT_BEFORE;
        while ((*start & 0xC0) == 0x80)
            start++;
    }
    str rest = utf8_cut(str_between(at, str_end(text)), EXCERPT_AFTER);
    const char *end = at;
    while (end < str_end(rest) && *end != '\n' && *end != '\r')
        end++;
    f->excerpt = str_between(start, end);
    f->caret = (size_t)(at - start);
}

static size_t offset_of(const source *s, const json *value)
{
    if (!value)
        return NOWHERE;
    return s->offsets ? s->offsets[value - s->root] : (size_t)(value->text - s->text.ptr);
}

/* Where `part` is written within a string, or failing that where the string is. */
static size_t offset_within(const source *s, const json *string, str part)
{
    size_t start = offset_of(s, string), end = s->text.len;
    if (string + 1 < s->root + s->root->span && offset_of(s, string + 1) > start)
        end = offset_of(s, string + 1);
    const char *found = str_find((str){s->text.ptr + start, end - start}, part);
    return found ? (size_t)(found - s->text.ptr) : start;
}

static void add(source *s, const json *at, size_t offset, const char *code, buf *message)
{
    fault f = {.file = s->path, .code = code, .message = buf_str(message)};
    buf pointer = {0};
    /* Finding the place takes time in proportion to the file, so only what is listed gets one. */
    if (s->faults->count < FAULTS_LISTED) {
        if (at)
            json_pointer_to(&pointer, s->root, at);
        if (offset != NOWHERE)
            locate(&f, s->text, offset);
    }
    f.pointer = buf_str(&pointer);
    if (message->failed || pointer.failed)
        f.message = STR("out of memory");
    faults_add(s->faults, &f);
    buf_free(&pointer);
    buf_free(message);
}

/* The body of each function below that takes a `format`. */
#define ADD_FORMATTED(at, offset, code)                                                            \
    do {                                                                                           \
        buf message = {0};                                                                         \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        buf_vprintf(&message, format, args);                                                       \
        va_end(args);                                                                              \
        add(s, at, offset, code, &message);                                                        \
    } while (0)

void source_fault(source *s, const json *at, const char *format, ...)
{
    ADD_FORMATTED(at, offset_of(s, at), "invalid_input");
}

void source_warn(source *s, const json *at, const char *format, ...)
{
    ADD_FORMATTED(at, offset_of(s, at), NULL);
}

void source_fault_in(source *s, const json *at, str part, const char *format, ...)
{
    ADD_FORMATTED(at, offset_within(s, at, part), "invalid_input");
}

void source_fault_at(source *s, size_t offset, const char *format, ...)
{
    ADD_FORMATTED(NULL, offset, "invalid_input");
}

void source_warn_at(source *s, size_t offset, const char *format, ...)
{
    ADD_FORMATTED(NULL, offset, NULL);
}

void source_no_memory(source *s)
{
    add(s, NULL, NOWHERE, error_code(TENON_NO_MEMORY), &(buf){.failed = true});
}

void source_error(source *s, const json *base, tenon_status status, const tenon_error *err)
{
    str path = str_of(err->path), written = path;
    const json *at;
    while (!(at = json_find(base, written)) && written.len) {
        const char *slash = memrchr(written.ptr, '/', written.len);
        written.len = slash ? (size_t)(slash - written.ptr) : 0;
    }
    buf message = {0};
    if (path.len)
        buf_printf(&message, "%s: ", err->path + 1);
    faults_mask(&message, s->faults, str_of(err->message));
    add(s, at, offset_of(s, at), error_code(status), &message);
}

bool source_expect(source *s, const json *value, json_kind type, const char *what)
{
    if (json_is_set(value) && !json_is(value, type))
        source_fault(s, value, "this must be %s, not %s", what,
                     json_type_name(json_type_of(value)));
    return json_is(value, type);
}

static void unknown_key(source *s, const json *key, const char *const *keys)
{
    suggestion near = {.wrong = json_inner(key)};
    buf message = {0};
    for (size_t i = 0; keys[i]; i++)
        suggest_consider(&near, str_of(keys[i]));
    buf_printf(&message, "unknown key \"%.*s\"" SUGGEST_FORMAT, STR_ARG(near.wrong),
               SUGGEST_ARG(near));
    for (size_t i = 0; keys[i] && !near.best.len; i++)
        buf_printf(&message, "%s%s", i ? ", " : "; the keys here are ", keys[i]);
    add(s, key, offset_of(s, key), "invalid_input", &message);
}

void source_check_keys(source *s, const json *object, const char *const *keys)
{
    JSON_EACH (member, object) {
        size_t i = 0;
        while (keys[i] && !json_string_is(json_key(member), keys[i]))
            i++;
        if (!keys[i])
            unknown_key(s, json_key(member), keys);
    }
}

/* ---- Reading ---- */

static int read_descriptor(buf *out, int fd, size_t limit)
{
    for (;;) {
        if (!buf_reserve(out, READ_SIZE))
            return ENOMEM;
        ssize_t count = read(fd, out->ptr + out->len, READ_SIZE);
        if (count == 0)
            return 0;
        if (count < 0 && errno != EINTR)
            return errno;
        out->len += count > 0 ? (size_t)count : 0;
        if (out->len > limit)
            return EFBIG;
    }
}

int file_read_all(buf *out, const char *path, size_t limit)
{
    if (strcmp(path, "-") == 0)
        return read_descriptor(out, STDIN_FILENO, limit);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    int problem = read_descriptor(out, fd, limit);
    close(fd);
    return problem;
}

/* Windows PowerShell saves UTF-16. Returns 0 or an errno value. */
static int convert_utf16(buf *bytes)
{
    if (!str_starts(buf_str(bytes), STR("\xFF\xFE")) &&
        !str_starts(buf_str(bytes), STR("\xFE\xFF")))
        return 0;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return errno;
    buf utf8 = {0};
    size_t left = bytes->len, room = bytes->len * 2;
    int problem = buf_reserve(&utf8, room) ? 0 : ENOMEM;
    char *from = bytes->ptr, *to = utf8.ptr;
    if (!problem && iconv(converter, &from, &left, &to, &room) == (size_t)-1)
        problem = EILSEQ;
    iconv_close(converter);
    utf8.len = problem ? 0 : (size_t)(to - utf8.ptr);
    buf_free(bytes);
    *bytes = utf8;
    return problem;
}

/* libyaml refuses some JSON and alters some, so whatever is JSON goes to the JSON reader. */
static bool parse(source *s)
{
    size_t valid = utf8_valid_prefix(s->text);
    if (valid < s->text.len) {
        s->text.len = valid;
        source_fault_at(s, valid, "the next byte is not valid UTF-8; save the file as UTF-8");
        return false;
    }
    s->root = json_read(&s->doc, s->text, JSON_STRICT);
    if (s->root)
        return true;
    if (str_ends(s->path, STR(".json"))) {
        source_fault_at(s, s->doc.fault_at, "%s", s->doc.fault);
        return false;
    }
    if (!yaml_to_json(s))
        return false;
    s->root = json_read(&s->doc, buf_str(&s->converted), JSON_STRICT);
    if (!s->root)
        source_fault(s, NULL, "%s", s->doc.fault);
    return s->root != NULL;
}

bool source_read(source *s, const char *path, str draft, fault_list *faults)
{
    *s = (source){.path = str_of(path), .faults = faults};
    buf_add(&s->bytes, draft);
    int problem = draft.ptr ? (s->bytes.failed ? ENOMEM : 0)
                            : file_read_all(&s->bytes, path, SOURCE_MAX_BYTES);
    if (!problem)
        problem = convert_utf16(&s->bytes);
    if (problem == EFBIG)
        source_fault(s, NULL, "a pipeline file may be %d MiB at most", SOURCE_MAX_BYTES >> 20);
    else if (problem)
        source_fault(s, NULL, "cannot read the file: %s", strerror(problem));
    s->text = utf8_skip_bom(buf_str(&s->bytes));
    return !problem && parse(s);
}

void source_free(source *s)
{
    buf_free(&s->bytes);
    buf_free(&s->converted);
    json_doc_free(&s->doc);
    free(s->offsets);
}
