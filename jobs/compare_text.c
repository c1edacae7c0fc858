#include "jobs/compare.h"

#include "jobs/compare_hints.h"
#include "jobs/devices.h"
#include "jobs/digits.h"
#include "jobs/grid.h"
#include "jobs/names.h"

#include <inttypes.h>
#include <math.h>

enum { ROUGH_DIGITS = 3 }; /* for ratios and means, whose size is all that matters */

static const char *const verdict_words[VERDICTS] = {
    [SHAPES_DIFFER] = "other shape", [DIFFERENT] = "different", [ONLY_IN_A] = "only in a",
    [ONLY_IN_B] = "only in b",       [CLOSE] = "close",         [EQUAL] = "equal",
};

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* ---- What both forms say ------------------------------------------------------------------- */

static void write_name(FILE *out, const char *name)
{
    write_printable(out, name && *name ? name : "(no name)");
}

static const char *type_name(const struct array *array)
{
    return array->not_numbers ? "other" : anyn_dtype_name(array->dtype);
}

static struct shape_text extent_text(const struct array *array)
{
    struct shape_text out = shape_text(&array->shape);
    if (array->is_longer)
        snprintf(out.text, sizeof out.text, "[longer than %" PRIu64 "]", array->shape.extents[0]);
    return out;
}

/* What the sides have in common, or else both. */
static void write_type_and_shape(FILE *out, const struct pair *pair, char between)
{
    const struct array *a = pair->arrays[pair->arrays[0] ? 0 : 1];
    const struct array *b = pair->arrays[pair->arrays[1] ? 1 : 0];
    fputs(type_name(a), out);
    if (strcmp(type_name(a), type_name(b)) != 0)
        fprintf(out, " vs %s", type_name(b));
    fputc(between, out);
    fputs(extent_text(a).text, out);
    if (pair->verdict == SHAPES_DIFFER)
        fprintf(out, " vs %s", extent_text(b).text);
}

static bool types_differ(const struct pair *pair)
{
    return pair->arrays[0]->dtype != pair->arrays[1]->dtype;
}

/* What follows "complex" in a remark; or NULL if neither side is. */
static const char *complex_sides(const struct pair *pair)
{
    bool in_a = pair->arrays[0]->is_complex;
    if (in_a == pair->arrays[1]->is_complex)
        return in_a ? "" : NULL;
    return in_a ? " in a only" : " in b only";
}

static bool is_nan_on(const struct pair *pair, int side, anyn_value value)
{
    return is_float(pair->arrays[side]->dtype) && isnan(value.f);
}

/* For a largest error of 0, which would otherwise read as a match. */
static const char *zero_error_caveat(const struct pair *pair)
{
    return pair->figures.nonfinite_mismatches != 0 ? " among finite pairs" : "";
}

/* The narrower of f32 and f64 that holds every value of both types. */
static anyn_dtype common_float(const struct pair *pair)
{
    for (int side = 0; side < SIDES; side++)
        if (size_of(pair->arrays[side]->dtype) > 2 && pair->arrays[side]->dtype != ANYN_F32)
            return ANYN_F64;
    return ANYN_F32;
}

/* In their own types, an f16 and an f32 that differ could both be "0.1". */
static struct digits value_text(const struct pair *pair, int side, anyn_value value)
{
    anyn_dtype dtype = pair->arrays[side]->dtype;
    return grouped(
        element_digits(value, is_float(dtype) && types_differ(pair) ? common_float(pair) : dtype));
}

static struct digits largest_error_text(const struct pair *pair)
{
    const anyn_error *largest = &pair->figures.max_abs;
    if (pair_is_of_integers(pair))
        return grouped(integer_digits(int128_of(largest->exact)));
    if (common_float(pair) == ANYN_F32 && isfinite((float)largest->error))
        return grouped(float_digits((float)largest->error, ANYN_F32));
    return grouped(float_digits(largest->error, ANYN_F64));
}

static struct shape_text place_text(const struct pair *pair, uint64_t index)
{
    struct shape coordinates = shape_locate(&pair->arrays[0]->shape, index);
    return shape_text(&coordinates);
}

static void write_content(FILE *out, const struct array *array)
{
    write_printable(out, array->not_numbers ? array_content(array).text : "numbers");
}

/* For a pair of which a side is not numbers. */
static void write_contents(FILE *out, const struct pair *pair)
{
    const struct array *a = pair->arrays[0];
    const struct array *b = pair->arrays[1];
    if (pair->fields[0]) {
        fprintf(out, "%s, first differing at [%" PRIu64 "]: a ", a->not_numbers, pair->field_row);
        write_quoted(out, pair->fields[0]);
        fputs(", b ", out);
        write_quoted(out, pair->fields[1]);
        return;
    }
    if (pair->verdict == SHAPES_DIFFER && a->not_numbers && b->not_numbers &&
        strcmp(a->not_numbers, b->not_numbers) == 0) {
        fprintf(out, "%s, not compared since the %s differ", a->not_numbers,
                a->shape.axes == 1 && b->shape.axes == 1 ? "lengths" : "shapes");
        return;
    }
    write_content(out, a ? a : b);
    if (pair->was_compared) {
        fputs(pair->verdict == EQUAL ? ": the bytes are identical" : ": the bytes differ", out);
    } else if (a && b) {
        fputs(" in a, and ", out);
        write_content(out, b);
        fputs(a->fortran_order == b->fortran_order ? " in b" : " in b, in another order", out);
    }
}

