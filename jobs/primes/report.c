#include "jobs/devices/devices.h"
#include "jobs/primes/primes.h"
#include "jobs/shared/digits.h"
#include "jobs/shared/grid.h"
#include "jobs/shared/json.h"
#include "jobs/shared/names.h"

static void start_with_count(struct json *json, FILE *out, anyn_primes found)
{
    json_start(json, out);
    json_set(json, "device", json_text(device_name(found.device).text));
    json_set(json, "count", json_integer(found.count));
}

void primes_write_count(FILE *out, bool as_json, anyn_primes found)
{
    if (!as_json) {
        fprintf(out, "%s\n", integer_digits(found.count).text);
        return;
    }
    struct json json;
    start_with_count(&json, out, found);
    json_finish(&json);
}

void primes_write_nth(FILE *out, bool as_json, uint64_t prime, anyn_primes found)
{
    if (!as_json) {
        fprintf(out, "%s\n", integer_digits(prime).text);
        return;
    }
    struct json json;
    start_with_count(&json, out, found);
    json_set(&json, "prime", json_integer(prime));
    json_finish(&json);
}

void verdicts_write_text(FILE *out, const struct verdicts *verdicts)
{
    uint64_t largest = 0;
    for (size_t i = 0; i < verdicts->count; i++)
        largest = max_u64(largest, verdicts->numbers[i]);
    int width = (int)strlen(integer_digits(largest).text);
    for (size_t i = 0; i < verdicts->count; i++)
        fprintf(out, "%*s is %s\n", width, integer_digits(verdicts->numbers[i]).text,
                verdicts->flags[i] ? "prime" : "not prime");
}

void verdicts_write_json(FILE *out, const struct verdicts *verdicts)
{
    struct json json;
    start_with_count(&json, out, verdicts->found);
    json_open_list(&json, "numbers");
    for (size_t i = 0; i < verdicts->count; i++)
        json_append(&json, json_integer(verdicts->numbers[i]));
    json_close(&json);
    json_open_list(&json, "is_prime");
    for (size_t i = 0; i < verdicts->count; i++)
        json_append(&json, json_integer(verdicts->flags[i]));
    json_finish(&json);
}

struct totals {
    uint64_t primes, tested;
};

static struct totals totals_of(const struct file_primes *report)
{
    struct totals totals = {0};
    for (size_t i = 0; i < report->file.array_count; i++) {
        totals.primes += report->counts[i];
        totals.tested += report->file.arrays[i].not_numbers ? 0 : report->file.arrays[i].count;
    }
    return totals;
}

static void write_arrays(FILE *out, const struct file_primes *report)
{
    struct grid grid;
    FILE *cells = grid_start(&grid, out);
    fputs("  name\ttype\tshape\tprimes\n", cells);
    for (size_t i = 0; i < report->file.array_count; i++) {
        const struct array *array = &report->file.arrays[i];
        fputs("  ", cells);
        write_array_name(cells, array->name);
        if (array->not_numbers) {
            fputs("\tskipped: ", cells);
            write_printable(cells, array_content(array).text);
            fputc('\n', cells);
        } else {
            fprintf(cells, "\t%s\t%s\t%s\n", anyn_dtype_name(array->dtype),
                    shape_text(&array->shape).text, count_text(report->counts[i]).text);
        }
    }
    grid_finish(&grid);
}

void file_primes_write_text(FILE *out, const struct file_primes *report)
{
    struct totals totals = totals_of(report);
    write_printable(out, input_name(report->path));
    fprintf(out, "   %s of %s %s prime   on %s\n", count_text(totals.primes).text,
            count_text(totals.tested).text, totals.primes == 1 ? "is" : "are",
            device_name(report->device).text);
    if (report->file.array_count > 1)
        write_arrays(out, report);
}

static void set_entries(struct json *json, const struct file_primes *report, bool of_numbers)
{
    json_open_list(json, of_numbers ? "arrays" : "skipped");
    for (size_t i = 0; i < report->file.array_count; i++) {
        const struct array *array = &report->file.arrays[i];
        if (of_numbers == (array->not_numbers != NULL))
            continue;
        json_open_record(json, NULL);
        json_set(json, "name", json_text(array->name));
        if (of_numbers) {
            json_set(json, "dtype", json_text(anyn_dtype_name(array->dtype)));
            json_set(json, "shape", json_shape(&array->shape));
            json_set(json, "count", json_integer(report->counts[i]));
        } else {
            json_set(json, "why", json_text(array_content(array).text));
        }
        json_close(json);
    }
    json_close(json);
}

void file_primes_write_json(FILE *out, const struct file_primes *report)
{
    struct totals totals = totals_of(report);
    struct json json;
    start_with_count(&json, out, (anyn_primes){.count = totals.primes, .device = report->device});
    json_set(&json, "tested", json_integer(totals.tested));
    set_entries(&json, report, true);
    set_entries(&json, report, false);
    json_finish(&json);
}
