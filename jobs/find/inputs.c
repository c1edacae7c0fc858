#include "jobs/find/inputs.h"

#include "core/dtype.h"
#include "formats/blame.h"
#include "formats/format.h"
#include "formats/image/orientation.h"
#include "jobs/shared/digits.h"
#include "jobs/shared/names.h"
#include "jobs/shared/two_inputs.h"

enum { MOST_CHANNELS = 4 };

/* Two patterns that both match in one file are the sample's and the image's, in that order. */
static anyn_status choose_array(struct array_file *file, const struct selection *selection,
                                int side, struct array **chosen)
{
    bool in_order = selection->count == SIDES && array_file_matches(file, selection) == 3;
    *chosen = NULL;
    if (file->array_count == 0)
        TRY(array_file_check_matches(file, selection, 0));
    for (size_t i = 0; i < file->array_count; i++) {
        struct array *array = &file->arrays[i];
        if (array->not_numbers ||
            (in_order && (selection_matches(selection, array->name) >> side & 1) == 0))
            continue;
        if (*chosen)
            return FAIL(ANYN_INVALID, "has several arrays, such as '%.60s'; %s", array->name,
                        array_file_is_table(file)
                            ? "choose a column with --array, or remove the header to search all"
                            : "choose one with --array");
        *chosen = array;
    }
    return *chosen
               ? ANYN_OK
               : FAIL(ANYN_INVALID, "holds no numbers, only %s", array_content(file->arrays).text);
}

static anyn_status check_searchable(const struct array *array, int side)
{
    const struct shape *shape = &array->shape;
    if (is_float(array->dtype))
        return FAIL(ANYN_INVALID,
                    "holds floats (%s), but find is exact, and needs integers of up to 16 bits",
                    anyn_dtype_name(array->dtype));
    if (shape->axes < 1 || shape->axes > 3 ||
        (shape->axes == 3 && shape->extents[2] > MOST_CHANNELS))
        return FAIL(ANYN_INVALID,
                    "has the shape %s, but find needs height x width, or height x width x "
                    "channels with at most %d channels",
                    shape_text(shape).text, MOST_CHANNELS);
    if (array->count == 0)
        return FAIL(ANYN_INVALID, "is empty: its shape is %s", shape_text(shape).text);
    if (array_bytes(array) > MAX_HELD_BYTES)
        return FAIL(ANYN_INVALID, "takes %s bytes, past find's limit of %s",
                    count_text(array_bytes(array)).text, count_text(MAX_HELD_BYTES).text);
    /* The library would refuse it too, but only once it had been read. */
    if (side == SAMPLE && array->count / (shape->axes == 3 ? shape->extents[2] : 1) > INT32_MAX)
        return FAIL(ANYN_INVALID, "is too large for a sample, which holds fewer than 2^31 values");
    return ANYN_OK;
}

static anyn_status read_in_c_order(const struct array *array, char *values)
{
    struct tile whole = {
        &array->shape, {.axes = array->shape.axes}, array->shape, array->count, array->count};
    void *spare = malloc(array_is_in_c_order(array) ? 1 : array_bytes(array));
    size_t got;
    anyn_status status = spare ? tile_read(&whole, array, values, spare, &got) : out_of_memory();
    free(spare);
    return status;
}

static anyn_status take_values(struct array_file *file, struct array *array, void **values)
{
    if (array->held && !array->big_endian && array_is_in_c_order(array)) {
        *values = array->held;
        array->held = NULL;
        return ANYN_OK;
    }
    *values = malloc(array_bytes(array));
    if (!*values)
        return out_of_memory();
    if (!array_is_streamed(array))
        return read_in_c_order(array, *values);
    TRY(array_begin(file, array));
    TRY(read_in_c_order(array, *values));
    return array_end(file, array);
}

/* A sample is cut from what a viewer shows, and a match is looked for there. */
static anyn_status turn_upright(struct find_side *side, unsigned orientation)
{
    anyn_image *pixels = &side->pixels;
    size_t bytes = pixels->channels * size_of(pixels->dtype);
    struct upright upright = upright_of(orientation, pixels->width, pixels->height, bytes);
    char *turned = malloc(pixel_count_of(pixels) * bytes);
    if (!turned)
        return out_of_memory();
    const char *from = side->owned;
    for (ptrdiff_t y = 0; y < (ptrdiff_t)pixels->height; y++)
        for (ptrdiff_t x = 0; x < (ptrdiff_t)pixels->width; x++, from += bytes)
            memcpy(turned + upright.origin + x * upright.x_step + y * upright.y_step, from, bytes);
    replace_values(side, turned, pixels->dtype);
    pixels->width = upright.width;
    pixels->height = upright.height;
    return ANYN_OK;
}

static anyn_status read_side(const struct find_request *request, int number,
                             struct array_file *file, struct find_report *report, bool *is_list)
{
    struct find_side *side = &report->sides[number];
    struct array *array;
    TRY(choose_array(file, &request->reading.all[number].arrays, number, &array));
    if (array_has_open_end(array))
        TRY(array_file_make_seekable(file));
    TRY(blame(array->name, check_searchable(array, number)));
    TRY(take_values(file, array, &side->owned));

    const struct shape *shape = &array->shape;
    uint16_t channels = shape->axes == 3 ? shape->extents[2] : 1;
    *is_list = shape->axes == 1;
    side->is_image = array->is_image;
    side->is_cmyk = array->is_cmyk;
    side->white = array->white != 0 ? array->white : (uint16_t)all_bits(array->dtype);
    side->pixels = (anyn_image){
        .data = side->owned,
        .width = shape->extents[!*is_list],
        .height = *is_list ? 1 : shape->extents[0],
        .dtype = array->dtype,
        .channels = channels,
        .has_alpha = channels % 2 == 0 && !array->is_cmyk && !request->rule.no_alpha,
    };
    if (orientation_turns(array->orientation)) {
        TRY(turn_upright(side, array->orientation));
        find_note(&report->notes, "The %s was turned upright, as its Exif orientation says.",
                  side_name(number));
    }
    return array_file_finish(file);
}

/* An array with one axis is a row, unless it is a table's column and the other side has rows. */
static void orient_list(struct find_report *report, int side, bool is_column)
{
    anyn_image *pixels = &report->sides[side].pixels;
    if (is_column) {
        pixels->height = pixels->width;
        pixels->width = 1;
    }
    find_note(&report->notes, "The %s has one axis, and was taken as a %s.", side_name(side),
              is_column ? "column" : "row");
}

static anyn_status read_both(const struct find_request *request, struct find_report *report,
                             struct array_file files[SIDES])
{
    struct two_inputs inputs = {request->paths, &request->reading, request->picture_name};
    bool is_list[SIDES] = {false};
    TRY(open_two_inputs(&inputs, files));
    for (int side = 0; side < SIDES; side++) {
        report->sides[side].path = request->paths[side];
        TRY(blame(input_name(request->paths[side]),
                  read_side(request, side, &files[side], report, &is_list[side])));
    }
    for (int side = 0; side < SIDES; side++)
        if (is_list[side])
            orient_list(report, side, array_file_is_table(&files[side]) && !is_list[!side]);
    return ANYN_OK;
}

anyn_status find_read(const struct find_request *request, struct find_report *report)
{
    struct array_file files[SIDES] = {{.source.descriptor = -1}, {.source.descriptor = -1}};
    anyn_status status = read_both(request, report, files);
    for (int side = 0; side < SIDES; side++)
        array_file_free(&files[side]);
    return status;
}
