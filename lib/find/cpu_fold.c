/* A folded search on the CPU. Its map is a method like any other, which only looks ranks up. */
#include "find/cpu.h"
#include "find/selection.h"

/* ---- Folding ------------------------------------------------------------------------------- */

struct folding {
    struct fold fold;
    const anyn_image *to, *from;
    uint64_t rows, columns; /* in a task */
};

static void fold_part(void *context, uint64_t task, unsigned worker)
{
    (void)worker;
    const struct folding *folding = context;
    const anyn_image *to = folding->to;
    uint64_t tasks_across = divide_up(to->width, folding->columns);
    struct position first = {task % tasks_across * folding->columns,
                             task / tasks_across * folding->rows};
    uint64_t right = min_u64(first.x + folding->columns, to->width);
    for (uint64_t bottom = min_u64(first.y + folding->rows, to->height); first.y < bottom;
         first.y++)
        fold_pixels(folding->fold, to, folding->from, first, right, 1);
}

/* An upright image is read a column at a time, so a task takes as much as stays in the cache. */
void fold_image(struct crew *crew, struct fold fold, const anyn_image *to, const anyn_image *from)
{
    enum { MOST_COLUMNS = 512, PIXELS_IN_A_TASK = 32 << 10 };
    uint64_t columns = divide_up(to->width, divide_up(to->width, MOST_COLUMNS));
    struct folding folding = {fold, to, from, PIXELS_IN_A_TASK / columns, columns};
    crew_run(crew, crew->threads,
             divide_up(to->width, columns) * divide_up(to->height, folding.rows), fold_part,
             &folding);
}

/* ---- Unfolding ----------------------------------------------------------------------------- */

struct unfolding {
    struct fold fold;
    const struct find_job *folded;
    uint32_t tile_width;
};

SHARED void look_up_ranks(uint64_t *ranks, const struct unfolding *unfolding, struct area tile,
                          anyn_dtype dtype)
{
    struct fold fold = unfolding->fold;
    const void *map = unfolding->folded->map;
    uint64_t pitch = unfolding->folded->across;
    anyn_metric metric = is_float(dtype)                           ? ANYN_NCC
                         : unfolding->folded->metric == ANYN_EQUAL ? ANYN_EQUAL
                                                                   : ANYN_SSD;
    for (uint64_t y = tile.y; y < tile.y + tile.height; y++, ranks += unfolding->tile_width) {
        for (uint64_t x = 0; x < tile.width; x++) {
            struct position place = folded_position(fold, tile.x + x, y);
            ranks[x] = rank_of(metric, load_score(map, place.y * pitch + place.x, dtype));
        }
    }
}

static void rank_tile(void *state, struct area tile, uint64_t *ranks, unsigned worker)
{
    (void)worker;
    const struct unfolding *unfolding = state;
    anyn_dtype dtype = unfolding->folded->map_dtype;
    if (dtype == ANYN_F32)
        look_up_ranks(ranks, unfolding, tile, ANYN_F32);
    else if (dtype == ANYN_F64)
        look_up_ranks(ranks, unfolding, tile, ANYN_F64);
    else if (size_of(dtype) == sizeof(uint32_t))
        look_up_ranks(ranks, unfolding, tile, ANYN_U32);
    else
        look_up_ranks(ranks, unfolding, tile, ANYN_U64);
}

anyn_status find_by_unfolding(struct crew *crew, struct fold fold, const struct find_job *folded)
{
    enum { POSITIONS_IN_A_TILE = 1024, MOST_ROWS = 16, NANOSECONDS_FOR_A_POSITION = 2 };
    const struct find_job *job = crew->job;
    uint32_t width = min_u64(job->across, POSITIONS_IN_A_TILE / min_u64(job->down, MOST_ROWS));
    struct unfolding unfolding = {fold, folded, width};
    return rank_every_tile(crew, (struct method){width, POSITIONS_IN_A_TILE / width, crew->threads,
                                                 POSITIONS_IN_A_TILE * NANOSECONDS_FOR_A_POSITION,
                                                 false, rank_tile, &unfolding});
}
