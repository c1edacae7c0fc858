#include "jobs/compare/phrases.h"
#include "jobs/compare/text.h"
#include "jobs/shared/grid.h"

#include <inttypes.h>

enum { ROUGH_DIGITS = 3 }; /* for ratios and means, whose size is all that matters */

static void write_label(FILE *out, const char *label)
{
    fprintf(out, "  %-13s", label);
}

static void write_share(FILE *out, uint64_t part, uint64_t whole)
{
    fprintf(out, "%s of %s (%s%%)", count_text(part).text, count_text(whole).text,
            percent_digits(part, whole).text);
}

static void write_matching(FILE *out, const struct pair *pair)
{
    const struct figures *figures = &pair->figures;
    write_label(out, "matching");
    write_share(out, figures->count - figures->mismatches, figures->count);
    if (figures->unequal != figures->mismatches)
        fprintf(out, ", %s of them equal", count_text(figures->count - figures->unequal).text);
    fputc('\n', out);
    if (!pair_has_pixels(pair))
        return;
    write_label(out, "pixels");
    write_share(out, pair_pixel_count(pair) - pair->pixel_mismatches, pair_pixel_count(pair));
    if (pair->pixel_mismatches == 0)
        fputs(" match\n", out);
    else
        fprintf(out, " match; %s do%s not\n", count_text(pair->pixel_mismatches).text,
                pair->pixel_mismatches == 1 ? "es" : "");
}

static void write_region(FILE *out, const struct pair *pair, uint64_t mismatches)
{
    fputs(mismatches == 1 ? ", at [" : ", all within [", out);
    for (int axis = 0; axis < pair->arrays[0]->shape.axes; axis++) {
        const uint64_t *bounds = pair->figures.region[axis];
        fprintf(out, "%s%" PRIu64, axis ? ", " : "", bounds[0]);
        if (bounds[1] != bounds[0])
            fprintf(out, "..%" PRIu64, bounds[1]);
    }
    fputc(']', out);
}

static void write_nonfinite(FILE *out, const struct pair *pair)
{
    const anyn_pair *first = &pair->figures.first_nonfinite;
    uint64_t count = pair->figures.nonfinite_mismatches;
    bool has_nan = is_nan_on(pair, 0, first->a) || is_nan_on(pair, 1, first->b);
    if (count == 1)
        fputs(has_nan ? "1 NaN, at " : "1 infinite, at ", out);
    else
        fprintf(out, "%s NaN or infinite, the first at ", count_text(count).text);
    fputs(place_text(pair, first->index).text, out);
}

static void write_mismatches(FILE *out, const struct pair *pair)
{
    const struct figures *figures = &pair->figures;
    uint64_t finite = figures->mismatches - figures->nonfinite_mismatches;
    bool has_both = finite != 0 && figures->nonfinite_mismatches != 0;
    write_label(out, "mismatches");
    if (has_both)
        fprintf(out, "%s: ", count_text(figures->mismatches).text);
    if (finite != 0) {
        fprintf(out, "%s%s", count_text(finite).text, has_both ? " finite" : "");
        write_region(out, pair, finite);
    }
    fputs(has_both ? "; " : "", out);
    if (figures->nonfinite_mismatches != 0)
        write_nonfinite(out, pair);
    fputc('\n', out);
}

/* The spaces widen the grid's gaps to those of the headline. */
static void write_values(FILE *grid, const char *label, const struct pair *pair,
                         const anyn_pair *at)
{
    write_label(grid, label);
    fprintf(grid, "%s\t a %s\t b %s", place_text(pair, at->index).text,
            value_text(pair, 0, at->a).text, value_text(pair, 1, at->b).text);
}

static void write_errors(FILE *grid, const struct pair *pair)
{
    const struct figures *figures = &pair->figures;
    if (figures->max_abs.error == 0) {
        write_label(grid, "worst");
        if (figures->max_abs.at.index == ANYN_NO_INDEX)
            fputs("none: no pair is finite\n", grid);
        else
            fprintf(grid, "off by 0%s\n", zero_error_caveat(pair));
        return;
    }
    write_values(grid, "worst", pair, &figures->max_abs.at);
    fprintf(grid, "\t off by %s\n", largest_error_text(pair).text);
    if (figures->max_rel.error != 0 && !pair_has_pixels(pair)) {
        write_values(grid, "relative", pair, &figures->max_rel.at);
        fprintf(grid, "\t off by %s*|b|\n",
                grouped(rounded_digits(figures->max_rel.error, ROUGH_DIGITS)).text);
    }
    if (!pair_is_of_integers(pair)) {
        int128 ulps = int128_of(figures->max_ulps.exact);
        write_values(grid, "in ulps", pair, &figures->max_ulps.at);
        fprintf(grid, "\t off by %s ulp%s\n", grouped(integer_digits(ulps)).text,
                ulps == 1 ? "" : "s");
    }
    write_label(grid, "rmse");
    fprintf(grid, "%s\n", grouped(rounded_digits(figures->rmse, ROUGH_DIGITS)).text);
}

static void write_figures(FILE *out, const struct pair *pair)
{
    write_matching(out, pair);
    struct grid grid;
    FILE *cells = grid_start(&grid, out);
    if (pair->figures.mismatches != 0) {
        write_mismatches(cells, pair);
        write_values(cells, "first", pair, &pair->figures.first);
        fputc('\n', cells);
    }
    write_errors(cells, pair);
    grid_finish(&grid);
}

static void write_remarks(FILE *out, const struct compare_report *report, const struct pair *pair)
{
    uint64_t nans = pair->figures.matched_nans;
    if (pair->figures.count == 0)
        fputs("  Both are empty.\n", out);
    else if (nans == pair->figures.count)
        fputs("  Every element is NaN on both sides; --nan-differs makes those mismatches.\n", out);
    else if (nans != 0)
        fprintf(out, "  %s matching pair%s NaN on both sides.\n", count_text(nans).text,
                nans == 1 ? " is" : "s are");
    if (types_differ(pair))
        fprintf(out, "  The types differ, so exact values are compared%s.\n",
                report->rule.bitwise ? ", not bits" : "");
    if (nans_differ_in_bits(report, pair))
        fprintf(out, "  Both are NaN at %s, but their bits differ, which --bitwise counts.\n",
                place_text(pair, pair->figures.first_nonfinite.index).text);
    if (pair_has_pixels(pair) && pair->verdict != EQUAL)
        fputs("  Places are [y, x, channel].\n", out);
}

void compare_write_pair(FILE *out, const struct compare_report *report, const struct pair *pair)
{
    const struct array *a = pair->arrays[0];
    const struct array *b = pair->arrays[1];
    if (pair_has_figures(pair)) {
        if (pair->figures.count != 0)
            write_figures(out, pair);
        write_remarks(out, report, pair);
    } else if (!a || !b) {
        fprintf(out, "  It is %s.\n", verdict_words[pair->verdict]);
    } else if (has_other_content(pair)) {
        write_label(out, "not numbers");
        write_contents(out, pair);
        fputc('\n', out);
    } else {
        fprintf(out, "  The shapes differ%s, so no elements were compared.\n",
                a->count == b->count ? ", though not the counts" : "");
    }
    if (a && b && complex_sides(pair))
        fprintf(out, "  Complex numbers%s, read with a last axis of (real, imaginary).\n",
                complex_sides(pair));
}
