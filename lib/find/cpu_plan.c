#include "find/cpu_plan.h"

enum {
    LONGEST = 1 << 17,
    LARGEST_AREA = 1 << 24, /* for which exact_bits is still 1 or more */
    USUAL_AREA = 1 << 22,   /* more is allowed only in proportion to the image */
    PRIVATE_AREA = 1 << 18, /* the most that each thread has for itself */
    AREA_FOR_A_THREAD = 1 << 14
};

/* A correlation of x and y by transforms is off by less than |x| |y| e (3 p d + 7), in Euclidean
 * norms (Percival, Math. Comp. 72, 2003), where e is 2^-53 and the p passes of each transform are
 * each off by d e. A pass of radix 4 has two additions, a complex product that is within sqrt(5) e
 * and a twiddle that is within 8 e, so d is 12.3; and p is at most 12. That is under 2^-44 |x| |y|,
 * so rounding gives the true integer if the products of the norms add up to at most 2^43. */
int exact_bits(const struct transform_plan *plan, unsigned planes, uint32_t highest)
{
    uint128 areas =
        (uint128)plan->across.length * plan->down.length * plan->across.piece * plan->down.piece;
    uint128 squared = areas * planes * planes * highest * highest;
    int squared_bits = squared >> 64 ? 65 + highest_bit(squared >> 64) : 1 + highest_bit(squared);
    return 43 - (squared_bits + 1) / 2;
}

static unsigned transforms_for(const struct transform_plan *plan, unsigned planes, uint32_t highest,
                               int bits)
{
    return (planes + 1) * divide_up(bits, exact_bits(plan, planes, highest));
}

/* For each piece of each tile. */
static unsigned transform_count(const struct transform_plan *plan, const struct find_job *job)
{
    int bits = 8 * (int)value_bytes(&job->sample);
    unsigned count =
        transforms_for(plan, colours_of(&job->sample), all_bits(job->sample.dtype), bits);
    if (is_masked(job))
        count += transforms_for(plan, 1, 1, 2 * bits + 2) + (job->metric == ANYN_NCC ? 2 : 0);
    return count;
}

/* The time for a pixel grows with the passes, and as a transform outgrows each cache. */
static double transform_nanoseconds(uint64_t area)
{
    int levels = highest_bit(area);
    return 1500 + (double)area * (0.4 + 0.07 * levels + 0.12 * fmax(levels - 16, 0));
}

static void estimate(struct transform_plan *plan, const struct find_job *job, unsigned threads)
{
    const double start_of_a_thread = 20000;
    const anyn_image *sample = &job->sample;
    struct axis_plan across = plan->across;
    struct axis_plan down = plan->down;
    uint64_t area = (uint64_t)across.length * down.length;
    uint64_t tiles = divide_up(job->across, across.step) * divide_up(job->down, down.step);
    uint64_t pieces =
        divide_up(sample->width, across.piece) * divide_up(sample->height, down.piece);
    double positions = (double)across.step * down.step;
    double transform = transform_nanoseconds(area);
    double spectra = 2 * transform * (colours_of(sample) + is_masked(job));
    double windows = (double)(across.step + sample->width) * (double)(down.step + sample->height);
    double tile =
        (double)pieces * (transform * transform_count(plan, job) + (pieces > 1) * spectra) +
        windows * 0.5 * colours_of(sample) + positions * (job->metric == ANYN_NCC ? 4 : 1);

    unsigned sharers =
        max_u64(min_u64(min_u64(threads, area / AREA_FOR_A_THREAD), down.length / MOST_LANES), 1);
    double shared_speed = 1 + 0.6 * (sharers - 1);
    unsigned owners = (unsigned)fmin((double)min_u64(threads, tiles),
                                     1 + tile * (double)tiles / start_of_a_thread);
    double alone = (double)divide_up(tiles, owners) * tile;
    double together = (double)tiles * tile / shared_speed;
    bool is_shared = pieces > 1 || area > PRIVATE_AREA || together < alone;
    plan->tile_threads = is_shared ? 1 : owners;
    plan->pass_threads = is_shared ? sharers : 1;
    plan->tile_nanoseconds = tile;
    plan->nanoseconds = (is_shared ? together : alone) + spectra / shared_speed;

    /* Each further match has its tile ranked again, and searched again. */
    double matches = fmin((double)job->capacity - 1, (double)job->across * (double)job->down /
                                                         (double)(sample->width * sample->height));
    if (matches > 0 && !job->map)
        plan->nanoseconds +=
            matches * positions + plan->nanoseconds * fmin(2 * matches / (double)tiles, 1);
}

/* The sample whole, or else in equal pieces that leave half of a transform to the positions. */
static struct axis_plan axis_of(uint32_t length, uint64_t extent, uint64_t positions, bool is_cut)
{
    uint64_t longest = is_cut ? length + 1 - min_u64(positions, length / 2) : length;
    uint32_t piece = divide_up(extent, divide_up(extent, longest));
    return (struct axis_plan){length, piece, min_u64(length + 1 - piece, positions)};
}

struct transform_plan plan_transforms(const struct find_job *job, unsigned threads)
{
    const anyn_image *image = &job->image;
    const anyn_image *sample = &job->sample;
    uint64_t most = min_u64(max_u64(image->width * image->height / 4, USUAL_AREA), LARGEST_AREA);
    struct transform_plan best = {.nanoseconds = INFINITY};
    for (uint64_t width = 2 * MOST_LANES; width <= LONGEST; width *= 2) {
        for (uint64_t height = MOST_LANES; height <= LONGEST && width * height <= most;
             height *= 2) {
            for (int cuts = 0; cuts < 4; cuts++) {
                if ((cuts & 1 && 2 * sample->width <= width) ||
                    (cuts & 2 && 2 * sample->height <= height))
                    continue;
                struct transform_plan plan = {
                    .across = axis_of(width, sample->width, job->across, cuts & 1),
                    .down = axis_of(height, sample->height, job->down, cuts & 2)};
                estimate(&plan, job, threads);
                if (plan.nanoseconds < best.nanoseconds)
                    best = plan;
            }
            if (height >= image->height || height > 32 * sample->height)
                break;
        }
        if (width >= image->width || width > 256 * sample->width)
            break;
    }
    return best;
}
