#include "jobs/stats/along.h"

#include "core/plural.h"
#include "core/rounding.h"
#include "jobs/shared/digits.h"
#include "jobs/shared/grid.h"
#include "jobs/shared/lines.h"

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

static void write_row(FILE *cells, const void *context, uint64_t line)
{
    const struct along *along = context;
    struct shape place = shape_locate(&along->kept, line);
    fputs("\n  ", cells);
    fputs(shape_text(&place).text, cells);
    for (int figure = 0; figure < ALONG_FIGURES; figure++) {
        anyn_value value;
        bool exists = find_value(&value, along, figure, line);
        grid_write_number(cells, exists, element_digits(value, along->dtypes[figure]));
    }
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
    write_lines(cells, along->lines, write_row, along);
    fputc('\n', cells);
    grid_finish(&grid);
}

struct column {
    const struct along *along;
    enum along_figure figure;
};

static void append_value(struct json *json, const void *context, uint64_t line)
{
    const struct column *column = context;
    anyn_value value;
    bool exists = find_value(&value, column->along, column->figure, line);
    json_append(json, json_if(exists, json_element(value, column->along->dtypes[column->figure])));
}

void along_set_json(struct json *json, const struct along *along)
{
    json_set(json, "axes", json_shape(&along->axes));
    json_set(json, "lines_shape", json_shape(&along->kept));
    for (int figure = 0; figure < ALONG_FIGURES; figure++) {
        json_open_list(json, names[figure]);
        json_append_each(json, along->lines, append_value, &(struct column){along, figure});
        json_close(json);
    }
}
