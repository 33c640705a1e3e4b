#include "runner/journal/recording.h"

#include "base/error.h"
#include "base/table.h"
#include "base/utf8.h"
#include "runner/journal/take.h"
#include "runner/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define VERSION_KEY "tenonRecording"
enum { VERSION = 1 };

/* An operation that has been recorded. */
typedef struct written {
    uint64_t row;
    const char *path;
    uint64_t order;
    str text;
} written;

/* One that can be replayed. */
typedef struct offered {
    struct offered *next; /* at the same place */
    struct offered *last; /* kept in the first of them */
    const json *request;
    const json *reply;
    uint64_t basis;
    bool used;
} offered;

struct recording {
    const char *path;
    arena memory;
    buf text;
    json_doc doc;

    written *items;
    size_t count;
    size_t capacity;
    buf kept; /* the members of an object */
    table kept_names;

    const json *root; /* only in a replay */
    table places;
};

bool recording_replays(const recording *r)
{
    return r && r->root;
}

void recording_free(recording *r)
{
    if (!r)
        return;
    arena_free(&r->memory);
    buf_free(&r->text);
    buf_free(&r->kept);
    json_doc_free(&r->doc);
    table_free(&r->kept_names);
    table_free(&r->places);
    free(r->items);
    free(r);
}

static tenon_status open_with(recording **out, const char *path,
                              tenon_status (*prepare)(recording *, tenon_error *), tenon_error *err)
{
    recording *r = calloc(1, sizeof *r);
    if (!r)
        return error_no_memory(err);
    r->path = path;
    tenon_status status = prepare(r, err);
    if (status)
        recording_free(r);
    else
        *out = r;
    return status;
}

/* ---- Recording ---- */

static tenon_status cannot_write(const recording *r, int cause, tenon_error *err)
{
    return error_set(err, TENON_SYSTEM, "cannot write the recording %s: %s", r->path,
                     strerror(cause));
}

/* Before anything has been paid for, and again before it is replaced. */
static tenon_status check_destination(recording *r, tenon_error *err)
{
    struct stat about;
    r->text.len = 0;
    if (stat(r->path, &about) == 0) {
        if (S_ISREG(about.st_mode))
            file_read_all(&r->text, r->path, JSON_MAX_BYTES);
        str start = utf8_cut(buf_str(&r->text), 64);
        if (!S_ISREG(about.st_mode) || (about.st_size && !str_find(start, STR(VERSION_KEY))))
            return error_set(err, TENON_INVALID,
                             "%s is not a recording, so it is not written over; give --record "
                             "another name",
                             r->path);
    }
    buf_free(&r->text);
    str copy = arena_copy(&r->memory, str_of(r->path));
    if (r->memory.failed)
        return error_no_memory(err);
    return access(dirname((char *)copy.ptr), W_OK) ? cannot_write(r, errno, err) : TENON_OK;
}

tenon_status recording_new(recording **out, const char *path, tenon_error *err)
{
    return open_with(out, path, check_destination, err);
}

void recording_keep(recording *r, str name, str value)
{
    if (!r || r->root || table_get(&r->kept_names, name))
        return;
    r->memory.failed |= !table_put(&r->kept_names, arena_copy(&r->memory, name), r);
    json_write_comma(&r->kept);
    json_write_string(&r->kept, name);
    buf_putc(&r->kept, ':');
    buf_add(&r->kept, value);
}

void recording_add(recording *r, const deed *d, uint64_t order, const deed_result *outcome)
{
    if (!outcome || !array_grow(&r->items, &r->capacity, r->count, sizeof *r->items)) {
        r->memory.failed = true;
        return;
    }
    buf *text = &r->text, place = {0};
    take_write_place(&place, d);
    text->len = 0;
    buf_putc(text, '{');
    json_put_string(text, "at", buf_str(&place));
    if (d->basis)
        buf_printf(text, ",\"basis\":\"%016" PRIx64 "\"", d->basis);
    json_write_key(text, "request");
    take_write_request(text, d);
    json_write_key(text, "reply");
    take_write_reply(text, d, outcome);
    buf_putc(text, '}');
    r->items[r->count++] = (written){d->row, arena_copy(&r->memory, buf_str(&d->path)).ptr, order,
                                     arena_copy(&r->memory, buf_str(text))};
    r->memory.failed |= place.failed || text->failed;
    buf_free(&place);
}

