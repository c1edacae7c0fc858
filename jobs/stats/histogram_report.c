#include "jobs/stats/histogram.h"

#include "core/dtype.h"
#include "jobs/shared/digits.h"

#include <math.h>

/* The values, infinities included, that are in no bin. */
static uint64_t count_outside(const struct histogram *histogram, const anyn_result *result)
{
    uint64_t outside = result->count - result->nan_count;
    for (uint64_t bin = 0; bin < histogram->bins; bin++)
        outside -= histogram->counts[bin];
    return outside;
}

static int128 whole_edge(const struct histogram *histogram, uint64_t i)
{
    return histogram->origin + (int128)histogram->edges[i];
}

/* ---- Text ---------------------------------------------------------------------------------- */

enum { BAR_COLUMNS = 40 };

struct label {
    char text[2 * sizeof(struct digits) + 8];
};

/* An edge with many digits is cut to a thousandth of a bin, or finer. */
static struct digits edge_digits(const struct histogram *histogram, uint64_t i)
{
    if (histogram->origin != 0)
        return grouped(integer_digits(whole_edge(histogram, i)));
    const double *edges = histogram->edges;
    double width = edges[1] - edges[0];
    double length = 4 + floor(log10(fabs(edges[i]))) - floor(log10(width));
    if (!isfinite(length) || length > 15)
        return grouped(float_digits(edges[i], ANYN_F64));
    return grouped(length < 1 ? integer_digits(0) : rounded_digits(edges[i], (int)length));
}

/* A bin that can hold only one value is named by it. */
static struct label label_of(const struct histogram *histogram, uint64_t bin, anyn_dtype dtype,
                             const anyn_result *result)
{
    double low = histogram->edges[bin];
    double high = histogram->edges[bin + 1];
    bool is_last = bin + 1 == histogram->bins;
    double max = (double)(integer_value(result->max, dtype) - histogram->origin);
    bool is_closed = is_last && (is_float(dtype) || max >= high);
    bool is_one_integer = !is_float(dtype) && low == floor(low) && high - low == 1;
    struct label label;
    if (is_closed ? low == high : is_one_integer)
        sprintf(label.text, "%s",
                (histogram->origin != 0 ? edge_digits(histogram, bin)
                                        : grouped(float_digits(low, ANYN_F64)))
                    .text);
    else
        sprintf(label.text, "[%s, %s%c", edge_digits(histogram, bin).text,
                edge_digits(histogram, bin + 1).text, is_closed ? ']' : ')');
    return label;
}

/* A dot shows a count that is too small for a mark. */
static void write_bar(FILE *out, uint64_t count, uint64_t highest)
{
    if (count == 0)
        return;
    int marks = (int)(((uint128)count * BAR_COLUMNS + highest / 2) / highest);
    fputs(marks == 0 ? "  ." : "  ", out);
    for (int i = 0; i < marks; i++)
        fputc('#', out);
}

void histogram_write_text(FILE *out, const struct histogram *histogram, anyn_dtype dtype,
                          const anyn_result *result)
{
    uint64_t highest = 0;
    uint64_t label_columns = 0;
    for (uint64_t bin = 0; bin < histogram->bins; bin++) {
        highest = max_u64(highest, histogram->counts[bin]);
        label_columns =
            max_u64(label_columns, strlen(label_of(histogram, bin, dtype, result).text));
    }
    for (uint64_t bin = 0; bin < histogram->bins; bin++) {
        fprintf(out, "  %*s  %*s", (int)label_columns, label_of(histogram, bin, dtype, result).text,
                (int)strlen(count_text(highest).text), count_text(histogram->counts[bin]).text);
        write_bar(out, histogram->counts[bin], highest);
        fputc('\n', out);
    }
    uint64_t outside = count_outside(histogram, result);
    if (histogram->bins == 0)
        fputs("  With no finite values, there is no histogram.\n", out);
    else if (outside != 0)
        fprintf(out, "  %s outside these bins\n", count_text(outside).text);
}

/* ---- JSON ---------------------------------------------------------------------------------- */

void histogram_set_json(struct json *json, const struct histogram *histogram,
                        const anyn_result *result)
{
    if (!json_has(json, "histogram", histogram->bins != 0))
        return;
    json_open_record(json, "histogram");
    json_open_list(json, "edges");
    for (uint64_t i = 0; i <= histogram->bins; i++)
        json_append(json, histogram->origin != 0 ? json_integer(whole_edge(histogram, i))
                                                 : json_float(histogram->edges[i]));
    json_close(json);
    json_open_list(json, "counts");
    for (uint64_t bin = 0; bin < histogram->bins; bin++)
        json_append(json, json_integer(histogram->counts[bin]));
    json_close(json);
    json_set(json, "outside", json_integer(count_outside(histogram, result)));
    json_close(json);
}
