/* Stands in front of the allocator, so that it also sees what other libraries ask for. */
#include "tests/failures/injection.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#ifdef BEFORE_ASAN
#define NEXT(name) __interceptor_##name
#else
#define NEXT(name) __libc_##name
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-*): glibc's names */
void *NEXT(malloc)(size_t bytes);
void *NEXT(calloc)(size_t count, size_t size);
void *NEXT(realloc)(void *old, size_t bytes);
void *NEXT(memalign)(size_t alignment, size_t bytes);
void NEXT(free)(void *block);

static bool is_refused(void)
{
    if (!step_fails(ALLOCATION))
        return false;
    errno = ENOMEM;
    return true;
}

static void *held(void *block)
{
    held_on_host += block != NULL;
    return block;
}

#pragma GCC visibility push(default)
void *malloc(size_t bytes)
{
    return is_refused() ? NULL : held(NEXT(malloc)(bytes));
}

void *calloc(size_t count, size_t size)
{
    return is_refused() ? NULL : held(NEXT(calloc)(count, size));
}

void *realloc(void *old, size_t bytes)
{
    if (!old)
        return malloc(bytes);
    return is_refused() ? NULL : NEXT(realloc)(old, bytes ? bytes : 1);
}

void *aligned_alloc(size_t alignment, size_t bytes)
{
    return is_refused() ? NULL : held(NEXT(memalign)(alignment, bytes));
}

int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    void *block = aligned_alloc(alignment, bytes);
    if (block)
        *memory = block;
    return block ? 0 : ENOMEM;
}

/* ASan's own versions of these three would go past malloc. */
void *reallocarray(void *old, size_t count, size_t size)
{
    return realloc(old, count * size);
}

char *strndup(const char *text, size_t most)
{
    size_t length = strnlen(text, most);
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *strdup(const char *text)
{
    return strndup(text, strlen(text));
}

void free(void *block)
{
    held_on_host -= block != NULL;
    NEXT(free)(block);
}
#pragma GCC visibility pop
/* NOLINTEND(bugprone-reserved-identifier,readability-*) */
