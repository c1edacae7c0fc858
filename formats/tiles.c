#include "formats/tiles.h"

#include "core/dtype.h"

enum order {
    C_ORDER,
    FORTRAN_ORDER,
    FORTRAN_PAIRS /* the same, but the last axis varies fastest: complex numbers */
};

enum {
    BLOCK_ELEMENTS = 512,   /* transposed at a time: their cache lines, read and written, fit L1 */
    SLAB_BYTES = 128 << 10, /* read at a time: it fits L2 */
    CACHE_LINE = 64,
    C_RUN_WEIGHT = 4 /* a run in C order costs the caller's work on it, as well as a read */
};

static enum order order_of(const struct array *array)
{
    if (array_is_in_c_order(array))
        return C_ORDER;
    return array->is_complex ? FORTRAN_PAIRS : FORTRAN_ORDER;
}

/* Rank 0 is the axis that varies fastest. */
static int axis_of_rank(enum order order, int axes, int rank)
{
    if (order == C_ORDER)
        return axes - 1 - rank;
    return order == FORTRAN_PAIRS ? (rank + axes - 1) % axes : rank;
}

bool array_is_in_c_order(const struct array *array)
{
    if (!array->fortran_order || array->not_numbers || array->count == 0)
        return true;
    int long_axes = 0;
    for (int axis = 0; axis < array->shape.axes - array->is_complex; axis++)
        long_axes += array->shape.extents[axis] > 1;
    return long_axes <= 1;
}

bool arrays_share_other_order(const struct array *a, const struct array *b)
{
    return order_of(a) != C_ORDER && order_of(a) == order_of(b);
}

int array_axis_stored_as(const struct array *array, int stored_axis)
{
    return axis_of_rank(order_of(array), array->shape.axes, array->shape.axes - 1 - stored_axis);
}

/* ---- Cutting ------------------------------------------------------------------------------- */

struct run {
    uint64_t count;
    int cut_axis; /* the one that ends it, or -1 if it is the whole array */
};

static struct run run_of(enum order order, const struct shape *size, const struct shape *whole)
{
    struct run run = {1, -1};
    for (int rank = 0; rank < size->axes && run.cut_axis < 0; rank++) {
        int axis = axis_of_rank(order, size->axes, rank);
        run.count *= size->extents[axis];
        if (size->extents[axis] < whole->extents[axis])
            run.cut_axis = axis;
    }
    return run;
}

static struct run shorter(struct run a, struct run b)
{
    return a.count <= b.count ? a : b;
}

/* Lengthens the shortest run by an eighth at a time, until the tile is full. That also keeps clear
 * of strides that are powers of two, which would crowd a few sets of the cache. */
static void grow(struct shape *size, const struct array *a, const struct array *b, uint64_t most)
{
    const struct shape *whole = &a->shape;
    for (uint64_t count = size->extents[size->axes - 1];;) {
        struct run in_c = run_of(C_ORDER, size, whole);
        in_c.count /= C_RUN_WEIGHT;
        struct run stored =
            shorter(run_of(order_of(a), size, whole), run_of(order_of(b), size, whole));
        int axis = shorter(in_c, stored).cut_axis;
        uint64_t *extent = &size->extents[axis];
        uint64_t others = count / *extent;
        uint64_t longer = min_u64(*extent + *extent / 8 + 1, whole->extents[axis]);
        if (others * longer > most)
            return;
        *extent = longer;
        count = others * longer;
    }
}

struct tiling tiling_of(const struct array *a, const struct array *b, uint64_t most,
                        bool whole_pixels)
{
    const struct shape *whole = &a->shape;
    struct tiling tiling = {whole, *whole, 1};
    if (a->count <= most)
        return tiling;
    for (int axis = 0; axis < whole->axes - whole_pixels; axis++)
        tiling.size.extents[axis] = 1;
    grow(&tiling.size, a, b, most);
    for (int axis = 0; axis < whole->axes; axis++)
        tiling.count *= divide_up(whole->extents[axis], tiling.size.extents[axis]);
    return tiling;
}

struct tiling tiling_as_stored(const struct array *array, uint64_t most)
{
    const struct shape *whole = &array->shape;
    struct tiling tiling = {whole, *whole, 1};
    for (int rank = 0; rank < whole->axes; rank++) {
        int axis = axis_of_rank(order_of(array), whole->axes, rank);
        uint64_t parts = divide_up(whole->extents[axis], most);
        tiling.size.extents[axis] = divide_up(whole->extents[axis], parts);
        tiling.count *= divide_up(whole->extents[axis], tiling.size.extents[axis]);
        most = parts == 1 ? most / whole->extents[axis] : 1;
    }
    return tiling;
}

