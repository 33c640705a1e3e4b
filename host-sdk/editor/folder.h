/* The pipeline files in the served folder, which is the working directory. `root` is its real
 * path, ending in "/". */
#ifndef EDITOR_FOLDER_H
#define EDITOR_FOLDER_H

#include "base/buf.h"

enum { FOLDER_MAX_FILE_BYTES = 4 * 1024 * 1024, FOLDER_MAX_ENTRIES = 20000 };

/* Appends the real path of a pipeline file, which need not exist.
 * Fails: TENON_INVALID for a path that leads outside, is hidden, or names no YAML or JSON file. */
tenon_status folder_resolve(buf *out, str root, str path, tenon_error *err);

/* Appends a file's text. Fails: TENON_NOT_FOUND, TENON_LIMIT, TENON_SYSTEM. */
tenon_status folder_read(buf *out, const char *real_path, tenon_error *err);

/* Replaces or makes a file in one step, and keeps its permissions. Fails: TENON_SYSTEM. */
tenon_status folder_write(const char *real_path, str text, tenon_error *err);

/* Appends a JSON array of the paths of files that look like pipelines, in order. False if it gave
 * up after looking at FOLDER_MAX_ENTRIES. */
bool folder_write_list(buf *out);

#endif
