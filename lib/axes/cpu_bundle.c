#include "axes/cpu_bundle.h"

#include "axes/centre.h"
#include "cpu/float_mode.h"
#include "cpu/variants.h"

ISA_TABLE(best_of_1, tile_kernel, axes_best_1);
ISA_TABLE(best_of_2, tile_kernel, axes_best_2);
ISA_TABLE(best_of_4, tile_kernel, axes_best_4);
ISA_TABLE(best_of_8, tile_kernel, axes_best_8);
ISA_TABLE(integers_of_1, tile_kernel, axes_integers_1);
ISA_TABLE(integers_of_2, tile_kernel, axes_integers_2);
ISA_TABLE(integers_of_4, tile_kernel, axes_integers_4);
ISA_TABLE(integers_of_8, tile_kernel, axes_integers_8);
ISA_TABLE(plain_kernels, tile_kernel, axes_plain);
ISA_TABLE(run_kernels, tile_kernel, axes_runs);
ISA_TABLE(sum_kernels, tile_kernel, axes_sums);
ISA_TABLE(square_kernels, tile_kernel, axes_squares);
ISA_TABLE(centre_kernels, centre_kernel, axes_centres);
ISA_TABLE(centring_kernels, centring_kernel, axes_centred);
ISA_TABLE(answer_kernels, answer_kernel, axes_answers);

/* Fewer adjacent lines than this are better copied together with others. */
enum { FEWEST_ADJACENT = 16 };

static tile_kernel *kernel_for(const struct query *query, const struct tile *tile)
{
    static tile_kernel *const *const by_size[][4] = {
        [FIND_BEST] = {best_of_1, best_of_2, best_of_4, best_of_8},
        [ADD_INTEGERS] = {integers_of_1, integers_of_2, integers_of_4, integers_of_8}};
    if (query->work == ADD_SQUARES && !has_narrow_values(query->dtype))
        return square_kernels[current_isa()];
    if (query->work >= ADD_FLOATS)
        return (tile->runs ? run_kernels : sum_kernels)[current_isa()];
    return by_size[query->work][trailing_zeros(size_of(query->dtype))][current_isa()];
}

/* Floats are first added plainly, which may not do. Runs see to that themselves. */
static size_t take_tile(const struct query *query, const struct tile *tile, union tallies *tallies,
                        void *answers)
{
    if (query->work == ADD_FLOATS && !query->skip_nan && !tile->runs &&
        note_chance(tile->misses, is_worth_a_try(tile->misses) &&
                                      plain_kernels[current_isa()](query, tile, tallies, answers)))
        return tile->lanes;
    const bool needs_tallies =
        query->work == ADD_FLOATS &&
        (tile->runs || tile->rows > BLOCK_ROWS || query->out_dtype != ANYN_F64);
    return answers && needs_tallies ? 0 : kernel_for(query, tile)(query, tile, tallies, answers);
}

static bool are_adjacent(const struct lines *lines)
{
    return lines->kept[0].stride == size_of(lines->query.dtype) &&
           (lines->kept_count == 1 || lines->kept[0].extent >= FEWEST_ADJACENT);
}

size_t bundle_width(const struct lines *lines)
{
    /* Over a few rows, it matters more that all the tallies stay in the first cache. */
    size_t most = lines->positions > 2 * BLOCK_ROWS
                      ? TILE_LANES
                      : TILE_LANES / (lines->query.work == ADD_SQUARES ? 4 : 2);
    return are_adjacent(lines) ? min_u64(most, lines->kept[0].extent) : COPIED_LANES;
}

static void take_lines(struct bundle *bundle, const struct lines *lines, uint64_t line, size_t most)
{
    const struct line_axis axis = lines->kept[0];
    size_t count = 0;
    bundle->lines = lines;
    bundle->adjacent = are_adjacent(lines);
    do {
        struct spot spot = locate_line(lines, line + count);
        uint64_t left = axis.extent - (line + count) % axis.extent;
        size_t more = min_u64(left, most - count);
        bundle->in_sequence = count == 0 && axis.step == 1;
        const size_t listed = more > 1 && more <= COPIED_LANES ? more : 1;
        for (size_t i = 0; i < listed; i++) {
            bundle->offsets[count + i] = spot.offset + (int64_t)i * axis.stride;
            bundle->slots[count + i] = spot.slot + i * axis.step;
        }
        count += more;
    } while (count < most && !bundle->adjacent);
    bundle->count = count;
}

