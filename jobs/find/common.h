/* Bringing the sample and the image to a common type and common channels. Where one has more than
 * the other can show, it is reduced: a sample that was cut out and then converted still matches. */
#ifndef ANYN_JOBS_FIND_COMMON_H
#define ANYN_JOBS_FIND_COMMON_H

#include "jobs/find/find.h"

/* Makes both u8, or both u16. */
anyn_status find_match_types(struct find_side sides[SIDES], struct find_notes *notes);

/* After that, gives both as many channels, alpha apart. */
anyn_status find_match_colours(struct find_side sides[SIDES], struct find_notes *notes);

#endif
