#include "jobs/bench/bench.h"
#include "jobs/devices/devices.h"
#include "jobs/shared/digits.h"

#include <math.h>

static struct digits gigabytes_text(double bytes)
{
    struct digits text;
    (void)snprintf(text.text, sizeof text.text, "%.1f", bytes / 1e9);
    return grouped(text);
}

void bench_write_text(FILE *out, const struct bench_report *report)
{
    (void)fprintf(out, "%-8s%s\n", device_name(report->device).text, report->description);
    (void)fprintf(out, "  read ceiling  %s GB/s, over %s bytes%s\n  %-8s",
                  gigabytes_text(report->ceiling).text, count_text(report->bytes).text,
                  report->is_cached ? ": so few measure the cache, not the memory" : "", "");
    for (int type = 0; type < BENCH_TYPES; type++)
        (void)fprintf(out, "%8s", anyn_dtype_name(report->dtypes[type]));
    for (const struct bench_row *row = report->rows; row < report->rows + report->row_count;
         row++) {
        (void)fprintf(out, "\n  %-8s", row->operation);
        for (int type = 0; type < BENCH_TYPES; type++) {
            if (row->speeds[type] == 0)
                (void)fprintf(out, "%8s", "-");
            else
                (void)fprintf(out, "%7.1f%%", 100 * row->speeds[type] / report->ceiling);
        }
    }
    (void)fprintf(out, "\n  primes    counted to 1e12 in %.2f ms\n",
                  1e3 * report->prime_count_seconds);
}

json_object *bench_json(const struct bench_report *report)
{
    json_object *results = json_list();
    for (const struct bench_row *row = report->rows; row < report->rows + report->row_count;
         row++) {
        for (int type = 0; type < BENCH_TYPES; type++) {
            if (row->speeds[type] == 0)
                continue;
            json_object *result = json_record();
            json_set(result, "operation", json_text(row->operation));
            json_set(result, "dtype", json_text(anyn_dtype_name(report->dtypes[type])));
            json_set(result, "bytes_per_second", json_float(round(row->speeds[type])));
            json_set(result, "share", json_float(row->speeds[type] / report->ceiling));
            json_append(results, result);
        }
    }
    json_object *object = json_record();
    json_set(object, "device", json_text(device_name(report->device).text));
    json_set(object, "description", json_text(report->description));
    json_set(object, "bytes", json_integer(report->bytes));
    json_set(object, "cached", json_flag(report->is_cached));
    json_set(object, "ceiling", json_float(round(report->ceiling)));
    json_set(object, "results", results);
    json_set(object, "prime_count_seconds", json_float(report->prime_count_seconds));
    return object;
}