void bundle_start(struct bundle *bundle, const struct lines *lines, uint64_t line, uint64_t end)
{
    take_lines(bundle, lines, line, min_u64(bundle_width(lines), end - line));
}

/* ---- Tallies ------------------------------------------------------------------------------- */

/* The loops add zeros to a few lanes more. */
static void use_lanes(enum work work, struct open_tallies *open, size_t lanes)
{
    for (int i = 0; lanes > open->lanes && i < tally_words(work); i++)
        memset(open->tallies.words[i] + open->lanes, 0,
               (padded_lanes(lanes, FLOAT_STEP) - open->lanes) * sizeof(uint64_t));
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

/* Lines that are too few to fill the lanes are folded: a row then holds several consecutive
 * positions of each. That makes fewer rows to start, but more lanes to merge; the two are kept
 * about equal. */
static size_t folds_for(struct patch patch, size_t lanes, uint64_t positions)
{
    size_t most = min_u64(lanes / patch.lines, patch.positions / BLOCK_ROWS);
    size_t folds = 1;
    while (2 * folds <= most && folds * folds * patch.lines <= positions)
        folds *= 2;
    return folds;
}

/* Makes a tile of the start of a patch; or of the whole, which must then fit any copy. */
static struct tile tile_of(const struct bundle *bundle, struct patch patch, bool is_whole,
                           char *copy)
{
    const struct query *query = &bundle->lines->query;
    const int size = size_of(query->dtype);
    if (patch.stride == size && patch.positions >= shortest_run(query) &&
        patch.lines <= COPIED_LANES)
        return (struct tile){.data = patch.data,
                             .rows = patch.positions,
                             .lanes = patch.lines,
                             .ahead = (int64_t)prefetch_distance(),
                             .spacing = 1,
                             .runs = patch.offsets};

    int64_t row_bytes = (int64_t)patch.lines * size;
    bool dense = bundle->adjacent && patch.stride == row_bytes;
    bool in_place = dense || (bundle->adjacent && patch.lines >= FEWEST_ADJACENT);
    size_t folds =
        is_whole || (in_place && !dense)
            ? 1
            : folds_for(patch, dense ? TILE_LANES : COPIED_LANES, bundle->lines->positions);
    struct tile tile = {
        .data = copy,
        .pitch = (int64_t)folds * row_bytes,
        .rows = is_whole ? patch.positions
                         : min_u64(patch.positions / folds, in_place ? TILE_ROWS : COPIED_ROWS),
        .lanes = folds * patch.lines,
        .spacing = folds};
    if (in_place) {
        tile.data = patch.data + patch.offsets[0];
        tile.pitch = (int64_t)folds * patch.stride;
        tile.ahead =
            dense || tile.rows < patch.positions ? (int64_t)tile.rows * tile.pitch : row_bytes;
    } else {
        patch.positions = tile.rows * folds;
        copy_patch(bundle->lines, copy, 1, patch.lines, patch);
    }
    return tile;
}

void bundle_add(const struct bundle *bundle, struct open_tallies *open, uint64_t from, uint64_t to,
                struct misses *misses)
{
    const struct query *query = &bundle->lines->query;
    _Alignas(CACHE_LINE) char copy[COPY_BYTES];
    while (from < to) {
        struct tile tile = tile_of(
            bundle, patch_at(bundle->lines, bundle->offsets, bundle->count, from, to), false, copy);
        tile.first = from;
        tile.misses = misses;
        if (can_be_centred(query) && tile.lanes > open->lanes)
            centre_kernels[current_isa()](bundle, open, tile.lanes);
        use_lanes(query->work, open, tile.lanes);
        take_tile(query, &tile, &open->tallies, NULL);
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

static unsigned answer_at_levels(const struct bundle *bundle, union tallies *tallies,
                                 const int *levels, bool overflowed, struct chosen *unproven)
{
    const struct lines *lines = bundle->lines;
    struct query asked = lines->query;
    const struct query *query = &asked;
    asked.is_guarded |= asked.dtype == ANYN_F64 && !overflowed && lines->repeats == 1;
    for (size_t line = 0; lines->repeats > 1 && line < bundle->count; line++) {
        union tally tally = lane_tally(query->work, tallies, line);
        tally_repeat(query->work, lines, &tally);
        set_lane_tally(query->work, tallies, line, tally);
    }
    answer_kernel *kernel = answer_kernels[current_isa()];
    if (bundle->in_sequence)
        return kernel(query, tallies, levels, bundle->count,
                      (char *)lines->out + bundle->slots[0] * query->out_bytes, unproven);

    uint64_t answers[TILE_LANES];
    unsigned troubles = kernel(query, tallies, levels, bundle->count, answers, unproven);
    for (size_t line = 0; line < bundle->count; line++) {
        uint64_t bits; /* and junk above them, which is not written */
        memcpy(&bits, (char *)answers + line * query->out_bytes, sizeof bits);
        put_answer(lines->out, query->out_bytes, bundle_spot(bundle, line).slot, bits);
    }
    return troubles;
}

unsigned bundle_answer(const struct bundle *bundle, union tallies *tallies, bool overflowed,
                       struct chosen *unproven)
{
    return answer_at_levels(bundle, tallies, NULL, overflowed, unproven);
}

unsigned bundle_centre(const struct bundle *bundle, struct open_tallies *open, bool is_scaled,
                       struct chosen *unproven)
{
    int room[COPIED_LANES];
    int *levels = is_scaled ? room : NULL;
    struct bundle some;
    struct chosen left;
    const size_t count = unproven->count;
    unsigned troubles = 0;
    some.lines = bundle->lines;
    some.adjacent = some.in_sequence = false;
    unproven->count = 0;
    for (size_t first = 0; first < count; first += some.count) {
        some.count = min_u64(count - first, COPIED_LANES);
        for (size_t i = 0; i < some.count; i++) {
            struct spot spot = bundle_spot(bundle, unproven->lanes[first + i]);
            some.offsets[i] = spot.offset;
            some.slots[i] = spot.slot;
        }
        open->lanes = 0;
        use_lanes(ADD_SQUARES, open, some.count);
        centring_kernels[current_isa()](some.lines, some.offsets, some.count, &open->tallies,
                                        levels);
        troubles |= answer_at_levels(&some, &open->tallies, levels, has_overflowed(), &left);
        for (size_t i = 0; i < left.count; i++)
            unproven->lanes[unproven->count++] = unproven->lanes[first + left.lanes[i]];
    }
    return troubles;
}

/* Narrower rows are folded, and longer dense lines are read as runs. */
static uint64_t longest_answered_sum(const struct lines *lines, const struct misses *misses)
{
    const struct query *query = &lines->query;
    const bool as_f64 = query->out_dtype == ANYN_F64;
    if (query->work != ADD_FLOATS || lines->repeats > 1 || (query->dtype == ANYN_F64 && !as_f64))
        return 0;
    if (are_habitual(misses))
        return as_f64 ? BLOCK_ROWS : 0;
    const bool are_wide = are_adjacent(lines) && lines->kept[0].extent >= TILE_LANES / 4;
    return are_wide ? TILE_ROWS : FLOAT_STEP - 1;
}

/* Long lines are read more quickly too, if that makes rows longer than a tile's. */
static bool needs_no_tallies(const struct lines *lines, uint64_t count, bool may_be_long,
                             const struct misses *misses)
{
    const struct query *query = &lines->query;
    if (query->skip_nan || lines->reduced_count > 1 || lines->kept[0].step != 1)
        return false;
    if (query->figure == ANYN_SUM)
        return lines->positions <= longest_answered_sum(lines, misses);
    bool are_wide =
        may_be_long && lines->kept_count == 1 && are_adjacent(lines) && count > TILE_LANES;
    return (query->figure & (ANYN_MIN | ANYN_MAX)) && (lines->positions <= COPIED_ROWS || are_wide);
}

size_t answer_at_once(const struct lines *lines, uint64_t line, uint64_t end, bool may_be_long,
                      struct misses *misses)
{
    const struct query *query = &lines->query;
    if (!needs_no_tallies(lines, end - line, may_be_long, misses))
        return 0;
    const bool is_sum = query->figure == ANYN_SUM;
    const size_t widest = is_sum ? TILE_LANES : WIDEST_ANSWERED_BYTES / size_of(query->dtype);
    struct bundle bundle;
    take_lines(&bundle, lines, line,
               min_u64(are_adjacent(lines) ? widest : COPIED_LANES, end - line));
    if (!bundle.in_sequence)
        return 0;
    _Alignas(CACHE_LINE) char copy[COPY_BYTES];
    struct tile tile = tile_of(
        &bundle, patch_at(lines, bundle.offsets, bundle.count, 0, lines->positions), true, copy);
    tile.misses = misses;
    return take_tile(query, &tile, NULL, (char *)lines->out + bundle.slots[0] * query->out_bytes);
}
