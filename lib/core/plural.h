#ifndef ANYN_CORE_PLURAL_H
#define ANYN_CORE_PLURAL_H

#include <stdint.h>

/* The ending of a noun that follows `count` in a message or a report. */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
