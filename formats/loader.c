#include "formats/loader.h"

#include "core/status.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static anyn_status find_calls(const char *file, const char *names, void **pointers)
{
    void *library = NULL;
    for (; *names; names += strlen(names) + 1, pointers++) {
        if (*pointers)
            continue;
        if (!library)
            library = dlopen(file, RTLD_LAZY);
        *pointers = library ? dlsym(library, names) : NULL;
        if (!*pointers)
            return FAIL(ANYN_INVALID, "needs a library that cannot be loaded: %s", dlerror());
    }
    return ANYN_OK;
}

anyn_status load_library(const char *file, const char *names, void *pointers)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    anyn_status status = find_calls(file, names, pointers);
    pthread_mutex_unlock(&lock);
    return status;
}
