#include "jobs/stats/stats.h"

#include "jobs/devices/devices.h"
#include "jobs/shared/json.h"

static void set_figures(struct json *json, const anyn_result *result, anyn_dtype dtype)
{
    bool exist = has_values(result);
    json_set(json, "count", json_integer(result->count));
    json_set(json, "nan_count", json_integer(result->nan_count));
    json_set(json, "inf_count", json_integer(result->inf_count));
    json_set(json, "first_nan", json_index(result->first_nan));
    json_set(json, "min", json_if(exist, json_element(result->min, dtype)));
    json_set(json, "argmin", json_if(exist, json_index(result->argmin)));
    json_set(json, "max", json_if(exist, json_element(result->max, dtype)));
    json_set(json, "argmax", json_if(exist, json_index(result->argmax)));
    json_set(json, "sum",
             is_float(dtype) ? json_float(result->sum)
                             : json_integer(int128_of(result->sum_integer)));
    json_set(json, "mean", json_if(exist, json_float(result->mean)));
    json_set(json, "std", json_if(exist, json_float(result->std)));
}

static void open_entry(struct json *json, const struct file_stats *stats, const struct array *array)
{
    json_open_record(json, NULL);
    json_set(json, "file", json_text(stats->path));
    json_set(json, "name", json_text(array->name));
}

static void append_if_numbers(struct json *json, const void *context, uint64_t number)
{
    const struct file_stats *stats = context;
    const struct array *array = &stats->file.arrays[number];
    if (array->not_numbers)
        return;
    open_entry(json, stats, array);
    json_set(json, "dtype", json_text(anyn_dtype_name(array->dtype)));
    json_set(json, "shape", json_shape(&array->shape));
    json_set(json, "complex", json_flag(array->is_complex));
    if (stats->alongs)
        along_set_json(json, &stats->alongs[number]);
    else
        set_figures(json, &stats->results[number], array->dtype);
    if (stats->histograms)
        histogram_set_json(json, &stats->histograms[number], &stats->results[number]);
    json_close(json);
}

static void append_if_skipped(struct json *json, const void *context, uint64_t number)
{
    const struct file_stats *stats = context;
    const struct array *array = &stats->file.arrays[number];
    if (!array->not_numbers)
        return;
    open_entry(json, stats, array);
    json_set(json, "why", json_text(array_content(array).text));
    json_close(json);
}

static void set_entries(struct json *json, const char *key, const struct stats_report *report,
                        json_appender *append)
{
    json_open_list(json, key);
    for (size_t i = 0; i < report->file_count; i++)
        json_append_each(json, report->files[i].file.array_count, append, &report->files[i]);
    json_close(json);
}

void stats_write_json(FILE *out, const struct stats_report *report)
{
    struct json json;
    json_start(&json, out);
    json_set(&json, "device", json_text(device_name(report->device).text));
    set_entries(&json, "arrays", report, append_if_numbers);
    set_entries(&json, "skipped", report, append_if_skipped);
    json_finish(&json);
}
