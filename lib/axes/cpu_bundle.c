#include "axes/cpu_bundle.h"

#include "cpu/variants.h"
#include "reduce/backends.h"

ISA_TABLE(best_of_1, tile_kernel, axes_best_1);
ISA_TABLE(best_of_2, tile_kernel, axes_best_2);
ISA_TABLE(best_of_4, tile_kernel, axes_best_4);
ISA_TABLE(best_of_8, tile_kernel, axes_best_8);
ISA_TABLE(sum_kernels, tile_kernel, axes_sums);
ISA_TABLE(answer_kernels, answer_kernel, axes_answers);

enum {
    COPIED_ROWS = 64,
    COPY_BYTES = COPIED_LANES * COPIED_ROWS * sizeof(uint64_t),
    /* Fewer adjacent lines than this are better copied together with others. */
    FEWEST_ADJACENT = 16
};

static tile_kernel *kernel_for(const struct query *query)
{
    static tile_kernel *const *const best[] = {best_of_1, best_of_2, best_of_4, best_of_8};
    return (query->work == FIND_BEST ? best[trailing_zeros(size_of(query->dtype))]
                                     : sum_kernels)[current_isa()];
}

static bool are_adjacent(const struct lines *lines)
{
    return lines->kept[0].stride == size_of(lines->query.dtype) &&
           (lines->kept_count == 1 || lines->kept[0].extent >= FEWEST_ADJACENT);
}

size_t bundle_width(const struct lines *lines)
{
    return are_adjacent(lines) ? min_u64(TILE_LANES, lines->kept[0].extent) : COPIED_LANES;
}

void bundle_start(struct bundle *bundle, const struct lines *lines, uint64_t line, uint64_t end)
{
    const struct line_axis axis = lines->kept[0];
    size_t most = min_u64(bundle_width(lines), end - line);
    size_t count = 0;
    bundle->lines = lines;
    bundle->adjacent = are_adjacent(lines);
    do {
        struct spot spot = locate_line(lines, line + count);
        uint64_t left = axis.extent - (line + count) % axis.extent;
        size_t more = min_u64(left, most - count);
        bundle->in_sequence = count == 0 && axis.step == 1;
        for (size_t i = 0; i < min_u64(more, COPIED_LANES); i++) {
            bundle->offsets[count + i] = spot.offset + (int64_t)i * axis.stride;
            bundle->slots[count + i] = spot.slot + i * axis.step;
        }
        count += more;
    } while (count < most && !bundle->adjacent);
    bundle->count = count;
}

/* ---- Copying ------------------------------------------------------------------------------- */

/* Some consecutive positions of a run, in each of several lines. */
struct patch {
    const char *data;
    const int64_t *offsets;
    size_t lines, positions;
    int64_t stride;
};

/* The steps are in elements of `to`. */
SHARED void copy_sized(size_t size, char *to, size_t line_step, size_t position_step,
                       struct patch patch, bool side_by_side)
{
    for (size_t at = 0; side_by_side && at < patch.positions; at++)
#pragma GCC unroll 4
        for (size_t line = 0; line < patch.lines; line++)
            memcpy(to + (line * line_step + at * position_step) * size,
                   patch.data + (patch.offsets[line] + (int64_t)at * patch.stride), size);
    for (size_t line = 0; !side_by_side && line < patch.lines; line++) {
        const char *from = patch.data + patch.offsets[line];
#pragma GCC unroll 4
        for (size_t at = 0; at < patch.positions; at++)
            memcpy(to + (line * line_step + at * position_step) * size,
                   from + (int64_t)at * patch.stride, size);
    }
}

/* Reads in the order of memory, unless that would make the inner loop very short. */
static void copy_patch(const struct lines *lines, char *to, size_t line_step, size_t position_step,
                       struct patch patch)
{
    bool side_by_side = patch.lines >= 8 && (lie_side_by_side(lines) || patch.positions < 8);
    switch (size_of(lines->query.dtype)) {
    case 1: copy_sized(1, to, line_step, position_step, patch, side_by_side); break;
    case 2: copy_sized(2, to, line_step, position_step, patch, side_by_side); break;
    case 4: copy_sized(4, to, line_step, position_step, patch, side_by_side); break;
    default: copy_sized(8, to, line_step, position_step, patch, side_by_side); break;
    }
}

