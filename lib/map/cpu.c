/* The element-wise loops for one type and instruction set. */
#include "cpu/element.h"
#include "cpu/prefetch.h"
#include "map/backends.h"

map_kernel VARIANT;

/* The arrays are the same or apart, so no element depends on another. */
SHARED void apply(enum map_operation operation, struct map map)
{
    loose_element *out = (loose_element *)map.arrays[OUT];
    const loose_element *x = (const loose_element *)map.arrays[X];
    const loose_element *y = (const loose_element *)map.arrays[Y];
    bool reads = operation == MAP_AXPY;
#pragma omp simd
    for (uint64_t i = 0; i < map.count; i++)
        out[i] = (element)map_element(DTYPE, operation, map.constant, i, reads ? x[i] : 0,
                                      reads ? y[i] : 0);
}

SHARED void apply_by_lines(enum map_operation operation, const struct map *whole)
{
    enum { LINE_ELEMENTS = CACHE_LINE / DTYPE_BYTES };
    /* With its operation and type as constants. */
    struct map map = {operation,
                      DTYPE,
                      whole->count,
                      whole->constant,
                      {whole->arrays[OUT], whole->arrays[X], whole->arrays[Y]}};
    size_t ahead = prefetch_distance();
    uint64_t done = 0;
    for (; map.count - done >= LINE_ELEMENTS; done += LINE_ELEMENTS) {
        struct map line = map_part(map, done, LINE_ELEMENTS);
        for (int i = 0; i < operand_count(operation); i++)
            prefetch((uintptr_t)line.arrays[i] + ahead);
        apply(operation, line);
    }
    apply(operation, map_part(map, done, map.count - done));
}

/* Each run of equal elements is found by halving, and filled. */
SHARED void iota_in_runs(struct map map)
{
    enum { LONGEST_RUN = 1 << 12, SHORTEST_RUN = 1 << 3 };
    for (uint64_t done = 0; done < map.count;) {
        struct map run = map_part(map, done, min_u64(map.count - done, LONGEST_RUN));
        while (run.count > SHORTEST_RUN && !iota_is_flat(DTYPE, run.constant, run.count))
            run.count /= 2;
        done += run.count;
        if (run.count > SHORTEST_RUN) {
            run.constant = iota_element(DTYPE, (int64_t)run.constant);
            apply(MAP_FILL, run);
        } else {
            apply(MAP_IOTA, run);
        }
    }
}

void VARIANT(const struct map *map)
{
    if (map->operation == MAP_FILL)
        apply_by_lines(MAP_FILL, map);
    else if (map->operation == MAP_IOTA && DTYPE == ANYN_BF16)
        iota_in_runs(*map);
    else if (map->operation == MAP_IOTA)
        apply(MAP_IOTA, *map);
    else if (has_axpy(DTYPE))
        apply_by_lines(MAP_AXPY, map);
}
