/* ssd and ncc. A tile's sums of products come from transforms, so they cost the same for a sample
 * of any size. Its sums over the image alone slide along; or, under a mask, come from transforms
 * too. */
#include "core/arena.h"
#include "cpu/variants.h"
#include "find/cpu_correlation.h"

#include <stdlib.h>

ISA_TABLE(variants, correlation_variant, find_correlation);

enum { SLID_ROWS = 4 }; /* a slider's columns and its sums, of squares and of values */

/* The memory for one tile at a time. */
struct desk {
    char *planes, *scratch;
    uint64_t *sums[TERMS]; /* NULL for those that no transform gives */
    uint64_t *slid;        /* for each band of its rows */
};

struct transforms {
    struct crew *crew;
    struct moments sample;
    struct transform_plan plan;
    struct correlation_passes passes;
    struct twiddles *tree;
    char *spectra; /* of a piece of the sample: each colour, and then any mask */
    struct desk desks[MAX_THREADS];
};

static bool is_one_piece(const struct transforms *t)
{
    const anyn_image *sample = &t->crew->job->sample;
    return t->plan.piece.width >= sample->width && t->plan.piece.height >= sample->height;
}

/* ---- Correlations -------------------------------------------------------------------------- */

static void run_pass(const struct transforms *t, task_function *pass, uint64_t tasks, void *context)
{
    if (t->plan.tile_threads == 1)
        crew_run(t->crew, t->plan.pass_threads, tasks, pass, context);
    for (uint64_t task = 0; t->plan.tile_threads != 1 && task < tasks; task++)
        pass(context, task, 0);
}

static void run_passes(const struct transforms *t, struct correlation *work)
{
    work->plan = &t->plan;
    work->tree = t->tree;
    run_pass(t, t->passes.rows_forward, t->plan.down.length / MOST_LANES, work);
    run_pass(t, t->passes.columns, t->plan.across.length / 2 / MOST_LANES, work);
    run_pass(t, t->passes.rows_backward, divide_up(work->positions.height, MOST_LANES), work);
}

static void transform_piece(const struct transforms *t, struct area piece)
{
    const struct find_job *job = t->crew->job;
    run_passes(t, &(struct correlation){.source = &job->sample,
                                        .pixels = piece,
                                        .term = PAIRED,
                                        .bits = 16,
                                        .plane_count = colours_of(&job->sample) + is_masked(job),
                                        .planes = t->spectra,
                                        .scratch = t->desks[0].scratch});
}

/* The image's values are taken in digits that are small enough for exact results. */
static void correlate(const struct transforms *t, const struct desk *desk, enum term term,
                      struct area tile, struct area piece)
{
    const anyn_image *image = &t->crew->job->image;
    struct digits digits = exact_digits(term, image, t->plan.across, t->plan.down);
    struct correlation work = {
        .source = image,
        .pixels = {tile.x + piece.x, tile.y + piece.y, tile.width + piece.width - 1,
                   tile.height + piece.height - 1},
        .term = term,
        .bits = digits.bits,
        .plane_count = planes_in(term, image),
        .planes = desk->planes,
        .spectra = t->spectra + (term == PAIRED ? 0 : colours_of(image) * plane_bytes(&t->plan)),
        .positions = in_block(&t->plan, tile),
        .sums = desk->sums[term],
        .scratch = desk->scratch,
    };
    for (; work.shift < digits.count * digits.bits; work.shift += work.bits) {
        work.is_first = work.shift == 0 && piece.x == 0 && piece.y == 0;
        run_passes(t, &work);
    }
}

/* ---- Tiles --------------------------------------------------------------------------------- */

struct ranking {
    const struct transforms *t;
    const struct desk *desk;
    struct area tile;
    uint64_t *ranks;
    uint64_t band; /* rows in a task */
};

static size_t slid_length(const struct transforms *t)
{
    return divide_up(t->plan.tile.width + t->crew->job->sample.width, MOST_LANES) * MOST_LANES;
}