/* By place, so that the file does not depend on which reply came first. */
static int by_place(const void *left, const void *right)
{
    const written *a = left, *b = right;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    int by_path = strverscmp(a->path, b->path);
    return by_path ? by_path : (a->order > b->order) - (a->order < b->order);
}

static void write_document(buf *out, recording *r, const mask *secrets)
{
    buf_putc(out, '{');
    json_put_uint(out, VERSION_KEY, VERSION);
    buf_puts(out, ",\"variables\":{");
    for (const masked *secret = secrets->first; secret; secret = secret->next) {
        json_write_comma(out);
        json_write_string(out, secret->variable);
        buf_puts(out, mask_is_url(secret->forms[0]) ? ":\"url\"" : ":\"secret\"");
    }
    buf_puts(out, "},\"setup\":{");
    mask_text(out, secrets, buf_str(&r->kept));
    buf_puts(out, "},\"operations\":[");
    if (r->count)
        qsort(r->items, r->count, sizeof *r->items, by_place);
    for (size_t i = 0; i < r->count; i++) {
        json_write_comma(out);
        buf_add(out, r->items[i].text);
    }
    buf_puts(out, "]}");
    out->failed |= r->memory.failed || r->kept.failed;
}

/* Returns 0 or an errno value. */
static int replace_file(const char *path, str text)
{
    buf name = {0};
    buf_printf(&name, "%s.%d.part", path, (int)getpid());
    FILE *file = fopen(buf_cstr(&name), "wxe");
    int problem = file ? 0 : errno;
    if (file) {
        if (fwrite(text.ptr, 1, text.len, file) < text.len || fflush(file) || fsync(fileno(file)) ||
            rename(name.ptr, path)) {
            problem = errno;
            unlink(name.ptr);
        }
        fclose(file);
    }
    buf_free(&name);
    return problem;
}

tenon_status recording_save(recording *r, const mask *secrets, tenon_error *err)
{
    tenon_status status = check_destination(r, err);
    if (status)
        return status;
    buf pretty = {0};
    write_document(&r->text, r, secrets);
    const json *root = r->text.failed ? NULL : json_read(&r->doc, buf_str(&r->text), JSON_ENVELOPE);
    json_write_pretty(&pretty, root);
    buf_putc(&pretty, '\n');
    int problem = r->text.failed || pretty.failed        ? ENOMEM
                  : !root || pretty.len > JSON_MAX_BYTES ? EFBIG
                                                         : replace_file(r->path, buf_str(&pretty));
    buf_free(&pretty);
    return problem ? cannot_write(r, problem, err) : TENON_OK;
}

/* ---- Replaying ---- */

static tenon_status offer(recording *r, const json *operation, size_t index, tenon_error *err)
{
    const json *place = json_get(operation, "at");
    offered *added = arena_alloc(&r->memory, 1, sizeof *added);
    if (!added)
        return error_no_memory(err);
    *added = (offered){
        .last = added,
        .request = json_get(operation, "request"),
        .reply = json_get(operation, "reply"),
        .basis = strtoull(json_string_copy(json_get(operation, "basis"), &r->memory).ptr, NULL, 16),
    };
    deed_result trial = {0};
    bool sound = json_is(place, JSON_STRING) && json_is(added->request, JSON_OBJECT) &&
                 take_read_reply(&trial, added->reply);
    result_free(&trial);
    if (!sound)
        return error_set(err, TENON_INVALID,
                         "the recording %s is damaged: /operations/%zu needs \"at\", \"request\" "
                         "and a well-formed \"reply\"",
                         r->path, index);
    str name = json_string_copy(place, &r->memory);
    offered *first = table_get(&r->places, name);
    if (!first)
        return table_put(&r->places, name, added) ? TENON_OK : error_no_memory(err);
    first->last->next = added;
    first->last = added;
    return TENON_OK;
}

