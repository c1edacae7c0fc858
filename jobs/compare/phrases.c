#include "jobs/compare/phrases.h"

#include "jobs/shared/names.h"

#include <inttypes.h>
#include <math.h>

const char *const verdict_words[VERDICTS] = {
    [SHAPES_DIFFER] = "other shape", [DIFFERENT] = "different", [ONLY_IN_A] = "only in a",
    [ONLY_IN_B] = "only in b",       [CLOSE] = "close",         [EQUAL] = "equal",
};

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

void write_type_and_shape(FILE *out, const struct pair *pair, char between)
{
    const struct array *a = pair->arrays[pair->verdict == ONLY_IN_B];
    const struct array *b = pair->arrays[pair->verdict != ONLY_IN_A];
    fputs(type_name(a), out);
    if (strcmp(type_name(a), type_name(b)) != 0)
        fprintf(out, " vs %s", type_name(b));
    fputc(between, out);
    fputs(extent_text(a).text, out);
    if (pair->verdict == SHAPES_DIFFER)
        fprintf(out, " vs %s", extent_text(b).text);
}

bool types_differ(const struct pair *pair)
{
    return pair->arrays[0]->dtype != pair->arrays[1]->dtype;
}

const char *complex_sides(const struct pair *pair)
{
    bool in_a = pair->arrays[0]->is_complex;
    if (in_a == pair->arrays[1]->is_complex)
        return in_a ? "" : NULL;
    return in_a ? " in a only" : " in b only";
}

bool is_nan_on(const struct pair *pair, int side, anyn_value value)
{
    return is_float(pair->arrays[side]->dtype) && isnan(value.f);
}

const char *zero_error_caveat(const struct pair *pair)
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

struct digits value_text(const struct pair *pair, int side, anyn_value value)
{
    anyn_dtype dtype = pair->arrays[side]->dtype;
    return grouped(
        element_digits(value, is_float(dtype) && types_differ(pair) ? common_float(pair) : dtype));
}

struct digits largest_error_text(const struct pair *pair)
{
    const anyn_error *largest = &pair->figures.max_abs;
    if (pair_is_of_integers(pair))
        return grouped(integer_digits(int128_of(largest->exact)));
    if (common_float(pair) == ANYN_F32 && isfinite((float)largest->error))
        return grouped(float_digits((float)largest->error, ANYN_F32));
    return grouped(float_digits(largest->error, ANYN_F64));
}

struct shape_text place_text(const struct pair *pair, uint64_t index)
{
    struct shape coordinates = shape_locate(&pair->arrays[0]->shape, index);
    return shape_text(&coordinates);
}

static void write_content(FILE *out, const struct array *array)
{
    write_printable(out, array->not_numbers ? array_content(array).text : "numbers");
}

void write_contents(FILE *out, const struct pair *pair)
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

bool has_other_content(const struct pair *pair)
{
    return (pair->arrays[0] && pair->arrays[0]->not_numbers) ||
           (pair->arrays[1] && pair->arrays[1]->not_numbers);
}

bool nans_differ_in_bits(const struct compare_report *report, const struct pair *pair)
{
    const anyn_pair *first = &pair->figures.first_nonfinite;
    return report->rule.bitwise && !report->rule.nan_differs &&
           pair->figures.nonfinite_mismatches != 0 && is_nan_on(pair, 0, first->a) &&
           is_nan_on(pair, 1, first->b);
}
