#include "editor/folder.h"

#include "base/error.h"
#include "json/json.h"
#include "runner/source.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_pipeline_extension(str name)
{
    return str_ends(name, STR(".yaml")) || str_ends(name, STR(".yml")) ||
           str_ends(name, STR(".json"));
}

static bool is_plain_path(str path)
{
    return has_pipeline_extension(path) && path.ptr[0] != '/' && path.ptr[0] != '.' &&
           !str_find(path, STR("/.")) && !memchr(path.ptr, 0, path.len);
}

/* For a new file, that of its folder and then its name. False if there is none. */
static bool write_real_path(buf *out, const char *path)
{
    struct stat entry;
    bool exists = lstat(path, &entry) == 0;
    const char *name = exists ? "" : strrchr(path, '/');
    char *known = strndup(path, strlen(path) - strlen(name));
    char *real = known ? realpath(known, NULL) : NULL;
    bool found = real && (!exists || (stat(real, &entry) == 0 && S_ISREG(entry.st_mode)));
    if (found)
        buf_printf(out, "%s%s", real, name);
    free(known);
    free(real);
    return found;
}

tenon_status folder_resolve(buf *out, str root, str path, tenon_error *err)
{
    if (!is_plain_path(path))
        return error_set(err, TENON_INVALID,
                         "\"%.*s\" must be a relative path that ends in .yaml, .yml or .json, with "
                         "no part that starts with a dot",
                         STR_ARG(path));
    buf relative = {0};
    buf_printf(&relative, "./%.*s", STR_ARG(path));
    bool inside = !relative.failed && write_real_path(out, buf_cstr(&relative)) &&
                  str_starts(buf_str(out), root);
    buf_free(&relative);
    if (!inside)
        return error_set(err, TENON_INVALID,
                         "\"%.*s\" is not a place for a file within the folder that is served",
                         STR_ARG(path));
    return TENON_OK;
}

tenon_status folder_read(buf *out, const char *real_path, tenon_error *err)
{
    int problem = file_read_all(out, real_path, FOLDER_MAX_FILE_BYTES);
    if (problem == EFBIG)
        return error_set(err, TENON_LIMIT, "the editor opens files of %d MiB at most",
                         FOLDER_MAX_FILE_BYTES >> 20);
    if (problem)
        return error_set(err, problem == ENOENT ? TENON_NOT_FOUND : TENON_SYSTEM,
                         "cannot read %s: %s", basename(real_path), strerror(problem));
    return TENON_OK;
}

/* False with errno set. */
static bool write_new_file(const char *path, str text, const struct stat *like)
{
    FILE *file = fopen(path, "wxe");
    if (!file)
        return false;
    bool written = (!like || fchmod(fileno(file), like->st_mode & ALLPERMS) == 0) &&
                   fwrite(text.ptr, 1, text.len, file) == text.len && fflush(file) == 0 &&
                   fsync(fileno(file)) == 0;
    return fclose(file) == 0 && written;
}

tenon_status folder_write(const char *real_path, str text, tenon_error *err)
{
    const char *name = basename(real_path);
    buf temporary = {0};
    buf_printf(&temporary, "%.*s.tenon-%ld.tmp", (int)(name - real_path), real_path,
               (long)getpid());
    struct stat old;
    bool exists = stat(real_path, &old) == 0;
    tenon_status status = TENON_OK;
    /* A rename would replace a read-only file without a word. */
    if ((exists && access(real_path, W_OK)) ||
        !write_new_file(buf_cstr(&temporary), text, exists ? &old : NULL) ||
        rename(buf_cstr(&temporary), real_path)) {
        status = error_set(err, TENON_SYSTEM, "cannot save %s: %s", name, strerror(errno));
        unlink(buf_cstr(&temporary));
    }
    buf_free(&temporary);
    return status;
}

/* By its characters, so that a pipeline with a fault is listed and package.json is not. */
static bool looks_like_pipeline(const FTSENT *entry, buf *text)
{
    text->len = 0;
    return entry->fts_info == FTS_F && has_pipeline_extension(str_of(entry->fts_name)) &&
           entry->fts_statp->st_size <= FOLDER_MAX_FILE_BYTES &&
           !folder_read(text, entry->fts_path, NULL) &&
           (str_find(buf_str(text), STR("nodes:")) || str_find(buf_str(text), STR("\"nodes\"")));
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

bool folder_write_list(buf *out)
{
    FTS *walk = fts_open((char *[]){".", NULL}, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
    buf text = {0};
    size_t seen = 0;
    out->failed |= !walk;
    buf_putc(out, '[');
    for (FTSENT *entry; walk && seen < FOLDER_MAX_ENTRIES && (entry = fts_read(walk)); seen++) {
        if (entry->fts_level == FTS_ROOTLEVEL)
            continue;
        if (entry->fts_name[0] == '.' || strcmp(entry->fts_name, "node_modules") == 0) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (looks_like_pipeline(entry, &text)) {
            json_write_comma(out);
            json_write_string(out, str_of(entry->fts_path + strlen("./")));
        }
    }
    buf_putc(out, ']');
    buf_free(&text);
    if (walk)
        fts_close(walk);
    return seen < FOLDER_MAX_ENTRIES;
}
