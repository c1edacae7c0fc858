/* Checks one report against another. */
#ifndef ANYN_TESTS_COMPARE_REPORTS_H
#define ANYN_TESTS_COMPARE_REPORTS_H

#include "layout.h"
#include "testing.h"

#include <inttypes.h>

/* They must have the same bits, but for their devices. The rest is for the message. */
static inline void assert_report(anyn_report got, anyn_report want, const anyn_comparison *how,
                                 int trial, const char *route)
{
    got.device = want.device;
    for (size_t i = 0; i < sizeof got / sizeof(uint64_t); i++) {
        uint64_t ours = get_element(layout_of(ANYN_U64), &got, i);
        uint64_t right = get_element(layout_of(ANYN_U64), &want, i);
        if (ours != right)
            fail_msg("trial %d (%s against %s, %" PRIu64 " pairs, flags %u) by %s: the report's "
                     "word %zu is %#" PRIx64 ", not %#" PRIx64,
                     trial, anyn_dtype_name(how->a_dtype), anyn_dtype_name(how->b_dtype),
                     want.count, how->flags, route, i, ours, right);
    }
}

#endif
