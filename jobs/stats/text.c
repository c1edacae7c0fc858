#include "jobs/stats/stats.h"

#include "core/dtype.h"
#include "core/plural.h"
#include "jobs/devices/devices.h"
#include "jobs/shared/digits.h"
#include "jobs/shared/grid.h"
#include "jobs/shared/lines.h"
#include "jobs/shared/names.h"

static struct digits sum_digits(const struct array *array, const anyn_result *result)
{
    return is_float(array->dtype) ? float_digits(result->sum, ANYN_F64)
                                  : integer_digits(int128_of(result->sum_integer));
}

/* ---- Text for one array -------------------------------------------------------------------- */

static void write_place(FILE *out, const struct array *array, uint64_t index)
{
    if (array->shape.axes > 1) {
        struct shape coordinates = shape_locate(&array->shape, index);
        fprintf(out, "%s, ", shape_text(&coordinates).text);
    }
    fprintf(out, "index %s\n", count_text(index).text);
}

/* A space stands in for a plus sign, so that the first digits line up. */
static void write_figure(FILE *out, const char *label, struct digits value)
{
    fprintf(out, "  %-6s%s%s", label, value.text[0] == '-' ? "" : " ", grouped(value).text);
}

static void write_line(FILE *out, const char *label, struct digits value)
{
    write_figure(out, label, value);
    fputc('\n', out);
}

static void write_extremes(FILE *out, const struct array *array, const anyn_result *result)
{
    struct digits values[] = {element_digits(result->min, array->dtype),
                              element_digits(result->max, array->dtype)};
    int widths[2];
    for (int i = 0; i < 2; i++)
        widths[i] = (int)strlen(grouped(values[i]).text) - (values[i].text[0] == '-');
    for (int i = 0; i < 2; i++) {
        write_figure(out, i == 0 ? "min" : "max", values[i]);
        fprintf(out, "%*s   at ", (int)max_u64(widths[0], widths[1]) - widths[i], "");
        write_place(out, array, i == 0 ? result->argmin : result->argmax);
    }
}

static void write_figures(FILE *out, const struct array *array, const anyn_result *result)
{
    if (has_values(result))
        write_extremes(out, array, result);
    write_line(out, "sum", sum_digits(array, result));
    if (has_values(result)) {
        write_line(out, "mean", float_digits(result->mean, ANYN_F64));
        write_line(out, "std", float_digits(result->std, ANYN_F64));
    }
    if (result->inf_count != 0)
        write_line(out, "infs", integer_digits(result->inf_count));
    if (result->nan_count != 0) {
        write_figure(out, "NaNs", integer_digits(result->nan_count));
        fputs(", skipped; the first is at ", out);
        write_place(out, array, result->first_nan);
    }
    if (!has_values(result))
        fputs("  With no values, there is no min, max, mean or std.\n", out);
}

static void write_array(FILE *out, const struct file_stats *stats, size_t number, int device)
{
    const struct array *array = &stats->file.arrays[number];
    write_printable(out, input_name(stats->path));
    if (array->name) {
        fputs(": ", out);
        write_printable(out, array->name);
    }
    if (array->not_numbers) {
        fputs("   skipped: ", out);
        write_printable(out, array_content(array).text);
        fputc('\n', out);
        return;
    }
    fprintf(out, "   %s %s   %s element%s   on %s\n", anyn_dtype_name(array->dtype),
            shape_text(&array->shape).text, count_text(array->count).text, plural(array->count),
            device_name(device).text);
    if (array->is_complex)
        fputs("  Complex numbers, read with a last axis of (real, imaginary).\n", out);
    if (stats->alongs)
        along_write_text(out, &stats->alongs[number]);
    else
        write_figures(out, array, &stats->results[number]);
}

/* ---- Text for several, a line each --------------------------------------------------------- */

static void write_remarks(FILE *grid, const struct array *array, const anyn_result *result)
{
    const char *lead = "\t";
    if (result->nan_count != 0) {
        fprintf(grid, "%s%s NaN skipped", lead, count_text(result->nan_count).text);
        lead = ", ";
    }
    if (result->inf_count != 0) {
        fprintf(grid, "%s%s inf", lead, count_text(result->inf_count).text);
        lead = ", ";
    }
    if (array->is_complex)
        fprintf(grid, "%scomplex: the last axis is (real, imaginary)", lead);
}

static void write_row(FILE *grid, const void *context, uint64_t number)
{
    const struct file_stats *stats = context;
    const struct array *array = &stats->file.arrays[number];
    const anyn_result *result = &stats->results[number];
    fputs("  ", grid);
    write_array_name(grid, array->name);
    if (array->not_numbers) {
        fputs("\tskipped: ", grid);
        write_printable(grid, array_content(array).text);
    } else {
        bool exist = has_values(result);
        fprintf(grid, "\t%s\t%s", anyn_dtype_name(array->dtype), shape_text(&array->shape).text);
        grid_write_number(grid, exist, element_digits(result->min, array->dtype));
        grid_write_number(grid, exist, element_digits(result->max, array->dtype));
        grid_write_number(grid, true, sum_digits(array, result));
        grid_write_number(grid, exist, float_digits(result->mean, ANYN_F64));
        grid_write_number(grid, exist, float_digits(result->std, ANYN_F64));
        write_remarks(grid, array, result);
    }
    fputc('\n', grid);
}

static void write_arrays(FILE *out, const struct file_stats *stats, int device)
{
    write_printable(out, input_name(stats->path));
    fprintf(out, "   %s arrays   on %s\n", count_text(stats->file.array_count).text,
            device_name(device).text);
    struct grid grid;
    FILE *cells = grid_start(&grid, out);
    fputs("  name\ttype\tshape\t min\t max\t sum\t mean\t std\n", cells);
    write_lines(cells, stats->file.array_count, write_row, stats);
    grid_finish(&grid);
}

static void write_histograms(FILE *out, const struct file_stats *stats)
{
    for (size_t i = 0; stats->histograms && i < stats->file.array_count && !ferror(out); i++) {
        const struct array *array = &stats->file.arrays[i];
        if (array->not_numbers)
            continue;
        fputc('\n', out);
        if (stats->file.array_count != 1) {
            fputs("  ", out);
            write_array_name(out, array->name);
            fputs(":\n", out);
        }
        histogram_write_text(out, &stats->histograms[i], array->dtype, &stats->results[i]);
    }
}

void stats_write_text(FILE *out, const struct stats_report *report)
{
    for (size_t i = 0; i < report->file_count; i++) {
        if (i != 0)
            fputc('\n', out);
        size_t arrays = report->files[i].file.array_count;
        bool apart = arrays == 1 || report->files[i].alongs;
        for (size_t number = 0; apart && number < arrays && !ferror(out); number++) {
            fputs(number != 0 ? "\n" : "", out);
            write_array(out, &report->files[i], number, report->device);
        }
        if (!apart)
            write_arrays(out, &report->files[i], report->device);
        write_histograms(out, &report->files[i]);
    }
}
