/* The histograms of `stats`. With a range they are counted along with the other figures. Without,
 * the range is that of the finite values, so the file is read again once those are known. */
#ifndef ANYN_JOBS_STATS_HISTOGRAM_H
#define ANYN_JOBS_STATS_HISTOGRAM_H

#include "jobs/shared/json.h"
#include "jobs/shared/scan.h"
#include "jobs/shared/settings.h"

#include <stdio.h>

/* An end of a range. Past 2^53, a whole number is known better than its f64 is. */
struct bound {
    double real;
    int128 whole; /* 0 if it is none that has 64 bits */
};

struct histogram_request {
    bool is_asked;
    uint64_t bins; /* 0 if not given */
    struct value_range {
        bool is_given;
        struct bound low, high;
    } range;
};

extern const struct setting histogram_settings[];

static inline bool wants_histogram(const struct histogram_request *request)
{
    return request->is_asked || request->bins != 0 || request->range.is_given;
}

/* Of one array. With no finite values it has no bins. */
struct histogram {
    uint64_t bins;
    int128 origin; /* of the edges; 0 unless an f64 is too coarse for the integers' bins */
    double *edges; /* what comes before this is plain data, and goes between ranks as it is */
    _Atomic uint64_t *counts;
};

/* Before the route's file is read. Makes a histogram for each of its arrays, and gives them their
 * bins, or else lets the file be read again. Free them even if this fails. */
anyn_status histograms_start(struct histogram **histograms, const struct histogram_request *request,
                             const struct route *route);

/* Does nothing if the chunk's histogram has no bins yet. It may run on many threads at once. */
anyn_status histogram_add(struct histogram *histogram, struct chunk chunk, int device);

/* After the file has been read, with histogram_add for each chunk, and a result for each array. */
anyn_status histograms_finish(struct histogram *histograms, const struct histogram_request *request,
                              const struct route *route, const anyn_result *results,
                              struct scanner *scanner);

void histograms_free(struct histogram *histograms, size_t count);

void histogram_write_text(FILE *out, const struct histogram *histogram, anyn_dtype dtype,
                          const anyn_result *result);
void histogram_set_json(struct json *json, const struct histogram *histogram,
                        const anyn_result *result);

#endif
