#include "axes/gpu_plan.h"

#include "axes/centre.h"
#include "core/packed.h"
#include "cuda/tiles.h"

enum {
    WARP = 32,
    /* Of resident blocks. Past the most, starting a block costs more than it gains in order. */
    WAVES = 4,
    MOST_WAVES = 32,
    MOST_SHORT_WAVES = 128
};

static uint64_t power_of_two_from(uint64_t value)
{
    return value <= 1 ? 1 : (uint64_t)2 << highest_bit(value - 1);
}

static bool fills_gpu(const struct lines *lines, uint64_t resident)
{
    return lines->count * lines->positions >= resident * AXES_THREADS * QUAD;
}

/* ---- Loading ------------------------------------------------------------------------------- */

/* The largest power of two, up to a vector's size, that divides the data's address and the strides
 * from these axes on. */
static unsigned alignment_from(const struct lines *lines, int kept, int reduced)
{
    uint64_t all = (uintptr_t)lines->data | VECTOR_BYTES;
    for (; kept < lines->kept_count; kept++)
        all |= lines->kept[kept].stride;
    for (; reduced < lines->reduced_count; reduced++)
        all |= lines->reduced[reduced].stride;
    return all & -all;
}

static uint64_t filler_for(const struct query *query)
{
    bool has_biased_squares = query->work == ADD_SQUARES && query->dtype == ANYN_I8;
    if (query->work != FIND_BEST && !has_biased_squares)
        return 0;
    uint64_t worst = query->scoring.flip_positive;
    if (is_float(query->dtype))
        worst = (query->figure & NEEDS_HIGH ? sign_bit(query->dtype) : 0) |
                (lowest_nan(query->dtype) - !query->skip_nan);
    return repeated(query->dtype, worst);
}

static bool lie_in_packs(const struct lines *lines)
{
    const struct query *query = &lines->query;
    int size = size_of(query->dtype);
    bool has_four_floats = size == 1 && query->work == ADD_SQUARES && is_float(query->dtype);
    return has_kernel(query->work, IN_PACKS, size) && !has_four_floats && lie_side_by_side(lines) &&
           lines->kept[0].stride == size;
}

/* Whether the form has pieces is settled later. Loads that take in more than their own elements are
 * slow at the array's ends, and so pay only if it fills the GPU. */
static enum form plan_loading(struct axes_launch *launch, uint64_t resident)
{
    const struct lines *lines = &launch->lines;
    const unsigned size = size_of(lines->query.dtype);
    const struct line_axis run = lines->reduced[0];
    const unsigned run_alignment = alignment_from(lines, 0, 1);
    const bool is_large = fills_gpu(lines, resident);
    launch->filler = filler_for(&lines->query);
    launch->side_by_side = lie_side_by_side(lines);
    launch->loading = alignment_from(lines, 0, 0) < size ? BY_BYTES : BY_ELEMENTS;
    if (launch->loading == BY_BYTES)
        return IN_TEAMS;
    if (lines->positions <= (uint64_t)words_in_batch(size) && lines->reduced_count == 1) {
        if (run.stride == size && run.extent % QUAD == 0 &&
            run_alignment >= min_u64((uint64_t)QUAD * size, VECTOR_BYTES))
            launch->loading = BY_QUADS;
        return lines->positions <= QUAD ? UP_TO_4 : UP_TO_16;
    }
    if (run.stride == size && !launch->side_by_side) {
        bool is_ragged = run_alignment < VECTOR_BYTES || run.extent * size % VECTOR_BYTES != 0;
        launch->is_ragged = is_ragged && is_large;
        launch->loading = is_ragged && !is_large ? BY_ELEMENTS : BY_VECTORS;
    }
    if (!lie_in_packs(lines))
        return IN_TEAMS;
    if (lines->kept[0].extent % pack_of(size) == 0 &&
        alignment_from(lines, 1, 0) >= sizeof(uint32_t))
        return IN_PACKS;
    if (!is_large || !has_skewed_packs(lines->query.work, size))
        return IN_TEAMS;
    launch->loading = BY_SKEWED_PACKS;
    return IN_PACKS;
}

/* ---- Teams --------------------------------------------------------------------------------- */

/* The batches that one thread would need for a run. */
static uint64_t batches_in_run(const struct axes_launch *launch)
{
    const struct lines *lines = &launch->lines;
    uint64_t extent = lines->reduced[0].extent;
    int size = size_of(lines->query.dtype);
    if (launch->loading != BY_VECTORS)
        return divide_up(extent, words_in_batch(size));
    uint64_t most_skew = (VECTOR_BYTES - alignment_from(lines, 0, 1)) / size;
    return divide_up(extent + most_skew, BATCH_BYTES / size);
}

