#include "jobs/devices/devices.h"
#include "jobs/primes/primes.h"
#include "jobs/shared/digits.h"
#include "jobs/shared/grid.h"
#include "jobs/shared/names.h"

json_object *primes_count_json(anyn_primes found)
{
    json_object *root = json_record();
    json_set(root, "device", json_text(device_name(found.device).text));
    json_set(root, "count", json_integer(found.count));
    return root;
}

json_object *primes_nth_json(uint64_t prime, anyn_primes found)
{
    json_object *root = primes_count_json(found);
    json_set(root, "prime", json_integer(prime));
    return root;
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

json_object *verdicts_json(const struct verdicts *verdicts)
{
    json_object *numbers = json_list();
    json_object *flags = json_list();
    for (size_t i = 0; i < verdicts->count; i++) {
        json_append(numbers, json_integer(verdicts->numbers[i]));
        json_append(flags, json_integer(verdicts->flags[i]));
    }
    json_object *root = primes_count_json(verdicts->found);
    json_set(root, "numbers", numbers);
    json_set(root, "is_prime", flags);
    return root;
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

json_object *file_primes_json(const struct file_primes *report)
{
    json_object *tested = json_list();
    json_object *skipped = json_list();
    for (size_t i = 0; i < report->file.array_count; i++) {
        const struct array *array = &report->file.arrays[i];
        json_object *entry = json_record();
        json_append(array->not_numbers ? skipped : tested, entry);
        json_set(entry, "name", json_text(array->name));
        if (array->not_numbers) {
            json_set(entry, "why", json_text(array_content(array).text));
        } else {
            json_set(entry, "dtype", json_text(anyn_dtype_name(array->dtype)));
            json_set(entry, "shape", json_shape(&array->shape));
            json_set(entry, "count", json_integer(report->counts[i]));
        }
    }
    struct totals totals = totals_of(report);
    json_object *root =
        primes_count_json((anyn_primes){.count = totals.primes, .device = report->device});
    json_set(root, "tested", json_integer(totals.tested));
    json_set(root, "arrays", tested);
    json_set(root, "skipped", skipped);
    return root;
}
