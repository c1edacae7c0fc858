#include "jobs/compare/pairs.h"

#include <math.h>

/* ---- Pairing ------------------------------------------------------------------------------- */

/* With numbers by their value, so that layer 2 comes before layer 10; and no name first. */
static int order_names(const char *a, const char *b)
{
    return a && b ? strverscmp(a, b) : (a != NULL) - (b != NULL);
}

static int order_by_name(const void *first, const void *second)
{
    const char *a = (*(struct array *const *)first)->name;
    const char *b = (*(struct array *const *)second)->name;
    return a && b ? strcmp(a, b) : order_names(a, b);
}

static bool is_text_column(const struct array *array)
{
    return array->not_numbers && !array->source;
}

static bool hold_one_kind(const struct array *a, const struct array *b)
{
    if (!a->not_numbers || !b->not_numbers)
        return !a->not_numbers && !b->not_numbers;
    /* A column's detail is only a sample of its content. */
    return order_names(a->not_numbers, b->not_numbers) == 0 &&
           a->fortran_order == b->fortran_order &&
           (is_text_column(a) || order_names(a->detail, b->detail) == 0);
}

static bool may_have_one_shape(const struct array *a, const struct array *b)
{
    if (array_has_open_end(a) || array_has_open_end(b))
        return (array_has_open_end(a) || a->shape.axes == 1) &&
               (array_has_open_end(b) || b->shape.axes == 1);
    return shapes_equal(&a->shape, &b->shape);
}

static void add_pair(struct compare_report *report, struct array *a, struct array *b)
{
    struct pair *pair = &report->pairs[report->pair_count++];
    pair->arrays[0] = a;
    pair->arrays[1] = b;
    pair->was_compared = a && b && hold_one_kind(a, b) && may_have_one_shape(a, b);
}

/* Not where a pattern has left one of each file's many, and they have different names. */
static bool pair_directly(const struct array_file *a, const struct array_file *b)
{
    return a->array_count == 1 && b->array_count == 1 &&
           (!a->arrays->name || !b->arrays->name || !a->unwanted_count || !b->unwanted_count);
}

/* Files mostly list their arrays in one order, so `sorted` is filled only when they do not. */
static struct array *counterpart_in(const struct array_file *file, struct array *array,
                                    size_t likely, struct array **sorted)
{
    if (likely < file->array_count &&
        order_by_name(&array, &(struct array *){&file->arrays[likely]}) == 0)
        return &file->arrays[likely];
    if (!sorted[0]) {
        for (size_t i = 0; i < file->array_count; i++)
            sorted[i] = &file->arrays[i];
        qsort(sorted, file->array_count, sizeof(struct array *), order_by_name);
    }
    struct array **found =
        bsearch(&array, sorted, file->array_count, sizeof(struct array *), order_by_name);
    return found ? *found : NULL;
}

static void pair_by_name(struct compare_report *report, struct array **sorted, bool *is_paired)
{
    struct array_file *a = &report->files[0];
    struct array_file *b = &report->files[1];
    for (size_t i = 0; i < a->array_count; i++) {
        struct array *found = counterpart_in(b, &a->arrays[i], i, sorted);
        add_pair(report, &a->arrays[i], found);
        if (found)
            is_paired[found - b->arrays] = true;
    }
    for (size_t i = 0; i < b->array_count; i++)
        if (!is_paired[i])
            add_pair(report, NULL, &b->arrays[i]);
}

anyn_status pairs_make(struct compare_report *report)
{
    struct array_file *files = report->files;
    size_t most = files[0].array_count + files[1].array_count;
    report->pairs = calloc(most, sizeof *report->pairs);
    struct array **sorted = calloc(most, sizeof(struct array *));
    bool *is_paired = calloc(most, sizeof *is_paired);
    bool has_memory = report->pairs && sorted && is_paired;
    if (has_memory && pair_directly(&files[0], &files[1]))
        add_pair(report, files[0].arrays, files[1].arrays);
    else if (has_memory)
        pair_by_name(report, sorted, is_paired);
    free(sorted);
    free(is_paired);
    return has_memory ? ANYN_OK : out_of_memory();
}

