/* Libraries that are loaded on first use, so that the commands which do without them start sooner.
 */
#ifndef ANYN_FORMATS_LOADER_H
#define ANYN_FORMATS_LOADER_H

#include "anyn.h"

struct library_call {
    const char *name;
    void **pointer;
};

/* Sets the pointers of a table that ends with {0}. A failure's message is the dynamic linker's. */
anyn_status load_library(const char *file, const struct library_call *calls);

#endif
