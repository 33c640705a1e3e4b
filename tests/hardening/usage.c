#include "usage.h"

#include <dirent.h>
#include <malloc.h>
#include <stdlib.h>

size_t sanitizer_heap_bytes(void) __asm__("__sanitizer_get_current_allocated_bytes")
    __attribute__((weak));

size_t open_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        abort();
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count - 1; /* less the folder's own */
}

size_t heap_bytes(void)
{
    if (sanitizer_heap_bytes)
        return sanitizer_heap_bytes();
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}
