/* Reading options for two files. A value that starts with a: or b: is for that file alone. */
#ifndef ANYN_JOBS_SHARED_SIDED_READING_H
#define ANYN_JOBS_SHARED_SIDED_READING_H

#include "jobs/shared/scan.h"
#include "jobs/shared/settings.h"

struct sided_reading {
    struct reading all[SIDES]; /* everything that applies to each file */
    struct reading own[SIDES]; /* what was given for it alone */
};

static inline char side_letter(int side)
{
    return side == 0 ? 'a' : 'b';
}

/* As setting_apply, for one of reading_settings and a struct sided_reading. */
anyn_status sided_reading_apply(const struct setting *setting, void *target, const char *text);

/* Returns `status`; if that is a failure, the options that its message advises become the side's
 * own, so that following it leaves the other file as it is. */
anyn_status advise_for_side(int side, anyn_status status);

#endif
