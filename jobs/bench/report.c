#include "jobs/bench/bench.h"
#include "jobs/devices/devices.h"
#include "jobs/shared/digits.h"
#include "jobs/shared/json.h"

#include <math.h>

static struct digits gigabytes_text(double bytes)
{
    struct digits text;
    snprintf(text.text, sizeof text.text, "%.1f", bytes / 1e9);
    return grouped(text);
}

void bench_write_text(FILE *out, const struct bench_report *report)
{
    fprintf(out, "%-8s%s\n", device_name(report->device).text, report->description);
    fprintf(out, "  read ceiling  %s GB/s, over %s bytes%s\n  %-8s",
            gigabytes_text(report->ceiling).text, count_text(report->bytes).text,
            report->is_cached ? ": so few measure the cache, not the memory" : "", "");
    for (int type = 0; type < BENCH_TYPES; type++)
        fprintf(out, "%8s", anyn_dtype_name(report->dtypes[type]));
    for (const struct bench_row *row = report->rows; row < report->rows + report->row_count;
         row++) {
        fprintf(out, "\n  %-8s", row->operation);
        for (int type = 0; type < BENCH_TYPES; type++) {
            if (row->speeds[type] == 0)
                fprintf(out, "%8s", "-");
            else
                fprintf(out, "%7.1f%%", 100 * row->speeds[type] / report->ceiling);
        }
    }
    fprintf(out, "\n  primes    counted to 1e12 in %.2f ms\n", 1e3 * report->prime_count_seconds);
}

static void set_results(struct json *json, const struct bench_report *report)
{
    json_open_list(json, "results");
    for (const struct bench_row *row = report->rows; row < report->rows + report->row_count;
         row++) {
        for (int type = 0; type < BENCH_TYPES; type++) {
            if (row->speeds[type] == 0)
                continue;
            json_open_record(json, NULL);
            json_set(json, "operation", json_text(row->operation));
            json_set(json, "dtype", json_text(anyn_dtype_name(report->dtypes[type])));
            json_set(json, "bytes_per_second", json_float(round(row->speeds[type])));
            json_set(json, "share", json_float(row->speeds[type] / report->ceiling));
            json_close(json);
        }
    }
    json_close(json);
}

void bench_write_json(FILE *out, const struct bench_report *reports, int count)
{
    struct json json;
    json_start(&json, out);
    json_open_list(&json, "devices");
    for (const struct bench_report *report = reports; report < reports + count; report++) {
        json_open_record(&json, NULL);
        json_set(&json, "device", json_text(device_name(report->device).text));
        json_set(&json, "description", json_text(report->description));
        json_set(&json, "bytes", json_integer(report->bytes));
        json_set(&json, "cached", json_flag(report->is_cached));
        json_set(&json, "ceiling", json_float(round(report->ceiling)));
        set_results(&json, report);
        json_set(&json, "prime_count_seconds", json_float(report->prime_count_seconds));
        json_close(&json);
    }
    json_finish(&json);
}
