/* The CPU back end: surveys the sample, picks a method, and counts each match's equal pixels. */
#include "cpu/variants.h"
#include "find/cpu_loops.h"
#include "find/cpu_plan.h"

ISA_TABLE(variants, find_loops_variant, find_loops);

const struct find_loops *find_loops(void)
{
    return variants[current_isa()]();
}

/* More threads do not shorten the wait for each other, or for the system to supply fresh pages. */
double find_cpu_nanoseconds(const struct find_job *job)
{
    const double for_a_crew = 100000;
    const double for_a_fresh_byte = 0.09;
    struct find_job opaque = *job;
    unsigned threads = threads_for(MAX_THREADS, job->placement.threads);
    opaque.pixels = job->sample.width * job->sample.height;
    if (!is_correlation(job->metric)) {
        double alone = distances_nanoseconds(&opaque);
        return fmin(alone, for_a_crew + 1.5 * alone / threads);
    }
    struct transform_plan plan = plan_transforms(&opaque, threads);
    double planes = (plan.tile_threads + 1) * colours_of(&job->sample) + plan.tile_threads;
    double bytes = planes * sizeof(double) * plan.across.length * plan.down.length;
    return plan.nanoseconds + for_a_fresh_byte * bytes;
}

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

static uint64_t count_equal(const struct find_job *job, uint64_t left, uint64_t top)
{
    const anyn_image *sample = &job->sample;
    uint64_t equal = 0;
    struct split ours;
    struct split theirs;
    for (uint64_t y = 0; y < sample->height; y++) {
        for (uint64_t x = 0; x < sample->width; x += SPLIT_PIXELS) {
            find_loops()->split(&ours, sample, x, sample->width, y, true);
            find_loops()->split(&theirs, &job->image, left + x, left + sample->width, top + y,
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

anyn_status find_on_cpu(struct find_job *job)
{
    struct crew crew = {.job = job, .threads = threads_for(MAX_THREADS, job->placement.threads)};
    struct moments sample = {0};
    TRY(find_set_pixels(job, survey(&job->sample, &sample)));
    if (!job->map && job->capacity == 0)
        return ANYN_OK;
    TRY(is_correlation(job->metric) ? find_by_transforms(&crew, sample) : find_by_distances(&crew));
    for (uint64_t i = 0; i < job->count; i++)
        job->matches[i].equal_pixels = count_equal(job, job->matches[i].x, job->matches[i].y);
    return ANYN_OK;
}
