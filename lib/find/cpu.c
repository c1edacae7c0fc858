/* The CPU back end: surveys the sample, picks a method, and counts each match's equal pixels. */
#include "cpu/variants.h"
#include "find/cpu_loops.h"
#include "find/cpu_plan.h"
#include "find/cpu_taps.h"
#include "find/fold_plan.h"

#include <stdlib.h>

ISA_TABLE(variants, find_loops_variant, find_loops);
ISA_TABLE(by_taps, taps_variant, find_taps);

const struct find_loops *find_loops(void)
{
    return variants[current_isa()]();
}

/* ---- The time ------------------------------------------------------------------------------ */

/* More threads do not shorten the wait for each other, or for the system to supply fresh pages. */
static double shared_nanoseconds(double alone, unsigned threads)
{
    const double for_a_crew = 100000;
    return fmin(alone, for_a_crew + 1.5 * alone / threads);
}

static double transforms_nanoseconds(const struct find_job *job, unsigned threads)
{
    const double for_a_fresh_byte = 0.09;
    struct transform_plan plan = plan_transforms(job, threads);
    double planes = (plan.tile_threads + 1) * colours_of(&job->sample) + plan.tile_threads;
    double bytes = planes * sizeof(double) * plan.across.length * plan.down.length;
    return plan.nanoseconds + for_a_fresh_byte * bytes;
}

static double taps_nanoseconds(const struct find_job *job)
{
    struct method method = plan_taps(job, 1);
    return method.nanoseconds *
           (double)(divide_up(job->across, method.width) * divide_up(job->down, method.height));
}

/* The two are compared on one thread, since they share out equally well. */
static bool is_by_taps(const struct find_job *job)
{
    const double least_for_transforms = 15000;
    double time = taps_nanoseconds(job);
    return time < least_for_transforms || (isfinite(time) && time < transforms_nanoseconds(job, 1));
}

static double nanoseconds_as_it_lies(const struct find_job *job, const void *context)
{
    unsigned threads = *(const unsigned *)context;
    if (!is_correlation(job->metric))
        return shared_nanoseconds(distances_nanoseconds(job), threads);
    return is_by_taps(job) ? shared_nanoseconds(taps_nanoseconds(job), threads)
                           : transforms_nanoseconds(job, threads);
}

static struct fold_model model_for(const unsigned *threads)
{
    return (struct fold_model){.time_of = nanoseconds_as_it_lies,
                               .context = threads,
                               .to_start = 20000,
                               .for_a_byte = 0.1 + 0.6 / *threads,
                               .for_a_position = 0.5 + 2.0 / *threads};
}

double find_cpu_nanoseconds(const struct find_job *job)
{
    unsigned threads = threads_for(MAX_THREADS, job->placement.threads);
    struct fold_model model = model_for(&threads);
    return time_with_fold(job, choose_fold(job, &model), &model);
}

/* ---- The search ---------------------------------------------------------------------------- */

/* Returns the number of pixels that are scored. */
static uint64_t survey(const anyn_image *sample, struct moments *moments)
{
    uint64_t pixels = 0;
    struct split split;
    for (uint64_t y = 0; y < sample->height; y++) {
        for (uint64_t x = 0; x < sample->width; x += SPLIT_PIXELS) {
            find_loops()->split(&split, sample, x, sample->width, y, true);
            pixels += opaque_count(&split, sample);
            for (unsigned colour = 0; colour < colours_of(sample); colour++) {
                for (size_t i = 0; i < split.count; i++) {
                    uint32_t value = split.channels[colour][i];
                    moments->sum += value;
                    moments->squares += value * value;
                }
            }
        }
    }
    return pixels;
}

static uint64_t count_equal(const struct find_job *job, struct position at)
{
    const anyn_image *sample = &job->sample;
    uint64_t equal = 0;
    struct split ours;
    struct split theirs;
    for (uint64_t y = 0; y < sample->height; y++) {
        for (uint64_t x = 0; x < sample->width; x += SPLIT_PIXELS) {
            find_loops()->split(&ours, sample, x, sample->width, y, true);
            find_loops()->split(&theirs, &job->image, at.x + x, at.x + sample->width, at.y + y,
                                false);
            uint16_t differences[SPLIT_PIXELS];
            for (size_t i = 0; i < ours.count; i++)
                differences[i] = sample->has_alpha && !ours.channels[colours_of(sample)][i];
            for (unsigned colour = 0; colour < colours_of(sample); colour++)
                for (size_t i = 0; i < ours.count; i++)
                    differences[i] |= ours.channels[colour][i] ^ theirs.channels[colour][i];
            for (size_t i = 0; i < ours.count; i++)
                equal += differences[i] == 0;
        }
    }
    return equal;
}

static anyn_status find_as_it_lies(struct crew *crew)
{
    struct find_job *job = crew->job;
    struct moments sample = {0};
    TRY(find_set_pixels(job, survey(&job->sample, &sample)));
    if (!job->map && job->capacity == 0)
        return ANYN_OK;
    if (!is_correlation(job->metric))
        TRY(find_by_distances(crew));
    else
        TRY((is_by_taps(job) ? by_taps[current_isa()] : find_by_transforms)(crew, sample));
    for (uint64_t i = 0; i < job->count; i++)
        job->matches[i].equal_pixels =
            count_equal(job, (struct position){job->matches[i].x, job->matches[i].y});
    return ANYN_OK;
}

static anyn_status find_folded(struct crew *crew, struct fold fold, void *memory)
{
    struct find_job *job = crew->job;
    struct find_job folded = folded_job(job, fold, &(struct arena){memory, 0});
    fold_image(crew, fold, &folded.sample, &job->sample);
    fold_image(crew, fold, &folded.image, &job->image);
    TRY(crew_status(crew));
    folded.reporter = job->reporter;
    TRY(find_as_it_lies(&(struct crew){.job = &folded, .threads = crew->threads}));
    job->reporter = folded.reporter;
    job->done = folded.done;
    job->pixels = folded.pixels;
    TRY(find_by_unfolding(crew, fold, &folded));
    for (uint64_t i = 0; i < job->count; i++)
        job->matches[i].equal_pixels =
            count_equal(&folded, folded_position(fold, job->matches[i].x, job->matches[i].y));
    return ANYN_OK;
}

anyn_status find_on_cpu(struct find_job *job)
{
    struct crew crew = {.job = job, .threads = threads_for(MAX_THREADS, job->placement.threads)};
    struct fold_model model = model_for(&crew.threads);
    struct fold fold = choose_fold(job, &model);
    if (fold.breadth == 0)
        return find_as_it_lies(&crew);
    struct arena arena = {NULL, 0};
    void *memory;
    folded_job(job, fold, &arena);
    TRY(allocate_scratch(&memory, arena.used));
    anyn_status status = find_folded(&crew, fold, memory);
    free(memory);
    return status;
}
