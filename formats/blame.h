/* Saying where a failure happened. */
#ifndef ANYN_FORMATS_BLAME_H
#define ANYN_FORMATS_BLAME_H

#include "anyn.h"

/* Returns `status`; if that is a failure and `name` is not NULL, puts "name: " before its message.
 */
anyn_status blame(const char *name, anyn_status status);

#endif
