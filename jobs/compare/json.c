#include "jobs/compare/compare.h"

#include "jobs/devices/devices.h"
#include "jobs/shared/json.h"

#include <math.h>

static const char *const statuses[VERDICTS] = {
    [SHAPES_DIFFER] = "shape", [DIFFERENT] = "different", [ONLY_IN_A] = "only_in_a",
    [ONLY_IN_B] = "only_in_b", [CLOSE] = "close",         [EQUAL] = "equal",
};

static void set_side(struct json *json, const char *key, const struct array *array)
{
    if (!json_has(json, key, array))
        return;
    json_open_record(json, key);
    json_set(json, "name", json_text(array->name));
    json_set(json, "dtype", json_if(!array->not_numbers, json_text(anyn_dtype_name(array->dtype))));
    json_set(json, "shape", json_if(!array->is_longer, json_shape(&array->shape)));
    json_set(json, "longer_than", json_if(array->is_longer, json_integer(array->shape.extents[0])));
    json_set(json, "complex", json_flag(array->is_complex));
    json_set(json, "not_numbers", json_text(array->not_numbers ? array_content(array).text : NULL));
    json_close(json);
}

static void set_place(struct json *json, const struct pair *pair, const anyn_pair *at)
{
    json_set(json, "index", json_index(at->index));
    json_set(json, "a", json_element(at->a, pair->arrays[0]->dtype));
    json_set(json, "b", json_element(at->b, pair->arrays[1]->dtype));
}

static void set_first(struct json *json, const struct pair *pair)
{
    if (!json_has(json, "first", pair_has_figures(pair) && pair->figures.mismatches != 0))
        return;
    json_open_record(json, "first");
    set_place(json, pair, &pair->figures.first);
    json_close(json);
}

static void set_error(struct json *json, const char *key, const struct pair *pair,
                      const anyn_error *error, bool is_integer)
{
    if (!json_has(json, key, pair_has_figures(pair) && error->at.index != ANYN_NO_INDEX))
        return;
    json_open_record(json, key);
    json_set(json, "error",
             is_integer ? json_integer(int128_of(error->exact)) : json_float(error->error));
    set_place(json, pair, &error->at);
    json_close(json);
}

static void set_region(struct json *json, const struct pair *pair)
{
    uint64_t(*region)[2] = pair->figures.region;
    if (!json_has(json, "region", pair_has_figures(pair) && region))
        return;
    json_open_list(json, "region");
    for (int axis = 0; axis < pair->arrays[0]->shape.axes; axis++)
        json_append(json, json_shape(&(struct shape){2, {region[axis][0], region[axis][1]}}));
    json_close(json);
}

/* Only 100 if it is, however many elements there are. */
static double percent_matching(const struct figures *figures)
{
    double percent = 100 * (double)(figures->count - figures->mismatches) / (double)figures->count;
    return figures->mismatches == 0 ? 100 : fmin(percent, nextafter(100, 0));
}

static void set_figures(struct json *json, const struct pair *pair)
{
    const struct figures *figures = &pair->figures;
    bool exist = pair_has_figures(pair);
    json_set(json, "rtol", json_if(exist, json_float(figures->rtol)));
    json_set(json, "atol", json_if(exist, json_float(figures->atol)));
    json_set(json, "count", json_if(exist, json_integer(figures->count)));
    json_set(json, "unequal", json_if(exist, json_integer(figures->unequal)));
    json_set(json, "mismatches", json_if(exist, json_integer(figures->mismatches)));
    json_set(json, "nonfinite_mismatches",
             json_if(exist, json_integer(figures->nonfinite_mismatches)));
    json_set(json, "matched_nans", json_if(exist, json_integer(figures->matched_nans)));
    json_set(json, "percent_matching",
             exist && figures->count != 0 ? json_float(percent_matching(figures)) : json_null());
    json_set(json, "first_nonfinite", json_if(exist, json_index(figures->first_nonfinite.index)));
    set_first(json, pair);
    set_error(json, "max_abs", pair, &figures->max_abs, exist && pair_is_of_integers(pair));
    set_error(json, "max_rel", pair, &figures->max_rel, false);
    set_error(json, "max_ulps", pair, &figures->max_ulps, true);
    json_set(json, "rmse", json_if(exist && !isnan(figures->rmse), json_float(figures->rmse)));
    set_region(json, pair);
    json_set(json, "pixel_mismatches",
             json_if(pair_has_pixels(pair), json_integer(pair->pixel_mismatches)));
}

static void append_pair(struct json *json, const void *context, uint64_t number)
{
    const struct pair *pair = ((const struct compare_report *)context)->worst_first[number];
    json_open_record(json, NULL);
    json_set(json, "name", json_text(pair_name(pair)));
    json_set(json, "status", json_text(statuses[pair->verdict]));
    set_side(json, "a", pair->arrays[0]);
    set_side(json, "b", pair->arrays[1]);
    set_figures(json, pair);
    json_close(json);
}

static void set_omissions(struct json *json, const struct compare_report *report)
{
    json_open_list(json, "left_out");
    for (int side = 0; side < SIDES; side++) {
        for (int kind = 0; kind < OMISSIONS; kind++) {
            const struct omission *omission = &report->files[side].omissions[kind];
            if (omission->count == 0)
                continue;
            json_open_record(json, NULL);
            json_set(json, "side", json_text((char[]){side_letter(side), '\0'}));
            json_set(json, "option", json_text(omission_option(kind)));
            json_set(json, "lines", json_integer(omission->count));
            json_set(json, "first_line", json_integer(omission->first_line));
            json_close(json);
        }
    }
    json_close(json);
}

static void set_picture(struct json *json, const struct compare_report *report)
{
    const struct picture *picture = &report->picture;
    if (!json_has(json, "diff", picture->png.size != 0))
        return;
    json_open_record(json, "diff");
    json_set(json, "file", json_text(report->picture_name));
    json_set(json, "cell",
             json_shape(&(struct shape){2, {picture->down.step, picture->across.step}}));
    json_set(json, "zoom",
             json_shape(&(struct shape){2, {picture->down.zoom, picture->across.zoom}}));
    json_close(json);
}

void compare_write_json(FILE *out, const struct compare_report *report)
{
    struct json json;
    json_start(&json, out);
    json_set(&json, "device", json_text(device_name(report->device).text));
    json_set(&json, "same", json_flag(report->same));
    json_open_list(&json, "arrays");
    json_append_each(&json, report->pair_count, append_pair, report);
    json_close(&json);
    set_omissions(&json, report);
    set_picture(&json, report);
    json_finish(&json);
}
