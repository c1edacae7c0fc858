#include "jobs/stats/along.h"

#include "core/plural.h"
#include "core/rounding.h"
#include "jobs/shared/digits.h"
#include "jobs/shared/grid.h"

static const char *const names[ALONG_FIGURES] = {"min", "argmin", "max", "argmax",
                                                 "sum", "mean",   "std"};

static uint64_t bits_at(const struct along *along, enum along_figure figure, uint64_t line)
{
    return element_at(along->dtypes[figure], along->figures[figure], line);
}

/* Says whether the line has this figure. The min of nothing but NaNs is a NaN. */
static bool find_value(anyn_value *value, const struct along *along, enum along_figure figure,
                       uint64_t line)
{
    anyn_dtype dtype = along->dtypes[figure];
    uint64_t bits = bits_at(along, figure, line);
    *value = widen(dtype, bits);
    return figure == ALONG_SUM || (along->length != 0 && !is_nan(along->dtypes[ALONG_MIN],
                                                                 bits_at(along, ALONG_MIN, line)));
}

void along_write_text(FILE *out, const struct along *along)
{
    fprintf(out, "  %s line%s of %s along ax%cs", count_text(along->lines).text,
            plural(along->lines), count_text(along->length).text,
            along->axes.axes == 1 ? 'i' : 'e');
    for (int i = 0; i < along->axes.axes; i++)
        fprintf(out, "%s %d", i == 0 ? "" : ",", (int)along->axes.extents[i]);
    fputs(is_float(along->dtypes[ALONG_MIN]) ? ", with any NaNs skipped\n" : "\n", out);
    if (along->lines == 0)
        return;

    struct grid grid;
    FILE *cells = grid_start(&grid, out);
    fputs("  line", cells);
    for (int figure = 0; figure < ALONG_FIGURES; figure++)
        fprintf(cells, "\t %s", names[figure]);
    for (uint64_t line = 0; line < along->lines && !ferror(cells); line++) {
        struct shape place = shape_locate(&along->kept, line);
        fprintf(cells, "\n  %s", shape_text(&place).text);
        for (int figure = 0; figure < ALONG_FIGURES; figure++) {
            anyn_value value;
            bool exists = find_value(&value, along, figure, line);
            grid_write_number(cells, exists, element_digits(value, along->dtypes[figure]));
        }
    }
    fputc('\n', cells);
    grid_finish(&grid);
}

void along_write_json(struct json_writer *writer, json_object *entry, const struct along *along)
{
    json_set(entry, "axes", json_shape(&along->axes));
    json_set(entry, "lines_shape", json_shape(&along->kept));
    json_open(writer, NULL, '{');
    if (entry) {
        json_object_iter member;
        json_object_object_foreachC(entry, member)
            json_write(writer, member.key, json_object_get(member.val));
    }
    json_object_put(entry);
    for (int figure = 0; figure < ALONG_FIGURES; figure++) {
        json_open(writer, names[figure], '[');
        for (uint64_t line = 0; line < along->lines && !ferror(writer->out); line++) {
            anyn_value value;
            bool exists = find_value(&value, along, figure, line);
            json_write(writer, NULL, exists ? json_element(value, along->dtypes[figure]) : NULL);
        }
        json_close(writer, ']');
    }
    json_close(writer, '}');
}
