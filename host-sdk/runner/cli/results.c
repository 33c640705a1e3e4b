#include "runner/cli/results.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Appends to `missing` what the line lacks. */
static bool is_line_of_row(buf *missing, str line, uint64_t row, const oversight *shared)
{
    journal_row kept;
    if (!journal_get_row(&kept, shared->journal, row))
        return false;
    if (str_ends(line, STR("\n")))
        return str_hash(line) == kept.digest;
    buf whole = {0};
    mask_restore(&whole, &shared->secrets, kept.line);
    bool is_start = !whole.failed && str_starts(buf_str(&whole), line);
    if (is_start)
        buf_add(missing, str_after(buf_str(&whole), line.len));
    buf_free(&whole);
    return is_start;
}

static tenon_status compare(buf *missing, uint64_t *written, const char *path,
                            const oversight *shared, tenon_error *err)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set(err, TENON_SYSTEM, "cannot read %s: %s", path, strerror(errno));
    char *line = NULL;
    size_t room = 0;
    tenon_status status = TENON_OK;
    for (ssize_t length; !status && (length = getline(&line, &room, file)) > 0;)
        if (!is_line_of_row(missing, (str){line, (size_t)length}, ++*written, shared))
            status = error_set(err, TENON_INVALID,
                               "%s already has content, and its line %" PRIu64 " is not this "
                               "journal's; give --out another name, and all results go there",
                               path, *written);
    if (!status && !feof(file))
        status = error_set(err, TENON_SYSTEM, "cannot read %s: %s", path, strerror(errno));
    free(line);
    fclose(file);
    return status;
}

tenon_status results_open(sink *out, uint64_t *written, const char *path, const oversight *shared,
                          tenon_error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (fd < 0)
        return error_set(err, TENON_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    sink opened = sink_on(fd);
    struct stat about;
    bool is_file = fstat(fd, &about) == 0 && S_ISREG(about.st_mode);
    tenon_status status = TENON_OK;
    *written = 0;
    if (is_file && flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        status = error_set(err, TENON_SYSTEM, "%s is being written by another process", path);
    else if (is_file && about.st_size > 0 && shared->journal)
        status = compare(&opened.text, written, path, shared, err);
    else if (is_file && about.st_size > 0)
        status = error_set(err, TENON_INVALID,
                           "%s already has content; remove it, or give --out another name", path);
    if (status) {
        buf_free(&opened.text);
        close(fd);
        return status;
    }
    *out = opened;
    return TENON_OK;
}