/* From position `at`, as far as its run goes or `end`. */
static struct patch patch_at(const struct lines *lines, const int64_t *offsets, size_t count,
                             uint64_t at, uint64_t end)
{
    struct line_axis run = lines->reduced[0];
    return (struct patch){lines->data + locate_position(lines, at), offsets, count,
                          min_u64(run.extent - at % run.extent, end - at), run.stride};
}

/* ---- Tallies ------------------------------------------------------------------------------- */

static void use_lanes(enum work work, struct open_tallies *open, size_t lanes)
{
    for (int i = 0; lanes > open->lanes && i < tally_words(work); i++)
        memset(open->tallies.words[i] + open->lanes, 0, (lanes - open->lanes) * sizeof(uint64_t));
    open->lanes = max_u64(open->lanes, lanes);
}

SHARED void merge_all(enum work work, union tallies *tallies, const union tallies *others,
                      size_t first, size_t count)
{
    for (size_t line = 0; line < count; line++) {
        union tally tally = lane_tally(work, tallies, line);
        union tally other = lane_tally(work, others, first + line);
        tally_merge(work, &tally, &other);
        set_lane_tally(work, tallies, line, tally);
    }
}

/* The others are from lane `first` on. */
static void merge_lanes(const struct bundle *bundle, union tallies *tallies,
                        const union tallies *others, size_t first)
{
    switch (bundle->lines->query.work) {
    case FIND_BEST: merge_all(FIND_BEST, tallies, others, first, bundle->count); break;
    case ADD_FLOATS: merge_all(ADD_FLOATS, tallies, others, first, bundle->count); break;
    case ADD_SQUARES: merge_all(ADD_SQUARES, tallies, others, first, bundle->count); break;
    default: merge_all(ADD_INTEGERS, tallies, others, first, bundle->count); break;
    }
}

void bundle_merge(const struct bundle *bundle, struct open_tallies *total,
                  const struct open_tallies *other)
{
    use_lanes(bundle->lines->query.work, total, bundle->count);
    merge_lanes(bundle, &total->tallies, &other->tallies, 0);
}

/* Makes a tile of the start of a patch. Lines that are too few to fill the lanes are folded: a row
 * then holds several consecutive positions of each. */
static struct tile tile_of(const struct bundle *bundle, struct patch patch, char *copy)
{
    enum { FEWEST_FOLDED_ROWS = 16 };
    const struct query *query = &bundle->lines->query;
    const int size = size_of(query->dtype);
    if (patch.stride == size && patch.positions * size >= SHORTEST_RUN_BYTES &&
        has_run_kernel(query) && patch.lines <= COPIED_LANES)
        return (struct tile){.data = patch.data,
                             .rows = patch.positions,
                             .lanes = patch.lines,
                             .ahead = (int64_t)prefetch_distance(),
                             .spacing = 1,
                             .runs = patch.offsets};

    int64_t row_bytes = (int64_t)patch.lines * size;
    bool dense = bundle->adjacent && patch.stride == row_bytes;
    bool in_place = dense || (bundle->adjacent && patch.lines >= FEWEST_ADJACENT);
    size_t room = dense ? TILE_LANES / patch.lines : in_place ? 1 : COPIED_LANES / patch.lines;
    size_t folds = max_u64(1, min_u64(room, patch.positions / FEWEST_FOLDED_ROWS));
    struct tile tile = {.data = copy,
                        .pitch = (int64_t)folds * row_bytes,
                        .rows =
                            min_u64(patch.positions / folds, in_place ? TILE_ROWS : COPIED_ROWS),
                        .lanes = folds * patch.lines,
                        .spacing = folds};
    if (in_place) {
        tile.data = patch.data + patch.offsets[0];
        tile.pitch = (int64_t)folds * patch.stride;
        tile.ahead = dense || tile.rows > 2 * BLOCK_ROWS ? BLOCK_ROWS * tile.pitch : row_bytes;
    } else {
        patch.positions = tile.rows * folds;
        copy_patch(bundle->lines, copy, 1, patch.lines, patch);
    }
    return tile;
}

void bundle_add(const struct bundle *bundle, struct open_tallies *open, uint64_t from, uint64_t to)
{
    const struct query *query = &bundle->lines->query;
    tile_kernel *kernel = kernel_for(query);
    _Alignas(CACHE_LINE) char copy[COPY_BYTES];
    while (from < to) {
        struct tile tile = tile_of(
            bundle, patch_at(bundle->lines, bundle->offsets, bundle->count, from, to), copy);
        tile.first = from;
        use_lanes(query->work, open, tile.lanes);
        kernel(query, &tile, &open->tallies);
        from += tile.rows * tile.spacing;
    }
}

