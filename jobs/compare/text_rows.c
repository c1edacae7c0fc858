#include "jobs/compare/phrases.h"
#include "jobs/compare/text.h"
#include "jobs/shared/grid.h"
#include "jobs/shared/lines.h"
#include "jobs/shared/names.h"

/* `lead` is what must come before the row's next remark. */
static void write_count_remark(FILE *grid, const char **lead, uint64_t count, const char *what)
{
    if (count == 0)
        return;
    fprintf(grid, "%s%s %s", *lead, count_text(count).text, what);
    *lead = ", ";
}

static void write_row_figures(FILE *grid, const struct compare_report *report,
                              const struct pair *pair)
{
    const struct figures *figures = &pair->figures;
    fprintf(grid, "%s", count_text(figures->mismatches).text);
    if (figures->mismatches != 0)
        fprintf(grid, " (%s%%)", percent_digits(figures->mismatches, figures->count).text);
    bool has_finite_pair = figures->max_abs.at.index != ANYN_NO_INDEX;
    fprintf(grid, "\t%s", has_finite_pair ? largest_error_text(pair).text : "none");
    if (figures->max_abs.error != 0)
        fprintf(grid, " at %s", place_text(pair, figures->max_abs.at.index).text);
    else if (has_finite_pair)
        fputs(zero_error_caveat(pair), grid);

    fputc('\t', grid);
    const char *lead = "";
    write_count_remark(grid, &lead, figures->nonfinite_mismatches, "NaN or infinite");
    if (nans_differ_in_bits(report, pair))
        fputs(" (the first is NaN on both sides, with other bits)", grid);
    write_count_remark(grid, &lead, figures->matched_nans, "NaN on both sides");
    write_count_remark(grid, &lead, pair_has_pixels(pair) ? pair->pixel_mismatches : 0,
                       pair->pixel_mismatches == 1 ? "pixel" : "pixels");
    if (complex_sides(pair))
        fprintf(grid, "%scomplex%s: the last axis is (real, imaginary)", lead, complex_sides(pair));
}

static void write_row(FILE *grid, const void *context, uint64_t number)
{
    const struct compare_report *report = context;
    const struct pair *pair = report->worst_first[number];
    fputs("  ", grid);
    write_array_name(grid, pair_name(pair));
    fprintf(grid, "\t%s\t", verdict_words[pair->verdict]);
    write_type_and_shape(grid, pair, '\t');
    fputc('\t', grid);
    if (pair_has_figures(pair))
        write_row_figures(grid, report, pair);
    else if (has_other_content(pair))
        write_contents(grid, pair);
    fputc('\n', grid);
}

void compare_write_rows(FILE *out, const struct compare_report *report)
{
    struct grid grid;
    FILE *cells = grid_start(&grid, out);
    fputs("  name\tstatus\ttype\tshape\tmismatches\tlargest error\t\n", cells);
    write_lines(cells, report->pair_count, write_row, report);
    grid_finish(&grid);
}
