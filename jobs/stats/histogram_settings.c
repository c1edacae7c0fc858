#include "core/status.h"
#include "jobs/shared/number.h"
#include "jobs/stats/histogram.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_BINS = 65536 };

static anyn_status set_bins(void *field, const char *text)
{
    TRY(parse_number(text, MOST_BINS, field));
    return *(uint64_t *)field != 0 ? ANYN_OK : FAIL(ANYN_INVALID, "it must be 1 or more");
}

static anyn_status parse_bound(const char **text, struct bound *bound)
{
    const char *start = *text;
    char *end;
    TRY(parse_real(text, &bound->real));
    errno = 0;
    bound->whole =
        bound->real < 0 ? (int128)strtoll(start, &end, 10) : (int128)strtoull(start, &end, 10);
    if (end != *text || errno != 0)
        bound->whole = fabs(bound->real) < 0x1p64 && bound->real == floor(bound->real)
                           ? (int128)bound->real
                           : 0;
    return ANYN_OK;
}

static anyn_status set_range(void *field, const char *text)
{
    struct value_range *range = field;
    const char *rest = text;
    TRY(parse_bound(&rest, &range->low));
    bool has_colon = *rest == ':';
    rest += has_colon;
    TRY(parse_bound(&rest, &range->high));
    if (!has_colon || *rest != '\0' || !isfinite(range->low.real) || !isfinite(range->high.real))
        return FAIL(ANYN_INVALID, "'%s' is not a range such as 0:256 or -1.5:1e3", text);
    if (range->low.real == range->high.real ? range->low.whole >= range->high.whole
                                            : range->low.real > range->high.real)
        return FAIL(ANYN_INVALID, "'%s' must go from a lower number to a higher", text);
    range->is_given = true;
    return ANYN_OK;
}

const struct setting histogram_settings[] = {
    {"histogram", NULL, "draw how the values are spread, in bins with round edges", set_flag,
     offsetof(struct histogram_request, is_asked)},
    {"bins", "N", "the same in N equal bins, from the lowest finite value to the\nhighest",
     set_bins, offsetof(struct histogram_request, bins)},
    {"range", "LO:HI",
     "the same from LO to HI, in 20 bins unless told. Without this,\n"
     "a pipe is copied to a temporary file, to be read twice",
     set_range, offsetof(struct histogram_request, range)},
    {0},
};
