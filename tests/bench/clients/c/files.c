#include "files.h"

#include <err.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

str map_file(const char *path)
{
    int fd = open(path, O_RDONLY);
    size_t size = (size_t)lseek(fd, 0, SEEK_END);
    const char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (text == MAP_FAILED)
        err(2, "%s", path);
    close(fd);
    return (str){text, size};
}

str take_line(str *text)
{
    str line = str_between(text->ptr, memchr(text->ptr, '\n', text->len));
    *text = str_after(*text, line.len + 1);
    return line;
}
