#ifndef ANYN_TESTS_FINDINGS_H
#define ANYN_TESTS_FINDINGS_H

#include "anyn.h"

#include <stdbool.h>
#include <string.h>

static inline bool has_finding(const anyn_verdict *verdict, const char *code)
{
    for (unsigned i = 0; i < verdict->count; i++)
        if (strcmp(verdict->findings[i].code, code) == 0)
            return true;
    return false;
}

#endif
