#include "formats/loader.h"

#include "core/status.h"

#include <dlfcn.h>

anyn_status load_library(const char *file, const struct library_call *calls)
{
    void *library = dlopen(file, RTLD_LAZY);
    for (const struct library_call *call = calls; call->name; call++) {
        *call->pointer = library ? dlsym(library, call->name) : NULL;
        if (!*call->pointer)
            return FAIL(ANYN_INVALID, "%s", dlerror());
    }
    return ANYN_OK;
}
