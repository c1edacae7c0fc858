#include "jobs/stats/histogram.h"

#include "core/rounding.h"
#include "jobs/shared/digits.h"
#include "jobs/shared/fold.h"
#include "jobs/stats/bins.h"
#include "jobs/stats/finite_range.h"

#include <math.h>

enum { BINS_IN_A_RANGE = 20 };

/* ---- Bins ---------------------------------------------------------------------------------- */

/* A value that was stored as 0.1 belongs beside the edge 0.1, though its type has moved it. */
static double taking_in_stored(double edge, anyn_dtype dtype, double outwards)
{
    if (!is_float(dtype) || dtype == ANYN_F64 ||
        magnitude_of(dtype, nearest(dtype, edge)) >= lowest_nonfinite(dtype))
        return edge;
    double stored = widen(dtype, nearest(dtype, edge)).f;
    return outwards < 0 ? fmin(edge, stored) : fmax(edge, stored);
}

/* The nearest f64 that leaves no integer at the bound outside. `outwards` is an infinity. */
static double taking_in_whole(struct bound bound, anyn_dtype dtype, double outwards)
{
    if (is_float(dtype) || bound.whole == 0)
        return bound.real;
    int128 rounded = (int128)bound.real;
    bool falls_short = outwards < 0 ? rounded > bound.whole : rounded < bound.whole;
    return falls_short ? nextafter(bound.real, outwards) : bound.real;
}

/* Large integers that lie close together are counted from a round number a little below them, so
 * that every edge is exact. Returns that, or 0. */
static int128 origin_for(struct bound low, struct bound high, anyn_dtype dtype)
{
    const int128 large = (int128)1 << 44; /* round_numbered_edges gives up on a few times this */
    const int128 close = 100 * 1000 * 1000 * (int128)1000 * 1000;
    int128 width = high.whole - low.whole;
    if (is_float(dtype) || !holds_integer(dtype, low.whole) || !holds_integer(dtype, high.whole) ||
        (low.whole < large && high.whole > -large) || width < 0 || width >= close)
        return 0;
    int128 unit = 10;
    while (unit <= width)
        unit *= 10;
    return low.whole - (low.whole % unit + unit) % unit;
}

/* A bin that is narrower than a step between two edges could hold nothing. */
static void drop_repeated_edges(struct histogram *histogram)
{
    double *edges = histogram->edges;
    uint64_t kept = 0;
    for (uint64_t i = 1; i <= histogram->bins; i++)
        if (edges[i] != edges[kept])
            edges[++kept] = edges[i];
    histogram->bins = max_u64(kept, 1);
}

/* `bins` is 0 for round edges. */
static anyn_status make_bins(struct histogram *histogram, uint64_t bins, struct bound lowest,
                             struct bound highest, anyn_dtype dtype)
{
    int128 origin = histogram->origin = origin_for(lowest, highest, dtype);
    double low =
        origin != 0 ? (double)(lowest.whole - origin) : taking_in_whole(lowest, dtype, -INFINITY);
    double high =
        origin != 0 ? (double)(highest.whole - origin) : taking_in_whole(highest, dtype, INFINITY);
    size_t most = bins != 0 ? bins : ROUND_BINS;
    histogram->edges = calloc(most + 1, sizeof *histogram->edges);
    histogram->counts = calloc(most, sizeof *histogram->counts);
    if (!histogram->edges || !histogram->counts)
        return out_of_memory();
    if (bins == 0)
        histogram->bins = round_numbered_edges(histogram->edges, low, high, !is_float(dtype));
    if (histogram->bins == 0) {
        histogram->bins = low == high ? 1 : bins != 0 ? bins : BINS_IN_A_RANGE;
        even_edges(histogram->edges, histogram->bins, low, high);
    }
    /* Coarser types would make the inner bins uneven. */
    for (uint64_t i = 0; i < (dtype == ANYN_F32 ? histogram->bins : 1); i++)
        histogram->edges[i] = taking_in_stored(histogram->edges[i], dtype, -INFINITY);
    double *last = &histogram->edges[histogram->bins];
    *last = taking_in_stored(*last, dtype, INFINITY);
    for (uint64_t i = 0; origin != 0 && i <= histogram->bins; i++)
        histogram->edges[i] = ceil(histogram->edges[i]);
    drop_repeated_edges(histogram);
    return ANYN_OK;
}

