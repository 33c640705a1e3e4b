/* A pipeline file, YAML or JSON, as one JSON index whose values know where they were written. */
#ifndef RUNNER_SOURCE_H
#define RUNNER_SOURCE_H

#include "json/json.h"
#include "runner/fault.h"

enum { SOURCE_MAX_BYTES = 64 * 1024 * 1024 };

typedef struct source {
    str path;
    fault_list *faults;
    buf bytes;
    str text; /* UTF-8, with no BOM */
    const json *root;
    json_doc doc;
    /* For YAML: the JSON that it means, and for each entry of the index its offset in `text`. */
    buf converted;
    uint32_t *offsets;
} source;

#define SOURCE_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

/* Reads and indexes the file at `path`, which outlives `s`; or `draft` in its place, unless that
 * has no `ptr`. False after a fault. */
bool source_read(source *s, const char *path, str draft, fault_list *faults);
void source_free(source *s);

/* Adds a fault or a warning at a value or a key, or with `at` NULL a fault of the whole file. */
void source_fault(source *s, const json *at, const char *format, ...) SOURCE_PRINTF(3);
void source_warn(source *s, const json *at, const char *format, ...) SOURCE_PRINTF(3);
/* The same, pointing at where `part` is written within the string `at`. */
void source_fault_in(source *s, const json *at, str part, const char *format, ...) SOURCE_PRINTF(4);
/* A fault, or a warning, at an offset in the text. */
void source_fault_at(source *s, size_t offset, const char *format, ...) SOURCE_PRINTF(3);
void source_warn_at(source *s, size_t offset, const char *format, ...) SOURCE_PRINTF(3);
void source_no_memory(source *s);

/* Adds an error whose path starts at `base`, at the deepest value of that path that is written. */
void source_error(source *s, const json *base, tenon_status status, const tenon_error *err);

/* True if `value` has the type. Else, unless it is absent or null, says that it must be `what`. */
bool source_expect(source *s, const json *value, json_kind type, const char *what);

/* Adds a fault for each key of `object` that is not in `keys`, which ends in NULL. */
void source_check_keys(source *s, const json *object, const char *const *keys);

/* Appends the bytes of a file, or of standard input for "-". Returns 0 or an errno value, which is
 * EFBIG past `limit`. */
int file_read_all(buf *out, const char *path, size_t limit);

#endif