static void rank_band(void *context, uint64_t band, unsigned worker)
{
    const struct ranking *ranking = context;
    const struct transforms *t = ranking->t;
    const struct find_job *job = t->crew->job;
    struct area tile = ranking->tile;
    (void)worker;
    uint64_t top = band * ranking->band;
    struct slider slider = {.image = &job->image,
                            .box = {tile.x, tile.y + top, job->sample.width, job->sample.height},
                            .places = tile.width};
    uint64_t *window[TERMS] = {NULL};
    uint64_t *slid = ranking->desk->slid + band * SLID_ROWS * slid_length(t);
    for (enum term term = SQUARES; term < terms_of(job->metric); term++) {
        window[term] = slid + 2 * (term - SQUARES) * slid_length(t);
        slider.columns[term] = window[term] + slid_length(t);
    }
    for (uint64_t y = top; y < min_u64(top + ranking->band, tile.height); y++) {
        uint64_t *const *sums = ranking->desk->sums;
        size_t start = y * sums_stride(&t->plan);
        struct row_sums row;
        for (enum term term = 0; term < TERMS; term++)
            row.of[term] = sums[term] ? sums[term] + start : window[term];
        if (!is_masked(job))
            find_loops()->slide(&slider, window);
        find_loops()->rank_sums(ranking->ranks + y * t->plan.tile.width, row, tile.width, job,
                                t->sample);
    }
}

static void rank_tile(void *state, struct area tile, uint64_t *ranks, unsigned worker)
{
    const struct transforms *t = state;
    const struct desk *desk = &t->desks[worker];
    const anyn_image *sample = &t->crew->job->sample;
    for (uint64_t y = 0; y < sample->height; y += t->plan.piece.height) {
        for (uint64_t x = 0; x < sample->width; x += t->plan.piece.width) {
            struct area piece = {x, y, min_u64(t->plan.piece.width, sample->width - x),
                                 min_u64(t->plan.piece.height, sample->height - y)};
            if (!is_one_piece(t))
                transform_piece(t, piece);
            for (enum term term = 0; term < TERMS; term++)
                if (desk->sums[term])
                    correlate(t, desk, term, tile, piece);
        }
    }
    struct ranking ranking = {t, desk, tile, .band = divide_up(tile.height, t->plan.pass_threads)};
    ranking.ranks = ranks;
    run_pass(t, rank_band, divide_up(tile.height, ranking.band), &ranking);
}

/* ---- Setting up ---------------------------------------------------------------------------- */

static void plant_tree(struct twiddles *tree, size_t nodes)
{
    for (size_t node = 0; node < nodes; node++) {
        double turn = half_turns_of(2 * node);
        for (int power = 1; power <= 3; power++)
            sincos(M_PI * (power * turn), &tree[node].powers[power - 1][1],
                   &tree[node].powers[power - 1][0]);
    }
}

static size_t node_count(const struct transform_plan *plan)
{
    return max_u64((ROW_ROOT + 1) * plan->across.length / 2, plan->down.length) / 4;
}

/* Returns the bytes that it takes. `memory` may be NULL. */
static size_t lay_out(struct transforms *t, void *memory)
{
    const struct find_job *job = t->crew->job;
    const struct transform_plan *plan = &t->plan;
    size_t colours = colours_of(&job->sample);
    size_t sums = sums_stride(plan) * (plan->down.step + MOST_LANES) * sizeof(uint64_t);
    struct arena arena = {memory, 0};
    t->tree = arena_take(&arena, node_count(plan) * sizeof *t->tree);
    t->spectra = arena_take(&arena, (colours + is_masked(job)) * plane_bytes(plan));
    for (struct desk *desk = t->desks; desk < t->desks + plan->tile_threads; desk++) {
        desk->planes = arena_take(&arena, colours * plane_bytes(plan));
        desk->scratch = arena_take(&arena, plan->pass_threads * scratch_bytes(plan));
        desk->slid = arena_take(&arena, min_u64(plan->pass_threads, plan->tile.height) *
                                            slid_length(t) * SLID_ROWS * sizeof(uint64_t));
        for (enum term term = 0; term < TERMS; term++)
            desk->sums[term] = term < transformed_terms(job) ? arena_take(&arena, sums) : NULL;
    }
    return arena.used;
}

anyn_status find_by_transforms(struct crew *crew, struct moments sample)
{
    struct find_job *job = crew->job;
    struct transforms t = {.crew = crew,
                           .sample = sample,
                           .plan = plan_transforms(job, crew->threads),
                           .passes = variants[current_isa()]()};
    char *memory;
    TRY(allocate_scratch(&memory, lay_out(&t, NULL)));
    lay_out(&t, memory);
    plant_tree(t.tree, node_count(&t.plan));
    if (is_one_piece(&t))
        transform_piece(&t, (struct area){0, 0, job->sample.width, job->sample.height});

    anyn_status status = rank_every_tile(
        crew, (struct method){t.plan.tile.width, t.plan.tile.height, t.plan.tile_threads,
                              t.plan.tile_nanoseconds, true, rank_tile, &t});
    free(memory);
    return status;
}