void histograms_free(struct histogram *histograms, size_t count)
{
    for (size_t i = 0; histograms && i < count; i++) {
        free(histograms[i].edges);
        free((void *)histograms[i].counts);
    }
    free(histograms);
}

static struct bound bound_of(anyn_value value, anyn_dtype dtype)
{
    int128 whole = is_float(dtype) ? 0 : integer_value(value, dtype);
    return (struct bound){is_float(dtype) ? value.f : (double)whole, whole};
}

/* ---- Counting ------------------------------------------------------------------------------ */

static size_t number_of(const struct route *route, const struct item *item)
{
    return item->arrays[0] - route->files[0]->arrays;
}

anyn_status histograms_start(struct histogram **histograms, const struct histogram_request *request,
                             const struct route *route)
{
    *histograms = calloc(route->files[0]->array_count, sizeof **histograms);
    if (!*histograms)
        return out_of_memory();
    if (!request->range.is_given)
        return array_is_streamed(route->items->arrays[0])
                   ? array_file_make_seekable(route->files[0])
                   : ANYN_OK;
    for (const struct item *item = route->items; item < route->items + route->item_count; item++)
        TRY(make_bins(*histograms + number_of(route, item),
                      request->bins != 0 ? request->bins : BINS_IN_A_RANGE, request->range.low,
                      request->range.high, item->arrays[0]->dtype));
    return ANYN_OK;
}

anyn_status histogram_add(struct histogram *histogram, struct chunk chunk, int device)
{
    if (histogram->bins == 0)
        return ANYN_OK;
    anyn_view view = {chunk.data[0], chunk.item->arrays[0]->dtype, 1, &chunk.count, NULL};
    uint64_t *counts =
        malloc((histogram->bins + (histogram->origin != 0 ? chunk.count : 0)) * sizeof *counts);
    if (!counts)
        return out_of_memory();
    if (histogram->origin != 0) { /* what is below it wraps round, to far above the bins */
        uint64_t *offsets = counts + histogram->bins;
        for (uint64_t i = 0; i < chunk.count; i++)
            offsets[i] = element_at(ANYN_U64, chunk.data[0], i) - (uint64_t)histogram->origin;
        view = (anyn_view){offsets, ANYN_U64, 1, &chunk.count, NULL};
    }
    anyn_options options = worker_options(device);
    anyn_status status = anyn_histogram(&view, histogram->edges, histogram->bins, counts, &options);
    for (uint64_t bin = 0; bin < histogram->bins && status == ANYN_OK; bin++)
        if (counts[bin] != 0)
            histogram->counts[bin] += counts[bin];
    free(counts);
    return status;
}

struct counting {
    struct histogram *histograms;
    const struct route *route;
    int device;
};

static anyn_status count_chunk(void *context, struct chunk chunk, unsigned worker)
{
    (void)worker;
    const struct counting *counting = context;
    return histogram_add(&counting->histograms[number_of(counting->route, chunk.item)], chunk,
                         counting->device);
}

anyn_status histograms_finish(struct histogram *histograms, const struct histogram_request *request,
                              const struct route *route, const anyn_result *results,
                              struct scanner *scanner)
{
    if (request->range.is_given)
        return ANYN_OK;
    for (const struct item *item = route->items; item < route->items + route->item_count; item++) {
        anyn_dtype dtype = item->arrays[0]->dtype;
        anyn_result result = results[number_of(route, item)];
        if (result.count == result.nan_count + result.inf_count)
            continue;
        if (result.inf_count != 0)
            TRY(find_finite_range(&result, *item, *route, scanner));
        TRY(make_bins(&histograms[number_of(route, item)], request->bins,
                      bound_of(result.min, dtype), bound_of(result.max, dtype), dtype));
    }
    struct counting counting = {histograms, route, scanner->device};
    scanner->progress.done = 0;
    scanner->progress.total = route_bytes(route);
    return scan_our_part(scanner, route, count_chunk, &counting);
}
