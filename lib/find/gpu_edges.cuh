/* The sums of gpu_windows.cuh for a large sample, from the edges that one pass finds for all tiles.
 */
#ifndef ANYN_FIND_GPU_EDGES_CUH
#define ANYN_FIND_GPU_EDGES_CUH

#include "find/gpu_windows.cuh"

/* These two give a tile's own. */
DEVICE sum *left_edge(const struct edges *edges, const struct tile *tile, unsigned term)
{
    const struct scene *scene = tile->scene;
    uint64_t column = (uint64_t)(term - SQUARES) * scene->tiles_across + tile->left / TILE_WIDTH;
    return (sum *)edges->lefts + column * edge_rows(scene) * TILE_HEIGHT + tile->top;
}

DEVICE sum *top_edge(const struct edges *edges, const struct tile *tile, unsigned term)
{
    const struct scene *scene = tile->scene;
    uint64_t row = (uint64_t)(term - SQUARES) * edge_rows(scene) + tile->top / TILE_HEIGHT;
    return (sum *)edges->tops + row * scene->tiles_across * TILE_WIDTH + tile->left;
}

/* ---- Finding them -------------------------------------------------------------------------- */

DEVICE void write_top_edge(sum *edge)
{
    __syncthreads();
    if (threadIdx.x >= TILE_WIDTH)
        return;
    sum total = 0;
#pragma unroll
    for (unsigned y = 0; y < TILE_HEIGHT; y++)
        total += board[y][threadIdx.x];
    edge[threadIdx.x] = total;
}

/* For `count` tiles in a row. The last warp's slide ends where the next tile starts. */
DEVICE void write_edges(const struct edges *edges, struct tile tile, uint32_t count, unsigned term)
{
    sum carried = 0;
    ROLLED
    for (uint32_t i = 0; i < count; i++) {
        struct slide slides[TERMS] = {};
        slides[term].start = carried;
        add_along_row(slides, (struct window_sums){&tile, term, term, i != 0}, this_lane());
        sum start = write_row(board[this_lane()], &slides[term], &tile);
        if (tile.warp == 0)
            left_edge(edges, &tile, term)[this_lane()] = start;
        if (tile.warp == WARPS - 1)
            carried = start + slides[term].changes[WARP_WIDTH];
        write_top_edge(top_edge(edges, &tile, term));
        tile = tile_at(tile.scene, tile.left + TILE_WIDTH, tile.top, 0, 1);
    }
}

/* ---- Using them ---------------------------------------------------------------------------- */

DEVICE struct slide slide_from_edge(const struct edges *edges, const struct tile *tile,
                                    unsigned term, uint32_t y)
{
    struct slide slides[TERMS] = {};
    if (tile->warp == 0)
        slides[term].start = __ldg(left_edge(edges, tile, term) + y);
    add_along_row(slides, (struct window_sums){tile, term, term, true}, y);
    return slides[term];
}

DEVICE sum sum_top_edges(const struct edges *edges, const struct tile *tile, unsigned term)
{
    const sum *edge = top_edge(edges, tile, term) + owned_x();
    sum total = 0;
#pragma unroll 4
    for (uint32_t y = 0; y < (uint32_t)tile->scene->sample.height; y += TILE_HEIGHT) {
        total += __ldg(edge);
        edge += (uint64_t)tile->scene->tiles_across * TILE_WIDTH;
    }
    return total;
}

/* The top edges from this tile's down add up to its top windows, and to some rows below them. */
DEVICE void sum_windows_by_edges(sum owned[OWNED], const struct edges *edges,
                                 const struct tile *tile, unsigned term)
{
    uint32_t height = tile->scene->sample.height;
    struct slide leaving = slide_from_edge(edges, tile, term, this_lane());
    struct slide entering = slide_from_edge(edges, tile, term, height + this_lane());
    bool is_extra = this_lane() < -height % TILE_HEIGHT;
    struct slide top = {{0}, is_extra ? -entering.start : 0};
    struct slide step = {{0}, entering.start - leaving.start};
#pragma unroll
    for (unsigned x = 1; x <= WARP_WIDTH; x++) {
        top.changes[x] = is_extra ? -entering.changes[x] : 0;
        step.changes[x] = entering.changes[x] - leaving.changes[x];
    }
    slide_down(owned, tile, &top, step, sum_top_edges(edges, tile, term));
}

#endif
