#include "find/fold_plan.h"

#include "find/checks.h"

enum {
    LEAST_ASPECT = 8, /* a thin image's length over its breadth */
    /* A broader one fills any tile, so it gains only if the sample is too long for a transform. */
    MOST_THIN_BREADTH = 128,
    LONGEST_SHORT_SAMPLE = 4096,
    /* A segment fills a tile's width; and if it cuts the sample, two of them fit a transform. */
    LEAST_BITS = 6,
    MOST_CUTTING_BITS = 12,
    LEAST_WHOLE_BITS = 10,
};

static uint32_t forced_length;

void find_force_fold(uint32_t length)
{
    forced_length = length;
}

/* ---- The folded search --------------------------------------------------------------------- */

/* The narrowest that holds every score exactly. */
static anyn_dtype dtype_for_matches(const struct find_job *job)
{
    if (job->metric == ANYN_NCC)
        return ANYN_F64;
    uint64_t highest = highest_sum(job->metric, &job->sample, area_of(&job->sample));
    return highest <= UINT32_MAX ? ANYN_U32 : ANYN_U64;
}

/* What lies from the start of the first segment to the end of the last. */
static struct position folded_extent(struct fold fold, uint64_t width, uint64_t height)
{
    struct position last = folded_position(fold, width - 1, height - 1);
    return (struct position){min_u64(fold.is_upright ? height : width, 1ULL << fold.bits),
                             last.y + 1};
}

static void resize(anyn_image *image, uint64_t width, uint64_t height, struct arena *arena)
{
    image->width = width;
    image->height = height;
    image->pitch = (int64_t)row_bytes(image);
    image->data = arena_take(arena, packed_bytes(image));
}

struct find_job folded_job(const struct find_job *job, struct fold fold, struct arena *arena)
{
    struct position sample = folded_extent(fold, job->sample.width, job->sample.height);
    struct position map = folded_extent(fold, job->across, job->down);
    struct find_job folded = *job;
    if (!job->sample.has_alpha && (uint64_t)sample.x * sample.y != area_of(&job->sample)) {
        folded.sample.channels++;
        folded.sample.has_alpha = true;
    }
    resize(&folded.sample, sample.x, sample.y, arena);
    resize(&folded.image, map.x + sample.x - 1, map.y + sample.y - 1, arena);
    folded.across = map.x;
    folded.down = map.y;
    folded.capacity = 0;
    folded.map_dtype = job->map ? job->map_dtype : dtype_for_matches(job);
    folded.map = arena_take(arena, folded.across * folded.down * size_of(folded.map_dtype));
    return folded;
}

/* ---- The choice ---------------------------------------------------------------------------- */

static double time_of_opaque(struct find_job job, uint64_t pixels, const struct fold_model *model)
{
    job.pixels = pixels;
    return model->time_of(&job, model->context);
}

double time_with_fold(const struct find_job *job, struct fold fold, const struct fold_model *model)
{
    if (fold.breadth == 0)
        return time_of_opaque(*job, area_of(&job->sample), model);
    struct find_job folded = folded_job(job, fold, &(struct arena){NULL, 0});
    if (is_too_large_a_sample(&folded.sample))
        return INFINITY;
    uint64_t bytes = packed_bytes(&folded.sample) + packed_bytes(&folded.image);
    return time_of_opaque(folded, area_of(&job->sample), model) + model->to_start +
           model->for_a_byte * (double)bytes +
           model->for_a_position * (double)(job->across * job->down);
}

static bool is_thin(const struct find_job *job, struct fold fold)
{
    return length_of(fold, &job->image) >= (uint64_t)LEAST_ASPECT * fold.breadth &&
           (fold.breadth <= MOST_THIN_BREADTH ||
            length_of(fold, &job->sample) > LONGEST_SHORT_SAMPLE);
}

struct fold choose_fold(const struct find_job *job, const struct fold_model *model)
{
    struct fold fold = {.breadth = min_u64(job->image.width, job->image.height),
                        .is_upright = job->image.height > job->image.width};
    struct fold best = {0};
    if (!job->map && job->capacity == 0)
        return best;
    if (forced_length != 0) {
        fold.bits = highest_bit(forced_length);
        return fold;
    }
    double least = is_thin(job, fold) ? time_with_fold(job, best, model) : 0;
    if (least <= 2 * model->to_start)
        return best;

    /* Segments that make the sample square, or wide; and some that hold it several times over. */
    uint64_t length = length_of(fold, &job->sample);
    unsigned square = max_u64(highest_bit(length * fold.breadth) / 2, LEAST_BITS);
    const unsigned choices[] = {min_u64(square, MOST_CUTTING_BITS - 1),
                                min_u64(square + 2, MOST_CUTTING_BITS),
                                min_u64(max_u64(highest_bit(length) + 3, LEAST_WHOLE_BITS), 31)};
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        fold.bits = choices[i];
        double time = time_with_fold(job, fold, model);
        if (time < least) {
            least = time;
            best = fold;
        }
    }
    return best;
}
