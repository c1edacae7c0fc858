#include "formats/blame.h"

#include "core/status.h"

#include <string.h>

anyn_status blame(const char *name, anyn_status status)
{
    if (status == ANYN_OK || !name)
        return status;
    /* A message's room is limited, and the cause must fit. The end of a path says the most. */
    enum { LONGEST_NAME = 400 };
    size_t length = strlen(name);
    size_t dropped = length > LONGEST_NAME ? length - LONGEST_NAME : 0;
    return FAIL(status, "%s%s: %s", dropped ? "..." : "", name + dropped, anyn_message());
}
