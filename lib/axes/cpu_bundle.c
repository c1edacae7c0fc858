#include "axes/cpu_bundle.h"

#include "axes/exact_line.h"
#include "cpu/variants.h"
#include "reduce/backends.h"

ISA_TABLE(best_of_1, tile_kernel, axes_best_1);
ISA_TABLE(best_of_2, tile_kernel, axes_best_2);
ISA_TABLE(best_of_4, tile_kernel, axes_best_4);
ISA_TABLE(best_of_8, tile_kernel, axes_best_8);
ISA_TABLE(sum_kernels, tile_kernel, axes_sums);
ISA_TABLE(answer_kernels, answer_kernel, axes_answers);

enum {
    /* A tile that has to be copied stays in the first cache. */
    COPIED_LANES = 64,
    COPY_BYTES = COPIED_LANES * TILE_ROWS * sizeof(uint64_t),
    /* Fewer adjacent lines than this are better copied together with others. */
    FEWEST_ADJACENT = 16,
    /* Unproven lines are read again this many at a time, since they may share cache lines. */
    EXACT_LINES = 16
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
        uint64_t left = axis.extent - (lines->first + line + count) % axis.extent;
        size_t more = min_u64(left, most - count);
        for (size_t i = 0; i < more; i++) {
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

SHARED void merge_all(enum work work, union tally *tallies, const union tally *others, size_t count)
{
    for (size_t line = 0; line < count; line++)
        tally_merge(work, &tallies[line], &others[line]);
}

void bundle_merge(const struct bundle *bundle, union tally *tallies, const union tally *others)
{
    switch (bundle->lines->query.work) {
    case FIND_BEST: merge_all(FIND_BEST, tallies, others, bundle->count); break;
    case ADD_FLOATS: merge_all(ADD_FLOATS, tallies, others, bundle->count); break;
    case ADD_SQUARES: merge_all(ADD_SQUARES, tallies, others, bundle->count); break;
    default: merge_all(ADD_INTEGERS, tallies, others, bundle->count); break;
    }
}

/* Makes a tile of the start of a patch. Lines that are too few to fill the lanes are folded: a row
 * then holds several consecutive positions of each. */
static struct tile tile_of(const struct bundle *bundle, struct patch patch, char *copy)
{
    enum { FEWEST_FOLDED_ROWS = 16, ROWS_AHEAD = 2, SHORTEST_RUN_BYTES = 64 };
    const struct query *query = &bundle->lines->query;
    const int size = size_of(query->dtype);
    if (patch.stride == size && patch.positions * size >= SHORTEST_RUN_BYTES &&
        has_run_kernel(query))
        return (struct tile){.data = patch.data,
                             .rows = min_u64(patch.positions, TILE_LANES),
                             .lanes = patch.lines,
                             .ahead = (int64_t)prefetch_distance(),
                             .runs = patch.offsets};

    int64_t row_bytes = (int64_t)patch.lines * size;
    bool dense = bundle->adjacent && patch.stride == row_bytes;
    bool in_place = dense || (bundle->adjacent && patch.lines >= FEWEST_ADJACENT);
    size_t room = dense ? TILE_LANES / patch.lines : in_place ? 1 : COPIED_LANES / patch.lines;
    size_t folds = max_u64(1, min_u64(room, patch.positions / FEWEST_FOLDED_ROWS));
    struct tile tile = {.data = copy,
                        .pitch = (int64_t)folds * row_bytes,
                        .rows = min_u64(patch.positions / folds, TILE_ROWS),
                        .lanes = folds * patch.lines};
    if (in_place) {
        tile.data = patch.data + patch.offsets[0];
        tile.pitch = (int64_t)folds * patch.stride;
        tile.ahead = dense ? 0 : tile.rows > 8 ? ROWS_AHEAD * tile.pitch : row_bytes;
    } else {
        patch.positions = tile.rows * folds;
        copy_patch(bundle->lines, copy, 1, patch.lines, patch);
    }
    return tile;
}

void bundle_tally(const struct bundle *bundle, uint64_t from, uint64_t to, union tally *tallies)
{
    const struct query *query = &bundle->lines->query;
    const size_t count = bundle->count;
    tile_kernel *kernel = kernel_for(query);
    _Alignas(CACHE_LINE) char copy[COPY_BYTES];
    union tally later[TILE_LANES];
    for (uint64_t at = from; at < to;) {
        struct tile tile =
            tile_of(bundle, patch_at(bundle->lines, bundle->offsets, count, at, to), copy);
        size_t folds = tile.lanes / count;
        union tally *found = at == from ? tallies : later;
        kernel(query, &tile, found);
        for (size_t fold = 0; fold < folds; fold++, found += count) {
            for (size_t line = 0; (query->figure & NEEDS_INDEX) && line < count; line++)
                found[line].best.index = at + found[line].best.index * folds + fold;
            if (found != tallies)
                bundle_merge(bundle, tallies, found);
        }
        at += tile.rows * folds;
    }
}

/* ---- Lines that go through the whole-array reduction --------------------------------------- */

static void start_line(struct partial *partial, const struct query *query)
{
    uint32_t figure = query->figure == ANYN_STD ? ANYN_VARIANCE : query->figure;
    partial_start(partial, (struct question){query->dtype, figure, query->skip_nan, query->ddof});
}

static struct answer best_of_partial(const struct query *query, const struct partial *partial)
{
    struct extreme best = partial->extremes[query->figure & NEEDS_LOW ? LOW : HIGH];
    if (nan_propagates(partial) || best.index == ANYN_NO_INDEX)
        return best_answer(query, query->scoring.nan_score, partial->first_nan);
    return best_answer(query, best.key, best.index);
}

static unsigned finish_line(const struct lines *lines, struct partial *partial, uint64_t slot)
{
    const struct query *query = &lines->query;
    struct exact_line sums = {partial->nan_count, partial->inf_counts, partial->sum,
                              partial->squares};
    struct answer answer =
        query->work == FIND_BEST ? best_of_partial(query, partial) : exact_answer(query, sums);
    put_answer(lines->out, query->out_bytes, slot, answer.bits);
    return answer.trouble;
}

static unsigned answer_exactly(const struct bundle *bundle, const uint16_t *chosen, size_t count)
{
    const struct lines *lines = bundle->lines;
    const size_t size = size_of(lines->query.dtype);
    const size_t room = COPY_BYTES / EXACT_LINES / size;
    _Alignas(CACHE_LINE) char copy[COPY_BYTES];
    struct partial partials[EXACT_LINES];
    int64_t offsets[EXACT_LINES];
    for (size_t i = 0; i < count; i++) {
        offsets[i] = bundle->offsets[chosen[i]];
        start_line(&partials[i], &lines->query);
    }
    for (uint64_t at = 0; at < lines->query.length;) {
        uint64_t start = at;
        uint64_t end = min_u64(lines->query.length, at + room);
        while (at < end) {
            struct patch patch = patch_at(lines, offsets, count, at, end);
            copy_patch(lines, copy + (at - start) * size, room, 1, patch);
            at += patch.positions;
        }
        for (size_t i = 0; i < count; i++)
            reduce_on_cpu(&partials[i], copy + i * room * size, end - start, start, 1);
    }
    unsigned troubles = 0;
    for (size_t i = 0; i < count; i++)
        troubles |= finish_line(lines, &partials[i], bundle->slots[chosen[i]]);
    return troubles;
}

unsigned bundle_answer(const struct bundle *bundle, const union tally *tallies)
{
    uint16_t unproven[TILE_LANES];
    size_t count = bundle->count;
    unsigned troubles = answer_kernels[current_isa()](&bundle->lines->query, tallies, &count,
                                                      bundle->lines->out, bundle->slots, unproven);
    for (size_t done = 0; done < count; done += EXACT_LINES)
        troubles |= answer_exactly(bundle, unproven + done, min_u64(EXACT_LINES, count - done));
    return troubles;
}

bool suits_single_lines(const struct lines *lines)
{
    static const uint64_t shortest_run[WORKS] = {
        [FIND_BEST] = 256, [ADD_INTEGERS] = 256, [ADD_FLOATS] = 513, [ADD_SQUARES] = 384};
    return lines->reduced[0].stride == size_of(lines->query.dtype) &&
           lines->reduced[0].extent >= shortest_run[lines->query.work];
}

unsigned answer_single_line(const struct lines *lines, uint64_t line, unsigned threads)
{
    struct spot spot = locate_line(lines, line);
    uint64_t run = lines->reduced[0].extent;
    struct partial partial;
    start_line(&partial, &lines->query);
    for (uint64_t at = 0; at < lines->query.length; at += run)
        reduce_on_cpu(&partial, lines->data + spot.offset + locate_position(lines, at), run, at,
                      threads);
    return finish_line(lines, &partial, spot.slot);
}
