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

static void set_numbers(struct json *json, const struct file_stats *stats, size_t number)
{
    const struct array *array = &stats->file.arrays[number];
    json_set(json, "dtype", json_text(anyn_dtype_name(array->dtype)));
    json_set(json, "shape", json_shape(&array->shape));
    json_set(json, "complex", json_flag(array->is_complex));
    if (stats->alongs)
        along_set_json(json, &stats->alongs[number]);
    else
        set_figures(json, &stats->results[number], array->dtype);
    if (stats->histograms)
        histogram_set_json(json, &stats->histograms[number], &stats->results[number]);
}

static void set_entries(struct json *json, const struct stats_report *report, bool of_numbers)
{
    json_open_list(json, of_numbers ? "arrays" : "skipped");
    for (size_t file = 0; file < report->file_count; file++) {
        const struct file_stats *stats = &report->files[file];
        for (size_t i = 0; i < stats->file.array_count && !ferror(json->out); i++) {
            const struct array *array = &stats->file.arrays[i];
            if (of_numbers == (array->not_numbers != NULL))
                continue;
            json_open_record(json, NULL);
            json_set(json, "file", json_text(stats->path));
            json_set(json, "name", json_text(array->name));
            if (of_numbers)
                set_numbers(json, stats, i);
            else
                json_set(json, "why", json_text(array_content(array).text));
            json_close(json);
        }
    }
    json_close(json);
}

void stats_write_json(FILE *out, const struct stats_report *report)
{
    struct json json;
    json_start(&json, out);
    json_set(&json, "device", json_text(device_name(report->device).text));
    set_entries(&json, report, true);
    set_entries(&json, report, false);
    json_finish(&json);
}
