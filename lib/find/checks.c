#include "find/checks.h"

#include "find/rule.h"

#include <inttypes.h>

/* Tiles can then be numbered in 32 bits, however thin the image. */
#define MOST_IMAGE_PIXELS (1ULL << 36)

static anyn_status check_pixels(const anyn_image *image, const char *name)
{
    TRY(check_elements(0, image->dtype));
    if (image->dtype != ANYN_U8 && image->dtype != ANYN_U16)
        return FAIL(ANYN_INVALID, "the %s is %s, but find takes u8 or u16%s", name,
                    anyn_dtype_name(image->dtype),
                    is_float(image->dtype) ? ": it does not search float arrays" : "");
    if (image->channels < 1 || image->channels > 4)
        return FAIL(ANYN_INVALID, "the %s has %u channels, but find takes 1 to 4", name,
                    image->channels);
    if (colours_of(image) == 0)
        return FAIL(ANYN_INVALID, "the %s's only channel is alpha, which is not scored", name);
    return ANYN_OK;
}

static anyn_status check_rows(anyn_image *image, const char *name)
{
    if (image->width == 0 || image->height == 0)
        return FAIL(ANYN_INVALID, "the %s is empty: it is %" PRIu64 " x %" PRIu64, name,
                    image->width, image->height);
    if (max_u64(image->width, image->height) > INT32_MAX || area_of(image) > MOST_IMAGE_PIXELS)
        return FAIL(ANYN_INVALID,
                    "the %s is too large: it may have 2^36 pixels, and fewer than 2^31 a side",
                    name);
    if (!image->data)
        return FAIL(ANYN_INVALID, "the %s's data is NULL", name);
    if (image->pitch == 0 || image->height == 1)
        image->pitch = (int64_t)row_bytes(image);
    if (pitch_bytes(image) < row_bytes(image))
        return FAIL(ANYN_INVALID,
                    "the %s's pitch of %" PRId64 " is less than a row's %" PRIu64 " bytes", name,
                    image->pitch, row_bytes(image));
    if ((uint128)pitch_bytes(image) * image->height > PTRDIFF_MAX)
        return FAIL(ANYN_INVALID, "the %s's pitch of %" PRId64 " is more than memory can hold",
                    name, image->pitch);
    return ANYN_OK;
}

static anyn_status take_image(anyn_image *image, const anyn_image *given, const char *name)
{
    TRY(check_on_host(given, name));
    *image = *given;
    image->has_alpha = given->has_alpha != 0;
    TRY(check_pixels(image, name));
    return check_rows(image, name);
}

static anyn_status check_pair(const anyn_image *sample, const anyn_image *image)
{
    if (sample->dtype != image->dtype)
        return FAIL(ANYN_INVALID, "the sample is %s, but the image is %s",
                    anyn_dtype_name(sample->dtype), anyn_dtype_name(image->dtype));
    if (colours_of(sample) != colours_of(image))
        return FAIL(ANYN_INVALID,
                    "apart from alpha, the sample has %u channels, but the image has %u",
                    colours_of(sample), colours_of(image));
    if (sample->width > image->width || sample->height > image->height)
        return FAIL(ANYN_INVALID,
                    "the sample, %" PRIu64 " x %" PRIu64 ", is larger than the image, %" PRIu64
                    " x %" PRIu64,
                    sample->width, sample->height, image->width, image->height);
    if (is_too_large_a_sample(sample))
        return FAIL(ANYN_INVALID, "the sample is too large: it must hold fewer than 2^31 values");
    return ANYN_OK;
}

anyn_status find_set_images(struct find_job *job, const anyn_image *sample, const anyn_image *image,
                            anyn_metric metric)
{
    if ((unsigned)metric > ANYN_NCC)
        return FAIL(ANYN_INVALID, "%d is no metric: use one such as ANYN_SSD", (int)metric);
    TRY(take_image(&job->sample, sample, "sample"));
    TRY(take_image(&job->image, image, "image"));
    TRY(check_pair(&job->sample, &job->image));
    job->metric = metric;
    job->across = image->width - sample->width + 1;
    job->down = image->height - sample->height + 1;
    return ANYN_OK;
}

anyn_status find_set_threshold(struct find_job *job, const anyn_search *search)
{
    static const anyn_search blank;
    if (memcmp(search->reserved, blank.reserved, sizeof blank.reserved) != 0)
        return FAIL(ANYN_INVALID, "the search holds a setting that anyn " ANYN_VERSION
                                  " does not know: start from `anyn_search search = {0}`");
    job->rank_limit = NO_RANK;
    if (!search->has_threshold)
        return ANYN_OK;
    anyn_value threshold = search->threshold;
    if (job->metric != ANYN_NCC)
        threshold.u = min_u64(threshold.u, INT64_MAX); /* which is above every score */
    else if (is_nan(ANYN_F64, threshold.u))
        return FAIL(ANYN_INVALID, "the threshold is NaN");
    else if (magnitude_of(ANYN_F64, threshold.u) == 0)
        threshold.u = 0;
    job->rank_limit = rank_of(job->metric, threshold) + 1;
    return ANYN_OK;
}

static bool holds_scores(anyn_dtype dtype, anyn_metric metric)
{
    return size_of(dtype) >= 4 && is_float(dtype) == (metric == ANYN_NCC);
}

static bool overlap(struct array_bytes a, struct array_bytes b)
{
    return (uintptr_t)a.data < (uintptr_t)b.data + b.bytes &&
           (uintptr_t)b.data < (uintptr_t)a.data + a.bytes;
}

anyn_status find_set_map(struct find_job *job, void *scores, anyn_dtype dtype)
{
    TRY(check_elements(job->across * job->down, dtype));
    if (!holds_scores(dtype, job->metric))
        return FAIL(ANYN_INVALID, "the scores cannot be %s: use %s", anyn_dtype_name(dtype),
                    job->metric == ANYN_NCC ? "f64 or f32" : "u64, i64, u32 or i32");
    REQUIRE(scores);
    if ((uintptr_t)scores % size_of(dtype) != 0)
        return FAIL(ANYN_INVALID, "`scores` is not aligned to %d bytes", (int)size_of(dtype));
    job->map = scores;
    job->map_dtype = dtype;
    struct array_bytes map = {scores, map_bytes(job)};
    if (overlap(map, bytes_of_image(&job->sample)) || overlap(map, bytes_of_image(&job->image)))
        return FAIL(ANYN_INVALID, "`scores` overlaps the sample or the image");
    return ANYN_OK;
}

anyn_status find_set_pixels(struct find_job *job, uint64_t pixels)
{
    if (pixels == 0)
        return FAIL(ANYN_INVALID, "the sample is wholly transparent, so it has no pixel to score");
    job->pixels = pixels;
    if (!job->map || job->metric == ANYN_NCC)
        return ANYN_OK;
    uint64_t highest = highest_sum(job->metric, &job->sample, pixels);
    if (highest > all_bits(job->map_dtype) >> is_signed_integer(job->map_dtype))
        return FAIL(ANYN_OVERFLOW, "a score may reach %" PRIu64 ", which %s cannot hold", highest,
                    anyn_dtype_name(job->map_dtype));
    return ANYN_OK;
}