/* A thread has about two batches, or merging would cost more than they do; and more if the tallies
 * are large, if its team merges through barriers, or if the last is mostly empty. But a team always
 * reads whole cache lines at once if it can. */
static void seat_along(struct axes_launch *launch, uint64_t batches, uint64_t resident)
{
    enum { CACHE_LINE_BYTES = 128, FEW_BATCHES = 4 };
    const struct query *query = &launch->lines.query;
    uint64_t effort = query->work == ADD_SQUARES ? divide_up(batches, 3) : batches;
    bool is_busy = launch->is_ragged && size_of(query->dtype) < 4;
    uint64_t team = max_u64(
        min_u64((effort + effort / 4 + 1) / 2, is_busy ? CACHE_LINE_BYTES / VECTOR_BYTES : WARP),
        effort / (launch->is_ragged ? 3 * FEW_BATCHES : FEW_BATCHES));
    if (batches <= FEW_BATCHES && query->work != ADD_SQUARES &&
        launch->lines.reduced[0].extent * size_of(query->dtype) % CACHE_LINE_BYTES == 0)
        team = batches;
    uint64_t filling = divide_up(WAVES * resident * AXES_THREADS, launch->lines.count);
    team = max_u64(team, min_u64(filling, power_of_two_from(batches)));
    launch->team = 1U << highest_bit(min_u64(team, AXES_THREADS));
    launch->abreast = AXES_THREADS / launch->team;
}

/* A wide bundle shares fewer cache lines with its neighbours, and a narrow one has fewer tallies to
 * shelve. Where a row has room for only a few, they divide it evenly. */
static void seat_across(struct axes_launch *launch, uint64_t batches, uint64_t resident)
{
    enum { NARROWEST = 2 * WARP, FEW = 8 };
    uint64_t width = launch->across;
    uint64_t teams = launch->teams;
    uint64_t abreast = width <= (uint64_t)FEW * NARROWEST && teams <= NARROWEST * resident
                           ? NARROWEST
                       : teams < WAVES * resident * AXES_THREADS ? 2 * NARROWEST
                                                                 : AXES_THREADS;
    if (!fills_gpu(&launch->lines, resident))
        abreast = WARP;
    while (abreast * batches < AXES_THREADS)
        abreast *= 2;
    if (width % abreast != 0 && width < FEW * abreast &&
        (abreast < AXES_THREADS || launch->lines.kept[0].extent < WARP)) {
        /* Just past half a block, the rest of it would be idle. */
        uint64_t widest = abreast == AXES_THREADS / 2 ? abreast : abreast + abreast / 3;
        abreast = divide_up(width, divide_up(width, widest));
        abreast = min_u64(abreast * max_u64(AXES_THREADS / abreast / batches, 1), AXES_THREADS);
    }
    launch->abreast = abreast;
    launch->team = AXES_THREADS / abreast;
}

/* `most` is what the length of a line and the room on the shelf allow. */
static uint32_t pieces_for(uint64_t bundles, uint64_t wanted, uint64_t most)
{
    return max_u64(1, min_u64(min_u64(wanted, MOST_PIECES) / bundles, most));
}

/* Each piece costs a merge, so one wave of blocks is best if it nearly fills the GPU. Otherwise
 * later waves help with what the first has left. */
static void plan_teams(struct axes_launch *launch, int together, uint64_t resident)
{
    enum { MOST_LOOSE_CHUNKS = 8 }; /* over which warps cannot drift far apart */
    const struct lines *lines = &launch->lines;
    const struct line_axis run = lines->reduced[0];
    uint64_t batches = batches_in_run(launch);
    launch->across = divide_up(lines->kept[0].extent, together);
    launch->teams = lines->count / lines->kept[0].extent * launch->across;
    if (launch->side_by_side)
        seat_across(launch, batches, resident);
    else
        seat_along(launch, batches, resident);
    launch->step = (launch->loading == BY_VECTORS ? VECTOR_BYTES : run.stride) * launch->team;
    launch->bundles = divide_up(launch->teams, launch->abreast);
    launch->run_chunks = divide_up(batches, launch->team);
    launch->chunks = lines->positions / run.extent * launch->run_chunks;
    launch->keeps_in_step = launch->side_by_side ? launch->chunks > MOST_LOOSE_CHUNKS
                                                 : launch->chunks > 2 && launch->team > WARP;

    bool one_wave_fills = resident % launch->bundles <= resident / 4 + resident / 16;
    uint64_t room = TALLY_SHELF_WORDS / tally_words(lines->query.work) / (launch->teams * together);
    launch->shelf_lines = launch->teams * together;
    uint64_t wanted = one_wave_fills ? resident : WAVES * resident;
    launch->pieces = pieces_for(launch->bundles, wanted, min_u64(launch->chunks / 2, room));
}