static tenon_status read_file(recording *r, tenon_error *err)
{
    int problem = file_read_all(&r->text, r->path, JSON_MAX_BYTES);
    if (problem)
        return error_set(err, TENON_SYSTEM, "cannot read the recording %s: %s", r->path,
                         strerror(problem));
    tenon_error cause;
    tenon_status status = json_load(&r->root, &r->memory, utf8_skip_bom(buf_str(&r->text)), &cause);
    buf_free(&r->text);
    if (status)
        return error_set(err, status, "%s is not a recording: %s", r->path, cause.message);
    uint64_t version = json_to_count(json_get(r->root, VERSION_KEY));
    if (version > VERSION)
        return error_set(err, TENON_INVALID,
                         "the recording %s has format version %d, which needs a later release",
                         r->path, (int)version);
    const json *operations = json_get(r->root, "operations");
    if (!version || !json_is(operations, JSON_ARRAY))
        return error_set(err, TENON_INVALID, "%s is not a recording; --record makes one", r->path);
    size_t index = 0;
    JSON_EACH (operation, operations)
        if (!status)
            status = offer(r, operation, index++, err);
    return status;
}

tenon_status recording_load(recording **out, const char *path, tenon_error *err)
{
    return open_with(out, path, read_file, err);
}

str recording_recall(recording *r, str name)
{
    const json *value = r ? json_member(json_get(r->root, "setup"), name) : NULL;
    if (!value)
        return (str){0};
    r->text.len = 0;
    json_write(&r->text, value);
    return arena_copy(&r->memory, buf_str(&r->text));
}

void recording_supply_secrets(const recording *r, mask *secrets)
{
    const json *variables = json_get(r->root, "variables");
    size_t number = 0;
    JSON_EACH (kind, json_is(variables, JSON_OBJECT) ? variables : NULL) {
        str name = json_string_copy(json_key(kind), &secrets->memory);
        char stand_in[64];
        snprintf(stand_in, sizeof stand_in, "%sreplay-%zu.invalid",
                 json_string_is(kind, "url") ? "https://" : "", ++number);
        if (str_of(getenv(name.ptr)).len < MASK_SHORTEST)
            setenv(name.ptr, stand_in, 1);
        mask_add(secrets, name, str_of(getenv(name.ptr)));
    }
}

static void refuse(deed_result *out, const recording *r, const deed *d, const json *asked,
                   const offered *nearest)
{
    result_fail(out, "replay_mismatch", "the request differs from the one in %s: ", r->path);
    if (nearest) {
        take_write_difference(&out->message, nearest->request, asked);
    } else {
        out->message.len = 0;
        buf_printf(&out->message, "%s has no more requests from ", r->path);
        take_write_place(&out->message, d);
        buf_printf(&out->message, ", which now asks for %s %.*s", deed_kind_name(d->kind),
                   STR_ARG(utf8_cut(buf_str(&d->target), 200)));
    }
    buf_puts(&out->message, "; if that is meant, record again");
}

void recording_find(deed_result *out, recording *r, const deed *d)
{
    r->text.len = 0;
    take_write_place(&r->text, d);
    offered *each = table_get(&r->places, buf_str(&r->text));
    offered *nearest = NULL, *reworded = NULL;
    r->text.len = 0;
    take_write_request(&r->text, d);
    const json *asked = r->text.failed ? NULL : json_read(&r->doc, buf_str(&r->text), JSON_STRICT);
    if (!asked) {
        result_fail(out, "internal", "the request is too large to compare with a recording");
        return;
    }
    for (; each; each = each->next) {
        if (each->used || !json_get(each->request, deed_kind_name(d->kind)))
            continue;
        if (json_equal(each->request, asked))
            break;
        nearest = nearest ? nearest : each;
        if (!reworded && d->basis && each->basis == d->basis)
            reworded = each;
    }
    each = each ? each : reworded;
    if (each)
        each->used = take_read_reply(out, each->reply);
    else
        refuse(out, r, d, asked, nearest);
}