/* ---- Judging ------------------------------------------------------------------------------- */

anyn_status pair_keep_figures(struct pair *pair, const anyn_report *report)
{
    pair->is_finished = true;
    pair->figures = (struct figures){
        .rtol = report->rtol,
        .atol = report->atol,
        .rmse = report->rmse,
        .count = report->count,
        .unequal = report->unequal,
        .mismatches = report->mismatches,
        .nonfinite_mismatches = report->nonfinite_mismatches,
        .matched_nans = report->matched_nans,
        .first = report->first,
        .first_nonfinite = report->first_nonfinite,
        .max_abs = report->max_abs,
        .max_rel = report->max_rel,
        .max_ulps = report->max_ulps,
    };
    if (report->mismatches == report->nonfinite_mismatches)
        return ANYN_OK;
    size_t bytes = pair_region_bytes(pair);
    pair->figures.region = malloc(bytes);
    if (!pair->figures.region)
        return out_of_memory();
    memcpy(pair->figures.region, report->region, bytes);
    return ANYN_OK;
}

anyn_status pair_keep_differing_fields(struct pair *pair)
{
    if (!pair->was_compared || !is_text_column(pair->arrays[0]) || pair->figures.mismatches == 0)
        return ANYN_OK;
    size_t start = 0;
    for (size_t at = 0; at < pair->figures.first.index; at++) {
        if (pair->arrays[0]->held[at] == '\0') {
            pair->field_row++;
            start = at + 1;
        }
    }
    for (int side = 0; side < SIDES; side++)
        pair->fields[side] = strdup(pair->arrays[side]->held + start);
    return pair->fields[0] && pair->fields[1] ? ANYN_OK : out_of_memory();
}

static enum verdict verdict_of(const struct pair *pair)
{
    const struct array *a = pair->arrays[0];
    const struct array *b = pair->arrays[1];
    if (!a || !b)
        return a ? ONLY_IN_A : ONLY_IN_B;
    if (!shapes_equal(&a->shape, &b->shape) || a->is_longer || b->is_longer)
        return SHAPES_DIFFER;
    if (!pair->was_compared || a->count != b->count || pair->figures.mismatches != 0)
        return DIFFERENT;
    return pair->figures.unequal != 0 ? CLOSE : EQUAL;
}

/* What cannot be measured comes before what can. */
static double severity(const struct pair *pair)
{
    if (!pair_has_figures(pair))
        return pair->verdict == DIFFERENT ? INFINITY : 0;
    return pair->figures.nonfinite_mismatches != 0 ? INFINITY : pair->figures.max_abs.error;
}

static int order_worst_first(const void *first, const void *second)
{
    const struct pair *a = *(const struct pair *const *)first;
    const struct pair *b = *(const struct pair *const *)second;
    if (a->verdict != b->verdict)
        return a->verdict < b->verdict ? -1 : 1;
    if (severity(a) != severity(b))
        return severity(a) > severity(b) ? -1 : 1;
    return order_names(pair_name(a), pair_name(b));
}

anyn_status pairs_judge(struct compare_report *report)
{
    report->worst_first = calloc(report->pair_count, sizeof(struct pair *));
    if (!report->worst_first)
        return out_of_memory();
    for (size_t i = 0; i < report->pair_count; i++) {
        struct pair *pair = &report->pairs[i];
        pair->verdict = verdict_of(pair);
        pair->was_compared &= pair->verdict != SHAPES_DIFFER; /* a pipe proved too long or short */
        report->worst_first[i] = pair;
    }
    qsort(report->worst_first, report->pair_count, sizeof(struct pair *), order_worst_first);
    report->same = report->worst_first[0]->verdict >= CLOSE;
    return ANYN_OK;
}
