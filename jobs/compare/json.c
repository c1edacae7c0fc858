#include "jobs/compare/compare.h"

#include "jobs/devices/devices.h"
#include "jobs/shared/digits.h"

#include <math.h>

static const char *const statuses[VERDICTS] = {
    [SHAPES_DIFFER] = "shape", [DIFFERENT] = "different", [ONLY_IN_A] = "only_in_a",
    [ONLY_IN_B] = "only_in_b", [CLOSE] = "close",         [EQUAL] = "equal",
};

static json_object *json_side(const struct array *array)
{
    if (!array)
        return NULL;
    json_object *side = json_record();
    json_set(side, "name", json_text(array->name));
    json_set(side, "dtype", array->not_numbers ? NULL : json_text(anyn_dtype_name(array->dtype)));
    json_set(side, "shape", array->is_longer ? NULL : json_shape(&array->shape));
    json_set(side, "longer_than", array->is_longer ? json_integer(array->shape.extents[0]) : NULL);
    json_set(side, "complex", json_flag(array->is_complex));
    json_set(side, "not_numbers", array->not_numbers ? json_text(array_content(array).text) : NULL);
    return side;
}

static json_object *with_place(json_object *object, const struct pair *pair, const anyn_pair *at)
{
    json_set(object, "index", json_index(at->index));
    json_set(object, "a", json_element(at->a, pair->arrays[0]->dtype));
    json_set(object, "b", json_element(at->b, pair->arrays[1]->dtype));
    return object;
}

static json_object *json_error(const struct pair *pair, const anyn_error *error, bool is_integer)
{
    if (error->at.index == ANYN_NO_INDEX)
        return NULL;
    json_object *object = json_record();
    json_set(object, "error",
             is_integer ? json_integer(int128_of(error->exact)) : json_float(error->error));
    return with_place(object, pair, &error->at);
}

static json_object *json_region(const struct pair *pair)
{
    json_object *region = json_list();
    for (int axis = 0; axis < pair->arrays[0]->shape.axes; axis++) {
        json_object *bounds = json_list();
        for (int end = 0; end < 2; end++)
            json_append(bounds, json_integer(pair->figures.region[axis][end]));
        json_append(region, bounds);
    }
    return region;
}

static void set_counts(json_object *entry, const struct figures *figures, bool exist)
{
    const struct {
        const char *key;
        uint64_t count;
    } counts[] = {
        {"count", figures->count},
        {"unequal", figures->unequal},
        {"mismatches", figures->mismatches},
        {"nonfinite_mismatches", figures->nonfinite_mismatches},
        {"matched_nans", figures->matched_nans},
    };
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        json_set(entry, counts[i].key, exist ? json_integer(counts[i].count) : NULL);
}

/* Only 100 if it is, however many elements there are. */
static double percent_matching(const struct figures *figures)
{
    double percent = 100 * (double)(figures->count - figures->mismatches) / (double)figures->count;
    return figures->mismatches == 0 ? 100 : fmin(percent, nextafter(100, 0));
}

static void set_figures(json_object *entry, const struct pair *pair)
{
    const struct figures *figures = &pair->figures;
    bool exist = pair_has_figures(pair);
    json_set(entry, "rtol", exist ? json_float(figures->rtol) : NULL);
    json_set(entry, "atol", exist ? json_float(figures->atol) : NULL);
    set_counts(entry, figures, exist);
    json_set(entry, "percent_matching",
             exist && figures->count ? json_float(percent_matching(figures)) : NULL);
    json_set(entry, "first_nonfinite", exist ? json_index(figures->first_nonfinite.index) : NULL);
    json_set(entry, "first",
             exist && figures->mismatches ? with_place(json_record(), pair, &figures->first)
                                          : NULL);
    json_set(entry, "max_abs",
             exist ? json_error(pair, &figures->max_abs, pair_is_of_integers(pair)) : NULL);
    json_set(entry, "max_rel", exist ? json_error(pair, &figures->max_rel, false) : NULL);
    json_set(entry, "max_ulps", exist ? json_error(pair, &figures->max_ulps, true) : NULL);
    json_set(entry, "rmse", exist && !isnan(figures->rmse) ? json_float(figures->rmse) : NULL);
    json_set(entry, "region", exist && figures->region ? json_region(pair) : NULL);
    json_set(entry, "pixel_mismatches",
             pair_has_pixels(pair) ? json_integer(pair->pixel_mismatches) : NULL);
}

static json_object *json_picture(const struct compare_report *report)
{
    const struct picture *picture = &report->picture;
    if (picture->png.size == 0)
        return NULL;
    json_object *object = json_record();
    json_set(object, "file", json_text(report->picture_name));
    json_set(object, "cell",
             json_shape(&(struct shape){2, {picture->down.step, picture->across.step}}));
    json_set(object, "zoom",
             json_shape(&(struct shape){2, {picture->down.zoom, picture->across.zoom}}));
    return object;
}

static json_object *json_omissions(const struct compare_report *report)
{
    json_object *list = json_list();
    for (int side = 0; side < SIDES; side++) {
        for (int kind = 0; kind < OMISSIONS; kind++) {
            const struct omission *omission = &report->files[side].omissions[kind];
            if (omission->count == 0)
                continue;
            json_object *entry = json_record();
            json_set(entry, "side", json_text((char[]){side_letter(side), '\0'}));
            json_set(entry, "option", json_text(omission_option(kind)));
            json_set(entry, "lines", json_integer(omission->count));
            json_set(entry, "first_line", json_integer(omission->first_line));
            json_append(list, entry);
        }
    }
    return list;
}

static json_object *json_pair(const struct pair *pair)
{
    json_object *entry = json_record();
    json_set(entry, "name", json_text(pair_name(pair)));
    json_set(entry, "status", json_text(statuses[pair->verdict]));
    json_set(entry, "a", json_side(pair->arrays[0]));
    json_set(entry, "b", json_side(pair->arrays[1]));
    set_figures(entry, pair);
    return entry;
}

void compare_write_json(FILE *out, const struct compare_report *report)
{
    struct json_writer writer = {.out = out};
    json_open(&writer, NULL, '{');
    json_write(&writer, "device", json_text(device_name(report->device).text));
    json_write(&writer, "same", json_flag(report->same));
    json_open(&writer, "arrays", '[');
    for (size_t i = 0; i < report->pair_count && !ferror(out); i++)
        json_write(&writer, NULL, json_pair(report->worst_first[i]));
    json_close(&writer, ']');
    json_write(&writer, "left_out", json_omissions(report));
    json_write(&writer, "diff", json_picture(report));
    json_close(&writer, '}');
}
