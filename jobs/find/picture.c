#include "jobs/find/picture.h"

#include "core/dtype.h"

/* A frame is one dot thick in a small picture, and still shows in one that is shrunk to a screen.
 */
enum { SMALL_SIDE = 128, SCREEN_SIDE = 768 };

static const struct colour best_colour = {255, 0, 0};
static const struct colour other_colour = {255, 176, 0};
static const struct colour edge_colour = {0, 0, 0}; /* shows a frame on its own colour */

struct levels {
    uint32_t black, white;
};

static uint32_t value_at(const anyn_image *pixels, uint64_t pixel, int channel)
{
    uint64_t index = pixel * pixels->channels + channel;
    return pixels->dtype == ANYN_U8 ? element_at(ANYN_U8, pixels->data, index)
                                    : element_at(ANYN_U16, pixels->data, index);
}

/* Only an image of 8 bits is sure to use its type's range. */
static struct levels levels_of(const struct find_side *image)
{
    const anyn_image *pixels = &image->pixels;
    if (image->is_image && pixels->dtype == ANYN_U8)
        return (struct levels){0, UINT8_MAX};
    struct levels levels = {UINT16_MAX, 0};
    for (uint64_t pixel = 0; pixel < pixel_count_of(pixels); pixel++) {
        for (unsigned channel = 0; channel < colours_of(pixels); channel++) {
            levels.black = min_u64(levels.black, value_at(pixels, pixel, channel));
            levels.white = max_u64(levels.white, value_at(pixels, pixel, channel));
        }
    }
    return levels.black < levels.white ? levels : (struct levels){0, all_bits(pixels->dtype)};
}

static struct colour dot_at(const struct find_side *image, const uint8_t *shades, uint64_t pixel)
{
    const anyn_image *pixels = &image->pixels;
    unsigned lights[3];
    for (int i = 0; i < 3; i++) {
        lights[i] = shades[value_at(pixels, pixel, colours_of(pixels) < 3 ? 0 : i)];
        if (image->is_cmyk && pixels->channels == 4)
            lights[i] = (UINT8_MAX - lights[i]) * (UINT8_MAX - shades[value_at(pixels, pixel, 3)]) /
                        UINT8_MAX;
    }
    return (struct colour){lights[0], lights[1], lights[2]};
}

anyn_status canvas_start(struct canvas *canvas, const struct find_side *image)
{
    const anyn_image *pixels = &image->pixels;
    *canvas = (struct canvas){calloc(pixel_count_of(pixels), sizeof *canvas->dots),
                              (int64_t)pixels->width, (int64_t)pixels->height};
    if (!canvas->dots)
        return out_of_memory();
    struct levels levels = levels_of(image);
    uint8_t shades[UINT16_MAX + 1];
    for (uint32_t level = levels.black; level <= levels.white; level++)
        shades[level] = (level - levels.black) * UINT8_MAX / (levels.white - levels.black);
    for (uint64_t pixel = 0; pixel < pixel_count_of(pixels); pixel++)
        canvas->dots[pixel] = dot_at(image, shades, pixel);
    return ANYN_OK;
}

static int64_t clamp(int64_t place, int64_t extent)
{
    return place < 0 ? 0 : place < extent ? place : extent - 1;
}

/* The line of dots that is `distance` outside a match, or else along the picture's edge. */
static void draw_ring(struct canvas *canvas, const anyn_image *sample, const anyn_match *match,
                      int64_t distance, struct colour colour)
{
    int64_t left = clamp((int64_t)match->x - distance, canvas->width);
    int64_t top = clamp((int64_t)match->y - distance, canvas->height);
    int64_t right = clamp((int64_t)(match->x + sample->width) - 1 + distance, canvas->width);
    int64_t bottom = clamp((int64_t)(match->y + sample->height) - 1 + distance, canvas->height);
    for (int64_t x = left; x <= right; x++)
        canvas->dots[top * canvas->width + x] = canvas->dots[bottom * canvas->width + x] = colour;
    for (int64_t y = top; y <= bottom; y++)
        canvas->dots[y * canvas->width + left] = canvas->dots[y * canvas->width + right] = colour;
}

void canvas_mark(struct canvas *canvas, const anyn_image *sample, const anyn_match *matches,
                 uint64_t count)
{
    int64_t side = (int64_t)min_u64(canvas->width, canvas->height);
    int64_t thickness = 1 + (side >= SMALL_SIDE) + side / SCREEN_SIDE;
    for (uint64_t i = 0; i < count; i++)
        draw_ring(canvas, sample, &matches[i], thickness + 1, edge_colour);
    for (uint64_t i = count; i-- != 0;)
        for (int64_t distance = 1; distance <= thickness; distance++)
            draw_ring(canvas, sample, &matches[i], distance, i == 0 ? best_colour : other_colour);
}
