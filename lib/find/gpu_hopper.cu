/* Correlation by Hopper's warpgroup products, which its tensor cores take 1.5 times as fast as a
 * warp's. They are those of gpu_products.cuh, four by sixteen: each warp moves the sample one more
 * word to the right, and the image's side is every fourth column of a strip of four tiles. That
 * side is read from shared memory, where eight cells of a column already are one of the
 * instruction's core matrices. It is for sums of 32 bits: transforms are quicker at any that need
 * more. */
#include "find/gpu_products.cuh"

enum {
    PRODUCT_COLUMNS = STRIP_TILES * TILE_COLUMNS,
    GROUP_STEPS = 4, /* are issued together, while the next group's sample is loaded */
    /* The part of the sample that one copy of the image serves. Four blocks' copies fit. */
    CHUNK_BANDS = 4,
    CHUNK_STEPS = 17 * GROUP_STEPS,
    REACH = (PRODUCT_COLUMNS - 1) * WARPS, /* from a product's first column to its last */
    COPY_CELLS = (TILE_HEIGHT + CHUNK_BANDS * BAND_ROWS) / CELL,
};

__shared__ __align__(128) uint4 copy[CHUNK_STEPS + REACH][COPY_CELLS];

struct chunk {
    const uint32_t *image;        /* under its first step */
    const struct shifts *overlay; /* likewise, for this warp */
    uint32_t steps, bands;
};

/* The tensor cores read it through another proxy than the threads write it by. */
DEVICE void copy_image(const struct chunk *chunk, const struct scene *scene)
{
    unsigned cell = threadIdx.x % COPY_CELLS;
    __syncthreads();
    if (cell * CELL < TILE_HEIGHT + chunk->bands * BAND_ROWS)
        for (unsigned column = threadIdx.x / COPY_CELLS; column < chunk->steps + REACH;
             column += FIND_THREADS / COPY_CELLS)
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                             (uint32_t)__cvta_generic_to_shared(&copy[column][cell])),
                         "l"(chunk->image + (uint64_t)column * scene->planes.rows + cell * CELL));
    asm volatile("cp.async.wait_all; fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
}

/* In cells: its start, the way to the rest of a band, and the way to the next eight cells. */
DEVICE uint64_t describe(const uint4 *first)
{
    return (__cvta_generic_to_shared(first) & 0x3ffff) / sizeof *first | 1U << 16 |
           (uint64_t)(WARPS * COPY_CELLS) << 32;
}

#define HELD(i) "+r"(sums[i][0]), "+r"(sums[i][1]), "+r"(sums[i][2]), "+r"(sums[i][3])
#define ALL_HELD                                                                                   \
    HELD(0), HELD(1), HELD(2), HELD(3), HELD(4), HELD(5), HELD(6), HELD(7), HELD(8), HELD(9),      \
        HELD(10), HELD(11), HELD(12), HELD(13), HELD(14), HELD(15)

DEVICE void start_product(uint32_t sums[PRODUCT_COLUMNS][4], struct fragment sample, uint64_t image)
{
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k32.s32.u8.u8 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
                 "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
                 "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
                 "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
                 "}, {%64, %65, %66, %67}, %68, 1;"
                 : ALL_HELD
                 : "r"(sample.upper.x), "r"(sample.upper.y), "r"(sample.lower.x),
                   "r"(sample.lower.y), "l"(image));
}

struct group {
    struct fragment samples[GROUP_STEPS];
    uint64_t image;
};

/* A warp's way through a chunk. At each end of the sample it is over the overlay's margin. */
struct cursor {
    const uint2 *pairs;
    uint64_t image;
    uint32_t step;
};

DEVICE struct group next_group(struct cursor *cursor, const struct chunk *chunk,
                               const struct scene *scene)
{
    uint64_t pitch = (uint64_t)scene->overlay.rows * PAIRS_IN_ROW;
    struct group group;
    group.image = cursor->image;
#pragma unroll
    for (unsigned i = 0; i < GROUP_STEPS; i++, cursor->pairs += pitch)
        group.samples[i] = load_fragment(cursor->pairs, CELL);
    cursor->image += GROUP_STEPS * COPY_CELLS;
    if ((cursor->step += GROUP_STEPS) == chunk->steps) {
        cursor->step = 0;
        cursor->pairs -= chunk->steps * pitch - BAND_ROWS * PAIRS_IN_ROW;
        cursor->image -= chunk->steps * COPY_CELLS - BAND_ROWS / CELL;
    }
    return group;
}

#define SAMPLE(i)                                                                                  \
    "r"(group->samples[i].upper.x), "r"(group->samples[i].upper.y),                                \
        "r"(group->samples[i].lower.x), "r"(group->samples[i].lower.y)

