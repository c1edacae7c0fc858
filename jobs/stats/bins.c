#include "jobs/stats/bins.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void even_edges(double *edges, uint64_t bins, double low, double high)
{
    double scale = isfinite(high - low) ? 1 : 2;
    double width = (high / scale - low / scale) / (double)bins;
    for (uint64_t i = 0; i < bins; i++)
        edges[i] = fmin((low / scale + (double)i * width) * scale, high);
    edges[bins] = high;
}

/* digits * 10^power, rounded once. With no decimal point, the locale does not matter. */
static double decimal(int64_t digits, int power)
{
    char text[40];
    (void)snprintf(text, sizeof text, "%" PRId64 "e%d", digits, power);
    return strtod(text, NULL);
}

static uint64_t edges_at_step(double *edges, double low, double high, bool are_whole, int digit,
                              int power)
{
    double step = decimal(digit, power);
    if (!(fmax(-low, high) / step < 1e14))
        return 0;
    int64_t first = (int64_t)floor(low / step) + 1;
    while (decimal(first * digit, power) > low)
        first--;
    for (int bins = 0; bins <= ROUND_BINS; bins++) {
        edges[bins] = decimal((first + bins) * digit, power);
        if (isinf(edges[bins]))
            return 0;
        if (edges[bins] > high || (edges[bins] == high && !are_whole))
            return bins;
    }
    return 0;
}

uint64_t round_numbered_edges(double *edges, double low, double high, bool are_whole)
{
    static const int digits[] = {1, 2, 5, 10, 20};
    double narrowest = high / ROUND_BINS - low / ROUND_BINS;
    if (are_whole)
        narrowest = fmax(narrowest, 1);
    if (!isnormal(narrowest))
        return 0;
    int power = (int)floor(log10(narrowest));
    uint64_t bins = 0;
    for (size_t i = 0; i < sizeof digits / sizeof *digits && bins == 0; i++)
        bins = edges_at_step(edges, low, high, are_whole, digits[i], power);
    return bins;
}