struct tile tile_at(const struct tiling *tiling, uint64_t index)
{
    const struct shape *whole = tiling->whole;
    struct tile tile = {whole, .corner.axes = whole->axes, .size.axes = whole->axes, .count = 1};
    for (int axis = whole->axes - 1; axis >= 0; axis--) {
        uint64_t step = tiling->size.extents[axis];
        uint64_t across = divide_up(whole->extents[axis], step);
        tile.corner.extents[axis] = index % across * step;
        tile.size.extents[axis] = min_u64(step, whole->extents[axis] - tile.corner.extents[axis]);
        tile.count *= tile.size.extents[axis];
        index /= across;
    }
    tile.run_count = run_of(C_ORDER, &tile.size, whole).count;
    return tile;
}

static uint64_t locate_in(enum order order, const struct tile *tile, uint64_t element)
{
    uint64_t position = 0;
    uint64_t stride = 1;
    for (int rank = 0; rank < tile->size.axes; rank++) {
        int axis = axis_of_rank(order, tile->size.axes, rank);
        position += (tile->corner.extents[axis] + element % tile->size.extents[axis]) * stride;
        element /= tile->size.extents[axis];
        stride *= tile->whole->extents[axis];
    }
    return position;
}

uint64_t tile_locate(const struct tile *tile, uint64_t element)
{
    return locate_in(C_ORDER, tile, element);
}

uint64_t tile_stored_at(const struct tile *tile, const struct array *array)
{
    return locate_in(order_of(array), tile, 0);
}

/* ---- Transposing --------------------------------------------------------------------------- */

struct axis {
    size_t extent;
    size_t to_stride, from_stride; /* in bytes */
};

struct transposition {
    struct axis axes[MAX_AXES];
    int axis_count;
    size_t element_bytes;
};

static inline void copy_plane_of(size_t size, char *to, const char *from, struct axis outer,
                                 struct axis inner)
{
    for (size_t i = 0; i < outer.extent; i++, to += outer.to_stride, from += outer.from_stride)
#pragma GCC unroll 4
        for (size_t j = 0; j < inner.extent; j++)
            memcpy(to + j * inner.to_stride, from + j * inner.from_stride, size);
}

static void copy_plane(size_t size, char *to, const char *from, struct axis outer,
                       struct axis inner)
{
    switch (size) {
    case 1: copy_plane_of(1, to, from, outer, inner); break;
    case 2: copy_plane_of(2, to, from, outer, inner); break;
    case 4: copy_plane_of(4, to, from, outer, inner); break;
    default: copy_plane_of(8, to, from, outer, inner);
    }
}

/* The axes come longest first, and there are at least two. */
static void copy_block(size_t size, char *to, const char *from, const struct axis *axes, int count)
{
    const struct axis *outer = &axes[count - 1];
    if (count == 2)
        copy_plane(size, to, from, *outer, axes[0]);
    for (size_t i = 0; count > 2 && i < outer->extent; i++)
        copy_block(size, to + i * outer->to_stride, from + i * outer->from_stride, axes, count - 1);
}

