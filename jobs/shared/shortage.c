#include "jobs/shared/shortage.h"

static _Thread_local bool is_short;

bool shortage_note(bool has_memory)
{
    is_short |= !has_memory;
    return has_memory;
}

bool shortage_noted(void)
{
    return is_short;
}

bool shortage_restore(bool was_noted)
{
    bool became = is_short;
    is_short = was_noted;
    return became;
}