/* The fence names the registers that must be ready before it. */
DEVICE struct group multiply_group(uint32_t sums[PRODUCT_COLUMNS][4], const struct group *group,
                                   struct cursor *cursor, const struct chunk *chunk,
                                   const struct scene *scene)
{
    asm volatile("wgmma.fence.sync.aligned;"
                 : ALL_HELD
                 : SAMPLE(0), SAMPLE(1), SAMPLE(2), SAMPLE(3)
                 : "memory");
#pragma unroll
    for (unsigned i = 0; i < GROUP_STEPS; i++)
        start_product(sums, group->samples[i], group->image + i * COPY_CELLS);
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    struct group next = next_group(cursor, chunk, scene);
    asm volatile("wgmma.wait_group.sync.aligned 0;" : ALL_HELD::"memory");
    return next;
}

/* Two groups take turns, since a product's registers must lie still until it is done. */
DEVICE void multiply_chunk(uint32_t sums[PRODUCT_COLUMNS][4], const struct chunk *chunk,
                           const struct scene *scene)
{
    struct cursor cursor = {pair_under(chunk->overlay + this_lane() % CELL), describe(copy[0]), 0};
    struct group even = next_group(&cursor, chunk, scene);
    uint32_t groups = chunk->bands * chunk->steps / GROUP_STEPS;
    copy_image(chunk, scene);
    ROLLED
    for (; groups >= 2; groups -= 2) {
        struct group odd = multiply_group(sums, &even, &cursor, chunk, scene);
        even = multiply_group(sums, &odd, &cursor, chunk, scene);
    }
    if (groups != 0)
        multiply_group(sums, &even, &cursor, chunk, scene);
}

struct outlet {
    struct held *first_tile;
    uint32_t tile_stride;
    unsigned wanted; /* a bit for each tile of the strip */
    bool is_started;
};

DEVICE void pour(uint32_t sums[PRODUCT_COLUMNS][4], struct outlet *outlet, unsigned shift)
{
#pragma unroll
    for (unsigned column = 0; column < PRODUCT_COLUMNS; column++) {
        struct held *place = outlet->first_tile + column / TILE_COLUMNS * outlet->tile_stride +
                             column % TILE_COLUMNS * FIND_THREADS + threadIdx.x;
        bool is_wanted = outlet->wanted >> column / TILE_COLUMNS & 1;
        struct held held = {};
        if (is_wanted && outlet->is_started)
            held = *place;
#pragma unroll
        for (unsigned i = 0; i < 4; i++) {
            held.sums[i] += sums[column][i] << shift;
        }
        if (is_wanted)
            *place = held;
    }
    outlet->is_started = true;
}

DEVICE void correlate_strip(struct outlet *outlet, const struct layers *layers,
                            const struct scene *scene)
{
    uint32_t steps = divide_up(scene->overlay.columns + WARPS - 1, GROUP_STEPS) * GROUP_STEPS;
    uint32_t bands = bands_in(&scene->overlay);
    uint32_t sums[PRODUCT_COLUMNS][4] = {{0}};
    for (uint32_t layer = 0, band = 0, step = 0; layer < layers->count;) {
        struct chunk chunk = {layers->image + layer * layers->image_stride +
                                  (uint64_t)step * scene->planes.rows + band * BAND_ROWS,
                              layers->overlay + layer * layers->overlay_stride +
                                  ((int64_t)step - threadIdx.x / WARP_THREADS) *
                                      scene->overlay.rows +
                                  band * BAND_ROWS,
                              min(steps - step, CHUNK_STEPS), min(bands - band, CHUNK_BANDS)};
        multiply_chunk(sums, &chunk, scene);
        step = (step + chunk.steps) % steps;
        band = step != 0 ? band : (band + chunk.bands) % bands;
        layer += step == 0 && band == 0;
    }
    pour(sums, outlet, layers->shift);
}

DEVICE void take_strip(const struct correlate_launch *launch, uint32_t strip)
{
    const struct scene *scene = &launch->scene;
    uint32_t strips_across = divide_up(scene->tiles_across, STRIP_TILES);
    uint32_t across = strip % strips_across * STRIP_TILES;
    uint32_t down = strip / strips_across + launch->first / scene->tiles_across;
    int64_t slot = (int64_t)down * scene->tiles_across + across - launch->first;
    unsigned wanted = 0;
    for (unsigned i = 0; i < STRIP_TILES; i++)
        wanted |= (across + i < scene->tiles_across && (uint64_t)(slot + i) < launch->count) << i;
    struct tile tile = tile_at(scene, across * TILE_WIDTH, down * TILE_HEIGHT, 0, 1);
    unsigned count = correlations_in(scene);
    ROLLED
    for (unsigned term = 0; term < count && wanted != 0; term++) {
        struct outlet outlet = {(struct held *)launch->correlated +
                                    (slot * count + term) * HELD_IN_TILE,
                                count * HELD_IN_TILE, wanted, false};
        ROLLED
        for (unsigned i = 0; i < weights_in(scene, term); i++) {
            struct layers layers = layers_of(&tile, term, i);
            correlate_strip(&outlet, &layers, scene);
        }
    }
}

/* The grid is no more than the card holds at once. */
KERNEL(FIND_THREADS, FIND_RESIDENT) find_correlations(struct correlate_launch launch)
{
    assume_block(FIND_THREADS);
    for (uint32_t strip = blockIdx.x; strip < launch.strips; strip += gridDim.x)
        take_strip(&launch, strip);
}