static void sort_and_copy(const struct transposition *work, char *to, const char *from)
{
    struct axis sorted[MAX_AXES];
    int count = 0;
    sorted[0] = sorted[1] = (struct axis){.extent = 1};
    for (const struct axis *axis = work->axes; axis < work->axes + work->axis_count; axis++) {
        if (axis->extent == 1)
            continue;
        int at = count++;
        for (; at > 0 && sorted[at - 1].extent < axis->extent; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = *axis;
    }
    copy_block(work->element_bytes, to, from, sorted, count > 2 ? count : 2);
}

/* Halves the axis that spans the most memory on its nearer side, until a block is small. The axes
 * that are contiguous on either side are thus cut last, and whole cache lines are used. */
static void transpose(struct transposition *work, char *to, const char *from)
{
    size_t count = 1;
    struct axis *widest = work->axes;
    size_t widest_span = 0;
    for (struct axis *axis = work->axes; axis < work->axes + work->axis_count; axis++) {
        count *= axis->extent;
        size_t span = (axis->extent - 1) * min_u64(axis->to_stride, axis->from_stride);
        if (span > widest_span) {
            widest = axis;
            widest_span = span;
        }
    }
    if (count <= BLOCK_ELEMENTS) {
        sort_and_copy(work, to, from);
        return;
    }
    size_t extent = widest->extent;
    size_t half = extent / 2;
    widest->extent = half;
    transpose(work, to, from);
    widest->extent = extent - half;
    transpose(work, to + half * widest->to_stride, from + half * widest->from_stride);
    widest->extent = extent;
}

/* The destination is the whole of a tile of this size. */
static void start_transposition(struct transposition *work, const struct shape *size,
                                const struct array *array)
{
    work->axis_count = size->axes;
    size_t stride = work->element_bytes = size_of(array->dtype);
    for (int axis = size->axes - 1; axis >= 0; axis--) {
        work->axes[axis].to_stride = stride;
        stride *= size->extents[axis];
    }
}

static void transpose_part(struct transposition *work, const struct shape *size, enum order order,
                           char *to, const char *from)
{
    size_t stride = work->element_bytes;
    for (int rank = 0; rank < size->axes; rank++) {
        int axis = axis_of_rank(order, size->axes, rank);
        work->axes[axis].extent = size->extents[axis];
        work->axes[axis].from_stride = stride;
        stride *= size->extents[axis];
    }
    transpose(work, to, from);
}

void tile_transpose(const struct tile *tile, const struct array *array, char *to, const char *from)
{
    struct transposition work;
    start_transposition(&work, &tile->size, array);
    transpose_part(&work, &tile->size, order_of(array), to, from);
}

/* ---- Reading ------------------------------------------------------------------------------- */

/* A tile that is read in slabs, each of which is transposed while it is still in cache. */
struct slabs {
    const struct array *array;
    enum order order;
    struct tile slab;
    struct transposition work;
    char *spare;
    size_t got;
};

static anyn_status read_runs(const struct tile *tile, const struct array *array, char *packed,
                             size_t *got)
{
    enum order order = order_of(array);
    uint64_t run_count = run_of(order, &tile->size, tile->whole).count;
    for (uint64_t at = 0; at < tile->count; at += run_count) {
        size_t got_now;
        TRY(array_read(array, locate_in(order, tile, at), run_count,
                       packed + at * size_of(array->dtype), &got_now));
        *got += got_now;
    }
    return ANYN_OK;
}

static anyn_status read_slab(struct slabs *slabs, char *to)
{
    const struct tile *slab = &slabs->slab;
    TRY(read_runs(slab, slabs->array, slabs->spare, &slabs->got));
    transpose_part(&slabs->work, &slab->size, slabs->order, to, slabs->spare);
    return ANYN_OK;
}

/* The slowest in storage whose halves would still write whole cache lines; or -1 to leave it be. */
static int axis_to_halve(const struct slabs *slabs)
{
    const struct shape *size = &slabs->slab.size;
    if (slabs->slab.count * slabs->work.element_bytes <= SLAB_BYTES ||
        array_is_streamed(slabs->array))
        return -1;
    for (int rank = size->axes - 1; rank >= 0; rank--) {
        int axis = axis_of_rank(slabs->order, size->axes, rank);
        if (size->extents[axis] / 2 * slabs->work.axes[axis].to_stride >= CACHE_LINE)
            return axis;
    }
    return -1;
}

static anyn_status read_slabs(struct slabs *slabs, char *to)
{
    int axis = axis_to_halve(slabs);
    if (axis < 0)
        return read_slab(slabs, to);
    struct tile *slab = &slabs->slab;
    uint64_t extent = slab->size.extents[axis];
    uint64_t others = slab->count / extent;
    for (uint64_t done = 0, part = extent / 2; done < extent; done += part, part = extent - done) {
        slab->size.extents[axis] = part;
        slab->count = others * part;
        TRY(read_slabs(slabs, to + done * slabs->work.axes[axis].to_stride));
        slab->corner.extents[axis] += part;
    }
    slab->corner.extents[axis] -= extent;
    slab->size.extents[axis] = extent;
    return ANYN_OK;
}

anyn_status tile_read(const struct tile *tile, const struct array *array, char *buffer, void *spare,
                      size_t *got)
{
    *got = 0;
    if (array_is_in_c_order(array))
        return read_runs(tile, array, buffer, got);
    struct slabs slabs = {array, order_of(array), *tile, .spare = spare};
    start_transposition(&slabs.work, &tile->size, array);
    TRY(read_slabs(&slabs, buffer));
    *got = slabs.got;
    return ANYN_OK;
}