/* Whether short lines lie one after another, and their loads are scattered or partly idle. */
static bool is_worth_prefetching(const struct axes_launch *launch)
{
    const struct lines *lines = &launch->lines;
    uint64_t bytes = lines->positions * size_of(lines->query.dtype);
    return launch->loading == BY_VECTORS && launch->team < WARP && lines->kept_count == 1 &&
           lines->reduced_count == 1 && lines->kept[0].stride == (int64_t)bytes &&
           launch->chunks <= 3 &&
           (launch->team <= 2 || bytes % ((uint64_t)BATCH_BYTES * launch->team) != 0);
}

/* Whether a pack's arithmetic, or its lack of registers, leaves too few loads in flight. */
static bool is_slow_between_loads(const struct axes_launch *launch)
{
    enum work work = launch->lines.query.work;
    return launch->loading == BY_SKEWED_PACKS || work == ADD_SQUARES ||
           (work == ADD_FLOATS && launch->pieces > 1);
}

struct axes_plan plan_tallies(struct axes_launch *launch, unsigned resident)
{
    const struct lines *lines = &launch->lines;
    const int size = size_of(lines->query.dtype);
    enum form form = plan_loading(launch, resident);
    if (form < IN_TEAMS) {
        launch->depth = power_of_two_from(max_u64(lines->positions, QUAD));
        launch->abreast = AXES_THREADS * words_in_batch(size) / launch->depth;
        launch->bundles = divide_up(lines->count, launch->abreast);
        launch->pieces = 1;
        launch->step = lines->reduced[0].stride;
    } else {
        plan_teams(launch, form == IN_PACKS ? pack_of(size) : 1, resident);
        if (is_worth_prefetching(launch))
            launch->bundle_bytes = launch->abreast * lines->kept[0].stride;
        launch->prefetches_chunks = form == IN_PACKS && is_slow_between_loads(launch);
    }
    if (launch->pieces > 1)
        return (struct axes_plan){form == IN_PACKS ? IN_PACK_PIECES : IN_PIECES,
                                  launch->bundles * launch->pieces};
    return (struct axes_plan){
        form, min_u64(launch->bundles,
                      (uint64_t)(form < IN_TEAMS ? MOST_SHORT_WAVES : MOST_WAVES) * resident)};
}

/* Whether to give each line a thread first. That finds a few marks among many lines sooner, and
 * spares a short line of like values the long way to its variance. */
static bool is_worth_screening(const struct lines *lines, uint64_t resident)
{
    enum { LINES_A_POSITION = 64 }; /* with fewer, one thread takes longer than a team */
    return can_be_centred(&lines->query) ? lines->count / LINES_A_POSITION >= lines->positions
                                         : lines->count >= resident * AXES_THREADS;
}

unsigned plan_second_look(struct axes_launch *launch, unsigned resident)
{
    enum { ELEMENTS_A_THREAD = 64 };
    const struct lines *lines = &launch->lines;
    uint64_t threads_a_line = divide_up(lines->positions, ELEMENTS_A_THREAD);
    uint64_t abreast = AXES_THREADS / power_of_two_from(min_u64(threads_a_line, AXES_THREADS));
    if (lie_side_by_side(lines))
        abreast = max_u64(abreast, power_of_two_from(lines->kept[0].extent));
    launch->abreast = min_u64(abreast, most_exact_lines(&lines->query));
    launch->team = AXES_THREADS / launch->abreast;
    launch->bundles = divide_up(lines->count, launch->abreast);
    bool screens = is_worth_screening(lines, resident);
    launch->screened = screens ? launch->team : 0;
    bool may_share = !screens && lines->count <= EXACT_SHELF_WORDS / exact_words(&lines->query);
    launch->pieces =
        pieces_for(launch->bundles, resident, may_share ? threads_a_line / launch->team : 1);
    /* A precaution nearly always ends at once, and the sooner the fewer its blocks. */
    uint64_t waves = launch->stamp != 0 ? 1 : MOST_WAVES;
    return min_u64(exact_errands(launch), waves * resident);
}
