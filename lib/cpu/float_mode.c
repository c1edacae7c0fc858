#include "cpu/float_mode.h"

#include <float.h>
#include <stdatomic.h>

static bool try_flags(void)
{
    const float_mode callers = use_default_float_mode();
    lower_flags(LOSS_FLAGS);
    volatile double largest = DBL_MAX;
    largest += largest;
    const bool are_raised = is_raised(OVERFLOW_FLAG) && is_raised(LOSS_FLAGS);
    restore_float_mode(&callers);
    return are_raised;
}

bool flags_work(void)
{
    static _Atomic enum { UNTRIED, WORKING, BROKEN } flags;
    if (flags == UNTRIED)
        flags = try_flags() ? WORKING : BROKEN;
    return flags == WORKING;
}