static bool has_other_content(const struct pair *pair)
{
    return (pair->arrays[0] && pair->arrays[0]->not_numbers) ||
           (pair->arrays[1] && pair->arrays[1]->not_numbers);
}

static void write_tolerance(FILE *out, const struct figures *figures)
{
    fputs("|a-b| <= ", out);
    if (figures->atol != 0)
        fprintf(out, "%s%s", float_digits(figures->atol, ANYN_F64).text,
                figures->rtol != 0 ? " + " : "");
    if (figures->rtol != 0)
        fprintf(out, "%s*|b|", float_digits(figures->rtol, ANYN_F64).text);
}

static void write_rule(FILE *out, const struct compare_report *report)
{
    const struct compare_rule *rule = &report->rule;
    const struct figures *applied = NULL;
    bool varies = false;
    for (const struct pair *pair = report->pairs; pair < report->pairs + report->pair_count; pair++)
        if (pair_has_figures(pair)) {
            varies |= applied && applied->rtol != pair->figures.rtol;
            applied = &pair->figures;
        }
    if (!applied)
        return;
    bool has_tolerance = varies || applied->rtol != 0 || applied->atol != 0;
    fputs("   rule: ", out);
    if (varies)
        fputs("each type's auto tolerance", out);
    else if (has_tolerance)
        write_tolerance(out, applied);
    if (rule->ulps != 0)
        fprintf(out, "%swithin %s ulp%s", has_tolerance ? ", or " : "", count_text(rule->ulps).text,
                plural(rule->ulps));
    else if (!has_tolerance)
        fputs(rule->bitwise ? "bitwise" : "exact", out);
    if (rule->nan_differs)
        fputs("; no NaN matches", out);
}

/* ---- One pair, in full --------------------------------------------------------------------- */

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

/* Whether the first mismatch that is not finite would have matched but for --bitwise. */
static bool nans_differ_in_bits(const struct compare_report *report, const struct pair *pair)
{
    const anyn_pair *first = &pair->figures.first_nonfinite;
    return report->rule.bitwise && !report->rule.nan_differs &&
           pair->figures.nonfinite_mismatches != 0 && is_nan_on(pair, 0, first->a) &&
           is_nan_on(pair, 1, first->b);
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

static void write_pair(FILE *out, const struct compare_report *report, const struct pair *pair)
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

static void write_subject(FILE *out, const struct pair *pair)
{
    const char *name = pair_name(pair);
    if (name) {
        write_name(out, name);
        if (pair->arrays[1] && pair->arrays[1]->name && strcmp(name, pair->arrays[1]->name) != 0) {
            fputs(" vs ", out);
            write_name(out, pair->arrays[1]->name);
        }
        fputs("   ", out);
    }
    write_type_and_shape(out, pair, ' ');
}

/* ---- Several, a line each ------------------------------------------------------------------ */

static void write_totals(FILE *out, const struct compare_report *report)
{
    size_t counts[VERDICTS] = {0};
    for (size_t i = 0; i < report->pair_count; i++)
        counts[report->pairs[i].verdict]++;
    fprintf(out, "%s arrays", count_text(report->pair_count).text);
    const char *lead = ": ";
    for (int verdict = 0; verdict < VERDICTS; verdict++) {
        if (counts[verdict] == 0)
            continue;
        fprintf(out, "%s%s %s", lead, count_text(counts[verdict]).text, verdict_words[verdict]);
        lead = ", ";
    }
}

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

static void write_rows(FILE *out, const struct compare_report *report)
{
    struct grid grid;
    FILE *cells = grid_start(&grid, out);
    fputs("  name\tstatus\ttype\tshape\tmismatches\tlargest error\t\n", cells);
    for (size_t i = 0; i < report->pair_count; i++) {
        const struct pair *pair = report->worst_first[i];
        fputs("  ", cells);
        write_name(cells, pair_name(pair));
        fprintf(cells, "\t%s\t", verdict_words[pair->verdict]);
        write_type_and_shape(cells, pair, '\t');
        fputc('\t', cells);
        if (pair_has_figures(pair))
            write_row_figures(cells, report, pair);
        else if (has_other_content(pair))
            write_contents(cells, pair);
        fputc('\n', cells);
    }
    grid_finish(&grid);
}

/* ---- The whole ----------------------------------------------------------------------------- */

static void write_picture(FILE *out, const struct compare_report *report)
{
    const struct picture *picture = &report->picture;
    if (picture->png.size == 0) {
        fputs("  No numbers were compared, so no picture was written.\n", out);
        return;
    }
    fputs("  Drawn in ", out);
    write_printable(out, report->picture_name);
    if (picture->down.step > 1 || picture->across.step > 1)
        fprintf(out, ", a dot for each %s x %s", count_text(picture->down.step).text,
                count_text(picture->across.step).text);
    if (picture->layers > 1)
        fprintf(out, ", with %s slices overlaid", count_text(picture->layers).text);
    fputs(".\n", out);
}

void compare_write_text(FILE *out, const struct compare_report *report)
{
    const struct pair *worst = report->worst_first[0];
    if (report->same)
        fputs(worst->verdict == EQUAL ? "EQUAL   " : "CLOSE   ", out);
    else
        fputs("DIFFERENT   ", out);
    if (report->pair_count == 1)
        write_subject(out, worst);
    else
        write_totals(out, report);
    write_rule(out, report);
    fprintf(out, "   on %s\n", device_name(report->device).text);
    if (report->pair_count == 1)
        write_pair(out, report, worst);
    else
        write_rows(out, report);
    compare_write_hints(out, report);
    if (report->picture_name)
        write_picture(out, report);
}