void bundle_close(const struct bundle *bundle, struct open_tallies *open)
{
    for (size_t first = bundle->count, fold = 1; first < open->lanes;
         first += bundle->count, fold++) {
        for (size_t line = 0; bundle->lines->query.work == FIND_BEST && line < bundle->count;
             line++)
            open->tallies.best.indices[first + line] += fold;
        merge_lanes(bundle, &open->tallies, &open->tallies, first);
    }
}

unsigned bundle_answer(const struct bundle *bundle, union tallies *tallies, struct chosen *unproven)
{
    const struct lines *lines = bundle->lines;
    const struct query *query = &lines->query;
    for (size_t line = 0; lines->repeats > 1 && line < bundle->count; line++) {
        union tally tally = lane_tally(query->work, tallies, line);
        tally_repeat(query->work, lines, &tally);
        set_lane_tally(query->work, tallies, line, tally);
    }
    answer_kernel *kernel = answer_kernels[current_isa()];
    if (bundle->in_sequence)
        return kernel(query, tallies, bundle->count,
                      (char *)lines->out + bundle->slots[0] * query->out_bytes, unproven);

    uint64_t answers[TILE_LANES];
    unsigned troubles = kernel(query, tallies, bundle->count, answers, unproven);
    for (size_t line = 0; line < bundle->count; line++) {
        uint64_t bits; /* and junk above them, which is not written */
        memcpy(&bits, (char *)answers + line * query->out_bytes, sizeof bits);
        put_answer(lines->out, query->out_bytes, bundle_spot(bundle, line).slot, bits);
    }
    return troubles;
}

bool bundle_answer_at_once(const struct bundle *bundle)
{
    const struct lines *lines = bundle->lines;
    const struct query *query = &lines->query;
    if (!(query->figure & (ANYN_MIN | ANYN_MAX)) || query->skip_nan || !bundle->in_sequence ||
        lines->positions > COPIED_ROWS || lines->positions != lines->reduced[0].extent)
        return false;
    _Alignas(CACHE_LINE) char copy[COPY_BYTES];
    struct tile tile =
        tile_of(bundle, patch_at(lines, bundle->offsets, bundle->count, 0, lines->positions), copy);
    if (tile.runs || tile.rows != lines->positions)
        return false;
    tile.answers = (char *)lines->out + bundle->slots[0] * query->out_bytes;
    kernel_for(query)(query, &tile, NULL);
    return true;
}

/* ---- Lines that go through the whole-array reduction --------------------------------------- */

bool suits_single_lines(const struct lines *lines)
{
    const struct query *query = &lines->query;
    const int size = size_of(query->dtype);
    uint64_t shortest = query->work >= ADD_FLOATS ? 384 : 256;
    if (has_run_kernel(query)) /* whose sums of narrow floats must widen them first */
        shortest = query->work == ADD_FLOATS && size < 4 ? 512 : 4096;
    return lines->reduced[0].stride == size && lines->reduced[0].extent >= shortest;
}

static void add_runs(struct partial *partial, const struct lines *lines, int64_t offset,
                     uint64_t from, uint64_t to)
{
    while (from < to) {
        struct patch patch = patch_at(lines, &offset, 1, from, to);
        reduce_on_cpu(partial, patch.data + offset, patch.positions, from, 1);
        from += patch.positions;
    }
}

void add_exactly(struct partial *partials, const struct lines *lines, const int64_t *offsets,
                 size_t count, uint64_t from, uint64_t to)
{
    const size_t size = size_of(lines->query.dtype);
    const size_t room = COPY_BYTES / EXACT_LINES / size;
    _Alignas(CACHE_LINE) char copy[COPY_BYTES];
    if (suits_single_lines(lines)) {
        for (size_t i = 0; i < count; i++)
            add_runs(&partials[i], lines, offsets[i], from, to);
        return;
    }
    for (uint64_t at = from; at < to;) {
        uint64_t start = at;
        uint64_t end = min_u64(to, at + room);
        while (at < end) {
            struct patch patch = patch_at(lines, offsets, count, at, end);
            copy_patch(lines, copy + (at - start) * size, room, 1, patch);
            at += patch.positions;
        }
        for (size_t i = 0; i < count; i++)
            reduce_on_cpu(&partials[i], copy + i * room * size, end - start, start, 1);
    }
}
