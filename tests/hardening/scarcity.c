#include "scarcity.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* These run before a sanitizer is ready, and other libraries must find them. */
#define UNSANITIZED __attribute__((no_sanitize("address", "undefined", "thread")))
#define REPLACEMENT __attribute__((visibility("default"))) UNSANITIZED

/* The allocator underneath: a sanitizer's if there is one, else the C library's. */
void *sanitizer_malloc(size_t size) __asm__("__interceptor_malloc") __attribute__((weak));
void *sanitizer_calloc(size_t count, size_t size) __asm__("__interceptor_calloc")
    __attribute__((weak));
void *sanitizer_realloc(void *old, size_t size) __asm__("__interceptor_realloc")
    __attribute__((weak));
void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *old, size_t size) __asm__("__libc_realloc");

static _Thread_local struct {
    bool active;
    bool lasting;
    bool reached;
    size_t granted;
} plan;

void scarcity_begin(size_t granted, bool lasting)
{
    plan.granted = granted;
    plan.lasting = lasting;
    plan.reached = false;
    plan.active = true;
}

bool scarcity_end(void)
{
    plan.active = false;
    return plan.reached;
}

/* These cannot bear a failure, and Tenon cannot help it: see docs/security.md. */
static bool is_spared(const void *caller)
{
    static const char *const libraries[] = {"/libuv.", "/ld-"};
    Dl_info about;
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++)
        if (dladdr(caller, &about) && strstr(about.dli_fname, libraries[i]))
            return true;
    return false;
}

UNSANITIZED static bool fails(const void *caller)
{
    if (!plan.active)
        return false;
    if (plan.granted) {
        plan.granted--;
        return false;
    }
    plan.reached = true;
    plan.active = plan.lasting;
    if (is_spared(caller))
        return false;
    errno = ENOMEM;
    return true;
}

REPLACEMENT void *malloc(size_t size)
{
    if (fails(__builtin_return_address(0)))
        return NULL;
    return (sanitizer_malloc ? sanitizer_malloc : libc_malloc)(size);
}

REPLACEMENT void *calloc(size_t count, size_t size)
{
    if (fails(__builtin_return_address(0)))
        return NULL;
    return (sanitizer_calloc ? sanitizer_calloc : libc_calloc)(count, size);
}

REPLACEMENT void *realloc(void *old, size_t size)
{
    if (fails(__builtin_return_address(0)))
        return NULL;
    return (sanitizer_realloc ? sanitizer_realloc : libc_realloc)(old, size);
}

/* LeakSanitizer overlooks what the dynamic loader keeps only if it is called by that directly. And
 * the C library leaks a name if memory runs out while it looks for a translation. */
REPLACEMENT const char *leaks_to_overlook(void) __asm__("__lsan_default_suppressions");
REPLACEMENT const char *leak_options(void) __asm__("__lsan_default_options");

const char *leaks_to_overlook(void)
{
    return "leak:/ld-\nleak:_nl_normalize_codeset";
}

const char *leak_options(void)
{
    return "print_suppressions=0";
}
