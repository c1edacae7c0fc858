#include "find/cpu_plan.h"

enum {
    LONGEST = 1 << 17,
    LARGEST_AREA = 1 << 24, /* for which exact_digits still has a bit */
    USUAL_AREA = 1 << 22,   /* more is allowed only in proportion to the image */
    PRIVATE_AREA = 1 << 18, /* the most that each thread has for itself */
    AREA_FOR_A_THREAD = 1 << 14,
    LEAST_COILED_ASPECT = 64 /* an image's width over its height */
};

/* For each piece of each tile. */
static unsigned transform_count(const struct transform_plan *plan, const struct find_job *job)
{
    unsigned count = 0;
    for (enum term term = 0; term < transformed_terms(job); term++)
        count += (planes_in(term, &job->image) + 1) *
                 exact_digits(term, &job->image, plan->across, plan->down).count;
    return count;
}

/* The time for a pixel grows with the passes, and as a transform outgrows each cache. */
static double transform_nanoseconds(uint64_t area)
{
    int levels = highest_bit(area);
    return 1500 + (double)area * (0.4 + 0.07 * levels + 0.12 * fmax(levels - 16, 0));
}

/* Of threads that share one tile. */
static double speed_of(unsigned threads)
{
    return 1 + 0.6 * (threads - 1);
}

static void estimate(struct transform_plan *plan, const struct find_job *job, unsigned threads)
{
    const double start_of_a_thread = 20000;
    const anyn_image *sample = &job->sample;
    struct axis_plan across = plan->across;
    struct axis_plan down = plan->down;
    uint64_t area = (uint64_t)across.length * down.length;
    struct extent piece = plan->piece;
    struct extent step = plan->tile;
    uint64_t tiles = divide_up(job->across, step.width) * divide_up(job->down, step.height);
    uint64_t pieces =
        divide_up(sample->width, piece.width) * divide_up(sample->height, piece.height);
    double positions = (double)step.width * step.height;
    double transform = transform_nanoseconds(area);
    double spectra = 2 * transform * (colours_of(sample) + is_masked(job));
    double passes =
        (double)pieces * (transform * transform_count(plan, job) + (pieces > 1) * spectra);
    /* Each band of a tile's rows slides its own windows in, through the sample's whole height. */
    double slid_row =
        is_masked(job) ? 0 : 40 + 0.5 * (double)(step.width + sample->width) * colours_of(sample);
    double sliding_in = slid_row * (double)sample->height;
    double ranking = (slid_row + 40) * step.height + positions * (job->metric == ANYN_NCC ? 4 : 1);
    double tile = passes + sliding_in + ranking;

    unsigned sharers =
        max_u64(min_u64(min_u64(threads, area / AREA_FOR_A_THREAD), down.length / MOST_LANES), 1);
    unsigned owners = (unsigned)fmin((double)min_u64(threads, tiles),
                                     1 + tile * (double)tiles / start_of_a_thread);
    double alone = (double)divide_up(tiles, owners) * tile;
    unsigned on_columns = min_u64(sharers, across.length / 2 / MOST_LANES);
    double shared_passes = passes / 2 / speed_of(sharers) + passes / 2 / speed_of(on_columns);
    double together = (double)tiles * (shared_passes + sliding_in +
                                       ranking / speed_of(min_u64(sharers, step.height)));
    bool is_shared = pieces > 1 || area > PRIVATE_AREA || together < alone;
    plan->tile_threads = is_shared ? 1 : owners;
    plan->pass_threads = is_shared ? sharers : 1;
    plan->tile_nanoseconds = tile;
    plan->nanoseconds = (is_shared ? together : alone) + spectra / speed_of(sharers);

    /* Each further match has its tile ranked again, and searched again. */
    double matches = fmin((double)job->capacity - 1,
                          (double)job->across * (double)job->down / (double)area_of(sample));
    if (matches > 0 && !job->map)
        plan->nanoseconds +=
            matches * positions + plan->nanoseconds * fmin(2 * matches / (double)tiles, 1);
}

/* ---- The choice ---------------------------------------------------------------------------- */

struct choice {
    const struct find_job *job;
    unsigned threads;
    uint64_t largest_area;
    struct transform_plan best;
};

static void consider(struct choice *choice, struct axis_plan across, struct axis_plan down,
                     bool is_coiled)
{
    struct transform_plan plan = {.across = across,
                                  .down = down,
                                  .is_coiled = is_coiled,
                                  .piece = {across.piece, down.piece},
                                  .tile = {across.step, down.step}};
    if (is_coiled) {
        plan.piece = (struct extent){across.piece * down.piece, 1};
        plan.tile = (struct extent){across.step * down.step, 1};
    }
    estimate(&plan, choice->job, choice->threads);
    if (plan.nanoseconds < choice->best.nanoseconds)
        choice->best = plan;
}

/* Tries each height of block, for so many rows of the sample and of positions. */
static void consider_heights(struct choice *choice, struct axis_plan across, uint64_t extent,
                             uint64_t positions, bool is_coiled)
{
    for (uint64_t height = MOST_LANES;
         height <= LONGEST && across.length * height <= choice->largest_area; height *= 2) {
        for (int is_cut = 0; is_cut <= can_cut(height, extent); is_cut++)
            consider(choice, across, axis_of(height, extent, positions, is_cut), is_coiled);
        if (height >= extent + positions - 1 || height > 32 * extent)
            break;
    }
}

struct transform_plan plan_transforms(const struct find_job *job, unsigned threads)
{
    const anyn_image *image = &job->image;
    const anyn_image *sample = &job->sample;
    uint64_t most = min_u64(max_u64(area_of(image) / 4, USUAL_AREA), LARGEST_AREA);
    struct choice choice = {job, threads, most, {.nanoseconds = INFINITY}};
    for (uint32_t width = 2 * MOST_LANES; width <= LONGEST; width *= 2) {
        for (int is_cut = 0; is_cut <= can_cut(width, sample->width); is_cut++)
            consider_heights(&choice, axis_of(width, sample->width, job->across, is_cut),
                             sample->height, job->down, false);
        uint32_t turn = width / 2;
        if (image->width >= LEAST_COILED_ASPECT * image->height)
            consider_heights(&choice, (struct axis_plan){width, turn, turn},
                             divide_up(sample->width, turn), divide_up(job->across, turn), true);
        if (width >= image->width || width > 256 * sample->width)
            break;
    }
    return choice.best;
}
